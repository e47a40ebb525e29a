"""Finds the few parts of the picture that need shading, which is what makes software GL fast."""

import cv2
import numpy as np

from handspace.geometry import Array, Camera
from handspace.kernels import kernel
from handspace.render.projection import NEAR_M

TILE_PX = 8
_MARGIN_PX = TILE_PX / np.sqrt(2) + 1.5  # from a tile's centre to its corner, and a smoothed edge


def nearest_in_tiles(depth_m: Array, radius_px: float) -> Array:
    """The least measured depth in and around each tile, judged from every fourth pixel."""
    height, width = depth_m.shape
    size = (2 * -(-width // TILE_PX), 2 * -(-height // TILE_PX))
    coarse = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST)
    coarse[coarse == 0] = np.inf
    span = 2 * round(radius_px / TILE_PX) + 3
    return cv2.erode(coarse, np.ones((span, span), np.uint8))[1::2, 1::2]


def find_tiles(
    camera: Camera, camera_from_box: Array, radii_m: Array, nearest_m: Array | None
) -> tuple[Array, Array, Array]:
    """Which objects are in view; rectangles over them; and over where real things may hide them."""
    shape = (-(-camera.height // TILE_PX), -(-camera.width // TILE_PX))
    xs = ((np.arange(shape[1]) + 0.5) * TILE_PX - 0.5 - camera.cx) / camera.fx
    ys = ((np.arange(shape[0]) + 0.5) * TILE_PX - 0.5 - camera.cy) / camera.fy
    farthest_m = np.zeros(shape, np.float32)
    in_view = _trace(camera_from_box, radii_m, xs, ys, _MARGIN_PX / camera.fx, farthest_m)
    contested = np.zeros(shape, bool) if nearest_m is None else nearest_m < farthest_m
    return in_view, _rectangles(farthest_m > 0), _rectangles(contested)


@kernel
def _trace(
    boxes: Array, radii_m: Array, xs: Array, ys: Array, margin: float, farthest_m: Array
) -> Array:
    """Cast each tile's ray at each object's box and sphere, both grown to span the tile."""
    in_view = np.zeros(len(boxes), np.bool_)
    for n in range(len(boxes)):
        box = boxes[n]
        x, y, z = box[0, 3], box[1, 3], box[2, 3]
        grown_m = margin * (z + radii_m[n])
        if z + radii_m[n] < NEAR_M:
            continue
        outside = x * x + y * y + z * z - (radii_m[n] + grown_m) ** 2
        sides_m = np.sqrt(box[0, :3] ** 2 + box[1, :3] ** 2 + box[2, :3] ** 2)
        for row in range(len(ys)):
            v = ys[row]
            if (y - v * z) ** 2 > (1 + v * v) * (radii_m[n] + grown_m) ** 2:
                continue
            for column in range(len(xs)):
                u = xs[column]
                toward, length2 = u * x + v * y + z, u * u + v * v + 1
                chord2 = toward * toward - length2 * outside
                if chord2 < 0:
                    continue
                enter, leave = NEAR_M, (toward + np.sqrt(chord2)) / length2
                for axis in range(3):
                    slope = u * box[0, axis] + v * box[1, axis] + box[2, axis] + 1e-15
                    middle = (x * box[0, axis] + y * box[1, axis] + z * box[2, axis]) / slope
                    half = sides_m[axis] * (sides_m[axis] / 2 + grown_m) / abs(slope)
                    enter, leave = max(enter, middle - half), min(leave, middle + half)
                if enter <= leave:
                    in_view[n] = True
                    farthest_m[row, column] = max(farthest_m[row, column], leave)
    return in_view


def _rectangles(tiles: Array) -> Array:
    """Left, top, right and bottom in pixels. They never overlap, so no pixel is blended twice."""
    padded = np.zeros((tiles.shape[0], tiles.shape[1] + 2), bool)
    padded[:, 1:-1] = tiles
    rows, columns = np.nonzero(padded[:, 1:] != padded[:, :-1])
    return np.column_stack([columns[::2], rows[::2], columns[1::2], rows[::2] + 1]) * TILE_PX
