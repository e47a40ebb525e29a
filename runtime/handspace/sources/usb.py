"""Plain pictures from a USB video device, or from a file that stands in for one."""

import time
from abc import abstractmethod
from pathlib import Path

import cv2

from handspace.errors import SetupError
from handspace.frame import Frame
from handspace.geometry import Array
from handspace.sources.live import CameraAway, LiveCamera
from handspace.sources.open import open_source
from handspace.sources.options import CameraOptions
from handspace.sources.timeline import Timeline

_FIRST_FRAME_TRIES = 5


class _Device:
    frame_count, skipped_frames = None, 0

    def __init__(self, number: int, size: tuple[int, int], fps: int, pixel_format: str) -> None:
        self._number = number
        self._wishes = {
            cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*pixel_format),
            cv2.CAP_PROP_FRAME_WIDTH: size[0],
            cv2.CAP_PROP_FRAME_HEIGHT: size[1],
            cv2.CAP_PROP_FPS: fps,
            cv2.CAP_PROP_BUFFERSIZE: 2,  # more adds delay; one halves the rate
        }
        self._connect()
        pictures = (self._capture.read()[1] for _ in range(_FIRST_FRAME_TRIES))
        if (first := next((p for p in pictures if p is not None), None)) is None:
            self.close()
            raise SetupError(
                f"camera {number} gives no picture; plug it in, close other programs that use it"
                " and allow access to it, or choose another with :N after the source's name"
            )
        self.height, self.width = first.shape[:2]
        stated_fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = stated_fps if stated_fps > 0 else 30.0
        self._timeline = Timeline(self.fps)

    def _connect(self) -> None:
        log_level = cv2.utils.logging.getLogLevel()
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        try:
            self._capture = cv2.VideoCapture(self._number)
            for setting, value in self._wishes.items():
                self._capture.set(setting, value)
        finally:
            cv2.utils.logging.setLogLevel(log_level)

    def read(self) -> tuple[float, Array]:
        bgr = self._capture.read()[1]
        stamp_s = time.perf_counter()
        if bgr is None or bgr.shape[:2] != (self.height, self.width):
            self.close()
            self._connect()
            raise CameraAway("the camera has stopped giving pictures; plug it in again")
        return self._timeline.time_s(stamp_s), cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def close(self) -> None:
        self._capture.release()


class _File:
    def __init__(self, path: Path) -> None:
        self._source = open_source(path)
        info = self._source.info
        self.width, self.height = info.camera.width, info.camera.height
        self.fps, self.frame_count = info.fps, info.frame_count
        self._frames = iter(self._source)

    @property
    def skipped_frames(self) -> int:
        return self._source.skipped_frames

    def read(self) -> tuple[float, Array]:
        if (frame := next(self._frames, None)) is None:
            raise EOFError
        return frame.time_s, frame.rgb

    def close(self) -> None:
        self._frames = iter(())
        self._source.close()


class UsbCamera(LiveCamera):
    def __init__(
        self, device: int | Path, options: CameraOptions, size: tuple[int, int], pixel_format: str
    ) -> None:
        super().__init__(options.reconnect_s)
        self._pictures = (
            _File(device) if isinstance(device, Path)
            else _Device(device, size, options.fps, pixel_format)
        )  # fmt: skip

    @abstractmethod
    def _frame(self, index: int, time_s: float, rgb: Array) -> Frame: ...

    def _grab(self, index: int) -> Frame:
        frame = self._frame(index, *self._pictures.read())
        self.status, self.skipped_frames = "", self._pictures.skipped_frames
        return frame

    def _release(self) -> None:
        self._pictures.close()
