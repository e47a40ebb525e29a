"""Restates for the right lens what is only known for the left: pose, hands and perhaps depth."""

from dataclasses import replace

import numpy as np

from handspace.frame import Frame, RightEye
from handspace.geometry import Array, Camera, make_pose
from handspace.hands.hand import Hand, HandsInFrame
from handspace.kernels import kernel
from handspace.tracking.estimate import PoseEstimate

_USUAL_HAND_M = 0.35
_NEAREST_HAND_M = 0.05


def right_frame(frame: Frame, eye: RightEye) -> Frame:
    depth_m = eye.depth_m
    if depth_m is None and (left_m := frame.occluding_depth_m) is not None:
        depth_m = _seen_from_right(left_m, frame.camera.fx * eye.baseline_m)
    return replace(frame, rgb=eye.rgb, depth_m=depth_m, too_close=None, right_eye=None)


def right_pose(pose: PoseEstimate, baseline_m: float) -> PoseEstimate:
    if pose.world_from_camera is None:
        return pose
    left_from_right = make_pose(translation=(baseline_m, 0, 0))
    return replace(pose, world_from_camera=pose.world_from_camera @ left_from_right)


def right_hands(hands: HandsInFrame, camera: Camera, baseline_m: float) -> HandsInFrame:
    def moved(hand: Hand) -> Hand:
        depths_m = np.maximum(hand.joints_in_camera_m[:, 2], _NEAREST_HAND_M)
        return replace(
            hand,
            pixels=hand.pixels - np.outer(camera.fx * baseline_m / depths_m, (1, 0)),
            joints_in_camera_m=hand.joints_in_camera_m - (baseline_m, 0, 0),
        )

    mask = hands.mask
    if mask is not None:
        scale = mask.shape[1] / camera.width
        depth_m = _mask_depth_m(mask, hands.hands, scale)
        mask = (_seen_from_right(depth_m, scale * camera.fx * baseline_m) > 0) * np.uint8(255)
    return replace(hands, hands=tuple(map(moved, hands.hands)), mask=mask)


def _mask_depth_m(mask: Array, hands: tuple[Hand, ...], scale: float) -> Array:
    """Each pixel of the mask is as far away as the hand that it is nearest to."""
    depth_m = np.zeros(mask.shape, np.float32)
    rows, columns = np.nonzero(mask > 127)
    depth_m[rows, columns] = _USUAL_HAND_M
    if hands:
        centres = [hand.pixels.mean(axis=0) * scale for hand in hands]
        owners = np.argmin([np.hypot(columns - x, rows - y) for x, y in centres], axis=0)
        depths_m = np.array([np.median(hand.joints_in_camera_m[:, 2]) for hand in hands])
        depth_m[rows, columns] = np.maximum(depths_m, _NEAREST_HAND_M)[owners]
    return depth_m


@kernel
def _seen_from_right(depth_m: Array, disparity_px_m: float) -> Array:
    """Each pixel lands on two, which leaves no cracks in a slanted surface; the nearest wins."""
    moved_m = np.zeros(depth_m.shape, np.float32)
    height, width = depth_m.shape
    for row in range(height):
        for column in range(width):
            z = depth_m[row, column]
            landing = column - disparity_px_m / z
            if z > 0 and landing >= 0:
                for target in range(int(landing), min(int(landing) + 2, width)):
                    if not 0 < moved_m[row, target] < z:
                        moved_m[row, target] = z
    return moved_m
