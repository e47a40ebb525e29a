"""H.264 output that keeps each frame's own time."""

from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from handspace.errors import InputError
from handspace.geometry import Array

if TYPE_CHECKING:
    import av

_TICKS_PER_S = 90_000
_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv")
_BT601, _BT709, _SRGB = 6, 1, 13  # FFmpeg's codes for a matrix, primaries and a transfer curve


def check_video_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(path, f"a video's name must end in one of {', '.join(_SUFFIXES)}")


class VideoWriter:
    """An odd width or height gains a pixel, since players want even ones."""

    def __init__(self, path: Path, width: int, height: int, fps: float) -> None:
        import av  # loading FFmpeg takes a while

        check_video_name(path)
        self._frame_of = partial(av.VideoFrame.from_numpy_buffer, format="yuv420p")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path, self._file = path, path.open("wb", buffering=0)
        # Written in fragments, so that even a killed run leaves a video; closing makes it plain.
        self._container = av.open(
            self._file,
            "w",
            format="matroska" if path.suffix.lower() == ".mkv" else "mp4",
            options={
                "movflags": "hybrid_fragmented",
                "frag_duration": "1000000",
                "flush_packets": "1",
            },
        )
        self._stream = self._container.add_stream(
            "libx264",
            rate=Fraction(fps).limit_denominator(1001),
            options={"preset": "ultrafast", "crf": "21", "g": "60"},
        )
        codec = self._stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.pix_fmt, codec.thread_type = "yuv420p", "FRAME"
        codec.colorspace, codec.color_primaries, codec.color_trc = _BT601, _BT709, _SRGB
        codec.time_base = self._stream.time_base = Fraction(1, _TICKS_PER_S)
        self._container.start_encoding()
        self._frame_ticks = round(_TICKS_PER_S / fps)
        self._start_s = 0.0
        self._tick: int | None = None

    def write(self, rgba: Array, time_s: float) -> None:
        height, width = rgba.shape[:2]
        if width % 2 or height % 2:
            rgba = cv2.copyMakeBorder(rgba, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if self._tick is None or round((time_s - self._start_s) * _TICKS_PER_S) <= self._tick:
            # The first frame, or a clock that stood still or went back: carry on from here.
            following = 0 if self._tick is None else self._tick + self._frame_ticks
            self._start_s = time_s - following / _TICKS_PER_S
        self._tick = round((time_s - self._start_s) * _TICKS_PER_S)
        planes: Array = cv2.cvtColor(rgba, cv2.COLOR_RGBA2YUV_I420)
        frame = self._frame_of(planes)
        frame.pts, frame.time_base = self._tick, Fraction(1, _TICKS_PER_S)
        self._encode(frame)

    def close(self) -> None:
        if self._file.closed:
            return
        with self._file, self._container:
            if self._tick is not None:
                self._encode(None)
        if self._tick is None:
            self._path.unlink()

    def _encode(self, frame: "av.VideoFrame | None") -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._frame_ticks
            self._container.mux(packet)
