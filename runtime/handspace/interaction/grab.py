"""When a grab starts and ends, and which hands are in it."""

from collections import deque
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from handspace.geometry import Array, Pose
from handspace.hands.hand import WRIST, HandsInFrame
from handspace.interaction.config import GrabSettings
from handspace.interaction.hold import Hold
from handspace.interaction.pinch import (
    CLOSES_AT,
    HOVERS_AT,
    Pinch,
    read_pinch,
    target_of,
)
from handspace.interaction.scene import Scene, SceneObject
from handspace.interaction.view import Cursor

GRACE_S = 0.3
"""A hand that has been gone this long is forgotten, and lets go."""
ARM_REACH_M = 0.9
_CONFIRM_S = 0.12  # fingers brush past each other on the way to other shapes
_FRESH_S = 0.5  # an older pinch that drifts onto an object takes nothing
_OPENING_S = 0.2
_BUSY_AFTER_S = 0.4
_SETTLE_S = 0.2  # smoothed joints trail a jump of the world


class Grabber:
    def __init__(self, settings: GrabSettings) -> None:
        self.serial = 0
        """Counts grabs, to tell their undo steps apart."""
        self.cursors: tuple[Cursor, ...] = ()
        self.busy_hands: frozenset[int] = frozenset()
        self._settings = settings
        self._pinches: dict[int, Pinch] = {}
        self._arrived_s: dict[int, float] = {}
        self._busy_until_s: dict[int, float] = {}
        self._spent: deque[tuple[int, float | None]] = deque(maxlen=8)
        self._hold: Hold | None = None
        self._last_firm: tuple[float, SceneObject] | None = None
        self._newest_s = self._trust_from_s = -np.inf

    @property
    def held_id(self) -> int | None:
        return None if self._hold is None else self._hold.item.id

    def see(
        self,
        hands: HandsInFrame | None,
        time_s: float,
        eye: Array,
        mirrored: bool,
        fists: Collection[int],
    ) -> None:
        """`hands` may be older than `time_s`, and the same as last time."""
        if self._settings.enabled and hands is not None and hands.time_s > self._newest_s:
            self._newest_s = hands.time_s
            for hand in hands.hands:
                distance_m = np.linalg.norm(hand.joints_in_camera_m[WRIST])
                if hand.distance_measured and distance_m > ARM_REACH_M and not mirrored:
                    continue
                pinch = self._pinches.get(hand.track_id)
                if hands.time_s >= self._trust_from_s:
                    is_fist = hand.track_id in fists
                    pinch = read_pinch(hand, hands.time_s, eye, mirrored, pinch, is_fist)
                if pinch is not None:
                    self._pinches[hand.track_id], self._arrived_s[hand.track_id] = pinch, time_s
        self._arrived_s = {i: s for i, s in self._arrived_s.items() if time_s - s <= GRACE_S}
        self._pinches = {i: self._pinches[i] for i in self._arrived_s}

    def step(
        self, scene: Scene, time_s: float, eye: Array, up: Array, may_start: bool
    ) -> SceneObject | None:
        """The object that the hands take or move. A locked one comes back as it is, not held."""
        targets = {
            i: target_of(pinch, scene, eye)
            for i, pinch in self._pinches.items()
            if pinch.gap < HOVERS_AT and not self._holds(i)
        }
        if self._hold is not None:
            item = self._carry(self._hold, scene, eye, up)
        else:
            item = self._start(targets, eye) if may_start else None
        self._publish(targets, time_s)
        return item

    def let_go(self) -> None:
        self._hold = self._last_firm = None

    def shift_world(self, new_from_old_at: Callable[[Array], Pose], time_s: float) -> None:
        """The world's axes moved, and the hands and what they hold go along."""
        before = self._pinches
        self._pinches = {i: p.transformed(new_from_old_at(p.point)) for i, p in before.items()}
        if any(np.linalg.norm(p.point - before[i].point) > 0.01 for i, p in self._pinches.items()):
            self._trust_from_s = time_s + _SETTLE_S
        if self._hold is not None:
            self._hold = self._hold.transformed(new_from_old_at(np.array(self._hold.item.position)))
        self._last_firm = None

    def _holds(self, track_id: int) -> bool:
        return self._hold is not None and track_id in self._hold.pinches

    def _fresh_pinches(self) -> dict[int, Pinch]:
        return {
            i: pinch
            for i, pinch in self._pinches.items()
            if pinch.closed_s is not None
            and pinch.gap < CLOSES_AT
            and _CONFIRM_S <= pinch.time_s - pinch.closed_s <= _FRESH_S
            and (i, pinch.closed_s) not in self._spent
        }

    def _take(self, item: SceneObject, pinches: dict[int, Pinch], eye: Array) -> None:
        self._spent.extend((i, pinch.closed_s) for i, pinch in pinches.items())
        self._hold = None if item.locked else Hold.take(item, pinches, eye)
        self._last_firm = None

    def _start(self, targets: dict[int, SceneObject | None], eye: Array) -> SceneObject | None:
        for track_id, pinch in self._fresh_pinches().items():
            if (item := targets.get(track_id)) is not None:
                self.serial += 1
                self._take(item, {track_id: pinch}, eye)
                return item
        return None

    def _carry(self, hold: Hold, scene: Scene, eye: Array, up: Array) -> SceneObject | None:
        item = scene.find(hold.item.id)
        if item is None or item.locked:
            self.let_go()
            return None
        holding = {
            i: self._pinches[i]
            for i, then in hold.pinches.items()
            if i in self._pinches and self._pinches[i].closed_s == then.closed_s
        }
        if not holding:
            # Parting fingers drag the pinch point with them; that last nudge is taken back.
            firm_s, firm = self._last_firm or (-np.inf, item)
            self.let_go()
            return firm if self._newest_s - firm_s <= _OPENING_S else item
        if len(holding) == 1:
            holding |= dict(list(self._fresh_pinches().items())[:1])
        if holding.keys() != hold.pinches.keys():
            self._take(item, holding, eye)
            return item
        if len({pinch.time_s for pinch in holding.values()}) > 1:
            return item  # One of two hands is out of sight; the other alone must not move it.
        item = replace(hold.carried(holding, eye, up, self._settings), bouncing=item.bouncing)
        if all(pinch.gap < CLOSES_AT for pinch in holding.values()):
            self._last_firm = (self._newest_s, item)
        return item

    def _publish(self, targets: dict[int, SceneObject | None], time_s: float) -> None:
        cursors = []
        for track_id, pinch in self._pinches.items():
            target, holds = targets.get(track_id), self._holds(track_id)
            if holds or target is not None:
                closure = np.interp(pinch.gap, (CLOSES_AT, HOVERS_AT), (1, 0))
                target_id = target.id if target is not None and not holds else self.held_id
                cursors.append(Cursor(pinch.point, target_id, float(closure), holds))
                if pinch.closed_s is not None and pinch.time_s - pinch.closed_s >= _CONFIRM_S:
                    self._busy_until_s[track_id] = time_s + _BUSY_AFTER_S
        self._busy_until_s = {i: s for i, s in self._busy_until_s.items() if s > time_s}
        self.cursors, self.busy_hands = tuple(cursors), frozenset(self._busy_until_s)
