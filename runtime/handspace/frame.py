"""What every source yields."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from handspace.geometry import Array, Camera, Pose

ZED_MINI_BASELINE_M = 0.063
NEAREST_DEPTH_M = 0.1
"""What a stereo camera cannot measure for being too close is nearer than this."""


@dataclass(frozen=True, eq=False)
class RightEye:
    """Rectified: it has the left eye's intrinsics and rotation, `baseline_m` to its right."""

    baseline_m: float
    rgb: Array
    depth_m: Array | None = None
    """For occlusion only: what is too close to measure is at `NEAREST_DEPTH_M`."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One undistorted picture, with whatever else the source knows about that moment."""

    index: int
    time_s: float
    camera: Camera
    rgb: Array
    """Packed uint8, height x width x 3. The frame owns it."""
    depth_m: Array | None = None
    """Finite float32 along z, the same size as `rgb`; 0 where unknown."""
    relative_depth: Array | None = None
    """uint8 depth of unknown scale. Never a distance."""
    world_from_camera: Pose | None = None
    """The source's own pose; None where it has none or has lost track."""
    up_in_world: Array | None = None
    faces_user: bool = False
    """A webcam. Its picture is mirrored, so that right in the picture is the user's right."""
    too_close: Array | None = None
    """True where `depth_m` is 0 because something is too near to measure; None if nothing is."""
    right_eye: RightEye | None = None

    @property
    def occluding_depth_m(self) -> Array | None:
        """The depth to draw with: what is too close to measure still hides what is behind it."""
        if self.depth_m is None or self.too_close is None:
            return self.depth_m
        return np.where(self.too_close, np.float32(NEAREST_DEPTH_M), self.depth_m)


@dataclass(frozen=True)
class SourceInfo:
    name: str
    camera: Camera
    fps: float
    frame_count: int | None
    """None when it is not known, as with a live camera."""
    has_depth: bool
    has_poses: bool
    baseline_m: float | None = None
    """Of a stereo camera."""
    is_live: bool = False
    """It sets its own pace, and what is not taken in time is lost."""


class Source(Protocol):
    """A stream of frames whose times rise."""

    @property
    def info(self) -> SourceInfo: ...

    @property
    def skipped_frames(self) -> int:
        """Frames so far that could not be read."""

    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None: ...


class CameraSource(Source, Protocol):
    """Iterate on one thread. `close` may come from another, and returns even on a hang."""

    @property
    def status(self) -> str:
        """A few words for the status line while something is wrong; otherwise empty."""
