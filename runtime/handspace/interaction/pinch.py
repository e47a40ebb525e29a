"""Which hands pinch, where, and at which object."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, transform, unit
from handspace.hands.hand import INDEX, LITTLE, MIDDLE, PALM, THUMB, WRIST, Hand, Side, palm_size
from handspace.interaction.scene import Scene, SceneObject

# Gaps between the tips of thumb and index finger, in palm lengths. A real pinch measures up to
# 0.2, since the joints lie inside the fingers, and a relaxed hand from 0.3.
CLOSES_AT, OPENS_AT, HOVERS_AT = 0.21, 0.34, 0.6
_UNCURLED = 1.0  # from wrist to index tip; in a fist the tips touch too
_CLENCHING_S = 0.4  # a hand that closes into a fist passes through a pinch
NEAR_MARGIN_M = 0.03
_AIM_MARGIN_M = 0.01

# The lag falls with the cube of the error, so that noise is held back and real motion is not.
_STILL_M = 0.0016
_STILL_RAD = np.radians(1.6)


def _catch_up(error: float, still: float, elapsed_s: float) -> float:
    return float(-np.expm1(-((error / still) ** 3) * elapsed_s))


@dataclass(frozen=True, eq=False)
class Pinch:
    """One hand as a gripper, in the world."""

    time_s: float
    point: Array
    palm: Rotation
    gap: float
    closed_s: float | None
    """When it closed; None while it is open."""
    can_aim: bool
    """False when the palm faces the wearer, as it does for signs."""

    def transformed(self, new_from_old: Array) -> "Pinch":
        point = transform(new_from_old, self.point)
        palm = Rotation.from_matrix(new_from_old[:3, :3]) * self.palm
        return Pinch(self.time_s, point, palm, self.gap, self.closed_s, self.can_aim)


def pinch_gap(joints: Array) -> float:
    return float(np.linalg.norm(joints[THUMB[-1]] - joints[INDEX[-1]]) / palm_size(joints))


def read_pinch(
    hand: Hand, time_s: float, eye: Array, mirrored: bool, before: Pinch | None, is_fist: bool
) -> Pinch | None:
    """None for joints that make no hand."""
    joints = hand.joints_in_world_m
    from_wrist = joints - joints[WRIST]
    normal = np.cross(from_wrist[INDEX[0]], from_wrist[LITTLE[0]])
    palm_m = palm_size(joints)
    if not (np.isfinite(joints).all() and normal.any() and palm_m > 0):
        return None
    along, normal = unit(from_wrist[list(PALM)].sum(axis=0)), unit(normal)
    sideways = unit(np.cross(along, normal))
    palm = Rotation.from_matrix(np.column_stack([sideways, along, np.cross(sideways, along)]))
    point = (joints[THUMB[-1]] + joints[INDEX[-1]]) / 2
    gap = pinch_gap(joints)

    closed_s = before.closed_s if before and gap < OPENS_AT else None
    if closed_s is None and np.linalg.norm(from_wrist[INDEX[-1]]) < _UNCURLED * palm_m:
        gap = np.inf
    if is_fist and (closed_s is None or time_s - closed_s < _CLENCHING_S):
        closed_s, gap = None, np.inf
    if closed_s is None and gap < CLOSES_AT:
        closed_s = time_s
    if before is not None:
        elapsed_s = time_s - before.time_s
        shift, turn = point - before.point, palm * before.palm.inv()
        point = before.point + shift * _catch_up(float(np.linalg.norm(shift)), _STILL_M, elapsed_s)
        palm = turn ** _catch_up(turn.magnitude(), _STILL_RAD, elapsed_s) * before.palm
    out_of_palm = normal if hand.side is Side.RIGHT else -normal
    can_aim = mirrored or out_of_palm @ unit(eye - joints[MIDDLE[0]]) < 0.4
    return Pinch(time_s, point, palm, gap, closed_s, bool(can_aim))


def distance_to_box_m(item: SceneObject, point: Array) -> float:
    outside = np.abs((point - item.position) @ item.axes) - item.extent_m / 2
    return float(np.linalg.norm(outside.clip(0)))


def first_hit(scene: Scene, origin: Array, direction: Array) -> SceneObject | None:
    """The nearest object whose box a ray meets."""
    if not scene.objects:
        return None
    axes = np.array([item.axes for item in scene.objects])
    half_m = np.array([item.extent_m for item in scene.objects]) / 2 + _AIM_MARGIN_M
    centres = np.einsum("ni,nij->nj", [item.position for item in scene.objects] - origin, axes)
    slopes = direction @ axes
    slopes[slopes == 0] = 1e-12
    walls = np.stack([centres - half_m, centres + half_m]) / slopes
    enter, leave = walls.min(axis=0).max(axis=1), walls.max(axis=0).min(axis=1)
    enter[(enter > leave) | (leave < 0)] = np.inf
    return scene.objects[enter.argmin()] if np.isfinite(enter.min()) else None


def target_of(pinch: Pinch, scene: Scene, eye: Array) -> SceneObject | None:
    """The object at the fingertips or, failing that, the one that the wearer sees behind them."""
    nearest = min(scene.objects, key=lambda i: distance_to_box_m(i, pinch.point), default=None)
    if nearest is not None and distance_to_box_m(nearest, pinch.point) < NEAR_MARGIN_M:
        return nearest
    return first_hit(scene, pinch.point, unit(pinch.point - eye)) if pinch.can_aim else None
