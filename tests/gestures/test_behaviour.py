import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gestures.scripted import PALM, Posed, glide, head, names, play
from handspace.geometry import transform
from handspace.gestures.vocabulary import BY_NUMBER, GESTURES, Kind, Shape
from handspace.hands.hand import Side
from handspace.simulator.wearer import Wearer

POINTING = Posed(Shape.ONE)
STROKES = [gesture for gesture in GESTURES if gesture.kind is Kind.STROKE]


def stroke_right(t):
    return [POINTING.at(x=-0.06 + 0.12 * glide(t, 0.5, 0.7))]


@pytest.mark.parametrize("fps", [15, 60])
def test_a_simulated_wearer_fires_all_forty_in_time_and_nothing_else(fps):
    wearer = Wearer(7)
    moments = list(wearer.moments(fps))
    records = play(
        lambda t: [(h.side, h.joints_in_world_m) for h in moments[round(t * fps)].hands],
        (len(moments) - 1) / fps, fps, lambda t: moments[round(t * fps)].world_from_camera,
    )  # fmt: skip
    assert [record["gesture"] for record in records] == [span.number for span in wearer.spans]
    for record, span in zip(records, wearer.spans, strict=True):
        gesture = BY_NUMBER[span.number]
        allowed_s = gesture.hold_s + 0.25 if gesture.kind is Kind.SIGN else 0.1
        assert record["time"] - span.due_s <= allowed_s, gesture.name


@settings(max_examples=25)
@given(
    st.sampled_from(STROKES), st.sampled_from(list(Side)), st.sampled_from([10, 30]),
    st.floats(0.09, 0.2), st.floats(0.5, 4),
)  # fmt: skip
def test_any_stroke_and_its_return_fire_once(gesture, side, fps, length_m, duration_s):
    hand, way = Posed(gesture.shapes[0], side=side), np.array(gesture.direction.value)

    def hands(t):
        out = glide(t, 0.5, duration_s) - glide(t, 0.7 + duration_s, 1)
        return [hand.at(*(way * length_m * (out - 0.5)))]

    assert names(play(hands, duration_s + 2.5, fps)) == [gesture.name]


def test_coming_back_to_the_centre_rearms():
    def twice(t):
        return [POINTING.at(x=0.1 * (glide(t, 0.5, 0.5) - glide(t, 1.1, 0.5) + glide(t, 1.8, 0.5)))]

    assert names(play(twice, 2.6)) == ["move_right"] * 2


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_holding_still_out_there_repeats_four_times_a_second(fps):
    (record,) = play(stroke_right, 4.0, fps)
    assert record["repeats"] == 9
    assert (record["start"], record["end"]) == pytest.approx((0.56, 1.14), abs=0.04)


def test_relaxing_the_shape_is_the_clutch():
    def hands(t):
        hand = Posed(Shape.OPEN) if 1.3 < t < 2.4 else POINTING
        return [hand.at(x=0.1 * glide(t, 0.5, 0.6) - 0.2 * glide(t, 1.6, 0.6))]

    assert names(play(hands, 3)) == ["move_right"]


@pytest.mark.parametrize("way", [(0, 0.35), (0.5, 0), (-0.5, 0.1)])
def test_bringing_a_hand_into_view_and_taking_it_out_fire_nothing(way):
    def hands(t):
        return [POINTING.at(*(np.array(way) * (1 - glide(t, 0.3, 0.7) + glide(t, 2, 0.6))))]

    assert play(hands, 3) == []


def test_turning_the_head_is_no_stroke():
    assert play(lambda t: [POINTING.at()], 3, head_at=lambda t: head(20 * np.sin(3 * t))) == []


@pytest.mark.parametrize(
    "body",
    [lambda t: head(position=(0, 0, 0.8 * t)), lambda t: head(60 * glide(t, 0.5, 1.5))],
    ids=["walking", "turning on the spot"],
)
def test_a_carried_hand_is_no_stroke(body):
    side, joints = POINTING.at()
    assert play(lambda t: [(side, transform(body(t), joints))], 3, head_at=body) == []


def test_directions_are_the_wearers():
    def hands(t):
        return [(side, transform(head(90), joints)) for side, joints in stroke_right(t)]

    assert names(play(hands, 1.5, head_at=lambda t: head(90))) == ["move_right"]


def test_no_stroke_fires_while_the_pose_is_lost_or_the_hand_holds_something():
    assert play(stroke_right, 1.5, head_at=lambda t: None) == []
    assert play(stroke_right, 1.5, busy={2}) == []


def test_a_hand_beyond_reach_fires_nothing():
    fist = Posed(Shape.FIST, PALM)
    assert names(play(lambda t: [fist.at(z=0.2)], 1)) == ["lock"]
    assert play(lambda t: [fist.at(z=0.7)], 1) == []


@pytest.mark.parametrize("shape", [Shape.ONE, Shape.THREE, Shape.OPEN, Shape.FIST, Shape.OK])
def test_the_back_of_a_still_hand_fires_nothing(shape):
    assert play(lambda t: [Posed(shape).at()], 1.5) == []


def test_a_sign_fires_once_a_showing_even_across_a_dropout():
    def hands(t):
        shape = Shape.OTHER if 3 < t < 3.6 else Shape.FIST
        return [] if 1.5 < t < 1.8 else [Posed(shape, PALM if shape is Shape.FIST else 175).at()]

    assert names(play(hands, 4.5)) == ["lock", "lock"]


def test_erasing_needs_its_long_hold():
    thumb = Posed(Shape.THUMB, thumb_up=False)
    assert play(lambda t: [thumb.at()] * (t < 1.3), 2) == []
    assert names(play(lambda t: [thumb.at()], 1.7)) == ["erase_all"]


def test_raising_and_lowering_two_hands_for_eight_fires_neither_five_nor_three():
    five, three = Posed(Shape.OPEN, PALM, Side.LEFT), Posed(Shape.THREE, PALM)

    def hands(t):
        left_y = 0.3 * (1 - glide(t, 0.1, 0.6) + glide(t, 2, 0.5))
        return [five.at(-0.1, left_y), three.at(0.1, 0.3 * (1 - glide(t, 0.45, 0.6)))]

    assert names(play(hands, 4)) == ["speed_8"]


def test_two_thumbs_never_insert_and_two_fists_never_lock():
    thumbs = [Posed(Shape.THUMB, side=side, thumb_up=True) for side in Side]
    assert names(play(lambda t: [thumbs[0].at(-0.1), thumbs[1].at(0.1)], 2)) == ["two_thumbs"]
    fists = [Posed(Shape.FIST, PALM, side) for side in Side]
    assert play(lambda t: [fists[0].at(-0.1), fists[1].at(0.1)], 2) == []


def test_one_of_two_flat_hands_moving_is_no_scaling():
    left, right = (Posed(Shape.OPEN, side=side) for side in Side)
    assert play(lambda t: [left.at(-0.1), right.at(0.1, 0.1 * glide(t, 0.6, 0.8))], 2) == []


def test_toward_a_webcam_people_point_with_the_palm_side():
    one = Posed(Shape.ONE, PALM)
    pause_then_push = play(lambda t: [one.at(z=-0.1 * glide(t, 0.7, 0.6))], 3, faces_user=True)
    assert names(pause_then_push) == ["move_away"]
    assert names(play(lambda t: [one.at()], 1.5, faces_user=True)) == ["speed_1"]
