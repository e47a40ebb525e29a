"""The three kinds of light, and what each does to the camera."""

from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from handspace.geometry import Array


class Light(StrEnum):
    DAY = auto()
    ARTIFICIAL = auto()
    DIM = auto()


@dataclass(frozen=True, eq=False)
class Lighting:
    """Colours are linear, after the camera's exposure and white balance."""

    light: Light
    ambient: Array
    key: Array
    lamp_in_world_m: Array
    exposure_s: float
    noise_levels: float
    """The sensor's standard deviation, in levels of 255."""

    @classmethod
    def sample(cls, light: Light, rng: np.random.Generator) -> "Lighting":
        tint, brightness, key_share, exposure_s, noise = {
            Light.DAY: ((0.98, 1.0, 1.03), (0.9, 1.1), 0.42, 0.004, 1.2),
            Light.ARTIFICIAL: ((1.06, 0.97, 0.84), (0.75, 1.05), 0.5, 0.01, 2.2),
            Light.DIM: ((1.05, 0.95, 0.86), (0.2, 0.34), 0.5, 0.016, 4.0),
        }[light]
        colour = np.array(tint) * rng.uniform(0.97, 1.03, 3) * rng.uniform(*brightness)
        lamp = rng.uniform((-1.8, -1.05, -1.8), (1.8, -0.85, 0.3))
        return cls(
            light,
            ambient=colour * (1.15 - key_share),
            key=colour * key_share * 1.3,
            lamp_in_world_m=lamp,
            exposure_s=exposure_s * rng.uniform(0.7, 1.2),
            noise_levels=noise * rng.uniform(0.8, 1.2),
        )
