import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.errors import HandspaceError, InputError
from handspace.gestures.taught.lesson import Expected, Glimpse, sample_of, takes
from handspace.gestures.taught.library import clean_name, read_gesture, read_taught, write_gesture
from taught.acted import Actor, glimpses, take, taught


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("caret", "one hand, moving"),
        ("squeeze", "one hand, moving"),
        ("roof", "two hands, moving"),
        ("no_ring", "one hand, still"),
        ("two_horns", "two hands, still"),
    ],
)
def test_a_take_says_what_kind_of_gesture_it_is_and_the_file_keeps_it(name, how, tmp_path):
    gesture = taught(name, "undo")
    write_gesture(tmp_path / "any name.json", gesture)
    (read,) = read_taught(tmp_path)
    assert (read.name, read.command, read.how) == (name, "undo", how)
    for ours, theirs in zip(read.examples, gesture.examples, strict=True):
        assert np.allclose(ours, theirs, atol=1e-4)


def test_raising_and_lowering_the_hand_are_left_out():
    wrist_m = sample_of(take("swipe", 0), "swipe").frames[:, 0]
    across_m, upward_m, _ = np.ptp(wrist_m, axis=0)
    assert across_m > 0.12
    assert upward_m < 0.03


def test_a_cameras_stream_is_split_where_the_hand_leaves():
    stream = glimpses(Actor(0).draw("caret").hold("MR"))
    assert [len(sample_of(each, "take").frames) > 1 for each in takes(stream)] == [True, False]


def test_frozen_empty_one_frame_and_nan_takes_get_a_clear_answer():
    footage = take("caret", 0)
    frame, pose, (hand,) = footage[60]
    frozen = [Glimpse(replace(frame, time_s=i / 30), pose, (hand,)) for i in range(30)]
    for motionless in (frozen, frozen[:1]):
        assert len(sample_of(motionless, "clip").frames) == 1
        with pytest.raises(InputError, match="does not move"):
            sample_of(motionless, "clip", Expected(still=False))
    broken = replace(hand, joints_in_world_m=np.full((21, 3), np.nan))
    for handless in ([], footage[:3], [Glimpse(frame, pose, (broken,))]):
        with pytest.raises(InputError, match="no hand"):
            sample_of(handless, "clip")
    with pytest.raises(InputError, match="two hands"):
        sample_of(footage, "clip", Expected(hands=2))


def _with_joints(change):
    def damage(document):
        document["examples"][0]["joints_m"] = change(document["examples"][0]["joints_m"])

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda document: document.update(version=2), "newer Handspace"),
        (lambda document: document.update(format="scene"), "not a gesture"),
        (lambda document: document.update(name="../up"), "will not do as a name"),
        (lambda document: document.update(command=3), "damaged"),
        (lambda document: document.update(examples=[]), "0 examples"),
        (lambda document: document.pop("name"), "'name' is missing"),
        (_with_joints(lambda frames: []), "empty"),
        (_with_joints(lambda frames: frames[:1]), "whether they move"),
        (_with_joints(lambda frames: frames[:1] * 9), "frozen"),
        (_with_joints(lambda frames: frames * 20), "longer than"),
        (_with_joints(lambda frames: [frame[:20] for frame in frames]), "21 points"),
        (_with_joints(lambda frames: [*frames, [[np.nan] * 3] * 21]), "NaN"),
        (_with_joints(lambda frames: (np.array(frames) * 0).tolist()), "size"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(damage, message, tmp_path):
    write_gesture(path := tmp_path / "caret.json", taught("caret"))
    damage(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        read_gesture(path)


def test_a_file_of_version_1_opens(tmp_path):
    joints = [[0.02 * (i // 4), -0.03 * (i % 4), 0.4] for i in range(21)]
    text = (
        '{"format": "handspace taught gesture", "version": 1, "name": "flat",\r\n'
        '"command": "Select next", '
        f'"examples": [{{"sides": ["left"], "joints_m": [{joints}]}}]}}'
    )
    (tmp_path / "flat.JSON").write_text(text, encoding="utf-8-sig")
    assert [(g.name, g.command, g.still) for g in read_taught(tmp_path)] == [
        ("flat", "select_next", True)
    ]


@given(st.text(max_size=12))
def test_a_name_is_refused_or_is_safe_as_a_file_name(typed):
    try:
        name = clean_name(typed)
    except HandspaceError:
        return
    assert name == clean_name(name)
    assert not set(name) & set("/\\.: \0")
