"""What every camera has in common: waiting out an unplug, and closing while it may hang."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

from handspace.errors import SetupError
from handspace.frame import Frame, SourceInfo

_RETRY_S = 0.02
_CLOSE_WAIT_S = 0.5


class CameraAway(Exception):
    """No picture now, but there may be later. The message says why."""


class LiveCamera(ABC):
    info: SourceInfo

    def __init__(self, reconnect_s: float) -> None:
        self.status = ""
        self.skipped_frames = 0
        self._reconnect_s = reconnect_s
        self._closing = threading.Event()
        self._device_lock = threading.Lock()
        self._released = False

    @abstractmethod
    def _grab(self, index: int) -> Frame | None:
        """Blocks for a new frame. None: it was unusable. EOFError: a file has ended."""

    @abstractmethod
    def _release(self) -> None: ...

    def __iter__(self) -> Iterator[Frame]:
        index, away_since_s = 0, None
        while True:
            try:
                with self._device_lock:
                    if self._closing.is_set():
                        break
                    frame = self._grab(index)
            except EOFError:
                return
            except CameraAway as away:
                self.status = "camera lost, reconnecting"
                away_since_s = away_since_s or time.monotonic()
                if time.monotonic() - away_since_s >= self._reconnect_s:
                    raise SetupError(f"{self.info.name}: {away}") from None
                self._closing.wait(_RETRY_S)
                continue
            index, away_since_s = index + 1, None
            if frame is None:
                self.skipped_frames += 1
            elif not self._closing.is_set():
                yield frame
        self.close()

    def close(self) -> None:
        """Releasing a device in mid-grab can crash, so a hung one is left to its own thread."""
        self._closing.set()
        if self._device_lock.acquire(timeout=_CLOSE_WAIT_S):
            try:
                if not self._released:
                    self._released = True
                    self._release()
            finally:
                self._device_lock.release()
