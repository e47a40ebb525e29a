"""Spots strokes: keeps a joystick for each hand, or pair of hands, that is in a stroke's shape."""

import math
from collections.abc import Sequence
from itertools import combinations

from handspace.gestures.forms import Form, View
from handspace.gestures.joystick import Joystick
from handspace.gestures.spotted import Change, Now
from handspace.gestures.vocabulary import Gesture, Kind
from handspace.gestures.watch import Watch, fit

_GRIP, _LET_GO = 0.6, 0.3
_BLINK_S = 0.15
"""A shape may vanish for this long, in blur or a misreading, without losing its centre."""
_UNSEEN_S = 0.4  # also out on a stroke, where a new centre would make the return a command
_RETURN_S = 1.2
_FORMING_FROM = 0.35
_BOTH_FITS = 1.1


class StrokeSpotter:
    def __init__(self, forms: Sequence[Form]) -> None:
        families: dict[object, list[Form]] = {}
        for form in forms:
            if form.gesture.kind is not Kind.SIGN:
                families.setdefault((form.hands, form.view), []).append(form)
        self._families = list(families.values())
        self._joysticks: list[Joystick] = []
        self._stroke_s = -math.inf

    @property
    def busy(self) -> bool:
        return any(joystick.stroke for joystick in self._joysticks)

    @property
    def forming(self) -> tuple[Gesture, float] | None:
        for joystick in self._joysticks:
            if joystick.heading_for and joystick.progress > _FORMING_FROM:
                return joystick.heading_for, joystick.progress
        return None

    def step(self, now: Now) -> list[Change]:
        changes: list[Change] = []
        if self.busy:
            self._stroke_s = now.time_s
        for joystick in list(self._joysticks):
            seen = all(watch in now.watches for watch in joystick.watches)
            patience_s = _BLINK_S if seen and not joystick.stroke else _UNSEEN_S
            if seen and _keeps_grip(joystick.forms[0], joystick.watches, now):
                joystick.gripped_s = now.time_s
            elif now.time_s - joystick.gripped_s > patience_s:
                changes += joystick.release()
                self._joysticks.remove(joystick)
        self._start_new(now)
        paired = any(len(joystick.watches) == 2 for joystick in self._joysticks)
        for joystick in self._joysticks:
            if joystick.gripped_s == now.time_s:
                outranked = paired and len(joystick.watches) == 1
                changes += joystick.step(now, may_fire=not (self.busy or outranked))
        return changes

    def release(self) -> list[Change]:
        joysticks, self._joysticks = self._joysticks, []
        return [change for joystick in joysticks for change in joystick.release()]

    def _start_new(self, now: Now) -> None:
        for family in self._families:
            for watches in combinations(now.watches, len(family[0].hands)):
                old = next((j for j in self._joysticks if j.watches == watches), None)
                if old and (old.forms is family or old.stroke):
                    continue
                if _grip(family[0], watches, now) > _GRIP:
                    # A finger that was misread at rest must not cost the stroke its centre.
                    at_centre = now.just_started or (old is not None and old.is_at_centre)
                    self._joysticks = [j for j in self._joysticks if j is not old]
                    self._joysticks.append(Joystick(family, watches, now, at_centre))
                    if not at_centre and now.time_s - self._stroke_s > _RETURN_S:
                        self._joysticks[-1].centre_where_rested(now)


def _keeps_grip(form: Form, watches: Sequence[Watch], now: Now) -> bool:
    if _grip(form, watches, now) > _LET_GO:
        return True
    # Two hands relax together, so one that is plainly in shape vouches for a doubtful one.
    fits = [
        max(watch.fit(form, slot, form.view) for slot in range(len(watches))) for watch in watches
    ]
    return sum(fits) > _BOTH_FITS


def _grip(form: Form, watches: Sequence[Watch], now: Now) -> float:
    # People point at a camera that faces them with their palm side.
    return fit(form, watches, View.ANY if now.faces_user else None)
