"""The virtual objects, as immutable values."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, Pose, make_pose

MIN_SCALE, MAX_SCALE = 0.1, 10.0
MIN_SPEED, MAX_SPEED = 1, 10
MAX_OBJECTS = 256

BOX_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))

Floats = tuple[float, ...]


def floats(values: ArrayLike) -> Floats:
    return tuple(np.asarray(values, dtype=float).tolist())


@dataclass(frozen=True)
class SceneObject:
    """A model in a box. Its own axes are x right, y down and z away from whoever faces it."""

    id: int
    model: str
    """The name of one of our models, or the path of a user's."""
    position: Floats
    """Of the box's centre, in the world."""
    size_m: Floats
    """Of the box, at scale 1."""
    rotation: Floats = (0.0, 0.0, 0.0, 1.0)
    """World from object, as a quaternion x, y, z, w."""
    scale: Floats = (1.0, 1.0, 1.0)
    locked: bool = False
    bouncing: bool = False

    @cached_property
    def axes(self) -> Array:
        return Rotation.from_quat(self.rotation).as_matrix()

    @cached_property
    def extent_m(self) -> Array:
        return np.multiply(self.size_m, self.scale)

    @cached_property
    def world_from_box(self) -> Array:
        """Stretches the unit cube about the origin onto the object."""
        return make_pose(self.axes * self.extent_m, self.position)

    def reach_m(self, direction: Array) -> float:
        """How far the box goes from its centre along a unit vector."""
        return float(np.abs(direction @ self.axes) @ self.extent_m / 2)

    def moved(self, shift_m: Array) -> "SceneObject":
        return replace(self, position=floats(self.position + shift_m))

    def turned(self, turn: Rotation) -> "SceneObject":
        """About its centre, by a rotation in the world's axes."""
        return replace(self, rotation=floats((turn * Rotation.from_quat(self.rotation)).as_quat()))

    def scaled(self, factor: float, axis: int | None = None) -> "SceneObject":
        """Along one of its axes or all. At a limit it stops, keeping its proportions."""
        scale = np.array(self.scale)
        chosen = scale if axis is None else scale[axis : axis + 1]
        chosen *= np.clip(factor, MIN_SCALE / chosen.min(), MAX_SCALE / chosen.max())
        return replace(self, scale=floats(scale.clip(MIN_SCALE, MAX_SCALE)))

    def transformed(self, new_from_old: Pose) -> "SceneObject":
        shift_m = (new_from_old @ (*self.position, 1))[:3] - self.position
        return self.moved(shift_m).turned(Rotation.from_matrix(new_from_old[:3, :3]))


@dataclass(frozen=True)
class Scene:
    objects: tuple[SceneObject, ...] = ()
    selected_id: int | None = None
    speed: int = MIN_SPEED

    @property
    def selected(self) -> SceneObject | None:
        return self.find(self.selected_id)

    @property
    def free_id(self) -> int:
        return max((item.id for item in self.objects), default=0) + 1

    def find(self, object_id: int | None) -> SceneObject | None:
        return next((item for item in self.objects if item.id == object_id), None)

    def with_object(self, item: SceneObject) -> "Scene":
        """Add an object, or replace the one with its id, and select it."""
        objects = {other.id: other for other in self.objects} | {item.id: item}
        return replace(self, objects=tuple(objects.values()), selected_id=item.id)
