"""The skeleton of a hand: 21 joints in MediaPipe's order, moved by 20 angles.

A hand's own axes start at the wrist: x toward the thumb, y along the fingers, z out of the palm.
Only a right hand is modelled; a left hand is placed by a matrix that mirrors it.

`angles_deg` has a row a finger, thumb first. A finger's row is its spread toward the thumb and
the bend of its three joints. The thumb's is its swing away from the fingers, its lift off the
palm, and the bend of its two outer joints.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from handspace.geometry import Array, Camera, Pose, invert, transform
from handspace.hands.hand import Side

X, Y, Z = range(3)
PALM_CENTRE_M = np.array([0.0, 0.07, 0.0])

_BASES_M = np.array([[21, 24, 9], [25, 92, 2], [3, 95, 0], [-18, 89, 1], [-37, 78, 4]]) / 1000
_LENGTHS_M = np.array([[38, 32, 25], [41, 24, 20], [45, 27, 21], [42, 25, 21], [33, 19, 19]]) / 1000
# The outer knuckles ride forward as their fingers close, which cups the palm.
_CUP_M = np.array([0, 0, 0, 0.003, 0.007])


def turn(axis: int, angle_deg: ArrayLike) -> Array:
    """Rotation matrices about one axis, for angles of any shape."""
    angle = np.radians(angle_deg)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*angle.shape, 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., first, first] = matrices[..., second, second] = np.cos(angle)
    matrices[..., second, first] = np.sin(angle)
    matrices[..., first, second] = -matrices[..., second, first]
    return matrices


@dataclass(frozen=True, eq=False)
class Build:
    """One person's hand. Everything is at size 1, where the palm is 95 mm long, times `size`."""

    size: float = 1.0
    width: float = 1.0
    girth: float = 1.0
    finger_lengths: tuple[float, ...] = (1.0,) * 5

    @classmethod
    def sample(cls, rng: np.random.Generator) -> "Build":
        lengths = rng.uniform(0.94, 1.05) * rng.uniform(0.975, 1.025, 5)
        width = rng.uniform(0.94, 1.07)
        return cls(rng.uniform(0.85, 1.05), width, width * rng.uniform(0.93, 1.06), tuple(lengths))

    def articulate(self, angles_deg: Array) -> tuple[Array, Array]:
        """Joints (..., 21, 3) at size 1, and the rotation of each finger bone (..., 5, 3, 3, 3)."""
        spread, first, second, third = np.moveaxis(angles_deg, -1, 0)
        root = turn(Z, -spread) @ turn(X, first)
        # The thumb rolls to face the fingers as it lifts.
        root[..., 0, :, :] = root[..., 0, :, :] @ turn(Y, -48 - 0.8 * first[..., 0])
        bends = turn(X, np.stack([0 * second, second, second + third], axis=-1))
        rotations = root[..., None, :, :] @ bends

        steps = np.empty((*spread.shape, 4, 3))
        steps[..., 0, :] = _BASES_M * (self.width, 1, 1)
        steps[..., 0, Z] += _CUP_M * first / 90
        lengths = _LENGTHS_M * np.array(self.finger_lengths)[:, None]
        steps[..., 1:, :] = rotations[..., Y] * lengths[..., None]
        joints = np.zeros((*spread.shape[:-1], 21, 3))
        joints[..., 1:, :] = steps.cumsum(axis=-2).reshape(*spread.shape[:-1], 20, 3)
        return joints, rotations


@dataclass(frozen=True, eq=False)
class HandPose:
    side: Side
    build: Build
    angles_deg: Array
    world_from_hand: Pose
    """Includes the hand's size, and the mirroring of a left hand."""
    elbow_in_world_m: Array
    """Where the forearm would like to point; the wrist bends only so far."""

    @cached_property
    def joints_in_world_m(self) -> Array:
        return transform(self.world_from_hand, self.build.articulate(self.angles_deg)[0])

    def joints_in_camera_m(self, world_from_camera: Pose) -> Array:
        return transform(invert(world_from_camera), self.joints_in_world_m)

    def share_in_view(self, camera: Camera, world_from_camera: Pose) -> float:
        """The share of the joints that fall inside the picture, hidden or not."""
        joints = self.joints_in_camera_m(world_from_camera)
        pixels = camera.project(joints[joints[:, Z] > 0.01])
        inside = (pixels >= 0) & (pixels <= (camera.width - 1, camera.height - 1))
        return float(inside.all(axis=1).sum() / len(joints))
