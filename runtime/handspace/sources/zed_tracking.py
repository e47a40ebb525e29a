"""The ZED SDK's own tracker."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, Pose, make_pose
from handspace.sources.pose_jumps import JumpSmoother
from handspace.sources.zed_sdk import Reports


class ZedTracker:
    def __init__(self, sl: Any, zed: Any, reports: Reports) -> None:
        self._sl, self._zed, self._reports = sl, zed, reports
        self._pose = sl.Pose()
        self.smoother = JumpSmoother()
        self.status = ""
        self._start()

    def _start(self, with_imu: bool = True) -> None:
        sl = self._sl
        parameters = sl.PositionalTrackingParameters()
        parameters.enable_area_memory = True
        parameters.enable_pose_smoothing = False  # JumpSmoother also covers large corrections
        parameters.set_floor_as_origin = False
        parameters.set_gravity_as_origin = with_imu
        parameters.enable_imu_fusion = with_imu
        if not with_imu:
            parameters.mode = sl.POSITIONAL_TRACKING_MODE.GEN_1
        self.with_imu = with_imu
        self.up_in_world: Array | None = None
        code = self._zed.enable_positional_tracking(parameters)
        if with_imu and code.name in ("SENSORS_DATA_REQUIRED", "MOTION_SENSORS_REQUIRED"):
            self.go_without_imu(code)
        else:
            self._reports.check(code)

    def go_without_imu(self, code: Any) -> None:
        self._reports.warn_once(f"{code.name}; tracking goes on without the IMU")
        self._zed.disable_positional_tracking()
        self._start(with_imu=False)

    def pose(self, time_s: float) -> Pose | None:
        sl = self._sl
        state = self._zed.get_position(self._pose, sl.REFERENCE_FRAME.WORLD)
        position = self._pose.get_translation(sl.Translation()).get()
        quaternion = self._pose.get_orientation(sl.Orientation()).get()
        sound = np.isfinite(position).all() and abs(np.linalg.norm(quaternion) - 1) < 0.01
        if not (state.name == "OK" and self._pose.valid and sound):
            self.status = f"tracking lost ({state.name if state.name != 'OK' else 'invalid pose'})"
            return None
        self.status = ""
        if self.with_imu and self.up_in_world is None:
            # The world is level only if the IMU answers: a mini can open without it.
            sensors = self._zed.get_sensors_data(sl.SensorsData(), sl.TIME_REFERENCE.IMAGE)
            self.up_in_world = np.array([0.0, -1.0, 0.0]) if sensors.value == 0 else None
        pose = make_pose(Rotation.from_quat(quaternion).as_matrix(), position)
        return self.smoother.smooth(time_s, pose)
