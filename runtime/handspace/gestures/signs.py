"""Spots signs: a shape held still for long enough, once for each showing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from handspace.gestures.events import Phase
from handspace.gestures.forms import Form, View
from handspace.gestures.spotted import Change, Now, Spotted
from handspace.gestures.vocabulary import Gesture, Kind
from handspace.gestures.watch import Watch, fit

_SHOWN, _HIDDEN = 0.6, 0.3
"""The fit at which a showing begins, and that at which it ends."""
_BLINK_S = 0.25
_CHANGE_S = 0.13
_SPENT_S = 0.45
_STILL_M_S = 0.15
_RISING_M_S = 0.2
# A shape is recognised a little before it is fully formed, and until a little after.
_FORMING_S, _RELAXING_S = 0.05, 0.11
_POINTING_HOLD_S, _POINTING_GRACE_S = 1.0, 0.2
_NEWCOMER_S, _LONGEST_WAIT_S = 0.2, 0.8
"""For a second hand that may be about to join in."""
_POINTING_CANCELLED_M = 0.03

Shown = tuple[Form, tuple[Watch, ...]]


@dataclass(eq=False)
class _Showing:
    form: Form
    watches: tuple[Watch, ...]
    since_s: float
    seen_s: float
    held_s: float = 0.0
    follows_another: bool = False
    cancelled: bool = False
    spotted: Spotted | None = None


def shown_sign(forms: Sequence[Form], watches: Sequence[Watch]) -> Shown | None:
    """The sign that these hands show best. A two-hand reading beats a one-hand one."""
    for count in (2, 1):
        readings = [
            (fit(form, hands), form, hands)
            for hands in combinations(watches, count)
            for form in forms
            if len(form.hands) == count and form.gesture.kind is Kind.SIGN
        ]
        if readings and (best := max(readings, key=lambda reading: reading[0]))[0] > _SHOWN:
            _, form, hands = best
            other = _other_hand(forms, hands, watches)
            return None if other and other.is_raised_beside(hands[0]) else (form, hands)
    return None


def _other_hand(
    forms: Sequence[Form], showing: Sequence[Watch], watches: Sequence[Watch]
) -> Watch | None:
    """The second hand, where the one that shows a sign could be half of a two-hand gesture."""
    if len(showing) == len(watches):
        return None
    (mine,), (other,) = showing, (watch for watch in watches if watch not in showing)
    for form in forms:
        for slot in (0, 1) if len(form.hands) == 2 else ():
            # The hand that all of 6 to 10 share waits for any partner, and others for their own.
            if mine.fit(form, slot, View.ANY) > _SHOWN and (
                other.fit(form, 1 - slot, View.ANY) > _HIDDEN
                or (slot == 0 and form.view is View.PALM)
            ):
                return other
    return None


class SignSpotter:
    def __init__(self, forms: Sequence[Form]) -> None:
        self._forms = forms
        self._pointing = {
            shape for form in forms if form.gesture.kind is Kind.STROKE for shape in form.hands[0]
        }
        self._showing: _Showing | None = None
        self._spent: dict[Watch, tuple[Form, int, float]] = {}
        """Hands that are still as they were when they fired: the form, the slot, and until when."""
        self._time_s, self._half_step_s = -math.inf, 0.0
        self.forming: tuple[Gesture, float] | None = None

    def step(self, now: Now, may_fire: bool) -> list[Change]:
        step_s, self._time_s, self.forming = now.time_s - self._time_s, now.time_s, None
        self._half_step_s = min(step_s, 0.2) / 2  # a change falls between two frames
        self._refresh_spent(now)
        changes, showing = [], self._showing
        shown = shown_sign(self._forms, now.watches)
        if showing is not None:
            if self._keeps(showing, shown, now):
                showing.seen_s = now.time_s
            elif shown or now.time_s - showing.seen_s > _BLINK_S:
                changes = self.release()
        if self._showing is None and shown is not None:
            self._showing = _Showing(*shown, now.time_s - self._half_step_s, now.time_s)
            self._showing.follows_another = any(watch in self._spent for watch in shown[1])
            step_s = 0.0
        showing = self._showing
        if showing and shown and showing.seen_s == now.time_s and not showing.spotted and may_fire:
            changes += self._hold(showing, now, step_s)
        return changes

    def release(self) -> list[Change]:
        showing, self._showing = self._showing, None
        if showing is None or showing.spotted is None:
            return []
        end_s = showing.seen_s + self._half_step_s - _RELAXING_S
        showing.spotted.end_s = max(end_s, showing.spotted.start_s)
        return [(Phase.ENDED, showing.spotted)]

    def _keeps(self, showing: _Showing, shown: Shown | None, now: Now) -> bool:
        if shown is not None and len(shown[1]) >= len(showing.watches):
            return shown[0] is showing.form and (
                showing.spotted is not None or shown[1] == showing.watches
            )
        seen = all(watch in now.watches for watch in showing.watches)
        return seen and fit(showing.form, showing.watches) > _HIDDEN

    def _hold(self, showing: _Showing, now: Now, step_s: float) -> list[Change]:
        form, watches = showing.form, showing.watches
        if showing.cancelled or all(self._is_spent(watch, now) for watch in watches):
            return []
        # A sign that follows straight on another may only be a finger misread.
        hold_s = form.gesture.hold_s + _CHANGE_S * showing.follows_another
        if now.faces_user and len(watches) == 1 and self._pointing & set(form.hands[0]):
            # Toward a webcam this is also how a stroke begins.
            hold_s = _POINTING_HOLD_S
            moved_m = watches[0].moved_m(min(now.time_s - showing.since_s, hold_s))
            showing.cancelled = (
                showing.held_s > _POINTING_GRACE_S and moved_m > _POINTING_CANCELLED_M
            )
        if any(watch.speed_m_s > _STILL_M_S for watch in watches):
            showing.held_s = max(showing.held_s - 2 * step_s, 0.0)
        else:
            showing.held_s += min(step_s, 0.25)
        self.forming = form.gesture, min(showing.held_s / hold_s, 1.0)
        if showing.held_s < hold_s - 0.02 or self._awaits_other_hand(showing, now):
            return []
        start_s = max(showing.since_s, now.time_s - hold_s - 0.3) + _FORMING_S
        showing.spotted = Spotted(form.gesture, start_s, now.time_s, now.world_from_wearer)
        for watch in watches:
            slot = max(range(len(watches)), key=lambda i: watch.fit(form, i, View.ANY))
            self._spent[watch] = form, slot, now.time_s
        return [(Phase.FIRED, showing.spotted)]

    def _awaits_other_hand(self, showing: _Showing, now: Now) -> bool:
        """Raising two hands for 8 must not fire 5 or 3 on the way."""
        if (
            len(showing.watches) == 2
            or showing.held_s > showing.form.gesture.hold_s + _LONGEST_WAIT_S
        ):
            return False
        return any(
            watch.speed_m_s > _RISING_M_S or now.time_s - watch.first_seen_s < _NEWCOMER_S
            for watch in now.watches
            if watch not in showing.watches
        )

    def _is_spent(self, watch: Watch, now: Now) -> bool:
        return watch in self._spent and self._spent[watch][2] == now.time_s

    def _refresh_spent(self, now: Now) -> None:
        for watch, (form, slot, until_s) in list(self._spent.items()):
            if watch in now.watches and watch.fit(form, slot, form.view) > _HIDDEN / 2:
                self._spent[watch] = form, slot, now.time_s
            elif now.time_s - until_s > _SPENT_S:
                del self._spent[watch]
