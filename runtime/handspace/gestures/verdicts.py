"""Events from a classifier that gives a verdict on each stretch of time."""

from dataclasses import replace

import numpy as np

from handspace.geometry import Array
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.vocabulary import Gesture

_CAMERA_AXES = np.eye(3)


class Verdicts:
    """A run of equal verdicts is one gesture."""

    def __init__(self) -> None:
        self._serial = 0
        self._running: GestureEvent | None = None

    @property
    def gesture(self) -> Gesture | None:
        return self._running.gesture if self._running else None

    def add(
        self,
        gesture: Gesture | None,
        time_s: float,
        start_s: float,
        end_s: float,
        world_from_wearer: Array = _CAMERA_AXES,
    ) -> list[GestureEvent]:
        if self._running and self._running.gesture is gesture:
            self._running = replace(self._running, end_s=end_s)
            return []
        events = self.end(time_s)
        if gesture:
            self._serial += 1
            self._running = GestureEvent(
                self._serial, Phase.FIRED, gesture, time_s, start_s, end_s, world_from_wearer
            )
            events.append(self._running)
        return events

    def end(self, time_s: float) -> list[GestureEvent]:
        running, self._running = self._running, None
        return [replace(running, phase=Phase.ENDED, time_s=time_s)] if running else []
