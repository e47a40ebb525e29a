"""What one camera saw of another's points: how far views overlap, and what has moved."""

from collections.abc import Iterable

import cv2
import numpy as np

from handspace.geometry import Array, Pose, invert
from handspace.tracking.kernel import Lens, kernel, lens
from handspace.tracking.keyframe import Keyframe
from handspace.tracking.view import View

UNSEEN, SEEN, SEEN_THROUGH = 0, 1, 2
PROBE_STEP_PX = 10
MAX_VIEW_CHANGE = 0.45
"""The camera's travel, over the distance to a point, past which the point looks different."""
MAX_ZOOM = 1.3
_MOTION_STEP_PX = 2

Placed = tuple[View | Keyframe, Pose]
"""Something with depth, and its `world_from_camera`."""


def coverage(placed: Placed, keyframes: Iterable[Keyframe]) -> Array:
    """A row for each keyframe: whether it saw each of a grid of the view's points."""
    view, _ = placed
    has_depth = _grid(view.depth_m, PROBE_STEP_PX) > 0
    verdicts = [_compare(placed, (k, k.world_from_camera), PROBE_STEP_PX) for k in keyframes]
    return np.array(verdicts)[:, has_depth] != UNSEEN


def moving_pixels(placed: Placed, witnesses: Iterable[Placed]) -> Array | None:
    """A mask of the depth's size: surfaces that stand where a witness saw empty space."""
    verdicts = np.max([_compare(placed, other, _MOTION_STEP_PX) for other in witnesses], axis=0)
    around = np.ones((3, 3), np.uint8)
    seeds = cv2.erode((verdicts == SEEN_THROUGH).view(np.uint8), around) > 0
    if not seeds.any():
        return None
    # An arm is caught only where it has left its old place, so the verdict spreads over it.
    depth_m = np.ascontiguousarray(_grid(placed[0].depth_m, _MOTION_STEP_PX))
    nearest = cv2.erode(np.where(depth_m > 0, depth_m, np.float32(1e3)), around)
    smooth = (depth_m > 0) & (depth_m < 1.12 * nearest)
    count, parts = cv2.connectedComponents(smooth.view(np.uint8), connectivity=4)
    caught = np.bincount(parts[seeds], minlength=count)
    confirmed = np.bincount(parts[verdicts == SEEN], minlength=count)
    moves = caught > 0.1 * confirmed
    moves[0] = False
    mask = cv2.dilate((moves[parts] | seeds).view(np.uint8), around)
    return cv2.resize(mask, placed[0].depth_m.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0


def _grid(image: Array, step_px: int) -> Array:
    return image[step_px // 2 :: step_px, step_px // 2 :: step_px]


def _compare(placed: Placed, witness: Placed, step_px: int) -> Array:
    (view, world_from_view), (other, world_from_other) = placed, witness
    return _verdicts(
        view.depth_m, lens(view.depth_camera), step_px,
        other.depth_m, lens(other.depth_camera), invert(world_from_other) @ world_from_view,
    )  # fmt: skip


@kernel
def _verdicts(
    depth_m: Array, own_lens: Lens, step_px: int,
    other_depth_m: Array, other_lens: Lens, pose: Pose,
) -> Array:  # fmt: skip
    first = step_px // 2
    rows, columns = range(first, depth_m.shape[0], step_px), range(first, depth_m.shape[1], step_px)
    verdicts = np.zeros((len(rows), len(columns)), np.uint8)
    travel = pose[0, 3] ** 2 + pose[1, 3] ** 2 + pose[2, 3] ** 2
    for row in rows:
        for column in columns:
            c = depth_m[row, column]
            a, b = (column - own_lens[2]) / own_lens[0] * c, (row - own_lens[3]) / own_lens[1] * c
            x = pose[0, 0] * a + pose[0, 1] * b + pose[0, 2] * c + pose[0, 3]
            y = pose[1, 0] * a + pose[1, 1] * b + pose[1, 2] * c + pose[1, 3]
            z = pose[2, 0] * a + pose[2, 1] * b + pose[2, 2] * c + pose[2, 3]
            if c <= 0 or z < 0.05 or travel > (MAX_VIEW_CHANGE * max(c, z)) ** 2:
                continue
            if max(c, z) > MAX_ZOOM * min(c, z):
                continue
            u = int(other_lens[0] * x / z + other_lens[2] + 0.5)
            v = int(other_lens[1] * y / z + other_lens[3] + 0.5)
            height, width = other_depth_m.shape
            if not (0 <= u < width and 0 <= v < height):
                continue
            nearest, farthest = 1e3, 0.0
            for du, dv in ((0, 0), (-2, 0), (2, 0), (0, -2), (0, 2)):
                seen = other_depth_m[
                    min(max(v + dv, 0), height - 1), min(max(u + du, 0), width - 1)
                ]
                nearest, farthest = min(nearest, seen if seen > 0 else 1e3), max(farthest, seen)
            if farthest > 0.8 * z:
                through = nearest > 0.05 + 1.15 * z
                verdicts[row // step_px, column // step_px] = SEEN_THROUGH if through else SEEN
    return verdicts
