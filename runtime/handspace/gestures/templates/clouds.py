"""$F, $P3+ and $P3+X, which match each joint's points as a cloud, in any order."""

import numpy as np

from handspace.geometry import Array
from handspace.gestures.templates.paths import path_length, resample
from handspace.gestures.templates.recognizer import ResamplingRecognizer
from handspace.kernels import kernel

_RIVAL_DISTANCE = 1.25


class DollarF(ResamplingRecognizer):
    def _describe(self, frames: Array) -> Array:
        return _cloud(frames, self.points, True)

    def _nearest(self, features: Array, templates: Array) -> tuple[int, float]:
        return _search(features, templates, np.inf)


class DollarP3Plus(DollarF):
    """Each point also carries how sharply the path turns there."""

    def _describe(self, frames: Array) -> Array:
        return _cloud_with_turns(frames, self.points)


class DollarP3PlusX(DollarP3Plus):
    """Direction decides between classes whose clouds are nearly the same."""

    def __init__(self, points: int = 32) -> None:
        super().__init__(points)
        self._rival_template: dict[str, int] = {}

    def _keep(self, label: str, frames: Array) -> None:
        if self.labels:
            index, _ = _search(self._describe(frames), self._templates.rows, _RIVAL_DISTANCE)
            if index >= 0 and self.labels[index] != label:
                self._rival_template[label] = index
                self._rival_template[self.labels[index]] = len(self.labels)
        super()._keep(label, frames)

    def _nearest(self, features: Array, templates: Array) -> tuple[int, float]:
        index, distance = _search(features, templates, np.inf)
        rival = self._rival_template.get(self.labels[index])
        if rival is not None:
            winners = _step_agreement(features, templates[index])
            if winners <= _step_agreement(features, templates[rival]):
                index = rival
        return index, distance


@kernel
def _cloud(frames: Array, count: int, without_last_step: bool) -> Array:
    """Joints x 4 x count, in one unit box about one centroid. The fourth coordinate is 0."""
    joints = frames.shape[1]
    cloud = np.zeros((joints, 4, count))
    low, high, total = np.full(3, np.inf), np.full(3, -np.inf), np.zeros(3)
    for joint in range(joints):
        path = frames[:, joint]
        length = path_length(path[:-1]) if without_last_step else 0.0
        points, _ = resample(path, count, length or path_length(path))
        for i in range(count):
            for k in range(3):
                cloud[joint, k, i] = value = points[i, k]
                low[k], high[k] = min(low[k], value), max(high[k], value)
                total[k] += value
    side = max(high[0] - low[0], high[1] - low[1], high[2] - low[2], 1e-30)
    for joint in range(joints):
        for i in range(count):
            for k in range(3):
                cloud[joint, k, i] = (cloud[joint, k, i] - total[k] / (joints * count)) / side
    return cloud


@kernel
def _cloud_with_turns(frames: Array, count: int) -> Array:
    cloud = _cloud(frames, count, False)
    for points in cloud:
        for i in range(1, count - 1):
            dot = before = after = 0.0
            for k in range(3):
                arriving, leaving = points[k, i] - points[k, i - 1], points[k, i + 1] - points[k, i]
                dot += arriving * leaving
                before += arriving**2
                after += leaving**2
            if before * after > 0:
                points[3, i] = np.arccos(min(max(dot / np.sqrt(before * after), -1.0), 1.0)) / np.pi
    return cloud


@kernel
def _search(cloud: Array, templates: Array, limit: float) -> tuple[int, float]:
    """The template nearer than `limit` and its distance, or -1."""
    joints, _, count = cloud.shape
    # Row 0 is about the candidate's points, row 1 about the template's.
    squared, partner = np.empty((2, count)), np.zeros((2, count), np.int64)
    chosen = np.empty((2, count), np.bool_)
    best = -1
    for index in range(len(templates)):
        forward = backward = 0.0
        for joint in range(joints):
            other = templates[index, joint]
            for side in range(2):
                ours, theirs = (cloud[joint], other) if side == 0 else (other, cloud[joint])
                _find_partners(ours, theirs, squared[side], partner[side])
            chosen[:] = False
            for i in range(count):
                chosen[1, partner[0, i]] = chosen[0, partner[1, i]] = True
            for i in range(count):
                from_candidate, from_template = np.sqrt(squared[0, i]), np.sqrt(squared[1, i])
                forward += from_candidate + (0.0 if chosen[1, i] else from_template)
                backward += from_template + (0.0 if chosen[0, i] else from_candidate)
            if min(forward, backward) >= limit:
                break
        if min(forward, backward) < limit:
            best, limit = index, min(forward, backward)
    return best, limit


@kernel
def _find_partners(ours: Array, theirs: Array, squared: Array, partner: Array) -> None:
    """For each of our points, the first of their nearest ones and its squared distance."""
    squared[:] = np.inf
    for j in range(theirs.shape[1]):
        x, y, z, turn = theirs[0, j], theirs[1, j], theirs[2, j], theirs[3, j]
        for i in range(len(squared)):
            gap = (ours[0, i] - x) ** 2 + (ours[1, i] - y) ** 2
            gap += (ours[2, i] - z) ** 2 + (ours[3, i] - turn) ** 2
            partner[i] = j if gap < squared[i] else partner[i]
            squared[i] = min(gap, squared[i])


@kernel
def _step_agreement(one: Array, other: Array) -> float:
    total = 0.0
    for joint in range(len(one)):
        for k in range(3):
            ours, theirs = one[joint, k], other[joint, k]
            for i in range(2, len(ours) - 3):
                total += (ours[i + 1] - ours[i]) * (theirs[i + 1] - theirs[i])
    return total
