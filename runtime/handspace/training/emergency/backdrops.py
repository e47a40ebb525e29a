"""Takes the signers' dark cloth away, so that a model cannot learn it in place of the signs."""

import cv2
import numpy as np

from handspace.geometry import Array

_CLOTH_PERCENTILE = 35
_SIGNER_FROM, _SIGNER_FADE = 1.12, 0.2
"""In the cloth's brightness: where the signer begins, and over how much more the cloth fades."""
_LARGEST_TURN_DEG = 12


class Backdrop:
    """Seeded clutter of any brightness, and a slightly turned camera."""

    def __init__(self, rng: np.random.Generator) -> None:
        shades = rng.uniform(40, 220) + rng.uniform(5, 50) * rng.normal(size=rng.integers(3, 12, 2))
        self._shades = shades.clip(0, 255).astype(np.float32)
        self._edges = rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR]).item()
        self._turn_deg = rng.uniform(-_LARGEST_TURN_DEG, _LARGEST_TURN_DEG)

    def behind(self, rgb: Array) -> Array:
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        size = grey.shape[::-1]
        cloth = max(float(np.percentile(grey[::4, ::4], _CLOTH_PERCENTILE)), 1)
        lit = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        kept = np.clip((lit / cloth - _SIGNER_FROM) / _SIGNER_FADE, 0, 1)
        clutter = cv2.resize(self._shades, size, interpolation=self._edges)
        mixed = (kept * grey + (1 - kept) * clutter).astype(np.uint8)
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), self._turn_deg, 1)
        turned = cv2.warpAffine(mixed, turn, size, borderMode=cv2.BORDER_REPLICATE)
        return cv2.cvtColor(turned, cv2.COLOR_GRAY2RGB)
