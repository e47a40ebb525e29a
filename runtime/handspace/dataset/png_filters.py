"""Undoes PNG's row filters. It stands apart because only reading needs Numba loaded."""

import numpy as np

from handspace.geometry import Array
from handspace.kernels import kernel

_NONE, _SUB, _UP, _AVERAGE, _PAETH = range(5)


@kernel
def unfilter(filtered: Array, pixel_bytes: int) -> Array:
    """Each row starts with its filter's number, and holds differences from what that predicts."""
    height, row_bytes = filtered.shape[0], filtered.shape[1] - 1
    rows = np.empty((height, row_bytes), np.uint8)
    above = np.zeros(row_bytes, np.uint8)
    for y in range(height):
        kind, stored, row = filtered[y, 0], filtered[y, 1:], rows[y]
        if kind == _NONE:
            for i in range(row_bytes):
                row[i] = stored[i]
        elif kind == _UP:
            _undo_up(stored, above, row)
        elif kind > _PAETH:
            raise ValueError("a row has no known filter")
        else:
            _undo_leftward(kind, stored, above, pixel_bytes, row)
        above = row
    return rows


@kernel
def _undo_up(stored: Array, above: Array, row: Array) -> None:
    for i in range(len(row)):
        row[i] = stored[i] + above[i]


@kernel
def _undo_leftward(kind: int, stored: Array, above: Array, pixel_bytes: int, row: Array) -> None:
    """Each byte waits for the pixel before, so a pixel's two or three go side by side."""
    a = b = c = 0
    corner_a = corner_b = corner_c = 0
    for pixel in range(len(row) // pixel_bytes):
        i = np.uintp(pixel * pixel_bytes)
        j, k = i + np.uintp(1), i + np.uintp(pixel_bytes - 1)  # one byte, if there are only two
        a = (stored[i] + _predict(kind, a, above[i], corner_a)) & 255
        b = (stored[j] + _predict(kind, b, above[j], corner_b)) & 255
        c = (stored[k] + _predict(kind, c, above[k], corner_c)) & 255
        corner_a, corner_b, corner_c = above[i], above[j], above[k]
        row[i], row[j], row[k] = a, b, c


@kernel
def _predict(kind: int, left: int, above: int, corner: int) -> int:
    if kind == _SUB:
        return left
    if kind == _AVERAGE:
        return (left + above) >> 1
    # Paeth: the neighbour nearest to left + above - corner, as two selections with no branch.
    low, high = min(left, above), max(left, above)
    threshold = 3 * corner - left - above
    return high if threshold <= low else low if high <= threshold else corner
