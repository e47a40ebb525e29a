"""The files of a run. All are checked before it starts, and none is touched before a frame."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from handspace.errors import InputError
from handspace.files import refuse_overwrite
from handspace.geometry import Array
from handspace.gestures.events import GestureEvent
from handspace.interaction.scene import Scene
from handspace.interaction.scene_file import Autosave
from handspace.pipeline import run_folder
from handspace.pipeline.gesture_log import GestureLog
from handspace.pipeline.recording import Recording
from handspace.pipeline.settings import Outputs
from handspace.pipeline.update import Update
from handspace.render.video import VideoWriter, check_video_name
from handspace.tracking.estimate import PoseEstimate


def check_outputs(outputs: Outputs, inputs: Iterable[Path]) -> None:
    in_folder = [outputs.folder / name for name in run_folder.FILES] if outputs.folder else []
    replaced = [*filter(None, [outputs.video]), *in_folder]
    read = [path.resolve() for path in inputs if path.exists()]
    for path in replaced:
        if path.exists() and any(_is_within(path.resolve(), one) for one in read):
            raise InputError(path, "is an input too; choose another name for the output")
        refuse_overwrite(path, outputs.force)
    if outputs.scene and outputs.room_map and not outputs.scene.exists():
        refuse_overwrite(outputs.room_map, outputs.force)
    named = [*filter(None, [outputs.video, outputs.folder, outputs.scene, outputs.recording])]
    for number, path in enumerate(named):
        if path.resolve() in (other.resolve() for other in named[:number]):
            raise InputError(path, "is named for two outputs; give each its own name")
    for path in filter(None, [*replaced, outputs.scene]):
        _check_writable(path)
    if outputs.video:
        check_video_name(outputs.video)


def _is_within(path: Path, other: Path) -> bool:
    return path.samefile(other) or path.is_relative_to(other)


def _check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(path, "is a folder; name a file")
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    if not nearest.is_dir():
        raise InputError(nearest, "is a file, but a folder is needed here; choose another name")
    if not os.access(path if path.exists() else nearest, os.W_OK):
        raise InputError(path, "may not be written; choose another place")


class RunFiles:
    def __init__(self, outputs: Outputs, fps: float, recording: Recording | None) -> None:
        self._outputs, self._fps, self._recording = outputs, fps, recording
        self._gesture_log = GestureLog()
        self._autosave = Autosave(outputs.scene) if outputs.scene else None
        # Waiting for the disk would hold the picture up.
        self._saver = ThreadPoolExecutor(1, "autosave")
        self._saving: Future[None] | None = None
        self._video: VideoWriter | None = None
        self._folder: run_folder.RunFolder | None = None
        self._begun = False

    def add(
        self, update: Update, latency_s: float | None, scene: Scene, picture: Callable[[], Array]
    ) -> None:
        """With no `latency_s`, the picture was a stand-in."""
        if not self._begun:
            if latency_s is None:
                return
            self._begin(picture)
        time_s = update.frame.time_s
        self._log(update.tracked, update.events)
        if self._video:
            self._video.write(picture(), time_s)
        if self._folder and latency_s is not None:
            self._folder.add_latency(time_s, latency_s)
        if self._autosave and (self._saving is None or self._saving.done()):
            if self._saving:
                self._saving.result()  # raises what went wrong
            self._saving = self._saver.submit(self._autosave.update, scene, time_s)

    def finish(
        self,
        poses: Sequence[PoseEstimate],
        events: Sequence[GestureEvent],
        scene: Scene,
        metrics: Callable[[], dict[str, Any]],
    ) -> None:
        """Each file is completed even if another one fails."""
        self._saver.shutdown()
        with ExitStack() as last_first:
            if folder := self._folder:
                last_first.callback(lambda: folder.finish(scene, metrics()))
            if self._recording:
                last_first.callback(self._recording.close, scene)
            if self._video:
                last_first.callback(self._video.close)
            if self._autosave and self._begun:
                last_first.callback(self._autosave.save, scene)
            self._log(poses, events)

    def _begin(self, picture: Callable[[], Array]) -> None:
        outputs = self._outputs
        if outputs.video:
            height, width, _ = picture().shape
            self._video = VideoWriter(outputs.video, width, height, self._fps)
        if outputs.folder:
            self._folder = run_folder.RunFolder(outputs.folder)
        self._begun = True

    def _log(self, poses: Sequence[PoseEstimate], events: Sequence[GestureEvent]) -> None:
        records = self._gesture_log.add(events)
        if self._recording:
            self._recording.add_gestures(records)
        if self._folder:
            self._folder.add_gestures(records)
            self._folder.add_poses(poses)
