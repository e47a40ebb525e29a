"""Says which taught gesture a sample is, or is the beginning of.

The recognizer is blind to size and pace, and forgiving about the fingers. That suits choosing
between gestures, but in a stream most motion is none, so those are checked here.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import pdist

from handspace.geometry import Array, unit
from handspace.gestures.taught.library import FPS, JOINTS, Sample, TaughtGesture
from handspace.gestures.templates.handspace import HandspaceRecognizer
from handspace.gestures.templates.paths import path_length, resample
from handspace.hands.hand import INDEX, LITTLE, TIPS, WRIST, Side, palm_size

# In the recognizer's measure. Examples that agree closely earn a tighter limit.
_LIMITS, _LIMIT_OVER_SPREAD, _LONE_LIMIT = (0.6, 0.85), 0.3, 0.75
_STILL_LIMIT = 0.7
_PLAIN_SHARE = 0.7
"""Of the limit, for a straight movement: hands at work make many."""
_STRAIGHT_WINDING = 1.2
"""A straight path is at most this much longer than it is wide."""
_BEGINNINGS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85)
"""Shares of an example's path."""
# How far a sample may be from an example.
_SIZE_RATIO, _DURATION_RATIO = 2.2, 3.0
_WINDING_RATIO = 1.45
_BREADTH_RATIO, _BREADTH_FLOOR = 1.8, 0.1
_GAP_SHARE = 0.5
_FINGER_PALMS = 0.5
_FACING = 1.0
_TRUST = np.array([1, 1, 0.5])
"""In each axis. Distance is the noisiest."""


class Found(NamedTuple):
    name: str
    distance: float
    """As a share of the limit: 0 for an example itself, and no match past 1."""


