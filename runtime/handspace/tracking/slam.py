"""The camera's pose from colour and depth, in a map that grows as the camera moves."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera, Pose, invert, make_pose
from handspace.tracking.align import COARSE, FINE, Fit
from handspace.tracking.correction import Correction
from handspace.tracking.estimate import PoseEstimate, in_turn
from handspace.tracking.keyframe import Keyframe
from handspace.tracking.motion import Motion
from handspace.tracking.planes import Plane, find_planes, find_up
from handspace.tracking.room_map import LOOP_M, RoomMap, distance_m, fit_to
from handspace.tracking.view import IGNORED, View, make_view
from handspace.tracking.visibility import coverage, moving_pixels

ACTIVE_COUNT = 3
MIN_OVERLAP = 0.6
"""A keyframe is added when no single one saw this share of the view..."""
MIN_COVERAGE = 0.75
"""...or when the active ones together saw less than this."""
MIN_KEYFRAME_POINTS = 100
MIN_COARSE_EDGES = 40
TIDY_EVERY_FRAMES = 4
SEARCH_TURNS = [
    make_pose(cv2.Rodrigues(np.radians([pitch, yaw, 0.0]))[0])
    for pitch, yaw in product(range(-14, 15, 7), range(-21, 22, 7))
    if abs(pitch) + abs(yaw) <= 21
]


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A tracked frame that could become a keyframe."""

    rgb: Array
    view: View
    fit: Fit


