"""Opens a camera by the name that the user gives it."""

import re
from pathlib import Path

from handspace.errors import InputError
from handspace.frame import CameraSource
from handspace.sources.options import CameraOptions, SourceOptions
from handspace.sources.webcam import WebcamSource
from handspace.sources.zed import ZedSource
from handspace.sources.zed_usb import ZedUsbSource, find_zed

__all__ = ["CameraOptions", "is_camera", "open_camera"]

_NAMES = "zed, zed:SERIAL, zed://HOST[:PORT], FILE.svo2, zed-usb[:N|:FILE] or webcam[:N|:FILE]"
_STREAM_PORT = 30000
_SVO_SUFFIXES = (".svo", ".svo2")


def is_camera(name: str) -> bool:
    kind = name.partition(":")[0].lower()
    return kind in ("zed", "zed-usb", "webcam") or name.lower().endswith(_SVO_SUFFIXES)


def open_camera(
    name: str,
    options: CameraOptions = CameraOptions(),  # noqa: B008
    source: SourceOptions = SourceOptions(),  # noqa: B008
) -> CameraSource:
    """`source.calibration` is a webcam's calibration, or the .conf file for `zed-usb`."""
    kind, _, detail = name.partition(":")
    kind = kind.lower()
    number = int(detail) if re.fullmatch(r"[0-9]{1,9}", detail) else None
    device = Path(detail).expanduser() if detail and number is None else number
    if kind == "webcam":
        return WebcamSource(device or 0, options, source)
    if kind == "zed-usb":
        return ZedUsbSource(find_zed() if device is None else device, options, source.calibration)
    if name.lower().endswith(_SVO_SUFFIXES):
        return ZedSource(options, svo=Path(detail if kind == "zed" else name))
    if kind == "zed" and not isinstance(device, Path):
        return ZedSource(options, serial=device)
    if kind == "zed" and (address := re.fullmatch(r"//([\w.-]+)(?::(\d{1,5}))?/?", detail)):
        return ZedSource(options, stream=(address[1], int(address[2] or _STREAM_PORT)))
    raise InputError(name, f"is not a camera; use {_NAMES}")
