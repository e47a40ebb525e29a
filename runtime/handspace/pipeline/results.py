"""Joins a new picture with results that were worked out on earlier ones."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from scipy.spatial.transform import Rotation

from handspace.frame import Frame
from handspace.geometry import invert, make_pose
from handspace.gestures.events import GestureEvent
from handspace.pipeline.perception import Recognised
from handspace.pipeline.update import Update
from handspace.tracking.estimate import PoseEstimate, in_turn

_HANDS_STALE_S = 0.3
_POSE_STALE_S = 0.5
_DEPTH_STALE_S = 0.2
_LONGEST_PREDICTION_S = 0.1


class Results:
    """Has no clock and no lock, so a live run and its replay can share it."""

    def __init__(self) -> None:
        self._tracked: list[PoseEstimate] = []
        self._events: list[GestureEvent] = []
        self._last_poses: deque[PoseEstimate] = deque(maxlen=2)
        self._tracked_frame: Frame | None = None
        self._recognised: Recognised | None = None

    @property
    def backlog(self) -> int:
        return len(self._tracked) + len(self._events)

    def has_pose_of(self, frame: Frame) -> bool:
        return bool(self._last_poses) and self._last_poses[-1].time_s >= frame.time_s

    def add_pose(self, frame: Frame, pose: PoseEstimate) -> None:
        self._tracked.append(pose)
        self._last_poses.append(pose)
        self._tracked_frame = frame

    def add_hands(self, recognised: Recognised) -> None:
        self._events += recognised.events
        self._recognised = recognised

    def take(self) -> tuple[list[PoseEstimate], list[GestureEvent]]:
        """Every pose and event that has not been handed out yet."""
        taken, self._tracked, self._events = (self._tracked, self._events), [], []
        return taken

    def update(self, frame: Frame, arrived_s: float | None) -> Update:
        """With no `arrived_s` the frame is an old one, which must never pass for a live one."""
        (tracked, events), recognised = self.take(), self._recognised
        used_s = [pose.time_s for pose in self._last_poses][-1:]
        used_s += [recognised.hands.time_s] if recognised else []
        if arrived_s is None:
            frame, pose, recognised = _dimmed(frame), PoseEstimate(frame.time_s, None), None
        else:
            frame, pose = self._with_depth(frame), self._pose_at(frame.time_s, tracked)
        corrections = [each.map_correction for each in tracked if each.map_correction]
        pose = replace(pose, map_correction=in_turn(corrections))
        update = Update(frame, pose, arrived_s, tracked, events=events, used_s=tuple(used_s))
        if recognised is None or frame.time_s - recognised.hands.time_s > _HANDS_STALE_S:
            return update
        return replace(
            update, hands=recognised.hands, forming=recognised.forming, fists=recognised.fists
        )

    def _with_depth(self, frame: Frame) -> Frame:
        """Stereo is matched beside capture, so its depth may be an earlier frame's."""
        other = self._tracked_frame
        if frame.depth_m is not None or not other or frame.time_s - other.time_s > _DEPTH_STALE_S:
            return frame
        eye = frame.right_eye
        if eye and other.right_eye:
            eye = replace(eye, depth_m=other.right_eye.depth_m)
        return replace(frame, depth_m=other.depth_m, right_eye=eye)

    def _pose_at(self, time_s: float, tracked: Sequence[PoseEstimate]) -> PoseEstimate:
        for pose in (*tracked, *self._last_poses):
            if pose.time_s == time_s:
                return pose
        if not self._last_poses or time_s - self._last_poses[-1].time_s > _POSE_STALE_S:
            return PoseEstimate(time_s, None)
        return _predicted(self._last_poses[0], self._last_poses[-1], time_s)


def _predicted(before: PoseEstimate, last: PoseEstimate, time_s: float) -> PoseEstimate:
    """The head carries on as it was moving; drawn at an old pose, objects would swim."""
    start, end = before.world_from_camera, last.world_from_camera
    if start is None or end is None or before is last:
        return last
    if last.map_correction:
        start = last.map_correction(start[:3, 3]) @ start
    step = invert(start) @ end
    share = min(time_s - last.time_s, _LONGEST_PREDICTION_S) / (last.time_s - before.time_s)
    turn = Rotation.from_rotvec(Rotation.from_matrix(step[:3, :3]).as_rotvec() * share)
    ahead = end @ make_pose(turn.as_matrix(), step[:3, 3] * share)
    return replace(last, time_s=time_s, world_from_camera=ahead)


def _dimmed(frame: Frame) -> Frame:
    eye = frame.right_eye and replace(frame.right_eye, rgb=frame.right_eye.rgb // 5, depth_m=None)
    return replace(frame, rgb=frame.rgb // 5, depth_m=None, right_eye=eye)
