"""Soft shadows on the real surfaces under the objects."""

import numpy as np

from handspace.geometry import Array

_DARKNESS = 0.5
_TOO_FAINT = 0.08


def shadow_patches(camera_from_box: Array, gaps_m: Array, down: Array) -> Array:
    """The inputs of `shadow.vert`; a NaN gap casts none. They spread and fade with height."""
    sides = camera_from_box[:, :3, :3]
    heights_m = np.abs(down @ sides).sum(axis=1)
    feet = camera_from_box[:, :3, 3] + np.outer(heights_m / 2 + gaps_m, down)
    cast = feet @ down > 0  # Seen from below, a surface shows no shadow.
    flattened = (np.eye(3) - np.outer(down, down)) @ sides[cast]
    directions, widths_m, _ = np.linalg.svd(flattened)
    tight_m = 0.7 * widths_m[:, :2] + 0.1 * heights_m[cast, None]
    radii_m = tight_m + 0.25 * gaps_m[cast, None].clip(0)
    darkness = _DARKNESS * (tight_m / radii_m).prod(axis=1, keepdims=True) ** 1.5
    radii = (directions[..., :2] * radii_m[:, None]).swapaxes(1, 2).reshape(-1, 6)
    return np.hstack([feet[cast], radii, darkness])[darkness[:, 0] > _TOO_FAINT]
