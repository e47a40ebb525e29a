"""Frames from a video file, upright and with their own times."""

import struct
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from handspace.dataset.pictures import MAX_PIXELS, check_size
from handspace.errors import InputError
from handspace.frame import Frame, SourceInfo
from handspace.geometry import Array
from handspace.sources.lens import Lens
from handspace.sources.options import SourceOptions
from handspace.sources.timeline import Timeline

# Only containers that hold their own pictures: a playlist could name any address or file.
_OPEN_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,ogg,asf,gif,h264,hevc,m4v,"
    "yuv4mpegpipe,ivf,nut,mxf",
    "protocol_whitelist": "file",
    "max_pixels": str(MAX_PIXELS),
}
# Before 19, which needs Python 3.12, PyAV raises on a title that is not UTF-8 unless told not to.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}


class VideoSource:
    """Times start at 0. Can be iterated again and again."""

    def __init__(self, path: Path, options: SourceOptions) -> None:
        self._path = path
        self.skipped_frames = 0
        frame_count, self._fps = self._survey()
        with closing(self._pictures()) as pictures:
            first = next(pictures, None)
        if first is None:
            raise InputError(path, "has no frame that can be decoded; it is damaged")
        self.skipped_frames = 0
        height, width = first[1].shape[:2]
        self._lens = Lens.from_options(options, width, height)
        self.info = SourceInfo(path.stem, self._lens.camera, self._fps, frame_count, False, False)

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            with av.open(f"file:{self._path}", options=_OPEN_OPTIONS, **_ANY_TAGS) as container:
                stream = container.streams.best("video")
                if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                    raise InputError(self._path, "has no video in a codec that can be decoded")
                check_size(self._path, stream.codec_context.width, stream.codec_context.height)
                yield container, stream
        except PermissionError:
            raise InputError(self._path, "cannot be read: Permission denied") from None
        except av.FFmpegError:
            raise InputError(
                self._path,
                "is cut short, damaged or of an unknown format; give a sequence folder, a .tgz,"
                " a video, or a PNG or JPEG photo",
            ) from None

    def _survey(self) -> tuple[int, float]:
        """The frame count and mean rate, from the packets: headers often lack or misstate them."""
        with self._opened() as (container, stream):
            shown_s: list[float | None] = []
            end_s = 0.0
            for packet in container.demux():
                time_s, ticks = None, packet.dts if packet.pts is None else packet.pts
                if ticks is not None and packet.time_base:
                    time_s = float(ticks * packet.time_base)
                    end_s = max(end_s, time_s + float((packet.duration or 0) * packet.time_base))
                if packet.stream is stream and packet.size and not packet.is_discard:
                    shown_s.append(time_s)
            fps = float(stream.guessed_rate or 30)
            stated_s = (container.duration or 0) / av.time_base
            if container.format.name == "avi":  # whose duration FFmpeg fits to the file's size
                stated_s = float(stream.frames * (stream.time_base or 0))
            all_there = 0 < stream.frames <= len(shown_s)
        if not all_there and end_s < stated_s - np.clip(0.1 * stated_s, 2 / fps, max(0.5, 2 / fps)):
            raise InputError(
                self._path, f"is cut short at {end_s:.1f} of {stated_s:.1f} s; copy it again"
            )
        if len(times_s := {time_s for time_s in shown_s if time_s is not None}) > 1:
            fps = (len(times_s) - 1) / (max(times_s) - min(times_s))
        return len(shown_s), round(fps, 3) or fps

    def _decoded(
        self, container: InputContainer, stream: av.VideoStream
    ) -> Iterator[av.VideoFrame]:
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        for packet in container.demux(stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                self.skipped_frames += 1

    def _pictures(self) -> Generator[tuple[float | None, Array], None, None]:
        # One converter for all frames: setting one up costs more than running it.
        converter, display = VideoReformatter(), None
        with self._opened() as (container, stream):
            stretch = float(stream.sample_aspect_ratio or 1)
            for picture in self._decoded(container, stream):
                display = display or _display_matrix(picture)
                width = max(1, round(picture.width * stretch))
                check_size(self._path, width, picture.height)
                rgb = converter.reformat(picture, width, picture.height, "rgb24").to_ndarray()
                yield picture.time, _upright(rgb, *display)

    def __iter__(self) -> Iterator[Frame]:
        self.skipped_frames = 0
        camera, timeline = self.info.camera, Timeline(self._fps)
        for count, (stamp_s, rgb) in enumerate(self._pictures()):
            if rgb.shape[:2] != (camera.height, camera.width):
                rgb = cv2.resize(rgb, (camera.width, camera.height))
            index = count + self.skipped_frames
            yield Frame(index, timeline.time_s(stamp_s), camera, self._lens.colour(rgb))

    def close(self) -> None:
        """Each iteration opens and closes the file itself."""


def _display_matrix(picture: av.VideoFrame) -> tuple[int, int, int, int]:
    """How a phone says that it was held: (x, y) is shown at (a x + c y, b x + d y)."""
    if (tag := picture.side_data.get("DISPLAYMATRIX")) is None:
        return 1, 0, 0, 1
    return struct.unpack_from("2i4x2i", bytes(tag))


def _upright(rgb: Array, a: int, b: int, c: int, d: int) -> Array:
    if abs(b) > abs(a):
        rgb, a, d = cv2.transpose(rgb), c, b
    if a < 0 or d < 0:
        rgb = cv2.flip(rgb, 0 if a >= 0 else 1 if d >= 0 else -1)
    return np.ascontiguousarray(rgb)
