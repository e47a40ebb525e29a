"""A ZED's factory calibration, SN<serial>.conf, and the rectification that it gives."""

import configparser
import math
from pathlib import Path

import cv2
import numpy as np

from handspace.dataset.rows import TextFile, is_number
from handspace.errors import InputError, SetupError
from handspace.geometry import Array, Camera
from handspace.sources.options import ZED_SIZES

SETTINGS_FOLDERS = (Path("/usr/local/zed/settings"), Path("C:/ProgramData/Stereolabs/settings"))
_SECTION_SUFFIXES = {"2k": "2K", "1080p": "FHD", "720p": "HD", "vga": "VGA"}
SIDE_BY_SIDE_MODES = {
    (2 * width, height): _SECTION_SUFFIXES[name] for name, (width, height) in ZED_SIZES.items()
}


def find_conf(beside: Path | None) -> Path:
    """The one file beside a recording, or where the ZED SDK keeps them."""
    for folder in (*([beside.parent] if beside else []), *SETTINGS_FOLDERS):
        if len(found := sorted(folder.glob("SN*.conf"))) > 1:
            raise InputError(folder, "has several SN*.conf files; choose one with --calibration")
        if found:
            return found[0]
    raise SetupError(
        "zed-usb needs the camera's factory calibration: download it from"
        " https://calib.stereolabs.com/?SN=<serial number> and name it with --calibration"
    )


class Rectifier:
    """Splits a side-by-side picture into two in which a point has the same row."""

    def __init__(self, conf_path: Path, width: int, height: int) -> None:
        conf, mode = _Conf(conf_path), SIDE_BY_SIDE_MODES[width, height]
        size = width // 2, height
        left, right = conf.lens(f"LEFT_CAM_{mode}"), conf.lens(f"RIGHT_CAM_{mode}")
        turn = np.array([conf.number("STEREO", f"{axis}_{mode}") for axis in ("RX", "CV", "RZ")])
        if not 10 <= (baseline_mm := conf.number("STEREO", "Baseline")) <= 1000:
            raise InputError(conf_path, f"Baseline must be in millimetres, not {baseline_mm:g}")
        offsets_mm = (conf.number("STEREO", f"{t}_{mode}", t, default=0) for t in ("TY", "TZ"))
        shift_m = np.array([[-baseline_mm, *offsets_mm]]).T / 1000
        turn_left, turn_right, to_left, to_right, *_ = cv2.stereoRectify(
            *left, *right, size, cv2.Rodrigues(turn)[0], shift_m,
            flags=cv2.CALIB_ZERO_DISPARITY, alpha=0,
        )  # fmt: skip
        if not (np.isfinite(to_right).all() and to_left[0, 0] > 0):
            raise InputError(conf_path, "its values fit no real camera; download it again")
        self.camera = Camera(*size, *to_left[[0, 1, 0, 1], [0, 1, 2, 2]].tolist())
        self.baseline_m = float(np.linalg.norm(shift_m))
        self._maps = (
            cv2.initUndistortRectifyMap(*left, turn_left, to_left, size, cv2.CV_16SC2),
            cv2.initUndistortRectifyMap(*right, turn_right, to_right, size, cv2.CV_16SC2),
        )

    def split(self, side_by_side: Array) -> list[Array]:
        return [
            cv2.remap(eye, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for eye, maps in zip(np.hsplit(side_by_side, 2), self._maps, strict=True)
        ]


class _Conf:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._ini = configparser.ConfigParser(
            interpolation=None, inline_comment_prefixes=("#", ";")
        )
        try:
            # Indented lines would count as part of the value above.
            self._ini.read_file(map(str.strip, TextFile.read(path).text.lower().splitlines()))
        except configparser.Error as error:
            line = getattr(error, "lineno", None) or getattr(error, "errors", [[None]])[0][0]
            problem = "expected a ZED's SN<serial>.conf: [SECTION] and key=value, each once"
            raise InputError(path, problem, line) from None

    def number(self, section: str, *keys: str, default: float | None = None) -> float:
        for key in keys:
            if (text := self._ini.get(section.lower(), key, fallback=None)) is not None:
                if not is_number(text) or not math.isfinite(float(text)):
                    raise InputError(
                        self._path, f"[{section}] {key} is {text[:40]!r}, not a number"
                    )
                return float(text)
        if default is None:
            raise InputError(self._path, f"has no {keys[0]} in [{section}]; download it again")
        return default

    def lens(self, section: str) -> tuple[Array, Array]:
        fx, fy, cx, cy, k1, k2 = (
            self.number(section, k) for k in ("fx", "fy", "cx", "cy", "k1", "k2")
        )
        if min(fx, fy) < 1:
            raise InputError(self._path, f"[{section}] fx and fy must be positive")
        optional = (self.number(section, key, default=0) for key in ("p1", "p2", "k3"))
        return Camera(0, 0, fx, fy, cx, cy).matrix, np.array([k1, k2, *optional])
