from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from handspace.interaction.config import Config, GrabSettings
from handspace.interaction.scene import Scene
from handspace.simulator.wearer import Wearer
from interaction.staging import BOX, ONE_BOX, UP, Stage, pinching, turned

CENTRE = np.array(BOX.position)
X, Y, Z = np.eye(3)
MM = 1e-3


def grabbed(*hands, **options):
    stage = Stage(**options)
    stage.wait(0.3, *(hands or [pinching(CENTRE)]))
    return stage


def holding(stage):
    return sum(cursor.holding for cursor in stage.view.cursors)


def test_a_pinch_moves_and_turns_an_object_in_one_undo_step():
    stage, turn = grabbed(), Rotation.from_euler("z", 40, degrees=True)
    stage.wait(0.5, pinching(CENTRE + 0.1 * X, turn=turn))
    stage.wait(0.1, pinching(CENTRE + 0.1 * X, gap_m=0.08, turn=turn))
    assert stage.item.position == approx(CENTRE + 0.1 * X, abs=MM)
    assert stage.item.axes == approx(turn.as_matrix(), abs=0.01) and not holding(stage)
    stage.do("l_shape")
    assert stage.scene == ONE_BOX


@pytest.mark.parametrize(("pinching_s", "holds"), [(0.05, 0), (0.2, 0), (0.6, 1)])
def test_a_fist_takes_nothing_but_a_settled_grab_outlasts_one(pinching_s, holds):
    stage = Stage()
    stage.wait(pinching_s, pinching(CENTRE))
    for _ in range(20):
        stage.step(stage.seen(pinching(CENTRE)), fists={1})
    assert holding(stage) == len(stage.interaction.busy_hands) == holds


def test_a_far_object_stays_behind_the_fingers():
    stage = grabbed(pinching(0.4 * Z), scene=Scene((BOX.moved(0.7 * Z),)))
    stage.wait(0.5, pinching(0.4 * Z + 0.05 * X))
    assert stage.item.position == approx((0.15, 0, 1.2), abs=MM)


def test_fingers_may_loosen_and_parting_them_leaves_no_nudge():
    stage = grabbed()
    stage.wait(0.1, pinching(CENTRE + 0.01 * Y, gap_m=0.024))
    assert holding(stage)
    stage.wait(0.1, pinching(CENTRE + 0.02 * Y, gap_m=0.06))
    assert not holding(stage) and stage.item.position == approx(CENTRE)
    stage.wait(0.3, pinching(CENTRE, gap_m=0.024))
    assert not holding(stage) and stage.view.objects[0].hovered


def test_a_still_hands_object_jitters_under_1_mm():
    stage, rng, positions = grabbed(pinching(CENTRE + 0.04 * X)), np.random.default_rng(0), []
    for _ in range(90):
        hand = pinching(CENTRE + 0.04 * X + rng.normal(0, 0.7 * MM, 3))
        joints = hand.joints_in_world_m + rng.normal(0, 0.7 * MM, (21, 3))
        stage.step(stage.seen(replace(hand, joints_in_world_m=joints)))
        positions.append(stage.item.position)
    assert holding(stage) and np.sqrt(np.var(positions, axis=0).sum()) < MM


def test_a_slowly_moving_hand_keeps_its_object_within_5_mm():
    stage = grabbed()
    for shift_m in np.arange(60) * MM:
        stage.step(stage.seen(pinching(CENTRE + shift_m * X)))
        assert stage.item.position == approx(CENTRE + shift_m * X, abs=5 * MM)


def test_a_held_object_stays_put_while_the_head_turns_and_hands_come_late():
    stage, results = Stage(), [None] * 3
    for yaw_deg in 3 * np.arange(-15, 15).clip(-5):
        stage.head = turned("y", yaw_deg)
        results.append(stage.seen(pinching(CENTRE + 0.03 * X)))
        assert stage.step(results[-4]).objects[0].item.position == approx(CENTRE, abs=MM)
    assert holding(stage)


def test_a_short_dropout_keeps_hold_and_a_long_one_lets_go_without_a_throw():
    stage = grabbed()
    stage.wait(0.1)
    stage.wait(0.1, pinching(CENTRE + 0.1 * X))
    assert holding(stage)
    view = stage.wait(1)
    assert view.cursors == () and not view.objects[0].hovered and not stage.interaction.busy_hands
    assert view.objects[0].item.position == approx(CENTRE + 0.1 * X, abs=MM)


def test_a_stalled_hand_stage_lets_go():
    stage = grabbed()
    stale = stage.seen(pinching(CENTRE))
    for _ in range(15):
        stage.step(stale)
    assert not holding(stage)


