"""What the main thread is handed for each picture that it shows, and who hands it over."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

from handspace.frame import Frame
from handspace.gestures.events import GestureEvent
from handspace.gestures.vocabulary import Gesture
from handspace.hands.hand import HandsInFrame
from handspace.interaction.desk import DeskInput
from handspace.tracking.estimate import PoseEstimate


@dataclass(frozen=True, eq=False)
class Update:
    frame: Frame
    pose: PoseEstimate
    """To draw with."""
    arrived_s: float | None
    """By `time.monotonic`. None where the frame is not new, as while the camera is stalled."""
    tracked: Sequence[PoseEstimate] = ()
    """Every pose that was found since the last update."""
    hands: HandsInFrame | None = None
    """The newest result, which in real time may be a few frames old."""
    events: Sequence[GestureEvent] = ()
    forming: tuple[Gesture, float] | None = None
    fists: frozenset[int] = frozenset()
    """The track ids of hands that look like a pinch, but are a fist."""
    inputs: Sequence[DeskInput] | None = None
    """Recorded keys and mouse actions, which take the place of the window's."""
    used_s: tuple[float, ...] = ()
    """In real time, the times of the newest pose and the newest hands, as far as there are any."""


class Feed(Protocol):
    """One way of taking a source's frames through the stages."""

    frames: int
    """How many have been taken from the source."""

    def updates(self) -> Generator[Update | None, None, None]:
        """None while there is nothing new to show. Closing the generator ends every thread."""

    def applied(self, update: Update, busy_hands: frozenset[int]) -> None:
        """The scene has taken the update, and these hands now hold an object."""

    def leftovers(self) -> tuple[Sequence[PoseEstimate], Sequence[GestureEvent]]:
        """What the stages finished after the last picture."""
