"""Opens a source by the name that a user gives it."""

from dataclasses import replace
from pathlib import Path
from typing import Protocol, runtime_checkable

from handspace.frame import Source
from handspace.gestures.vocabulary import Gesture
from handspace.render.desktop import Controls
from handspace.sources.cameras import is_camera, open_camera
from handspace.sources.open import open_source
from handspace.sources.options import ZED_SIZES, CameraOptions, SourceOptions

SIMULATOR = "sim"
_SIMULATOR_FPS = 30


@runtime_checkable
class Driven(Protocol):
    """A source whose wearer takes orders."""

    controls: Controls
    manual: str
    status: str

    def perform(self, gesture: Gesture, at_s: float) -> None: ...


def open_named(
    name: str | Path, camera: CameraOptions, reading: SourceOptions, driven: bool
) -> Source:
    """A `Path` is a sequence or a video. Unless `driven`, the simulator does all 40 gestures."""
    if name == SIMULATOR:
        # The simulator takes a while to load.
        from handspace.pipeline.driven_simulator import DrivenSimulator
        from handspace.simulator.showcase import Showcase

        size, fps = ZED_SIZES[camera.size], min(camera.fps, _SIMULATOR_FPS)
        return DrivenSimulator(size, fps) if driven else Showcase(size, fps).source
    if _means_camera(name):
        return open_camera(str(name), replace(camera, stereo_depth=False), reading)
    return open_source(name, reading)


def _means_camera(name: str | Path) -> bool:
    path = Path(name)
    if isinstance(name, Path):
        return path.is_file() and is_camera(f"./{path.name}")  # an SVO file
    # A bare word that names nothing is a misspelt camera, and is told the right names.
    return is_camera(name) or (name == path.stem and not path.exists())


def files_named(name: str | Path) -> list[Path]:
    """The files that it may stand for: its whole text, or what follows `webcam:` and the like."""
    _, _, detail = str(name).partition(":")
    return [Path(name), *([Path(detail).expanduser()] if detail else [])]
