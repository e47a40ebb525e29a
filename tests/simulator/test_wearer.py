from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handspace.errors import HandspaceError
from handspace.geometry import unit, wearer_axes
from handspace.gestures.vocabulary import BY_NUMBER, Direction, Kind, Shape
from handspace.hands.hand import FINGERS, INDEX, LITTLE, PALM, THUMB, WRIST, Side
from handspace.simulator.anatomy import Build
from handspace.simulator.body import FREE_RADIUS_M, UP_IN_WORLD, Style, zed_mini
from handspace.simulator.shapes import sample_shape
from handspace.simulator.showcase import Showcase
from handspace.simulator.wearer import Wearer, parse_script

CAMERA = zed_mini()
seeds = st.integers(0, 2**32)
few = settings(max_examples=5)


def in_view(moment):
    return [hand for hand in moment.hands if hand.share_in_view(CAMERA, moment.world_from_camera)]


def palm_centre(hand):
    return hand.joints_in_world_m[list(PALM)].mean(axis=0)


def shows_palm(hand, moment):
    joints = hand.joints_in_camera_m(moment.world_from_camera)
    normal = np.cross(joints[INDEX[0]] - joints[WRIST], joints[LITTLE[0]] - joints[WRIST])
    return normal @ joints[WRIST] * (1 if hand.side is Side.RIGHT else -1) < 0


@given(seeds, st.sampled_from([0, 0.5, 1]))
@pytest.mark.parametrize(
    ("shape", "fingers"),
    [(Shape.ONE, "I..."), (Shape.TWO, "IM.."), (Shape.FOUR, "IMRL"), (Shape.FIST, "...."),
     (Shape.ROCK, "I..L"), (Shape.CALL, "...L")],
)  # fmt: skip
def test_a_shape_stretches_its_fingers_however_sloppy(shape, fingers, seed, sloppiness):
    rng = np.random.default_rng(seed)
    build = Build.sample(rng)
    joints = build.articulate(sample_shape(shape, build, rng, sloppiness))[0]
    reach = [np.linalg.norm(joints[f[3]]) / np.linalg.norm(joints[f[0]]) for f in FINGERS[1:]]
    assert all(r < 1.1 if f == "." else r > 1.6 for r, f in zip(reach, fingers, strict=True))


@given(seeds)
def test_the_ring_of_an_ok_sign_closes(seed):
    rng = np.random.default_rng(seed)
    build = Build.sample(rng)
    joints = build.articulate(sample_shape(Shape.OK, build, rng))[0]
    assert np.linalg.norm(joints[THUMB[3]] - joints[INDEX[3]]) < 0.016


@few
@given(seeds)
def test_every_gesture_is_wholly_in_view_and_shows_the_right_side(seed):
    wearer = Wearer(seed)
    assert [span.number for span in wearer.spans] == list(BY_NUMBER)
    for span in wearer.spans:
        gesture = BY_NUMBER[span.number]
        for time_s in np.linspace(span.start_s, span.end_s, 3):
            moment = wearer.at(time_s)
            assert moment.label == span.number
            assert len(in_view(moment)) == len(gesture.shapes)
            for hand in in_view(moment):
                assert hand.share_in_view(CAMERA, moment.world_from_camera) == 1
                assert gesture.any_side or shows_palm(hand, moment) == (gesture.kind is Kind.SIGN)
        assert wearer.at(span.start_s - 0.01).label == wearer.at(span.end_s + 0.01).label == 0


