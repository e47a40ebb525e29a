"""Real time: threads for capture, stereo, tracking and gestures. The picture waits for none."""

import logging
import threading
import time
from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from handspace.errors import SetupError
from handspace.frame import Frame, Source
from handspace.gestures.events import GestureEvent
from handspace.hands.hand import HandsInFrame
from handspace.pipeline.perception import Perception
from handspace.pipeline.recording import Recording
from handspace.pipeline.replay import until
from handspace.pipeline.results import Results
from handspace.pipeline.threads import Crew, Slot, responsive_interpreter
from handspace.pipeline.update import Update
from handspace.sources.live import LiveCamera
from handspace.sources.stereo import StereoDepth
from handspace.tracking.estimate import PoseEstimate, RecordedPoses

STALLED_S = 0.25
"""A camera that is this late is shown as stalled."""
GIVE_UP_S = 15.0
"""Longer than a camera takes to come back from a replug."""
_STAND_IN_EVERY_S = 0.1
_POLL_S = 0.002
_SLOWEST_HANDS_S = 0.06
_MAX_BACKLOG = 4096

log = logging.getLogger(__name__)


class LiveFeed:
    def __init__(
        self,
        source: Source,
        seconds: float | None,
        perception: Perception,
        stereo: StereoDepth | None = None,
        recording: Recording | None = None,
    ) -> None:
        self.frames = 0
        self._source, self._seconds, self._perception = source, seconds, perception
        self._frames = until(source, seconds)
        self._stereo, self._recording = stereo, recording
        self._step_s = 1 / source.info.fps
        self._may_hang = source.info.is_live or isinstance(source, LiveCamera)
        # Passing on a camera's own pose costs less than waking another thread for it.
        self._poses_at_capture = isinstance(perception.tracker, RecordedPoses) and not stereo
        self._to_show: Slot[tuple[Frame, float]] = Slot()
        self._to_match: Slot[Frame] = Slot()
        self._to_track: Slot[Frame] = Slot()
        self._to_recognise: Slot[tuple[Frame, PoseEstimate]] = Slot()
        self._results, self._results_changed = Results(), threading.Condition()
        self._hands: HandsInFrame | None = None
        self._busy: tuple[frozenset[int], tuple[float, ...]] = frozenset(), ()
        self._tracking_s = self._matching_s = self._arrived_s = 0.0
        self._first_s: float | None = None
        self._crew, self._stop = Crew(), threading.Event()

    def updates(self) -> Generator[Update | None, None, None]:
        start = self._crew.start
        with responsive_interpreter():
            stages = [
                start("gestures", self._recognise_all),
                start("tracking", self._track_all, self._to_recognise.close),
                start("stereo", self._match_all, self._to_track.close),
            ]
            # The frames are closed on their own thread, whose GL context a source may hold.
            ends = self._frames.close, self._to_show.close, self._to_match.close
            capture = start("capture", self._capture_all, *ends)
            try:
                yield from self._pictures()
            finally:
                self._stop.set()
                self._to_match.close()
                with self._results_changed:
                    self._results_changed.notify_all()
                for stage in stages:
                    stage.join()
                capture.join(self._patience_s() if self._may_hang else None)
        self._crew.check()

    def applied(self, update: Update, busy_hands: frozenset[int]) -> None:
        self._busy = busy_hands, (update.frame.time_s,)

    def leftovers(self) -> tuple[Sequence[PoseEstimate], Sequence[GestureEvent]]:
        with self._results_changed:
            return self._results.take()

    def _pictures(self) -> Generator[Update | None, None, None]:
        camera = self._source.info.camera
        frame = Frame(0, 0.0, camera, np.zeros((camera.height, camera.width, 3), np.uint8))
        arrived_s = time.monotonic()
        stand_in_due_s = late_s = STALLED_S + self._step_s
        while not self._to_show.exhausted:
            newest = self._to_show.take(_POLL_S)
            self._crew.check()
            silent_s = time.monotonic() - arrived_s
            if newest is not None:
                (frame, arrived_s), stand_in_due_s = newest, late_s
                while self._awaits_pose(frame, arrived_s):
                    yield None
                yield self._update(frame, arrived_s)
            elif not self._may_hang or silent_s < stand_in_due_s:
                yield None
            elif self._is_over(frame.time_s + silent_s):
                return
            elif silent_s > GIVE_UP_S:
                problem = f"has given no picture for {GIVE_UP_S:.0f} s; unplug it and plug it in"
                raise SetupError(f"{self._source.info.name} {problem}")
            else:
                if self.frames and stand_in_due_s == late_s:
                    log.warning("%s has stalled after %.1f s", self._source.info.name, frame.time_s)
                stand_in_due_s = silent_s + _STAND_IN_EVERY_S
                # Its time runs on, so that grabs are released.
                yield self._update(replace(frame, time_s=round(frame.time_s + silent_s, 6)), None)

    def _patience_s(self) -> float:
        """For a camera's thread to end: none if it has stalled already."""
        return max(self._arrived_s + STALLED_S + 2 * self._step_s - time.monotonic(), 0)

    def _is_over(self, time_s: float) -> bool:
        if self._seconds is None or self._first_s is None:
            return False
        return time_s - self._first_s >= self._seconds

    def _awaits_pose(self, frame: Frame, arrived_s: float) -> bool:
        """A frame's own pose is worth waiting for, if it should come before the next frame."""
        if max(self._matching_s + self._tracking_s, time.monotonic() - arrived_s) >= self._step_s:
            return False
        with self._results_changed:
            return not self._results_changed.wait_for(
                lambda: self._results.has_pose_of(frame), _POLL_S
            )

    def _update(self, frame: Frame, arrived_s: float | None) -> Update:
        with self._results_changed:
            self._results_changed.notify_all()
            return self._results.update(frame, arrived_s)

    def _capture_all(self) -> None:
        lag_s = 0.0
        for frame in self._frames:
            if self._first_s is None:
                self._first_s, lag_s = frame.time_s, time.monotonic() - frame.time_s
            early_s = 0.0 if self._source.info.is_live else frame.time_s + lag_s - time.monotonic()
            if self._stop.wait(max(early_s, 0)):
                return
            self._arrived_s = arrived_s = time.monotonic()
            self.frames += 1
            if self._recording:
                frame = self._recording.captured(frame)
            if self._poses_at_capture:
                self._track(frame)
            else:
                (self._to_match if self._stereo else self._to_track).put(frame)
            self._to_show.put((frame, arrived_s))

    def _match_all(self) -> None:
        for frame in self._to_match:
            assert self._stereo
            started_s = time.monotonic()
            with self._perception.costs.of("stereo"):
                self._to_track.put(self._stereo.add_depth(frame))
            self._matching_s += 0.2 * (time.monotonic() - started_s - self._matching_s)

    def _track_all(self) -> None:
        for frame in self._to_track:
            started_s = time.monotonic()
            self._track(frame)
            self._tracking_s += 0.2 * (time.monotonic() - started_s - self._tracking_s)

    def _track(self, frame: Frame) -> None:
        hands = self._hands
        pose = self._perception.locate(frame, hands.mask if hands else None)
        if self._recording:
            self._recording.located(frame, pose, hands)
        with self._results_changed:
            # No result is ever dropped: a display that hangs holds the stages back instead.
            self._results_changed.wait_for(
                lambda: self._results.backlog < _MAX_BACKLOG or self._stop.is_set()
            )
            self._results.add_pose(frame, pose)
            self._results_changed.notify_all()
        self._to_recognise.put((frame, pose))

    def _recognise_all(self) -> None:
        for frame, pose in self._to_recognise:
            too_soon = self._hands and frame.time_s - self._hands.time_s < _SLOWEST_HANDS_S
            if too_soon and self._recording and self._recording.is_behind(frame.time_s):
                continue  # Gestures work at half the rate, but a dropped frame is lost for good.
            seen = self._perception.see(frame)
            busy_hands, busy_s = self._busy
            recognised = self._perception.recognise(frame, seen, pose, busy_hands)
            if self._recording:
                self._recording.recognised(recognised, *busy_s)
            with self._results_changed:
                self._results.add_hands(recognised)
            self._hands = recognised.hands
