"""Animated hands that show how a gesture is made, as the wearer would see their own."""

from functools import cache

import numpy as np

from handspace.files import ASSETS
from handspace.geometry import Array
from handspace.gestures.vocabulary import Gesture
from handspace.hands.hand import BONES, PALM, WRIST
from handspace.interaction.view import LESSON_S
from handspace.render.overlay import PANEL, Overlay

COACH_FILE = ASSETS / "coach.npz"
COACH_VERSION = 1

_MOVING = (0.2, 0.7)  # shares of a lesson; the hands wait before and after
_FINGER_RADIUS_M, _PALM_RADIUS_M = 0.008, 0.012
_PALM_LINES = [(WRIST, knuckle) for knuckle in PALM[1:]] + [(2, PALM[1])]
_FINGER_LINES = [bone for bone in BONES if bone not in _PALM_LINES]
_NEAR_COLOUR, _FAR_COLOUR = np.array([[235, 248, 255, 255], [95, 165, 205, 255]])


@cache
def _poses(name: str) -> Array | None:
    with np.load(COACH_FILE) as performances:
        poses = performances.get(name)
    return None if poses is None else poses[:, ~np.isnan(poses).any(axis=(0, 2, 3))].astype(float)


def draw_coach(overlay: Overlay, gesture: Gesture, elapsed_s: float, box: Array) -> None:
    """Fits the performance into `box`: left, top, right, bottom. Taught gestures have none."""
    if (poses := _poses(gesture.name)) is None:
        return
    rays = poses[..., :2] / poses[..., 2:]
    low, high = rays.min(axis=(0, 1, 2)) - 0.04, rays.max(axis=(0, 1, 2)) + 0.04
    focal_px = ((box[2:] - box[:2]) / (high - low)).min()
    index, share = divmod(np.interp(elapsed_s / LESSON_S % 1, _MOVING, (0, len(poses) - 1.001)), 1)
    hands = poses[int(index)] * (1 - share) + poses[int(index) + 1] * share

    lines = hands[:, np.array(_PALM_LINES + _FINGER_LINES)].reshape(-1, 2, 3)
    radii_m = [_PALM_RADIUS_M] * len(_PALM_LINES) + [_FINGER_RADIUS_M] * len(_FINGER_LINES)
    depths_m = lines[..., 2].mean(axis=1)
    radii_px = np.tile(radii_m, len(hands)) * focal_px / depths_m
    ends = (lines[..., :2] / lines[..., 2:] - (low + high) / 2) * focal_px + (box[:2] + box[2:]) / 2
    farness = ((depths_m - depths_m.min()) / max(np.ptp(depths_m), 0.05))[:, None]
    colours = _NEAR_COLOUR + farness * (_FAR_COLOUR - _NEAR_COLOUR)
    # From far to near, each with a faint rim that sets it off from what is behind.
    for i in np.argsort(-depths_m):
        overlay.lines(ends[i], radii_px[i] + 1, (*PANEL[:3], 70))
        overlay.lines(ends[i], radii_px[i], colours[i])
