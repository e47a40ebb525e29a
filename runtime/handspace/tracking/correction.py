"""How things that hang on the map move when the map is adjusted."""

from collections.abc import Sequence

import numpy as np

from handspace.geometry import Array, Pose, invert
from handspace.tracking.keyframe import Keyframe

_SIGHT_M = 3.0
_BEHIND_SURFACE_M = 0.3


class Correction:
    """Called with an old position, gives `new_from_old` there.

    A thing hangs on the oldest keyframe that had its place in sight: after a loop, that one shows
    where the thing was put, and the newer ones hold the drift. Otherwise it hangs on the nearest.
    """

    def __init__(self, keyframes: Sequence[Keyframe], old_poses: Array) -> None:
        self._keyframes, self._old_poses = tuple(keyframes), old_poses
        self._new_poses = [key.world_from_camera for key in keyframes]

    def __call__(self, position: Array) -> Pose:
        offsets = position - self._old_poses[:, :3, 3]
        in_cameras = np.einsum("ni,nij->nj", offsets, self._old_poses[:, :3, :3])
        distances_m = np.linalg.norm(offsets, axis=1)
        ahead = np.flatnonzero((distances_m < _SIGHT_M) & (in_cameras[:, 2] > distances_m / 2))
        watchers = (i for i in ahead if _sees(self._keyframes[i], in_cameras[i]))
        anchor = next(watchers, distances_m.argmin())
        return self._new_poses[anchor] @ invert(self._old_poses[anchor])


def _sees(key: Keyframe, point_in_camera: Array) -> bool:
    x, y = np.rint(key.depth_camera.project(point_in_camera)).astype(int)
    if not (0 <= x < key.depth_camera.width and 0 <= y < key.depth_camera.height):
        return False
    return not 0 < key.depth_m[y, x] < point_in_camera[2] - _BEHIND_SURFACE_M
