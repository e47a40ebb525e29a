from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from handspace.geometry import transform
from handspace.hands.hand import HandsInFrame
from handspace.interaction.scene import BOX_CORNERS, floats
from handspace.interaction.view import View
from handspace.render import objects
from handspace.render.renderer import Renderer
from handspace.sources.open import open_source
from handspace.tracking.estimate import PoseEstimate
from interaction.staging import BOX, CAMERA, grey_frame, pinching, table_depth_m, turned
from render.drawing import centroid, drawn, opacity

SHAPE = (CAMERA.height, CAMERA.width)


@pytest.fixture
def card(red_box):
    """Fills the view, 0.5 m away."""
    return replace(BOX, model=red_box, size_m=(2.0, 2.0, 1e-3))


def test_without_objects_the_cameras_pixels_are_untouched(renderer):
    rgb = np.random.default_rng(0).integers(0, 256, (*SHAPE, 3), np.uint8)
    drawn(renderer, grey_frame(), BOX)
    behind = BOX.moved(np.array([0, 0, -2]))
    assert np.array_equal(drawn(renderer, replace(grey_frame(1.0), rgb=rgb), behind), rgb)


@given(st.floats(8, 311), st.floats(8, 231), st.floats(0.2, 20))
def test_a_point_is_drawn_where_it_projects(renderer, red_box, x, y, depth_m):
    head = turned("xyz", (20, -50, 10), (1, 2, 3))
    position = floats(CAMERA.unproject(np.array([x, y]), depth_m))
    dot = replace(BOX, model=red_box, position=position, size_m=(depth_m / 40, depth_m / 40, 1e-4))
    picture = drawn(renderer, grey_frame(), dot.transformed(head), head=head)
    assert centroid(opacity(picture)) == approx((x, y), abs=0.55)


@given(
    st.tuples(*[st.floats(-3, 3)] * 3), st.tuples(*[st.floats(0.2, 3)] * 3), st.floats(-0.4, 0.4)
)
def test_no_part_of_an_object_is_cut_off_or_left_behind(renderer, red_box, turn, scale, x_m):
    item = replace(BOX, model=red_box, scale=scale, position=(x_m, 0.05, 0.5))
    item = item.turned(Rotation.from_rotvec(turn))
    corners = CAMERA.project(transform(item.world_from_box, BOX_CORNERS))
    outline = cv2.convexHull(np.rint(corners).astype(np.int32))
    inside = cv2.fillConvexPoly(np.zeros(SHAPE, np.uint8), outline, 1)
    rim = cv2.polylines(np.zeros(SHAPE, np.uint8), [outline], True, 1, 5)
    error = np.abs(opacity(drawn(renderer, grey_frame(), item)) - inside)
    assert error[rim == 0].max() < 0.01


def test_a_quarter_turn_about_z_takes_x_to_y(renderer, red_box):
    arm = replace(BOX, model=red_box, position=(0.1, 0.0, 0.5), size_m=(0.1, 0.01, 0.001))
    seen = opacity(drawn(renderer, grey_frame(), arm.transformed(turned("z", 90))))
    assert centroid(seen) == approx(CAMERA.project(np.array([0, 0.1, 0.5])), abs=1)
    assert seen.any(axis=1).sum() > 5 * seen.any(axis=0).sum()


@pytest.mark.parametrize(
    "software_names", [objects.SOFTWARE_GL, ()], ids=["software", "as on a GPU"]
)
def test_edges_are_smooth(red_box, monkeypatch, software_names):
    monkeypatch.setattr(objects, "SOFTWARE_GL", software_names)
    item = replace(BOX, model=red_box, size_m=(0.2, 0.2, 1e-3)).transformed(turned("z", 20))
    with Renderer(CAMERA) as renderer:
        seen = opacity(drawn(renderer, grey_frame(1.0), item))
    crossing_px = seen[110:150, :150].sum(axis=1)
    assert np.std(crossing_px - np.linspace(*crossing_px[[0, -1]], 40)) < 0.17  # steps give 0.29
    assert centroid(seen) == approx((CAMERA.cx, CAMERA.cy), abs=0.2)


