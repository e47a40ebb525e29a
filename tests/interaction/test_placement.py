from itertools import combinations

import numpy as np
import pytest
from pytest import approx

from handspace.geometry import invert, transform
from handspace.interaction.machine import Interaction
from handspace.interaction.scene import Scene
from handspace.sources.open import open_source
from handspace.tracking.estimate import PoseEstimate, RecordedPoses
from interaction.staging import BOX, CAMERA, UP, Stage, grey_frame, table_depth_m, turned

TABLE_M = 0.4


def over_a_table(scene, up=UP):
    stage = Stage(scene, up=up)
    stage.head = turned("zx", (10, -35))
    noise = np.random.default_rng(0).normal(1, 0.004, (CAMERA.height, CAMERA.width))
    stage.frame = grey_frame(table_depth_m(stage.head, TABLE_M) * noise)
    return stage


def underside_m(item):
    return item.position[1] + item.reach_m(UP)


@pytest.mark.parametrize("up", [UP, None], ids=["gravity", "up from the table"])
def test_inserted_objects_stand_upright_and_apart_where_the_wearer_looks(up):
    stage = over_a_table(Scene(), up)
    stage.do("insert")
    gaze = stage.head[:3, 2]
    assert stage.item.position[::2] == approx((gaze * TABLE_M / gaze[1])[::2], abs=0.04)
    stage.do("insert", "insert")
    for item in stage.scene.objects:
        assert underside_m(item) == approx(TABLE_M, abs=0.005)
        assert item.axes @ UP == approx(UP, abs=0.02)
    for a, b in combinations(stage.scene.objects, 2):
        assert np.linalg.norm(np.subtract(a.position, b.position)) > 0.1


@pytest.mark.parametrize(("depth_m", "back_m"), [(1.2, 1.2), (0.35, 0.35), (0, 0.53), (None, 0.53)])
def test_the_first_object_is_selected_and_before_any_wall(depth_m, back_m):
    stage = Stage(scene=None)
    stage.frame = grey_frame(depth_m)
    (shown,) = stage.step().objects
    assert shown.selected and shown.item == stage.item
    assert stage.item.position[2] + stage.item.extent_m[2] / 2 == approx(back_m, abs=0.02)
    assert CAMERA.project(np.array(stage.item.position)) == approx((159.5, 119.5), abs=1)


def test_bouncing_goes_down_to_the_surface_and_ends_where_it_began():
    item = BOX.moved(np.array([0, 0.1, 0.1]))
    stage = over_a_table(Scene((item,), 1))
    stage.do("bounce")
    undersides_m = [underside_m(stage.step().objects[0].item) for _ in range(60)]
    assert max(undersides_m) == approx(TABLE_M, abs=0.01)
    assert min(undersides_m[30:]) == approx(underside_m(item), abs=0.01)
    stage.do("bounce")
    assert stage.wait(0.5).objects[0].item == item


def test_on_real_footage_the_first_object_stands_on_the_desk(real_data):
    frame = next(iter(open_source(real_data / "rgbd" / "tum_fr1_rpy_a")))
    (shown,) = Interaction().step(frame, RecordedPoses().track(frame)).objects
    assert shown.item.axes @ UP == approx(frame.up_in_world)
    foot = shown.item.position - frame.up_in_world * shown.item.extent_m[1] / 2
    foot = transform(invert(frame.world_from_camera), foot)
    x, y = frame.camera.project(foot).astype(int)
    assert frame.depth_m[y, x] == approx(foot[2], abs=0.03)

    without_gravity = Interaction().step(frame, PoseEstimate(0, frame.world_from_camera))
    assert without_gravity.objects[0].item.axes @ UP @ frame.up_in_world > np.cos(np.radians(5))
