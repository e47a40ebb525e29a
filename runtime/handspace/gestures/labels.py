"""Gesture events from a sequence's labels, in place of recognition."""

from collections import deque
from collections.abc import Collection, Sequence

import numpy as np

from handspace.dataset.labels import LabelSpan
from handspace.errors import InputError
from handspace.frame import Frame
from handspace.geometry import wearer_axes
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.vocabulary import BY_NUMBER
from handspace.hands.hand import Hand
from handspace.tracking.estimate import PoseEstimate


class LabelPlayer:
    """Each labelled gesture fires once, on its first frame."""

    forming = None

    def __init__(self, spans: Sequence[LabelSpan], source_name: str) -> None:
        for span in spans:
            if span.gesture not in BY_NUMBER:
                problem = f"is labelled {span.gesture} at {span.start_s:.3f} s"
                raise InputError(source_name, f"{problem}; classes run from 0 to {len(BY_NUMBER)}")
        self._waiting = deque(enumerate(spans, start=1))
        self._axes = np.eye(3)
        self._time_s = 0.0
        self._running: tuple[int, LabelSpan] | None = None

    def step(
        self,
        frame: Frame,
        pose: PoseEstimate,
        hands: Sequence[Hand],
        busy_hands: Collection[int] = (),
    ) -> list[GestureEvent]:
        self._time_s = frame.time_s
        events = self.finish() if self._running and self._running[1].end_s < frame.time_s else []
        while self._waiting and self._waiting[0][1].start_s <= frame.time_s:
            events += self.finish()
            if pose.world_from_camera is not None:
                self._axes = wearer_axes(pose.world_from_camera, pose.up_in_world)
            self._running = self._waiting.popleft()
            events.append(self._event(Phase.FIRED, *self._running))
        return events

    def finish(self) -> list[GestureEvent]:
        running, self._running = self._running, None
        return [self._event(Phase.ENDED, *running)] if running else []

    def _event(self, phase: Phase, serial: int, span: LabelSpan) -> GestureEvent:
        gesture, end_s = BY_NUMBER[span.gesture], min(span.end_s, self._time_s)
        return GestureEvent(serial, phase, gesture, self._time_s, span.start_s, end_s, self._axes)
