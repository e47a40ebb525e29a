"""What all template recognizers share: the interface, and the check of a sample.

A sample is an array of frames x joints x 3.
"""

from abc import ABC, abstractmethod
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from handspace.errors import HandspaceError
from handspace.geometry import Array
from handspace.kernels import kernel

# Sums may be reordered, so that they run on vector units. For finite numbers only.
vector_kernel = njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "nnan"}
)

MIN_POINTS, MAX_POINTS = 4, 256
_LARGEST_COORDINATE = 1e12
_LEAST_MOTION = 1e-9


class Refusal(StrEnum):
    """Why a sample has no label."""

    EMPTY = "it has no frames"
    ONE_FRAME = "it has only one frame"
    NOT_FINITE = "it has a coordinate that is NaN, infinite or absurdly large"
    FROZEN = "it is frozen: every frame is the same"
    NO_TEMPLATES = "there are no templates to compare it with"
    UNLIKE_ANY = "it is not like any template"


class UnusableSampleError(HandspaceError):
    def __init__(self, label: str, refusal: Refusal) -> None:
        super().__init__(label, refusal)
        self.label, self.refusal = label, refusal

    def __str__(self) -> str:
        return f"cannot use this example of {self.label!r}, as {self.refusal}; record it again"


class Match(NamedTuple):
    label: str | None
    """None when the sample is refused."""
    distance: float
    """To the best template, in the recognizer's own measure. Lower is closer."""
    refusal: Refusal | None = None


class Recognizer(ABC):
    """Keeps labelled templates, and names the one that a sample is most like."""

    def __init__(self) -> None:
        self.labels: list[str] = []
        """A label a template, in the order added."""
        self._joints = 0

    def add(self, label: str, sample: ArrayLike) -> None:
        """Raises UnusableSampleError, and stores nothing, if the sample cannot be a template."""
        frames = self._as_frames(sample)
        if refusal := self._refusal(frames):
            raise UnusableSampleError(label, refusal)
        self._keep(label, frames)
        self.labels.append(label)
        self._joints = frames.shape[1]

    def recognize(self, sample: ArrayLike) -> Match:
        frames = self._as_frames(sample)
        if refusal := self._refusal(frames):
            return Match(None, np.inf, refusal)
        if not self.labels:
            return Match(None, np.inf, Refusal.NO_TEMPLATES)
        return self._match(frames)

    @abstractmethod
    def _keep(self, label: str, frames: Array) -> None: ...

    @abstractmethod
    def _match(self, frames: Array) -> Match: ...

    def _refusal(self, frames: Array) -> Refusal | None:
        if len(frames) < 2:
            return Refusal.ONE_FRAME if len(frames) else Refusal.EMPTY
        motion = _greatest_motion(frames)
        if motion >= _LEAST_MOTION:
            return None
        return Refusal.FROZEN if motion >= 0 else Refusal.NOT_FINITE

    def _as_frames(self, sample: ArrayLike) -> Array:
        frames = np.ascontiguousarray(sample, np.float64)
        if not frames.size:
            return frames.reshape(0, 1, 3)
        if frames.ndim != 3 or frames.shape[2] != 3:
            raise ValueError(f"a sample is frames x joints x 3, not {frames.shape}")
        if self._joints and frames.shape[1] != self._joints:
            raise ValueError(f"the templates have {self._joints} joints, not {frames.shape[1]}")
        return frames


class Shelf:
    """An array that grows at its end without being copied each time."""

    def __init__(self) -> None:
        self._room = self.rows = np.empty(0)

    def extend(self, rows: Array) -> None:
        old, new = len(self.rows), len(self.rows) + len(rows)
        if new > len(self._room):
            self._room = np.empty((2 * new, *rows.shape[1:]), rows.dtype)
            if old:
                self._room[:old] = self.rows
        self._room[old:new] = rows
        self.rows = self._room[:new]


class ResamplingRecognizer(Recognizer):
    """Describes each sample by one array, made from `points` points along it."""

    def __init__(self, points: int = 32) -> None:
        if not MIN_POINTS <= points <= MAX_POINTS:
            raise ValueError(f"points must be from {MIN_POINTS} to {MAX_POINTS}, not {points}")
        super().__init__()
        self.points = points
        self._templates = Shelf()

    def _keep(self, label: str, frames: Array) -> None:
        self._templates.extend(self._describe(frames)[None])

    def _match(self, frames: Array) -> Match:
        index, distance = self._nearest(self._describe(frames), self._templates.rows)
        return Match(self.labels[index], distance)

    @abstractmethod
    def _describe(self, frames: Array) -> Array: ...

    @abstractmethod
    def _nearest(self, features: Array, templates: Array) -> tuple[int, float]: ...


@kernel
def _greatest_motion(frames: Array) -> float:
    """How far any coordinate gets from its first value; NaN if one is not a usable number."""
    rows = frames.reshape(len(frames), -1)
    greatest = 0.0
    for frame in range(len(rows)):
        for k in range(rows.shape[1]):
            if not abs(rows[frame, k]) < _LARGEST_COORDINATE:
                return np.nan
            greatest = max(greatest, abs(rows[frame, k] - rows[0, k]))
    return greatest
