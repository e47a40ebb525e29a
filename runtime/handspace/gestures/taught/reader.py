"""Reads taught gestures from the trail of one hand, or of one pair of hands."""

from dataclasses import dataclass

from handspace.geometry import Array
from handspace.gestures.taught.library import LONGEST_S
from handspace.gestures.taught.matcher import Found, Matcher
from handspace.gestures.taught.trail import Stop, Trail

HOLD_S = 0.4
_RELEASE_S = 0.3
_LOOK_EVERY_S = 0.06
_POSING_M_S = 0.12
_POSE_MEAN_S = 0.1
_CORNER_PAUSE_S = 0.7
"""How long a gesture waits when it could be the beginning of a longer one."""
_LONGEST_PAUSE_S = 1.5
# In the measure of `Found.distance`.
_UNRESTED_COST, _AS_GOOD = 0.2, 0.25
_MOST_STARTS = 16


@dataclass(frozen=True, eq=False)
class Reading:
    name: str
    distance: float
    start_s: float
    end_s: float
    world_from_wearer: Array


class MotionReader:
    """Matches at each stop, and holds a match back while it may be part of a longer gesture."""

    def __init__(self, matcher: Matcher, trail: Trail) -> None:
        self._matcher, self._trail = matcher, trail
        self.pending: Reading | None = None
        self._read: Stop | None = None
        self._may_go_on = False
        self._since_s = trail.stops[0].arrived_s

    def step(self, gone: bool = False) -> Reading | None:
        """The gesture that is now certain."""
        trail, stop = self._trail, self._trail.stops[-1]
        if stop is not self._read:
            self._read = stop
            self._read_up_to(stop)
        if (pending := self.pending) is None:
            return None
        if self._may_go_on and not gone:
            return pending if trail.rested_s > _CORNER_PAUSE_S else None
        return pending if gone or trail.resting or stop.arrived_s > pending.end_s else None

    def start_after(self, time_s: float) -> None:
        self.pending, self._since_s = None, time_s

    def _read_up_to(self, end: Stop) -> None:
        starts = self._starts(end)
        readings = [reading for start in starts if (reading := self._reading(start, end))]
        for reading in readings:  # the shortest first
            if self._beats_pending(reading):
                self.pending = reading
        if (pending := self.pending) is not None:
            self._may_go_on = any(
                self._outlasts(begun, pending, end)
                for start in starts
                if start.left_s <= pending.start_s
                for begun in self._matcher.find_begun(self._trail.motion(start, end))
            )

    def _starts(self, end: Stop) -> list[Stop]:
        starts: list[Stop] = []
        earliest_s = max(end.arrived_s - min(self._matcher.longest_s, LONGEST_S), self._since_s)
        for stop in reversed(self._trail.stops[:-1]):
            if stop.left_s < earliest_s or len(starts) == _MOST_STARTS:
                break
            if end.arrived_s - stop.left_s > self._matcher.shortest_s - 0.2:
                starts.append(stop)
            if stop.left_s - stop.arrived_s > _LONGEST_PAUSE_S:
                break
        return starts

    def _reading(self, start: Stop, end: Stop) -> Reading | None:
        if (found := self._matcher.find(self._trail.motion(start, end))) is None:
            return None
        # A piece cut out of a longer movement has to be a better likeness.
        distance = found.distance + _UNRESTED_COST * (2 - start.rested - end.rested)
        axes = self._trail.axes_at(start.left_s)
        reading = Reading(found.name, distance, start.left_s, end.arrived_s, axes)
        return reading if distance <= 1 else None

    def _beats_pending(self, reading: Reading) -> bool:
        if (pending := self.pending) is None:
            return True
        contains = reading.name != pending.name and reading.start_s <= pending.start_s
        return reading.distance < pending.distance + _AS_GOOD * contains

    def _outlasts(self, begun: Found, pending: Reading, end: Stop) -> bool:
        if begun.name == pending.name:
            return begun.distance < pending.distance
        return begun.distance < pending.distance + _AS_GOOD or end.arrived_s > pending.end_s


class PoseReader:
    """A still gesture fires after `HOLD_S`, once for each showing."""

    def __init__(self, matcher: Matcher, trail: Trail) -> None:
        self._matcher, self._trail = matcher, trail
        self.shown: Reading | None = None
        self.progress = 0.0
        self.spent = False
        """This showing was half of a two-hand gesture, and must not fire when that ends."""
        self._held_s = 0.0
        self._time_s = trail.time_s

    def step(self) -> None:
        trail, shown = self._trail, self.shown
        if (step_s := trail.time_s - self._time_s) < _LOOK_EVERY_S:
            return
        self._time_s = trail.time_s
        steady = trail.speed_m_s < _POSING_M_S
        found = None
        if shown is not None or trail.speed_m_s < 2 * _POSING_M_S:
            found = self._matcher.find(trail.pose(trail.time_s - _POSE_MEAN_S, trail.time_s))
        if found and shown and found.name == shown.name:
            self.shown = Reading(*found, shown.start_s, trail.time_s, shown.world_from_wearer)
            self._held_s = self._held_s + step_s if steady else 0.0
        elif shown is None or trail.time_s - shown.end_s > _RELEASE_S:
            axes, self._held_s, self.spent = trail.axes_at(trail.time_s), 0.0, False
            self.shown = Reading(*found, trail.time_s, trail.time_s, axes) if found else None
        self.progress = min((self._held_s + 1e-3) / HOLD_S, 1.0)
