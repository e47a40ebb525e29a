"""Every frame through every stage, overlapped for speed, with the same results on every run."""

import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TypeVar

from handspace.frame import Frame
from handspace.pipeline.perception import Perception, Seen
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


def locate_all(frames: Iterable[Frame], perception: Perception) -> Generator[Located, None, None]:
    """Recognition is left to the caller, whose last frame says which hands hold an object."""
    with ExitStack() as threads:

        def ahead(items: Iterable[T], name: str) -> Iterator[T]:
            return threads.enter_context(closing(_ahead(iter(items), name)))

        arrived = ahead(((frame, time.monotonic()) for frame in frames), "capture")
        seen = ahead(((f, perception.see(f), at_s) for f, at_s in arrived), "hands")
        yield from ahead(
            (Located(f, s, perception.locate(f, s.mask), at_s) for f, s, at_s in seen), "tracking"
        )


def until(frames: Iterable[Frame], seconds: float | None) -> Iterator[Frame]:
    first_s = None
    for frame in frames:
        first_s = frame.time_s if first_s is None else first_s
        if seconds is not None and frame.time_s - first_s >= seconds - 1e-6:
            return
        yield frame


def _ahead(items: Iterator[T], name: str) -> Generator[T, None, None]:
    """The same items, and the same error, made a few steps early on another thread."""
    worker = ThreadPoolExecutor(1, name)
    try:
        coming = [worker.submit(next, items, None) for _ in range(_FRAMES_AHEAD)]
        while (item := coming.pop(0).result()) is not None:
            coming.append(worker.submit(next, items, None))
            yield item
    finally:
        worker.shutdown(cancel_futures=True)
