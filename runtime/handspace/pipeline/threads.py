"""Threads that hand on only their newest value, and fail together."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import cv2
from threadpoolctl import threadpool_limits

T = TypeVar("T")
_SWITCH_INTERVAL_S = 0.0005


class Slot(Generic[T]):
    """Holds the newest value for one reader."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._value: T | None = None
        self._closed = False

    def put(self, value: T) -> None:
        with self._changed:
            self._value = value
            self._changed.notify()

    def close(self) -> None:
        """No more values will come."""
        with self._changed:
            self._closed = True
            self._changed.notify()

    def take(self, timeout_s: float | None = None) -> T | None:
        """None when the time is up, or when the slot is exhausted."""
        with self._changed:
            self._changed.wait_for(lambda: self._value is not None or self._closed, timeout_s)
            value, self._value = self._value, None
            return value

    @property
    def exhausted(self) -> bool:
        return self._closed and self._value is None

    def __iter__(self) -> Iterator[T]:
        while (value := self.take()) is not None:
            yield value


class Crew:
    def __init__(self) -> None:
        self._error: BaseException | None = None

    def start(
        self, name: str, work: Callable[[], None], *then: Callable[[], None]
    ) -> threading.Thread:
        """`then` is called however the work ends."""

        def run() -> None:
            try:
                work()
            except BaseException as error:
                self._error = self._error or error
            for callback in then:
                callback()

        # A daemon, since a camera may hang for ever.
        thread = threading.Thread(target=run, name=name, daemon=True)
        thread.start()
        return thread

    def check(self) -> None:
        """Raises the first error of any thread."""
        if self._error is not None:
            raise self._error


def keep_libraries_to_one_thread() -> None:
    """The stages already run side by side; pools inside them would only fight for the cores."""
    cv2.setNumThreads(1)
    threadpool_limits(1)


@contextmanager
def responsive_interpreter() -> Iterator[None]:
    """Keeps Python itself from holding the picture up.

    By default a thread waits 5 ms for the interpreter's lock after every call into a library, and
    a full garbage collection visits every imported module.
    """
    usual_s = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual_s)
