"""The map: keyframes, the links between them, and how a new keyframe joins."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

import numpy as np

from handspace.geometry import Pose, invert
from handspace.tracking.align import ALL_LEVELS, FINE, Fit, align
from handspace.tracking.correction import Correction
from handspace.tracking.features import (
    MIN_MATCHES,
    Features,
    camera_from_place,
    count_matches,
    find_features,
)
from handspace.tracking.keyframe import Keyframe, Link
from handspace.tracking.pose_graph import relax
from handspace.tracking.view import View
from handspace.tracking.visibility import coverage

MAX_KEYFRAMES = 1000
"""About 400 MB. Past this, the keyframe with the most neighbours makes way."""
LOCAL_HOPS = 3
LOCAL_WINDOW, LOOP_WINDOW = 8, 200
MAX_LINKS = 3
MAX_LOOP_TRIES = 2
SIGNPOST_EVERY = 3
"""Features are costly, so only one keyframe in this many looks for loops by them."""
MIN_LINK_OVERLAP = 0.3
LOOP_M = 0.02
"""A link to a distant keyframe that moves the camera this far closes a loop."""
# Samples err together (calibration, shutter), so a fit is less sure than their number suggests.
_LINK_INFLATION = 10
_LINK_FLOOR = np.diag([0.002] * 3 + [0.001] * 3) ** 2


class RoomMap:
    def __init__(self, keyframes: Iterable[Keyframe] = (), capacity: int = MAX_KEYFRAMES) -> None:
        self._capacity = capacity
        self.keyframes = list(keyframes)
        """Oldest first. The first never moves, and its camera's axes are the world's."""
        self.added_count = self.loop_count = 0

    def overlapping(self, view: View, world_from_camera: Pose) -> dict[Keyframe, float]:
        """Keyframes anywhere in the map, with the share of the view that they saw, most first."""
        poses = np.array([key.world_from_camera for key in self.keyframes])
        remoteness = np.linalg.norm(poses[:, :3, 3] - world_from_camera[:3, 3], axis=1)
        remoteness += 1.5 * np.linalg.norm(poses[:, :3, 2] - world_from_camera[:3, 2], axis=1)
        nearest = [self.keyframes[i] for i in np.argsort(remoteness, kind="stable")[:16]]
        seen = coverage((view, world_from_camera), nearest)
        shares = seen.sum(axis=1) / max(seen.shape[1], 1)
        order = np.argsort(-shares, kind="stable")
        return {nearest[i]: shares[i] for i in order if shares[i] > MIN_LINK_OVERLAP}

    def recognise(
        self, view: View, features: Features, among: Sequence[Keyframe], tries: int
    ) -> tuple[Keyframe, Fit] | None:
        """A keyframe that shows the same place, found by appearance alone."""
        votes = count_matches(features, [key.features for key in among])
        for i in np.argsort(-votes, kind="stable")[:tries]:
            key = among[i]
            if votes[i] < MIN_MATCHES:
                break
            camera_from_key = camera_from_place(view.camera, features, key.features)
            if camera_from_key is not None:
                fit = fit_to(view, [key], camera_from_key @ invert(key.world_from_camera))
                if fit.is_unmistakable:
                    return key, fit
        return None

    def index_features(self, limit: int | None = None) -> None:
        """Makes keyframes recognisable that are not yet, newest first."""
        for key in islice((k for k in reversed(self.keyframes) if not k.has_features), limit):
            _ = key.features

    def relocalise(self, view: View) -> tuple[Keyframe, Fit] | None:
        self.index_features(limit=4)
        features = find_features(view.camera, view.grey, view.depth_m)
        return self.recognise(view, features, [k for k in self.keyframes if k.has_features], 4)

    def add(
        self, key: Keyframe, view: View, tracked_from: Sequence[Keyframe], tracked: Fit
    ) -> Correction:
        """Links a keyframe in and adjusts the map. Returns the correction for things in it."""
        hops = hops_from(tracked_from[0])
        overlapping = self.overlapping(view, key.world_from_camera)
        local = [other for other in overlapping if hops[other] < LOCAL_HOPS]
        for other in list(dict.fromkeys([*tracked_from, *local]))[:MAX_LINKS]:
            fit = fit_to(view, [other], tracked.camera_from_world, FINE)
            if fit.is_convincing:
                link(key, other, fit)
        if not key.links:
            link(key, tracked_from[0], tracked)

        loop_m = 0.0
        for other, fit in self._loops(key, view, overlapping, hops):
            gap_m = distance_m(fit.camera_from_world, tracked.camera_from_world)
            # Rooms repeat themselves, and drift can only be so large.
            if gap_m < 0.1 + 0.05 * hops[other]:
                link(key, other, fit)
                loop_m = max(loop_m, gap_m)

        others = list(self.keyframes)
        old_poses = np.array([other.world_from_camera for other in others])
        self.keyframes.append(key)
        self.added_count += 1
        closes_loop = loop_m > LOOP_M
        self.loop_count += closes_loop
        nearest = list(hops_from(key))
        window = nearest[: LOOP_WINDOW if closes_loop else LOCAL_WINDOW]
        free = [other for other in window if other is not others[0]]
        if closes_loop:
            relax(free, steps=3, trusting_steps=1)
        elif len(key.links) > 1:
            relax(free, steps=1)
        self.trim(key, tracked_from)
        return Correction(others, old_poses)

    def trim(self, newest: Keyframe, in_use: Sequence[Keyframe] = ()) -> None:
        """Keeps to the capacity by dropping the best-linked keyframe that can be spared."""
        if len(self.keyframes) > self._capacity:
            kept = (newest, self.keyframes[0], *in_use)
            spare = [key for key in hops_from(newest) if key not in kept]
            self._remove(max(spare, key=lambda other: len(other.links)))

    def _remove(self, key: Keyframe) -> None:
        """Its neighbours are linked in a chain, so that the map stays in one piece."""
        self.keyframes.remove(key)
        for other in key.links:
            del other.links[key]
        for first, second in pairwise(key.links):
            if second not in first.links:
                first_from_second = invert(first.world_from_camera) @ second.world_from_camera
                Link(first, second, first_from_second, np.linalg.inv(10 * _LINK_FLOOR)).attach()
        key.links = {}

    def _loops(
        self, key: Keyframe, view: View, overlapping: Iterable[Keyframe], hops: dict[Keyframe, int]
    ) -> list[tuple[Keyframe, Fit]]:
        """Distant keyframes that see this place: where the pose expects them, or by their look."""
        expected = [other for other in overlapping if hops[other] >= LOCAL_HOPS]
        start = invert(key.world_from_camera)
        fits = [(other, fit_to(view, [other], start)) for other in expected[:MAX_LOOP_TRIES]]
        if loops := [(other, fit) for other, fit in fits if fit.is_convincing]:
            return loops
        if self.added_count % SIGNPOST_EVERY:
            return []
        distant = [k for k in self.keyframes if k.has_features and hops[k] > 2 * LOCAL_HOPS]
        found = self.recognise(view, key.features, distant, 1)
        return [found] if found else []


def fit_to(
    view: View,
    keyframes: Iterable[Keyframe],
    camera_from_world: Pose,
    levels: Sequence[int] = ALL_LEVELS,
) -> Fit:
    placed = [(key.samples, key.world_from_camera) for key in keyframes]
    return align(view, placed, camera_from_world, levels)


def link(newer: Keyframe, older: Keyframe, fit: Fit) -> None:
    information = np.linalg.inv(_LINK_INFLATION * fit.covariance + _LINK_FLOOR)
    newer_from_older = fit.camera_from_world @ older.world_from_camera
    Link(newer, older, newer_from_older, information).attach()


def distance_m(camera_from_world: Pose, other_from_world: Pose) -> float:
    """How far two poses disagree about things within a metre of the camera."""
    difference = camera_from_world @ invert(other_from_world) - np.eye(4)
    return float(np.linalg.norm(difference[:3, 3]) + np.linalg.norm(difference[:3, :3]) / 2**0.5)


def hops_from(start: Keyframe) -> dict[Keyframe, int]:
    """How many links away every keyframe is, nearest first."""
    hops, queue = {start: 0}, [start]
    for key in queue:
        for other in key.links:
            if other not in hops:
                hops[other] = hops[key] + 1
                queue.append(other)
    return hops
