"""Where a new object goes: on a real surface, upright, facing the wearer."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, Camera, Pose, invert, transform, unit, wearer_axes
from handspace.interaction.models import Model
from handspace.interaction.scene import BOX_CORNERS, Scene, SceneObject, floats
from handspace.interaction.surfaces import Patches, surface_under

FLOATING_DISTANCE_M = 0.5
"""With no surface in reach."""
_NEAREST_M, _FIRST_REACH_M, _GAZE_REACH_M = 0.25, 2.0, 6.0
_GAZE_CONE = np.cos(np.radians(10))
_SIZE_OF_DISTANCE = 0.2
_SIZE_LIMITS_M = (0.06, 0.5)
_SPOTS_TRIED = np.unique(np.geomspace(1, 1500, 70).astype(int)) - 1  # fewer, further out
_SPOT_MARGIN = (0.18, 0.22)  # of the picture; leaves room to move, and for the status line
_SIDESTEPS = [(x, y) for y in (0, -1, 1) for x in (0, 1, -1, 2, -2)]


@dataclass(frozen=True, eq=False)
class Placement:
    """The object's size suits its distance, and it keeps clear of real and virtual things."""

    model: Model
    scene: Scene
    patches: Patches
    camera: Camera
    world_from_camera: Pose
    up: Array

    def at_gaze(self) -> SceneObject:
        """On the table or against the wall in the middle of the picture."""
        level_points = self.patches.level(self.up)
        looked_at = self._looked_at(level_points, _GAZE_REACH_M)
        standing = self._standing_near(looked_at[0], level_points) if len(looked_at) else None
        return standing or self._floating(_GAZE_REACH_M)

    def in_view(self) -> SceneObject:
        """For when the wearer has chosen no spot: the nearest in view to stand on, or ahead."""
        level_points = self.patches.level(self.up)
        level_points = level_points[self._in_reach(level_points, _FIRST_REACH_M)]
        if len(level_points) < max(0.05 * len(self.patches.points), 1):
            return self._floating(_FIRST_REACH_M)
        return self._standing_near(self._eye, level_points) or self._floating(_FIRST_REACH_M)

    @property
    def _eye(self) -> Array:
        return self.world_from_camera[:3, 3]

    @property
    def _gaze(self) -> Array:
        middle = np.array([self.camera.width - 1, self.camera.height - 1]) / 2
        return self.world_from_camera[:3, :3] @ unit(self.camera.unproject(middle, 1.0))

    def _in_reach(self, points: Array, reach_m: float) -> Array:
        distances_m = np.linalg.norm(points - self._eye, axis=1)
        return (distances_m > _NEAREST_M) & (distances_m < reach_m)

    def _looked_at(self, points: Array, reach_m: float) -> Array:
        """Those about the line of sight, the nearest to it first."""
        closeness = unit(points - self._eye) @ self._gaze
        fit = (closeness > _GAZE_CONE) & self._in_reach(points, reach_m)
        return points[fit][np.argsort(-closeness[fit])]

    def _sized_at(self, point: Array) -> SceneObject:
        size_m = np.clip(_SIZE_OF_DISTANCE * np.linalg.norm(point - self._eye), *_SIZE_LIMITS_M)
        upright = Rotation.from_matrix(wearer_axes(self.world_from_camera, self.up))
        return SceneObject(
            self.scene.free_id,
            self.model.name,
            floats(point),
            floats(self.model.proportions * size_m),
            floats(upright.as_quat()),
        )

    def _standing_near(self, wanted: Array, level_points: Array) -> SceneObject | None:
        spots = level_points[self._in_picture(level_points, _SPOT_MARGIN)]
        spots = spots[np.argsort(np.linalg.norm(spots - wanted, axis=1))]
        for index in _SPOTS_TRIED[: np.searchsorted(_SPOTS_TRIED, len(spots))]:
            item = self._sized_at(spots[index])
            # To the middle of the surface around, which is back from a table's edge.
            around = np.linalg.norm(level_points - spots[index], axis=1) < 0.6 * item.extent_m.max()
            item = item.moved(level_points[around].mean(axis=0) - spots[index])
            rise = self.up * item.reach_m(self.up)
            if (foot := surface_under(item.moved(rise), level_points, self.up)) is not None:
                item = replace(item, position=floats(foot + rise))
                whole = self._in_picture(transform(item.world_from_box, BOX_CORNERS)).all()
                if whole and self._has_room(item) and self._is_alone(item):
                    return item
        return None

    def _floating(self, reach_m: float) -> SceneObject:
        eye, gaze = self._eye, self._gaze
        item = self._sized_at(eye + gaze * FLOATING_DISTANCE_M)
        if len(wall := self._looked_at(self.patches.points, reach_m)[:25]):
            item = self._sized_at(eye + gaze * np.quantile((wall - eye) @ gaze, 0.25))
            item = item.moved(-gaze * item.reach_m(gaze))
        step_m = self.world_from_camera[:3, :2] * item.extent_m.max()
        beside = [item.moved(step_m @ sidestep) for sidestep in _SIDESTEPS]
        nearer = [other.moved((eye - other.position) * 0.2) for other in beside]
        choices = chain.from_iterable(zip(beside, nearer, strict=True))
        return next((c for c in choices if self._is_alone(c) and self._has_room(c)), item)

    def _has_room(self, item: SceneObject) -> bool:
        in_box = (self.patches.points - item.position) @ item.axes / item.extent_m
        return (np.abs(in_box) < (0.45, 0.35, 0.4)).all(axis=1).sum() <= 1

    def _is_alone(self, item: SceneObject) -> bool:
        """Neither in another object, nor straight in front of one or behind it."""
        objects = (item, *self.scene.objects)
        offsets_m = np.array([other.position for other in objects]) - self._eye
        sizes_m = np.array([other.extent_m.max() for other in objects])
        angles = sizes_m / np.linalg.norm(offsets_m, axis=1).clip(_NEAREST_M)
        apart_m = np.linalg.norm(offsets_m - offsets_m[0], axis=1)
        apart_rad = np.linalg.norm(unit(offsets_m) - unit(offsets_m[0]), axis=1)
        clear = (apart_m > 0.45 * (sizes_m + sizes_m[0])) & (apart_rad > 0.3 * (angles + angles[0]))
        return bool(clear[1:].all())

    def _in_picture(self, points: Array, margin: tuple[float, float] = (0, 0)) -> Array:
        pixels = self.camera.project(transform(invert(self.world_from_camera), points))
        from_edge = 0.5 - np.abs(pixels / (self.camera.width, self.camera.height) - 0.5)
        return np.all(from_edge > np.array(margin), axis=1)
