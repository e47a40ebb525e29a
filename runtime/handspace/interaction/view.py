"""All that a renderer needs to know of the interaction at one moment."""

from dataclasses import dataclass, field

import numpy as np

from handspace.geometry import Array
from handspace.gestures.vocabulary import Gesture
from handspace.interaction.config import Config
from handspace.interaction.scene import MIN_SPEED, SceneObject

LESSON_S = 2.5


@dataclass(frozen=True, eq=False)
class ShownObject:
    item: SceneObject
    """Where it is now, on its way or in mid-bounce."""
    selected: bool = False
    hovered: bool = False
    gap_m: float | None = None
    """From its underside down to a real surface, where one is known."""


@dataclass(frozen=True, eq=False)
class Cursor:
    """Fingers that hold an object, or would if they closed."""

    point_in_world: Array
    target_id: int | None
    closure: float
    """From 0, wide open, to 1."""
    holding: bool


@dataclass(frozen=True)
class Message:
    text: str
    is_refusal: bool = False


@dataclass(frozen=True, eq=False)
class View:
    objects: tuple[ShownObject, ...] = ()
    """Empty while tracking is lost."""
    world_from_room: Array = field(default_factory=lambda: np.eye(3))
    """Right, down and away, level and fixed in the world. Light and shadows go by them."""
    speed: int = MIN_SPEED
    selected: SceneObject | None = None
    heading: Array | None = None
    """The way that the selected object has just been sent, in the world."""
    message: Message | None = None
    cursors: tuple[Cursor, ...] = ()
    forming: tuple[Gesture, float] | None = None
    """The gesture that the hands are making, and how near it is to firing, from 0 to 1."""
    help_shown: bool = False
    lesson: tuple[Gesture, float] | None = None
    """The gesture that the coach shows, and for how many seconds it has done so."""
    config: Config = field(default_factory=Config)
