"""What a wearer does with their hands while meaning no command."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from handspace.simulator.body import Arm, Body, opposite, outward
from handspace.simulator.shapes import Chore, sample_chore

_WORKING_DEG = ((0, 25, 110), (40, 70, 185))


def idle(body: Body, start_s: float, rng: Generator) -> float:
    """Do one everyday thing, and return when it is over."""
    chances: dict[Callable[[Body, float, Generator], float], float] = {
        _fetch: 0.26,
        _type: 0.13,
        _wipe: 0.09,
        _handle: 0.13,
        _talk: 0.11,
        _look_around: 0.16,
        _rest: 0.12,
    }
    activity = list(chances)[rng.choice(len(chances), p=list(chances.values()))]
    return activity(body, start_s, rng)


def _go(arm: Arm, start_s: float, duration_s: float, rng: Generator, inner_m: float = 0.0) -> None:
    """To somewhere in front of the wearer, at times at the edge of the view or beyond it."""
    place = rng.uniform((inner_m, -0.03, 0.32), (0.24, 0.14, 0.58)) * outward(arm.side)
    arm.place.move(start_s, duration_s, arm.gaze_in_body @ place)
    arm.attitude.move(start_s, duration_s, rng.uniform(*_WORKING_DEG))


def _shape(body: Body, arm: Arm, start_s: float, chore: Chore, rng: Generator) -> None:
    arm.fingers.move(start_s, 0.3, sample_chore(chore, body.style.build, rng))


def _one_arm(body: Body, start_s: float, rng: Generator) -> Arm:
    """Mostly the dominant one. The other is lowered."""
    side = body.style.dominant if rng.random() < 0.75 else opposite(body.style.dominant)
    body.arms[opposite(side)].lower(start_s, 0.7)
    return body.arms[side]


def _fetch(body: Body, time_s: float, rng: Generator) -> float:
    """Reach for something, carry it about and put it down."""
    arm = _one_arm(body, time_s, rng)
    grip = Chore.GRIPPING if rng.random() < 0.6 else Chore.PINCHING
    for chore in (grip, *[grip] * rng.integers(2), Chore.RELAXED):
        duration_s = rng.uniform(0.6, 1.3) / body.style.tempo
        _go(arm, time_s, duration_s, rng, inner_m=-0.1)
        body.look.move(time_s, duration_s, rng.normal(0, (7, 3)) * body.style.head_motion)
        _shape(body, arm, time_s + duration_s - 0.15, chore, rng)
        time_s += duration_s + rng.uniform(0.2, 0.9)
    return time_s


def _type(body: Body, start_s: float, rng: Generator) -> float:
    end_s = start_s + rng.uniform(3, 7)
    body.look.move(start_s, 0.8, (0, rng.uniform(0, 8)))
    home = rng.uniform((0.07, 0.05, 0.38), (0.11, 0.1, 0.48))
    for arm in body.arms.values():
        place = arm.gaze_in_body @ home * outward(arm.side)
        arm.place.move(start_s, 0.8, place)
        arm.attitude.move(start_s, 0.8, rng.uniform((8, 45, 155), (22, 60, 175)))
        for time_s in np.arange(start_s + 0.7, end_s - 0.3, rng.uniform(0.16, 0.26)):
            arm.place.move(time_s, 0.2, place + rng.normal(0, (0.008, 0.002, 0.008)))
            arm.fingers.move(time_s, 0.14, sample_chore(Chore.TYPING, body.style.build, rng))
    return end_s


def _wipe(body: Body, time_s: float, rng: Generator) -> float:
    arm = _one_arm(body, time_s, rng)
    _go(arm, time_s, 0.8, rng)
    _shape(body, arm, time_s, Chore.RELAXED, rng)
    centre, sweep = arm.place.goal, rng.normal(0, (0.07, 0.01, 0.04))
    time_s += 0.8
    for turn in range(rng.integers(4, 9)):
        duration_s = rng.uniform(0.35, 0.6)
        arm.place.move(time_s, duration_s, centre + sweep * (-1) ** turn + rng.normal(0, 0.01, 3))
        time_s += 0.9 * duration_s
    return time_s + 0.2


def _handle(body: Body, time_s: float, rng: Generator) -> float:
    """Hold something in both hands and turn it over."""
    for _ in range(rng.integers(2, 5)):
        duration_s = rng.uniform(0.7, 1.3)
        centre = rng.uniform((-0.05, 0.0, 0.33), (0.05, 0.1, 0.45))
        for arm in body.arms.values():
            offset = outward(arm.side) * (rng.uniform(0.08, 0.12), rng.normal(0, 0.015), 0)
            arm.place.move(time_s, duration_s, arm.gaze_in_body @ (centre + offset))
            arm.attitude.move(time_s, duration_s, rng.uniform((10, 30, 50), (40, 65, 140)))
            _shape(body, arm, time_s, Chore.GRIPPING if rng.random() < 0.7 else Chore.PINCHING, rng)
        time_s += duration_s + rng.uniform(0.1, 0.8)
    return time_s


def _talk(body: Body, start_s: float, rng: Generator) -> float:
    """Wave loose hands about, as people do while they explain something."""
    end_s = start_s + rng.uniform(2.5, 5)
    body.look.move(start_s, 1.0, rng.normal(0, (5, 2)))
    for arm in body.arms.values():
        time_s = start_s
        while time_s < end_s - 0.8:
            duration_s = rng.uniform(0.5, 0.8)
            _go(arm, time_s, duration_s, rng, inner_m=0.08)
            _shape(body, arm, time_s, Chore.RELAXED, rng)
            time_s += duration_s * rng.uniform(0.9, 1.6)
    return end_s


def _rest(body: Body, start_s: float, rng: Generator) -> float:
    for arm in body.arms.values():
        arm.lower(start_s + rng.uniform(0, 0.3), 0.8)
        _shape(body, arm, start_s, Chore.RELAXED, rng)
    return start_s + rng.uniform(2, 5)


def _look_around(body: Body, time_s: float, rng: Generator) -> float:
    """The hands stay where they are, or hang."""
    for arm in body.arms.values():
        if rng.random() < 0.6:
            arm.lower(time_s, 0.8)
    for _ in range(rng.integers(1, 4)):
        duration_s = rng.uniform(0.8, 1.4)
        look = rng.uniform((-40, -15), (40, 10)) * body.style.head_motion
        body.look.move(time_s, duration_s, look)
        time_s += duration_s + rng.uniform(0.2, 1.0)
    return body.face(time_s, body.heading.goal[0] + rng.uniform(-40, 40) * body.style.head_motion)
