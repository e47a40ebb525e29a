"""Examples from HaGRID's landmarks, which are given as fractions of pictures of unknown shape."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handspace.geometry import Array
from handspace.gestures.classifier import MIRROR, OUTLINE, describe
from handspace.gestures.vocabulary import Shape
from handspace.training.examples import Example, as_right_hand, shows_palm_if_right

_FILES = {"hagrid_2d.npz": "xy", "hagrid_3d.npz": "xyz", "hagrid_no_gesture_2d.npz": "xy"}
_PALM, _BACK, _EDGE, _UNKNOWN = range(4)
_CLASSES = {
    "one": (Shape.ONE, _PALM), "mute": (Shape.ONE, _EDGE),
    "peace": (Shape.TWO, _PALM), "peace_inverted": (Shape.TWO, _BACK),
    "two_up": (Shape.TWO, _PALM), "two_up_inverted": (Shape.TWO, _BACK),
    "three": (Shape.THREE, _PALM), "three2": (Shape.THREE, _PALM), "four": (Shape.FOUR, _PALM),
    "palm": (Shape.OPEN, _PALM), "stop": (Shape.OPEN, _PALM), "stop_inverted": (Shape.OPEN, _BACK),
    "fist": (Shape.FIST, _PALM), "rock": (Shape.ROCK, _PALM), "ok": (Shape.OK, _PALM),
    "like": (Shape.THUMB, _UNKNOWN), "dislike": (Shape.THUMB, _UNKNOWN),
    "call": (Shape.CALL, _UNKNOWN), "no_gesture": (Shape.OTHER, _UNKNOWN),
}  # fmt: skip
# Width over height, and what each costs: most of the pictures are upright ones from phones.
_ASPECTS = {3 / 4: 1.0, 9 / 16: 1.1, 4 / 3: 1.15, 16 / 9: 1.2, 1.0: 1.3}


def hagrid_examples(folder: Path, undistorted: Sequence[Example]) -> list[Example]:
    """Each hand gets the aspect that makes it most like one of the `undistorted` examples."""
    known = np.array([example.pixels for example in undistorted])
    references = describe(np.concatenate([known, known * MIRROR]))[:, OUTLINE]
    examples: list[Example] = []
    for name, key in _FILES.items():
        with np.load(folder / name) as data:
            fractions, labels = data[key][..., :2], data["label"]
        for pixels, label in zip(_undistort(fractions, references), labels, strict=True):
            shape, side = _CLASSES[str(label)]
            if side in (_PALM, _BACK):
                pixels = as_right_hand(pixels, shows_palm_if_right(pixels) == (side == _PALM))
            elif side == _EDGE:  # either hand could have made it
                pixels = as_right_hand(pixels, len(examples) % 2 == 0)
            examples.append(Example(pixels, shape, None if side == _UNKNOWN else side == _PALM))
    return examples


def _undistort(fractions: Array, references: Array) -> Array:
    candidates = np.array([fractions * (aspect, 1) for aspect in _ASPECTS])
    costs = []
    for candidate, cost in zip(candidates, _ASPECTS.values(), strict=True):
        forms = describe(candidate)[:, OUTLINE]
        nearest = ((references**2).sum(axis=1) - 2 * forms @ references.T).min(axis=1)
        costs.append(cost * (nearest + (forms**2).sum(axis=1)))
    return candidates[np.argmin(costs, axis=0), np.arange(len(fractions))]
