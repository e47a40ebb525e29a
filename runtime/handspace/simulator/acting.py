"""Turns a row of the vocabulary into movements of a body."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handspace.geometry import Array, transform, unit
from handspace.gestures.vocabulary import Direction, Gesture, Kind, Shape
from handspace.hands.hand import Side
from handspace.simulator.body import Arm, Body, opposite, outward
from handspace.simulator.motion import ONSET, progress_at
from handspace.simulator.shapes import (
    Chore,
    Facing,
    aim_thumb,
    sample_attitude,
    sample_chore,
    sample_shape,
    toward_eyes,
)

FIRING_DISTANCE_M = 0.06
SHORTEST_STROKE_M, LONGEST_STROKE_M = 0.09, 0.25
# The ZED mini's 69 x 42 degrees, less a margin for the flesh and for the head's motion.
_VIEW = np.tan(np.radians([28.5, 17.5]))
_REACH_M = (0.27, 0.62)
_RELAXING_S = 0.3
_FORMED = progress_at(0.9)
"""A sign counts as formed while the fingers are within a tenth of their way to it."""


@dataclass(frozen=True)
class Span:
    """When a gesture was truly made."""

    number: int
    start_s: float
    end_s: float
    due_s: float
    """When a stroke had covered 6 cm, or a sign was formed."""


@dataclass(frozen=True, eq=False)
class _Part:
    """One hand's part in a gesture, in the body's axes. A sign starts and ends in one place."""

    arm: Arm
    angles_deg: Array
    attitude_deg: Array
    start_m: Array
    end_m: Array


def perform(
    body: Body, gesture: Gesture, side: Side, start_s: float, rng: Generator
) -> tuple[Span, float]:
    """Raise the hands, make the gesture and relax. Returns its span, and when that is all over."""
    tempo = body.style.tempo
    parts = _stage(body, gesture, side, rng)
    for arm in body.arms.values():
        if not arm.resting and all(part.arm is not arm for part in parts):
            arm.lower(start_s, 0.6)

    formed_s = start_s
    for order, part in enumerate(parts):
        begin_s, duration_s = start_s + order * rng.uniform(0, 0.2), rng.uniform(0.6, 0.85) / tempo
        # Some people come into view with a stroke's shape already made.
        early = gesture.kind is not Kind.SIGN and part.arm.resting and rng.random() < 0.3
        part.arm.place.move(begin_s, duration_s, part.start_m)
        part.arm.attitude.move(begin_s, duration_s, part.attitude_deg)
        forming_s = 0.3 / tempo
        form_s = begin_s if early else begin_s + duration_s - forming_s
        part.arm.fingers.move(form_s, forming_s, part.angles_deg)
        formed_s = max(formed_s, begin_s + duration_s - forming_s * (1 - _FORMED))

    if gesture.kind is Kind.SIGN:
        release_s = formed_s + gesture.hold_s + rng.uniform(0.5, 1.1)
        span = Span(gesture.number, formed_s, release_s + _RELAXING_S * (1 - _FORMED), formed_s)
    else:
        span, release_s = _stroke(gesture, parts, formed_s + rng.uniform(0.35, 0.8), tempo, rng)

    for part in parts:
        relaxed = sample_chore(Chore.RELAXED, body.style.build, rng)
        part.arm.fingers.move(release_s, _RELAXING_S, relaxed)
        part.arm.attitude.move(release_s, 0.6, rng.uniform((10, 35, 130), (30, 55, 170)))
    return span, release_s + _RELAXING_S


def _stroke(
    gesture: Gesture, parts: list[_Part], start_s: float, tempo: float, rng: Generator
) -> tuple[Span, float]:
    length_m = sum(float(np.linalg.norm(part.end_m - part.start_m)) for part in parts)
    leisure = rng.uniform(1.5, 2.5) if rng.random() < 0.1 else 1
    duration_s = (0.4 + 2.2 * length_m) * rng.uniform(0.8, 1.25) * leisure / tempo
    for part in parts:
        part.arm.place.move(start_s, duration_s, part.end_m)
        part.arm.attitude.move(start_s, duration_s, part.attitude_deg + rng.normal(0, 2.5, 3))
    times = np.array([ONSET, 1 - ONSET, progress_at(FIRING_DISTANCE_M / length_m)])
    span = Span(gesture.number, *(start_s + duration_s * times).tolist())

    release_s = start_s + duration_s + rng.uniform(0.05, 0.35)
    if rng.random() < 0.5:
        returning_s = duration_s * rng.uniform(0.8, 1.1)
        for part in parts:
            part.arm.place.move(release_s, returning_s, part.start_m + rng.normal(0, 0.005, 3))
            part.arm.attitude.move(release_s, returning_s, part.attitude_deg)
        release_s += returning_s + rng.uniform(0, 0.2)
    return span, release_s


def _stage(body: Body, gesture: Gesture, side: Side, rng: Generator) -> list[_Part]:
    """Choose shapes, places and lengths so that the whole gesture stays in view."""
    arms = [body.arms[side], body.arms[opposite(side)]][: len(gesture.shapes)]
    poses = [_pose(body, gesture, shape, rng) for shape in gesture.shapes]
    joints = [
        transform(arm.body_from_hand(np.zeros(3), attitude), body.style.build.articulate(angles)[0])
        for arm, (angles, attitude) in zip(arms, poses, strict=True)
    ]
    gaze_in_body = arms[0].gaze_in_body
    length_m, distance_m = rng.uniform(0.11, LONGEST_STROKE_M), rng.uniform(0.35, 0.45)
    for _ in range(40):
        paths = _paths(gesture, arms, joints, length_m, body.style.sloppiness, rng)
        cloud = np.concatenate(
            [hand + end for hand, path in zip(joints, paths, strict=True) for end in path]
        )
        cloud = cloud @ gaze_in_body
        centre = np.array([0, 0, distance_m - cloud[:, 2].mean()])
        depths = cloud[:, 2:] + centre[2]
        low = (-_VIEW * depths - cloud[:, :2]).max(axis=0)
        high = (_VIEW * depths - cloud[:, :2]).min(axis=0)
        if (low <= high).all() and depths.min() > _REACH_M[0] and depths.max() < _REACH_M[1]:
            break
        length_m = max(0.95 * length_m, SHORTEST_STROKE_M)
        distance_m = min(distance_m + 0.01, 0.5)
    wish = rng.normal((body.style.aside_m * outward(side)[0] * (len(arms) == 1), 0.02), 0.025)
    centre[:2] = np.where(low <= high, np.clip(wish, low, high), (low + high) / 2)
    parts = []
    for arm, (angles, attitude), path in zip(arms, poses, paths, strict=True):
        start_m, end_m = path + gaze_in_body @ centre
        if Shape.THUMB not in gesture.shapes:
            attitude = toward_eyes(attitude, (start_m + end_m) / 2 * outward(arm.side))
        parts.append(_Part(arm, angles, attitude, start_m, end_m))
    return parts


def _pose(body: Body, gesture: Gesture, shape: Shape, rng: Generator) -> tuple[Array, Array]:
    build = body.style.build
    if gesture.kind is Kind.STROKE and shape is Shape.ONE and rng.random() < 0.3:
        shape = Shape.L
    angles = sample_shape(shape, build, rng, body.style.sloppiness)
    if gesture.kind is not Kind.SIGN:
        sideways = rng.random() < 0.4 * body.style.sloppiness
        return angles, sample_attitude(Facing.SIDE if sideways else Facing.BACK, rng)
    if gesture.direction is not None:
        return angles, aim_thumb(angles, build, gesture.direction is Direction.UP, rng)
    backward = gesture.any_side and rng.random() < 0.4
    return angles, sample_attitude(Facing.BACK if backward else Facing.PALM, rng)


def _paths(
    gesture: Gesture,
    arms: list[Arm],
    joints: list[Array],
    length_m: float,
    sloppiness: float,
    rng: Generator,
) -> list[Array]:
    """Each hand's start and end, about a common centre."""
    aimed = np.array((gesture.direction or Direction.RIGHT).value)
    axis = unit(aimed + rng.uniform(-1, 1, 3) * (0.06 + 0.14 * sloppiness))
    if len(arms) == 1:
        return [np.outer((-0.5, 0.5), axis * length_m * (gesture.kind is Kind.STROKE))]

    # Side by side, with a gap between the flesh of the two hands.
    gap_m, which_leads = rng.uniform(0.04, 0.08), 1 if aimed[0] else rng.choice((-1, 1))
    paths = []
    for arm, hand in zip(arms, joints, strict=True):
        sign = outward(arm.side)[0]
        near = np.array([sign * (gap_m / 2 - (sign * hand[:, 0]).min()), 0, 0])
        near[1:] = rng.normal(0, 0.005, 2)
        far = near + sign * which_leads * axis * length_m / 2
        ends = {Kind.APART: (near, far), Kind.TOGETHER: (far, near)}
        paths.append(np.array(ends.get(gesture.kind, (near, near))))
    return paths
