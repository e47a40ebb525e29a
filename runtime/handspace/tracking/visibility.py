"""What one camera saw of another's points: how far views overlap, and what has moved."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from handspace.geometry import Array, Pose
from handspace.kernels import fast_kernel
from handspace.tracking.keyframe import Keyframe
from handspace.tracking.scalars import Lens, lens, rotate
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
    verdicts = _compare(placed, [(key, key.world_from_camera) for key in keyframes], PROBE_STEP_PX)
    return verdicts[:, _grid(placed[0].depth_m, PROBE_STEP_PX) > 0] != UNSEEN


def moving_pixels(placed: Placed, witnesses: Sequence[Placed]) -> Array | None:
    """A mask of the depth's size: surfaces that stand where a witness saw empty space."""
    verdicts = _compare(placed, witnesses, _MOTION_STEP_PX).max(axis=0)
    around = np.ones((3, 3), np.uint8)
    seeds = cv2.erode((verdicts == SEEN_THROUGH).view(np.uint8), around) > 0
    if not seeds.any():
        return None
    # An arm is caught only where it has left its old place, so the verdict spreads over it.
    depth_m = np.ascontiguousarray(_grid(placed[0].depth_m, _MOTION_STEP_PX))
    nearest = cv2.erode(np.where(depth_m > 0, depth_m, np.float32(1e3)), around)
    smooth = (depth_m > 0) & (depth_m < 1.12 * nearest)
    count, labels = cv2.connectedComponents(smooth.view(np.uint8), connectivity=4)
    parts = np.asarray(labels, np.int32)
    caught = np.bincount(parts[seeds], minlength=count)
    confirmed = np.bincount(parts[verdicts == SEEN], minlength=count)
    moves = caught > 0.1 * confirmed
    moves[0] = False
    mask = cv2.dilate((moves[parts] | seeds).view(np.uint8), around)
    return cv2.resize(mask, placed[0].depth_m.shape[::-1], interpolation=cv2.INTER_NEAREST) > 0


def _grid(image: Array, step_px: int) -> Array:
    return image[step_px // 2 :: step_px, step_px // 2 :: step_px]


def _compare(placed: Placed, witnesses: Sequence[Placed], step_px: int) -> Array:
    """For each witness, its verdict on each of a grid of the view's points."""
    view, world_from_view = placed
    own_lens = lens(view.depth_camera)
    poses = np.linalg.solve(np.array([pose for _, pose in witnesses]), world_from_view)
    verdicts = np.zeros((len(witnesses), *_grid(view.depth_m, step_px).shape), np.uint8)
    for (other, _), pose, out in zip(witnesses, poses, verdicts, strict=True):
        _judge(view.depth_m, own_lens, step_px, other.depth_m, lens(other.depth_camera), pose, out)
    return verdicts


@fast_kernel
def _judge(
    depth_m: Array, own_lens: Lens, step_px: int,
    other_depth_m: Array, other_lens: Lens, pose: Pose, verdicts: Array,
) -> None:  # fmt: skip
    travel = pose[0, 3] ** 2 + pose[1, 3] ** 2 + pose[2, 3] ** 2
    for i in range(verdicts.shape[0]):
        for j in range(verdicts.shape[1]):
            row, column = i * step_px + step_px // 2, j * step_px + step_px // 2
            c = depth_m[row, column]
            a, b = (column - own_lens[2]) / own_lens[0] * c, (row - own_lens[3]) / own_lens[1] * c
            x, y, z = rotate(pose, a, b, c)
            x, y, z = x + pose[0, 3], y + pose[1, 3], z + pose[2, 3]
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
                verdicts[i, j] = SEEN_THROUGH if through else SEEN
