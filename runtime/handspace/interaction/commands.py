"""What each command does to a scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array
from handspace.gestures.vocabulary import Direction
from handspace.interaction.scene import MAX_SPEED, MIN_SPEED, Scene, SceneObject

STEP_M = 0.02
STEP_DEG = 5.0
STEP_SCALE = 0.05


class Refusal(Exception):
    """A command did nothing. The message tells the wearer why."""


def _move(direction: Direction, item: SceneObject, wearer: Array, speed: int) -> SceneObject:
    return item.moved(wearer @ direction.value * STEP_M * speed)


def _turn(along: Direction, item: SceneObject, wearer: Array, speed: int) -> SceneObject:
    """Clockwise, for someone who looks `along`."""
    return item.turned(Rotation.from_rotvec(wearer @ along.value * STEP_DEG * speed, degrees=True))


def _scale(
    wearer_axis: int | None, power: int, item: SceneObject, wearer: Array, speed: int
) -> SceneObject:
    axis = None if wearer_axis is None else _own_axes(item, wearer)[wearer_axis]
    scaled = item.scaled((1 + STEP_SCALE * speed) ** power, axis)
    if np.allclose(scaled.scale, item.scale):
        raise Refusal(f"Already at its {'largest' if power > 0 else 'smallest'}")
    return scaled


def _own_axes(item: SceneObject, wearer: Array) -> dict[int, int]:
    """Which of the object's axes is its width, height and depth to the wearer, one each."""
    alignment = np.abs(wearer.T @ item.axes)
    pairs = {}
    for _ in range(3):
        wearer_axis, own_axis = divmod(int(alignment.argmax()), 3)
        pairs[wearer_axis] = own_axis
        alignment[wearer_axis, :] = alignment[:, own_axis] = -1
    return pairs


STEPS: dict[str, Callable[[SceneObject, Array, int], SceneObject]] = {
    **{f"move_{direction.name.lower()}": partial(_move, direction) for direction in Direction},
    "roll_cw": partial(_turn, Direction.AWAY),
    "roll_ccw": partial(_turn, Direction.TOWARD),
    "pitch_cw": partial(_turn, Direction.LEFT),
    "pitch_ccw": partial(_turn, Direction.RIGHT),
    "yaw_cw": partial(_turn, Direction.DOWN),
    "yaw_ccw": partial(_turn, Direction.UP),
    **{
        f"{stem}_{way}": partial(_scale, axis, power)
        for stem, axis in (("scale_x", 0), ("scale_y", 1), ("scale_z", 2), ("scale", None))
        for way, power in (("up", 1), ("down", -1))
    },
}
"""The commands that repeat while a stroke is held."""


def selected(scene: Scene) -> SceneObject:
    if scene.selected is None:
        raise Refusal("No object is selected")
    return scene.selected


def unlocked(item: SceneObject) -> SceneObject:
    if item.locked:
        raise Refusal("The object is locked")
    return item


def _bounce(scene: Scene) -> Scene:
    item = unlocked(selected(scene))
    return scene.with_object(replace(item, bouncing=not item.bouncing))


def _set_lock(locked: bool, scene: Scene) -> Scene:
    item = selected(scene)
    if item.locked == locked:
        raise Refusal(f"The object is already {'locked' if locked else 'unlocked'}")
    return scene.with_object(replace(item, locked=locked))


def _erase_all(scene: Scene) -> Scene:
    if not scene.objects:
        raise Refusal("There is nothing to erase")
    return Scene(speed=scene.speed)


def _select_next(scene: Scene) -> Scene:
    ids = [item.id for item in scene.objects]
    if ids in ([], [scene.selected_id]):
        raise Refusal("There is no other object")
    following = 0 if scene.selected_id is None else ids.index(scene.selected_id) + 1
    return replace(scene, selected_id=ids[following % len(ids)])


_EDITS: dict[str, Callable[[Scene], Scene]] = {
    "bounce": _bounce,
    "lock": partial(_set_lock, True),
    "unlock": partial(_set_lock, False),
    "erase_all": _erase_all,
    "select_next": _select_next,
    **{f"speed_{n}": partial(replace, speed=n) for n in range(MIN_SPEED, MAX_SPEED + 1)},
}

COMMANDS = (*STEPS, *_EDITS, "insert", "undo", "redo", "toggle_help")
"""The last four need more than a scene, and are the state machine's own."""


def apply(command: str, scene: Scene, world_from_wearer: Array) -> Scene:
    if command in STEPS:
        item = unlocked(selected(scene))
        return scene.with_object(STEPS[command](item, world_from_wearer, scene.speed))
    return _EDITS[command](scene)


def label(command: str) -> str:
    """A command's or a gesture's name, for reading."""
    return command.replace("_", " ").capitalize()
