"""The rig profile: where the camera sits on the headset, and how the headset shows a picture."""

import difflib
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import tomlkit

from handspace.dataset.documents import read_document
from handspace.errors import InputError
from handspace.files import config_folder, replacing

RIG_VERSION = 1


@dataclass(frozen=True)
class Setting:
    low: float
    high: float
    step: float
    """Of one key press."""
    meaning: str
    screen_only: bool = False
    """An OpenXR runtime knows this by itself."""


def _setting(default: float, *setting: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*setting)})


def _screen(default: float, *setting: Any) -> Any:
    return _setting(default, *setting, True)


@dataclass(frozen=True)
class Rig:
    """The head's origin is midway between the eyes; a stereo camera's, between its lenses."""

    camera_right_mm: float = _setting(0, -150, 150, 2, "Camera to the right of the eyes")
    camera_up_mm: float = _setting(0, -150, 150, 2, "Camera above the eyes")
    camera_forward_mm: float = _setting(80, -50, 150, 2, "Camera in front of the eyes")
    camera_yaw_deg: float = _setting(0, -45, 45, 0.2, "Camera turned to the right")
    camera_pitch_deg: float = _setting(0, -45, 45, 0.2, "Camera tilted up")
    camera_roll_deg: float = _setting(0, -45, 45, 0.2, "Camera rolled clockwise")
    zoom: float = _setting(1, 0.25, 4, 0.01, "Size of the camera's picture; 1 is life size")
    camera_delay_ms: float = _setting(40, 0, 200, 2, "From exposure until the picture is drawn")
    follow_depth: float = _setting(1, 0, 1, 0.25, "1 places things by depth, 0 on a flat sheet")
    sheet_distance_m: float = _setting(1, 0.25, 20, 0.05, "Distance of what has no depth")
    panel_distance_m: float = _setting(0.6, 0.25, 20, 0.05, "Distance of the help and status")
    panel_width_deg: float = _setting(60, 15, 100, 1, "Width of the help and status")
    eye_spacing_mm: float = _screen(63, 45, 80, 0.5, "Between the wearer's pupils")
    screen_fov_deg: float = _screen(90, 20, 140, 0.5, "Across half the screen, without lens_k")
    screen_delay_ms: float = _screen(16, 0, 100, 2, "From drawing until the screen lights")
    lens_spacing: float = _screen(0.5, 0.25, 0.75, 0.002, "Between lens centres, in screen widths")
    lens_height: float = _screen(0.5, 0.25, 0.75, 0.002, "Of the lens centres, in screen heights")
    lens_k1: float = _screen(0, 0, 2, 0.01, "Lens correction, nearer the centre")
    lens_k2: float = _screen(0, 0, 2, 0.01, "Lens correction, nearer the rim")
    monitor: float = _screen(0, 0, 16, 1, "Which one is the headset, from 1; 0 is the last")


SETTINGS: dict[str, Setting] = {entry.name: entry.metadata["setting"] for entry in fields(Rig)}


def default_rig_path() -> Path:
    return config_folder() / "rig.toml"


def read_rig(path: Path) -> Rig:
    """What the file leaves out has its default, as everything does until the file exists."""
    if not path.exists():
        return Rig()
    values = {
        key.lower(): value for key, value in read_document(path, tomllib.loads, "TOML").items()
    }
    if (version := str(values.pop("version", RIG_VERSION))) != str(RIG_VERSION):
        problem = f"has version {version}, and only {RIG_VERSION} is known; upgrade Handspace"
        raise InputError(path, problem)
    for name, value in values.items():
        if name not in SETTINGS:
            close = difflib.get_close_matches(name, SETTINGS, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(SETTINGS)}"
            raise InputError(path, f"{name!r} is not a rig setting; {hint}")
        low, high = SETTINGS[name].low, SETTINGS[name].high
        if type(value) not in (int, float) or not low <= value <= high:
            problem = f"{name} is {value!r}; make it a number from {low} to {high}, without quotes"
            raise InputError(path, problem)
    return Rig(**values)


def update_rig(path: Path, changes: dict[str, float]) -> None:
    """Keeps the file's comments and other values. A new file lists every setting."""
    if path.exists():
        document = read_document(path, tomlkit.parse, "TOML")
    else:
        document = tomlkit.document().add("version", RIG_VERSION)
        for name, setting in SETTINGS.items():
            document.add(name, tomlkit.item(getattr(Rig, name)).comment(setting.meaning))
    spelt = {key.lower(): key for key in document}
    document.update({spelt.get(name, name): value for name, value in changes.items()})
    with replacing(path.resolve()) as scratch:
        scratch.write_text(tomlkit.dumps(document), encoding="utf-8")
