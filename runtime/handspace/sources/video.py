"""Frames from a video file, upright and with their own times."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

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
_QUARTER_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class VideoSource:
    """Times start at 0. Can be iterated again and again."""

    def __init__(self, path: Path, options: SourceOptions) -> None:
        self._path = path
        self.skipped_frames = 0
        frame_count, self._fps = self._survey()
        with closing(self._pictures()) as pictures:  # type: ignore[type-var]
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
            with av.open(
                f"file:{self._path}", options=_OPEN_OPTIONS, metadata_errors="ignore"
            ) as container:
                stream = container.streams.best("video")
                if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                    raise InputError(self._path, "has no video in a codec that can be decoded")
                check_size(self._path, stream.width, stream.height)
                yield container, stream
        except av.FFmpegError:
            raise InputError(
                self._path,
                "is cut short, damaged or of an unknown format; give a sequence folder, a .tgz,"
                " a video, or a PNG or JPEG photo",
            ) from None

    def _survey(self) -> tuple[int, float]:
        """The frame count and mean rate, from the packets: headers often lack or misstate them."""
        with self._opened() as (container, stream):
            packets, shown, first_s, last_s, end_s = 0, 0, np.inf, -np.inf, 0.0
            for packet in container.demux():
                is_picture = packet.stream is stream and packet.size > 0
                packets += is_picture
                shown += is_picture and not packet.is_discard
                ticks = packet.dts if packet.pts is None else packet.pts
                if ticks is not None and packet.time_base:
                    time_s = float(ticks * packet.time_base)
                    end_s = max(end_s, time_s + float((packet.duration or 0) * packet.time_base))
                    if is_picture and not packet.is_discard:
                        first_s, last_s = min(first_s, time_s), max(last_s, time_s)
            stated_fps = float(stream.guessed_rate or 30)
            stated_s = (container.duration or 0) / av.time_base
            if container.format.name == "avi":
                stated_s = float(stream.frames * (stream.time_base or 0))
            slack_s = 2 / stated_fps if stream.frames else 0.5
            if (not stream.frames or packets < stream.frames) and end_s < stated_s - slack_s:
                raise InputError(
                    self._path, f"is cut short at {end_s:.1f} of {stated_s:.1f} s; copy it again"
                )
        return shown, round((shown - 1) / (last_s - first_s) if last_s > first_s else stated_fps, 3)

    def _pictures(self) -> Iterator[tuple[float | None, Array]]:
        # One converter for all frames: setting one up costs more than running it.
        converter = VideoReformatter()
        with self._opened() as (container, stream):
            stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
            stretch = float(stream.sample_aspect_ratio or 1)
            for packet in container.demux(stream):
                try:
                    decoded = packet.decode()
                except av.FFmpegError:
                    self.skipped_frames += 1
                    continue
                for picture in decoded:
                    width = max(1, round(picture.width * stretch))
                    check_size(self._path, width, picture.height)
                    rgb = converter.reformat(picture, width, picture.height, "rgb24").to_ndarray()
                    if turns := round(picture.rotation / 90) % 4:
                        rgb = cv2.rotate(rgb, _QUARTER_TURNS[turns])
                    yield picture.time, np.ascontiguousarray(rgb)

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
