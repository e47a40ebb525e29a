"""A strict stand-in for `pyzed.sl` 5.4, showing any iterable of Frames.

    rig = Rig(frames, grabs={20: ["CAMERA_REBOOTING"] * 30})
    install(rig, monkeypatch)  # leave `monkeypatch` out in a subprocess

Like the SDK, it refuses unknown fields and wrong enum types, returns errors and does not raise
them, defaults to millimetres, and refills its buffers in place.
"""

import enum
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from types import ModuleType

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

HANG = "hang"
BASELINE_M = 0.063


@dataclass
class Rig:
    frames: Iterable
    """NaN and infinities in their depth are passed on. With no pose, the state is SEARCHING."""
    fps: float = 30
    grabs: dict = field(default_factory=dict)
    """By frame number: the codes that `grab` returns first, or HANG."""
    end: str = "CAMERA_NOT_DETECTED"
    """What a camera returns after its last frame. An SVO ends properly."""
    paced: bool = False
    open_code: str = "SUCCESS"
    version: str = "5.4.0"
    has_imu: bool = True
    svo_lacks_imu: bool = False
    svo_frames: int = -1
    svo_position: object = None
    """A function of the frame number, for a file that misbehaves."""
    clock_ns: object = None
    """A function of the frame number, for a clock that misbehaves."""
    working_scale: float = 1
    unhang: threading.Event = field(default_factory=threading.Event)
    hanging: threading.Event = field(default_factory=threading.Event)
    parameters: object = None
    opened: tuple | None = None
    closes: int = 0


def _enum(name, members, start=0):
    return enum.Enum(name, members, start=start)


ERROR_CODE = _enum(
    "ERROR_CODE",
    "SENSOR_CONFIGURATION_CHANGED POTENTIAL_CALIBRATION_ISSUE CONFIGURATION_FALLBACK"
    " SENSORS_DATA_REQUIRED CORRUPTED_FRAME CAMERA_REBOOTING SUCCESS FAILURE NO_GPU_COMPATIBLE"
    " NOT_ENOUGH_GPU_MEMORY CAMERA_NOT_DETECTED SENSORS_NOT_AVAILABLE INVALID_RESOLUTION"
    " LOW_USB_BANDWIDTH INVALID_SVO_FILE END_OF_SVOFILE_REACHED CUDA_ERROR CAMERA_NOT_INITIALIZED"
    " INVALID_FUNCTION_CALL CAMERA_DETECTION_ISSUE CANNOT_START_CAMERA_STREAM NO_GPU_DETECTED",
    start=-6,
)
RESOLUTION = _enum("RESOLUTION", "HD2K HD1080 HD720 VGA AUTO")
DEPTH_MODE = _enum("DEPTH_MODE", "NONE NEURAL_LIGHT NEURAL NEURAL_PLUS")
UNIT = _enum("UNIT", "MILLIMETER METER")
COORDINATE_SYSTEM = _enum("COORDINATE_SYSTEM", "IMAGE")
FLIP_MODE = _enum("FLIP_MODE", "OFF ON AUTO")
VIEW = _enum("VIEW", "LEFT RIGHT")
MEASURE = _enum("MEASURE", "DEPTH DEPTH_RIGHT")
MEM = _enum("MEM", "CPU")
TIME_REFERENCE = _enum("TIME_REFERENCE", "IMAGE")
REFERENCE_FRAME = _enum("REFERENCE_FRAME", "WORLD")
POSITIONAL_TRACKING_STATE = _enum("POSITIONAL_TRACKING_STATE", "SEARCHING OK OFF")
POSITIONAL_TRACKING_MODE = _enum("POSITIONAL_TRACKING_MODE", "GEN_1 GEN_2 GEN_3")


class _Fields:
    """Public class attributes are the fields and their defaults."""

    def __setattr__(self, name, value):
        if not name.startswith("_"):
            default = getattr(type(self), name)
            if isinstance(default, enum.Enum) and type(value) is not type(default):
                raise TypeError(f"{name} takes a {type(default).__name__}")
        super().__setattr__(name, value)

    @classmethod
    def _of(cls, **values):
        made = cls()
        for name, value in values.items():
            setattr(made, name, value)
        return made


class InputType:
    _source = ("usb",)

    def set_from_svo_file(self, svo_input_filename, /):
        if not isinstance(svo_input_filename, str):
            raise TypeError("expected str")
        self._source = ("svo", svo_input_filename)

    def set_from_stream(self, sender_ip, port=30000, /):
        self._source = ("stream", sender_ip, port)

    def set_from_serial_number(self, serial_number, /):
        self._source = ("serial", serial_number)


