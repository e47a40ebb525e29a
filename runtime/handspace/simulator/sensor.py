"""What a stereo camera does to a clean picture: blur, noise, and depth with errors and holes."""

import cv2
import numpy as np

from handspace.frame import ZED_MINI_BASELINE_M
from handspace.geometry import Array, Camera
from handspace.simulator.painting import clouds

NEAREST_M, FARTHEST_M = 0.1, 15.0
INVERSE_DEPTH_NOISE = 0.003
"""Per metre: an eighth of a pixel of the ZED mini's disparity at 720p."""
_SLACK = 64


def smear(picture: Array, motion_px: Array) -> Array:
    """The picture as it is exposed while it moves by `motion_px`, through a slightly soft lens."""
    length = float(np.hypot(*motion_px))
    if length < 1.5:
        return cv2.GaussianBlur(picture, (3, 3), 0.55)
    reach = min(int(length / 2) + 1, 20)
    path = np.linspace(-0.5, 0.5, 4 * reach)[:, None] * motion_px * min(1, 2 * reach / length)
    across, down = np.maximum(1 - np.abs(path.T[..., None] - np.arange(-reach, reach + 1)), 0)
    return cv2.filter2D(picture, -1, down.T @ across / len(path))


class Sensor:
    """Each frame takes its noise from a different place in a few fields that are made once."""

    def __init__(self, camera: Camera, rng: np.random.Generator) -> None:
        self._size = (camera.width, camera.height)
        # Stereo is matched at half the resolution, so its edges are blocky and a little off.
        self._half = ((camera.width + 1) // 2, (camera.height + 1) // 2)
        self._disparity_px_m = camera.fx / 2 * ZED_MINI_BASELINE_M
        padded = (camera.width + _SLACK, camera.height + _SLACK)
        luma = rng.standard_normal(padded[::-1], np.float32)
        self._grain = cv2.merge([0.85 * luma + 0.55 * clouds(rng, padded, 2) for _ in range(3)])
        self._scaled_grain: tuple[float, Array] = (0.0, np.zeros(self._grain.shape, np.int8))
        padded = (self._half[0] + _SLACK, self._half[1] + _SLACK)
        unit_px = camera.width / 640
        self._mismatch = 0.8 * clouds(rng, padded, 7 * unit_px) + 0.8 * clouds(rng, padded, 2)
        self._doubt = clouds(rng, padded, 5 * unit_px)

    def colour(self, rgb: Array, noise_levels: float, rng: np.random.Generator) -> Array:
        if noise_levels != self._scaled_grain[0]:
            self._scaled_grain = (noise_levels, np.rint(self._grain * noise_levels).astype(np.int8))
        return cv2.add(rgb, _cut(self._scaled_grain[1], self._size, rng), dtype=cv2.CV_8U)

    def depth(self, true_depth_m: Array, noise_levels: float, rng: np.random.Generator) -> Array:
        coarse = cv2.resize(true_depth_m, self._half, interpolation=cv2.INTER_NEAREST_EXACT)
        inverse = 1 / np.where(coarse > 0, coarse, np.float32(1e3))

        # The right eye sees neither the left border nor what lies just left of anything near.
        in_right_eye = np.arange(self._half[0], dtype=np.float32) - self._disparity_px_m * inverse
        covered_from = np.minimum.accumulate(in_right_eye[:, ::-1], axis=1)[:, ::-1]
        holes = (in_right_eye > covered_from + 0.75) | (in_right_eye < 0)

        # At an edge a match is the near side, a mixture of the two sides, or nothing.
        doubt = _cut(self._doubt, self._half, rng)
        nearest = cv2.dilate(inverse, np.ones((3, 3), np.uint8))
        edge = nearest > 1.15 * inverse
        inverse[edge] += (nearest[edge] - inverse[edge]) * np.clip(0.6 - doubt[edge], 0, 1)
        holes |= (edge & (doubt > 0.5)) | (doubt > 2.3 - 0.15 * noise_levels)

        # Matching is worse in poor light, and close up, where the two eyes see different things.
        spread = INVERSE_DEPTH_NOISE * (0.8 + 0.15 * noise_levels)
        closeness = 1 + np.minimum(inverse, 3) ** 2 / 2
        inverse += spread * closeness * _cut(self._mismatch, self._half, rng)
        holes |= (inverse > 1 / NEAREST_M) | (inverse < 1 / FARTHEST_M)
        inverse[holes] = np.inf
        return cv2.resize(1 / inverse, self._size, interpolation=cv2.INTER_NEAREST_EXACT)


def _cut(field: Array, size: tuple[int, int], rng: np.random.Generator) -> Array:
    left, top = rng.integers(_SLACK, size=2)
    return field[top : top + size[1], left : left + size[0]]
