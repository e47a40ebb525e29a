"""When a picture was taken, and how far the head has turned since."""

from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array
from handspace.tracking.estimate import PoseEstimate

_CLOCK_MEMORY_S = 2.0
_LATEST_S = 0.1
_VELOCITY_SPAN_S = 0.03
_LONGEST_GAP_S = 0.25
_LONGEST_GUESS_S = 0.15


class CameraClock:
    """Puts the source's times on the display's clock.

    Pictures are held up by varying amounts, never hurried, so the promptest of the recent ones
    gives the offset. That removes jitter and follows drift.
    """

    def __init__(self) -> None:
        self._offsets: deque[tuple[float, float]] = deque()

    def due_s(self, source_s: float, now_s: float) -> float:
        """When the picture that is here now would have come if nothing had held it up."""
        offsets = self._offsets
        if offsets and source_s <= offsets[-1][0]:
            offsets.clear()
        offsets.append((source_s, now_s - source_s))
        while offsets[0][0] < source_s - _CLOCK_MEMORY_S:
            offsets.popleft()
        return max(source_s + min(offset_s for _, offset_s in offsets), now_s - _LATEST_S)


class TurnPredictor:
    """For a display with no sensor: the camera goes on turning as it last did."""

    def __init__(self) -> None:
        self._track: deque[tuple[float, Array]] = deque()
        self._spin_rad_s = np.zeros(3)

    def add(self, pose: PoseEstimate) -> None:
        track = self._track
        if pose.world_from_camera is None:
            track.clear()
            self._spin_rad_s = np.zeros(3)
            return
        if pose.map_correction:  # The map moved; the head did not.
            new_from_old = pose.map_correction(pose.world_from_camera[:3, 3])[:3, :3]
            track = self._track = deque((time_s, new_from_old @ axes) for time_s, axes in track)
        if track and pose.time_s == track[-1][0]:
            track.pop()
        if track and not 0 < pose.time_s - track[-1][0] < _LONGEST_GAP_S:
            track.clear()
        track.append((pose.time_s, pose.world_from_camera[:3, :3]))
        while len(track) > 2 and pose.time_s - track[1][0] >= _VELOCITY_SPAN_S:
            track.popleft()
        (earlier_s, earlier), (later_s, later) = track[0], track[-1]
        turn = Rotation.from_matrix(earlier.T @ later).as_rotvec()
        self._spin_rad_s = turn / max(later_s - earlier_s, _VELOCITY_SPAN_S / 10)

    def now_from_then(self, elapsed_s: float, head_from_camera: Array) -> Array:
        """Between the head's axes at two times, as a rotation matrix."""
        spin_rad_s = head_from_camera[:3, :3] @ self._spin_rad_s
        return Rotation.from_rotvec(-spin_rad_s * min(elapsed_s, _LONGEST_GUESS_S)).as_matrix()
