"""Coloured spots at known places, photographed and then found again by plain trigonometry."""

import cv2
import numpy as np

from handspace.frame import Frame, RightEye
from handspace.geometry import Camera

CAMERA = Camera(640, 360, 350.0, 354.0, 311.3, 188.6)
BASELINE_M = 0.063
GREY = 128
SPOT_PX = 5
CARD_PX = 24


def photograph(points_in_left_lens, time_s=0.0, stereo=True, depth=True):
    """Red, green and blue spots, each on a grey card before a grey wall 4 m away."""
    columns, rows = np.meshgrid(np.arange(CAMERA.width), np.arange(CAMERA.height))

    def through(points):
        rgb = np.full((CAMERA.height, CAMERA.width, 3), GREY, float)
        depth_m = np.full(rgb.shape[:2], 4, np.float32)
        for channel, point in enumerate(points):
            x, y = CAMERA.project(point)
            away_px = np.hypot(columns - x, rows - y)
            rgb += np.clip(SPOT_PX - away_px, 0, 1)[..., None] * (255 * np.eye(3)[channel] - rgb)
            depth_m[away_px < CARD_PX] = point[2]
        return rgb.round().astype(np.uint8), depth_m if depth else None

    points = np.array(points_in_left_lens, float)
    right = RightEye(BASELINE_M, *through(points - (BASELINE_M, 0, 0))) if stereo else None
    return Frame(0, time_s, CAMERA, *through(points), right_eye=right)


def purity(picture, channel):
    """Zero for all but strong, pure colour."""
    others = np.delete(picture[..., :3], channel, axis=2).max(axis=2)
    return np.clip(picture[..., channel] - others.astype(float) - 100, 0, None)


def find_spot(picture, channel):
    """As shares of the picture's width and height; None if it is not there."""
    moments = cv2.moments(purity(picture, channel))
    if moments["m00"] < 200:
        return None
    centre_px = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    return (centre_px + 0.5) / picture.shape[1::-1]


def seen_direction(picture, side, channel, rig):
    """Where an eye behind the rig's lens sees a spot that is on a side-by-side screen."""
    height, width = picture.shape[0], picture.shape[1] // 2
    spot_px = find_spot(np.hsplit(picture, 2)[side], channel) * (width, height) + (side * width, 0)
    lens_px = (width + (2 * side - 1) * rig.lens_spacing * width, (1 - rig.lens_height) * height)
    focal_px = width / 2 / np.tan(np.radians(rig.screen_fov_deg / 2))
    ray = (spot_px - lens_px) / focal_px
    return np.append(ray * (1 + rig.lens_k1 * (ray @ ray) + rig.lens_k2 * (ray @ ray) ** 2), 1)


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), np.dot(a, b)))
