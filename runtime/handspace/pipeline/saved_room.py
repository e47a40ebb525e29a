"""The map that lies beside a scene file, by which its objects find their real spots again."""

import math
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from handspace.frame import Frame, SourceInfo
from handspace.geometry import Array, Pose, invert
from handspace.tracking.align import FINE
from handspace.tracking.estimate import PoseEstimate, PoseTracker
from handspace.tracking.features import find_features
from handspace.tracking.keyframe import Keyframe, Link
from handspace.tracking.map_file import load_map, save_map
from handspace.tracking.room_map import RoomMap, distance_m, fit_to
from handspace.tracking.slam import SlamTracker
from handspace.tracking.view import make_view

SAVE_EVERY_S = 2.0
_SAVE_EVERY_S_A_KEYFRAME = 0.1  # each save writes them all, so a large map is saved less often
_KEYFRAME_SPACING_M = 0.3  # by `distance_m`, so a turn of 17 degrees too
_TRY_EVERY_S = 0.2
_SAME_WORLD_M = 0.05
_LINK_INFORMATION = np.eye(6) / 0.005**2


class SavedRoom:
    """A pose stage whose world is that of the map at `saved`, or else of a new one."""

    def __init__(
        self, info: SourceInfo, own_poses: bool, saved: Path | None, save_to: Path | None
    ) -> None:
        self._room = load_map(saved) if saved else RoomMap()
        self._tracker: PoseTracker = SlamTracker(self._room)
        if own_poses:
            self._tracker = _AnchoredPoses(self._room, may_share_world=not info.is_live)
        self.searching = saved is not None
        """True until there is a pose in the saved map."""
        self._save_to, self._saver = save_to, ThreadPoolExecutor(1, "map")
        self._saving: Future[None] | None = None
        self._saved_newest, self._saved_at_s = self._room.keyframes[-1:], -math.inf

    def track(self, frame: Frame, ignore_mask: Array | None = None) -> PoseEstimate:
        pose = self._tracker.track(frame, ignore_mask)
        self.searching &= pose.world_from_camera is None
        idle = self._saving is None or self._saving.done()
        wait_s = max(SAVE_EVERY_S, _SAVE_EVERY_S_A_KEYFRAME * len(self._room.keyframes))
        if idle and frame.time_s - self._saved_at_s >= wait_s and self._save():
            self._saved_at_s = frame.time_s
        return pose

    def close(self) -> None:
        with self._saver:
            self._save()
        if self._saving:
            self._saving.result()

    def _save(self) -> bool:
        if self._saving:
            self._saving.result()  # raises what went wrong
        if self._save_to is None or self._room.keyframes[-1:] == self._saved_newest:
            return False
        self._saved_newest = self._room.keyframes[-1:]
        self._saving = self._saver.submit(save_map, _snapshot(self._room), self._save_to)
        return True


def _snapshot(room: RoomMap) -> RoomMap:
    """Shares the pictures, and stays as it is while tracking goes on."""
    twins = {key: copy(key) for key in room.keyframes}
    for twin in twins.values():
        twin.links = {}
    for link in dict.fromkeys(link for key in twins for link in key.links.values()):
        replace(link, newer=twins[link.newer], older=twins[link.older]).attach()
    return RoomMap(twins.values())


class _AnchoredPoses:
    """A source's own poses, carried over into the room's world. It maps the room along them.

    A camera starts a new world whenever it is switched on, and is lost until it has seen a known
    place. A file's poses may be in the room's world already, so they count from the start.
    """

    def __init__(self, room: RoomMap, may_share_world: bool) -> None:
        self._room, self._may_share_world = room, may_share_world
        self._room_from_source: Pose | None = None if room.keyframes else np.eye(4)
        self._tried_s = -math.inf

    def track(self, frame: Frame, ignore_mask: Array | None = None) -> PoseEstimate:
        pose, up = frame.world_from_camera, frame.up_in_world
        if pose is not None and frame.time_s - self._tried_s >= _TRY_EVERY_S:
            self._tried_s = frame.time_s
            if self._room_from_source is None:
                self._look_for_room(frame, pose, ignore_mask)
            else:
                self._extend_map(frame, self._room_from_source @ pose, ignore_mask)
        if (shift := self._room_from_source) is None or pose is None:
            return PoseEstimate(frame.time_s, pose if self._may_share_world else None, up)
        return PoseEstimate(frame.time_s, shift @ pose, None if up is None else shift[:3, :3] @ up)

    def _look_for_room(self, frame: Frame, pose: Pose, ignore_mask: Array | None) -> None:
        if frame.depth_m is None:
            return
        view = make_view(frame.camera, frame.rgb, frame.depth_m, ignore_mask)
        features = find_features(view.camera, view.grey, view.depth_m)
        if found := self._room.recognise(view, features, self._room.keyframes, 4):
            camera_from_room = found[1].camera_from_world
            agrees = distance_m(camera_from_room, invert(pose)) < _SAME_WORLD_M
            same_world = self._may_share_world and agrees
            self._room_from_source = np.eye(4) if same_world else invert(pose @ camera_from_room)

    def _extend_map(self, frame: Frame, pose: Pose, ignore_mask: Array | None) -> None:
        camera_from_world = invert(pose)
        gaps_m = {
            key: distance_m(camera_from_world, invert(key.world_from_camera))
            for key in self._room.keyframes
        }
        if frame.depth_m is None or min(gaps_m.values(), default=math.inf) < _KEYFRAME_SPACING_M:
            return
        view = make_view(frame.camera, frame.rgb, frame.depth_m, ignore_mask)
        key = Keyframe(view, frame.rgb, pose)
        if not fit_to(view, [key], camera_from_world, FINE).is_convincing:
            return  # too dark or too bare to be known again
        if gaps_m:
            nearest = min(gaps_m, key=gaps_m.__getitem__)
            Link(
                key, nearest, camera_from_world @ nearest.world_from_camera, _LINK_INFORMATION
            ).attach()
        self._room.keyframes.append(key)
        self._room.trim(key)
