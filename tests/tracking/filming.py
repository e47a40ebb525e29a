"""Frames of a simulated room from any pose, and the errors of tracking them."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from handspace.frame import Frame
from handspace.geometry import invert, make_pose
from handspace.simulator.body import zed_mini
from handspace.simulator.lighting import Light
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.wearer import Moment

CAMERA = zed_mini(368, 208)
FPS = 15


def looking(yaw_deg=0.0, position=(0, 0, 0), down_deg=15.0, roll_deg=0.0):
    turn = Rotation.from_euler("YXZ", [yaw_deg, -down_deg, roll_deg], degrees=True)
    return make_pose(turn.as_matrix(), position)


@cache
def _setting(seed):
    return Setting.sample(seed, Light.DAY, table=True, traffic=False)


def film(poses, seed=1):
    photographer = Photographer(CAMERA, seed)
    try:
        moments = (Moment(i / FPS, pose, (), 0) for i, pose in enumerate(poses))
        return [photographer.shoot(m, _setting(seed), i)[0] for i, m in enumerate(moments)]
    finally:
        photographer.close()


@cache
def stroll():
    """Three seconds: half a metre sideways while the head turns by 70 degrees and nods."""
    shares = (1 - np.cos(np.linspace(0, np.pi, 45))) / 2
    return film(
        looking(70 * s - 30, (0.5 * s, 0, -0.2 * s), 20 + 8 * np.sin(6 * s), 5 * s) for s in shares
    )


def retimed(frames):
    return [replace(frame, index=i, time_s=i / FPS) for i, frame in enumerate(frames)]


def covered(frame):
    noise = np.random.default_rng(frame.index).integers(0, 6, frame.rgb.shape, np.uint8)
    return replace(frame, rgb=noise, depth_m=np.zeros_like(frame.depth_m))


def blank_wall(index):
    rng, shape = np.random.default_rng(index), (CAMERA.height, CAMERA.width)
    rgb = rng.normal(150, 2, (*shape, 3)).astype(np.uint8)
    return Frame(index, index / FPS, CAMERA, rgb, rng.normal(1.5, 0.006, shape).astype(np.float32))


def with_panel(frame, left_px, width_px, distance_m, top_px=0):
    """A boldly patterned board that reaches down to the picture's edge, and its mask."""
    pattern = np.random.default_rng(0).integers(0, 255, (20, width_px // 10, 3), np.uint8)
    pattern = cv2.resize(pattern, (width_px, CAMERA.height), interpolation=cv2.INTER_CUBIC)
    columns = np.arange(width_px) + left_px
    inside = (columns >= 0) & (columns < CAMERA.width)
    rgb, depth_m = frame.rgb.copy(), frame.depth_m.copy()
    mask = np.zeros(depth_m.shape, np.uint8)
    window = np.s_[top_px:, columns[inside]]
    rgb[window], depth_m[window], mask[window] = pattern[top_px:, inside], distance_m, 255
    return replace(frame, rgb=rgb, depth_m=depth_m), mask


def follow(tracker, frames, masks=None):
    """The tracker is not shown the true poses."""
    return [
        tracker.track(replace(frame, world_from_camera=None, up_in_world=None), mask)
        for frame, mask in zip(frames, masks or [None] * len(frames), strict=True)
    ]


def worst_error(estimates, frames, first=None):
    """Metres and degrees, in the world of the first frame's camera, with no alignment."""
    start = invert((first or frames[0]).world_from_camera)
    errors = np.array(
        [
            invert(start @ frame.world_from_camera) @ estimate.world_from_camera
            for estimate, frame in zip(estimates, frames, strict=True)
        ]
    )
    turns_deg = np.degrees(Rotation.from_matrix(errors[:, :3, :3]).magnitude())
    return np.linalg.norm(errors[:, :3, 3], axis=1).max(), turns_deg.max()
