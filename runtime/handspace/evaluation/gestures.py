"""Runs recognition on labelled sequences and scores it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from handspace.dataset.labels import FrameLabel, label_spans
from handspace.errors import InputError
from handspace.evaluation.gesture_scores import Detection, SequenceScore, score_sequence, summarise
from handspace.frame import Frame, Source, SourceInfo
from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE
from handspace.pipeline.detection import detect
from handspace.pipeline.settings import Recognition
from handspace.sources.open import open_source, read_frame_labels
from handspace.sources.options import SourceOptions


class ShownSource:
    """What the recogniser is shown of a source, with a note of the frames' times."""

    def __init__(self, source: Source, with_depth: bool) -> None:
        self._source, self._with_depth = source, with_depth
        self.info = replace(source.info, has_depth=source.info.has_depth and with_depth)
        self.times_s: list[float] = []

    @property
    def skipped_frames(self) -> int:
        return self._source.skipped_frames

    def show(self, frame: Frame) -> Frame:
        self.times_s.append(frame.time_s)
        return frame if self._with_depth else replace(frame, depth_m=None, relative_depth=None)

    def __iter__(self) -> Iterator[Frame]:
        self.times_s = []
        return map(self.show, self._source)

    def close(self) -> None:
        """The source is its opener's to close."""


def checked_labels(source: Source) -> list[FrameLabel]:
    """A sequence's labels, if they are fit to train or score on."""
    labels = read_frame_labels(source)
    if unknown := {label.gesture for label in labels} - {NO_GESTURE, *BY_NUMBER}:
        problem = f"has a label of class {min(unknown)}; classes run from 0 to {len(BY_NUMBER)}"
        raise InputError(source.info.name, problem)
    return labels


def read_labelled(
    paths: Sequence[Path], options: SourceOptions
) -> tuple[dict[Path, list[FrameLabel]], dict[Path, SourceInfo]]:
    """Opens every sequence briefly, so that a bad one is refused before any slow work."""
    labels, infos = {}, {}
    for path in paths:
        with closing(open_source(path, options)) as source:
            labels[path], infos[path] = checked_labels(source), source.info
    return labels, infos


def score_source(
    source: Source,
    labels: list[FrameLabel],
    recognition: Recognition,
    with_depth: bool,
    on_frame: Callable[[], object] = lambda: None,
) -> SequenceScore:
    """Taught gestures are not spotted: no label can name one."""
    shown, recognition = ShownSource(source, with_depth), replace(recognition, taught=None)
    found = list(map(Detection.of, detect(shown, recognition, on_frame).events))
    return score_sequence(np.array(shown.times_s), label_spans(labels), found)


def score_sequences(
    paths: Sequence[Path], runs: Sequence[str], recognition: Recognition, options: SourceOptions
) -> dict[str, dict[str, Any]]:
    """A summary for each run, "colour" or "depth", that some sequence allows."""
    options = replace(options, read_poses=recognition.pose != "track")
    labels, infos = read_labelled(paths, options)
    plan = {
        path: [run for run in runs if run == "colour" or infos[path].has_depth] for path in paths
    }
    for path, possible in plan.items():
        if not possible:
            raise InputError(path, "has no metric depth; score it with --only colour")
    frames = sum(len(plan[path]) * (infos[path].frame_count or 0) for path in plan)
    scores: dict[str, list[SequenceScore]] = {run: [] for run in runs}
    with tqdm(total=frames, desc="scoring", unit=" frames", disable=None, leave=False) as bar:
        for path, possible in plan.items():
            with closing(open_source(path, options)) as source:
                for run in possible:
                    scores[run].append(
                        score_source(source, labels[path], recognition, run == "depth", bar.update)
                    )
    return {run: summarise(scores[run]) for run in runs if scores[run]}
