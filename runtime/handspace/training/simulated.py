"""Examples from the simulator, for the shapes and views that no public set has."""

from collections.abc import Iterator

from numpy.random import Generator

from handspace.gestures.classifier import MIRROR
from handspace.gestures.vocabulary import Direction, Shape
from handspace.hands.hand import Side
from handspace.simulator.body import zed_mini
from handspace.simulator.shapes import Facing
from handspace.simulator.stills import sample_still
from handspace.simulator.wearer import Moment
from handspace.training.examples import Example

_CAMERA = zed_mini(640, 360)
_FACINGS = (Facing.PALM, Facing.PALM, Facing.BACK, Facing.BACK, Facing.SIDE)
_SHAPES = (*Shape, Shape.OTHER, Shape.OTHER, Shape.OTHER)


def joint_examples(count: int, rng: Generator) -> list[Example]:
    """True joints, projected: quick, but without the landmark network's habits."""
    examples = []
    for moment, shape, palm in _stills(count, rng):
        (hand,) = moment.hands
        pixels = _CAMERA.project(hand.joints_in_camera_m(moment.world_from_camera))
        examples.append(Example(pixels * (1 if hand.side is Side.RIGHT else MIRROR), shape, palm))
    return examples


def _stills(count: int, rng: Generator) -> Iterator[tuple[Moment, Shape, bool | None]]:
    for i in range(count):
        shape, facing = _SHAPES[i % len(_SHAPES)], _FACINGS[rng.integers(len(_FACINGS))]
        aimed = shape is Shape.THUMB and rng.random() < 0.8
        thumb = (Direction.UP, Direction.DOWN)[rng.integers(2)] if aimed else None
        palm = None if aimed else facing is Facing.PALM
        yield sample_still(shape, facing, rng, thumb), shape, palm
