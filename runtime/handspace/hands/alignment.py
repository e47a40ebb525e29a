"""Carry a hand's landmarks to a later picture without running the network.

Only pixels on the hand itself are compared. Optical flow's square windows would hold on to a
patterned background, since skin has so little texture of its own.
"""

from dataclasses import dataclass

import numpy as np

from handspace.geometry import Array
from handspace.hands.hand import FINGERS, PALM, WRIST, palm_size
from handspace.kernels import fast_kernel, kernel

_WORST_DIFFERENCE = 90.0  # summed over colours; anything more is simply "not the hand"
_ACROSS = (-0.085, -0.04, 0.04, 0.085)  # in palm lengths; a finger is about 0.2 wide
_ALONG = (0.2, 0.55, 0.9)
_PALM_PART = len(FINGERS)


def _layout() -> tuple[Array, Array, Array, Array]:
    """For each sample: its weights on the joints, its bone, its offset across, and its part."""
    rows = []
    for part, finger in enumerate(FINGERS):
        for k in range(3):
            stops = (*_ALONG, 1.2) if k == 2 else _ALONG
            rows += [(finger[k], finger[k + 1], t, d, part) for t in stops for d in _ACROSS]
    for knuckle in PALM[1:]:
        rows += [
            (WRIST, knuckle, t, d, _PALM_PART) for t in (0.15, 0.4, 0.65, 0.9) for d in (-0.1, 0.1)
        ]
    start, end, along, across, part_of = map(np.array, zip(*rows, strict=True))
    joints = np.eye(21)
    bones = joints[end] - joints[start]
    return joints[start] + along[:, None] * bones, bones, across, part_of


_WEIGHTS, _BONES, _OFFSETS, _PARTS = _layout()
# How far each joint, and so each sample, goes along with its fingertip when the finger sways.
_JOINT_SWAY = np.array([0.0] + [0.0, 0.45, 0.75, 1.0] * 5)
_JOINT_PART = np.array([_PALM_PART, *np.repeat(range(5), 4)])
_SAMPLE_SWAY = _WEIGHTS @ _JOINT_SWAY


@dataclass(frozen=True, eq=False)
class Alignment:
    landmarks: Array
    motion: Array
    """Since the template: x and y in pixels, then growth and turn."""
    mismatch: float
    """0 where the colours agree, 1 where none do."""
    finger_mismatch: float
    """The same for the worst finger, which rises when the hand changes shape."""


class HandTemplate:
    """The colours along a hand's bones, at the moment when the network read it."""

    def __init__(self, rgb: Array, landmarks: Array) -> None:
        pixels = landmarks[:, :2]
        self._size_px = max(palm_size(landmarks), 1.0)
        bones = _BONES @ pixels
        normals = bones[:, ::-1] * (1, -1) / (np.hypot(*bones.T)[:, None] + 1e-6)
        points = _WEIGHTS @ pixels + normals * (_OFFSETS * self._size_px)[:, None]
        inside = ((points >= 0) & (points <= np.array(rgb.shape[1::-1]) - 1)).all(axis=1)
        columns, rows = np.rint(points[inside]).astype(int).T
        self._centre = np.append(pixels.mean(axis=0), 0.0)
        self._landmarks = landmarks - self._centre
        self._samples = np.column_stack(
            [points[inside] - self._centre[:2], rgb[rows, columns], _SAMPLE_SWAY[inside]]
        ).astype(np.float32)
        self._parts = _PARTS[inside]

    def align(self, rgb: Array, last_motion: Array, expected_step_px: Array) -> Alignment:
        motion = last_motion.copy()
        motion[:2] += self._centre[:2]
        sway = np.zeros((_PALM_PART + 1, 2))
        mismatch, finger_mismatch = _align(
            rgb, self._samples, self._parts, self._size_px, motion, expected_step_px, sway
        )
        x, y, growth, turn = motion
        linear = np.array([[1 + growth, turn, 0], [-turn, 1 + growth, 0], [0, 0, 1 + growth]])
        landmarks = self._landmarks @ linear + (x, y, 0)
        landmarks[:, :2] += sway[_JOINT_PART] * _JOINT_SWAY[:, None]
        motion[:2] -= self._centre[:2]
        return Alignment(landmarks, motion, mismatch, finger_mismatch)


