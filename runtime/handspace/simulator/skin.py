"""Skin: the creases and nails that every hand shares, and each person's colours."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handspace.geometry import Array, unit
from handspace.hands.hand import FINGERS
from handspace.simulator.anatomy import Build
from handspace.simulator.cache import cached_arrays
from handspace.simulator.flesh import FLAT_DEG, RADII_M
from handspace.simulator.painting import clouds, muted_colour

SKIN_CORNER_M, SKIN_SPAN_M = (-0.11, -0.05), 0.256
"""The square of the flat hand that each half of the skin texture covers."""
_PIXELS = 512
_TONES = np.array(
    [
        (228, 186, 168),
        (218, 170, 146),
        (200, 150, 120),
        (174, 124, 94),
        (142, 98, 74),
        (110, 76, 60),
    ]
)


@dataclass(frozen=True, eq=False)
class Complexion:
    """Colours are sRGB from 0 to 1."""

    back: Array
    palm: Array
    sleeve: Array
    cuff_m: float
    """From the wrist to the sleeve."""

    @classmethod
    def sample(cls, rng: np.random.Generator, tone: float | None = None) -> "Complexion":
        """`tone` runs from 0, the palest skin, to 1, the darkest."""
        tone = rng.random() if tone is None else tone
        steps = np.linspace(0, 1, len(_TONES))
        back = np.array([np.interp(tone, steps, channel) for channel in _TONES.T]) / 255
        back *= rng.uniform(0.98, 1.02, 3)
        palm = 0.42 * back + 0.58 * np.array([0.88, 0.68, 0.61])
        cuff_m = rng.uniform(0.03, 0.07) if rng.random() < 0.15 else rng.uniform(0.11, 0.3)
        return cls(back, palm, muted_colour(rng) * 0.7, cuff_m)


class _Side:
    """One side of the flat hand, painted in millimetres."""

    def __init__(self) -> None:
        self.shade, self.flush, self.nail = np.zeros((3, _PIXELS, _PIXELS), np.float32)

    @staticmethod
    def stroke(layer: Array, points_mm: ArrayLike, width_mm: float, amount: float) -> None:
        """Add a soft line through the points, which fades toward its ends."""
        from scipy.interpolate import make_interp_spline  # slow, and the skin is usually cached

        pixels = (np.array(points_mm) / 1000 - SKIN_CORNER_M) * _PIXELS / SKIN_SPAN_M
        knots = np.linspace(0, 1, len(pixels))
        path = make_interp_spline(knots, pixels, k=min(2, len(knots) - 1))(np.linspace(0, 1, 40))
        sigma = width_mm * _PIXELS / SKIN_SPAN_M / 2000
        low = np.maximum(path.min(axis=0) - 3 * sigma, 0).astype(int)
        high = np.minimum(path.max(axis=0) + 3 * sigma + 2, _PIXELS).astype(int)
        ys, xs = np.ogrid[low[1] : high[1], low[0] : high[0]]
        near_x = np.exp(-((xs - path[:, :1]) ** 2) / (2 * sigma**2))
        near_y = np.exp(-((ys.T - path[:, 1:]) ** 2) / (2 * sigma**2))
        line = (near_y.T * np.sin(np.linspace(0.3, np.pi - 0.3, 40))) @ near_x
        layer[low[1] : high[1], low[0] : high[0]] += amount * line / line.max()


def skin_texture() -> Array:
    """The back beside the palm. The channels are brightness, flush and nail, about a mid grey."""
    return cached_arrays("skin", lambda: {"rgba": _paint_skin()})["rgba"]


def _paint_skin() -> Array:
    rng = np.random.default_rng(0)
    back, palm = _Side(), _Side()
    fingers = Build().articulate(FLAT_DEG)[0][np.array(FINGERS), :2] * 1000
    for number, (joints, radii) in enumerate(zip(fingers, RADII_M * 1000, strict=True)):
        _paint_finger(back, palm, joints, radii, is_thumb=number == 0)
    for knuckle in fingers[1:, 0]:
        back.stroke(back.shade, [(0.3 * knuckle[0], 15), knuckle], 5, 0.08)  # a tendon
    for between in (fingers[1:-1, 0] + fingers[2:, 0]) / 2:
        back.stroke(back.shade, between + np.array([(0, -22), (0, 18)]), 6, -0.15)
        vein = np.linspace((0.3 * between[0], -10), between, 5) + rng.normal(0, 3, (5, 2))
        back.stroke(back.flush, vein, 3.2, -0.3)
        back.stroke(back.shade, vein, 3.2, -0.05)

    for line, depth in (
        ([(36, 72), (16, 60), (3, 36), (2, 1)], 0.27),  # life
        ([(36, 74), (8, 66), (-14, 56), (-32, 44)], 0.24),  # head
        ([(-48, 62), (-22, 69), (0, 78), (14, 93)], 0.27),  # heart
        ([(-3, 10), (-5, 40), (-2, 72)], 0.1),
        ([(-24, -3), (0, -5), (24, -2)], 0.2),
        ([(-22, -12), (0, -14), (22, -11)], 0.1),
    ):
        palm.stroke(palm.shade, line, 1.4, -depth)
        palm.stroke(palm.shade, line, 6, -depth / 4)
        palm.stroke(palm.flush, line, 3, depth)
    for start in rng.uniform((-40, 10), (40, 80), (50, 2)):
        palm.stroke(palm.shade, [start, start + rng.normal(0, 9, 2)], 1, -0.05)
    for mound in ([(18, 14), (32, 42)], [(-24, 14), (-34, 55)], [(-38, 80), (0, 97), (26, 92)]):
        palm.stroke(palm.flush, mound, 18, 0.3)

    halves = []
    for side in (back, palm):
        size = (_PIXELS, _PIXELS)
        shade = side.shade + 0.025 * clouds(rng, size, 20) + 0.025 * clouds(rng, size, 3)
        flush = side.flush + 0.08 * clouds(rng, size, 10)
        halves.append(np.dstack([0.5 + shade, 0.5 + flush / 2, side.nail, side.nail]))
    return (np.hstack(halves).clip(0, 1) * 255).astype(np.uint8)


def _paint_finger(back: _Side, palm: _Side, joints: Array, radii: Array, is_thumb: bool) -> None:
    along = unit(joints[3] - joints[2])
    across = np.array([along[1], -along[0]])

    def arc(centre: Array, half_width: float, bow: float) -> list[Array]:
        return [centre - half_width * across, centre + bow * along, centre + half_width * across]

    creases = [(1, 0), (1, -2.5), (2, -1)] + ([(2, 1.5)] if is_thumb else [(0, 19), (0, 21.5)])
    for joint, shift in creases:
        line = arc(joints[joint] + shift * along, 1.15 * radii[joint], 0.5)
        palm.stroke(palm.shade, line, 1.3, -0.22)
        palm.stroke(palm.flush, line, 3, 0.25)
    palm.stroke(palm.flush, [joints[3] - 10 * along, joints[3] + 3 * along], 13, 0.5)

    for joint, shifts in ((1, (-4.5, -2.2, 0, 2.2, 4.5)), (2, (-1.8, 0, 1.8))):
        for shift in shifts:
            line = arc(joints[joint] + 0.7 * shift * along, 0.8 * radii[joint], 0.4 * shift)
            back.stroke(back.shade, line, 1.1, -0.17)
    for joint in range(int(is_thumb), 4):
        patch = [joints[joint] - 3 * along, joints[joint] + 3 * along]
        back.stroke(back.flush, patch, 12, 0.4)
        back.stroke(back.shade, patch, 12, -0.05 * (joint in (1, 2)))

    scale = _PIXELS / SKIN_SPAN_M / 1000
    centre = (joints[3] - 4.5 * along - np.array(SKIN_CORNER_M) * 1000) * scale
    turns = np.linspace(0, 2 * np.pi, 24)[:, None]
    squarish = [np.sign(wave) * np.abs(wave) ** 0.7 for wave in (np.cos(turns), np.sin(turns))]
    outline = centre + scale * radii[3] * (0.88 * squarish[0] * along + 0.72 * squarish[1] * across)
    nail = np.zeros((_PIXELS, _PIXELS), np.uint8)
    cv2.fillPoly(nail, [(outline * 16).astype(np.int32)], (255,), cv2.LINE_AA, 4)
    back.nail += nail / 255
    back.shade -= 0.3 * cv2.GaussianBlur(nail, (0, 0), 1.5) / 255 * (1 - nail / 255)
    back.stroke(back.shade, arc(joints[3] + 0.5 * along, 0.6 * radii[3], 1), 1.8, 0.18)
