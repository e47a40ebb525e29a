"""What the main thread is handed for each picture that it shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from handspace.frame import Frame
from handspace.gestures.events import GestureEvent
from handspace.gestures.vocabulary import Gesture
from handspace.hands.hand import HandsInFrame
from handspace.tracking.estimate import PoseEstimate


@dataclass(frozen=True, eq=False)
class Update:
    frame: Frame
    pose: PoseEstimate
    """To draw with."""
    arrived_s: float | None
    """By `time.monotonic`. None for a stand-in picture while the camera is stalled."""
    tracked: Sequence[PoseEstimate] = ()
    """Every pose that was found since the last update."""
    hands: HandsInFrame | None = None
    events: Sequence[GestureEvent] = ()
    forming: tuple[Gesture, float] | None = None
    notice: str | None = None
