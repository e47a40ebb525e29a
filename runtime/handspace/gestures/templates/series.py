"""Operations on short series: a row a step, with columns in threes where they hold points.

They are loops because, under Numba, NumPy's forms compile and run several times slower.
"""

import numpy as np

from handspace.geometry import Array
from handspace.kernels import kernel


@kernel
def middles_and_steps(rows: Array) -> tuple[Array, Array]:
    middles = np.empty((len(rows) - 1, rows.shape[1]))
    steps = np.empty_like(middles)
    for i in range(len(steps)):
        for k in range(rows.shape[1]):
            middles[i, k] = (rows[i + 1, k] + rows[i, k]) / 2
            steps[i, k] = rows[i + 1, k] - rows[i, k]
    return middles, steps


@kernel
def column_means(rows: Array) -> Array:
    means = np.zeros((1, rows.shape[1]))
    share = 1 / len(rows)
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            means[0, k] += rows[i, k] * share
    return means


@kernel
def centred(rows: Array) -> Array:
    means, centred = column_means(rows), np.empty(rows.shape)
    for i in range(len(rows)):
        for k in range(rows.shape[1]):
            centred[i, k] = rows[i, k] - means[0, k]
    return centred


@kernel
def row_norms(rows: Array) -> Array:
    norms = np.empty((len(rows), 1))
    for i in range(len(rows)):
        squared = 0.0
        for k in range(rows.shape[1]):
            squared += rows[i, k] ** 2
        norms[i, 0] = np.sqrt(squared)
    return norms


@kernel
def rms(rows: Array) -> float:
    total = 0.0
    for value in rows.flat:
        total += value * value
    return np.sqrt(total / len(rows))


@kernel
def eased(rows: Array, softness: float) -> Array:
    """Rows much longer than `softness` become unit vectors; shorter ones fade to zero."""
    norms, eased = row_norms(rows), np.empty(rows.shape)
    for i in range(len(rows)):
        scale = 1 / np.sqrt(norms[i, 0] ** 2 + softness**2)
        for k in range(rows.shape[1]):
            eased[i, k] = rows[i, k] * scale
    return eased


@kernel
def lengths(points: Array) -> Array:
    count = points.shape[1] // 3
    return row_norms(points.reshape(len(points) * count, 3)).reshape(len(points), count)


@kernel
def added_to_each(points: Array, offset: Array) -> Array:
    moved = np.empty(points.shape)
    for i in range(len(points)):
        for first in range(0, points.shape[1], 3):
            for k in range(3):
                moved[i, first + k] = points[i, first + k] + offset[i, k]
    return moved


@kernel
def mean_point(points: Array) -> Array:
    mean, share = np.zeros((len(points), 3)), 3 / points.shape[1]
    for i in range(len(points)):
        for first in range(0, points.shape[1], 3):
            for k in range(3):
                mean[i, k] += points[i, first + k] * share
    return mean


@kernel
def cross(points: Array, steps: Array) -> Array:
    """Each row's sum of cross products."""
    total = np.zeros((len(points), 3))
    for i in range(len(points)):
        for x in range(0, points.shape[1], 3):
            y, z = x + 1, x + 2
            total[i, 0] += points[i, y] * steps[i, z] - points[i, z] * steps[i, y]
            total[i, 1] += points[i, z] * steps[i, x] - points[i, x] * steps[i, z]
            total[i, 2] += points[i, x] * steps[i, y] - points[i, y] * steps[i, x]
    return total


@kernel
def spin(reach: Array, reach_step: Array) -> Array:
    """Roughly the rotation vector of each step."""
    turns, norms = cross(reach, reach_step), row_norms(reach)
    for i in range(len(turns)):
        for k in range(3):
            turns[i, k] /= norms[i, 0] ** 2 + 1e-9
    return turns


@kernel
def slopes(rows: Array) -> Array:
    change = np.empty(rows.shape)
    for i in range(len(rows)):
        before, after = max(i - 1, 0), min(i + 1, len(rows) - 1)
        for k in range(rows.shape[1]):
            change[i, k] = (rows[after, k] - rows[before, k]) / (after - before)
    return change