class SlamTracker:
    """Aligns every frame with the few keyframes that saw most of it.

    All mapping happens inside `track`, so the same frames always give the same poses.
    """

    def __init__(self, room: RoomMap | None = None) -> None:
        self.room = room or RoomMap()
        self._active: list[Keyframe] = []
        self._motion = Motion(-np.inf, np.eye(4))
        self._candidate: _Candidate | None = None
        self._usual_correlation = 0.0
        self._depth_probe: Array = np.empty(0)
        self._corrections: list[Correction] = []
        self.up_in_world = find_up(self.room.keyframes)
        self._tidy_count = 0
        self._started_s: float | None = None
        _compile_kernels()

    def track(self, frame: Frame, ignore_mask: Array | None = None) -> PoseEstimate:
        view = self._view(frame, ignore_mask)
        self._corrections = []
        if self.room.keyframes:
            fit = self._follow(frame.time_s, view) or self._relocalise(view)
        else:
            fit = self._start(frame, view)
        if fit is not None:
            self._update(frame, self._motion.swept(view, frame.time_s, fit.camera_from_world), fit)
        return PoseEstimate(
            frame.time_s,
            None if fit is None else invert(self._motion.camera_from_world),
            self.up_in_world,
            in_turn(self._corrections),
        )

    def planes(self) -> list[Plane]:
        """The floors, tables and seats in the map, largest first."""
        up = self.up_in_world
        return [] if up is None else find_planes(self.room.keyframes, up)

    def _update(self, frame: Frame, view: View, fit: Fit) -> None:
        self._motion.update(frame.time_s, fit)
        self._usual_correlation += 0.2 * (fit.correlation - self._usual_correlation)
        if view.depth_is_fresh:
            overlap, covered = self._choose_active(view)
            self._candidate = _Candidate(frame.rgb, view, fit) if overlap < 0.95 else None
            is_new = overlap < MIN_OVERLAP or covered < MIN_COVERAGE
            if is_new and not self._rejoin(view):
                self._add_keyframe()
            elif fit.correlation > 0.5:
                self._tidy(view)

    def _tidy(self, view: View) -> None:
        """Now and then, takes out of an active keyframe what has since gone away."""
        self._tidy_count += 1
        turn, wait = divmod(self._tidy_count, TIDY_EVERY_FRAMES)
        if not wait:
            key = self._active[turn % len(self._active)]
            witness = (view, invert(self._motion.camera_from_world))
            if (gone := moving_pixels((key, key.world_from_camera), [witness])) is not None:
                key.forget(gone)

    def _view(self, frame: Frame, ignore_mask: Array | None) -> View:
        depth_m = np.zeros((1, 1), np.float32) if frame.depth_m is None else frame.depth_m
        # A repeated depth picture shows an earlier moment, and would hold the camera back.
        previous, self._depth_probe = self._depth_probe, depth_m[::23, ::23].copy()
        view = make_view(frame.camera, frame.rgb, depth_m, ignore_mask)
        return replace(view, depth_is_fresh=not np.array_equal(previous, self._depth_probe))

    def _start(self, frame: Frame, view: View) -> Fit | None:
        key = Keyframe(view, frame.rgb, np.eye(4))
        fit = fit_to(view, [key], np.eye(4), FINE)
        # Any picture fits itself, but mere noise leaves no edges at the coarse levels.
        if not fit.is_convincing or len(key.samples.edges[2]) < MIN_COARSE_EDGES:
            return None
        self.room.keyframes.append(key)
        self._started_s = frame.time_s
        self._active, self.up_in_world = [key], find_up([key])
        return replace(fit, camera_from_world=np.eye(4))

    def _follow(self, time_s: float, view: View) -> Fit | None:
        if not self._active:
            return None
        motion = self._motion
        is_recent = motion.is_recent(time_s)
        fit = self._refine(time_s, view, self._rough(view, motion.predict(time_s)))
        if is_recent and fit.is_convincing and fit.correlation > 0.75 * self._usual_correlation:
            return fit

        # The keyframes may have fallen behind, or the head may have jerked.
        if self._add_keyframe():
            fit = self._refine(time_s, view, self._rough(view, motion.predict(time_s)))
        if not fit.is_unmistakable:
            centre = motion.predict(time_s, turn_share=0.5)
            rough = (self._rough(view, turn @ centre) for turn in SEARCH_TURNS)
            for start in sorted(rough, key=lambda each: -each.evidence)[:2]:
                searched = self._refine(time_s, view, start)
                if searched.is_convincing and searched.evidence > 1.1 * fit.evidence:
                    fit = searched
        vouched_for = is_recent and (fit.is_convincing or fit.is_plausible)
        return fit if fit.is_unmistakable or vouched_for else None

    def _rough(self, view: View, camera_from_world: Pose) -> Fit:
        return fit_to(view, self._active[:2], camera_from_world, COARSE)

    def _refine(self, time_s: float, view: View, rough: Fit) -> Fit:
        view = self._motion.swept(view, time_s, rough.camera_from_world)
        if self._motion.time_s == self._started_s:
            # The first keyframe's speed is only known now that a second frame has come.
            self.room.keyframes[0].sweep = view.sweep
            self.room.keyframes[0].samples.set_sweep(view.sweep)
        return fit_to(view, self._active, rough.camera_from_world, FINE)

    def _relocalise(self, view: View) -> Fit | None:
        found = self.room.relocalise(view)
        if found is None:
            return None
        self._active, self._motion.time_s = [found[0]], -np.inf
        return found[1]

    def _choose_active(self, view: View) -> tuple[float, float]:
        """Picks among neighbours. Returns the share of the view that the best saw, and all did."""
        near = list(dict.fromkeys([*self._active, *(k for a in self._active for k in a.links)]))
        seen = coverage((view, invert(self._motion.camera_from_world)), near)
        if seen.shape[1] < 10:
            return 1.0, 1.0
        worth = np.ones(seen.shape[1])
        chosen: list[int] = []
        for _ in range(ACTIVE_COUNT):
            gains = seen @ worth
            gains[chosen] = 0
            if chosen and gains.max() < 0.05 * len(worth):
                break
            chosen.append(int(gains.argmax()))
            worth[seen[chosen[-1]]] *= 0.3
        self._active = [near[i] for i in chosen]
        return seen[chosen[0]].mean(), (worth < 1).mean()

    def _rejoin(self, view: View) -> bool:
        """Moves over to a keyframe that is already here, so that a known room adds no more."""
        pose = self._motion.camera_from_world
        key, share = next(iter(self.room.overlapping(view, invert(pose)).items()), (None, 0.0))
        if key is None or key in self._active or share < MIN_COVERAGE:
            return False
        fit = fit_to(view, [key], pose, FINE)
        if not fit.is_convincing or distance_m(fit.camera_from_world, pose) > LOOP_M:
            return False
        self._active = [key, *self._active[: ACTIVE_COUNT - 1]]
        return True

    def _add_keyframe(self) -> bool:
        candidate, self._candidate = self._candidate, None
        if candidate is None:
            return False
        view, world_from_camera = candidate.view, invert(candidate.fit.camera_from_world)
        witnesses = [(key, key.world_from_camera) for key in self._active]
        moving = moving_pixels((view, world_from_camera), witnesses)
        if moving is not None:
            view.depth_m[moving] = IGNORED
        key = Keyframe(view, candidate.rgb, world_from_camera)
        if len(key.samples.surface) + len(key.samples.edges[0]) < MIN_KEYFRAME_POINTS:
            return False
        self._corrections.append(self.room.add(key, view, self._active, candidate.fit))
        old_from_new = world_from_camera @ invert(key.world_from_camera)
        self._motion.camera_from_world = self._motion.camera_from_world @ old_from_new
        self._active = [key, *self._active[: ACTIVE_COUNT - 1]]
        if self.room.added_count < 8 or self.room.added_count % 8 == 0:
            up = find_up(self.room.keyframes)
            self.up_in_world = self.up_in_world if up is None else up
        return True


@cache
def _compile_kernels() -> None:
    """Runs each one once, so that no frame waits for Numba."""
    rgb, depth_m = np.zeros((1080, 1920, 3), np.uint8), np.ones((1080, 1920), np.float32)
    view = make_view(Camera.from_fov(1920, 1080, 60), rgb, depth_m, None)
    key = Keyframe(view, rgb, np.eye(4))
    fit_to(view, [key], np.eye(4))
    coverage((view, np.eye(4)), [key])
    RoomMap().recognise(view, key.features, [key], 1)
