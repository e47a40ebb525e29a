"""A hand and its 21 joints, in MediaPipe's order."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from handspace.geometry import Array

WRIST = 0
THUMB, INDEX, MIDDLE, RING, LITTLE = FINGERS = tuple(
    tuple(range(base, base + 4)) for base in (1, 5, 9, 13, 17)
)
"""Each finger's joints from base to tip."""
TIPS = tuple(finger[-1] for finger in FINGERS)
PALM = (WRIST, INDEX[0], MIDDLE[0], RING[0], LITTLE[0])
BONES = (
    *((finger[i], finger[i + 1]) for finger in FINGERS for i in range(3)),
    (WRIST, THUMB[0]),
    *zip(PALM, (*PALM[1:], WRIST), strict=True),
)

PALM_LENGTH_M = 0.092
"""From an average adult's wrist to the middle knuckle."""
_FROM_PALM_CENTRE = (np.eye(len(PALM)) - 1 / len(PALM)) @ np.eye(21)[list(PALM)]


def palm_size(joints: Array) -> float:
    """The palm's length, in the joints' own unit, judged from all its edges.

    Wrist to knuckle alone shrinks as the hand tips toward the camera.
    """
    offsets = (_FROM_PALM_CENTRE @ joints).ravel()
    return 2.27 * math.sqrt(offsets @ offsets / len(PALM))


class Side(StrEnum):
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True, eq=False)
class Hand:
    track_id: int
    """The same for as long as the hand is followed."""
    side: Side
    """Which of its owner's hands this is."""
    confidence: float
    pixels: Array
    """21 x 2, smoothed."""
    joints_in_camera_m: Array
    """21 x 3, smoothed."""
    joints_in_world_m: Array
    """21 x 3, smoothed."""
    distance_measured: bool
    """True when the distance comes from depth, False when from the hand's apparent size."""
    landmarks: Array
    """21 x 3, as the network saw them: x, y and depth from the wrist, all in pixels."""
    looks_right: float = 0.5
    """The chance that the picture shows a right hand; a mirrored left one does too."""
    features: Array | None = None
    """The landmark network's pooled image features of the crop."""


@dataclass(frozen=True, eq=False)
class HandsInFrame:
    time_s: float
    hands: tuple[Hand, ...]
    mask: Array | None = None
    """uint8, 255 on hands and forearms, spanning the picture at a lower resolution."""