def two_hands(span, turn=None):
    return pinching(CENTRE - span, turn=turn), pinching(CENTRE + span, turn=turn, track_id=2)


def test_two_hands_scale_and_turn_but_their_wrists_do_not():
    stage = grabbed(*two_hands(0.04 * X))
    stage.wait(0.3, *two_hands(0.04 * X, Rotation.from_euler("x", 30, degrees=True)))
    assert holding(stage) == 2 and stage.item.world_from_box == approx(BOX.world_from_box)
    stage.wait(0.3, *two_hands(0.08 * Y))
    assert stage.item.scale == approx((2, 2, 2)) and stage.item.axes @ X == approx(Y)


def test_going_from_two_hands_to_one_and_back_makes_no_jump():
    stage = grabbed(*two_hands(0.04 * X))
    first, second = two_hands(0.06 * X + 0.02 * Y)
    before = stage.wait(0.3, first, second).objects[0].item.world_from_box
    for hands in ([first], [first, replace(second, track_id=3)]):
        for _ in range(20):
            assert stage.step(stage.seen(*hands)).objects[0].item.world_from_box == approx(before)
        assert holding(stage) == len(hands)


@pytest.mark.parametrize("object_m", [0.5, 1.5])
def test_a_pose_jump_leaves_the_object_in_the_hand(object_m, caplog):
    item = replace(BOX, position=(0.0, 0.0, object_m))
    stage = grabbed(pinching(CENTRE), scene=Scene((item,)))
    late = [stage.seen(pinching(CENTRE))] * 3
    stage.head = turned("y", 0, 0.5 * X)
    for _ in range(20):
        late.append(stage.seen(pinching(CENTRE + 0.5 * X)))
        stage.step(late[-4])
        assert stage.item.world_from_box == approx(item.moved(0.5 * X).world_from_box)
    assert holding(stage) and "jumped 0.50 m" in caplog.text


def test_a_locked_object_is_selected_but_stays():
    stage = grabbed(scene=Scene((replace(BOX, locked=True),)))
    assert "locked" in stage.view.message.text and stage.interaction.busy_hands == {1}
    stage.wait(0.3, pinching(CENTRE + 0.02 * X))
    assert stage.item.position == BOX.position


def test_a_grab_fires_no_gesture_and_a_gesture_starts_no_grab():
    stage = grabbed()
    stage.step(stage.seen(pinching(CENTRE)), events=stage.events("insert"))
    assert len(stage.scene.objects) == 1 and stage.interaction.busy_hands == {1}
    stage = Stage()
    stage.step(events=stage.events("move_up")[:1])
    stage.wait(0.3, pinching(CENTRE))
    assert not holding(stage)


@pytest.mark.parametrize(
    "hand",
    [
        pinching(0.4 * Z + 0.2 * X),
        pinching(0.4 * Z, turn=Rotation.from_euler("y", 180, degrees=True)),
        pinching(1.2 * Z),
    ],
    ids=["beside the object", "an OK sign before it", "a bystander's"],
)
def test_other_pinches_take_nothing(hand):
    stage = grabbed(hand, scene=Scene((BOX.moved(0.7 * Z),)))
    assert stage.item is None and not stage.interaction.busy_hands


def test_no_simulated_gesture_but_ok_grabs_an_object_that_fills_the_view():
    wearer = Wearer(5, [1, 7, 13, 19, *range(21, 36), *range(37, 41)])
    stage = Stage(Scene((replace(BOX, size_m=(9.0, 9.0, 9.0)),)), fps=20)
    for moment in wearer.moments(20):
        stage.head = moment.world_from_camera
        hands = [
            replace(
                pinching(CENTRE), track_id=i, side=h.side, joints_in_world_m=h.joints_in_world_m
            )
            for i, h in enumerate(moment.hands)
        ]
        stage.step(stage.seen(*hands))
        assert not holding(stage), moment.time_s


@pytest.mark.parametrize(
    ("settings", "position", "upright"),
    [
        (GrabSettings(move="horizontal", turn="upright"), (0.1, 0, 0.6), True),
        (GrabSettings(move="vertical", turn="none"), (0, 0.1, 0.5), True),
        (GrabSettings(range_m=0.55), np.array([1, 1, 6]) * 0.55 / 38**0.5, False),
        (GrabSettings(enabled=False), CENTRE, True),
    ],
)
def test_constraints(settings, position, upright):
    stage = grabbed(config=Config(grab=settings))
    stage.wait(0.3, pinching(CENTRE + 0.1, turn=Rotation.from_euler("xy", (20, 20), degrees=True)))
    assert stage.item.position == approx(position, abs=MM)
    assert np.allclose(stage.item.axes @ UP, UP) == upright
