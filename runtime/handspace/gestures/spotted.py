"""A gesture that is under way, and the moment that the spotters look at."""

from dataclasses import dataclass

from handspace.geometry import Array, Camera
from handspace.gestures.events import Phase
from handspace.gestures.vocabulary import Gesture
from handspace.gestures.watch import Watch


@dataclass(frozen=True, eq=False)
class Now:
    time_s: float
    camera: Camera
    world_from_wearer: Array
    watches: tuple[Watch, ...]
    """The hands that may give commands, by rising track id."""
    faces_user: bool
    just_started: bool
    """The stream has only now begun, so its hands did not come into view."""


@dataclass(eq=False)
class Spotted:
    gesture: Gesture
    start_s: float
    end_s: float
    world_from_wearer: Array


Change = tuple[Phase, Spotted]
