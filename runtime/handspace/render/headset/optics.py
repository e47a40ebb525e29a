"""Where the eyes and the camera's lenses are in the head, whose axes are OpenCV's."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Pose, make_pose
from handspace.render.headset.rig import Rig

LEFT, RIGHT = 0, 1


@dataclass(frozen=True, eq=False)
class Eye:
    side: int
    head_from_eye: Pose
    edges: tuple[float, float, float, float]
    """Left, top, right and bottom of its viewport, as x/z and y/z before the lens."""
    lens: tuple[float, float] = (0, 0)
    """What is at radius r of the viewport is seen at r (1 + k1 r^2 + k2 r^4)."""


def head_from_lens(rig: Rig, right_of_centre_m: float) -> Pose:
    angles_deg = (rig.camera_yaw_deg, rig.camera_pitch_deg, rig.camera_roll_deg)
    head_from_camera = make_pose(
        Rotation.from_euler("YXZ", angles_deg, degrees=True).as_matrix(),
        np.array([rig.camera_right_mm, -rig.camera_up_mm, rig.camera_forward_mm]) / 1000,
    )
    return head_from_camera @ make_pose(translation=(right_of_centre_m, 0, 0))


def screen_eyes(rig: Rig, width_px: int, height_px: int) -> list[Eye]:
    """For a screen whose halves, each `width_px` wide, are seen through the rig's lenses."""
    width = 2 * float(np.tan(np.radians(rig.screen_fov_deg) / 2))
    height = width * height_px / width_px
    inner, outer = width * rig.lens_spacing, width * (1 - rig.lens_spacing)
    top, bottom = -height * (1 - rig.lens_height), height * rig.lens_height
    aside_m, lens = rig.eye_spacing_mm / 2000, (rig.lens_k1, rig.lens_k2)
    return [
        Eye(LEFT, make_pose(translation=(-aside_m, 0, 0)), (-outer, top, inner, bottom), lens),
        Eye(RIGHT, make_pose(translation=(aside_m, 0, 0)), (-inner, top, outer, bottom), lens),
    ]
