"""PennyPincher3D and 3 cent, which compare points that have the same index."""

import numpy as np

from handspace.geometry import Array
from handspace.gestures.templates.paths import path_length, resample, write_unit_steps
from handspace.gestures.templates.recognizer import ResamplingRecognizer, vector_kernel
from handspace.kernels import kernel


class PennyPincher3D(ResamplingRecognizer):
    """Its distance is the number of steps less the published similarity."""

    def _describe(self, frames: Array) -> Array:
        return _directions(frames, self.points)

    def _nearest(self, features: Array, templates: Array) -> tuple[int, float]:
        index, similarity = _most_aligned(features, templates)
        return index, len(features) / 3 - similarity


class ThreeCent(ResamplingRecognizer):
    def _describe(self, frames: Array) -> Array:
        return _normalised_splines(frames, self.points)

    def _nearest(self, features: Array, templates: Array) -> tuple[int, float]:
        return _least_squares(features, templates)


@kernel
def _directions(frames: Array, count: int) -> Array:
    steps = np.empty((frames.shape[1], count - 1, 3))
    for joint in range(len(steps)):
        points, reached = resample(frames[:, joint], count, path_length(frames[:, joint]))
        write_unit_steps(points, steps[joint])
        if reached == count - 1:  # the published code then repeats a direction, not a point
            for k in range(3):
                steps[joint, -1, k] = steps[joint, -2, k]
    return steps.reshape(-1)


@vector_kernel
def _most_aligned(steps: Array, templates: Array) -> tuple[int, float]:
    best, highest = 0, -np.inf
    for index in range(len(templates)):
        similarity = 0.0
        for k in range(len(steps)):
            similarity += steps[k] * templates[index, k]
        if similarity > highest:
            best, highest = index, similarity
    return best, highest


@kernel
def _normalised_splines(frames: Array, count: int) -> Array:
    points = natural_spline(frames.reshape(len(frames), -1), count)
    for joint in range(frames.shape[1]):
        length = path_length(frames[:, joint])
        for k in range(3 * joint, 3 * joint + 3):
            mean = points[:, k].mean()
            for i in range(count):
                points[i, k] = (points[i, k] - mean) / length if length > 0 else 0.0
    return points.reshape(-1)


@kernel
def natural_spline(rows: Array, count: int) -> Array:
    """Each column's natural cubic spline over the row index, at `count` even steps.

    SciPy's takes longer to set up than a whole recognition may.
    """
    last, columns = len(rows) - 1, rows.shape[1]
    bend, ratio = np.zeros(rows.shape), np.zeros(len(rows))  # bend: second derivative / 6
    for i in range(1, last):
        ratio[i] = 1 / (4 - ratio[i - 1])
        for k in range(columns):
            curvature = rows[i + 1, k] - 2 * rows[i, k] + rows[i - 1, k]
            bend[i, k] = (curvature - bend[i - 1, k]) * ratio[i]
    for i in range(last - 1, 0, -1):
        for k in range(columns):
            bend[i, k] -= ratio[i] * bend[i + 1, k]
    points = np.empty((count, columns))
    for n in range(count):
        time = n * last / (count - 1)
        i = min(int(time), last - 1)
        gone, left = time - i, i + 1 - time
        for k in range(columns):
            points[n, k] = left * rows[i, k] + gone * rows[i + 1, k]
            points[n, k] += (left**3 - left) * bend[i, k] + (gone**3 - gone) * bend[i + 1, k]
    return points


@vector_kernel
def _least_squares(points: Array, templates: Array) -> tuple[int, float]:
    best, least = 0, np.inf
    for index in range(len(templates)):
        distance = 0.0
        for k in range(len(points)):
            distance += (points[k] - templates[index, k]) ** 2
        if distance < least:
            best, least = index, distance
    return best, least
