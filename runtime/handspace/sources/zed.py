"""A ZED camera, SVO file or network stream, through the ZED SDK."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from handspace.dataset.pictures import MILLIMETRES, depth_to_metres, depth_to_units
from handspace.errors import InputError
from handspace.frame import NEAREST_DEPTH_M, Frame, RightEye, SourceInfo
from handspace.geometry import Array, Camera
from handspace.sources.live import CameraAway, LiveCamera
from handspace.sources.options import CameraOptions
from handspace.sources.timeline import Timeline
from handspace.sources.zed_sdk import Reports, explained, import_sdk
from handspace.sources.zed_tracking import ZedTracker

_RESOLUTIONS = {"2k": "HD2K", "1080p": "HD1080", "720p": "HD720", "vga": "VGA"}
_MAX_REPEATED_POSITIONS = 30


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
        self._reports = Reports(self._name)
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
            self._reports.check(self._zed.open(parameters))
            self._tracker = ZedTracker(sl, self._zed, self._reports)
            self._describe()
        except BaseException:
            self.close()
            raise
        self._runtime = sl.RuntimeParameters()
        self._runtime.enable_fill_mode = False
        self._runtime.confidence_threshold = 95
        self._runtime.texture_confidence_threshold = 100
        self._picture, self._depth = sl.Mat(), sl.Mat()
        self._timeline = Timeline(self.info.fps)
        self._svo_position, self._repeats = -1, 0

    @property
    def pose_jumps(self) -> int:
        return self._tracker.smoother.jumps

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
            raise CameraAway(explained(code))
        if code.name == "SENSORS_DATA_REQUIRED" and self._tracker.with_imu:
            self._tracker.go_without_imu(code)
        else:
            self._reports.check(code)
        if self._is_svo and not self._svo_moved_on():
            return None
        rgb = None if code.name == "CORRUPTED_FRAME" else self._retrieve_picture(sl.VIEW.LEFT)
        if rgb is None:
            self.status = "damaged pictures from the camera"
            return None
        stamp_ns = self._zed.get_timestamp(sl.TIME_REFERENCE.IMAGE).get_nanoseconds()
        time_s = self._timeline.time_s(stamp_ns / 1e9 if stamp_ns else None)
        depth_m, too_close = self._retrieve_depth(sl.MEASURE.DEPTH)
        pose = self._tracker.pose(time_s)
        self.status = self._tracker.status
        return Frame(
            index, time_s, self.info.camera, rgb, depth_m,
            world_from_camera=pose, up_in_world=self._tracker.up_in_world, too_close=too_close,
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
            self._reports.warn_once(f"{code.name} for {what.name}")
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

    def _release(self) -> None:
        self._zed.close()
