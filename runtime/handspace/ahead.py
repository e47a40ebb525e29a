"""Work that runs on other threads a few steps before it is needed, with the same results."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import psutil

T = TypeVar("T")
_STEPS_AHEAD = 3
MAX_THREADS = 4  # more would only queue for the interpreter's lock


def usable_cores() -> int:
    allowed = psutil.Process().cpu_affinity() if sys.platform != "darwin" else None
    return len(allowed) if allowed else psutil.cpu_count() or 1


def started_ahead(
    jobs: Iterable[Callable[[], T]], name: str, max_threads: int = MAX_THREADS
) -> Generator[Future[T], None, None]:
    """Independent jobs, side by side, in their order."""
    threads = min(usable_cores(), max_threads)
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
