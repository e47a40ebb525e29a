"""Which way is up, and the level surfaces that things can stand on."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.geometry import Array, transform, unit, wearer_axes
from handspace.tracking.keyframe import Keyframe

# People look down more often than up, so this is where up usually is in their camera.
_USUAL_UP = np.array([0, -np.cos(np.radians(20)), -np.sin(np.radians(20))])
_MAX_SURPRISE = np.cos(np.radians(50))
_LEVEL = np.cos(np.radians(12))
_PLUMB = np.sin(np.radians(8))
_NORMALS_USED = 4000
_THICKNESS_M = 0.025
_CELL_M = 0.1
MIN_AREA_M2 = 0.15


@dataclass(frozen=True, eq=False)
class Plane:
    """A floor, table or seat."""

    height_m: float
    """Along up, from the world's origin."""
    area_m2: float
    outline_in_world: Array
    """The corners of its convex hull."""


def find_up(keyframes: Sequence[Keyframe]) -> Array | None:
    """The way that floors and tables face and walls do not; None until one has been seen."""
    if not keyframes:
        return None
    each = _NORMALS_USED // len(keyframes) + 1
    rotations = np.array([key.world_from_camera[:3, :3] for key in keyframes])
    normals = np.concatenate(
        [key.samples.surface[:each, 6:9] @ r.T for key, r in zip(keyframes, rotations, strict=True)]
    )
    return up_from_normals(normals, rotations)


def up_from_normals(normals: Array, rotations: Array) -> Array | None:
    """`normals` are in the world, and `rotations` are `world_from_camera` of those who saw them."""
    usual = unit((rotations @ _USUAL_UP).sum(axis=0))
    candidates = normals[normals @ usual > _MAX_SURPRISE]
    if len(candidates) < max(20, 0.03 * len(normals)):
        return None
    candidates = candidates[:: len(candidates) // 48 + 1]
    cosines = np.abs(candidates @ normals.T)
    support = (cosines > _LEVEL).sum(axis=1) + 0.3 * (cosines < _PLUMB).sum(axis=1)
    up = candidates[(support * (candidates @ usual)).argmax()]
    for _ in range(4):
        cosines = np.abs(normals @ up)
        level, plumb = normals[cosines > _LEVEL], normals[cosines < _PLUMB]
        direction = np.linalg.eigh(level.T @ level - plumb.T @ plumb)[1][:, -1]
        up = direction * np.sign(direction @ up)
    return up


def find_planes(keyframes: Sequence[Keyframe], up_in_world: Array) -> list[Plane]:
    """Connected level surfaces that face up, largest first."""
    axes = wearer_axes(np.eye(4), up_in_world)
    parts = []
    for key in keyframes:
        surface, pose = key.samples.surface, key.world_from_camera
        faces_up = surface[:, 6:9] @ (up_in_world @ pose[:3, :3]) > np.cos(np.radians(20))
        parts.append(transform(pose, surface[faces_up, :3]))
    points = np.concatenate(parts) @ axes
    points = points[np.argsort(points[:, 1], kind="stable")]
    planes = []
    while len(points):
        downs = points[:, 1]
        crowds = np.searchsorted(downs, downs + _THICKNESS_M) - np.arange(len(downs))
        if crowds.max() < 30:
            break
        offsets = np.abs(downs - downs[crowds.argmax()] - _THICKNESS_M / 2)
        planes += _islands(points[offsets < 1.5 * _THICKNESS_M], axes)
        points = points[offsets > 3 * _THICKNESS_M]
    return sorted(planes, key=lambda plane: -plane.area_m2)


def _islands(layer: Array, axes: Array) -> list[Plane]:
    """Splits points at one height, given as right, down and away, into separate surfaces."""
    cells = ((layer[:, ::2] - layer[:, ::2].min(axis=0)) / _CELL_M).astype(int)
    grid = np.zeros(cells.max(axis=0) + 1, np.uint8)
    grid[*cells.T] = 1
    count, islands = cv2.connectedComponents(grid)
    areas_m2 = np.bincount(islands.ravel(), minlength=count) * _CELL_M**2
    planes = []
    for island in np.flatnonzero(areas_m2[1:] >= MIN_AREA_M2) + 1:
        points = layer[islands[*cells.T] == island]
        down_m = float(np.median(points[:, 1]))
        hull = cv2.convexHull(np.ascontiguousarray(points[:, ::2], np.float32)).reshape(-1, 2)
        outline = np.insert(hull, 1, down_m, axis=1) @ axes.T
        planes.append(Plane(-down_m, float(areas_m2[island]), outline))
    return planes
