"""Camera calibration in the ORB-SLAM, OpenCV, ROS and Kalibr styles."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from handspace.dataset.rows import TextFile, is_number
from handspace.errors import InputError
from handspace.geometry import Camera

MAX_YAML_CHARACTERS = 1 << 18
MAX_YAML_DEPTH = 16
MAX_YAML_VALUES = 50_000

_PINHOLE = ("pinhole", "rectified", "radtan", "plumb_bob", "rational_polynomial", "none", "")
_FISHEYE = ("equidistant", "equi", "fisheye", "kannalabrandt8", "kannala_brandt")
_MODEL_KEYS = ("camera.type", "model_type", "camera_model", "distortion_model")
_MATRIX_KEYS = ("camera_matrix", "cameramatrix", "k", "m1")
_DISTORTION_KEYS = ("distortion_coefficients", "distortion_coeffs", "dist_coeffs", "distcoeffs",
                    "dist_coeff", "d", "d1")  # fmt: skip
_PREFIXES = ("camera1.", "camera.", "projection_parameters.", "distortion_parameters.", "")


@dataclass(frozen=True)
class Calibration:
    path: Path
    fx: float
    fy: float
    cx: float
    cy: float
    size: tuple[int, int] | None = None
    distortion: tuple[float, ...] = ()
    """In OpenCV's order; empty where there is none."""
    fisheye: bool = False
    depth_units_per_metre: float | None = None
    baseline_m: float | None = None
    fps: float | None = None

    def camera(self, width: int, height: int) -> Camera:
        # Scaling would be a guess: a ZED's 1080p is a crop of its 720p view, with the same shape.
        if self.size not in (None, (width, height)):
            raise InputError(
                self.path,
                f"is for {'x'.join(map(str, self.size))} pictures, but these are {width}x{height};"
                " give the right one with --calibration",
            )
        return Camera(width, height, self.fx, self.fy, self.cx, self.cy)


def freiburg_calibration(path: Path, number: int) -> Calibration:
    """The intrinsics that the TUM RGB-D benchmark publishes for its three cameras."""
    fx, fy, cx, cy, *distortion = {
        1: (517.3, 516.5, 318.6, 255.3, 0.2624, -0.9531, -0.0054, 0.0026, 1.1633),
        2: (520.9, 521.0, 325.1, 249.7, 0.2312, -0.7849, -0.0033, -0.0001, 0.9172),
        3: (535.4, 539.2, 320.1, 247.6),
    }[number]
    return Calibration(path, fx, fy, cx, cy, (640, 480), tuple(distortion))


def read_calibration(file: Path | TextFile) -> Calibration:
    keys = _Keys(TextFile.read(file) if isinstance(file, Path) else file)
    models = {keys.word(key) for key in _MODEL_KEYS}
    if unknown := models - {*_PINHOLE, *_FISHEYE}:
        raise keys.error(
            f"the lens model {min(unknown)!r} is not supported; use pinhole or fisheye"
        )
    fisheye = bool(models & {*_FISHEYE})
    fx, fy, cx, cy = _intrinsics(keys)
    size = keys.numbers("resolution", "image_size") or [
        keys.number("camera.width", "image_width", "width") or 0,
        keys.number("camera.height", "image_height", "height") or 0,
    ]
    bf = keys.positive("camera.bf")
    return Calibration(
        keys.path, fx, fy, cx, cy,
        size=(round(size[0]), round(size[1])) if len(size) == 2 and all(size) else None,
        distortion=_distortion(keys, fisheye),
        fisheye=fisheye,
        depth_units_per_metre=_depth_scale(keys),
        baseline_m=keys.positive("stereo.b") or (bf and bf / fx),
        fps=keys.positive("camera.fps", "fps"),
    )  # fmt: skip


def read_depth_scale(file: TextFile) -> float | None:
    """Units a metre, from a file that need not hold anything else."""
    return _depth_scale(_Keys(file))


def calibration_yaml(camera: Camera, fps: float, units_per_metre: float, baseline_m: float) -> str:
    """Settings with the keys of both ORB-SLAM2 and 3, which insist on integer and real types."""
    lens = {"fx": camera.fx, "fy": camera.fy, "cx": camera.cx, "cy": camera.cy}
    lens |= dict.fromkeys(("k1", "k2", "p1", "p2"), 0)
    viewer = {
        "KeyFrameSize": 0.05, "KeyFrameLineWidth": 1.0, "GraphLineWidth": 1.0, "PointSize": 2.0,
        "CameraSize": 0.08, "CameraLineWidth": 3.0, "ViewpointX": 0.0, "ViewpointY": -0.7,
        "ViewpointZ": -2.0, "ViewpointF": 500.0,
    }  # fmt: skip
    keys = {
        "File.version": '"1.0"',
        "Camera.type": '"PinHole"',
        **{f"{name}.{k}": float(v) for name in ("Camera", "Camera1") for k, v in lens.items()},
        "Camera.width": camera.width,
        "Camera.height": camera.height,
        "Camera.fps": max(1, round(fps)),
        "Camera.RGB": 0,  # their examples load pictures with OpenCV, as BGR
        "Camera.bf": round(float(camera.fx * baseline_m), 6),
        "Stereo.b": float(baseline_m),
        "ThDepth": 40.0,
        "Stereo.ThDepth": 40.0,
        "DepthMapFactor": float(units_per_metre),
        "RGBD.DepthMapFactor": float(units_per_metre),
        "ORBextractor.nFeatures": 1000,
        "ORBextractor.scaleFactor": 1.2,
        "ORBextractor.nLevels": 8,
        "ORBextractor.iniThFAST": 20,
        "ORBextractor.minThFAST": 7,
        **{f"Viewer.{key}": value for key, value in viewer.items()},
    }
    return "%YAML:1.0\n" + "".join(f"{key}: {value}\n" for key, value in keys.items())