def test_near_things_hide_and_missing_depth_does_not(renderer, card):
    depth_m = np.repeat([0.3, 0, 0.8, 0.3], 80) * np.ones(SHAPE)
    depth_m[100:140, 20:60] = 0
    seen = opacity(drawn(renderer, grey_frame(depth_m), card))
    assert seen[:, 80:240].min() > 0.9 and seen[102:138, 22:58].min() > 0.9
    assert seen[:95, :76].max() == seen[:, 244:].max() == 0
    assert opacity(drawn(renderer, grey_frame(0), card)).min() == 1


def test_a_ragged_depth_edge_moves_to_the_pictures_edge(renderer, card):
    frame, columns = grey_frame(), np.arange(CAMERA.width)
    frame.rgb[:, :160, 2] = 250
    for seed in range(3):
        edges = 160 + np.random.default_rng(seed).integers(0, 3, (CAMERA.height, 1))
        depth_m = np.where(columns < edges, 0.3, 0.9).astype(np.float32)
        hidden = opacity(drawn(renderer, replace(frame, depth_m=depth_m), card)) < 0.5
        assert (hidden != (columns < 160)).sum() < 0.3 * (edges - 160).sum()


@pytest.mark.parametrize(
    ("depth_m", "measured"),
    [(None, False), (0, True), (2.0, False)],
    ids=["no depth", "a hole", "too near to measure"],
)
def test_hands_cut_out(renderer, card, depth_m, measured):
    mask = np.zeros((60, 80), np.uint8)
    mask[20:, 30:50] = 255
    hand = replace(pinching((0, 0, 0.35)), distance_measured=measured)
    seen = opacity(drawn(renderer, grey_frame(depth_m), card, hands=HandsInFrame(0, (hand,), mask)))
    assert seen[90:, 130:190].max() == 0 and seen[:75].min() == seen[:, :115].min() == 1


def test_a_shadow_lies_on_the_surface_and_fades_with_height(renderer, red_box):
    head = turned("x", -30)
    frame, darkest = grey_frame(table_depth_m(head, 0.4)), []
    for gap_m in (0.07, 0.15):
        item = replace(BOX, model=red_box, position=(0.0, 0.35 - gap_m, 0.7))
        reds = drawn(renderer, frame, item, head=head, gap_m=gap_m)[..., 0]
        darkest.append(reds.min())
        foot = CAMERA.project(np.array([0, 0.4, 0.7]) @ head[:3, :3])
        assert centroid((128.0 - reds).clip(0)) == approx(foot, abs=12)
    assert darkest[0] < darkest[1] < 120
    no_table = grey_frame(table_depth_m(head, 1.5))
    assert drawn(renderer, no_table, item, head=head, gap_m=gap_m)[..., 0].min() == 128


def test_objects_take_the_rooms_brightness_and_tint(renderer):
    def white_corner(colour):
        return drawn(renderer, grey_frame(colour=colour), BOX)[107, 129].astype(int)

    usual, dim, warm = map(white_corner, (128, 40, (170, 120, 70)))
    assert dim.max() < 0.6 * usual.min()
    assert warm[0] - warm[2] > usual[0] - usual[2] + 30


def test_a_lost_hand_vanishes(renderer):
    def picture(age_s):
        hands = HandsInFrame(-age_s, (pinching((0, 0, 0.4)),))
        renderer.draw(grey_frame(), PoseEstimate(0, np.eye(4)), View(), hands)
        return renderer.picture()[:200]

    assert np.array_equal(picture(0), picture(0.1)) and (picture(0) != 128).any()
    assert (picture(1) == 128).all()


def test_on_real_footage_a_carton_hides_part_of_an_object(real_data, red_box):
    frame = next(islice(open_source(real_data / "rgbd" / "tum_fr1_rpy_a"), 130, None))
    item = replace(BOX, model=red_box, position=(0.52, 0.42, 0.88), size_m=(0.1, 0.15, 0.22))
    with Renderer(frame.camera) as renderer:
        whole, hidden = (
            (drawn(renderer, f, item, head=frame.world_from_camera) == (255, 0, 0)).all(axis=2)
            for f in (replace(frame, depth_m=None), frame)
        )
    assert 0.2 < hidden.sum() / whole.sum() < 0.9
    assert whole[200, 235] and not hidden[200, 235]
