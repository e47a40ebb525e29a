"""What users choose about a run. Importing this is cheap."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Recognition:
    pose: Literal["recorded", "track"] | None = None
    """By default the source's own poses, if it has any."""
    hands: Literal["handspace", "mediapipe"] = "handspace"
    gestures: Literal["detect", "labels", "off"] = "detect"
    device: Literal["auto", "cpu", "cuda"] = "auto"
    model: Path | None = None
    """From `handspace train`, in place of the shipped classifier."""


@dataclass(frozen=True)
class Outputs:
    window: bool | None = None
    """By default there is one wherever there is a display."""
    video: Path | None = None
    folder: Path | None = None
    """Receives events.jsonl, trajectory.txt, scene.json and metrics.json."""
    scene: Path | None = None
    """Opened if it exists, and kept up to date."""
    force: bool = False
