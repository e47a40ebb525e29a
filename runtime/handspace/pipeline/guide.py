"""A guided recording: the gestures are prompted in random order, and labelled by the prompts."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from handspace.dataset.labels import LabelSpan
from handspace.gestures.vocabulary import GESTURES, Gesture, Kind
from handspace.interaction.commands import label

READY_S, ACT_S, REST_S = 3.0, 1.2, 1.3
REACTION_S = 0.25
"""People follow a cue about this much later, so the labels do too."""
_LONGEST_STEP_S = 1.0


@dataclass(frozen=True)
class Prompt:
    text: str
    lesson: tuple[Gesture, float] | None = None
    """For the animated coach."""
    label: LabelSpan | None = None


class Guide:
    """Runs on the frames' own times, and stands still while the camera is away."""

    def __init__(self, gestures: Sequence[Gesture] = GESTURES, seed: int | None = None) -> None:
        self.order = random.Random(seed).sample(gestures, len(gestures))
        self.done = 0
        """How many gestures have been prompted to their end."""
        self.on_prompt: Callable[[Gesture, float], object] = lambda *_: None
        """Told each gesture as it is announced, and the time at which its label will start."""
        self._time_s: float | None = None
        self._elapsed_s = 0.0
        self._announced = 0
        self._acting_since_s: float | None = None

    @property
    def finished(self) -> bool:
        return self.done == len(self.order)

    def step(self, time_s: float) -> Prompt:
        if self._time_s is not None:
            self._elapsed_s += min(time_s - self._time_s, _LONGEST_STEP_S)
        self._time_s = time_s
        if not self.finished and self._elapsed_s >= READY_S + self._act_s + REST_S:
            self.done, self._elapsed_s, self._acting_since_s = self.done + 1, 0.0, None
        if self.finished:
            return Prompt("That was all")
        gesture, acted_s = self.order[self.done], self._elapsed_s - READY_S
        if self._announced == self.done:
            self._announced += 1
            self.on_prompt(gesture, time_s + READY_S + REACTION_S)
        span = None
        if 0 <= acted_s - REACTION_S <= self._act_s:
            self._acting_since_s = self._acting_since_s or time_s
            span = LabelSpan(gesture.number, self._acting_since_s, time_s)
        lesson = (gesture, self._elapsed_s) if acted_s < self._act_s else None
        return Prompt(self._text(gesture, acted_s), lesson, span)

    @property
    def _act_s(self) -> float:
        return max(ACT_S, self.order[self.done].hold_s + 0.5)

    def _text(self, gesture: Gesture, acted_s: float) -> str:
        if acted_s >= self._act_s:
            return "Relax your hands"
        is_sign = gesture.kind is Kind.SIGN
        cue = "HOLD IT" if is_sign else "MOVE NOW"
        if acted_s < 0:
            cue = f"Make the shape, and {'hold' if is_sign else 'move'} in {math.ceil(-acted_s)}"
        return f"{self.done + 1}/{len(self.order)}  {label(gesture.name)}: {gesture.how}. {cue}"
