"""How far a hand is from the camera: by depth where that is believable, else by its size."""

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.hand import PALM, PALM_LENGTH_M, WRIST, palm_size
from handspace.hands.networks import Reading
from handspace.hands.pictures import sample

_SKIN_TO_BONE_M = 0.012
_MAYBE_TOO_NEAR_M = 0.45
_HAND_SIZES = (0.5, 1.7)  # of an average adult's; a small child's to well past the largest
# Weights on the joints of points that lie well inside the hand's outline.
_JOINTS = np.eye(21)
_PROBES = np.array(
    [
        t * _JOINTS[knuckle] + (1 - t) * _JOINTS[WRIST]
        for knuckle in PALM[1:]
        for t in (0.3, 0.6, 0.9)
    ]
    + [_JOINTS[knuckle + 1] for knuckle in PALM[1:]]
)


def relief(reading: Reading) -> Array:
    """Each joint's depth behind the palm's centre, in pixels."""
    return reading.landmarks[:, 2] - reading.landmarks[list(PALM), 2].mean()


def apparent_distance_m(frame: Frame, reading: Reading) -> float:
    return frame.camera.fx * PALM_LENGTH_M / max(palm_size(reading.landmarks), 1.0)


def measured_distance_m(frame: Frame, reading: Reading) -> float | None:
    """Of the palm's centre. Stereo gives hands that are too near large, valid-looking depths."""
    distance_m = _depth_m(frame, reading)
    return distance_m if distance_m and _suits_size(frame, reading, distance_m) else None


def depth_contradicts(frame: Frame, reading: Reading) -> bool:
    """True where this would have to be a giant's hand, or a doll's."""
    distance_m = _depth_m(frame, reading)
    return distance_m is not None and not _suits_size(frame, reading, distance_m)


def is_beyond(frame: Frame, reading: Reading, limit_m: float) -> bool:
    """By depth, unless the hand looks near enough for its depth to be false."""
    far = (_depth_m(frame, reading) or 0) > limit_m
    return far and apparent_distance_m(frame, reading) > _MAYBE_TOO_NEAR_M


def _suits_size(frame: Frame, reading: Reading, distance_m: float) -> bool:
    return _HAND_SIZES[0] < distance_m / apparent_distance_m(frame, reading) < _HAND_SIZES[1]


def _depth_m(frame: Frame, reading: Reading) -> float | None:
    if frame.depth_m is None:
        return None
    depths_m = sample(frame.depth_m, _PROBES @ reading.pixels)
    centres_m = np.sort(
        (depths_m / (1 + _PROBES @ relief(reading) / frame.camera.fx))[depths_m > 0]
    )
    if len(centres_m) < 4:
        return None
    # Probes that miss the hand land behind it, so start from a near one and average its fellows.
    near_m = centres_m[len(centres_m) // 3]
    return float(centres_m[abs(centres_m - near_m) < 0.04].mean()) + _SKIN_TO_BONE_M
