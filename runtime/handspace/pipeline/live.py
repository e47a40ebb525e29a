"""Real time: threads for capture, tracking and gestures, none of which the picture waits for."""

import queue
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from handspace.errors import HandspaceError
from handspace.frame import Frame, SourceInfo
from handspace.geometry import Array, Pose, transform
from handspace.gestures.events import GestureEvent
from handspace.pipeline.perception import Perception, Recognised
from handspace.pipeline.update import Update
from handspace.tracking.estimate import PoseEstimate

T = TypeVar("T")
STALLED_S = 0.5
_HANDS_STALE_S = 0.3
_POSE_STALE_S = 0.5
_POLL_S = 0.05
_BACKLOG = 4096


class Slot(Generic[T]):
    """Holds only the newest value."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self.value: T | None = None

    def put(self, value: T) -> None:
        with self._changed:
            self.value = value
            self._changed.notify_all()

    def wait(self, wanted: Callable[[T], bool], timeout_s: float) -> T | None:
        with self._changed:
            found = self._changed.wait_for(
                lambda: self.value is not None and wanted(self.value), timeout_s
            )
            return self.value if found else None


class LiveRun:
    def __init__(
        self,
        frames: Iterable[Frame],
        info: SourceInfo,
        perception: Perception,
        busy_hands: Callable[[], Collection[int]],
    ) -> None:
        self._frames, self._info, self._perception = frames, info, perception
        self._busy_hands = busy_hands
        self._captured: Slot[tuple[Frame, float]] = Slot()
        self._located: Slot[tuple[Frame, PoseEstimate]] = Slot()
        self._recognised: Slot[Recognised] = Slot()
        self._poses: queue.Queue[PoseEstimate] = queue.Queue(_BACKLOG)
        self._events: queue.Queue[GestureEvent] = queue.Queue(_BACKLOG)
        self._stop = threading.Event()
        self._error: BaseException | None = None
        self.captured_frames = 0

    def updates(self) -> Generator[Update, None, None]:
        capture = self._start("capture", self._capture)
        tracking = self._start("tracking", lambda: self._track(capture))
        gestures = self._start("gestures", lambda: self._recognise(tracking))
        try:
            shown: Frame | None = None
            shown_s = time.monotonic()
            while True:
                capturing = capture.is_alive()
                newest = self._captured.wait(lambda new, old=shown: new[0] is not old, _POLL_S)
                if self._error is not None:
                    raise self._error
                if newest is not None:
                    shown, shown_s = newest
                    yield self._update(shown, shown_s)
                elif not capturing:
                    break
                elif shown and time.monotonic() - shown_s > STALLED_S + 1 / self._info.fps:
                    yield _stalled(shown)
        finally:
            self._stop.set()
            tracking.join()
            gestures.join()
            capture.join(0.2)  # a camera may hang for ever

    def leftovers(self) -> tuple[list[PoseEstimate], list[GestureEvent]]:
        """What the stages finished after the last picture."""
        return _drain(self._poses), _drain(self._events)

    def _update(self, frame: Frame, arrived_s: float) -> Update:
        # Its own pose is worth one frame's wait; after that the picture goes with an older one.
        patience_s = arrived_s + 1 / self._info.fps - time.monotonic()
        self._located.wait(lambda new: new[0].time_s >= frame.time_s, max(patience_s, 0))
        located, tracked, pose = self._located.value, _drain(self._poses), None
        if located is not None:
            pose = next((p for p in tracked if p.time_s == frame.time_s), located[1])
        if pose is None or frame.time_s - pose.time_s > _POSE_STALE_S:
            pose = PoseEstimate(frame.time_s, None)
        pose = replace(pose, map_correction=_all_corrections(tracked))
        update = Update(frame, pose, arrived_s, tracked, events=_drain(self._events))
        recognised = self._recognised.value
        if recognised is None or frame.time_s - recognised.hands.time_s > _HANDS_STALE_S:
            return update
        return replace(update, hands=recognised.hands, forming=recognised.forming)

    def _start(self, name: str, work: Callable[[], None]) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except queue.Full:
                self._error = HandspaceError(f"the display fell too far behind the {name} thread")
            except BaseException as error:  # raised again on the main thread
                self._error = error

        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        return thread

    def _capture(self) -> None:
        offset_s = None
        for frame in self._frames:
            if offset_s is None:
                offset_s = time.monotonic() - frame.time_s
            early_s = 0.0 if self._info.is_live else frame.time_s + offset_s - time.monotonic()
            if self._stop.wait(max(early_s, 0)):
                return
            self.captured_frames += 1
            self._captured.put((frame, time.monotonic()))

    def _track(self, capture: threading.Thread) -> None:
        for frame, _ in self._newest(self._captured, capture):
            recognised = self._recognised.value
            pose = self._perception.locate(frame, recognised.hands.mask if recognised else None)
            self._poses.put_nowait(pose)
            self._located.put((frame, pose))

    def _recognise(self, tracking: threading.Thread) -> None:
        for frame, pose in self._newest(self._located, tracking):
            seen = self._perception.see(frame)
            recognised = self._perception.recognise(frame, seen, pose, self._busy_hands())
            for event in recognised.events:
                self._events.put_nowait(event)
            self._recognised.put(recognised)

    def _newest(self, slot: Slot[T], producer: threading.Thread) -> Iterable[T]:
        taken: T | None = None
        while not self._stop.is_set():
            producing = producer.is_alive()
            if (value := slot.wait(lambda new, old=taken: new is not old, _POLL_S)) is not None:
                taken = value
                yield value
            elif not producing:
                return


def _stalled(last: Frame) -> Update:
    """An old picture must never pass for a live one."""
    dark = replace(last, rgb=last.rgb // 5, depth_m=None, right_eye=None)
    return Update(dark, PoseEstimate(last.time_s, None), None, notice="The camera has stalled")


def _all_corrections(poses: Sequence[PoseEstimate]) -> Callable[[Array], Pose] | None:
    corrections = [pose.map_correction for pose in poses if pose.map_correction]

    def in_turn(position: Array) -> Pose:
        new_from_old = corrections[0](position)
        for correction in corrections[1:]:
            new_from_old = correction(transform(new_from_old, position)) @ new_from_old
        return new_from_old

    return in_turn if corrections else None


def _drain(items: queue.Queue[T]) -> list[T]:
    return [items.get_nowait() for _ in range(items.qsize())]