class InitParameters(_Fields, InputType):
    camera_resolution = RESOLUTION.AUTO
    camera_fps = 0
    camera_image_flip = FLIP_MODE.OFF
    coordinate_units = UNIT.MILLIMETER
    coordinate_system = COORDINATE_SYSTEM.IMAGE
    depth_mode = DEPTH_MODE.NEURAL
    depth_minimum_distance = -1.0
    depth_stabilization = 30
    enable_right_side_measure = False
    enable_image_validity_check = True
    async_grab_camera_recovery = False
    svo_real_time_mode = False
    sdk_verbose = 1

    @property
    def input(self):
        """A copy: setting it up changes nothing."""
        return InputType()


class RuntimeParameters(_Fields):
    enable_fill_mode = False
    confidence_threshold = 95
    texture_confidence_threshold = 100


class PositionalTrackingParameters(_Fields):
    enable_area_memory = True
    enable_pose_smoothing = False
    set_floor_as_origin = False
    set_gravity_as_origin = True
    enable_imu_fusion = True
    mode = POSITIONAL_TRACKING_MODE.GEN_3


class Resolution(_Fields):
    width = height = 0

    def __init__(self, width=0, height=0):
        self.width, self.height = width, height


class CameraParameters(_Fields):
    fx = fy = cx = cy = None


class CalibrationParameters(_Fields):
    left_cam = right_cam = None

    def get_camera_baseline(self):
        return self._baseline


class CameraConfiguration(_Fields):
    resolution = fps = calibration_parameters = calibration_parameters_raw = None


class CameraInformation(_Fields):
    camera_configuration = None


class SensorsData(_Fields):
    pass


class Timestamp(_Fields):
    data_ns = None

    def get_nanoseconds(self):
        return self.data_ns


class Translation(_Fields):
    def get(self):
        return self._values.copy()


class Orientation(_Fields):
    get = Translation.get


class Pose(_Fields):
    valid = None

    def get_translation(self, py_translation=None, /):
        """Before 5.4, leaving the argument out shared one object, so it is needed here."""
        py_translation._values = self._translation
        return py_translation

    def get_orientation(self, py_orientation=None, /):
        py_orientation._values = self._orientation
        return py_orientation


class Mat(_Fields):
    _data = None

    def get_data(self, memory_type=MEM.CPU, deep_copy=False):
        return self._data.copy() if deep_copy else self._data[:]

    def _fill(self, data):
        if self._data is None or (self._data.shape, self._data.dtype) != (data.shape, data.dtype):
            self._data = np.empty_like(data)
        self._data[:] = data


def _expect(*pairs):
    for value, kind in pairs:
        if not isinstance(value, kind):
            raise TypeError(f"expected {kind.__name__}, got {value!r}")


