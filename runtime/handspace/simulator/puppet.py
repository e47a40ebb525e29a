"""A wearer whom a person drives with the keyboard and mouse."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from handspace.geometry import transform
from handspace.gestures.vocabulary import BY_NUMBER, Shape
from handspace.hands.hand import Side
from handspace.simulator.acting import Span, perform
from handspace.simulator.anatomy import X, Y, turn
from handspace.simulator.body import FREE_RADIUS_M, Body, Style, outward, zed_mini
from handspace.simulator.shapes import Chore, aim_thumb, sample_chore, sample_shape, toward_eyes
from handspace.simulator.wearer import Moment, label_at

CONTROLS = {
    "mouse, wheel": "move the hand, and push it away or pull it in",
    "left button": "pinch",
    "right button": "point while held, so that dragging is a stroke",
    "q, e": "previous or next hand shape",
    "f": "turn the hand over",
    "b": "one hand, both or none",
    "w, a, s, d": "walk",
    "arrows": "look around",
    "1 to 40, Enter": "perform that gesture",
}

_WALKS = {"w": (0, 0, 1), "s": (0, 0, -1), "a": (-1, 0, 0), "d": (1, 0, 0)}
_LOOKS = {"Right": (1, 0), "Left": (-1, 0), "Down": (0, 1), "Up": (0, -1)}
_WALK_M_S, _LOOK_DEG_S, _MOST_PITCH_DEG = 0.7, 50.0, 40.0
_PALM_DEG, _BACK_DEG = np.array([8, 10, 0]), np.array([12, 22, 165])
_WORKING_DEG = np.array([20, 30, 130])  # the camera sees a pinch from the side
_FOLLOW_S, _CHANGE_S = 0.1, 0.3


class Puppet:
    """A `Performer`, to be asked for rising times. Any thread may call the four input methods.

    Keys are named by their lower-case character, or are Left, Right, Up, Down, Enter, Backspace,
    MouseLeft and MouseRight.
    """

    duration_s = math.inf

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng([seed, 7])
        self._body = Body(Style(head_motion=0.1), self._rng)
        self._inputs: deque[Callable[[], None]] = deque()
        self._held: set[str] = set()
        self._pointer, self._distance_m = np.array([0.7, 0.65]), 0.42
        self._shape, self._palm, self._hands, self._typed = Shape.OTHER, False, 1, ""
        self._time_s = self._busy_until_s = self._settling_until_s = 0.0
        self._shown: tuple[Shape | Chore, bool, int] | None = None
        self._attitude_deg = _BACK_DEG
        self.spans: list[Span] = []

    @property
    def status(self) -> str:
        """One line for the person who drives."""
        if typed := self._typed:
            if gesture := BY_NUMBER.get(int(typed)):
                return f"{typed}: Enter performs {gesture.name}"
            return f"{typed}: no such gesture"
        if self.spans and self._time_s < self._busy_until_s:
            gesture = BY_NUMBER[self.spans[-1].number]
            return f"{gesture.name}: {gesture.how}"
        shape = "relaxed" if self._shape is Shape.OTHER else self._shape
        return f"Hand: {shape}, {'palm' if self._palm else 'back'} toward you"

    def press(self, key: str) -> None:
        self._inputs.append(partial(self._press, key))

    def release(self, key: str) -> None:
        self._inputs.append(partial(self._held.discard, key))

    def point(self, across: float, down: float) -> None:
        """The pointer, from 0 to 1 across and down the picture."""
        self._pointer = np.clip([across, down], -0.2, 1.2)

    def scroll(self, notches: float) -> None:
        self._distance_m = min(max(self._distance_m + 0.02 * notches, 0.26), 0.62)

    def at(self, time_s: float) -> Moment:
        elapsed_s, self._time_s = min(time_s - self._time_s, 0.25), time_s
        self._body.forget_before(time_s)  # a driven hand makes a new move on every frame
        while self._inputs:
            self._inputs.popleft()()
        if time_s >= self._busy_until_s:
            self._move_head(elapsed_s)
            self._move_hands()
        return Moment(time_s, *self._body.at(time_s), label_at(self.spans, time_s))

    def _press(self, key: str) -> None:
        self._held.add(key)
        if key.isdecimal():
            self._typed = (self._typed + key)[-2:]
        elif key in ("q", "e"):
            shapes, step = list(Shape), 1 if key == "e" else -1
            self._shape = shapes[(shapes.index(self._shape) + step) % len(shapes)]
        elif key == "f":
            self._palm = not self._palm
        elif key == "b":
            self._hands = (self._hands + 1) % 3
        elif key in ("Enter", "Backspace"):
            number, self._typed = int(self._typed or 0), ""
            if key == "Enter" and number in BY_NUMBER:
                start_s = max(self._time_s, self._busy_until_s)
                self._body.look.move(start_s, 0.5, (0, 0))
                span, self._busy_until_s = perform(
                    self._body, BY_NUMBER[number], Side.RIGHT, start_s, self._rng
                )
                self.spans.append(span)
                self._shown = None

    def _move_head(self, elapsed_s: float) -> None:
        body, now_s = self._body, self._time_s
        if looks := [_LOOKS[key] for key in self._held & _LOOKS.keys()]:
            right, down = np.sum(looks, axis=0) * _LOOK_DEG_S * elapsed_s
            body.heading.move(now_s, _FOLLOW_S, body.heading.goal + right)
            pitch = np.clip(body.look.goal[1] + down, -_MOST_PITCH_DEG, _MOST_PITCH_DEG)
            body.look.move(now_s, _FOLLOW_S, (0, pitch))
        if walks := [_WALKS[key] for key in self._held & _WALKS.keys()]:
            step = turn(Y, body.heading.goal[0]) @ np.sum(walks, axis=0) * _WALK_M_S * elapsed_s
            goal = body.position.goal + step
            goal /= max(1.0, float(np.linalg.norm(goal)) / FREE_RADIUS_M)
            body.position.move(now_s, _FOLLOW_S, goal)

    def _move_hands(self) -> None:
        body, now_s = self._body, self._time_s
        grip = Chore.RELAXED if self._shape is Shape.OTHER else self._shape
        shown: tuple[Shape | Chore, bool, int] = (grip, self._palm, self._hands)
        if "MouseLeft" in self._held:
            shown = (Chore.PINCHING, False, self._hands)
        elif "MouseRight" in self._held and self._shape is Shape.OTHER:
            shown = (Shape.ONE, False, self._hands)
        if shown != self._shown:
            self._shown, self._settling_until_s = shown, now_s + _CHANGE_S
            self._form(*shown[:2])

        camera, pitch_deg = zed_mini(), body.look.goal[1]
        place = camera.unproject(self._pointer * (camera.width, camera.height), self._distance_m)
        if self._hands == 2:
            place[X] = max(abs(place[X]), 0.08)
        attitude = toward_eyes(self._attitude_deg + np.array([0, pitch_deg, 0]), place)
        place = transform(body.on_neck(turn(X, -pitch_deg - body.style.gaze_down_deg)), place)
        duration_s = max(_FOLLOW_S, self._settling_until_s - now_s)
        for order, side in enumerate((Side.RIGHT, Side.LEFT)):
            arm, goal = body.arms[side], place * outward(side)
            if order >= self._hands:
                if not arm.resting:
                    arm.lower(now_s, 0.5)
            elif not (
                np.allclose(goal, arm.place.goal) and np.allclose(attitude, arm.attitude.goal)
            ):
                arm.place.move(now_s, duration_s, goal)
                arm.attitude.move(now_s, duration_s, attitude)

    def _form(self, grip: Shape | Chore, palm: bool) -> None:
        build, rng = self._body.style.build, self._rng
        self._attitude_deg = _PALM_DEG if palm else _BACK_DEG
        if isinstance(grip, Chore):
            angles = sample_chore(grip, build, rng)
            self._attitude_deg = _PALM_DEG if palm else _WORKING_DEG
        else:
            angles = sample_shape(grip, build, rng, sloppiness=0)
        if grip is Shape.THUMB:
            self._attitude_deg = aim_thumb(angles, build, up=palm, rng=rng)
        for arm in self._body.arms.values():
            arm.fingers.move(self._time_s, 0.15, angles)
