"""Keyboard and mouse equivalents of the gestures and of grabbing."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Camera, Pose, unit
from handspace.interaction.pinch import first_hit
from handspace.interaction.scene import Scene, SceneObject

KEYS = {
    "d": "move_right", "a": "move_left", "s": "move_down", "w": "move_up",
    "q": "move_toward", "e": "move_away",
    "D": "roll_cw", "A": "roll_ccw", "E": "pitch_cw", "Q": "pitch_ccw",
    "W": "yaw_cw", "S": "yaw_ccw",
    "x": "scale_x_up", "X": "scale_x_down", "y": "scale_y_up", "Y": "scale_y_down",
    "z": "scale_z_up", "Z": "scale_z_down", "+": "scale_up", "-": "scale_down",
    "b": "bounce", "i": "insert", "l": "lock", "L": "unlock", "Del": "erase_all",
    **{str(speed % 10): f"speed_{speed}" for speed in range(1, 11)},
    "n": "select_next", "u": "undo", "U": "redo", "h": "toggle_help",
    "Right": "move_right", "Left": "move_left", "Down": "move_down", "Up": "move_up",
    "=": "scale_up", "Tab": "select_next", "?": "toggle_help",
}  # fmt: skip
"""By the character typed, or the key's name. A command's first key is the one that help shows."""

_TURN_RAD_ACROSS_PICTURE = 2 * np.pi


@dataclass(frozen=True)
class Click:
    """A button went down, on this pixel of the camera's picture."""

    pixel: tuple[float, float]


@dataclass(frozen=True)
class Drag:
    """The pointer moved with the button still down."""

    shift_px: tuple[float, float]
    turning: bool = False


DeskInput = str | Click | Drag
"""A string is a command."""


def clicked(click: Click, scene: Scene, camera: Camera, pose: Pose) -> SceneObject | None:
    ray = pose[:3, :3] @ unit(camera.unproject(np.array(click.pixel), 1.0))
    return first_hit(scene, pose[:3, 3], ray)


def dragged(drag: Drag, item: SceneObject, camera: Camera, pose: Pose) -> SceneObject:
    right, down, forward = pose[:3, :3].T
    x_px, y_px = drag.shift_px
    if drag.turning:
        turn = (right * y_px - down * x_px) * _TURN_RAD_ACROSS_PICTURE / camera.width
        return item.turned(Rotation.from_rotvec(turn))
    depth_m = (item.position - pose[:3, 3]) @ forward
    return item.moved((right * x_px / camera.fx + down * y_px / camera.fy) * depth_m)
