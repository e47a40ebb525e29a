"""Times that start at 0 and rise, from stamps that may be missing, repeat or step back."""

_RESOLUTION_S = 1e-6  # that of a recording's text files, so that replay sees the same times


class Timeline:
    def __init__(self, fps: float) -> None:
        self._step_s = 1 / fps
        self._time_s = -self._step_s
        self._stamp_s: float | None = None

    def time_s(self, stamp_s: float | None) -> float:
        if stamp_s is not None and self._stamp_s is not None and stamp_s > self._stamp_s:
            self._time_s += max(stamp_s - self._stamp_s, 2 * _RESOLUTION_S)
        else:
            self._time_s += self._step_s
        self._stamp_s = stamp_s
        return round(self._time_s, 6)