def warm_up() -> None:
    """Compile or load the kernels now, and not when the first hand appears."""
    blank = np.zeros((8, 8, 3), np.uint8)
    HandTemplate(blank, np.ones((21, 3))).align(blank, np.zeros(4), np.zeros(2))


@fast_kernel
def _mismatch(rgb: Array, samples: Array, motion: Array, sway_x: float, sway_y: float) -> float:
    height, width = rgb.shape[:2]
    cos, sin = 1 + motion[2], motion[3]
    total, seen = 0.0, 0
    for i in range(len(samples)):
        x = motion[0] + cos * samples[i, 0] - sin * samples[i, 1] + sway_x * samples[i, 5] + 0.5
        y = motion[1] + sin * samples[i, 0] + cos * samples[i, 1] + sway_y * samples[i, 5] + 0.5
        if 0 <= x < width and 0 <= y < height:
            row, column = np.uintp(y), np.uintp(x)
            difference = (
                abs(rgb[row, column, 0] - samples[i, 2])
                + abs(rgb[row, column, 1] - samples[i, 3])
                + abs(rgb[row, column, 2] - samples[i, 4])
            )
            total += min(difference, _WORST_DIFFERENCE)
            seen += 1
    # Samples pushed out of the picture cost a little, or leaving it would hide every mismatch.
    unseen = 0.1 * (len(samples) - seen) + 1e-6
    return (total / _WORST_DIFFERENCE + unseen) / (seen + unseen)


@kernel
def _restraint(motion: Array) -> float:
    """Shrinking always keeps samples on the skin, so it has to earn its place."""
    return 0.12 * abs(motion[2]) + 0.03 * abs(motion[3])


@kernel
def _align(
    rgb: Array,
    samples: Array,
    parts: Array,
    size_px: float,
    motion: Array,
    expected_step_px: Array,
    sway: Array,
) -> tuple[float, float]:
    """Improves `motion` and `sway` in place."""
    sparse, trial = samples[::5].copy(), motion.copy()
    x, y = motion[0] + 0.6 * expected_step_px[0], motion[1] + 0.6 * expected_step_px[1]
    spacing = 0.08 * size_px + 0.1 * np.hypot(expected_step_px[0], expected_step_px[1])
    best = _mismatch(rgb, sparse, motion, 0.0, 0.0)
    for row in range(-5, 6):
        for column in range(-5, 6):
            trial[0], trial[1] = x + column * spacing, y + row * spacing
            cost = _mismatch(rgb, sparse, trial, 0.0, 0.0) + 0.0005 * (row**2 + column**2)
            if cost < best:
                best, motion[0], motion[1] = cost, trial[0], trial[1]

    best = _mismatch(rgb, samples, motion, 0.0, 0.0) + _restraint(motion)
    for step in (0.06, 0.06, 0.03, 0.03, 0.015, 0.015, 0.007):
        for axis in range(4):
            start = kept = motion[axis]
            for sign in (-1, 1):
                motion[axis] = start + sign * step * (size_px if axis < 2 else 0.7)
                cost = _mismatch(rgb, samples, motion, 0.0, 0.0) + _restraint(motion)
                if cost < best:
                    best, kept = cost, motion[axis]
            motion[axis] = kept

    worst_finger = 0.0
    for finger in range(_PALM_PART):
        own = samples[np.searchsorted(parts, finger) : np.searchsorted(parts, finger + 1)]
        if len(own) < 12:
            continue
        least = _mismatch(rgb, own, motion, 0.0, 0.0)
        worst_finger = max(worst_finger, least)
        for step in (0.08, 0.04, 0.04, 0.02):
            x, y = sway[finger, 0], sway[finger, 1]
            for right, down in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                dx, dy = x + right * step * size_px, y + down * step * size_px
                cost = _mismatch(rgb, own, motion, dx, dy) + 0.5 * np.hypot(dx, dy) / size_px
                if cost < least:
                    least, sway[finger, 0], sway[finger, 1] = cost, dx, dy
    return best, worst_finger
