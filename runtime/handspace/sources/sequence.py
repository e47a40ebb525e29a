"""Frames from a VOEDH or TUM RGB-D sequence."""

import logging
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from handspace.ahead import started_ahead
from handspace.dataset.associations import FrameFiles
from handspace.dataset.calibration import Calibration, read_calibration
from handspace.dataset.layout import Manifest
from handspace.dataset.pictures import depth_to_metres
from handspace.dataset.sequence import StoredSequence
from handspace.errors import InputError
from handspace.frame import Frame, SourceInfo
from handspace.geometry import Array
from handspace.sources.lens import Lens
from handspace.sources.options import SourceOptions

_FRAMES_TO_TRY = 30
_WARNINGS_SHOWN = 3
_log = logging.getLogger(__name__)


class SequenceSource:
    """Can be iterated again and again. A frame's index is its place in the frame list."""

    def __init__(self, path: Path, options: SourceOptions) -> None:
        self.stored = StoredSequence(path)
        self.skipped_frames = 0
        try:
            self.info = self._prepare(options)
        except BaseException:
            self.close()
            raise

    def _prepare(self, options: SourceOptions) -> SourceInfo:
        stored = self.stored
        self._manifest = stored.manifest or Manifest()
        given = read_calibration(options.calibration) if options.calibration else None
        calibration = given or stored.calibration()
        rgb, depth = self._first_pictures()
        self._lens = Lens.calibrated(calibration, rgb.shape[1], rgb.shape[0])
        if depth is not None and abs(_aspect(depth) / _aspect(rgb) - 1) > 0.03:
            _log.warning(
                "%s: depth has another shape than colour and is stretched to fit; the two must"
                " show the same view", stored.path,
            )  # fmt: skip
        self._depth_type = None if depth is None else depth.dtype
        self.depth_units_per_metre = None if depth is None else self._depth_scale(options, given)
        self._trajectory = stored.trajectory() if options.read_poses else None
        up = stored.up_in_world() if self._trajectory else None
        self._up_in_world = None if up is None else np.array(up, dtype=float)
        steps_s = np.diff([frame.time_s for frame in stored.frames])
        return SourceInfo(
            stored.name,
            self._lens.camera,
            fps=_frame_rate(steps_s) if len(steps_s) else calibration.fps or 30.0,
            frame_count=len(stored.frames),
            has_depth=self.depth_units_per_metre is not None,
            has_poses=self._trajectory is not None,
        )

    def _first_pictures(self) -> tuple[Array, Array | None]:
        frames = self.stored.frames
        errors = []
        for files in frames[:: max(1, len(frames) // _FRAMES_TO_TRY)]:
            try:
                return self._pictures(files)
            except InputError as error:
                errors.append(error)
        raise InputError(errors[0].path, f"{errors[0].problem}; no other frame can be read either")

    def _pictures(self, files: FrameFiles) -> tuple[Array, Array | None]:
        depth = files.depth if self._manifest.has_depth else None
        return self.stored.colour(files.colour), self.stored.depth(depth) if depth else None

    def _depth_scale(self, options: SourceOptions, given: Calibration | None) -> float | None:
        if options.depth_scale:
            return options.depth_scale
        scale = (given and given.depth_units_per_metre) or self.stored.depth_units_per_metre()
        # A factor such as 1000 or 1 was meant for other files than 8-bit ones.
        if self._depth_type == np.uint8 and not (scale and 1 < scale <= 255):
            _log.warning(
                "%s: 8-bit depth has no scale, so it is not taken as distance; give its units a"
                " metre with --depth-scale", self.stored.path,
            )  # fmt: skip
            return None
        if scale is None:
            raise InputError(
                self.stored.path,
                "its calibration has no DepthMapFactor; give the depth units a metre with"
                " --depth-scale (1000 for millimetres)",
            )
        return scale

    def read(self, index: int) -> Frame:
        """One frame, or an InputError. Threads may call this at once."""
        files, camera = self.stored.frames[index], self.info.camera
        rgb, depth = self._pictures(files)
        if rgb.shape[:2] != (camera.height, camera.width):
            raise InputError(self.stored.path / files.colour, "is of another size than the rest")
        depth_m = relative_depth = None
        if depth is not None:
            if depth.dtype != self._depth_type:
                raise InputError(self.stored.path / str(files.depth), "has another bit depth")
            if self.depth_units_per_metre:
                depth_m = depth_to_metres(self._lens.depth(depth), self.depth_units_per_metre)
            else:
                relative_depth = self._lens.depth(depth)
        pose = None
        if self._trajectory:
            # Our own sequences have a row for each tracked frame, so a missing row means lost.
            pose = self._trajectory.pose_at(files.time_s, interpolate=not self.stored.manifest)
        return Frame(
            index, files.time_s, camera, self._lens.colour(rgb), depth_m, relative_depth, pose,
            self._up_in_world, self._manifest.faces_user,
        )  # fmt: skip

    def __iter__(self) -> Iterator[Frame]:
        self.skipped_frames = 0
        reads = (partial(self.read, index) for index in range(len(self.stored.frames)))
        with closing(started_ahead(reads, "decode")) as started:
            for read in started:
                try:
                    frame = read.result()
                except InputError as error:
                    self.skipped_frames += 1
                    if self.skipped_frames <= _WARNINGS_SHOWN:
                        _log.warning("skipped a frame: %s", error)
                else:
                    yield frame

    def close(self) -> None:
        self.stored.close()


def _aspect(picture: Array) -> float:
    return picture.shape[1] / picture.shape[0]


def _frame_rate(steps_s: Array) -> float:
    """The mean over ordinary steps: a pause or a dropped frame does not lower it."""
    return round(float(1 / steps_s[steps_s <= 1.5 * np.median(steps_s)].mean()), 3)
