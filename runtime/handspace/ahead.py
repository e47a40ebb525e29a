"""Work that runs on other threads a few steps before it is needed, with the same results."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_STEPS_AHEAD = 3


def started_ahead(
    jobs: Iterable[Callable[[], T]], name: str, threads: int
) -> Generator[Future[T], None, None]:
    """Independent jobs, side by side, in their order."""
    with ThreadPoolExecutor(threads, name) as workers:
        started: deque[Future[T]] = deque()
        try:
            for job in jobs:
                started.append(workers.submit(job))
                if len(started) > threads:
                    yield started.popleft()
            while started:
                yield started.popleft()
        finally:
            workers.shutdown(cancel_futures=True)


def ahead(items: Generator[T, None, None], name: str) -> Generator[T, None, None]:
    """The same items, and the same error, from a generator that runs on one other thread."""
    with ThreadPoolExecutor(1, name) as worker:
        coming = deque(worker.submit(next, items, None) for _ in range(_STEPS_AHEAD))
        try:
            while (item := coming.popleft().result()) is not None:
                coming.append(worker.submit(next, items, None))
                yield item
        finally:
            for step in coming:
                step.cancel()
            worker.submit(items.close)  # there, since a source may hold that thread's GL context
