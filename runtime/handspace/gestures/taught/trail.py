"""Where a hand, or a pair of hands, has lately been, and the stops that it made on the way.

A moving gesture runs from one stop to a later one.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Pose, unit, wearer_axes
from handspace.gestures.spotter import is_the_wearers
from handspace.gestures.taught.library import FPS, LONGEST_S, Sample
from handspace.hands.hand import TIPS, WRIST, Hand
from handspace.tracking.estimate import PoseEstimate

LOST_S = 0.35
_SPEED_WINDOW_S = 0.13
_REST_S = 0.15
_RESTING_M_S = (0.035, 0.08)
"""Between these, it is a share of the speed that went before."""
_RESTING_SHARE = 0.18
_DIP = 0.55
"""Slowing to this share of the top speed is a stop, as at a corner."""
_REST_KEPT_S = 0.1
_UNMEASURED_DEPTH_TRUST = 0.3
_SAME_HAND_M = 0.2


@dataclass(eq=False)
class Stop:
    arrived_s: float
    left_s: float
    rested: bool
    """False where the hand only slowed, as at a corner, or came or went at speed."""


class Trail:
    def __init__(self, time_s: float, stream_begins: bool) -> None:
        self.track_ids: tuple[int, ...] = ()
        self.hands: list[Hand] = []
        self.times_s: list[float] = []
        self.stops = [Stop(time_s, time_s, stream_begins)]
        self.speed_m_s = 0.0
        self.resting = False
        self._joints: list[Array] = []
        self._axes: list[Array] = []
        self._slow_since_s: float | None = None
        self._peak_m_s = 0.0
        self._lowest = (math.inf, time_s)
        """The lowest speed since the peak, and when."""

    @property
    def time_s(self) -> float:
        return self.times_s[-1]

    @property
    def rested_s(self) -> float:
        return self.time_s - self.stops[-1].arrived_s if self.resting else 0.0

    def add(self, hands: Sequence[Hand], time_s: float, head: Pose, up: Array | None) -> None:
        """Joints are kept from the head's position, so that walking is no gesture."""
        axes = wearer_axes(head, up)
        if {hand.track_id for hand in hands} != set(self.track_ids):
            hands = sorted(hands, key=lambda hand: hand.joints_in_world_m[WRIST] @ axes[:, 0])
            self.track_ids = tuple(hand.track_id for hand in hands)
        self.hands = sorted(hands, key=lambda hand: self.track_ids.index(hand.track_id))
        self.times_s.append(time_s)
        self._joints.append(np.concatenate([h.joints_in_world_m for h in self.hands]) - head[:3, 3])
        self._axes.append(axes)
        before = max(bisect_right(self.times_s, time_s - _SPEED_WINDOW_S + 1e-3) - 1, 0)
        if (elapsed_s := time_s - self.times_s[before]) > _SPEED_WINDOW_S / 2:
            self.speed_m_s = self._moved_m(before) / elapsed_s
            self._find_stops(time_s - elapsed_s / 2)

    def forget_before(self, time_s: float) -> None:
        old = bisect_left(self.times_s, min(time_s, self.time_s) - 1.0)
        del self.times_s[:old], self._joints[:old], self._axes[:old]
        self.stops = [stop for stop in self.stops[:-1] if stop.left_s >= time_s] + self.stops[-1:]

    def close(self, stream_ends: bool) -> None:
        """The hands are gone: where they were last seen is a stop."""
        if not self.resting:
            finished = stream_ends or self.speed_m_s < _DIP * self._peak_m_s
            self.stops.append(Stop(self.time_s, self.time_s, finished))

    def axes_at(self, time_s: float) -> Array:
        return self._axes[min(bisect_left(self.times_s, time_s), len(self._axes) - 1)]

    def motion(self, start: Stop, end: Stop) -> Sample:
        """A little of each rest is kept, since a movement begins and ends too gently to see."""
        start_s = max(start.left_s - _REST_KEPT_S * start.rested, self.times_s[0])
        end_s = min(end.arrived_s + _REST_KEPT_S * end.rested, self.time_s)
        wanted_s = start_s + np.arange(max(round((end_s - start_s) * FPS), 1) + 1) / FPS
        first = max(bisect_right(self.times_s, start_s) - 1, 0)
        last = bisect_left(self.times_s, end_s) + 1
        joints = np.array(self._joints[first:last]) @ self.axes_at(start_s)
        places = np.interp(wanted_s, self.times_s[first:last], np.arange(len(joints)))
        below = places.astype(int)
        step = joints[np.minimum(below + 1, len(joints) - 1)] - joints[below]
        return self._sample(joints[below] + (places - below)[:, None, None] * step)

    def pose(self, start_s: float, end_s: float) -> Sample:
        last = max(bisect_right(self.times_s, end_s), 1)
        first = min(bisect_left(self.times_s, start_s), last - 1)
        return self._sample(np.mean(self._joints[first:last], axis=0)[None] @ self._axes[first])

    def _sample(self, frames: Array) -> Sample:
        return Sample(frames, tuple(hand.side for hand in self.hands))

    def _moved_m(self, since: int) -> float:
        """Of the busier hand's fingertips. Distance judged from size wobbles, and counts less."""
        tips = self._joints[-1].reshape(len(self.hands), -1, 3)[:, TIPS]
        steps = tips - self._joints[since].reshape(len(self.hands), -1, 3)[:, TIPS]
        if not all(hand.distance_measured for hand in self.hands):
            rays = unit(tips)
            steps -= (1 - _UNMEASURED_DEPTH_TRUST) * rays * (steps * rays).sum(-1, keepdims=True)
        return math.sqrt((steps**2).sum(axis=(1, 2)).max() / len(TIPS))

    def _find_stops(self, at_s: float) -> None:
        speed = self.speed_m_s
        slow = min(max(_RESTING_SHARE * self._peak_m_s, _RESTING_M_S[0]), _RESTING_M_S[1])
        if self.resting:
            if speed < max(1.5 * _RESTING_M_S[0], slow * (self.rested_s < 0.5)):
                self.stops[-1].left_s = at_s
            else:
                self.resting, self._slow_since_s = False, None
                self._peak_m_s, self._lowest = speed, (speed, at_s)
            return
        if speed >= slow:
            self._slow_since_s = None
        elif self._slow_since_s is None:
            self._slow_since_s = at_s
        elif at_s - self._slow_since_s >= _REST_S:
            self.resting = True
            self.stops.append(Stop(self._slow_since_s, at_s, True))
            return
        lowest, lowest_s = self._lowest = min(self._lowest, (speed, at_s))
        if lowest < _DIP * self._peak_m_s and speed > max(1.4 * lowest + 0.02, slow):
            self.stops.append(Stop(lowest_s, lowest_s, False))
            self._peak_m_s = 0.0
        if speed > self._peak_m_s:
            self._peak_m_s, self._lowest = speed, (speed, at_s)


