"""Where a new object goes: on the surface that the wearer looks at, upright, facing them."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, Camera, Pose, unit, wearer_axes
from handspace.interaction.models import Model
from handspace.interaction.scene import Scene, SceneObject, floats
from handspace.interaction.surfaces import Patches, surface_under

FLOATING_DISTANCE_M = 0.6
"""With no surface in reach."""
_NEAREST_M = 0.25
_GAZE_CONE = np.cos(np.radians(12))
_SIZE_OF_DISTANCE = 0.2
_SIZE_LIMITS_M = (0.06, 0.5)
_SIDESTEPS = [(x, y) for y in (0, -1, 1) for x in (0, 1, -1, 2, -2)]


def place(
    model: Model,
    scene: Scene,
    patches: Patches,
    camera: Camera,
    world_from_camera: Pose,
    up: Array,
    reach_m: float,
) -> SceneObject:
    """Its size suits its distance, and it steps aside from the objects that are there already."""
    eye = world_from_camera[:3, 3]
    middle = np.array([camera.width - 1, camera.height - 1]) / 2
    gaze = world_from_camera[:3, :3] @ unit(camera.unproject(middle, 1.0))
    rotation = floats(Rotation.from_matrix(wearer_axes(world_from_camera, up)).as_quat())

    def sized_at(point: Array) -> SceneObject:
        size_m = np.clip(_SIZE_OF_DISTANCE * np.linalg.norm(point - eye), *_SIZE_LIMITS_M)
        box_m = floats(model.proportions * size_m)
        return SceneObject(scene.free_id, model.name, floats(point), box_m, rotation)

    def looked_at(points: Array) -> Array:
        """Those in reach and about the line of sight, the nearest to it first."""
        distances_m = np.linalg.norm(points - eye, axis=1)
        closeness = unit(points - eye) @ gaze
        fit = (closeness > _GAZE_CONE) & (distances_m > _NEAREST_M) & (distances_m < reach_m)
        return points[fit][np.argsort(-closeness[fit])]

    level_points = patches.level(up)
    for point in looked_at(level_points):
        item = sized_at(point)
        item = item.moved(up * item.reach_m(up))
        if _is_clear(item, scene) and (foot := surface_under(item, level_points, up)) is not None:
            return replace(item, position=floats(foot + up * item.reach_m(up)))

    item = sized_at(eye + gaze * FLOATING_DISTANCE_M)
    if len(wall := looked_at(patches.points)[:25]):
        item = sized_at(eye + gaze * np.quantile((wall - eye) @ gaze, 0.25))
        item = item.moved(-gaze * item.reach_m(gaze))
    step_m = world_from_camera[:3, :2] * item.extent_m.max()
    beside = (item.moved(step_m @ sidestep) for sidestep in _SIDESTEPS)
    return next((other for other in beside if _is_clear(other, scene)), item)


def _is_clear(item: SceneObject, scene: Scene) -> bool:
    return all(
        np.linalg.norm(np.subtract(item.position, other.position))
        > 0.45 * (item.extent_m.max() + other.extent_m.max())
        for other in scene.objects
    )
