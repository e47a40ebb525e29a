"""The 1€ filter of Casiez, Roussel and Vogel: steady at rest, and close behind in motion."""

import math

import numpy as np

from handspace.geometry import Array

_SPEED_CUTOFF_HZ = 3.0


class OneEuro:
    """Filters points along the last axis; the cutoff rises with each point's speed."""

    def __init__(self, rest_cutoff_hz: float, hz_per_speed: float) -> None:
        self._rest_cutoff_hz, self._hz_per_speed = rest_cutoff_hz, hz_per_speed
        self._value: Array | None = None
        self._velocity: Array = np.zeros(1)
        self._time_s = 0.0

    def __call__(self, value: Array, time_s: float) -> Array:
        step_s, self._time_s = max(time_s - self._time_s, 1e-4), time_s
        if self._value is None:
            self._value = value
            return value
        change = value - self._value
        share = 1 - math.exp(-math.tau * _SPEED_CUTOFF_HZ * step_s)
        self._velocity = self._velocity + share * (change / step_s - self._velocity)
        speed = np.linalg.norm(self._velocity, axis=-1, keepdims=True)
        cutoff_hz = self._rest_cutoff_hz + self._hz_per_speed * speed
        self._value = self._value + (1 - np.exp(-math.tau * cutoff_hz * step_s)) * change
        return self._value
