from dataclasses import asdict, replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from handspace.frame import Frame, RightEye
from handspace.hands.hand import HandsInFrame
from handspace.interaction.scene import SceneObject
from handspace.interaction.view import ShownObject, View
from handspace.render.headset.renderer import HeadsetRenderer
from handspace.render.headset.rig import Rig, update_rig
from handspace.render.headset.right_eye import right_frame, right_hands
from handspace.tracking.estimate import PoseEstimate
from headset.scenery import (
    BASELINE_M,
    CAMERA,
    GREY,
    degrees_between,
    find_spot,
    photograph,
    purity,
    seen_direction,
)  # fmt: skip
from interaction.staging import pinching
from render.conftest import red_box  # noqa: F401

HERE = PoseEstimate(0, np.eye(4))
POINTS = np.array([[0.02, -0.03, 1], [0.12, -0.09, 0.4], [-1, 0.5, 2.5]])
CROOKED = Rig(
    camera_right_mm=12, camera_up_mm=35, camera_forward_mm=95, camera_yaw_deg=4,
    camera_pitch_deg=-7, camera_roll_deg=3, eye_spacing_mm=68, screen_fov_deg=75,
    lens_spacing=0.46, lens_height=0.53, lens_k1=0.34, lens_k2=0.55,
)  # fmt: skip


@pytest.fixture
def shown(tmp_path):
    def show(rig, frame, view=View(), hands=None, guides=False):  # noqa: B008
        update_rig(tmp_path / "rig.toml", asdict(rig))
        with HeadsetRenderer(CAMERA, rig=tmp_path / "rig.toml") as renderer:
            renderer.draw(frame, HERE, view, hands, guides=guides)
            return renderer.picture()

    return show


