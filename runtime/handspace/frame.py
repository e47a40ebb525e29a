"""What every source yields."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from handspace.geometry import Array, Camera, Pose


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


@dataclass(frozen=True)
class SourceInfo:
    name: str
    camera: Camera
    fps: float
    frame_count: int | None
    """None when it is not known, as with a live camera."""
    has_depth: bool
    has_poses: bool


class Source(Protocol):
    """A stream of frames whose times rise."""

    @property
    def info(self) -> SourceInfo: ...

    @property
    def skipped_frames(self) -> int:
        """Frames so far that could not be read."""

    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None: ...
