"""Simulated gestures that differ mostly in their fingers, made by left and right hands.

Joints are in Jackknife-LM's order: palm, wrist, three of the thumb, four of each finger.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

PALM_AND_TIPS = [0, 4, 8, 12, 16, 20]
# A right hand, palm down: x right, y up, z toward its owner.
_KNUCKLES_M = [(-0.026, 0, -0.024), (-0.006, 0, -0.028), (0.013, 0, -0.023), (0.03, 0, -0.014)]
_FINGER_LENGTHS_M = [0.08, 0.088, 0.083, 0.066]
_THUMB_OUT_M, _THUMB_IN_M = np.array([-0.085, -0.015, 0.0]), np.array([-0.015, -0.04, -0.02])
_WRIST_M = np.array([0, 0, 0.055])
FIST, OPEN, POINT = np.ones(5), np.zeros(5), np.array([1.0, 0, 1, 1, 1])
HORNS, TWO = np.array([1.0, 0, 1, 1, 0]), np.array([1.0, 0, 0, 1, 1])


def _swing(phase, times):
    return (1 - np.cos(2 * np.pi * times * phase)) / 2


def _circles(phase):
    return np.stack([np.sin(4 * np.pi * phase), np.cos(4 * np.pi * phase), 0 * phase], axis=1)


# Each gives, over a phase from 0 to 1: finger curls, and any of the index finger's sideways
# angle, the hand's rotation vector and its offset in metres.
GESTURES = {
    "burst": lambda p: {"curl": FIST * np.clip(2.5 - 4 * p, 0, 1), "offset": p * [0, 0.02, -0.02]},
    "fist circles": lambda p: {"curl": FIST, "offset": 0.04 * _circles(p[:, 0])},
    "index circles": lambda p: {
        "curl": POINT,
        "offset": 0.02 * _circles(p[:, 0]),
        "turn": 0.15 * _circles(p[:, 0])[:, [1, 0, 2]] * [1, -1, 0],
    },
    "knock": lambda p: {"curl": FIST, "turn": _swing(p, 3) * [-0.6, 0, 0]},
    "horns nod": lambda p: {"curl": HORNS, "turn": _swing(p, 2) * [-0.5, 0, 0]},
    "snip": lambda p: {"curl": TWO, "splay": 0.5 * _swing(p, 2), "turn": [0, 0, -0.7]},
    "index curls": lambda p: {"curl": POINT + _swing(p, 3) * [0, 0.7, 0, 0, 0]},
    "beckon": lambda p: {"curl": _swing(p, 2) * [0.2, 0.7, 0.7, 0.7, 0.7]},
    "roll": lambda p: {"curl": OPEN, "turn": _swing(p, 1) * [0, 0, -1.3]},
}


def perform(name, person, take=0, left=False):
    """Frames x 21 x 3 at 30 fps. `person` seeds size and habits, and `take` the rest."""
    number = list(GESTURES).index(name)
    body, habit = np.random.default_rng(person), np.random.default_rng([person, number, 1])
    chance = np.random.default_rng([person, number, take, 2])
    frames = int(60 * np.exp(habit.normal(0, 0.3) + chance.normal(0, 0.1)))

    def wander(columns, smoothness):
        noise = gaussian_filter1d(chance.normal(size=(frames, columns)), smoothness, axis=0)
        return noise * np.sqrt(3.5 * smoothness)

    pace = np.cumsum(np.exp(0.3 * wander(1, 6)), axis=0)
    lead, trail = chance.uniform(0, 0.25, 2)
    phase = pace / pace[-1] * (1 + lead + trail) - lead
    part = GESTURES[name](np.clip(phase, 0, habit.uniform(0.8, 1.2)))
    relaxed = np.clip(np.maximum(-phase, phase - 1) * 4, 0, 1) * habit.uniform()
    curl = part["curl"] * habit.uniform(0.75, 1.05) + habit.normal(0.05, 0.08, 5)
    curl = curl * (1 - relaxed) + 0.25 * relaxed + 0.05 * wander(5, 3)
    joints = _hand(curl, part.get("splay", 0) * np.ones((frames, 1))) * body.uniform(0.85, 1.15)

    turn = np.multiply(part.get("turn", 0), habit.uniform(0.5, 1.4)) + 0.06 * wander(3, 6)
    stance = Rotation.from_rotvec(body.normal(0, 0.15, 3) + habit.normal(0, 0.2, 3))
    turned = (stance * Rotation.from_rotvec(turn)).as_matrix()
    pivot = _WRIST_M * habit.uniform(1, 3)
    joints = (joints - pivot) @ turned.transpose(0, 2, 1) + pivot
    offset = part.get("offset", 0) * np.exp(habit.normal(0, 0.4, 3)) + 0.005 * wander(3, 8)
    joints += stance.apply(offset)[:, None] + chance.normal(0, 0.0007, joints.shape)
    return joints * [-1 if left else 1, 1, 1] + [0, 1.2, 5.0] + chance.normal(0, 0.05, 3)


def _hand(curl, splay):
    joints = np.zeros((len(curl), 21, 3))
    joints[:, 1] = _WRIST_M
    root = np.array([-0.025, -0.01, 0.04])
    tip = _THUMB_OUT_M + curl[:, :1] * (_THUMB_IN_M - _THUMB_OUT_M)
    for joint, share in zip((2, 3, 4), (0.4, 0.75, 1), strict=True):
        joints[:, joint] = root + share * (tip - root)
    for finger, length in enumerate(_FINGER_LENGTHS_M):
        base = 5 + 4 * finger
        joints[:, base] = _KNUCKLES_M[finger]
        side = 0.12 * (finger - 1.2) - (splay[:, 0] if finger == 0 else 0)
        for bone, (share, bend) in enumerate([(0.48, 1.3), (0.3, 2.9), (0.22, 3.8)]):
            angle = bend * curl[:, finger + 1]
            way = [np.sin(side) * np.cos(angle), -np.sin(angle), -np.cos(side) * np.cos(angle)]
            joints[:, base + bone + 1] = joints[:, base + bone] + share * length * np.stack(way, 1)
    return joints