def in_left_lens(points_in_head, rig, stereo=True):
    """From the settings' meanings alone: turned right, then tilted up, then rolled clockwise."""
    yaw, pitch, roll = np.radians([rig.camera_yaw_deg, rig.camera_pitch_deg, rig.camera_roll_deg])
    forward = np.array([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    level = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    right = level * np.cos(roll) + np.cross(forward, level) * np.sin(roll)
    centre = np.array([rig.camera_right_mm, -rig.camera_up_mm, rig.camera_forward_mm]) / 1000
    lens = centre - right * BASELINE_M / 2 * stereo
    return (points_in_head - lens) @ np.column_stack([right, np.cross(forward, right), forward])


def errors_deg(picture, points_in_head, rig):
    return [
        degrees_between(seen_direction(picture, side, channel, rig), point - (x, 0, 0))
        for side, x in enumerate(np.array([-1, 1]) * rig.eye_spacing_mm / 2000)
        for channel, point in enumerate(points_in_head)
    ]


@pytest.mark.parametrize("rig", [Rig(), CROOKED], ids=["default", "crooked"])
@pytest.mark.parametrize("stereo", [True, False], ids=["two lenses", "one lens"])
def test_real_points_near_and_far_appear_in_their_true_directions(shown, rig, stereo):
    picture = shown(rig, photograph(in_left_lens(POINTS, rig, stereo), stereo=stereo))
    assert max(errors_deg(picture, POINTS, rig)) < 0.1


def test_a_wrong_rig_shows(shown):
    picture = shown(replace(CROOKED, camera_up_mm=25), photograph(in_left_lens(POINTS, CROOKED)))
    assert max(errors_deg(picture, POINTS, CROOKED)) > 1


@pytest.mark.parametrize(("follow_depth", "depth"), [(0, True), (1, False)])
def test_on_a_flat_sheet_only_points_at_its_distance_are_true(shown, follow_depth, depth):
    rig = Rig(follow_depth=follow_depth, sheet_distance_m=0.92)
    picture = shown(rig, photograph(in_left_lens(POINTS, rig), depth=depth))
    at_sheet, nearer, *_ = errors_deg(picture, POINTS, rig)
    assert at_sheet < 0.1 and nearer > 2


def test_zoom_scales_the_cameras_field(shown):
    rig = Rig(camera_forward_mm=0, zoom=0.5)
    seen = seen_direction(shown(rig, photograph([[0.4, -0.2, 1]])), 0, 0, rig)
    assert seen == approx([0.2, -0.1, 1], abs=0.002)


@pytest.mark.parametrize("stereo", [True, False], ids=["two lenses", "one lens"])
def test_an_object_appears_at_its_own_distance_not_the_walls(shown, red_box, stereo):  # noqa: F811
    at = in_left_lens(POINTS[1], CROOKED, stereo)
    view = View((ShownObject(SceneObject(1, red_box, tuple(at), (0.015, 0.015, 0.015))),))
    picture = shown(CROOKED, photograph(np.empty((0, 3)), stereo=stereo), view)
    assert max(errors_deg(picture, POINTS[1:2], CROOKED)) < 0.15


@pytest.mark.parametrize("known", ["both depths", "left depth", "hand mask"])
def test_each_eye_has_its_own_picture_and_occlusion(shown, red_box, known):  # noqa: F811
    def card(lens_x_m):
        """At 0.3 m, it is in front of the object for the right lens, and beside it for the left."""
        left, right = CAMERA.project(np.array([[0.03, 0, 0.3], [0.1, 0, 0.3]]) - (lens_x_m, 0, 0))
        depth_m = np.full((CAMERA.height, CAMERA.width), 4, np.float32)
        depth_m[:, round(left[0]) : round(right[0])] = 0.3
        return depth_m

    left_m, right_m, hands = card(0), card(BASELINE_M), None
    if known == "hand mask":
        mask = cv2.resize((left_m < 1) * np.uint8(255), (160, 90))
        hand = replace(pinching((0.06, 0, 0.35)), distance_measured=False)
        hands, left_m = HandsInFrame(0, (hand,), mask), None
    dark, light = (np.full((CAMERA.height, CAMERA.width, 3), v, np.uint8) for v in (60, 200))
    eye = RightEye(BASELINE_M, light, right_m if known == "both depths" else None)
    view = View((ShownObject(SceneObject(1, red_box, (0.03, 0, 1), (0.05, 0.05, 0.05))),))
    picture = shown(Rig(), Frame(0, 0, CAMERA, dark, left_m, right_eye=eye), view, hands)
    left, right = np.hsplit(picture, 2)
    assert (left[100, 200] == 60).all() and (right[100, 200] == 200).all()
    assert find_spot(left, 0) is not None and purity(right, 0).max() == 0


def test_text_is_at_the_panels_distance_in_both_eyes_and_inside_a_narrow_view(shown):
    rig = Rig(panel_distance_m=0.5, panel_width_deg=30, screen_fov_deg=45)
    picture = shown(rig, photograph(np.empty((0, 3))), guides=True)
    left, right = (np.nonzero((eye != GREY).any(axis=(0, 2)))[0] for eye in np.hsplit(picture, 2))
    disparity_px = 0.063 / 0.5 * 320 / np.tan(np.radians(22.5))
    assert left[[0, -1]] - right[[0, -1]] == approx([disparity_px] * 2, abs=1.5)
    assert right[0] > 0 and left[-1] < 639


@given(st.floats(0.2, 5), st.integers(250, 560))
def test_depth_and_hands_move_by_their_disparity(depth_m, column):
    left_m = np.zeros((CAMERA.height, CAMERA.width), np.float32)
    left_m[:, column : column + 40] = depth_m
    eye = RightEye(BASELINE_M, np.zeros((*left_m.shape, 3), np.uint8))
    moved_m = right_frame(Frame(0, 0, CAMERA, eye.rgb, left_m), eye).depth_m
    expected = column + 19.5 - CAMERA.fx * BASELINE_M / depth_m
    assert np.nonzero(moved_m)[1].mean() == approx(expected, abs=0.51)

    hand = pinching((0, 0, depth_m + 0.1))
    hand = replace(hand, pixels=CAMERA.project(hand.joints_in_camera_m))
    (moved,) = right_hands(HandsInFrame(0, (hand,)), CAMERA, BASELINE_M).hands
    assert moved.pixels == approx(CAMERA.project(hand.joints_in_camera_m - (BASELINE_M, 0, 0)))
