"""Keeps a tracker's corrections from looking like motion."""

import logging
import math

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, Pose, invert, make_pose, transform

# Limits and rates are pairs: metres, and radians.
_NOISE = np.array([0.03, math.radians(3)])
_HEAD_SPEED = np.array([4.0, math.radians(700)])
_HEAD_ACCELERATION = np.array([30.0, math.radians(6000)])
_RELEASE_SPEED = np.array([0.05, math.radians(3)])
"""Slow enough that a still hand does not seem to make a stroke."""
_LONGEST_STEP_S = 0.25
_log = logging.getLogger(__name__)


class JumpSmoother:
    """Takes up a jump, such as a loop closure, at once, then lets it in slowly.

    Hands and objects so live in a world that never jumps, and still end up corrected.
    """

    def __init__(self) -> None:
        self.jumps = 0
        self._last: tuple[float, Pose] | None = None
        self._velocity: Array | None = None
        self._smooth_from_raw: Pose | None = None

    def smooth(self, time_s: float, raw: Pose) -> Pose:
        if self._last is not None and (step_s := time_s - self._last[0]) <= _LONGEST_STEP_S:
            self._release(raw, step_s)
            self._look_for_jump(self._last[1], raw, step_s)
        else:
            self._velocity = None
        self._last = time_s, raw
        return raw if self._smooth_from_raw is None else self._smooth_from_raw @ raw

    def _look_for_jump(self, last: Pose, raw: Pose, step_s: float) -> None:
        motion = _motion(invert(last) @ raw)
        if self._velocity is None:
            expected, slack = np.zeros((2, 3)), _HEAD_SPEED * step_s
        else:
            expected, slack = self._velocity * step_s, _HEAD_ACCELERATION * step_s**2
        surprise = np.linalg.norm(motion - expected, axis=1)
        if (surprise <= _NOISE + slack).all():
            self._velocity = motion / step_s
            return
        self.jumps += 1
        _log.info("the pose jumped by %.2f m and %.0f°", surprise[0], math.degrees(surprise[1]))
        earlier = np.eye(4) if self._smooth_from_raw is None else self._smooth_from_raw
        self._smooth_from_raw = earlier @ last @ _pose(expected) @ invert(raw)
        self._velocity = None

    def _release(self, raw: Pose, step_s: float) -> None:
        if self._smooth_from_raw is None:
            return
        # About the camera, so that the rate does not grow with the distance from the origin.
        position = raw[:3, 3]
        offset = _motion(self._smooth_from_raw)
        offset[0] = transform(self._smooth_from_raw, position) - position
        sizes = np.linalg.norm(offset, axis=1)
        left = np.maximum(sizes - _RELEASE_SPEED * step_s, 0)
        remaining = _pose(offset * (left / np.maximum(sizes, 1e-12))[:, None])
        remaining[:3, 3] += position - remaining[:3, :3] @ position
        self._smooth_from_raw = remaining if left.any() else None


def _motion(pose: Pose) -> Array:
    """A translation and a rotation vector."""
    return np.array([pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_rotvec()])


def _pose(motion: Array) -> Pose:
    return make_pose(Rotation.from_rotvec(motion[1]).as_matrix(), motion[0])