@few
@given(seeds)
def test_hands_move_as_the_vocabulary_says(seed):
    wearer = Wearer(seed, style=replace(Style.sample(seed), walking=False))
    for span in wearer.spans:
        gesture, first = BY_NUMBER[span.number], wearer.at(span.start_s)
        axes = wearer_axes(first.world_from_camera, UP_IN_WORLD)
        start, due, end = (
            np.array([palm_centre(hand) for hand in in_view(wearer.at(time_s))]) @ axes
            for time_s in (span.start_s, span.due_s, span.end_s)
        )
        direction = np.array((gesture.direction or Direction.RIGHT).value)
        if gesture.kind is Kind.STROKE:
            assert 0.07 < (end - start)[0] @ direction < 0.27
            assert unit(end - start)[0] @ direction > 0.9
            assert np.linalg.norm(due - start) == pytest.approx(0.06, abs=0.02)
        elif gesture.kind is not Kind.SIGN:
            growth = abs((end[1] - end[0]) @ direction) - abs((start[1] - start[0]) @ direction)
            assert growth * (1 if gesture.kind is Kind.APART else -1) > 0.05
        else:
            assert span.end_s - span.start_s > gesture.hold_s + 0.4
            assert np.linalg.norm(end - start, axis=1).max() < 0.05
            for hand in in_view(first) if gesture.direction else ():
                thumb = hand.joints_in_world_m[THUMB[3]] - hand.joints_in_world_m[THUMB[1]]
                assert unit(thumb @ axes) @ direction > 0.7


@few
@given(seeds, st.sampled_from(["idle", "1,0,33,25,0,19"]))
def test_a_walker_moves_smoothly_and_keeps_to_the_clear_floor(seed, script):
    moments = list(Wearer(seed, script, 25, replace(Style.sample(seed), walking=True)).moments(20))
    path = np.array([moment.world_from_camera[:3, 3] for moment in moments])
    joints = np.array([[hand.joints_in_world_m for hand in m.hands] for m in moments])
    assert np.linalg.norm(path, axis=1).max() < FREE_RADIUS_M + 0.15
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).sum() > 3
    assert np.linalg.norm(np.diff(joints, axis=0), axis=-1).max() * 20 < 4


def test_an_idle_wearer_has_busy_hands_and_no_labels():
    moments = list(Wearer(3, "idle", 120).moments(2))
    assert len(moments) == 240
    assert not any(moment.label for moment in moments)
    assert 0.5 < np.mean([bool(in_view(moment)) for moment in moments]) < 0.95


def test_the_seed_decides_the_motion_and_the_frame_rate_does_not():
    def joints(seed, fps):
        return np.array([m.hands[1].joints_in_world_m for m in Wearer(seed, "1", 2).moments(fps)])

    assert np.array_equal(joints(1, 15), joints(1, 60)[::4])
    assert not np.allclose(joints(1, 15), joints(2, 15), atol=0.01)


def test_scripts_are_read_as_people_type_them():
    assert parse_script(" 1, 7 ,Lock,0,") == (1, 7, 23, 0)
    assert parse_script("ALL") == tuple(range(1, 41))
    assert parse_script("idle") == ()


@pytest.mark.parametrize("script", ["", "41", "1,-2", "1.5", "all,3", "wave"])
def test_a_bad_script_is_refused(script):
    with pytest.raises(HandspaceError, match="is not a gesture"):
        parse_script(script)


def test_the_showcase_has_each_gesture_once_under_its_own_caption():
    showcase = Showcase()
    assert sorted(span.number for span in showcase.wearer.spans) == list(BY_NUMBER)
    for span in showcase.wearer.spans:
        for time_s in (span.start_s - 0.3, span.end_s):
            assert showcase.caption_at(time_s).endswith(BY_NUMBER[span.number].how)
    assert showcase.caption_at(1e6).startswith("40/40")


@pytest.mark.parametrize(("number", "hold_s"), [(14, 0.0), (23, 0.25), (25, 1.5)])
def test_a_gesture_that_is_cut_off_too_soon_to_tell_has_no_label(number, hold_s):
    (whole,) = Wearer(5, [number]).spans
    early, late = (Wearer(5, [number], whole.due_s + hold_s + by_s) for by_s in (-0.05, 0.05))
    assert {moment.label for moment in early.moments()} == {0}
    assert late.spans == [whole]
