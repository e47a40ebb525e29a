"""A gesture reduced to a fixed number of poses, free of position, hand size, pace and pauses."""

from typing import NamedTuple

import numpy as np

from handspace.geometry import Array
from handspace.kernels import kernel

STEPS = 24
_WHOLE_HAND_JOINTS = 16
_SMOOTHING_FRAMES, _TREMOR_FRAMES = 1.0, 5.0
_FINGER_SHARE = 0.3
"""How much the fingers' own motion advances a gesture, beside the palm's."""
_PAUSE_SPEED = 0.2
"""A frame this much slower than the typical one counts as half a frame."""


class Trace(NamedTuple):
    poses: Array
    """STEPS + 1 x hands x (1 + fingers) x 3, in hand sizes: the palm, then each finger from it."""
    active_frames: float
    tremor: float
    """The size of the palm's quick motion, which resampling would blur."""


@kernel
def trace_of(frames: Array, hands: int) -> Trace:
    raw = _palms_and_fingers(frames, hands)
    rows = _smoothed(raw.reshape(len(raw), -1), _SMOOTHING_FRAMES)
    scale = 1 / _hand_size(rows.reshape(raw.shape))
    progress = _progress(rows.reshape(raw.shape))
    poses = _sample_along(rows, progress, STEPS + 1)
    poses *= scale
    palms = np.ascontiguousarray(raw[:, :, 0]).reshape(len(raw), -1)
    tremor = np.std(palms - _smoothed(palms, _TREMOR_FRAMES)) * scale
    return Trace(poses.reshape(STEPS + 1, hands, -1, 3), progress[-1], tremor)


@kernel
def mirrored(trace: Trace, path_too: bool) -> Trace:
    """As the other hand would do it: along the same path, or along its mirror image."""
    poses = trace.poses.copy()
    for pose in poses:
        for hand in pose:
            for joint in range(0 if path_too else 1, len(hand)):
                hand[joint, 0] *= -1
    return Trace(poses, trace.active_frames, trace.tremor)


def backward(trace: Trace) -> Trace:
    return trace._replace(poses=trace.poses[::-1].copy())


@kernel
def _palms_and_fingers(frames: Array, hands: int) -> Array:
    """A whole hand comes down to its palm and tips. Of fewer joints, the first stands for the palm.

    Whole hands of 16, 21 and 22 joints all end with their fingers, base to tip, at one stride.
    """
    joints = frames.shape[1] // hands
    whole = joints >= _WHOLE_HAND_JOINTS
    fingers, stride = (5, (joints - 1) // 5) if whole else (max(joints - 1, 1), 1)
    knuckle = joints - 3 * stride if whole else 0
    keys = np.empty((len(frames), hands, 1 + fingers, 3))
    for frame in range(len(frames)):
        for hand in range(hands):
            first, last = hand * joints, (hand + 1) * joints - 1
            for k in range(3):
                palm = (frames[frame, first, k] + frames[frame, first + knuckle, k]) / 2
                keys[frame, hand, 0, k] = palm - frames[0, 0, k]
                for finger in range(fingers):
                    tip = frames[frame, last - finger * stride, k]
                    keys[frame, hand, fingers - finger, k] = tip - palm
    return keys


@kernel
def _smoothed(rows: Array, sigma: float) -> Array:
    reach = int(3 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    weights /= weights.sum()
    smooth = np.zeros(rows.shape)
    for i in range(len(rows)):
        for tap in range(len(weights)):
            source = min(max(i + tap - reach, 0), len(rows) - 1)
            for k in range(rows.shape[1]):
                smooth[i, k] += weights[tap] * rows[source, k]
    return smooth


@kernel
def _hand_size(poses: Array) -> float:
    """The usual reach of the longest finger. A lone joint has only its path to go by."""
    total = 0.0
    for frame in range(len(poses)):
        for hand in range(poses.shape[1]):
            longest = 0.0
            for finger in range(1, poses.shape[2]):
                x, y, z = poses[frame, hand, finger]
                longest = max(longest, x * x + y * y + z * z)
            total += longest
    if total > 0:
        return np.sqrt(total / (len(poses) * poses.shape[1]))
    variance = 0.0
    for k in range(3):
        variance += np.var(poses[:, 0, 0, k])
    return np.sqrt(variance) if variance > 0 else 1.0


@kernel
def _progress(poses: Array) -> Array:
    """A clock that ticks about once a frame while the hands move, and stops when they pause."""
    frames, hands, joints, _ = poses.shape
    speed = np.zeros(frames)
    for frame in range(1, frames):
        squared = 0.0
        for hand in range(hands):
            for joint in range(joints):
                weight = _FINGER_SHARE**2 / (joints - 1) if joint else 1.0
                for k in range(3):
                    step = poses[frame, hand, joint, k] - poses[frame - 1, hand, joint, k]
                    squared += weight * step**2
        speed[frame] = np.sqrt(squared)
    if speed.sum() == 0:
        return np.arange(frames) * 1.0
    typical = np.sum(speed * speed) / speed.sum()
    return np.cumsum(speed / (speed + _PAUSE_SPEED * typical))


@kernel
def _sample_along(path: Array, along: Array, count: int) -> Array:
    """`count` points evenly spread on the scale `along`, which rises from 0."""
    points = np.empty((count, path.shape[1]))
    end = 1
    for i in range(count):
        wanted = along[-1] * i / (count - 1)
        while end < len(path) - 1 and along[end] < wanted:
            end += 1
        gap = along[end] - along[end - 1]
        share = min((wanted - along[end - 1]) / gap, 1.0) if gap > 0 else 0.0
        for k in range(path.shape[1]):
            points[i, k] = path[end - 1, k] + share * (path[end, k] - path[end - 1, k])
    return points
