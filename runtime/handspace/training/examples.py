"""Labelled hands for the shape classifier, and the ways in which they are varied."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handspace.geometry import Array
from handspace.gestures.classifier import MIRROR
from handspace.hands.hand import PALM, palm_size


@dataclass(frozen=True, eq=False)
class Example:
    pixels: Array
    """21 x 2, mirrored if need be so that it is a right hand."""
    shape: str
    palm: bool | None
    """Whether the palm side faces the camera; None where that is not known."""
    features: Array | None = None


def as_right_hand(pixels: Array, is_right: bool) -> Array:
    return pixels if is_right else pixels * MIRROR


def shows_palm_if_right(pixels: Array) -> bool:
    """The knuckles run one way round on a right palm, and the other way on its back."""
    wrist, index, *_, little = pixels[list(PALM)]
    (a, b), (c, d) = index - wrist, little - wrist
    return bool(a * d - b * c < 0)


def vary(hands: Iterable[Array], turn_deg: Array | float, rng: Generator) -> Array:
    """Hands' pixels, each turned, stretched a little and jittered as the landmark network does."""
    pixels = np.array([hand / palm_size(hand) for hand in hands])
    count = len(pixels)
    angles = np.radians(turn_deg * rng.normal(size=count))
    cos, sin = np.cos(angles), np.sin(angles)
    turns = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
    stretches = np.eye(2) + rng.normal(0, 0.05, (count, 2, 2))
    noise = rng.normal(size=pixels.shape) * rng.uniform(0, 0.035, (count, 1, 1))
    return pixels @ stretches @ turns + noise
