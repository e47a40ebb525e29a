"""From a take of someone showing a gesture to an example of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from handspace.errors import InputError
from handspace.frame import Frame
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.taught.library import FPS, LEAST_MOTION_M, LONGEST_S, Sample
from handspace.gestures.taught.trail import Stop, Trail, Trails
from handspace.gestures.vocabulary import Gesture
from handspace.hands.hand import MIDDLE, Hand
from handspace.tracking.estimate import PoseEstimate

LONGEST_TAKE_S = 30.0
_BETWEEN_TAKES_S = 0.7
_SHORTEST_TAKE_S = 0.5
_PASSAGE_S = 1.5
"""Raising a hand into view, or lowering it, takes no longer."""
_EDGE = 0.25
"""The share of the picture, at each side, in which a hand is coming or going."""
_UNSEEN_S = 0.15
"""A hand that is missed for less at a clip's start or end was there all the same."""
_TOGETHER_SHARE = 0.6
_RESTING_BELOW_M = 0.15
_FIDGET_SHARE, _TAKING_PART_SHARE = 0.15, 0.35
"""Of the largest motion in a take."""


class Glimpse(NamedTuple):
    """What a spotter is given for one frame."""

    frame: Frame
    pose: PoseEstimate
    hands: tuple[Hand, ...]

    @property
    def time_s(self) -> float:
        return self.frame.time_s


@dataclass(frozen=True)
class Expected:
    """None leaves it to the take."""

    hands: int | None = None
    still: bool | None = None


class Lesson:
    """Gathers examples. The first decides whatever was not `expected`."""

    def __init__(self, classifier: ShapeClassifier, expected: Expected) -> None:
        self._classifier, self._expected = classifier, expected
        self.samples: list[Sample] = []
        self.built_in: list[Gesture] = []
        """The gestures that the takes set off."""

    def add(self, take: Sequence[Glimpse], name: str) -> None:
        self.samples.append(sample := sample_of(take, name, self._expected))
        self._expected = Expected(len(sample.sides), len(sample.frames) == 1)
        spotter = GestureSpotter(self._classifier)
        self.built_in += [e.gesture for e in spot(spotter, take) if e.phase is Phase.FIRED]
        if self._expected.still and (sign := spotter.sign_in_view()):  # a photo is never held
            self.built_in.append(sign)


def spot(spotter: GestureSpotter, footage: Iterable[Glimpse]) -> list[GestureEvent]:
    return [event for glimpse in footage for event in spotter.step(*glimpse)] + spotter.finish()


def takes(glimpses: Iterable[Glimpse]) -> Iterator[list[Glimpse]]:
    """Splits a camera's stream wherever the hands leave it. A glimpse of a hand is no take."""
    take: list[Glimpse] = []
    seen_s: list[float] = []
    for glimpse in glimpses:
        time_s = glimpse.time_s
        if glimpse.hands:
            seen_s.append(time_s)
        if not seen_s:
            take = [earlier for earlier in take if time_s - earlier.time_s < _BETWEEN_TAKES_S]
        take.append(glimpse)
        if seen_s and (
            time_s - seen_s[-1] > _BETWEEN_TAKES_S or time_s - seen_s[0] > LONGEST_TAKE_S
        ):
            if seen_s[-1] - seen_s[0] > _SHORTEST_TAKE_S:
                yield take
            take, seen_s = [], []
    if seen_s and seen_s[-1] - seen_s[0] > _SHORTEST_TAKE_S:
        yield take


