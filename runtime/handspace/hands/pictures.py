"""Cheap looks at large pictures."""

import cv2
import numpy as np

from handspace.geometry import Array, Camera


def size_at_width(camera: Camera, width_px: int) -> tuple[int, int]:
    return width_px, max(round(camera.height * width_px / camera.width), 1)


def shrink(picture: Array, width: int, height: int) -> Array:
    """Close to area averaging, at a cost that does not grow with the picture."""
    if picture.shape[1] > 2 * width:
        picture = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)


def sample(picture: Array, pixels: Array) -> Array:
    """The nearest values; 0 outside the picture."""
    columns, rows = np.moveaxis(np.rint(pixels).astype(int), -1, 0)
    inside = (columns >= 0) & (columns < picture.shape[1]) & (rows >= 0) & (rows < picture.shape[0])
    values = picture[rows * inside, columns * inside]
    values[~inside] = 0
    return values
