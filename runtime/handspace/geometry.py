"""Cameras and poses: metres, and OpenCV's axes (x right, y down, z forward).

A pose is a 4x4 matrix named for what it does: `world_from_camera @ point_in_camera`.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Pose = NDArray[np.float64]


@dataclass(frozen=True)
class Camera:
    """A pinhole without distortion. The top-left pixel's centre is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, width: int, height: int, fov_deg: float) -> "Camera":
        """`fov_deg` spans the longer side, so an upright phone video has the same lens."""
        focal = max(width, height) / 2 / math.tan(math.radians(fov_deg) / 2)
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def resized(self, width: int, height: int) -> "Camera":
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Camera(width, height, self.fx * x, self.fy * y, cx, cy)

    def project(self, points_in_camera: Array) -> Array:
        rays = points_in_camera[..., :2] / points_in_camera[..., 2:]
        return rays * (self.fx, self.fy) + (self.cx, self.cy)

    def unproject(self, pixels: Array, depth_m: ArrayLike) -> Array:
        rays = np.ones((*pixels.shape[:-1], 3))
        rays[..., :2] = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        return rays * np.asarray(depth_m)[..., None]


def make_pose(rotation: ArrayLike | None = None, translation: ArrayLike = (0, 0, 0)) -> Pose:
    pose = np.eye(4)
    if rotation is not None:
        pose[:3, :3] = rotation
    pose[:3, 3] = translation
    return pose


def invert(pose: Pose) -> Pose:
    rotation = pose[:3, :3].T
    return make_pose(rotation, -rotation @ pose[:3, 3])


def transform(pose: Pose, points: Array) -> Array:
    return points @ pose[:3, :3].T + pose[:3, 3]


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def wearer_axes(world_from_camera: Pose, up_in_world: Array | None) -> Array:
    """The wearer's right, down and away as the columns of a rotation, level if up is known."""
    if up_in_world is None:
        return world_from_camera[:3, :3].copy()
    down = -unit(up_in_world)
    camera_right, _, camera_forward = world_from_camera[:3, :3].T
    # Each term alone vanishes somewhere: looking straight down, or with the head on its side.
    right = unit(camera_right - down * (camera_right @ down) + np.cross(down, camera_forward))
    return np.column_stack([right, down, np.cross(right, down)])
