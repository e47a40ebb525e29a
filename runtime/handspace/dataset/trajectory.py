"""TUM trajectories: `time tx ty tz qx qy qz qw`, the camera in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.dataset.rows import TextFile, read_table
from handspace.errors import InputError
from handspace.geometry import Array, Pose, make_pose

HEADER = "# timestamp tx ty tz qx qy qz qw\n"
_COLUMNS = (
    "t|time|timestamp",
    *(f"(t|p|pos|prsr)?{axis}" for axis in "xyz"),
    *(f"q(rs)?{axis}" for axis in "xyzw"),
)
_SAME_TIME_S = 1e-3
_MAX_POSITION_M = 1e8


@dataclass(frozen=True, eq=False)
class Trajectory:
    times_s: Array
    """Strictly rising."""
    positions_m: Array
    quaternions_xyzw: Array

    def __len__(self) -> int:
        return len(self.times_s)

    @cached_property
    def poses(self) -> Array:
        """N x 4 x 4, each `world_from_camera`."""
        poses = np.tile(np.eye(4), (len(self), 1, 1))
        if len(self):
            poses[:, :3, :3] = Rotation.from_quat(self.quaternions_xyzw).as_matrix()
            poses[:, :3, 3] = self.positions_m
        return poses

    @cached_property
    def _longest_step_s(self) -> float:
        """Samples further apart than this have a gap between them."""
        return float(np.clip(1.5 * np.median(np.diff(self.times_s)), 0.08, 0.5))

    def pose_at(self, time_s: float, interpolate: bool = True) -> Pose | None:
        """None before the start, after the end and across gaps."""
        after = int(np.searchsorted(self.times_s, time_s))
        around = [index for index in (after - 1, after) if 0 <= index < len(self)]
        if not around:
            return None
        if interpolate and len(around) == 2:
            start_s, end_s = self.times_s[around]
            if end_s - start_s <= self._longest_step_s:
                return self._between(after - 1, (time_s - start_s) / (end_s - start_s))
        nearest = min(around, key=lambda index: abs(self.times_s[index] - time_s))
        if abs(self.times_s[nearest] - time_s) > _SAME_TIME_S:
            return None
        return _pose(self.quaternions_xyzw[nearest], self.positions_m[nearest])

    def _between(self, index: int, share: float) -> Pose:
        first, second = self.quaternions_xyzw[index : index + 2]
        cosine = float(first @ second)
        angle = math.acos(min(abs(cosine), 1 - 1e-12))
        # SciPy's Slerp costs a third of a millisecond a call; `from_quat` normalises this.
        quaternion = (
            math.sin((1 - share) * angle) * first
            + math.copysign(math.sin(share * angle), cosine) * second
        )
        return _pose(quaternion, (1 - share, share) @ self.positions_m[index : index + 2])


def _pose(quaternion_xyzw: Array, position_m: Array) -> Pose:
    return make_pose(Rotation.from_quat(quaternion_xyzw).as_matrix(), position_m)


def read_trajectory(
    file: Path | TextFile, frame_times_s: Sequence[float] | None = None
) -> Trajectory:
    """Rows of seven fields have no times, and take `frame_times_s` if there is one a frame."""
    if isinstance(file, Path):
        file = TextFile.read(file)
    samples: list[list[float]] = []
    width = 0
    for row in read_table(file, _COLUMNS):
        width = width or (7 if len(row.fields) == 7 and frame_times_s is not None else 8)
        if len(row.fields) != width:
            layout = "time " * (width == 8) + "tx ty tz qx qy qz qw"
            raise row.error(f"expected {width} fields ({layout}), found {len(row.fields)}")
        sample = [row.time_s(0) if width == 8 else 0.0, *map(row.number, range(-7, 0))]
        if abs((norm := math.hypot(*sample[4:])) - 1) > 0.02:
            raise row.error(f"qx qy qz qw must be a unit quaternion, but its length is {norm:.3g}")
        if math.hypot(*sample[1:4]) > _MAX_POSITION_M:
            raise row.error("the position is too far away to be in metres")
        samples.append(sample)
    table = np.array(samples).reshape(-1, 8)
    if width == 7 and frame_times_s is not None:
        if len(table) != len(frame_times_s):
            raise InputError(
                file.path,
                f"has {len(table)} poses without times for {len(frame_times_s)} frames;"
                " give one a frame, or start each row with its time",
            )
        table[:, 0] = frame_times_s
    # Motion capture logs repeat a time now and then. The same row stays, whatever their order.
    table = np.unique(table, axis=0)
    table = table[np.unique(table[:, 0], return_index=True)[1]]
    quaternions = table[:, 4:] / np.linalg.norm(table[:, 4:], axis=1, keepdims=True)
    return Trajectory(table[:, 0].copy(), table[:, 1:4], quaternions)


def pose_row(time_s: float, world_from_camera: Pose | None) -> str:
    """A line of a trajectory, or nothing where there is no finite pose."""
    if world_from_camera is None or not np.isfinite(world_from_camera).all():
        return ""
    quaternion = Rotation.from_matrix(world_from_camera[:3, :3]).as_quat()
    values = " ".join(f"{value:.9f}" for value in (*world_from_camera[:3, 3], *quaternion))
    return f"{time_s:.6f} {values}\n"


class TrajectoryWriter:
    """Writes a row at a time, so that the file is whole wherever the run stops."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w", encoding="utf-8", newline="\n", buffering=1)
        self._file.write(HEADER)

    def write(self, time_s: float, world_from_camera: Pose | None) -> None:
        """A frame that was not tracked is left out."""
        self._file.write(pose_row(time_s, world_from_camera))

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
