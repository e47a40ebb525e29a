"""Moves keyframes until the links between them agree."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial.transform import Rotation

from handspace.geometry import Array
from handspace.tracking.keyframe import Keyframe

OUTLIER_CHI2 = 12.0
_DENSE_SIZE = 90  # below this, sorting a sparse matrix costs more than it saves


def relax(free: Sequence[Keyframe], steps: int, trusting_steps: int = 0) -> None:
    """Gauss-Newton over the poses of `free`. Other keyframes that they link to stay fixed.

    Links that disagree count less, except in the first `trusting_steps`: a new loop looks like an
    outlier until its error has been spread.
    """
    links = list(dict.fromkeys(link for key in free for link in key.links.values()))
    if not links:
        return
    keys = list(dict.fromkeys([*free, *(end for k in links for end in (k.newer, k.older))]))
    index = {key: i for i, key in enumerate(keys)}
    ends = np.array([(index[link.newer], index[link.older]) for link in links])
    poses = np.array([key.world_from_camera for key in keys])
    older_from_newer = np.linalg.inv([link.newer_from_older for link in links])
    information = np.array([link.information for link in links])

    unknowns = (6 * ends[..., None] + np.arange(6)).reshape(-1, 12)
    rows, columns = np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :])
    size = 6 * len(free)
    inside = (rows < size) & (columns < size)
    places = (rows[inside], columns[inside])
    for step in range(steps):
        relative = np.linalg.inv(poses[ends[:, 0]]) @ poses[ends[:, 1]]
        mismatch = relative @ older_from_newer
        turns = Rotation.from_matrix(mismatch[:, :3, :3], assume_valid=True).as_rotvec()
        errors = np.hstack([mismatch[:, :3, 3], turns])
        weighted = information
        if step >= trusting_steps:
            chi2 = np.einsum("ni,nij,nj->n", errors, information, errors)
            weighted = information / (1 + chi2 / OUTLIER_CHI2)[:, None, None]
        slopes = np.dstack([np.broadcast_to(-np.eye(6), information.shape), _adjoint(relative)])
        pull = slopes.swapaxes(1, 2) @ weighted
        gradient = np.bincount(unknowns.ravel(), (pull @ errors[..., None]).ravel())[:size]
        moves = -_solve(places, (pull @ slopes)[inside], gradient).reshape(-1, 6)
        nudges = np.tile(np.eye(4), (len(free), 1, 1))
        nudges[:, :3, :3] = Rotation.from_rotvec(moves[:, 3:]).as_matrix()
        nudges[:, :3, 3] = moves[:, :3]
        poses[: len(free)] = poses[: len(free)] @ nudges
    for key, pose in zip(free, poses, strict=False):
        key.world_from_camera = pose.copy()


def _solve(places: tuple[Array, Array], entries: Array, right: Array) -> Array:
    """Entries in the same place add up."""
    matrix = sparse.coo_array((entries, places), (len(right), len(right)))
    if len(right) <= _DENSE_SIZE:
        return np.linalg.solve(matrix.toarray(), right)
    return spsolve(matrix.tocsc(), right, permc_spec="MMD_AT_PLUS_A")


def _adjoint(poses: Array) -> Array:
    """Carries a small move and turn into the axes that the poses lead to."""
    rotations = poses[..., :3, :3]
    result = np.zeros((*poses.shape[:-2], 6, 6))
    result[..., :3, :3] = result[..., 3:, 3:] = rotations
    result[..., :3, 3:] = np.cross(poses[..., :3, 3:], rotations, axis=-2)
    return result
