"""A ZED camera, SVO file or network stream, through the ZED SDK."""

import importlib
import logging
import re
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from handspace.dataset.pictures import MILLIMETRES, depth_to_metres, depth_to_units
from handspace.errors import InputError, SetupError
from handspace.frame import NEAREST_DEPTH_M, Frame, RightEye, SourceInfo
from handspace.geometry import Array, Camera, Pose, make_pose
from handspace.sources.live import CameraAway, LiveCamera
from handspace.sources.options import CameraOptions
from handspace.sources.pose_jumps import JumpSmoother
from handspace.sources.timeline import Timeline

OLDEST_SDK = (5, 0, 5)
_RESOLUTIONS = {"2k": "HD2K", "1080p": "HD1080", "720p": "HD720", "vga": "VGA"}
_MAX_REPEATED_POSITIONS = 30
_REPLUG = "unplug the camera and plug it straight into a USB 3 port, turning the USB-C plug over"
_NO_GPU = "the ZED SDK needs an NVIDIA GPU; use zed-usb, which does not"
_REMEDIES = {
    "CAMERA_NOT_DETECTED": _REPLUG,
    "CAMERA_DETECTION_ISSUE": _REPLUG,
    "CAMERA_REBOOTING": _REPLUG,
    "CAMERA_FAILED_TO_SETUP": _REPLUG,
    "LOW_USB_BANDWIDTH": _REPLUG,
    "CAMERA_EXCEEDS_BANDWIDTH": "choose a smaller size or a lower rate",
    "SENSORS_NOT_AVAILABLE": _REPLUG,
    "CANNOT_START_CAMERA_STREAM": "close the program that is using the camera",
    "NO_GPU_COMPATIBLE": _NO_GPU,
    "NO_GPU_DETECTED": _NO_GPU,
    "NOT_ENOUGH_GPU_MEMORY": "close other programs that use the GPU, or choose a smaller size",
    "NVIDIA_DRIVER_OUT_OF_DATE": "update the NVIDIA driver",
    "CALIBRATION_FILE_NOT_AVAILABLE": "run ZED Explorer once while online, to fetch it",
    "INVALID_SVO_FILE": "the file is damaged or not an SVO; copy it again",
}
_log = logging.getLogger(__name__)


def import_sdk() -> Any:
    """`pyzed.sl`, or a SetupError that says how to get it."""
    try:
        sl = importlib.import_module("pyzed.sl")
    except (ImportError, ValueError, OSError) as error:  # ValueError: built for another NumPy
        raise SetupError(
            f"the ZED SDK's Python API does not load ({' '.join(str(error).split())}); install the"
            " SDK and run its get_python_api.py in this environment (pyzed from pip is something"
            " else), or use zed-usb"
        ) from None
    version = sl.Camera.get_sdk_version()
    if tuple(map(int, re.findall(r"\d+", version)[:3])) < OLDEST_SDK:
        oldest = ".".join(map(str, OLDEST_SDK))
        raise SetupError(f"ZED SDK {version} is too old; install {oldest} or later")
    return sl


def _explained(code: Any) -> str:
    return f"{code.name}; {_REMEDIES.get(code.name, 'run the ZED Diagnostic tool of the SDK')}"


