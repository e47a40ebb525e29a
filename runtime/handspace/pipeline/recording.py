"""What a live run puts into its recording, and from which thread.

The rows of `usage.txt` are noted before their results are handed on, so each row comes after those
that it draws on:

    tracking FRAME [HANDS]           whose mask it left out
    gestures FRAME [PICTURE]         after which it was told what hands hold an object
    render FRAME [POSE [HANDS]]      the newest results that had come in
    stall TIME [POSE [HANDS]]        the same, for a stand-in picture
"""

import json
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from handspace.dataset.labels import Box, LabelSpan
from handspace.dataset.layout import LabelOrigin
from handspace.dataset.pictures import MILLIMETRES, depth_to_metres, depth_to_units
from handspace.dataset.recorder import MAX_BACKLOG_S, Recorder, RecorderStatus
from handspace.dataset.usage import DROPPED
from handspace.frame import Frame, Source
from handspace.geometry import Camera
from handspace.gestures.vocabulary import BY_NUMBER
from handspace.hands.hand import Hand, HandsInFrame, palm_size
from handspace.interaction.desk import DeskInput
from handspace.interaction.scene import Scene
from handspace.interaction.scene_file import write_scene
from handspace.pipeline import desk_log, run_folder
from handspace.pipeline.gesture_log import GestureRecord
from handspace.pipeline.perception import Recognised
from handspace.pipeline.start import Start, write_start
from handspace.pipeline.update import Update
from handspace.sources.live import LiveCamera
from handspace.tracking.estimate import PoseEstimate

TRACKING, GESTURES, RENDER, STALL = "tracking", "gestures", "render", "stall"
_FLESH_PALMS = 0.12  # from a joint to the hand's outline


class Recording:
    def __init__(self, path: Path, source: Source, start: Start, origin: LabelOrigin) -> None:
        self._recorder = Recorder(path, source.info, origin)
        self._start, self._origin, self._camera = start, origin, source.info.camera
        self._comes_rounded = isinstance(source, LiveCamera)
        self._awaiting_depth_s: deque[float] = deque()
        self._unmatched = self._pictures = 0
        self._first_s: float | None = None

    @property
    def status(self) -> RecorderStatus:
        status = self._recorder.status
        return replace(status, dropped=status.dropped + self._unmatched)

    def is_behind(self, time_s: float) -> bool:
        """Whether frames are piling up, and will be dropped unless the encoders get more time."""
        status = self._recorder.status
        if self._first_s is None or status.problem:
            return False
        return time_s - self._first_s - status.seconds > MAX_BACKLOG_S / 2

    def captured(self, frame: Frame) -> Frame:
        """Returns the frame as it will be read back, which is what the stages must see."""
        if self._first_s is None:
            write_start(self._start, self._recorder.folder)
            self._first_s = frame.time_s
        if not self._comes_rounded:
            depth_m = frame.depth_m
            if depth_m is not None:
                depth_m = depth_to_metres(depth_to_units(depth_m, MILLIMETRES), MILLIMETRES)
            frame = replace(frame, time_s=round(frame.time_s, 6), depth_m=depth_m)
        if self._start.matches_stereo:
            self._awaiting_depth_s.append(frame.time_s)
        else:
            self._recorder.add(frame)
        return frame

    def located(self, frame: Frame, pose: PoseEstimate, masked: HandsInFrame | None) -> None:
        if self._start.matches_stereo:
            self._drop_unmatched(before_s=frame.time_s)
            self._awaiting_depth_s.popleft()
            self._recorder.add(
                replace(
                    frame, world_from_camera=pose.world_from_camera, up_in_world=pose.up_in_world
                )
            )
        self._recorder.note_use(TRACKING, frame.time_s, *([masked.time_s] if masked else []))

    def recognised(self, recognised: Recognised, *picture_s: float) -> None:
        time_s = recognised.hands.time_s
        self._recorder.note_use(GESTURES, time_s, *picture_s)
        self._recorder.set_box(time_s, _box(recognised.hands.hands, self._camera))
        if self._origin is LabelOrigin.MODEL:
            for event in recognised.events:
                if event.gesture.number in BY_NUMBER:
                    self.label(LabelSpan(event.gesture.number, event.start_s, event.end_s))

    def shown(self, update: Update, inputs: Sequence[DeskInput]) -> None:
        for action in inputs:
            self._recorder.append(desk_log.NAME, desk_log.input_line(self._pictures, action))
        stage = STALL if update.arrived_s is None else RENDER
        self._recorder.note_use(stage, update.frame.time_s, *update.used_s)
        self._pictures += 1

    def label(self, span: LabelSpan) -> None:
        self._recorder.label(span)

    def add_gestures(self, records: Iterable[GestureRecord]) -> None:
        for record in records:
            self._recorder.append(run_folder.EVENTS, json.dumps(record) + "\n")

    def close(self, scene: Scene) -> None:
        try:
            self._drop_unmatched(before_s=float("inf"))
            if self._first_s is not None and not self.status.problem:
                self._recorder.append(run_folder.EVENTS, "")
                write_scene(self._recorder.folder / run_folder.SCENE, scene)
        finally:
            self._recorder.close()

    def _drop_unmatched(self, before_s: float) -> None:
        while self._awaiting_depth_s and self._awaiting_depth_s[0] < before_s:
            self._recorder.note_use(DROPPED, self._awaiting_depth_s.popleft())
            self._unmatched += 1


def _box(hands: Sequence[Hand], camera: Camera) -> Box | None:
    if not hands:
        return None
    pixels = np.concatenate([hand.landmarks[:, :2] for hand in hands])
    margin_px = _FLESH_PALMS * max(palm_size(hand.landmarks) for hand in hands)
    corners = [pixels.min(axis=0) - margin_px, pixels.max(axis=0) + margin_px + 1]
    (left, top), (right, bottom) = np.clip(corners, 0, (camera.width, camera.height)).astype(int)
    return int(left), int(top), int(right - left), int(bottom - top)
