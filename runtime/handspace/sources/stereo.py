"""Depth from a rectified pair, from a hand's breadth away to the far wall."""

import math
from dataclasses import replace

import cv2
import numpy as np

from handspace.dataset.pictures import MILLIMETRES, depth_to_metres, depth_to_units
from handspace.frame import Frame
from handspace.geometry import Array

NEAREST_M = 0.12
FARTHEST_M = 15.0
_MATCH_FOCAL_PX = 175
"""Pictures shrink to about this focal length, so that every mode costs the same to match."""
_REFINE_WINDOW = (7, 7)
_REFINE_STEPS = 2
_FLAT_GRADIENT = 1.0
"""Mean squared grey levels a pixel. Below this, a window says little about its disparity."""


class StereoDepth:
    """Semi-global matching over the whole range on small pictures, refined at twice the size.

    Matching costs pixels times disparities, and a near hand has a third of the picture's width.
    """

    def __init__(self, right_depth: bool = False) -> None:
        self._right_depth = right_depth
        self._matcher = cv2.StereoSGBM.create(
            blockSize=5, P1=120, P2=1000, disp12MaxDiff=1, preFilterCap=15, uniquenessRatio=12,
            speckleWindowSize=60, speckleRange=1, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )  # fmt: skip

    def add_depth(self, frame: Frame) -> Frame:
        if (eye := frame.right_eye) is None:
            raise ValueError("stereo depth needs a frame with a right eye")
        camera = frame.camera
        shrink = max(1, round(camera.fx / _MATCH_FOCAL_PX / 2))
        left, right = (
            cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None, None, 1 / shrink, 1 / shrink,
                       cv2.INTER_AREA)
            for rgb in (frame.rgb, eye.rgb)
        )  # fmt: skip
        disparity_at_1_m = camera.fx / shrink * eye.baseline_m
        disparity = _refined(left, right, self._match(left, right, disparity_at_1_m / NEAREST_M))

        def full_size_depth(disparity: Array) -> Array:
            depth_m = disparity_at_1_m / np.maximum(disparity, np.float32(1e-3))
            depth_m[depth_m > FARTHEST_M] = 0
            # Whole millimetres, so that a recording holds exactly what the live run saw.
            depth_m = depth_to_metres(depth_to_units(depth_m, MILLIMETRES), MILLIMETRES)
            size = camera.width, camera.height
            return cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)

        if self._right_depth:
            eye = replace(eye, depth_m=full_size_depth(_seen_from_right(disparity)))
        return replace(frame, depth_m=full_size_depth(disparity), right_eye=eye)

    def _match(self, left: Array, right: Array, largest_disparity: float) -> Array:
        """Disparity at the size of `left`, found at half of it; 0 where there is no match."""
        count = 16 * math.ceil(largest_disparity / 2 / 16)
        self._matcher.setNumDisparities(count)
        # OpenCV matches nothing in the first `count` columns, so those are padding.
        padded = [
            cv2.copyMakeBorder(cv2.resize(eye, None, None, 0.5, 0.5, cv2.INTER_AREA),
                               0, 0, count, 0, cv2.BORDER_REPLICATE)
            for eye in (left, right)
        ]  # fmt: skip
        sixteenths = self._matcher.compute(*padded)[:, count:]
        disparity = sixteenths.astype(np.float32) / 16
        disparity[(disparity < 0) | (disparity > np.arange(disparity.shape[1]))] = 0
        return cv2.resize(2 * disparity, left.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _refined(left: Array, right: Array, coarse: Array) -> Array:
    """Lucas-Kanade along the rows. It has no pull toward whole pixels, as matching has."""

    def window_mean(picture: Array) -> Array:
        return cv2.blur(picture, _REFINE_WINDOW)

    # Without the local mean, the eyes may differ in exposure.
    left, right = (
        eye - window_mean(eye) for eye in (left.astype(np.float32), right.astype(np.float32))
    )
    gradient = cv2.Sobel(left, cv2.CV_32F, 1, 0, ksize=1, scale=0.5)
    strength = window_mean(gradient * gradient) + _FLAT_GRADIENT
    grid: Array = np.indices(left.shape, np.float32)
    rows, columns = grid
    disparity = coarse.copy()
    for _ in range(_REFINE_STEPS):
        warped = cv2.remap(right, columns - disparity, rows, cv2.INTER_LINEAR)
        disparity += np.clip(window_mean(gradient * (warped - left)) / strength, -1, 1)
    disparity[coarse == 0] = 0
    return disparity


def _seen_from_right(disparity: Array) -> Array:
    rows, columns = np.nonzero(disparity > 0)
    values = disparity[rows, columns]
    moved = np.zeros_like(disparity)
    # In reading order the nearer of two points lands last, and so stays.
    moved[rows, np.rint(columns - values).astype(int).clip(min=0)] = values
    return cv2.morphologyEx(moved, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8))