class ZedSource(LiveCamera):
    """Arguments go by position and codes are told by name, as both differ between SDK releases."""

    def __init__(
        self,
        options: CameraOptions,
        *,
        svo: Path | None = None,
        stream: tuple[str, int] | None = None,
        serial: int | None = None,
    ) -> None:
        super().__init__(options.reconnect_s)
        if svo and not svo.is_file():
            raise InputError(svo, "no such file")
        self._sl = sl = import_sdk()
        self._name, self._is_svo, self._right_eye = str(svo or "zed"), bool(svo), options.right_eye
        self._warned: set[str] = set()
        parameters = self._init_parameters(options)
        # Never through `parameters.input`: that is a copy, and the live camera would open.
        if svo:
            parameters.set_from_svo_file(str(svo))
        elif stream:
            parameters.set_from_stream(*stream)
        elif serial:
            parameters.set_from_serial_number(serial)
        self._zed = sl.Camera()
        try:
            self._check(self._zed.open(parameters))
            self._start_tracking()
            self._describe()
        except BaseException:
            self.close()
            raise
        self._runtime = sl.RuntimeParameters()
        self._runtime.enable_fill_mode = False
        self._runtime.confidence_threshold = 95
        self._runtime.texture_confidence_threshold = 100
        self._picture, self._depth, self._pose = sl.Mat(), sl.Mat(), sl.Pose()
        self._timeline, self._smoother = Timeline(self.info.fps), JumpSmoother()
        self._svo_position, self._repeats = -1, 0

    @property
    def pose_jumps(self) -> int:
        return self._smoother.jumps

    def _init_parameters(self, options: CameraOptions) -> Any:
        sl = self._sl
        parameters = sl.InitParameters()
        parameters.camera_resolution = sl.RESOLUTION[_RESOLUTIONS[options.size]]
        parameters.camera_fps = options.fps
        parameters.camera_image_flip = sl.FLIP_MODE.OFF
        parameters.coordinate_units = sl.UNIT.METER
        parameters.coordinate_system = sl.COORDINATE_SYSTEM.IMAGE
        parameters.depth_mode = sl.DEPTH_MODE.NEURAL_LIGHT
        parameters.depth_minimum_distance = NEAREST_DEPTH_M
        parameters.depth_stabilization = 0  # it would smear moving hands
        parameters.enable_right_side_measure = options.right_eye
        parameters.enable_image_validity_check = 1
        # Recovery in the background is reported to crash; a grab that hangs can be outlived.
        parameters.async_grab_camera_recovery = False
        parameters.svo_real_time_mode = False
        parameters.sdk_verbose = 0  # it would print among our results
        return parameters

    def _check(self, code: Any) -> None:
        if code.value > 0:
            raise SetupError(f"{self._name}: {_explained(code)}")
        if code.value < 0:
            self._warn_once(code.name)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            _log.warning("%s: the ZED SDK reports %s", self._name, message)

    def _start_tracking(self, with_imu: bool = True) -> None:
        sl = self._sl
        parameters = sl.PositionalTrackingParameters()
        parameters.enable_area_memory = True
        parameters.enable_pose_smoothing = False  # JumpSmoother also covers large corrections
        parameters.set_floor_as_origin = False
        parameters.set_gravity_as_origin = with_imu
        parameters.enable_imu_fusion = with_imu
        if not with_imu:
            parameters.mode = sl.POSITIONAL_TRACKING_MODE.GEN_1
        self._with_imu = with_imu
        self._up_in_world: Array | None = None
        code = self._zed.enable_positional_tracking(parameters)
        if with_imu and code.name in ("SENSORS_DATA_REQUIRED", "MOTION_SENSORS_REQUIRED"):
            self._track_without_imu(code)
        else:
            self._check(code)

    def _track_without_imu(self, code: Any) -> None:
        self._warn_once(f"{code.name}; tracking goes on without the IMU")
        self._zed.disable_positional_tracking()
        self._start_tracking(with_imu=False)

    def _describe(self) -> None:
        configuration = self._zed.get_camera_information().camera_configuration
        # The rectified set, which self-calibration shifts at every opening.
        stereo, size = configuration.calibration_parameters, configuration.resolution
        left = stereo.left_cam
        self._size = self._sl.Resolution(size.width, size.height)
        self._baseline_m = abs(stereo.get_camera_baseline())
        count = self._zed.get_svo_number_of_frames()
        self.info = SourceInfo(
            Path(self._name).stem,
            Camera(size.width, size.height, left.fx, left.fy, left.cx, left.cy),
            fps=configuration.fps or 30.0,
            frame_count=count if count > 0 else None,
            has_depth=True,
            has_poses=True,
            baseline_m=self._baseline_m,
            is_live=not self._is_svo,
        )

    def _grab(self, index: int) -> Frame | None:
        sl, code = self._sl, self._zed.grab(self._runtime)
        if code.name == "END_OF_SVOFILE_REACHED":
            raise EOFError
        if code.name in ("CAMERA_REBOOTING", "CAMERA_NOT_DETECTED"):
            raise CameraAway(_explained(code))
        if code.name == "SENSORS_DATA_REQUIRED" and self._with_imu:
            self._track_without_imu(code)
        else:
            self._check(code)
        if self._is_svo and not self._svo_moved_on():
            return None
        rgb = None if code.name == "CORRUPTED_FRAME" else self._retrieve_picture(sl.VIEW.LEFT)
        if rgb is None:
            self.status = "damaged pictures from the camera"
            return None
        stamp_ns = self._zed.get_timestamp(sl.TIME_REFERENCE.IMAGE).get_nanoseconds()
        time_s = self._timeline.time_s(stamp_ns / 1e9 if stamp_ns else None)
        depth_m, too_close = self._retrieve_depth(sl.MEASURE.DEPTH)
        pose = self._retrieve_pose(time_s)
        return Frame(
            index, time_s, self.info.camera, rgb, depth_m,
            world_from_camera=pose, up_in_world=self._up_in_world, too_close=too_close,
            right_eye=self._retrieve_right_eye() if self._right_eye else None,
        )  # fmt: skip

    def _svo_moved_on(self) -> bool:
        """Some files repeat a position, or start again, in place of ending."""
        position = self._zed.get_svo_position()
        self._repeats = self._repeats + 1 if position == self._svo_position else 0
        if position < self._svo_position or self._repeats > _MAX_REPEATED_POSITIONS:
            raise EOFError
        self._svo_position = position
        return not self._repeats

    def _retrieve(self, retrieve: Any, mat: Any, what: Any) -> Array | None:
        """A view of the SDK's buffer, good until the next call."""
        if (code := retrieve(mat, what, self._sl.MEM.CPU, self._size)).value > 0:
            self._warn_once(f"{code.name} for {what.name}")
            return None
        data, camera = mat.get_data(), self.info.camera
        if data.shape[:2] == (camera.height, camera.width):
            return data
        return cv2.resize(
            data, (camera.width, camera.height), interpolation=cv2.INTER_NEAREST_EXACT
        )

    def _retrieve_picture(self, view: Any) -> Array | None:
        bgra = self._retrieve(self._zed.retrieve_image, self._picture, view)
        return None if bgra is None else cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGB)

    def _retrieve_depth(self, measure: Any) -> tuple[Array, Array | None]:
        raw = self._retrieve(self._zed.retrieve_measure, self._depth, measure)
        if raw is None:
            return np.zeros((self.info.camera.height, self.info.camera.width), np.float32), None
        too_close = raw == -np.inf
        # Whole millimetres, so that a recording holds exactly what the live run saw.
        depth_m = depth_to_metres(depth_to_units(raw, MILLIMETRES), MILLIMETRES)
        return depth_m, too_close if too_close.any() else None

    def _retrieve_right_eye(self) -> RightEye | None:
        if (rgb := self._retrieve_picture(self._sl.VIEW.RIGHT)) is None:
            return None
        depth_m, too_close = self._retrieve_depth(self._sl.MEASURE.DEPTH_RIGHT)
        if too_close is not None:
            depth_m[too_close] = NEAREST_DEPTH_M
        return RightEye(self._baseline_m, rgb, depth_m)

    def _retrieve_pose(self, time_s: float) -> Pose | None:
        sl = self._sl
        state = self._zed.get_position(self._pose, sl.REFERENCE_FRAME.WORLD)
        position = self._pose.get_translation(sl.Translation()).get()
        quaternion = self._pose.get_orientation(sl.Orientation()).get()
        sound = np.isfinite(position).all() and abs(np.linalg.norm(quaternion) - 1) < 0.01
        if not (state.name == "OK" and self._pose.valid and sound):
            self.status = f"tracking lost ({state.name if state.name != 'OK' else 'invalid pose'})"
            return None
        self.status = ""
        if self._with_imu and self._up_in_world is None:
            # The world is level only if the IMU answers: a mini can open without it.
            sensors = self._zed.get_sensors_data(sl.SensorsData(), sl.TIME_REFERENCE.IMAGE)
            self._up_in_world = np.array([0.0, -1.0, 0.0]) if sensors.value == 0 else None
        pose = make_pose(Rotation.from_quat(quaternion).as_matrix(), position)
        return self._smoother.smooth(time_s, pose)

    def _release(self) -> None:
        self._zed.close()
