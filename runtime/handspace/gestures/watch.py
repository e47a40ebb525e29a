"""One hand's recent past: what shape it has been in, and how it has moved."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from handspace.geometry import Array, Camera, Pose, unit
from handspace.gestures.classifier import Posture
from handspace.gestures.forms import Form, View
from handspace.hands.hand import INDEX, MIDDLE, PALM, THUMB, WRIST, Hand, palm_size

_UNMEASURED_DEPTH_DOUBT = 0.6
"""The share of motion along the line of sight that a hand's speed then leaves out."""
_HISTORY_S = 1.2
_STEADYING_S = 0.05
_SPEED_WINDOW_S = 0.12
_GLANCE_S = 0.065
_NECK_STEADYING_S = 0.1
_LOWER_PALMS, _HANGING_PALMS = 1.3, 0.5
_NEGLIGIBLE_CHANCE = 0.05
_NECK_IN_CAMERA_M = np.array([0.0, 0.07, -0.11])
_WALKING_M_S = (0.1, 0.2)
_THUMB_CONE = np.cos(np.radians([55, 40]))
# Strokes come from the wrist as well as the arm, so the finger counts beside its knuckles.
POINTER = [INDEX[0], MIDDLE[0], INDEX[1], INDEX[3]]


@dataclass(frozen=True, eq=False)
class Place:
    """Where a hand was, measured in each of the ways that tell a stroke from other motion."""

    time_s: float
    travel_m: Array
    """The sum of the hand's own motion in the world, without what walking gave it."""
    in_camera_m: Array
    palm_in_world_m: Array
    palm_travel_m: Array


