"""Every frame through every stage, overlapped for speed, with the same results on every run."""

import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from handspace.ahead import ahead
from handspace.frame import Frame
from handspace.gestures.events import GestureEvent
from handspace.pipeline.perception import Perception, Seen
from handspace.pipeline.update import Update
from handspace.tracking.estimate import PoseEstimate


@dataclass(frozen=True, eq=False)
class Located:
    frame: Frame
    seen: Seen
    pose: PoseEstimate
    arrived_s: float
    """By `time.monotonic`."""


class ReplayFeed:
    def __init__(self, frames: Iterable[Frame], perception: Perception, watched: bool) -> None:
        """A replay that is `watched` never runs faster than the camera did."""
        self.frames = 0
        self._source, self._perception, self._watched = frames, perception, watched
        self._busy_hands: frozenset[int] = frozenset()

    def updates(self) -> Generator[Update, None, None]:
        lag_s = -float("inf")
        with closing(locate_all(self._source, self._perception)) as stream:
            for at in stream:
                got = self._perception.recognise(at.frame, at.seen, at.pose, self._busy_hands)
                if self._watched:
                    time.sleep(min(max(at.frame.time_s + lag_s - time.monotonic(), 0), 1))
                    lag_s = time.monotonic() - at.frame.time_s
                self.frames += 1
                yield Update(
                    at.frame,
                    at.pose,
                    at.arrived_s,
                    [at.pose],
                    got.hands,
                    got.events,
                    got.forming,
                    got.fists,
                )

    def applied(self, update: Update, busy_hands: frozenset[int]) -> None:
        self._busy_hands = busy_hands

    def leftovers(self) -> tuple[Sequence[PoseEstimate], Sequence[GestureEvent]]:
        return (), ()


def locate_all(frames: Iterable[Frame], perception: Perception) -> Generator[Located, None, None]:
    """Recognition is left to the caller, whose last frame says which hands hold an object."""
    with closing(ahead(_arrivals(frames), "capture")) as arrived:
        seeing = ((frame, perception.see(frame), at_s) for frame, at_s in arrived)
        with closing(ahead(seeing, "hands")) as seen:
            locating = (Located(f, s, perception.locate(f, s.mask), at_s) for f, s, at_s in seen)
            yield from ahead(locating, "tracking")


def until(frames: Iterable[Frame], seconds: float | None) -> Generator[Frame, None, None]:
    first_s = None
    for frame in frames:
        first_s = frame.time_s if first_s is None else first_s
        if seconds is not None and frame.time_s - first_s >= seconds - 1e-6:
            return
        yield frame


def _arrivals(frames: Iterable[Frame]) -> Generator[tuple[Frame, float], None, None]:
    try:
        for frame in frames:
            yield frame, time.monotonic()
    finally:
        if isinstance(frames, Generator):
            frames.close()
