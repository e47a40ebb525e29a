"""Small working copies of a frame, whose cost does not depend on the frame's size."""

import math

import cv2
import numpy as np

from handspace.geometry import Array, Camera


def working_camera(camera: Camera, pixel_count: int) -> Camera:
    """The same lens with about `pixel_count` pixels, in sides that halve evenly three times."""
    scale = math.sqrt(pixel_count / (camera.width * camera.height))
    width, height = (8 * max(4, round(side * scale / 8)) for side in (camera.width, camera.height))
    return camera.resized(width, height)


def shrink_to_grey(rgb: Array, camera: Camera) -> Array:
    """Averages at most 4x4 pixels for each one, so a large picture is never read in full."""
    doubled = (2 * camera.width, 2 * camera.height)
    if rgb.shape[1] > doubled[0]:
        rgb = cv2.resize(rgb, doubled)
    return cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (camera.width, camera.height))


def resize_mask(mask: Array, shape: tuple[int, ...]) -> Array:
    return cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def strongest_per_cell(score: Array, cell_px: int, floor: float) -> tuple[Array, Array]:
    """Columns and rows of each grid cell's best pixel, where that scores above `floor`."""
    rows, columns = score.shape[0] // cell_px, score.shape[1] // cell_px
    cells = score[: rows * cell_px, : columns * cell_px].reshape(rows, cell_px, columns, cell_px)
    best = cells.swapaxes(1, 2).reshape(rows, columns, -1).argmax(axis=2)
    y = (best // cell_px + cell_px * np.arange(rows)[:, None]).ravel()
    x = (best % cell_px + cell_px * np.arange(columns)).ravel()
    strong = score[y, x] > floor
    return x[strong], y[strong]
