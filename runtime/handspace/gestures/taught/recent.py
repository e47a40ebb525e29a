"""The gestures that fired lately, and could yet turn out to be parts of a taught one."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.vocabulary import Gesture, Kind

_LEAD_IN_S = 1.5
_RELEASED_S = 0.2


@dataclass(eq=False)
class Fired:
    serial: int
    gesture: Gesture
    time_s: float
    end_s: float | None = None
    taken_back: bool = False


class Recent:
    def __init__(self) -> None:
        self._fired: deque[Fired] = deque(maxlen=64)

    def passes(self, event: GestureEvent) -> bool:
        """Notes the event. A stroke that was taken back must not go on repeating."""
        if event.phase is Phase.FIRED:
            self._fired.append(Fired(event.serial, event.gesture, event.time_s))
        for fired in self._fired:
            if fired.serial == event.serial:
                fired.end_s = event.end_s if event.phase is Phase.ENDED else None
                return not (fired.taken_back and event.phase is Phase.REPEATED)
        return True

    def signs_held(self) -> list[Fired]:
        return [f for f in self._standing() if f.gesture.kind is Kind.SIGN and f.end_s is None]

    def parts_of_motion(self, start_s: float) -> list[Fired]:
        """What fired on the way, and signs that the hand showed while it waited to begin."""
        return [
            fired
            for fired in self._standing()
            if fired.time_s > start_s
            or (
                fired.gesture.kind is Kind.SIGN
                and fired.time_s > start_s - _LEAD_IN_S
                and (fired.end_s is None or fired.end_s > start_s - _RELEASED_S)
            )
        ]

    def take_back(self, parts: Iterable[Fired]) -> tuple[int, ...]:
        serials = []
        for part in parts:
            part.taken_back = True
            serials.append(part.serial)
        return tuple(serials)

    def _standing(self) -> list[Fired]:
        return [fired for fired in self._fired if not fired.taken_back]
