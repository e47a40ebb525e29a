"""Resampling of paths: arrays with a row a point, in any number of dimensions."""

import numpy as np

from handspace.geometry import Array
from handspace.kernels import kernel


@kernel
def path_length(path: Array) -> float:
    length = 0.0
    for i in range(1, len(path)):
        squared = 0.0
        for k in range(path.shape[1]):
            squared += (path[i, k] - path[i - 1, k]) ** 2
        length += np.sqrt(squared)
    return length


@kernel
def resample(path: Array, count: int, length: float) -> tuple[Array, int]:
    """`count` points at equal distances over `length` of a path, by the published walk.

    Also says how many of them the walk reached. Rounding may stop it one short of the path's end,
    which then fills in.
    """
    points, here = np.empty((count, path.shape[1])), path[0].copy()
    for k in range(len(here)):
        points[0, k] = here[k]
    spacing, walked = length / (count - 1), 0.0
    reached = ahead = 1
    while ahead < len(path) and reached < count and spacing > 0:
        squared = 0.0
        for k in range(len(here)):
            squared += (path[ahead, k] - here[k]) ** 2
        stretch = np.sqrt(squared)
        if walked + stretch >= spacing:
            share = (spacing - walked) / stretch
            for k in range(len(here)):
                points[reached, k] = here[k] = here[k] + share * (path[ahead, k] - here[k])
            reached, walked = reached + 1, 0.0
        else:
            for k in range(len(here)):
                here[k] = path[ahead, k]
            ahead, walked = ahead + 1, walked + stretch
    for i in range(reached, count):
        for k in range(len(here)):
            points[i, k] = path[-1, k]
    return points, reached


@kernel
def scale_to_unit(vector: Array) -> None:
    """In place. A zero vector stays zero."""
    squared = 0.0
    for k in range(len(vector)):
        squared += vector[k] ** 2
    if squared > 0:
        scale = 1 / np.sqrt(squared)
        for k in range(len(vector)):
            vector[k] *= scale


@kernel
def write_unit_steps(points: Array, steps: Array) -> None:
    for i in range(len(points) - 1):
        for k in range(points.shape[1]):
            steps[i, k] = points[i + 1, k] - points[i, k]
        scale_to_unit(steps[i])
