from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from handspace.geometry import make_pose
from handspace.gestures.vocabulary import Shape
from handspace.hands.choose import make_finder
from handspace.hands.hand import INDEX, WRIST
from handspace.hands.lifting import Lifter
from handspace.hands.mask import arm_mask
from handspace.hands.smoothing import OneEuro
from handspace.simulator.body import zed_mini
from handspace.simulator.lighting import Light
from handspace.simulator.shapes import Facing
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.stills import sample_still


@pytest.fixture(scope="module")
def shoot():
    """One open hand, with its wrist at a chosen distance."""
    still = sample_still(Shape.OPEN, Facing.PALM, np.random.default_rng(3))
    setting = Setting.sample(1, light=Light.DAY, table=False, traffic=False)
    with closing(Photographer(zed_mini(640, 480))) as photographer:

        def at(distance_m):
            joints = still.hands[0].joints_in_camera_m(still.world_from_camera)
            shift = (*joints.mean(axis=0)[:2], joints[WRIST, 2] - distance_m)
            pose = still.world_from_camera @ make_pose(translation=shift)
            return photographer.shoot(replace(still, world_from_camera=pose), setting)

        yield at


def lift(frame):
    (hand,) = Lifter().lift(frame, make_finder().find(frame), frame.world_from_camera)
    return hand


@pytest.mark.parametrize("distance_m", [0.25, 0.55])
def test_depth_puts_the_joints_where_they_are_in_the_world(shoot, distance_m):
    frame, truth = shoot(distance_m)
    hand = lift(frame)
    errors_m = hand.joints_in_world_m - truth.moment.hands[0].joints_in_world_m
    assert hand.distance_measured and hand.side is truth.moment.hands[0].side
    assert np.linalg.norm(errors_m, axis=1).mean() < 0.015


@pytest.mark.parametrize("distance_m", [0.25, 0.55])
def test_without_depth_the_hands_size_gives_its_distance(shoot, distance_m):
    hand = lift(replace(shoot(distance_m)[0], depth_m=None))
    assert not hand.distance_measured
    assert hand.joints_in_camera_m[WRIST, 2] == pytest.approx(distance_m, rel=0.2)


@pytest.mark.parametrize("under_tip_m", [0.0, 3.0])
def test_a_hole_or_the_wall_under_a_fingertip_does_not_stretch_the_finger(shoot, under_tip_m):
    frame, _ = shoot(0.4)
    clean, depth_m = lift(frame), frame.depth_m.copy()
    cv2.circle(depth_m, clean.pixels[INDEX[3]].astype(int).tolist(), 20, under_tip_m, -1)
    spoiled = lift(replace(frame, depth_m=depth_m))
    np.testing.assert_allclose(spoiled.joints_in_camera_m, clean.joints_in_camera_m, atol=0.002)


def test_a_far_depth_on_a_large_hand_is_not_believed(shoot):
    frame, _ = shoot(0.25)
    hand = lift(replace(frame, depth_m=np.full_like(frame.depth_m, 2.0)))
    assert not hand.distance_measured
    assert hand.joints_in_camera_m[WRIST, 2] < 0.35


@pytest.mark.parametrize(("with_depth", "least_overlap"), [(True, 0.8), (False, 0.6)])
def test_the_mask_covers_hand_and_forearm(shoot, with_depth, least_overlap):
    frame, truth = shoot(0.45)
    frame = frame if with_depth else replace(frame, depth_m=None)
    mask = cv2.resize(arm_mask(frame, make_finder().find(frame)), (640, 480)) > 127
    arm = truth.hand_mask > 127
    assert (mask & arm).sum() / (mask | arm).sum() > least_overlap


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_smoothing_steadies_a_still_point_and_keeps_up_with_a_moving_one(fps):
    times_s = np.arange(0, 2, 1 / fps)
    noise_m = np.random.default_rng(0).normal(0, 0.001, (len(times_s), 3))
    still, moving = OneEuro(0.8, 30), OneEuro(0.8, 30)
    assert np.std([still(n, t) for n, t in zip(noise_m, times_s, strict=True)][fps:]) < 0.0006
    behind_s = [t - moving(np.array([0.3 * t]), t).item() / 0.3 for t in times_s]
    assert max(behind_s[fps // 2 :]) < 1 / 60


def test_a_hand_that_depth_misses_is_still_found_within_half_a_second(shoot):
    frame, _ = shoot(0.25)
    frame = replace(frame, depth_m=np.full_like(frame.depth_m, 2.5))
    finder = make_finder()
    assert not finder.find(replace(frame, time_s=0, rgb=np.zeros_like(frame.rgb)))
    assert any(finder.find(replace(frame, time_s=index / 30)) for index in range(1, 16))