class Camera:
    _rig = None

    def __init__(self):
        self._open = self._grabbing = self._tracking = False
        self._number = -1

    @staticmethod
    def get_sdk_version():
        return Camera._rig.version

    def open(self, py_init=None, /):
        _expect((py_init, InitParameters))
        rig = self._rig
        rig.parameters, rig.opened = py_init, py_init._source
        if (code := ERROR_CODE[rig.open_code]).value <= 0:
            self._open, self._is_svo = True, rig.opened[0] == "svo"
            self._units = 1 if py_init.coordinate_units is UNIT.METER else 1000
            self._codes = {number: list(codes) for number, codes in rig.grabs.items()}
            frames = iter(rig.frames)
            self._frame = next(frames)
            self._frames, self._start_s = chain([self._frame], frames), None
        return code

    def close(self):
        assert not self._grabbing, "closing during a grab crashes the SDK"
        self._open = False
        self._rig.closes += 1

    def grab(self, py_runtime=None, /):
        _expect((py_runtime, RuntimeParameters))
        if not self._open:
            return ERROR_CODE.CAMERA_NOT_INITIALIZED
        self._grabbing = True
        try:
            return self._next_frame()
        finally:
            self._grabbing = False

    def _next_frame(self):
        rig, codes = self._rig, self._codes.get(self._number + 1)
        name = codes.pop(0) if codes else "SUCCESS"
        if name == HANG:
            rig.hanging.set()
            rig.unhang.wait()
            name = "SUCCESS"
        if (code := ERROR_CODE[name]).value > 0 or code is ERROR_CODE.CAMERA_REBOOTING:
            return code  # the last picture can still be retrieved
        if (frame := next(self._frames, None)) is None:
            return ERROR_CODE["END_OF_SVOFILE_REACHED" if self._is_svo else rig.end]
        if rig.paced:
            self._start_s = self._start_s or time.monotonic() - frame.time_s
            time.sleep(max(0, self._start_s + frame.time_s - time.monotonic()))
        self._frame, self._number = frame, self._number + 1
        return code

    def get_camera_information(self, resizer=None, /):
        def calibration(shift):
            camera = self._frame.camera
            lens = {name: getattr(camera, name) + shift for name in ("fx", "fy", "cx", "cy")}
            eye = CameraParameters._of(**lens)
            baseline = BASELINE_M * self._units
            return CalibrationParameters._of(left_cam=eye, right_cam=eye, _baseline=baseline)

        configuration = CameraConfiguration._of(
            resolution=Resolution(self._frame.camera.width, self._frame.camera.height),
            fps=self._rig.fps,
            calibration_parameters=calibration(0),
            calibration_parameters_raw=calibration(9),
        )
        return CameraInformation._of(camera_configuration=configuration)

    def _eye(self, right):
        return (right and self._frame.right_eye) or self._frame

    def _fill(self, mat, data):
        scale = self._rig.working_scale
        mat._fill(cv2.resize(data, None, None, scale, scale, cv2.INTER_NEAREST))
        return ERROR_CODE.SUCCESS

    def retrieve_image(self, py_mat, view=VIEW.LEFT, mem_type=MEM.CPU, resolution=None, /):
        _expect((py_mat, Mat), (view, VIEW), (mem_type, MEM))
        rgb = self._eye(view is VIEW.RIGHT).rgb
        return self._fill(py_mat, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA))

    def retrieve_measure(self, py_mat, measure=MEASURE.DEPTH, mem_type=MEM.CPU, resolution=None, /):
        _expect((py_mat, Mat), (measure, MEASURE), (mem_type, MEM))
        parameters, right = self._rig.parameters, measure is MEASURE.DEPTH_RIGHT
        if right and not parameters.enable_right_side_measure:
            return ERROR_CODE.INVALID_FUNCTION_CALL
        depth = self._eye(right).depth_m * np.float32(self._units)
        nearest = parameters.depth_minimum_distance
        depth[depth == 0] = np.nan
        depth[depth < (0.2 * self._units if nearest < 0 else nearest)] = -np.inf
        depth[depth > 15 * self._units] = np.inf
        return self._fill(py_mat, depth)

    def get_timestamp(self, time_reference, /):
        _expect((time_reference, TIME_REFERENCE))
        if self._rig.clock_ns:
            return Timestamp._of(data_ns=self._rig.clock_ns(self._number))
        return Timestamp._of(data_ns=1_800_000_000 * 10**9 + round(self._frame.time_s * 1e9))

    def get_svo_number_of_frames(self):
        return self._rig.svo_frames if self._is_svo else -1

    def get_svo_position(self):
        return (self._rig.svo_position or int)(self._number) if self._is_svo else -1

    def enable_positional_tracking(self, py_tracking=None, /):
        _expect((py_tracking, PositionalTrackingParameters))
        if self._rig.svo_lacks_imu and py_tracking.mode is not POSITIONAL_TRACKING_MODE.GEN_1:
            return ERROR_CODE.SENSORS_DATA_REQUIRED
        self._tracking = True
        return ERROR_CODE.SUCCESS

    def disable_positional_tracking(self, area_file_path="", /):
        self._tracking = False

    def get_position(self, py_pose, reference_frame=REFERENCE_FRAME.WORLD, /):
        _expect((py_pose, Pose), (reference_frame, REFERENCE_FRAME))
        state, pose = POSITIONAL_TRACKING_STATE, self._frame.world_from_camera
        py_pose.valid = True
        py_pose._translation, py_pose._orientation = np.full(3, 123.0), np.array([0, 0, 0, 1.0])
        if pose is None or not self._tracking:
            return state.SEARCHING if self._tracking else state.OFF
        # The SDK's world has gravity along +y.
        up = (0, -1, 0) if self._frame.up_in_world is None else self._frame.up_in_world
        level = Rotation.align_vectors([0, -1, 0], up)[0]
        py_pose._translation = level.as_matrix() @ pose[:3, 3] * self._units
        py_pose._orientation = (level * Rotation.from_matrix(pose[:3, :3])).as_quat()
        return state.OK

    def get_sensors_data(self, py_sensor_data, time_reference=None, /):
        _expect((py_sensor_data, SensorsData), (time_reference, TIME_REFERENCE))
        return ERROR_CODE.SUCCESS if self._rig.has_imu else ERROR_CODE.SENSORS_NOT_AVAILABLE


API = {
    name: value
    for name, value in dict(globals()).items()
    if isinstance(value, type)
    and value.__module__ == __name__
    and name[0] != "_"
    and value is not Rig
}


def install(rig, monkeypatch=None):
    Camera._rig = rig
    package, sl = ModuleType("pyzed"), ModuleType("pyzed.sl")
    vars(sl).update(API)
    package.sl = sl
    for module in (package, sl):
        if monkeypatch:
            monkeypatch.setitem(sys.modules, module.__name__, module)
        else:
            sys.modules[module.__name__] = module
    return rig