def sample_of(take: Sequence[Glimpse], name: str, expected: Expected = Expected()) -> Sample:
    """`name` is the take's, for errors."""
    trails, found = Trails(keep_s=np.inf), []
    for glimpse in take:
        found += trails.step(*glimpse)
    found += trails.close()
    if not found:
        raise InputError(name, "shows no hand; keep the whole hand in view, in good light")
    ones, twos = ([trail for trail in found if len(trail.track_ids) == n] for n in (1, 2))
    longest_s = max(map(_seen_s, ones))
    twos = [trail for trail in twos if _seen_s(trail) >= _TOGETHER_SHARE * longest_s]
    if expected.hands == 2 and not twos:
        raise InputError(name, "does not show two hands throughout; keep both in view")
    if twos and expected.hands != 1:
        sample = _gesture_in(twos[0], take, expected.still)
        if expected.hands == 2 or _both_take_part(sample):
            return _checked(sample, name, expected)
    ones = [trail for trail in ones if _seen_s(trail) >= _TOGETHER_SHARE * longest_s]
    samples = [_gesture_in(trail, take, expected.still) for trail in ones]
    # The hand that moves most, or else the higher one.
    sample = max(samples, key=lambda sample: (sample.extent_m, -sample.frames[..., 1].mean()))
    return _checked(sample, name, expected)


def _seen_s(trail: Trail) -> float:
    return trail.time_s - trail.times_s[0]


def _gesture_in(trail: Trail, take: Sequence[Glimpse], still: bool | None) -> Sample:
    stops = trail.stops
    if _crosses_edge(take, trail, trail.times_s[0]):
        stops = _without_passage(stops, trail.times_s[0])
    if _crosses_edge(take, trail, trail.time_s):
        stops = _without_passage(stops[::-1], trail.time_s)[::-1]
    if len(stops) > 1 and not still:
        motion = trail.motion(*_active_part(trail, stops))
        if motion.extent_m >= LEAST_MOTION_M:
            return motion
    rest = max(stops, key=lambda stop: stop.left_s - stop.arrived_s)
    if rest.left_s == rest.arrived_s:
        rest = Stop(trail.times_s[0], trail.time_s, False)
    margin_s = (rest.left_s - rest.arrived_s) / 4
    return trail.pose(rest.arrived_s + margin_s, rest.left_s - margin_s)


def _crosses_edge(take: Sequence[Glimpse], trail: Trail, time_s: float) -> bool:
    """Whether the hands came into view, or left it, then. A take may begin or end with them."""
    if not take[0].time_s + _UNSEEN_S < time_s < take[-1].time_s - _UNSEEN_S:
        return False
    frame, _, hands = next(glimpse for glimpse in take if glimpse.time_s == time_s)
    size = (frame.camera.width, frame.camera.height)
    return any(np.abs(hand.pixels[MIDDLE[0]] / size - 0.5).max() > 0.5 - _EDGE for hand in hands)


def _without_passage(stops: list[Stop], edge_s: float) -> list[Stop]:
    """`stops` run inward from the edge. The gesture begins at the first rest, if there is one."""
    for i, stop in enumerate(stops[1:], start=1):
        if (
            stop.rested
            and min(abs(stop.arrived_s - edge_s), abs(stop.left_s - edge_s)) < _PASSAGE_S
        ):
            return stops[i:]
    return stops


def _active_part(trail: Trail, stops: list[Stop]) -> tuple[Stop, Stop]:
    """Without the fidgeting before and after it."""
    extents_m = np.array([trail.motion(a, b).extent_m for a, b in pairwise(stops)])
    active = np.flatnonzero(extents_m >= _FIDGET_SHARE * extents_m.max())
    return stops[active[0]], stops[active[-1] + 1]


def _both_take_part(sample: Sample) -> bool:
    """And not one, with the other lying in view below it."""
    left, right = (Sample(half, sample.sides) for half in np.split(sample.frames, 2, axis=1))
    if len(sample.frames) > 1:
        return min(left.extent_m, right.extent_m) > _TAKING_PART_SHARE * sample.extent_m
    return bool(abs(left.frames[..., 1].mean() - right.frames[..., 1].mean()) < _RESTING_BELOW_M)


def _checked(sample: Sample, name: str, expected: Expected) -> Sample:
    if expected.still is False and len(sample.frames) == 1:
        raise InputError(name, "shows a hand that does not move; a moving gesture needs motion")
    if len(sample.frames) > LONGEST_S * FPS:
        raise InputError(name, f"shows over {LONGEST_S:.0f} s of motion; show the gesture once")
    return sample
