"""Examples from the public photos of counting hands."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from handspace.errors import InputError
from handspace.geometry import Array, unit
from handspace.gestures.vocabulary import Shape
from handspace.hands.crop import Crop
from handspace.hands.follower import HandFollower
from handspace.hands.hand import FINGERS, PALM, WRIST, palm_size
from handspace.hands.networks import HandNetworks, Reading
from handspace.hands.sighting import separation
from handspace.sources.open import open_source
from handspace.training.examples import Example, as_right_hand

PHOTO_SETS = ("asl_digits", "counts", "counts_phone")
# American Sign Language's 6 raises index, middle and ring finger, which is a three to us.
_ASL_DIGITS = {
    "1": Shape.ONE, "2": Shape.TWO, "3": Shape.THREE, "4": Shape.FOUR, "5": Shape.OPEN,
    "6": Shape.THREE, "9": Shape.OK,
}  # fmt: skip
# By stretched digits: Thumb, Index, Middle, Ring, Little.
_SHAPES = {
    "I": Shape.ONE, "IM": Shape.TWO, "IMR": Shape.THREE, "TIM": Shape.THREE, "IMRL": Shape.FOUR,
    "TIMRL": Shape.OPEN, "T": Shape.THUMB, "IL": Shape.ROCK, "TL": Shape.CALL, "MRL": Shape.OK,
    "TI": Shape.L, "L": Shape.LITTLE, "TIL": Shape.LOVE,
}  # fmt: skip


def photo_examples(folder: Path, rng: Generator) -> Iterator[Example]:
    paths = sorted(folder.glob("*/*.jpg"))
    if not paths:
        raise InputError(folder, "holds no photos; models/hand_shapes.md shows the layout")
    networks = HandNetworks("cpu")
    for path in tqdm(paths, desc=folder.name, disable=None):
        (frame,) = open_source(path)
        sightings = HandFollower(networks).find(frame)
        if len(sightings) == 1 and (example := _label(path, sightings[0].reading)):
            yield example
            # Backs are the rarer side here, and the side that a wearer's camera mostly sees.
            for _ in range(4 if example.palm is False else 1):
                yield from _reread(networks, frame.rgb, sightings[0].reading, example, rng)


def _reread(
    networks: HandNetworks, rgb: Array, clean: Reading, example: Example, rng: Generator
) -> Iterator[Example]:
    """The same hand as the network reads it from a poor camera, with the clean photo's label."""
    crop = Crop.around(clean.pixels + rng.normal(0, 0.03, (21, 2)) * palm_size(clean.landmarks))
    cut = cv2.GaussianBlur(crop.cut(rgb), (0, 0), rng.uniform(0.3, 2.5)) / 255
    cut = cut ** rng.uniform(0.8, 2.0) * rng.uniform(0.25, 1.1) * rng.uniform(0.85, 1.15, 3)
    cut = 255 * cut + rng.normal(0, rng.uniform(0, 4), cut.shape)
    reading = networks.read_cut(cut.clip(0, 255).astype(np.uint8), crop)
    if reading.presence > 0.5 and separation(reading.landmarks, clean.landmarks) < 0.15:
        pixels = as_right_hand(reading.pixels, clean.rightness >= 0.5)
        yield replace(example, pixels=pixels, features=reading.features)


def _label(path: Path, reading: Reading) -> Example | None:
    right = reading.rightness >= 0.5
    pixels, label = as_right_hand(reading.pixels, right), path.parent.name
    sure_of_side = abs(reading.rightness - 0.5) > 0.3
    if path.parents[1].name == "asl_digits":
        shape = _ASL_DIGITS.get(label, Shape.OTHER)
    else:
        # These sets give only how many fingers are up. Which ones is model-labelled.
        digits = _stretched_digits(reading)
        if not label.isdecimal() or len(digits) != int(label):
            return None
        shape = _SHAPES.get(digits, Shape.OTHER)
    wrist, index, *_, little = reading.landmarks[list(PALM)]
    toward_camera = -unit(np.cross(index - wrist, little - wrist))[2] * (1 if right else -1)
    clear = sure_of_side and not 0.3 < toward_camera < 0.6
    return Example(pixels, shape, bool(toward_camera > 0.5) if clear else None, reading.features)


def _stretched_digits(reading: Reading) -> str:
    joints = reading.landmarks / palm_size(reading.landmarks)
    from_wrist = np.linalg.norm(joints - joints[WRIST], axis=1)
    from_little = np.linalg.norm(joints - joints[PALM[-1]], axis=1)
    thumb, *fingers = FINGERS
    stretched = [from_little[thumb[3]] > max(0.95, from_little[thumb[2]] + 0.05)]
    stretched += [from_wrist[finger[3]] > from_wrist[finger[1]] + 0.15 for finger in fingers]
    return "".join(digit for digit, out in zip("TIMRL", stretched, strict=True) if out)
