"""Runs recognition on a labelled sequence and scores it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from handspace.dataset.labels import FrameLabel, label_spans
from handspace.errors import InputError
from handspace.evaluation.gesture_scores import Detection, SequenceScore, score_sequence
from handspace.frame import Frame, Source
from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE
from handspace.pipeline.detection import detect
from handspace.pipeline.settings import Recognition
from handspace.sources.open import read_frame_labels


class Shown:
    """What the recogniser is shown of a source, with a note of the frames' times."""

    def __init__(self, source: Source, with_depth: bool) -> None:
        self._source, self._with_depth = source, with_depth
        self.info = replace(source.info, has_depth=source.info.has_depth and with_depth)
        self.times_s: list[float] = []

    @property
    def skipped_frames(self) -> int:
        return self._source.skipped_frames

    def __iter__(self) -> Iterator[Frame]:
        self.times_s = []
        for frame in self._source:
            self.times_s.append(frame.time_s)
            yield frame if self._with_depth else replace(frame, depth_m=None, relative_depth=None)

    def close(self) -> None:
        """The source is its opener's to close."""


def checked_labels(source: Source) -> list[FrameLabel]:
    labels = read_frame_labels(source)
    if not labels:
        raise InputError(source.info.name, "its label file has no rows; write one for each frame")
    if unknown := {label.gesture for label in labels} - {NO_GESTURE, *BY_NUMBER}:
        problem = f"has a label of class {min(unknown)}; classes run from 0 to {len(BY_NUMBER)}"
        raise InputError(source.info.name, problem)
    return labels


def score_source(
    source: Source,
    labels: list[FrameLabel],
    recognition: Recognition,
    with_depth: bool,
    on_frame: Callable[[], object] = lambda: None,
) -> SequenceScore:
    shown = Shown(source, with_depth)
    events = detect(shown, recognition, on_frame).events
    times_s = shown.times_s
    if (
        not times_s
        or labels[0].time_s > times_s[-1] + 1e-3
        or labels[-1].time_s < times_s[0] - 1e-3
    ):
        raise InputError(source.info.name, "no frame lies within its labels' times; use one clock")
    return score_sequence(np.array(times_s), label_spans(labels), list(map(Detection.of, events)))
