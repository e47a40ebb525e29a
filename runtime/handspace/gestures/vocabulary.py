"""The 40 gestures, as data. Recognition, interaction, help, the simulator and docs read it."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

NO_GESTURE = 0


class Shape(StrEnum):
    """What one hand's fingers do, whichever way the hand is turned."""

    OTHER = auto()
    ONE = auto()  # the index finger
    TWO = auto()  # index and middle, spread or joined
    THREE = auto()  # index, middle and ring, or thumb, index and middle
    FOUR = auto()
    OPEN = auto()  # all five, spread or joined
    FIST = auto()
    THUMB = auto()  # a fist with the thumb fully stretched
    ROCK = auto()  # index and little
    CALL = auto()  # thumb and little
    OK = auto()
    L = auto()  # thumb and index
    LITTLE = auto()
    LOVE = auto()  # thumb, index and little


class Direction(Enum):
    """In the wearer's axes: x right, y down, z away."""

    RIGHT = (1, 0, 0)
    LEFT = (-1, 0, 0)
    DOWN = (0, 1, 0)
    UP = (0, -1, 0)
    AWAY = (0, 0, 1)
    TOWARD = (0, 0, -1)


class Kind(StrEnum):
    STROKE = auto()  # one hand moves, its back or side toward the camera
    APART = auto()  # two hands part
    TOGETHER = auto()  # two hands close in
    SIGN = auto()  # one or two hands hold still


@dataclass(frozen=True)
class Gesture:
    number: int
    name: str
    kind: Kind
    shapes: tuple[Shape, ...]
    """One a hand. A stroke with ONE may also be made with L, the thumb being out."""
    direction: Direction | None
    """Of a stroke, of the line between two hands (None: any), or of a thumb."""
    command: str | None
    """What it does unless the user rebinds it."""
    how: str
    hold_s: float = 0.25
    """How long a sign is held before it fires."""
    any_side: bool = False
    """A sign that counts whichever side of the hand the camera sees; others need the palm."""


_R, _L, _D, _U, _A, _T = Direction
_COUNTS = (Shape.ONE, Shape.TWO, Shape.THREE, Shape.FOUR, Shape.OPEN)


def _stroke(number: int, name: str, shape: Shape, direction: Direction) -> Gesture:
    fingers = "index finger" if shape is Shape.ONE else "index and middle finger"
    how = f"{fingers}, stroke {direction.name.lower()}"
    return Gesture(number, name, Kind.STROKE, (shape,), direction, name, how)


def _scales(number: int, stem: str, axis: Direction | None, how: str) -> tuple[Gesture, ...]:
    shapes = (Shape.FIST if axis is None else Shape.OPEN,) * 2
    up, down = f"{stem}_up", f"{stem}_down"
    return (
        Gesture(number, up, Kind.APART, shapes, axis, up, how.format("apart")),
        Gesture(number + 1, down, Kind.TOGETHER, shapes, axis, down, how.format("together")),
    )


def _speed(count: int) -> Gesture:
    name, fingers = f"speed_{count}", (count - 1) % 5 + 1
    shapes, how = [_COUNTS[fingers - 1]], f"{fingers} finger{'s' * (fingers > 1)}"
    if count > 5:
        shapes, how = [Shape.OPEN, *shapes], f"an open hand and {how}"
    return Gesture(25 + count, name, Kind.SIGN, tuple(shapes), None, name, how)


def _sign(number: int, name: str, shape: Shape, command: str, how: str) -> Gesture:
    return Gesture(number, name, Kind.SIGN, (shape,), None, command, how)


_THUMB = (Shape.THUMB,)

GESTURES: tuple[Gesture, ...] = (
    _stroke(1, "move_right", Shape.ONE, _R),
    _stroke(2, "move_left", Shape.ONE, _L),
    _stroke(3, "move_down", Shape.ONE, _D),
    _stroke(4, "move_up", Shape.ONE, _U),
    _stroke(5, "move_toward", Shape.ONE, _T),
    _stroke(6, "move_away", Shape.ONE, _A),
    _stroke(7, "roll_cw", Shape.TWO, _R),
    _stroke(8, "roll_ccw", Shape.TWO, _L),
    _stroke(9, "pitch_cw", Shape.TWO, _A),
    _stroke(10, "pitch_ccw", Shape.TWO, _T),
    _stroke(11, "yaw_cw", Shape.TWO, _U),
    _stroke(12, "yaw_ccw", Shape.TWO, _D),
    *_scales(13, "scale_x", _R, "two flat hands, {} sideways"),
    *_scales(15, "scale_y", _D, "two flat hands, {} vertically"),
    *_scales(17, "scale_z", _A, "two flat hands, {} in depth"),
    *_scales(19, "scale", None, "two fists, {}"),
    _sign(21, "bounce", Shape.ROCK, "bounce", "index and little finger"),
    Gesture(22, "insert", Kind.SIGN, _THUMB, _U, "insert", "thumb up", any_side=True),
    _sign(23, "lock", Shape.FIST, "lock", "fist"),
    Gesture(
        24, "unlock", Kind.SIGN, (Shape.CALL,), None, "unlock", "thumb and little finger",
        any_side=True,
    ),
    Gesture(
        25, "erase_all", Kind.SIGN, _THUMB, _D, "erase_all", "thumb down, held 1.5 s",
        hold_s=1.5, any_side=True,
    ),
    *(_speed(count) for count in range(1, 11)),
    _sign(36, "ok", Shape.OK, "select_next", "OK sign"),
    _sign(37, "l_shape", Shape.L, "undo", "thumb and index finger as an L"),
    _sign(38, "little_finger", Shape.LITTLE, "redo", "little finger alone"),
    _sign(39, "love", Shape.LOVE, "toggle_help", "thumb, index and little finger"),
    Gesture(40, "two_thumbs", Kind.SIGN, _THUMB * 2, _U, None, "both thumbs up", any_side=True),
)  # fmt: skip

BY_NUMBER = {gesture.number: gesture for gesture in GESTURES}
BY_NAME = {gesture.name: gesture for gesture in GESTURES}
