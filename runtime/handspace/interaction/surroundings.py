"""The wearer's pose, which way is up, and the surfaces in view, as of the newest frame."""

import logging

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Pose, invert, unit, wearer_axes
from handspace.interaction.commands import Refusal
from handspace.interaction.surfaces import Patches, survey
from handspace.tracking.estimate import PoseEstimate
from handspace.tracking.planes import up_from_normals

log = logging.getLogger(__name__)

# No head moves or turns further than this between two frames, plus the rate times their gap.
_JUMP_M, _JUMP_M_PER_S = 0.1, 3.0
_JUMP_DEG, _JUMP_DEG_PER_S = 15.0, 600.0


class Surroundings:
    frame: Frame
    """From the first `see` on."""

    def __init__(self) -> None:
        self.pose: Pose | None = None
        self.gravity_up: Array | None = None
        self.world_from_room: Array | None = None
        """Right, down and away, level and fixed in the world from the first pose on."""
        self._hand_mask: Array | None = None

    @property
    def up(self) -> Array:
        return -(np.eye(3) if self.world_from_room is None else self.world_from_room)[:, 1]

    def known_pose(self) -> Pose:
        if self.pose is None:
            raise Refusal("Not while tracking is lost")
        return self.pose

    def survey(self) -> Patches:
        return survey(self.frame, self.known_pose(), self._hand_mask)

    def jump_to(self, frame: Frame, estimate: PoseEstimate) -> Pose | None:
        """How the world has shifted, if neither a head nor a map correction explains this pose."""
        before, after = self.pose, estimate.world_from_camera
        if before is None or after is None:
            return None
        if estimate.map_correction is not None:
            before = estimate.map_correction(before[:3, 3]) @ before
        elapsed_s = abs(frame.time_s - self.frame.time_s)
        shift_m = np.linalg.norm(after[:3, 3] - before[:3, 3])
        jump = after @ invert(before)
        turn_deg = np.degrees(np.arccos(np.clip(np.trace(jump) / 2 - 1, -1, 1)))
        if (
            shift_m <= _JUMP_M + _JUMP_M_PER_S * elapsed_s
            and turn_deg <= _JUMP_DEG + _JUMP_DEG_PER_S * elapsed_s
        ):
            return None
        log.warning(
            "the pose jumped %.2f m and %.0f degrees at frame %d", shift_m, turn_deg, frame.index
        )
        return jump

    def see(self, frame: Frame, estimate: PoseEstimate, hand_mask: Array | None) -> None:
        self.frame, self.pose, self._hand_mask = frame, estimate.world_from_camera, hand_mask
        if self.pose is None:
            return
        gravity_up = estimate.up_in_world
        if self.world_from_room is None:
            up = self._likely_up(self.pose) if gravity_up is None else gravity_up
            self.world_from_room = wearer_axes(self.pose, up)
        if gravity_up is not None:
            self.gravity_up = gravity_up
            if unit(gravity_up) @ self.up < 1 - 1e-6:
                self.world_from_room = wearer_axes(self.world_from_room, gravity_up)

    def _likely_up(self, pose: Pose) -> Array:
        """For want of gravity: the way that a table or floor faces, or else the camera's up."""
        normals = self.survey().normals
        up = up_from_normals(normals[normals.any(axis=1)], pose[None, :3, :3])
        return -pose[:3, 1] if up is None else up
