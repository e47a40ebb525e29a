"""What the user can tell us about a source. The command line imports this, so it stays light."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_FOV_DEG = 69.0


@dataclass(frozen=True)
class SourceOptions:
    calibration: Path | None = None
    """Takes the place of the source's own calibration, or of `fov_deg`."""
    depth_scale: float | None = None
    """Stored depth units a metre."""
    fov_deg: float = DEFAULT_FOV_DEG
    """Across the longer side of a video or photo that has no calibration."""
    read_poses: bool = True
    """When False, a sequence's groundtruth.txt is never opened."""