class Trails:
    """A trail for each hand in view, and one for the two together."""

    def __init__(self, hand_counts: Collection[int] = (1, 2), keep_s: float = LONGEST_S) -> None:
        self.open: list[Trail] = []
        self._hand_counts, self._keep_s = hand_counts, keep_s
        self._first_s: float | None = None

    def step(self, frame: Frame, pose: PoseEstimate, hands: Sequence[Hand]) -> list[Trail]:
        """Returns the trails whose hands have now gone."""
        time_s = frame.time_s
        self._first_s = time_s if self._first_s is None else self._first_s
        gone = [trail for trail in self.open if not 0 < time_s - trail.time_s <= LOST_S]
        self.open = [trail for trail in self.open if trail not in gone]
        for trail in gone:
            trail.close(stream_ends=False)
        if pose.world_from_camera is None:  # a turn of the head would look like a gesture
            return gone
        hands = [hand for hand in hands if is_the_wearers(hand, frame)]
        groups = [[hand] for hand in hands] + ([hands] if len(hands) == 2 else [])
        for group in (group for group in groups if len(group) in self._hand_counts):
            if (followed := self._trail_of(group, hands, time_s)) is None:
                self.open.append(followed := Trail(time_s, time_s - self._first_s < _REST_S))
            followed.add(group, time_s, pose.world_from_camera, pose.up_in_world)
            followed.forget_before(time_s - self._keep_s)
        return gone

    def close(self) -> list[Trail]:
        gone, self.open = self.open, []
        for trail in gone:
            trail.close(stream_ends=True)
        return gone

    def _trail_of(self, group: Sequence[Hand], hands: Sequence[Hand], now_s: float) -> Trail | None:
        """A hand that is lost in blur comes back under a new id, and carries on its trail."""
        ids = {hand.track_id for hand in group}
        free = [t for t in self.open if len(t.track_ids) == len(group) and t.time_s < now_s]
        for trail in free:
            if set(trail.track_ids) == ids or len(group) == 2:
                return trail
        for trail in free:
            gap = trail.hands[0].joints_in_world_m[WRIST] - group[0].joints_in_world_m[WRIST]
            orphaned = all(hand.track_id not in trail.track_ids for hand in hands)
            if orphaned and math.hypot(*gap) < _SAME_HAND_M:
                return trail
        return None