class _Traits:
    def __init__(self, sample: Sample) -> None:
        frames = sample.frames
        self._hands = frames.reshape(len(frames), -1, JOINTS, 3).swapaxes(0, 1)
        self._sides = sample.sides
        palms_m = np.array([palm_size(hand[len(hand) // 2]) for hand in self._hands]) + 1e-9
        tips_m = self._hands[:, :, TIPS[1:]] - self._hands[:, :, [WRIST]]
        self.fingers = np.linalg.norm(tips_m, axis=-1).mean(axis=1) / palms_m[:, None]
        """Hands x 4: how far the tips reach from the wrist, in palm lengths."""

    @cached_property
    def facing(self) -> Array:
        """For each hand, from 1 with the palm toward the wearer to -1 with its back."""
        wrist, index, little = (self._hands[:, :, j] for j in (WRIST, INDEX[0], LITTLE[0]))
        away = (unit(np.cross(index - wrist, little - wrist)) * unit(wrist)).sum(axis=2)
        return away.mean(axis=1) * [-1 if side is Side.RIGHT else 1 for side in self._sides]

    @cached_property
    def proportions(self) -> Array:
        """Of the fingertips' path, each in units of how far it may differ from an example's."""
        return _proportions(self._hands)


class Matcher:
    """For gestures that agree in their number of hands, and in whether they are still."""

    def __init__(self, gestures: Sequence[TaughtGesture]) -> None:
        hands, self._still = gestures[0].hands, gestures[0].still
        self._limits = {gesture.name: _limit(gesture) for gesture in gestures}
        self._whole = HandspaceRecognizer(hands, self._still)
        self._beginnings: dict[str, HandspaceRecognizer] = {}
        self._traits = {g.name: [_Traits(sample) for sample in g.samples] for g in gestures}
        for gesture in gestures:
            beginnings = self._beginnings[gesture.name] = HandspaceRecognizer(hands)
            for frames in gesture.examples:
                self._whole.add(gesture.name, frames)
                for part in () if self._still else _beginnings(frames):
                    beginnings.add(gesture.name, part)
        durations = [len(frames) / FPS for gesture in gestures for frames in gesture.examples]
        self.shortest_s = min(durations) / _DURATION_RATIO
        self.longest_s = max(durations) * _DURATION_RATIO
        self._whole.rank(gestures[0].examples[0])  # Numba loads now, not in mid-gesture

    def find(self, sample: Sample) -> Found | None:
        ours = _Traits(sample)
        possible = {
            name
            for name, examples in self._traits.items()
            if any(_same_hands(ours, e) and _same_proportions(ours, e) for e in examples)
        }
        for match in self._whole.rank(sample.frames) if possible else ():
            if match.label in possible and match.distance <= self._limits[match.label]:
                return Found(match.label, match.distance / self._limits[match.label])
        return None

    def find_begun(self, sample: Sample) -> list[Found]:
        """The gestures that this could be the first part of."""
        ours = _Traits(sample)
        found = [
            Found(name, beginnings.recognize(sample.frames).distance / self._limits[name])
            for name, beginnings in self._beginnings.items()
            if any(_same_hands(ours, example) for example in self._traits[name])
        ]
        return [each for each in found if each.distance <= 1]


def is_straight(sample: Sample) -> bool:
    winding = _Traits(sample).proportions[2] * np.log(_WINDING_RATIO)
    return len(sample.frames) > 1 and bool(winding < np.log(_STRAIGHT_WINDING))


def _limit(gesture: TaughtGesture) -> float:
    if gesture.still:
        return _STILL_LIMIT
    limit, (first, *others) = _LONE_LIMIT, gesture.examples
    if others:
        recognizer = HandspaceRecognizer(gesture.hands)
        recognizer.add(gesture.name, first)
        spread = np.mean([recognizer.recognize(frames).distance for frames in others])
        limit = float(np.clip(spread + _LIMIT_OVER_SPREAD, *_LIMITS))
    return limit * (_PLAIN_SHARE if is_straight(gesture.samples[0]) else 1)


def _same_hands(ours: _Traits, theirs: _Traits) -> bool:
    return any(
        np.abs(ours.fingers[order] - theirs.fingers).max() < _FINGER_PALMS
        and np.abs(ours.facing[order] - theirs.facing).max() < _FACING
        for order in (slice(None), slice(None, None, -1))
    )


def _same_proportions(ours: _Traits, theirs: _Traits) -> bool:
    return bool(np.abs(ours.proportions - theirs.proportions).max() < 1)


def _proportions(hands_m: Array) -> Array:
    """Size, duration, length and breadth over width, and where the ends lie from each other."""
    frames = hands_m.shape[1]
    if frames < 3:
        return np.zeros(5 + 3 * len(hands_m))
    tips_m = (hands_m[:, :, TIPS] * _TRUST).swapaxes(0, 1).reshape(frames, -1)
    path = gaussian_filter1d(tips_m, 2, axis=0, mode="nearest") / np.sqrt(tips_m.shape[1] / 3)
    length = path_length(path) + 1e-6
    even, _ = resample(path, 24, length)
    width = pdist(even).max() + 1e-6
    major, minor = np.linalg.svd(even - even.mean(axis=0), compute_uv=False)[:2] + 1e-9
    ratios = np.log([width, frames, length / width, minor / major + _BREADTH_FLOOR])
    limits = np.log([_SIZE_RATIO, _DURATION_RATIO, _WINDING_RATIO, _BREADTH_RATIO])
    travel = (hands_m[:, -1, INDEX[0]] - hands_m[:, 0, INDEX[0]]) * _TRUST
    gaps = np.append(np.linalg.norm(even[-1] - even[0]), travel) / width
    return np.append(ratios / limits, gaps / _GAP_SHARE)


def _beginnings(frames: Array) -> list[Array]:
    steps_m = np.linalg.norm(np.diff(frames, axis=0), axis=2).max(axis=1)
    path_m = np.cumsum(steps_m)
    ends = np.searchsorted(path_m, np.multiply(_BEGINNINGS, path_m[-1]))
    return [frames[: end + 2] for end in np.unique(ends)]
