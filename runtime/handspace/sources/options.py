"""What the user can tell us about a source. The command line imports this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from handspace.checked import Checked

DEFAULT_FOV_DEG = 69.0


@dataclass(frozen=True)
class SourceOptions(Checked):
    calibration: Path | None = None
    """Takes the place of the source's own calibration, or of `fov_deg`."""
    depth_scale: float | None = None
    """Stored depth units a metre."""
    fov_deg: float = DEFAULT_FOV_DEG
    """Across the longer side of a video or photo that has no calibration."""
    read_poses: bool = True
    """When False, a sequence's groundtruth.txt is never opened."""


ZED_SIZES = {"2k": (2208, 1242), "1080p": (1920, 1080), "720p": (1280, 720), "vga": (672, 376)}


@dataclass(frozen=True)
class CameraOptions(Checked):
    size: Literal["2k", "1080p", "720p", "vga"] = "720p"
    """A key of `ZED_SIZES`. A webcam gives the nearest that it has."""
    fps: int = 60
    """The camera may choose another; `info.fps` says which."""
    right_eye: bool = False
    """Whether a ZED's frames carry the right eye's picture and depth, for stereo display."""
    stereo_depth: bool = True
    """When False, `zed-usb` leaves the depth to a `StereoDepth` stage that the caller runs."""
    reconnect_s: float = 10.0
    """How long a camera may be away before the run ends."""
