"""What users choose about a run. Importing this is cheap."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from handspace.checked import Checked
from handspace.files import taught_folder


@dataclass(frozen=True)
class Recognition(Checked):
    pose: Literal["recorded", "track"] | None = None
    """By default the source's own poses, if it has any."""
    hands: Literal["handspace", "mediapipe"] = "handspace"
    gestures: Literal["detect", "labels", "off"] = "detect"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    model: Path | None = None
    """From `handspace train`, in place of the shipped classifier."""
    taught: Path | None = field(default_factory=taught_folder)
    """A folder of gestures from `handspace teach`, or one of its files. None spots only the 40."""
    vocabulary: Literal["gestures", "emergency"] = "gestures"
    """With "emergency", eight words of Indian Sign Language are spotted in place of gestures."""


@dataclass(frozen=True)
class Outputs(Checked):
    window: bool | None = None
    """By default there is one wherever there is a display."""
    video: Path | None = None
    folder: Path | None = None
    """Receives the events, the trajectory, the final scene, latencies and metrics."""
    scene: Path | None = None
    """Opened if it exists, and kept up to date."""
    force: bool = False
    """Lets the video and the folder's files replace what is there."""
    display: Literal["window", "stereo", "openxr"] = "window"
    rig: Path | None = None
    """The headset's profile, in place of the user's own."""
    recording: Path | None = None
    """A new sequence, as a folder or .tgz. The run is then in real time."""

    @property
    def room_map(self) -> Path | None:
        return self.scene and self.scene.with_name(f"{self.scene.name}.map")
