"""Seeded finger angles for each hand shape, and the ways in which a hand is turned."""

from enum import StrEnum, auto

import numpy as np
from numpy.random import Generator

from handspace.geometry import Array, unit
from handspace.gestures.vocabulary import Shape
from handspace.hands.hand import FINGERS, INDEX, THUMB, Side
from handspace.simulator.anatomy import Build, X, Y, Z, turn

# The digits that are stretched, a string a variant: Thumb, Index, Middle, Ring, Little.
_DIGITS = "TIMRL"
_STRETCHED = {
    Shape.ONE: ("I",),
    Shape.TWO: ("IM",),
    Shape.THREE: ("IMR", "TIM"),
    Shape.FOUR: ("IMRL",),
    Shape.OPEN: ("TIMRL",),
    Shape.FIST: ("",),
    Shape.THUMB: ("T",),
    Shape.ROCK: ("IL",),
    Shape.CALL: ("TL",),
    Shape.L: ("TI",),
    Shape.LITTLE: ("L",),
    Shape.LOVE: ("TIL",),
}
_MEANINGLESS = ("M", "MR", "RL", "IML", "IRL", "TM", "TRL")
_JOINED_DEG = np.array([-3.5, 0, 3, 6])
_SPREAD_DEG = np.array([11, 0, -10, -24])
_THUMB_LIMITS_DEG = np.array([[-15, 5, -5, -10], [60, 48, 62, 75]])


class Chore(StrEnum):
    """What a hand does when it makes no sign."""

    RELAXED = auto()
    GRIPPING = auto()
    PINCHING = auto()
    TYPING = auto()


class Facing(StrEnum):
    """The part of the hand that the camera sees."""

    PALM = auto()
    SIDE = auto()
    BACK = auto()


def sample_shape(shape: Shape, build: Build, rng: Generator, sloppiness: float = 0.3) -> Array:
    """`sloppiness` runs from 0, a textbook shape, to 1, bent and loose but still readable."""
    if shape is Shape.OK:
        return _ok(build, rng, sloppiness)
    if shape is Shape.OTHER and rng.random() < 0.75:
        return sample_chore(Chore(rng.choice(list(Chore))), build, rng)
    stretched = str(rng.choice(_STRETCHED.get(shape, _MEANINGLESS)))
    return _finger_set(np.array([digit in stretched for digit in _DIGITS]), build, rng, sloppiness)


def sample_chore(chore: Chore, build: Build, rng: Generator) -> Array:
    angles = np.empty((5, 4))
    angles[1:, 0] = _spread(rng.uniform(0.2, 0.6), rng)
    cascade = np.arange(4)[:, None] * rng.uniform(0, 5)  # the outer fingers curl more
    if chore is Chore.GRIPPING:
        angles[0] = rng.uniform((15, 40, 5, 10), (35, 58, 25, 35))
        angles[1:, 1:] = np.array([32, 52, 30]) * rng.uniform(0.8, 1.2) + cascade / 2
    elif chore is Chore.TYPING:
        angles[0] = rng.uniform((22, 20, 5, 5), (35, 35, 20, 25))
        angles[1:, 1:] = rng.uniform((12, 42, 15), (38, 58, 30), (4, 3))
    else:
        angles[0] = rng.uniform((18, 20, 8, 8), (32, 38, 22, 28))
        angles[1:, 1:] = np.array([25, 38, 18]) * rng.uniform(0.9, 1.3) + cascade
    angles[1:, 1:] += rng.normal(0, 2.5, (4, 3))
    if chore is Chore.PINCHING:
        angles[2:, 1:] += rng.uniform(10, 30)
        _touch_index(angles, build, rng)
    return angles


def sample_attitude(facing: Facing, rng: Generator) -> Array:
    """Lean toward the body's middle, tilt away from the camera, and roll of the forearm."""
    low, high = {
        Facing.PALM: ((-8, -8, -18), (25, 25, 22)),
        Facing.SIDE: ((0, 0, 118), (30, 32, 142)),
        Facing.BACK: ((0, 0, 148), (30, 32, 185)),
    }[facing]
    return rng.uniform(low, high)


def toward_eyes(attitude_deg: Array, right_hand_m: Array) -> Array:
    """A hand held to one side is rolled so that the eyes see it as if it were straight ahead."""
    return attitude_deg + np.array([0, 0, np.degrees(np.arctan2(right_hand_m[X], right_hand_m[Z]))])


def orient(attitude_deg: Array, side: Side) -> Array:
    """The hand's axes in a camera's. At zero the fingers point up and the palm faces it."""
    lean, tilt, roll = attitude_deg
    right = turn(Z, -lean) @ turn(X, 180 - tilt) @ turn(Y, -roll)
    return right if side is Side.RIGHT else right * [[-1], [1], [1]]