class Watch:
    """Has a hand, and so a place, from its first `update` on."""

    hand: Hand
    ray: Array
    """From the camera toward the hand, in the world."""
    speed_m_s: float

    def __init__(self, time_s: float) -> None:
        self.first_seen_s = time_s
        self.places: deque[Place] = deque()
        self.posture = Posture({}, 0.0)
        self._thumb_down = 0.0
        self._neck_velocity = np.zeros(3)
        self._pointer: Array = np.zeros(3)
        self._neck: Array = np.zeros(3)

    @property
    def place(self) -> Place:
        return self.places[-1]

    def update(
        self, hand: Hand, posture: Posture, time_s: float, world_from_camera: Pose, down: Array
    ) -> None:
        """`down` is the wearer's, in the camera's axes."""
        pointer = hand.joints_in_world_m[POINTER].mean(axis=0)
        neck = world_from_camera[:3, 3] + world_from_camera[:3, :3] @ _NECK_IN_CAMERA_M
        if not hand.distance_measured and not world_from_camera[:3, 3].any():
            neck = np.zeros(3)  # only the camera's rotation is known
        if self.places:
            step_s = max(time_s - self.place.time_s, 1e-3)
            own_step = self._own(pointer - self._pointer, neck - self._neck, step_s)
            travel = self.place.travel_m + own_step
            self.posture = _blend(self.posture, posture, 1 - math.exp(-step_s / _STEADYING_S))
        else:
            travel, self.posture = np.zeros(3), posture
        self.hand, self._pointer, self._neck = hand, pointer, neck
        self._thumb_down = float(unit(_thumb_in_picture(hand)) @ unit(down[:2]))
        in_camera = hand.joints_in_camera_m[POINTER].mean(axis=0)
        palm = hand.joints_in_world_m[list(PALM)].mean(axis=0)
        self.places.append(Place(time_s, travel, in_camera, palm, travel + palm - pointer))
        while time_s - self.places[0].time_s > _HISTORY_S:
            self.places.popleft()
        self.ray = world_from_camera[:3, :3] @ unit(in_camera)
        self.speed_m_s = self.moved_m(_SPEED_WINDOW_S) / _SPEED_WINDOW_S

    def ago(self, seconds: float) -> Place:
        """The newest place that is at least that old, or else the oldest."""
        then_s = self.place.time_s - seconds + 1e-3
        return next((p for p in reversed(self.places) if p.time_s <= then_s), self.places[0])

    def moved_m(self, seconds: float) -> float:
        """Over the last `seconds`. Distance judged from size wobbles, so it counts for less."""
        before = self.ago(seconds)
        step = self.place.travel_m - before.travel_m
        if not self.hand.distance_measured:
            step = step - _UNMEASURED_DEPTH_DOUBT * self.ray * (step @ self.ray)
        elapsed_s = self.place.time_s - before.time_s
        return math.hypot(*step) * seconds / elapsed_s if elapsed_s else 0.0

    def rested(self, seconds_ago: float) -> bool:
        """Whether it had been still for a moment then."""
        before, then = self.ago(seconds_ago + 0.2), self.ago(seconds_ago)
        moved_m = math.hypot(*(then.palm_travel_m - before.palm_travel_m))
        return then.time_s - before.time_s > 0.15 and moved_m < 0.012

    def stays_in_view(self, seconds: float, camera: Camera) -> bool:
        """If it goes on as it does now, gathering speed included."""
        recent, earlier = self._velocity(0, _GLANCE_S), self._velocity(_GLANCE_S, 2 * _GLANCE_S)
        gain = (recent - earlier) / _GLANCE_S * seconds / 2
        return self._is_in_view(seconds * (recent + gain * (gain @ recent > 0)), camera)

    def was_in_view(self, seconds_ago: float, camera: Camera) -> bool:
        """If it has moved as it does now."""
        return self._is_in_view(-seconds_ago * self._velocity(0, _GLANCE_S), camera)

    def _velocity(self, until_ago_s: float, since_ago_s: float) -> Array:
        before, after = self.ago(since_ago_s), self.ago(until_ago_s)
        return (after.in_camera_m - before.in_camera_m) / max(after.time_s - before.time_s, 1e-3)

    def _is_in_view(self, shift_m: Array, camera: Camera) -> bool:
        knuckle = self.hand.joints_in_camera_m[INDEX[0]] + shift_m
        x, y = camera.project(knuckle)
        return bool(knuckle[2] > 0.1 and 0 <= x < camera.width and 0 <= y < camera.height)

    def is_raised_beside(self, other: "Watch") -> bool:
        """Held up at the other hand's height, not hanging or resting below it."""
        mine, theirs = self.hand.landmarks, other.hand.landmarks
        below = (mine[MIDDLE[0], 1] - theirs[MIDDLE[0], 1]) / palm_size(theirs)
        hanging = mine[MIDDLE[0], 1] - mine[WRIST, 1] > _HANGING_PALMS * palm_size(mine)
        return bool(below < _LOWER_PALMS and not hanging)

    def fit(self, form: Form, slot: int, view: View) -> float:
        chance = sum(self.posture.shapes.get(shape, 0.0) for shape in form.hands[slot])
        if chance < _NEGLIGIBLE_CHANCE:
            return 0.0
        if view is not View.ANY:
            chance *= self.posture.palm if view is View.PALM else 1 - self.posture.palm
        if form.thumb is not None:
            chance *= np.interp(self._thumb_down * form.thumb.value[1], _THUMB_CONE, (0, 1))
        return chance

    def _own(self, hand_step: Array, neck_step: Array, step_s: float) -> Array:
        """A walker carries their hands; someone who leans may or may not."""
        share = 1 - math.exp(-step_s / _NECK_STEADYING_S)
        self._neck_velocity += share * (neck_step / step_s - self._neck_velocity)
        followed = (hand_step @ neck_step) / (neck_step @ neck_step + 1e-12)
        walking = np.interp(math.hypot(*self._neck_velocity), _WALKING_M_S, (0, 1))
        return hand_step - min(max(followed, walking), 1.0) * neck_step


def fit(form: Form, watches: Sequence[Watch], view: View | None = None) -> float:
    """How well these hands, as many as the form has and in any order, make it: 0 to 1."""
    return max(
        min(watch.fit(form, slot, view or form.view) for slot, watch in enumerate(order))
        for order in permutations(watches)
    )


def _blend(old: Posture, new: Posture, share: float) -> Posture:
    shapes = {
        name: old.shapes[name] + share * (p - old.shapes[name]) for name, p in new.shapes.items()
    }
    return Posture(shapes, old.palm + share * (new.palm - old.palm))


def _thumb_in_picture(hand: Hand) -> Array:
    return hand.landmarks[THUMB[3], :2] - hand.landmarks[THUMB[1], :2]
