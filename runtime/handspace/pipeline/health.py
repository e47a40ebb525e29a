"""What works on this machine, and how to mend the rest. Nothing is downloaded or changed."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from handspace.errors import HandspaceError, SetupError

State = Literal["ok", "note", "problem"]
_RECORDING_BYTES_PER_S = 60e6  # 720p at 30 fps


@dataclass(frozen=True)
class Finding:
    part: str
    state: State
    """A note is about something optional; a problem stops every run."""
    text: str


def examine(camera_name: str | None = None) -> Iterator[Finding]:
    """Only a camera that is named is switched on."""
    checks: list[tuple[str, State, Callable[[], str]]] = [
        ("OpenGL", "problem", _opengl),
        ("Window", "note", _window),
        ("Hand networks", "problem" if _networks_cached() else "note", _hand_networks),
        ("Gesture model", "problem", _gesture_model),
        ("Config", "problem", _config),
        ("Taught gestures", "problem", _taught),
        ("CUDA", "note", _cuda),
        ("ZED SDK", "note", _zed_sdk),
        ("Video devices", "note", _video_devices),
        ("ZED calibration", "note", _zed_calibration),
        ("OpenXR", "note", _openxr),
        ("Rig profile", "note", _rig),
        ("Disk", "note", _disk),
    ]
    if camera_name:
        checks.append(("Camera", "problem", lambda: _camera(camera_name)))
    for part, if_failed, check in checks:
        try:
            yield Finding(part, "ok", check())
        except (HandspaceError, OSError, ImportError) as error:
            yield Finding(part, if_failed, str(error))


# Each check imports its own parts, so that one that does not load leaves the others working.


def _opengl() -> str:
    from handspace.render.context import headless_context

    with closing(headless_context()) as context, context.current() as gl:
        name = gl.info["GL_RENDERER"]
        return f"{name}, {gl.info['GL_VERSION']}" + " (software, so slower)" * ("llvmpipe" in name)


def _window() -> str:
    from handspace.geometry import Camera
    from handspace.render.desktop import display_available
    from handspace.render.window import Window

    if not display_available():
        raise SetupError("there is no display; use --video FILE.mp4 to see what is drawn")
    with closing(Window(Camera.from_fov(64, 64, 60))):
        return "opens"


def _networks_cached() -> bool:
    from handspace.hands.weights import is_cached

    return is_cached()


def _hand_networks() -> str:
    from handspace.hands import weights
    from handspace.hands.networks import HandNetworks

    if not weights.is_cached():
        raise SetupError(
            "not fetched yet; the first run downloads 36 MB, or reads the wheel or .task file that"
            f" {weights.SOURCE_VARIABLE} names"
        )
    HandNetworks("cpu")
    return f"load from {weights.networks_folder()}"


def _gesture_model() -> str:
    from handspace.gestures.classifier import ShapeClassifier

    return f"loads, with {len(ShapeClassifier().shape_names)} hand shapes"


def _config() -> str:
    from handspace.interaction.config import default_config_path, load_config

    load_config()
    return _read_or_default(default_config_path())


def _taught() -> str:
    from handspace.files import taught_folder
    from handspace.gestures.taught.library import read_taught

    return ", ".join(gesture.name for gesture in read_taught(taught_folder())) or "none"


def _cuda() -> str:
    from handspace.gestures.classifier import SHIPPED_MODEL
    from handspace.inference import open_session

    open_session(SHIPPED_MODEL, "cuda")
    return "runs the hand networks"


def _zed_sdk() -> str:
    from handspace.sources.zed import import_sdk

    return f"version {import_sdk().Camera.get_sdk_version()}; try it with --camera zed"


def _video_devices() -> str:
    from handspace.sources.zed_usb import LINUX_VIDEO_DEVICES

    names = sorted(LINUX_VIDEO_DEVICES.glob("video*/name"))
    if not names:
        raise SetupError("none is listed; plug one in, try --camera webcam, or run `live sim`")
    return ", ".join(
        f"{name.parent.name.removeprefix('video')}: {name.read_text(errors='replace').strip()}"
        for name in names
    )


def _zed_calibration() -> str:
    from handspace.sources.zed_conf import find_conf

    return str(find_conf(None))


def _openxr() -> str:
    from handspace.render.headset.openxr import describe_runtime

    return describe_runtime()


def _rig() -> str:
    from handspace.render.headset.rig import default_rig_path, read_rig

    read_rig(default_rig_path())
    return _read_or_default(default_rig_path())


def _read_or_default(path: Path) -> str:
    return str(path) if path.exists() else f"the defaults, as there is no {path}"


def _disk() -> str:
    free = shutil.disk_usage(Path.cwd()).free
    minutes = free / _RECORDING_BYTES_PER_S / 60
    return f"{free / 1e9:.0f} GB free here, about {minutes:.0f} min of recording at 720p"


def _camera(name: str) -> str:
    from handspace.sources.cameras import open_camera

    with closing(open_camera(name)) as camera:
        if (frame := next(iter(camera), None)) is None:
            raise SetupError(f"{name} gives no picture")
        size = f"{frame.camera.width}x{frame.camera.height} at {camera.info.fps:g} fps"
        return f"{size}, {'with' if camera.info.has_depth else 'without'} depth"
