"""Places to look for a hand that the palm network misses, as it does on patterns or in backlight.

The landmark network walks onto a hand from a rough crop in two or three readings, so a guess
only has to be near.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.crop import Crop, direction
from handspace.hands.pictures import shrink, size_at_width

_WORKING_WIDTH_PX = 160
_REACH_M = 0.8
_UP = np.array([0.0, -1.0])
# Centre x and y as shares of the picture, and size as a share of its shorter side.
_TILES = ((0.5, 0.62, 0.83), (0.69, 0.56, 0.92), (0.31, 0.56, 0.92), (0.5, 0.5, 1.33))


def tile(frame: Frame, turn: int) -> Crop:
    x, y, size = _TILES[turn % len(_TILES)]
    width, height = frame.camera.width, frame.camera.height
    return Crop(np.array([x * width, y * height]), size * min(width, height), _UP)


def arm_ends(frame: Frame) -> list[Crop]:
    """The free ends of smooth, skin-coloured (or, with depth, near) blobs; likeliest first."""
    scale = frame.camera.width / _WORKING_WIDTH_PX
    size = size_at_width(frame.camera, _WORKING_WIDTH_PX)
    likely = _smooth_skin(shrink(frame.rgb, *size))
    if frame.depth_m is not None:
        depth_m = cv2.resize(frame.depth_m, size, interpolation=cv2.INTER_NEAREST)
        likely &= depth_m < _REACH_M  # includes 0: a hand may be too near to measure
    return [
        Crop(centre * scale, size_px * scale, up)
        for centre, size_px, up in _ends(likely.astype(np.uint8))
    ]


def _smooth_skin(rgb: Array) -> Array:
    hue, saturation, value = cv2.split(cv2.cvtColor(cv2.blur(rgb, (2, 2)), cv2.COLOR_RGB2HSV))
    warm = ((hue < 28) | (hue > 170)) & (saturation > 35) & ((saturation < 200) | (value < 120))
    contrast = cv2.morphologyEx(value, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return (warm | (value < 30)) & (contrast < 5 + value // 8)


def _ends(likely: Array) -> Iterator[tuple[Array, float, Array]]:
    height, width = likely.shape
    thickness = cv2.distanceTransform(likely, cv2.DIST_L2, 3).clip(max=width)
    least = min(height, width) / 30
    count, labels, stats, _ = cv2.connectedComponentsWithStats((thickness > least).astype(np.uint8))
    for label in 1 + np.argsort(-stats[1:count, cv2.CC_STAT_AREA])[:2]:
        rows, columns = np.nonzero(labels == label)
        radii = thickness[rows, columns]
        # An arm comes from below or from a side, so its hand is the thick place furthest in.
        inward = np.minimum(height - rows, 2 * np.minimum(columns, width - columns))
        end = np.argmax(inward + 3 * radii)
        radius = float(radii[end])
        if radius < min(height, width) / 4:
            palm = np.array([columns[end], rows[end]], float)
            up = direction(direction(palm - (columns.mean(), rows.mean())) + 2 * _UP)
            yield palm + 0.7 * radius * up, 7.5 * radius, up
