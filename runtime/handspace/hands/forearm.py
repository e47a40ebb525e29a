"""Which way a hand's forearm runs in the picture."""

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.crop import direction
from handspace.hands.hand import MIDDLE, PALM, WRIST, palm_size
from handspace.hands.networks import Reading
from handspace.hands.pictures import sample

ARM_DEPTH_M = 0.12
"""Nothing further than this behind the palm is part of the arm."""
_TURNS = np.radians(np.arange(-70, 71, 10))
_STOPS = np.linspace(0.3, 2.2, 7)  # palm lengths from the wrist


def forearm_direction(frame: Frame, reading: Reading, distance_m: float | None) -> Array:
    """The wrist bends, so try a fan of directions for the one that looks most like the hand."""
    pixels, palm_px = reading.pixels, palm_size(reading.landmarks)
    back = direction(pixels[WRIST] - pixels[MIDDLE[0]])
    angles = np.arctan2(back[1], back[0]) + _TURNS
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    points = pixels[WRIST] + rays[:, None] * (_STOPS * palm_px)[:, None]
    points = points.clip(0, (frame.camera.width - 1, frame.camera.height - 1))
    if frame.depth_m is not None and distance_m is not None:
        unlike = (sample(frame.depth_m, points) > distance_m + ARM_DEPTH_M).mean(axis=1)
    else:
        skin = np.median(sample(frame.rgb, (pixels[list(PALM)] + pixels[WRIST]) / 2), axis=0)
        difference = np.abs(sample(frame.rgb, points) - skin).sum(axis=2)
        unlike = np.minimum(difference / 120, 1).mean(axis=1)
    # An arm is several rays wide, so its middle is where the neighbours agree too.
    unlike = np.convolve(np.pad(unlike, 1, "edge"), np.ones(3) / 3, "valid")
    return rays[np.argmin(unlike + 0.25 * np.abs(_TURNS))]
