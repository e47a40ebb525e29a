"""Strokes of one hand or of two work like a joystick: a centre, a push, and a return."""

import math
from collections.abc import Sequence

import numpy as np

from handspace.geometry import Array
from handspace.gestures.events import REPEAT_AFTER_S, REPEAT_EVERY_S, Phase
from handspace.gestures.forms import Form
from handspace.gestures.spotted import Change, Now, Spotted
from handspace.gestures.vocabulary import Gesture, Kind
from handspace.gestures.watch import Place, Watch

FIRING_M = 0.056
"""A little under 6 cm, which makes up for the smoothing's lag."""
_REARMING_M = 0.03
_RESTING_M_S = 0.08
_DOMINANCE = 1.25
"""How much further a stroke goes along its own axis than along any other."""
_EACH_HAND_M = 0.012
_UNMEASURED_DEPTH_TRUST = 0.6
_LEAVING_S, _LEAVING_M_S = 0.2, 0.3
_LATE_SHAPE_S = 0.25
_NEAR_CENTRE = 0.6
"""Of the way to firing."""

# A hand that is found, or takes its shape, on the move.
_FIRST_SPEED_S = 0.09
_ENTERING_S, _NEWCOMER_S = 0.35, 1.0
_STEADY_SHAPE_S, _STEADY_M_S = 0.15, 0.45
_SLOWING_S, _SLOWING_SHARE = 0.25, 0.9

# Kinds of stillness: for how many seconds, and within how many metres.
_SETTLED = (0.12, 0.12 * _RESTING_M_S)
_PARKED = (1.0, 0.006)
_GIVEN_UP = (0.3, 0.012)
_HELD_OUT = (REPEAT_AFTER_S, 0.012)


