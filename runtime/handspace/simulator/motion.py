"""Smooth functions of continuous time, so that any frame rate samples the same motion."""

from bisect import bisect_right

import numpy as np
from numpy.typing import ArrayLike

from handspace.geometry import Array

ONSET = 0.0865
"""The share of a movement's time, at each end, spent below a tenth of its top speed."""
_MOST_OVERLAPPING = 4
_PROGRESS_STEPS = 2**50


def ease(progress: float) -> float:
    """The minimum-jerk profile that human reaching follows."""
    t = min(max(progress, 0.0), 1.0)
    return t**3 * (10 - 15 * t + 6 * t * t)


def progress_at(share_covered: float) -> float:
    """The inverse of `ease`. SciPy's root finders take longer to import than a room to load."""
    steps = range(_PROGRESS_STEPS)
    return bisect_right(steps, share_covered, key=lambda step: ease(step / len(steps))) / len(steps)


class Track:
    """A vector that moves from goal to goal. Moves that overlap in time blend."""

    def __init__(self, value: ArrayLike) -> None:
        self._first = self.goal = np.array(value, dtype=float)
        self._starts_s: list[float] = []
        self._moves: list[tuple[float, float, Array, Array]] = []

    def move(self, start_s: float, duration_s: float, goal: ArrayLike) -> None:
        """A move starts no earlier than the one added before it."""
        start_s = max([start_s, *self._starts_s[-1:]])
        before, self.goal = self.goal, np.array(goal, dtype=float)
        self._starts_s.append(start_s)
        self._moves.append((start_s, duration_s, self.goal - before, self.goal))

    def forget_before(self, time_s: float) -> None:
        """Values from then on stay as they were."""
        old = max(bisect_right(self._starts_s, time_s) - _MOST_OVERLAPPING, 0)
        del self._starts_s[:old], self._moves[:old]

    def at(self, time_s: float) -> Array:
        begun = bisect_right(self._starts_s, time_s)
        value = self._moves[begun - 1][3] if begun else self._first
        recent = self._moves[max(begun - _MOST_OVERLAPPING, 0) : begun]
        for start_s, duration_s, change, _ in recent:
            if time_s < start_s + duration_s:
                value = value - change * (1 - ease((time_s - start_s) / duration_s))
        return value


class Wobble:
    """Noise in a band of frequencies, with the given root mean square in each component."""

    def __init__(self, rng: np.random.Generator, rms: ArrayLike, hz: tuple[float, float]) -> None:
        waves = 4
        self._amplitude = np.asarray(rms) * np.sqrt(2 / waves)
        self._rates = 2 * np.pi * rng.uniform(*hz, (waves, *self._amplitude.shape))
        self._phases = rng.uniform(0, 2 * np.pi, self._rates.shape)

    def at(self, time_s: float) -> Array:
        return self._amplitude * np.sin(self._rates * time_s + self._phases).sum(axis=0)
