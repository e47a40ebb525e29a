"""A seeded wearer who performs a script. This is the joint-level simulator: it needs no GL."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Protocol

import numpy as np

from handspace.errors import HandspaceError
from handspace.geometry import Pose
from handspace.gestures.vocabulary import BY_NAME, BY_NUMBER, NO_GESTURE, Kind
from handspace.hands.hand import Side
from handspace.simulator.acting import Span, perform
from handspace.simulator.anatomy import HandPose
from handspace.simulator.body import Body, Style
from handspace.simulator.idling import idle

IDLE_SECONDS = 30.0


@dataclass(frozen=True, eq=False)
class Moment:
    time_s: float
    world_from_camera: Pose
    hands: tuple[HandPose, ...]
    """Left, then right. A hand that is not in use hangs out of view."""
    label: int


class Performer(Protocol):
    @property
    def duration_s(self) -> float:
        """Infinite for one that never stops."""

    def at(self, time_s: float) -> Moment: ...


def parse_script(text: str) -> tuple[int, ...]:
    """`all`, `idle`, or classes by number or name with commas between. 0 is a spell of idling."""
    words = text.lower().replace(",", " ").split()
    if words == ["all"]:
        return tuple(BY_NUMBER)
    if words == ["idle"]:
        return ()
    known = {str(n): n for n in (NO_GESTURE, *BY_NUMBER)} | {"idle": NO_GESTURE}
    known |= {name: gesture.number for name, gesture in BY_NAME.items()}
    for word in words or [text]:
        if word not in known:
            raise HandspaceError(
                f"{word!r} is not a gesture; a script is all, idle, or classes from 1 to "
                f"{len(BY_NUMBER)} such as 1,7,22"
            )
    return tuple(known[word] for word in words)


def label_at(spans: Sequence[Span], time_s: float) -> int:
    begun = bisect_right(spans, time_s, key=lambda span: span.start_s)
    return spans[begun - 1].number if begun and time_s <= spans[begun - 1].end_s else NO_GESTURE


def _plain_from_s(span: Span) -> float:
    gesture = BY_NUMBER[span.number]
    return span.due_s + (gesture.hold_s if gesture.kind is Kind.SIGN else 0.0)


def frame_count(duration_s: float, fps: float) -> int | None:
    return max(math.ceil(duration_s * fps - 1e-6), 1) if math.isfinite(duration_s) else None


def frame_times(duration_s: float, fps: float) -> Iterator[float]:
    return (index / fps for index in islice(count(), frame_count(duration_s, fps)))


class Wearer:
    """Performs `script` once. With `seconds` it is cut short there, or followed by idling.

    `style` defaults to `Style.sample(seed)`; change one trait with `dataclasses.replace`.
    """

    def __init__(
        self,
        seed: int,
        script: str | Sequence[int] = "all",
        seconds: float | None = None,
        style: Style | None = None,
    ) -> None:
        numbers = parse_script(script) if isinstance(script, str) else tuple(script)
        self.seed, self.style = seed, style or Style.sample(seed)
        self._rng = np.random.default_rng([seed, 2])
        self._body = Body(self.style, self._rng)
        self.spans: list[Span] = []
        self.turn_ends_s: list[float] = []
        """When each step of the script is over and the next begins."""
        if seconds is None and not numbers:
            seconds = IDLE_SECONDS
        limit_s = math.inf if seconds is None else seconds

        time_s = 0.3
        for number in numbers:
            if time_s < limit_s:
                time_s = self._act(number, time_s)
                self.turn_ends_s.append(time_s)
        for arm in self._body.arms.values():
            arm.lower(time_s, 0.6)
        time_s += 0.7
        self.duration_s = time_s if seconds is None else seconds
        while time_s < self.duration_s:
            time_s = self._act(NO_GESTURE, time_s)
        # One that is cut off before anyone could tell what it is would be scored as a miss.
        self.spans = [span for span in self.spans if _plain_from_s(span) < self.duration_s]

    def at(self, time_s: float) -> Moment:
        return Moment(time_s, *self._body.at(time_s), label_at(self.spans, time_s))

    def moments(self, fps: float = 30.0) -> Iterator[Moment]:
        return map(self.at, frame_times(self.duration_s, fps))

    def _act(self, number: int, start_s: float) -> float:
        body, style, rng = self._body, self.style, self._rng
        if style.walking:
            start_s = body.face_open_floor(start_s, rng)
        end_s = idle(body, start_s, rng) if number == NO_GESTURE else self._gesture(number, start_s)
        if style.walking:
            body.walk(start_s, end_s, rng.uniform(0.25, 0.55))
        elif number != NO_GESTURE and rng.random() < 0.5 * (style.head_motion - 0.3):
            end_s = body.face(end_s, body.heading.goal[0] + rng.uniform(-40, 40))
        return end_s

    def _gesture(self, number: int, start_s: float) -> float:
        body, style, rng = self._body, self.style, self._rng
        side = style.dominant if rng.random() < 0.8 else Side(rng.choice(list(Side)))
        span, end_s = perform(body, BY_NUMBER[number], side, start_s, rng)
        self.spans.append(span)
        # The head turns a little in the middle of the gesture, while the hands carry on.
        body.look.move(start_s, 0.6, (0, 0))
        glance = rng.uniform((-3.5, -1), (3.5, 1)) * style.head_motion
        body.look.move(rng.uniform(start_s + 0.6, span.end_s), 0.6, glance)
        if rng.random() < 0.65:
            for arm in body.arms.values():
                arm.lower(end_s - 0.1, 0.65 / style.tempo)
            end_s += 0.5 / style.tempo
        return end_s + rng.uniform(0.15, 0.5)
