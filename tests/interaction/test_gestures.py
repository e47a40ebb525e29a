from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from handspace.geometry import transform
from handspace.gestures.vocabulary import BY_NAME, GESTURES
from handspace.interaction.commands import COMMANDS, STEPS
from handspace.interaction.desk import KEYS, Click, Drag
from handspace.interaction.scene import MAX_OBJECTS, MAX_SCALE, MIN_SCALE, Scene
from interaction.staging import BOX, CAMERA, UP, Stage, turned

RIGHT, DOWN, AWAY = np.eye(3)


def test_every_command_has_a_gesture_and_a_key():
    assert {g.command for g in GESTURES} - {None} == set(COMMANDS) == set(KEYS.values())


@pytest.mark.parametrize(
    ("way", "direction"),
    {"right": RIGHT, "left": -RIGHT, "down": DOWN, "up": UP, "away": AWAY, "toward": -AWAY}.items(),
)
def test_a_stroke_moves_2_cm_times_the_speed(way, direction):
    stage = Stage()
    stage.do(f"move_{way}", "speed_7", f"move_{way}")
    assert stage.item.position == approx(BOX.position + direction * 0.16)
    assert stage.view.heading == approx(direction) and stage.wait(1.5).heading is None


@pytest.mark.parametrize(
    ("name", "side", "tips"),
    [
        ("roll_cw", UP, RIGHT), ("roll_ccw", UP, -RIGHT), ("pitch_cw", UP, AWAY),
        ("pitch_ccw", UP, -AWAY), ("yaw_cw", AWAY, RIGHT), ("yaw_ccw", AWAY, -RIGHT),
    ],
)  # fmt: skip
def test_a_turn_tips_the_named_side_by_5_degrees(name, side, tips):
    stage = Stage()
    stage.do(name)
    assert stage.item.axes @ side == approx(side * np.cos(a := np.radians(5)) + tips * np.sin(a))


def test_directions_are_the_wearers_and_level():
    stage = Stage()
    stage.head = turned("xy", (-40, 90))  # facing the world's x, looking down
    stage.do("move_away", "scale_x_up")
    assert stage.item.position == approx((0.02, 0, 0.5))
    assert stage.item.scale == approx((1, 1, 1.05))


def test_scaling_stops_at_its_limits_in_proportion_and_says_so():
    stage = Stage()
    stage.do("speed_10", "scale_y_up", "scale_z_down")
    assert stage.item.scale == approx((1, 1.5, 1 / 1.5))
    assert "largest" in stage.do("scale_up", repeats=20).message.text
    assert stage.item.scale == approx(np.array([1, 1.5, 1 / 1.5]) * MAX_SCALE / 1.5)


def test_repeats_are_one_undo_step_and_only_strokes_repeat():
    stage = Stage()
    stage.do("move_right", repeats=3)
    assert stage.item.position[0] == approx(0.08)
    stage.do("insert", repeats=3)
    assert len(stage.scene.objects) == 2
    stage.do("l_shape", "l_shape")
    assert stage.scene.objects == (BOX,)


def test_strokes_that_began_a_longer_gesture_leave_no_trace():
    stage = Stage()
    stage.do("move_up", "l_shape")
    strokes = stage.events("move_right") + stage.events("move_down")
    stage.step(events=strokes)
    replaces = tuple({event.serial for event in strokes})
    stage.step(events=[replace(event, replaces=replaces) for event in stage.events("love")])
    assert stage.wait(1).objects[0].item == BOX
    stage.do("little_finger")
    assert stage.item.position == approx((0, -0.02, 0.5))


def test_easing_is_gradual_and_the_same_at_any_frame_rate():
    def path(fps):
        stage, seen = Stage(fps=fps), {}
        due = {0.13: "move_right", 0.22: "yaw_cw", 0.29: "scale_up"}
        while stage.time_s < 0.69:
            ready = [t for t in due if t <= stage.time_s + 1 / fps]
            events = [replace(stage.events(due.pop(t))[0], time_s=t) for t in ready]
            shown = stage.step(events=events).objects[0].item
            seen[round(stage.time_s, 4)] = shown.world_from_box
        return seen

    slow, fast = path(10), path(90)
    assert all(box == approx(fast[time_s]) for time_s, box in slow.items())
    assert 0 < slow[0.2][0, 3] < slow[0.3][0, 3] < slow[0.6][0, 3] == approx(0.02)


