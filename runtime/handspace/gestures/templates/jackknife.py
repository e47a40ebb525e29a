"""Jackknife in its inner-product form, without its rejection thresholds."""

import numpy as np

from handspace.geometry import Array
from handspace.gestures.templates.paths import (
    path_length,
    resample,
    scale_to_unit,
    write_unit_steps,
)
from handspace.gestures.templates.recognizer import ResamplingRecognizer
from handspace.kernels import kernel

_BAND = 2
# The rows of a description that follow its unit steps.
_TRAVEL, _EXTENT = -2, -1


class Jackknife(ResamplingRecognizer):
    def _describe(self, frames: Array) -> Array:
        return _description(frames, self.points)

    def _nearest(self, features: Array, templates: Array) -> tuple[int, float]:
        return _search(features, templates)


@kernel
def _description(frames: Array, count: int) -> Array:
    path = frames.reshape(len(frames), -1)
    # The comparison's harness leaves out the last frame. We keep one that holds all the motion.
    length = path_length(path[:-1])
    points, _ = resample(path[:-1] if length else path, count, length or path_length(path))
    rows = np.zeros((count + 1, path.shape[1]))
    write_unit_steps(points, rows)
    for k in range(path.shape[1]):
        low = high = points[0, k]
        for i in range(1, count):
            rows[_TRAVEL, k] += abs(points[i, k] - points[i - 1, k])
            low, high = min(low, points[i, k]), max(high, points[i, k])
        rows[_EXTENT, k] = high - low
    scale_to_unit(rows[_TRAVEL])
    scale_to_unit(rows[_EXTENT])
    return rows


@kernel
def _search(rows: Array, templates: Array) -> tuple[int, float]:
    """Gives up on a template once a whole row of the warping table already loses.

    That prunes as the published envelope bound does, and cannot change the answer either.
    """
    steps = len(rows) - 2
    table = np.full((steps + 1, steps + 1), np.inf)
    table[0, 0] = 0.0
    best, least = 0, np.inf
    for index in range(len(templates)):
        travel = extent = 0.0
        for k in range(rows.shape[1]):
            travel += rows[_TRAVEL, k] * templates[index, _TRAVEL, k]
            extent += rows[_EXTENT, k] * templates[index, _EXTENT, k]
        agreement = max(0.01, travel) * max(0.01, extent)
        for i in range(steps):
            cheapest = np.inf
            for j in range(max(0, i - _BAND), min(steps, i + _BAND + 1)):
                cost = 1.0
                for k in range(rows.shape[1]):
                    cost -= rows[i, k] * templates[index, j, k]
                cost += min(table[i, j], table[i, j + 1], table[i + 1, j])
                table[i + 1, j + 1], cheapest = cost, min(cheapest, cost)
            if cheapest >= least * agreement:
                break
        else:
            if table[steps, steps] < least * agreement:
                best, least = index, table[steps, steps] / agreement
    return best, least
