"""The camera's recent motion: where it will be next, and how its shutter skews the picture."""

from dataclasses import replace

import cv2
import numpy as np

from handspace.geometry import Array, Pose, invert, make_pose
from handspace.tracking.align import Fit
from handspace.tracking.view import View

MAX_COAST_S = 0.6
"""For this long, the last pose and velocity say roughly where the camera is."""
_MAX_TURN_S = 0.25
MAX_READOUT_S = 0.04
_FIRST_GUESS_S, _FIRST_GUESS_WEIGHT = 0.015, 1e6
_TELLING_WEIGHT = 3e7


class Motion:
    """Most cameras expose one row after another. The time that this takes is in no calibration
    file, so it is learned from the skews that alignment finds.
    """

    def __init__(self, time_s: float, camera_from_world: Pose) -> None:
        self.time_s, self.camera_from_world = time_s, camera_from_world
        self._velocity = np.zeros(6)
        self.readout_s = _FIRST_GUESS_S
        self._readout_weight = 0.0

    def is_recent(self, time_s: float) -> bool:
        return 0 < time_s - self.time_s <= MAX_COAST_S

    def predict(self, time_s: float, turn_share: float = 1.0) -> Pose:
        """Where to start looking. It is never reported as a pose."""
        elapsed_s = time_s - self.time_s if self.is_recent(time_s) else 0.0
        turn = self._velocity[3:] * min(elapsed_s, _MAX_TURN_S) * turn_share
        shifted = make_pose(None, self._velocity[:3] * elapsed_s) @ self.camera_from_world
        return make_pose(cv2.Rodrigues(turn)[0]) @ shifted

    def swept(self, view: View, time_s: float, camera_from_world: Pose) -> View:
        """The view with the motion that reaching about this pose would have given it."""
        sweep = self._velocity_to(time_s, camera_from_world) * view.camera.fy / view.camera.height
        return replace(view, sweep=sweep, readout_s=self.readout_s)

    def update(self, time_s: float, fit: Fit) -> None:
        self._velocity = self._velocity_to(time_s, fit.camera_from_world)
        self.time_s, self.camera_from_world = time_s, fit.camera_from_world
        if fit.is_convincing:
            # At about its keyframes' speed, a frame shows only the noise in that speed, which
            # always argues for a shorter time.
            weight = fit.readout_weight**2 / (fit.readout_weight + _TELLING_WEIGHT)
            self._readout_weight = 0.995 * self._readout_weight + weight
            change_s = (fit.readout_s - self.readout_s) * weight
            self.readout_s += change_s / (self._readout_weight + _FIRST_GUESS_WEIGHT)
            self.readout_s = min(max(self.readout_s, 0.0), MAX_READOUT_S)

    def _velocity_to(self, time_s: float, camera_from_world: Pose) -> Array:
        if not self.is_recent(time_s):
            return np.zeros(6)
        step = camera_from_world @ invert(self.camera_from_world)
        turn = cv2.Rodrigues(step[:3, :3])[0].ravel()
        return np.concatenate([step[:3, 3], turn]) / (time_s - self.time_s)
