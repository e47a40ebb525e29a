"""Examples from the simulator, for the shapes and views that no public set has."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from numpy.random import Generator
from tqdm import tqdm

from handspace.gestures.vocabulary import Direction, Shape
from handspace.hands.crop import Crop
from handspace.hands.hand import Side, palm_size
from handspace.hands.networks import HandNetworks
from handspace.hands.sighting import separation
from handspace.simulator.body import zed_mini
from handspace.simulator.shapes import Facing
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.stills import sample_still
from handspace.simulator.wearer import Moment
from handspace.training.examples import Example, as_right_hand

_CAMERA = zed_mini(640, 360)
TRAINING_SEEDS = (1_000_000, 2_000_000)
"""Of rooms. Tests and benchmarks keep to small seeds."""
_STILLS_A_ROOM = 100
_FACINGS = (Facing.PALM, Facing.PALM, Facing.BACK, Facing.BACK, Facing.SIDE)
_SHAPES = (*Shape, Shape.OTHER, Shape.OTHER, Shape.OTHER)
_Still = tuple[Moment, Shape, bool | None]


def joint_examples(count: int, rng: Generator) -> list[Example]:
    """True joints, projected: quick, but without the landmark network's habits."""
    examples = []
    for moment, shape, palm in _stills(count, rng):
        (hand,) = moment.hands
        pixels = _CAMERA.project(hand.joints_in_camera_m(moment.world_from_camera))
        examples.append(Example(as_right_hand(pixels, hand.side is Side.RIGHT), shape, palm))
    return examples


def rendered_examples(count: int, rng: Generator) -> list[Example]:
    """Pictures of hands in rooms and lights of every kind, as the landmark network reads them."""
    return _read(_stills(count, rng), count, rng, max_error_palms=0.25)


def fists_from_behind(count: int, rng: Generator) -> list[Example]:
    """The network makes up the fingers that it cannot see, so its wild readings are kept too."""
    stills = _stills(count, rng, (Shape.FIST,), (Facing.BACK, Facing.BACK, Facing.SIDE))
    return _read(stills, count, rng, max_error_palms=0.6)


def _read(
    stills: Iterator[_Still], count: int, rng: Generator, max_error_palms: float
) -> list[Example]:
    networks, examples = HandNetworks("cpu"), []
    with closing(Photographer(_CAMERA)) as photographer:
        for i, (moment, shape, palm) in enumerate(tqdm(stills, "simulated", count, disable=None)):
            if i % _STILLS_A_ROOM == 0:
                setting = Setting.sample(int(rng.integers(*TRAINING_SEEDS)), table=False)
            frame, _ = photographer.shoot(moment, setting, i)
            (hand,) = moment.hands
            truth = _CAMERA.project(hand.joints_in_camera_m(moment.world_from_camera))
            crop = Crop.around(truth + rng.normal(0, 0.04 * palm_size(truth), truth.shape))
            reading = networks.read(frame.rgb, crop)
            if reading.presence > 0.5 and separation(reading.pixels, truth) < max_error_palms:
                pixels = as_right_hand(reading.pixels, hand.side is Side.RIGHT)
                examples.append(Example(pixels, shape, palm, reading.features))
    return examples


def _stills(
    count: int,
    rng: Generator,
    shapes: Sequence[Shape] = _SHAPES,
    facings: Sequence[Facing] = _FACINGS,
) -> Iterator[_Still]:
    for i in range(count):
        shape, facing = shapes[i % len(shapes)], facings[int(rng.integers(len(facings)))]
        aimed = shape is Shape.THUMB and rng.random() < 0.8
        thumb = (Direction.UP, Direction.DOWN)[rng.integers(2)] if aimed else None
        palm = None if aimed else facing is Facing.PALM
        yield sample_still(shape, facing, rng, thumb), shape, palm
