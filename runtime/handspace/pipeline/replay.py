"""Every frame through every stage, overlapped for speed, with the same results on every run."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TypeVar

from handspace.frame import Frame
from handspace.gestures.events import GestureEvent
from handspace.pipeline.perception import Perception, Seen
from handspace.pipeline.update import Update
from handspace.tracking.estimate import PoseEstimate

T = TypeVar("T")
_FRAMES_AHEAD = 3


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
    with ExitStack() as threads:

        def ahead(items: Generator[T, None, None], name: str) -> Iterator[T]:
            return threads.enter_context(closing(_ahead(items, name)))

        arrived = ahead(_arrivals(frames), "capture")
        seen = ahead(((f, perception.see(f), at_s) for f, at_s in arrived), "hands")
        yield from ahead(
            (Located(f, s, perception.locate(f, s.mask), at_s) for f, s, at_s in seen), "tracking"
        )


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


def _ahead(items: Generator[T, None, None], name: str) -> Generator[T, None, None]:
    """The same items, and the same error, made a few steps early on another thread."""
    with ThreadPoolExecutor(1, name) as worker:
        coming = [worker.submit(next, items, None) for _ in range(_FRAMES_AHEAD)]
        try:
            while (item := coming.pop(0).result()) is not None:
                coming.append(worker.submit(next, items, None))
                yield item
        finally:
            for step in coming:
                step.cancel()
            worker.submit(items.close)  # there, since a source may hold that thread's GL context
