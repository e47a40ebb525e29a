"""What a gesture spotter tells the rest of the program."""

from dataclasses import dataclass
from enum import StrEnum, auto

from handspace.geometry import Array
from handspace.gestures.vocabulary import Gesture

REPEAT_AFTER_S = 0.8
"""A stroke held still at its far end for this long starts to repeat."""
REPEAT_EVERY_S = 0.25


class Phase(StrEnum):
    """A gesture fires once, may repeat, and ends once."""

    FIRED = auto()
    REPEATED = auto()
    ENDED = auto()


@dataclass(frozen=True, eq=False)
class GestureEvent:
    serial: int
    """Shared by all phases of one gesture."""
    phase: Phase
    gesture: Gesture
    time_s: float
    """When this phase happened."""
    start_s: float
    end_s: float
    """The gesture's last moment so far; final in the ENDED phase."""
    world_from_wearer: Array
    """The wearer's axes when the gesture began: see `geometry.wearer_axes`."""
    replaces: tuple[int, ...] = ()
    """The serials of gestures that turned out to be parts of this one. They are taken back."""