@pytest.mark.parametrize("name", [*STEPS, "bounce"])
def test_a_manipulation_needs_an_unlocked_selection(name):
    for scene, reason in [
        (Scene((replace(BOX, locked=True),), 1), "locked"),
        (Scene((BOX,)), "No object is selected"),
    ]:
        stage = Stage(scene)
        message = stage.do(name).message
        assert message.is_refusal and reason in message.text and stage.scene == scene


def test_erase_all_takes_locked_objects_and_can_be_undone():
    stage = Stage()
    stage.do("lock", "insert", "ok")
    before = stage.scene
    assert before.selected.locked and len(before.objects) == 2
    assert stage.do("erase_all").objects == ()
    stage.do("l_shape")
    assert stage.scene == before


def test_a_full_scene_refuses_more():
    stage = Stage(Scene(tuple(replace(BOX, id=i) for i in range(MAX_OBJECTS))))
    assert stage.do("insert").message.is_refusal and len(stage.scene.objects) == MAX_OBJECTS


def test_help_toggles_and_a_key_picks_its_lesson():
    stage = Stage()
    assert stage.do("love").help_shown
    assert stage.step(inputs=["lock"]).lesson[0].name == "lock"
    assert stage.wait(2.6).lesson[0].name == "unlock"
    assert not stage.do("love").help_shown
    assert "bound to nothing" in stage.do("two_thumbs").message.text
    assert stage.wait(3).message is None


def test_while_lost_nothing_is_shown_or_inserted():
    stage = Stage(scene=None)
    stage.head = None
    view = stage.do("speed_3", "insert")
    assert view.objects == () and "tracking is lost" in view.message.text
    stage.head = np.eye(4)
    assert len(stage.do("l_shape").objects) == 1 and stage.scene.speed == 1


def test_objects_follow_the_map_through_their_whole_history():
    stage, new_from_old = Stage(), turned("y", 10, (0.1, 0, 0))
    stage.do("move_right", "move_up", "l_shape")
    stage.wait(1)
    shown = stage.step(correction=lambda _: new_from_old).objects[0].item
    assert shown.position == approx(transform(new_from_old, np.array([0.02, 0, 0.5])))
    stage.do("little_finger")
    assert stage.item.position == approx(transform(new_from_old, np.array([0.02, -0.02, 0.5])))
    stage.do("l_shape", "l_shape")
    assert stage.item.world_from_box == approx(new_from_old @ BOX.world_from_box)


def test_the_mouse_selects_and_drags_in_one_undo_step():
    stage = Stage(Scene((BOX,)))
    pixel = CAMERA.project(np.array(BOX.position))
    stage.step(inputs=[Click((0, 0)), Drag((30, 0))])
    assert stage.scene == Scene((BOX,))
    stage.step(inputs=[Click(tuple(pixel)), Drag((30, 0)), Drag((5, -10)), Drag((80, 0), True)])
    assert CAMERA.project(np.array(stage.item.position)) - pixel == approx((35, -10))
    assert stage.item.axes @ -AWAY == approx(RIGHT)
    stage.step(inputs=["undo"])
    assert stage.scene == Scene((BOX,))


_any_gesture = st.sampled_from(list(BY_NAME))
_rare_turns = st.sampled_from(
    ["lock", "unlock", "insert", "ok", "l_shape", "little_finger", "speed_10", "scale_up"]
)


@given(
    st.lists(st.tuples(_any_gesture | _rare_turns, st.sampled_from([0, 1, 12])), max_size=40)
    | st.permutations([(name, 12) for name in BY_NAME])
)
def test_any_order_of_gestures_keeps_locks_limits_and_undo(script):
    stage = Stage()
    versions, now = [stage.scene], 0
    for name, repeats in script:
        before = stage.scene
        stage.do(name, repeats=repeats)
        if name in ("l_shape", "little_finger"):
            now = np.clip(now + (-1 if name == "l_shape" else 1), 0, len(versions) - 1)
            assert stage.scene == versions[now]
        elif stage.scene != before:
            versions[now + 1 :], now = [stage.scene], now + 1
            for item in before.objects:
                if item.locked and name not in ("unlock", "erase_all"):
                    assert stage.scene.find(item.id) == item
        assert all(MIN_SCALE <= s <= MAX_SCALE for item in stage.scene.objects for s in item.scale)
        assert 1 <= stage.scene.speed <= 10
        assert len({item.id for item in stage.scene.objects}) == len(stage.scene.objects)
        assert (stage.item is not None) == bool(stage.scene.objects)
    for version in reversed(versions[:now]):
        stage.do("l_shape")
        assert stage.scene == version
    assert stage.do("l_shape").message.is_refusal
    for version in versions[1:]:
        stage.do("little_finger")
        assert stage.scene == version
    assert stage.do("little_finger").message.is_refusal