def aim_thumb(angles_deg: Array, build: Build, up: bool, rng: Generator) -> Array:
    """An attitude in which the stretched thumb points up or down the picture."""
    joints = build.articulate(angles_deg)[0]
    attitude = rng.uniform((0, -5, -15), (0, 35, 15))
    attitude[2] += 0 if up else 185
    x, y, _ = orient(attitude, Side.RIGHT) @ (joints[THUMB[3]] - joints[THUMB[1]])
    attitude[0] = np.degrees(np.arctan2(x, -y) if up else np.arctan2(-x, y)) + rng.uniform(-10, 8)
    return attitude


def _spread(amount: float, rng: Generator) -> Array:
    return _JOINED_DEG + amount * (_SPREAD_DEG - _JOINED_DEG + rng.normal(0, 1.5, 4))


def _straight(rng: Generator, sloppiness: float) -> Array:
    slack = sloppiness * rng.uniform(0, (14, 16, 9), (4, 3))
    return rng.uniform(-6, 5) + rng.uniform((-2, 0, 0), (2, 3, 3), (4, 3)) + slack


def _finger_set(stretched: Array, build: Build, rng: Generator, sloppiness: float) -> Array:
    thumb_out, fingers_out = stretched[0], stretched[1:]
    angles = np.empty((5, 4))
    curled = rng.uniform((82, 96, 42), (94, 106, 62)) + rng.normal(0, 2, (4, 3))
    curled -= sloppiness * rng.uniform(0, (12, 8, 16))
    # Tendons are shared, so a finger beside a stretched one cannot close fully.
    neighbours = np.convolve(fingers_out, [1, 0, 1], "same")
    curled[:, 0] -= neighbours * rng.uniform(6, 13)
    angles[1:, 1:] = np.where(fingers_out[:, None], _straight(rng, sloppiness), curled)
    may_join = fingers_out.all() or fingers_out.tolist() == [True, True, False, False]
    amount = rng.uniform(0, 0.15) if may_join and rng.random() < 0.35 else rng.uniform(0.5, 1.1)
    spread = _spread(amount, rng)
    if fingers_out[1] and not fingers_out[2]:
        spread[1] -= 8 * amount
    angles[1:, 0] = np.where(fingers_out, spread, (0, 0, -1, -3))

    if thumb_out and fingers_out.all():
        angles[0] = np.array([27 + 22 * amount, 14, 2, 0]) + rng.uniform(-4, 4, 4)
    elif thumb_out:
        angles[0] = rng.uniform((46, 5, -10, -20), (58, 18, 2, 0))
        angles[0, 2:] += sloppiness * rng.uniform(0, 8, 2)
    else:
        _tuck_thumb(angles, fingers_out, build, rng)
    return angles


def _tuck_thumb(angles: Array, fingers_out: Array, build: Build, rng: Generator) -> None:
    """Lay the thumb on the nearest curled finger, or across the palm if none is within reach."""
    joints, rotations = build.articulate(np.vstack([np.zeros(4), angles[1:]]))
    curled = [finger for finger in (2, 3) if not fingers_out[finger - 1]]
    if not curled:
        target = rng.uniform((-0.016, 0.058, 0.024), (-0.002, 0.072, 0.032))
        _reach_thumb(angles, build, target, (12, 26, 45, 45))
        return
    finger = curled[0]
    _, middle, outer, _ = joints[list(FINGERS[finger])]
    target = outer + rng.uniform(0.1, 0.6) * (middle - outer) - 0.016 * rotations[finger, 1, :, Z]
    target[X] += rng.uniform(-0.004, 0.009)
    _reach_thumb(angles, build, target, (20, 36, 32, 35))


def _ok(build: Build, rng: Generator, sloppiness: float) -> Array:
    angles = np.empty((5, 4))
    angles[1:, 0] = _spread(rng.uniform(0.6, 1.1), rng)
    angles[1:, 1:] = _straight(rng, sloppiness)
    angles[2:, 1] += np.array([14, 5, -3]) * rng.uniform(0.3, 1.2)
    _touch_index(angles, build, rng)
    return angles


def _touch_index(angles: Array, build: Build, rng: Generator) -> None:
    angles[0] = 0
    angles[1] = rng.uniform((8, 38, 52, 28), (16, 50, 66, 42))
    joints = build.articulate(angles)[0]
    tip = joints[INDEX[3]]
    _reach_thumb(angles, build, tip + 0.011 * unit(joints[THUMB[1]] - tip), (36, 34, 14, 32))


def _reach_thumb(angles: Array, build: Build, target_m: Array, natural: tuple[int, ...]) -> None:
    """Bring the thumb's tip to the target by damped least squares, from a natural pose."""
    angles[0] = natural
    for _ in range(4):
        trials = np.repeat(angles[None], 5, axis=0)
        trials[1:, 0] += np.eye(4)
        tips = build.articulate(trials)[0][:, THUMB[3]]
        slopes = tips[1:] - tips[0]
        step = np.linalg.solve(slopes @ slopes.T + 4e-8 * np.eye(4), slopes @ (target_m - tips[0]))
        angles[0] = np.clip(angles[0] + step, *_THUMB_LIMITS_DEG)
