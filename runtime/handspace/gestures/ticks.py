"""A steady beat over frames that come at any rate."""

import math

_EARLY_SHARE = 0.08
"""A frame this early still counts, or jitter would skip one tick and repeat the next."""


class Ticks:
    def __init__(self, period_s: float) -> None:
        self._period_s = period_s
        self._first_s: float | None = None
        self._count = 0

    def due(self, time_s: float) -> int:
        """How many ticks this frame stands for: none if frames come fast, several after a gap."""
        if self._first_s is None:
            self._first_s = time_s
        count = math.floor((time_s - self._first_s) / self._period_s + _EARLY_SHARE) + 1
        due, self._count = max(count - self._count, 0), max(count, self._count)
        return due
