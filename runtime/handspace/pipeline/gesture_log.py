"""One record a gesture, made from its phases."""

from collections.abc import Iterable
from typing import TypedDict

from handspace.gestures.events import GestureEvent, Phase


class GestureRecord(TypedDict):
    time: float
    """When it fired."""
    start: float
    end: float
    gesture: int
    name: str
    repeats: int
    serial: int
    replaces: list[int]
    """The serials of strokes that turned out to be part of this taught gesture."""


class GestureLog:
    def __init__(self) -> None:
        self._steps_s: dict[int, list[float]] = {}

    def add(self, events: Iterable[GestureEvent]) -> list[GestureRecord]:
        """The gestures that these events complete."""
        records = []
        for event in events:
            if event.phase is not Phase.ENDED:
                self._steps_s.setdefault(event.serial, []).append(event.time_s)
                continue
            if event.serial not in self._steps_s:
                continue  # The run failed on the picture where it fired.
            fired_s, *repeats_s = self._steps_s.pop(event.serial)
            records.append(
                GestureRecord(
                    time=round(fired_s, 6),
                    start=round(event.start_s, 6),
                    end=round(event.end_s, 6),
                    gesture=event.gesture.number,
                    name=event.gesture.name,
                    repeats=len(repeats_s),
                    serial=event.serial,
                    replaces=list(event.replaces),
                )
            )
        return records
