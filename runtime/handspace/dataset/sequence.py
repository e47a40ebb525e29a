"""A VOEDH or TUM RGB-D sequence as it is stored: its frame list, poses, labels and calibration."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from handspace.dataset import layout
from handspace.dataset.associations import FrameFiles, read_associations, read_tum_lists
from handspace.dataset.calibration import (
    Calibration,
    freiburg_calibration,
    read_calibration,
    read_depth_scale,
)
from handspace.dataset.labels import FrameLabel, read_labels
from handspace.dataset.pictures import decode_colour, decode_depth, looks_like_depth
from handspace.dataset.rows import TextFile
from handspace.dataset.storage import open_storage
from handspace.dataset.trajectory import Trajectory, read_trajectory
from handspace.dataset.usage import StageUse, read_usage
from handspace.errors import InputError
from handspace.geometry import Array

_TUM_UNITS_PER_METRE = 5000.0
_log = logging.getLogger(__name__)


class StoredSequence:
    """Reads each part only when it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = layout.sequence_name(path.resolve().name)
        self._storage = open_storage(path)
        self._names = f"{self.name} {self._storage.path.name}".lower()
        self.manifest: layout.Manifest | None = None
        try:
            if file := self._storage.text(layout.MANIFEST):
                self.manifest = layout.read_manifest(file)
            self.frames = self._read_frames()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._storage.close()

    def table(self, *names: str) -> TextFile | None:
        """The first of these files, without the half row that a crash may have left."""
        file = self._storage.text(*names)
        if file and self.manifest and not self.manifest.complete:
            return replace(file, text=file.text[: file.text.rfind("\n") + 1])
        return file

    def extra(self, name: str) -> bytes | None:
        """Any file of the sequence, if it is there."""
        return None if self._storage.size(name) is None else self._storage.read(name)

    def _read_frames(self) -> list[FrameFiles]:
        if file := self.table(*layout.ASSOCIATION_NAMES):
            frames = read_associations(file)
            if self._is_depth(frames[0].colour) and not self._is_depth(frames[0].depth):
                return read_associations(file, depth_first=True)
            return frames
        if colour_list := self.table(layout.TUM_COLOUR_LIST):
            return read_tum_lists(colour_list, self.table(layout.TUM_DEPTH_LIST))
        raise InputError(self.path, f"has no {layout.ASSOCIATIONS}")

    def _is_depth(self, name: str | None) -> bool:
        try:
            return name is not None and looks_like_depth(self.path, self._storage.read(name))
        except InputError:
            return False

    def colour(self, name: str) -> Array:
        return decode_colour(self._storage.path / name, self._storage.read(name))

    def depth(self, name: str) -> Array:
        return decode_depth(self._storage.path / name, self._storage.read(name))

    def calibration(self) -> Calibration:
        if file := self._storage.text(*layout.CALIBRATION_NAMES):
            return read_calibration(file)
        if freiburg := re.search(r"freiburg([123])", self._names):
            return freiburg_calibration(self.path, int(freiburg[1]))
        raise InputError(self.path, f"has no {layout.CALIBRATION}; name one with --calibration")

    def depth_units_per_metre(self) -> float | None:
        if (file := self._storage.text(*layout.CALIBRATION_NAMES)) and (
            scale := read_depth_scale(file)
        ):
            return scale
        is_tum = "freiburg" in self._names or self._storage.size(layout.TUM_DEPTH_LIST) is not None
        return _TUM_UNITS_PER_METRE if is_tum else None

    def trajectory(self) -> Trajectory | None:
        """None where there are no poses during the frames."""
        if (file := self.table(layout.POSES)) is None:
            return None
        trajectory = read_trajectory(file, [frame.time_s for frame in self.frames])
        if not len(trajectory):
            return None
        if not self._overlaps(trajectory.times_s[0], trajectory.times_s[-1]):
            _log.warning(
                "%s: ignored, as its times are on another clock than the frames", file.path
            )
            return None
        return trajectory

    def up_in_world(self) -> tuple[float, float, float] | None:
        if self.manifest:
            return self.manifest.up_in_world
        # The TUM benchmark's motion capture has z up.
        return (0, 0, 1) if re.search(r"freiburg[123]|(\b|_)fr[123](\b|_)", self._names) else None

    def labels(self) -> list[FrameLabel] | None:
        """Those during the frames; None where there is no label file, or an empty one."""
        file = self.table(*layout.LABEL_NAMES)
        if file is None or not (labels := read_labels(file)):
            return None
        if not (labels := [one for one in labels if self._overlaps(one.time_s, one.time_s)]):
            raise InputError(file.path, "its times lie outside the frames'; use the frames' clock")
        return labels

    def usage(self, order_matters: bool = False) -> list[StageUse] | None:
        """Which frames each stage used, if this is the recording of a live run."""
        file = self.table(layout.USAGE)
        return read_usage(file, order_matters) if file else None

    def _overlaps(self, start_s: float, end_s: float) -> bool:
        return start_s <= self.frames[-1].time_s + 0.01 and end_s >= self.frames[0].time_s - 0.01
