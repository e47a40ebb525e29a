"""The folder that `--out` names."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from handspace.dataset.trajectory import TrajectoryWriter
from handspace.files import replacing
from handspace.interaction.scene import Scene
from handspace.interaction.scene_file import write_scene
from handspace.pipeline.gesture_log import GestureRecord
from handspace.tracking.estimate import PoseEstimate

EVENTS, TRAJECTORY, LATENCY, SCENE, METRICS = FILES = (
    "events.jsonl", "trajectory.txt", "latency.txt", "scene.json", "metrics.json",
)  # fmt: skip
METRICS_VERSION = 1


class RunFolder:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._events = (folder / EVENTS).open("w", encoding="utf-8", buffering=1)
        self._trajectory = TrajectoryWriter(folder / TRAJECTORY)
        self._latency = (folder / LATENCY).open("w", encoding="utf-8")
        self._latency.write("# timestamp arrival_to_display_ms\n")

    def add_poses(self, poses: Iterable[PoseEstimate]) -> None:
        for pose in poses:
            self._trajectory.write(pose.time_s, pose.world_from_camera)

    def add_gestures(self, records: Iterable[GestureRecord]) -> None:
        self._events.writelines(json.dumps(record) + "\n" for record in records)

    def add_latency(self, time_s: float, latency_s: float) -> None:
        self._latency.write(f"{time_s:.6f} {latency_s * 1e3:.2f}\n")

    def finish(self, scene: Scene, metrics: dict[str, Any]) -> None:
        for file in (self._events, self._trajectory, self._latency):
            file.close()
        write_scene(self._folder / SCENE, scene)
        with replacing(self._folder / METRICS) as scratch:
            text = json.dumps({"version": METRICS_VERSION} | metrics, indent=2, default=str)
            scratch.write_text(text + "\n", encoding="utf-8")
