"""The real surfaces in one depth picture, coarsely, and the level ones under the objects."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Pose, transform, unit
from handspace.interaction.scene import Scene, SceneObject

_COLUMNS = 48
_SAMPLES = 4  # along each side of a patch
_LEVEL = np.cos(np.radians(25))
_SURVEY_EVERY_S = 0.2
_OBJECTS_A_SURVEY = 8


@dataclass(frozen=True, eq=False)
class Patches:
    """Small pieces of surface, in the world."""

    points: Array
    normals: Array
    """Toward the camera; zero at edges, where there is no telling."""

    def level(self, up: Array) -> Array:
        return self.points[self.normals @ up > _LEVEL]


def survey(frame: Frame, world_from_camera: Pose, hand_mask: Array | None) -> Patches:
    if frame.depth_m is None:
        return Patches(np.empty((0, 3)), np.empty((0, 3)))
    rows = max(3, round(_COLUMNS * frame.camera.height / frame.camera.width))
    size = (_COLUMNS * _SAMPLES, rows * _SAMPLES)
    samples = cv2.resize(frame.depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if hand_mask is not None:
        samples[cv2.resize(hand_mask, size) > 0] = 0
    samples = samples.reshape(rows, _SAMPLES, _COLUMNS, _SAMPLES).swapaxes(1, 2)
    samples = np.sort(samples.reshape(rows, _COLUMNS, -1))
    missing = (samples == 0).sum(axis=2, keepdims=True)
    median = np.take_along_axis(samples, (missing + _SAMPLES**2 - 1) // 2, axis=2)
    depth_m = np.where(missing <= _SAMPLES**2 // 2, median, np.nan)[..., 0]

    pixels = np.dstack(np.meshgrid(np.arange(_COLUMNS), np.arange(rows)))
    points = frame.camera.resized(_COLUMNS, rows).unproject(pixels, depth_m)
    down, across = np.gradient(points, axis=(0, 1))
    normals = np.nan_to_num(unit(np.cross(down, across)))
    # A step in depth looks like a surface seen edge on.
    normals[~(np.abs((normals * unit(points)).sum(axis=2)) > 0.15)] = 0
    known = np.isfinite(depth_m)
    return Patches(
        transform(world_from_camera, points[known]), normals[known] @ world_from_camera[:3, :3].T
    )


def across(vectors: Array, up: Array) -> Array:
    """The level part of vectors."""
    return vectors - np.multiply.outer(vectors @ up, up)


def surface_under(item: SceneObject, level_points: Array, up: Array) -> Array | None:
    """The point straight under the object's centre, on the highest level surface there."""
    offsets = level_points - item.position
    heights = offsets @ up
    near = np.linalg.norm(across(offsets, up), axis=1) < item.extent_m.max() / 2 + 0.03
    heights = heights[near & (heights < 0)]
    if len(heights) < 3:
        return None
    top = heights[heights > np.quantile(heights, 0.8) - 0.03]
    return item.position + up * np.median(top)


class Supports:
    """Remembers the surface under each object, so that it holds still and outlasts a look away."""

    def __init__(self) -> None:
        self._points: dict[int, Array] = {}
        self._settled: dict[int, SceneObject] = {}
        self._tried_s: dict[int, float] = {}
        self._surveyed_s = -np.inf

    def update(self, scene: Scene, up: Array, time_s: float, look: Callable[[], Patches]) -> None:
        if abs(time_s - self._surveyed_s) < _SURVEY_EVERY_S:
            return
        self._surveyed_s = time_s
        waiting = [item for item in scene.objects if self._settled.get(item.id) != item]
        if not waiting:
            return
        level_points = look().level(up)
        waiting.sort(key=lambda item: self._tried_s.get(item.id, -np.inf))
        for item in waiting[:_OBJECTS_A_SURVEY]:
            self._tried_s[item.id] = time_s
            if (point := surface_under(item, level_points, up)) is not None:
                self._points[item.id], self._settled[item.id] = point, item

    def gap_m(self, item: SceneObject, up: Array) -> float | None:
        """From the object's underside down to its surface; negative if it has sunk in."""
        if item.id not in self._points:
            return None
        offset = item.position - self._points[item.id]
        height_m = float(offset @ up)
        if height_m < 0 or offset @ offset - height_m**2 > 0.3**2:
            return None
        return height_m - item.reach_m(up)

    def correct(self, map_correction: Callable[[Array], Pose]) -> None:
        self._points = {i: transform(map_correction(p), p) for i, p in self._points.items()}
