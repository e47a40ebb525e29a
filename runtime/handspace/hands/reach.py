"""Whether depth shows anything that could be a hand of the wearer's, at no network's cost."""

from collections.abc import Sequence

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.mask import draw_arm
from handspace.hands.pictures import size_at_width
from handspace.hands.sighting import Sighting

NEAR_M = 1.0
"""Where there is depth the camera is a wearer's, and further hands are someone else's."""
_WIDTH_PX = 96
_STANDS_OUT_M = 0.06
# In radians: a hand seen from the side at arm's length, one too near to measure, and the widest.
_THINNEST, _THINNEST_HOLE, _WIDEST = 0.05, 0.15, 0.7
_MOVED_PALMS = 0.4


def may_hold_another_hand(frame: Frame, known: Sequence[Sighting]) -> bool:
    """Something near that stands before its surroundings, as tables and walls do not, or a hole."""
    if frame.depth_m is None:
        return True
    scale = _WIDTH_PX / frame.camera.width
    size = size_at_width(frame.camera, _WIDTH_PX)
    depth_m = cv2.resize(frame.depth_m, size, interpolation=cv2.INTER_NEAREST)

    def across_px(angle: float) -> int:
        return min(max(round(angle * frame.camera.fx * scale), 1), _WIDTH_PX)

    behind_m = _without_narrow_things(depth_m, across_px(_WIDEST / 2))
    near = (depth_m > 0) & (depth_m < np.minimum(behind_m - _STANDS_OUT_M, NEAR_M))
    holes = depth_m == 0
    for sighting in known:
        clear = draw_arm(size, scale, sighting, _MOVED_PALMS) == 0
        near, holes = near & clear, holes & clear
    return _fits(across_px(_THINNEST), near) or _fits(across_px(_THINNEST_HOLE), holes)


def _without_narrow_things(depth_m: Array, radius_px: int) -> Array:
    """The picture is carried on past its edges, or a table's near end would count as narrow."""
    padded = cv2.copyMakeBorder(
        depth_m, radius_px, radius_px, radius_px, radius_px, cv2.BORDER_REPLICATE
    )
    window = np.ones((2 * radius_px + 1,) * 2, np.uint8)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, window)
    return closed[radius_px:-radius_px, radius_px:-radius_px]


def _fits(side_px: int, region: Array) -> bool:
    """Whether a square of that side lies wholly in the region."""
    square = np.ones((side_px, side_px), np.uint8)
    return bool(cv2.erode(np.pad(region, 1).view(np.uint8), square).any())