def _depth_scale(keys: "_Keys") -> float | None:
    return keys.positive("rgbd.depthmapfactor", "depthmapfactor")


def _intrinsics(keys: "_Keys") -> list[float]:
    if matrix := keys.numbers(*_MATRIX_KEYS):
        if len(matrix) != 9 or matrix[6:] != [0, 0, 1]:
            raise keys.error("the camera matrix must be 3x3, row by row, and end in 0 0 1")
        values = [matrix[0], matrix[4], matrix[2], matrix[5]]
    elif not (values := keys.numbers("intrinsics")):
        for name, other_name in (("fx", "mu"), ("fy", "mv"), ("cx", "u0"), ("cy", "v0")):
            if (value := keys.lens_number(name, other_name)) is None:
                raise keys.error(f"has no Camera.{name}, camera_matrix or intrinsics")
            values.append(value)
    if len(values) != 4 or not all(1 <= focal <= 1e6 for focal in values[:2]):
        raise keys.error("the intrinsics must be fx, fy, cx, cy in pixels, with fx and fy positive")
    return values


def _distortion(keys: "_Keys", fisheye: bool) -> tuple[float, ...]:
    names = "k1 k2 k3 k4" if fisheye else "k1 k2 p1 p2 k3"
    if keys.word("model_type") == "kannala_brandt":
        names = "k2 k3 k4 k5"
    values = keys.numbers(*_DISTORTION_KEYS) or [keys.lens_number(n) or 0 for n in names.split()]
    if not (any(values) or fisheye):
        return ()
    if len(values) not in ((4,) if fisheye else (4, 5, 8, 12, 14)):
        raise keys.error(f"{len(values)} distortion coefficients do not fit its lens model")
    return tuple(values)


class _Keys:
    """A file's values by lower-case dotted key, with lists and matrices flattened."""

    def __init__(self, file: TextFile) -> None:
        self.path = file.path
        self._values: dict[str, list[yaml.ScalarNode]] = {}
        self._budget = MAX_YAML_VALUES
        if len(file.text) > MAX_YAML_CHARACTERS:
            raise self.error(f"is over the limit of {MAX_YAML_CHARACTERS >> 10} kB for calibration")
        # OpenCV's dialect has its own first line, and allows tabs and `key:value`.
        indent = min(map(len, re.findall(r"^ +(?=\w)", file.text, re.M)), default=2)
        text = file.text.replace("\xa0", " ").expandtabs(min(indent, 8))
        text = re.sub(r"^ *%YAML.*", "", text, flags=re.M | re.I)
        text = re.sub(r"^( *[\w.]+):(?=\S)", r"\1: ", text, flags=re.M)
        try:
            self._check_nesting(text)
            documents = yaml.compose_all(text, yaml.BaseLoader)
            self._collect("", next(filter(lambda d: d.value, documents), None), 0)
        except yaml.YAMLError as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
            raise self.error(f"is not valid YAML: {problem or 'odd characters'}", mark) from None

    def _check_nesting(self, text: str) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            self._check_limits(depth)

    def _check_limits(self, depth: int) -> None:
        if depth > MAX_YAML_DEPTH or self._budget < 0:
            limit = f"{MAX_YAML_DEPTH} levels of nesting or {MAX_YAML_VALUES} values"
            raise self.error(f"is over the limit of {limit}, counting what aliases repeat")

    def _collect(self, key: str, node: yaml.Node | None, depth: int) -> None:
        self._budget -= 1
        self._check_limits(depth)
        if isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if isinstance(name, yaml.ScalarNode):
                    self._collect(f"{key}.{name.value.lower()}".lstrip("."), value, depth + 1)
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._collect(key, item, depth + 1)
        elif isinstance(node, yaml.ScalarNode) and node.value:
            key = key.removeprefix("cam0.").removesuffix(".data")
            self._values.setdefault(key, []).append(node)

    def error(self, problem: str, mark: Any = None) -> InputError:
        return InputError(self.path, problem, mark and mark.line + 1)

    def _find(self, keys: tuple[str, ...]) -> list[yaml.ScalarNode]:
        return next((self._values[key] for key in keys if key in self._values), [])

    def word(self, key: str) -> str:
        return next((node.value.lower() for node in self._find((key,))), "")

    def numbers(self, *keys: str) -> list[float]:
        for node in self._find(keys):
            if not is_number(node.value) or not math.isfinite(float(node.value)):
                raise self.error(f"expected a number, found {node.value[:40]!r}", node.start_mark)
        return [float(node.value) for node in self._find(keys)]

    def number(self, *keys: str) -> float | None:
        if len(values := set(self.numbers(*keys))) > 1:
            mark = self._find(keys)[-1].start_mark
            raise self.error("this key has more than one value; keep one", mark)
        return values.pop() if values else None

    def lens_number(self, *names: str) -> float | None:
        return self.number(*(prefix + name for name in names for prefix in _PREFIXES))

    def positive(self, *keys: str) -> float | None:
        """Zero is how these files say that a value is not known."""
        value = self.number(*keys)
        if value and not 1e-6 <= value <= 1e9:
            raise self.error(f"{value:g} is out of range", self._find(keys)[0].start_mark)
        return value or None