class Joystick:
    """Lives for as long as some hands keep the shape that `forms` share."""

    def __init__(
        self, forms: Sequence[Form], watches: tuple[Watch, ...], now: Now, at_centre: bool
    ) -> None:
        self.forms, self.watches = forms, watches
        self.gripped_s = now.time_s
        self.stroke: Spotted | None = None
        self.progress = 0.0
        """From 0 at the centre to 1 where it fires."""
        self.heading_for: Gesture | None = None
        self._formed_s = now.time_s
        self._armed = self._settling = False
        self._axes = now.world_from_wearer
        self._origins: list[Place] = []
        self._repeat_s = math.inf
        self._trail: list[tuple[float, Array]] = []
        self._pushed: Array | None = None
        """The direction of the last stroke, until the hand is back."""
        if at_centre:
            self._centre(now)

    def centre_where_rested(self, now: Now) -> None:
        """For hands whose shape showed only as they set off."""
        if all(watch.rested(_LATE_SHAPE_S) for watch in self.watches):
            self._centre(now)
            self._origins = [watch.ago(_LATE_SHAPE_S) for watch in self.watches]
            self._settling = True
            self._trail = [(self._origins[0].time_s, np.zeros(3))]

    @property
    def is_at_centre(self) -> bool:
        return self._armed and self._pushed is None and self.progress < _NEAR_CENTRE

    def step(self, now: Now, may_fire: bool) -> list[Change]:
        if not self._armed:
            if self._has_arrived(now):
                self._centre(now)
                self._settling = True
            return []
        offset = self._offset()
        self._trail.append((now.time_s, offset))
        if self._pushed is not None:
            return self._follow_push(now, float(offset @ self._pushed))
        # After a return, or a centre set on the move, the next place of rest is the true centre.
        settled = self._settling and self._is_still(*_SETTLED)
        if settled or self._is_still(*_PARKED) or not may_fire:
            self._centre(now)
            return []
        return self._try_firing(now, offset)

    def release(self) -> list[Change]:
        stroke, self.stroke = self.stroke, None
        if stroke is None:
            return []
        stroke.start_s, stroke.end_s = self._outward_span()
        return [(Phase.ENDED, stroke)]

    def _has_arrived(self, now: Now) -> bool:
        """Bringing a hand into view, or to where it will begin, is no stroke."""
        if min(w.place.time_s - w.first_seen_s for w in self.watches) < _FIRST_SPEED_S:
            return False
        if all(w.speed_m_s < _RESTING_M_S for w in self.watches):
            return True
        # Otherwise the shape was formed, or the hand was only found, in mid-stroke.
        (watch, *others) = self.watches
        slowing = watch.speed_m_s < _SLOWING_SHARE * watch.moved_m(_SLOWING_S) / _SLOWING_S
        age_s = now.time_s - watch.first_seen_s
        entering = age_s < _NEWCOMER_S and not watch.was_in_view(age_s + _ENTERING_S, now.camera)
        steady = now.time_s - self._formed_s > _STEADY_SHAPE_S and watch.speed_m_s < _STEADY_M_S
        return steady and not (others or slowing or entering)

    def _centre(self, now: Now) -> None:
        self._armed, self._pushed, self.progress = True, None, 0.0
        self._settling = False
        self._axes = now.world_from_wearer
        self._origins = [watch.place for watch in self.watches]
        self._trail = [(now.time_s, np.zeros(3))]

    def _moves(self) -> list[Array]:
        """Each hand's own motion since the centre was set, in the wearer's axes."""
        moves = []
        for watch, origin in zip(self.watches, self._origins, strict=True):
            if len(self.watches) == 2:
                move = watch.place.palm_travel_m - origin.palm_travel_m
            else:
                move = watch.place.travel_m - origin.travel_m
            if not watch.hand.distance_measured:
                # An error in distance moves the hand along its ray, and so sideways too.
                farther = math.hypot(*watch.place.in_camera_m) - math.hypot(*origin.in_camera_m)
                move = move - (1 - _UNMEASURED_DEPTH_TRUST) * farther * watch.ray
            moves.append(move @ self._axes)
        return moves

    def _offset(self) -> Array:
        first, *second = self._moves()
        return first - second[0] if second else first

    def _try_firing(self, now: Now, offset: Array) -> list[Change]:
        _, second, largest = np.argsort(np.abs(offset))
        push = np.eye(3)[largest] * np.sign(offset[largest])
        reach_m = abs(offset[largest])
        self.heading_for = gesture = self._gesture(push, now.faces_user)
        self.progress = min(reach_m / FIRING_M, 1.0)
        if reach_m < FIRING_M:
            return []
        if (
            gesture is None
            or reach_m < _DOMINANCE * abs(offset[second])
            or not self._is_meant(push)
        ):
            if self._is_still(*_GIVEN_UP):
                self._centre(now)
            return []
        for watch in self.watches:
            if watch.speed_m_s > _LEAVING_M_S and not watch.stays_in_view(_LEAVING_S, now.camera):
                return []  # being taken out of view, unless it stops first
        self._pushed, self._repeat_s, self._settling = push, math.inf, False
        self.stroke = Spotted(gesture, *self._outward_span(), self._axes)
        return [(Phase.FIRED, self.stroke)]

    def _gesture(self, push: Array, faces_user: bool) -> Gesture | None:
        gestures = [form.gesture for form in self.forms]
        if len(self.watches) == 1:
            # The mirrored picture has right and up as the user has them, but looks the other way.
            way = tuple(push * (1, 1, -1 if faces_user else 1))
            return next((g for g in gestures if g.direction and g.direction.value == way), None)
        first, second = (origin.palm_in_world_m for origin in self._origins)
        closing = (first - second) @ self._axes @ push < -0.8 * FIRING_M
        for gesture in gestures:
            along = gesture.direction is None or push @ gesture.direction.value
            if along and (gesture.kind is Kind.TOGETHER) == closing:
                return gesture
        return None

    def _is_meant(self, push: Array) -> bool:
        if len(self.watches) == 2:  # one hand that drops or reaches is no scaling
            first, second = self._moves()
            return bool(min(first @ push, -second @ push) > _EACH_HAND_M)
        # A hand that keeps its place in the picture is only being carried round by the body.
        in_picture = self.watches[0].place.in_camera_m - self._origins[0].in_camera_m
        return math.hypot(*in_picture) > 0.3 * FIRING_M

    def _follow_push(self, now: Now, reach_m: float) -> list[Change]:
        self.progress = 0.0
        if reach_m < _REARMING_M:
            changes = self.release()
            self._pushed, self._settling = None, True
            return changes
        assert self.stroke is not None
        if not self._is_still(*_HELD_OUT) or reach_m < 0.8 * FIRING_M:
            self._repeat_s = math.inf
            return []
        self._trail.pop()  # a long hold adds nothing to the stroke's span
        if self._repeat_s == math.inf:
            self._repeat_s = now.time_s
        if now.time_s < self._repeat_s - 1e-6:
            return []
        self._repeat_s += REPEAT_EVERY_S
        return [(Phase.REPEATED, self.stroke)]

    def _is_still(self, seconds: float, within_m: float) -> bool:
        return all(
            watch.place.time_s - watch.first_seen_s >= seconds
            and max(watch.moved_m(seconds), watch.moved_m(seconds / 2)) < within_m
            for watch in self.watches
        )

    def _outward_span(self) -> tuple[float, float]:
        """A reach begins and ends too gently to see, so extend it from its brisk middle."""
        assert self._pushed is not None
        times_s = np.array([time_s for time_s, _ in self._trail])
        reach_m = np.array([offset for _, offset in self._trail]) @ self._pushed
        furthest = int(reach_m.argmax())
        rising = np.minimum.accumulate(reach_m[: furthest + 1][::-1])[::-1]
        levels = rising[0] + np.array([0.15, 0.85]) * (rising[-1] - rising[0])
        early_s, late_s = np.interp(levels, rising, times_s[: furthest + 1])
        gentle_s = 0.48 * (late_s - early_s)  # as in a movement of least jerk
        return max(early_s - gentle_s, times_s[0] - 0.2), min(late_s + gentle_s, times_s[-1])
