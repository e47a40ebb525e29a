"""Objects glide to their places. Where one is depends on the time alone, not on the frame rate."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, unit
from handspace.interaction.scene import Scene, SceneObject, floats

EASE_S = 0.25
BOUNCE_PERIOD_S = 0.8
_HEADING_SHOWN_S = 1.2
_HOP = 0.6  # of its height, for an object with nowhere to fall
_NEWBORN_SCALE = 0.05


@dataclass(frozen=True)
class _Glide:
    origin: SceneObject
    target: SceneObject
    start_s: float
    origin_bounce: float

    def at(self, time_s: float) -> tuple[SceneObject, float]:
        origin, target = self.origin, self.target
        elapsed = max(time_s - self.start_s, 0) / EASE_S
        if elapsed >= 1:
            return target, float(target.bouncing)
        done = elapsed * elapsed * (3 - 2 * elapsed)
        turn = Rotation.from_matrix(origin.axes @ target.axes.T) ** (1 - done)
        between = replace(
            target.turned(turn),
            position=floats(origin.position + done * np.subtract(target.position, origin.position)),
            scale=floats(origin.scale + done * np.subtract(target.scale, origin.scale)),
        )
        return between, self.origin_bounce + done * (target.bouncing - self.origin_bounce)


class Easing:
    def __init__(self) -> None:
        self._glides: dict[int, _Glide] = {}

    def follow(self, scene: Scene, time_s: float, at_once: bool = False) -> None:
        """Head for `scene`, from wherever the objects were at `time_s`."""
        glides = {}
        for item in scene.objects:
            glide = self._glides.get(item.id)
            if glide is not None and glide.target == item:
                glides[item.id] = glide
            elif at_once:
                glides[item.id] = _Glide(item, item, -np.inf, 0)
            else:
                newborn = replace(item, scale=floats(np.multiply(item.scale, _NEWBORN_SCALE)))
                origin, bounce = glide.at(time_s) if glide else (newborn, 0.0)
                glides[item.id] = _Glide(origin, item, time_s, bounce)
        self._glides = glides

    def rewrite(self, change: Callable[[SceneObject], SceneObject]) -> None:
        self._glides = {
            object_id: replace(glide, origin=change(glide.origin), target=change(glide.target))
            for object_id, glide in self._glides.items()
        }

    def heading(self, object_id: int | None, time_s: float) -> Array | None:
        """The way that an object has just been sent, in the world."""
        glide = None if object_id is None else self._glides.get(object_id)
        if glide is None or time_s - glide.start_s > _HEADING_SHOWN_S:
            return None
        shift_m = np.subtract(glide.target.position, glide.origin.position)
        return unit(shift_m) if np.linalg.norm(shift_m) > 0.005 else None

    def at(self, time_s: float) -> list[tuple[SceneObject, float]]:
        """Each object, and how fully it bounces, from 0 to 1."""
        return [glide.at(time_s) for glide in self._glides.values()]


def bounce_lift_m(time_s: float, height_m: float, drop_m: float) -> float:
    """How far above its place a bouncing object is, with a surface `drop_m` under it."""
    phase = time_s / BOUNCE_PERIOD_S % 1
    return 4 * phase * (1 - phase) * max(drop_m, _HOP * height_m) - drop_m
