"""The turned square around a hand that the landmark network looks at."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.geometry import Array
from handspace.hands.hand import INDEX, MIDDLE, RING, WRIST

CROP_PX = 224
# The joints that move least as fingers curl; the network was trained on crops made from them.
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]


@dataclass(frozen=True, eq=False)
class Crop:
    centre_px: Array
    size_px: float
    up: Array
    """Unit vector in the picture from the wrist toward the fingers."""

    @classmethod
    def around(cls, pixels: Array) -> "Crop":
        knuckles = (pixels[INDEX[0]] + pixels[RING[0]]) / 4 + pixels[MIDDLE[0]] / 2
        up = direction(knuckles - pixels[WRIST])
        axes = np.array([[-up[1], up[0]], up])
        along = pixels[_STEADY_JOINTS] @ axes.T
        low, high = along.min(axis=0), along.max(axis=0)
        centre = (low + high) / 2 @ axes + 0.1 * (high[1] - low[1]) * up
        return cls(centre, max(2 * float((high - low).max()), 8.0), up)

    @property
    def picture_from_crop(self) -> Array:
        """A 2x3 affine map between pixel centres."""
        x, y = self.up * (self.size_px / CROP_PX)
        linear = np.array([[-y, -x], [x, -y]])
        return np.column_stack([linear, self.centre_px - linear.sum(axis=1) * (CROP_PX - 1) / 2])

    def cut(self, rgb: Array) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            rgb, self.picture_from_crop, (CROP_PX, CROP_PX), None, flags, cv2.BORDER_REPLICATE
        )


def direction(vector: Array) -> Array:
    length = math.hypot(*vector)
    return vector / length if length > 1e-6 else np.array([0.0, -1.0])
