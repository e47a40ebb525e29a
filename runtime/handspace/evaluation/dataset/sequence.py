"""One sequence of a data set, decoded and replayed once for all of its figures."""

import time
from contextlib import ExitStack, closing
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

from handspace.dataset import layout
from handspace.dataset.labels import LabelSpan, label_spans
from handspace.dataset.rows import TextFile
from handspace.dataset.trajectory import HEADER, Trajectory, pose_row, read_trajectory
from handspace.errors import HandspaceError, InputError
from handspace.evaluation.dataset.store import STAGES
from handspace.evaluation.gesture_scores import Detection, score_sequence
from handspace.evaluation.gestures import ShownSource, checked_labels
from handspace.evaluation.trajectory import compare
from handspace.frame import Frame
from handspace.geometry import Array
from handspace.pipeline.gesture_log import GestureLog, GestureRecord
from handspace.pipeline.perception import Perception, Seen
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions
from handspace.sources.sequence import SequenceSource
from handspace.tracking.choose import make_tracker
from handspace.tracking.estimate import PoseEstimate

_DRAWN_POSES = 200


class _Run:
    """Recognition with depth, or without."""

    def __init__(self, source: SequenceSource, recognition: Recognition, with_depth: bool) -> None:
        self._shown = ShownSource(source, with_depth)
        self.perception = Perception(self._shown, recognition)
        self._log, self._records = GestureLog(), list[GestureRecord]()

    def step(self, frame: Frame) -> tuple[Seen, PoseEstimate]:
        frame = self._shown.show(frame)
        seen = self.perception.see(frame)
        pose = self.perception.locate(frame, seen.mask)
        self._records += self._log.add(self.perception.recognise(frame, seen, pose).events)
        return seen, pose

    def finish(self, truth: list[LabelSpan]) -> dict[str, Any]:
        events = self._records + self._log.add(self.perception.finish())
        found = list(map(Detection.of, events))
        score = score_sequence(np.array(self._shown.times_s), truth, found)
        return {"events": list(map(astuple, found)), **asdict(score)}


def evaluate_sequence(
    path: Path, recognition: Recognition, reading: SourceOptions
) -> dict[str, Any]:
    """Ready for JSON. Labels score its gestures, and depth with poses its tracking."""
    with ExitStack() as opened:
        source = opened.enter_context(closing(SequenceSource(path, reading)))
        info = source.info
        labels = checked_labels(source) if source.stored.labels() else None
        truth = source.stored.trajectory() if info.has_depth else None
        if not (labels or truth):
            needs = f"{layout.LABELS}, or metric depth and {layout.POSES}"
            raise InputError(path, f"has nothing to score; it needs {needs}")
        runs = {}
        for name, is_needed in (("colour", bool(labels)), ("depth", info.has_depth)):
            if is_needed:
                runs[name] = _Run(source, recognition, with_depth=name == "depth")
                opened.callback(runs[name].perception.close)
        # With --pose track, the run with depth already finds the poses.
        tracker = make_tracker(info, "track") if truth and recognition.pose != "track" else None
        main = runs.get("depth") or runs["colour"]
        times_s, rows, started_s = [], [HEADER], time.perf_counter()
        for frame in source:
            times_s.append(frame.time_s)
            blind = replace(frame, world_from_camera=None, up_in_world=None)
            for run in runs.values():  # the main one comes last
                seen, pose = run.step(blind if recognition.pose == "track" else frame)
            if tracker:
                with main.perception.costs.of("tracking"):
                    pose = tracker.track(blind, seen.mask)
            rows.append(pose_row(frame.time_s, pose.world_from_camera))
        wall_s = time.perf_counter() - started_s
        listed_s = np.array([frame.time_s for frame in source.stored.frames])
        spans = label_spans(labels or [])
        return {
            "frames": len(times_s),
            "skipped": source.skipped_frames,
            "size": [info.camera.width, info.camera.height],
            "span_s": [times_s[0], times_s[-1]],
            "label_origin": source.stored.manifest and source.stored.manifest.label_origin,
            "labels": list(map(astuple, spans)),
            "gestures": {name: run.finish(spans) for name, run in runs.items() if labels},
            "tracking": _score_poses(path, "".join(rows), truth, listed_s) if truth else None,
            "speed": {
                "device": main.perception.device,
                "wall_s": round(wall_s, 3),
                "cpu_ms": main.perception.costs.cpu_ms(len(times_s), *STAGES),
            },
        }


def _score_poses(path: Path, rows: str, truth: Trajectory, times_s: Array) -> dict[str, Any]:
    estimate = read_trajectory(TextFile(path, rows))
    try:
        comparison = compare(estimate, truth, times_s)
    except HandspaceError:  # too few poses pair: a result, and no fault of the sequence
        return {"figures": {"coverage": len(estimate) / len(times_s)}, "tum": rows, "paths": None}
    _, true, estimated = comparison.paths_m()
    drawn = np.unique(np.linspace(0, len(true) - 1, _DRAWN_POSES).round().astype(int))
    paths = np.array([true[drawn], estimated[drawn]]).round(4)
    return {"figures": comparison.figures(), "tum": rows, "paths": paths.tolist()}
