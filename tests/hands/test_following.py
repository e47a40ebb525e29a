from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from handspace.frame import Frame
from handspace.geometry import Camera
from handspace.hands.choose import make_finder
from handspace.hands.hand import Side
from handspace.hands.sighting import Identities, separation
from handspace.sources.open import open_source

FINDERS = pytest.mark.parametrize("name", ["handspace", "mediapipe"])


@pytest.fixture(scope="module")
def stroke(real_data):
    return list(open_source(real_data / "videos/strokes/right_01.mp4"))


def follow(frames, name="handspace"):
    with closing(make_finder(name)) as finder:
        return [finder.find(frame) for frame in frames]


def showing(frame, rgb):
    return replace(frame, rgb=rgb, camera=Camera.from_fov(rgb.shape[1], rgb.shape[0], 69))


def test_landmarks_agree_with_mediapipe_and_the_hand_keeps_its_identity(stroke):
    ours, theirs = follow(stroke[20:60]), follow(stroke[20:60], "mediapipe")
    pairs = [(a.reading.pixels, b.reading.pixels) for (a,), (b,) in zip(ours, theirs, strict=True)]
    assert np.mean([separation(*pair) for pair in pairs]) < 0.06
    assert {(hand.track_id, hand.side) for (hand,) in ours} == {(1, Side.RIGHT)}


@FINDERS
def test_a_mirror_image_is_a_left_hand_unless_the_camera_faces_the_user(stroke, name):
    mirrored = replace(stroke[40], rgb=stroke[40].rgb[:, ::-1].copy())
    frames = [stroke[40], mirrored, replace(mirrored, faces_user=True)]
    sides = [follow([frame], name)[0][0].side for frame in frames]
    assert sides == [Side.RIGHT, Side.LEFT, Side.RIGHT]


@FINDERS
def test_strided_pictures_read_like_packed_ones(stroke, name):
    frame = stroke[40]
    wide = np.zeros((480, 1280, 4), np.uint8)
    wide[:, :640, :3] = frame.rgb
    ((packed,),), ((strided,),) = (
        follow([showing(frame, rgb)], name) for rgb in (frame.rgb, wide[:, :640, :3])
    )
    np.testing.assert_allclose(strided.reading.pixels, packed.reading.pixels, atol=1e-3)


@FINDERS
def test_times_may_repeat_or_go_back(stroke, name):
    frames = [replace(stroke[40], time_s=t) for t in (5.0, 5.0, 5.0004, 0.0, 0.03)]
    assert all(len(hands) == 1 for hands in follow(frames, name))


def test_a_second_hand_is_found_within_150_ms_and_the_first_keeps_its_id(stroke):
    def pair(frame):
        second = frame.rgb[:, ::-1] if frame.index >= 31 else np.zeros_like(frame.rgb)
        return showing(frame, np.hstack([second, frame.rgb]))

    found = follow(map(pair, stroke[20:45]))
    for hands in found[11 + 4 :]:
        assert [(hand.track_id, hand.side) for hand in hands] == [(1, Side.RIGHT), (2, Side.LEFT)]


def test_a_hand_that_leaves_is_dropped_at_once(stroke):
    wall = [replace(frame, rgb=np.full_like(frame.rgb, 200)) for frame in stroke[10:13]]
    assert [len(hands) for hands in follow(stroke[:10] + wall)] == [1] * 10 + [0] * 3


def test_swapped_results_and_one_wrong_label_change_no_identity(stroke):
    frame = showing(stroke[40], np.hstack([stroke[40].rgb[:, ::-1], stroke[40].rgb]))
    readings = [hand.reading for hand in follow([frame])[0]]
    identities = Identities()
    for jitter in (0.001, 0.002, 0.003):
        before = identities.assign(
            [replace(r, rightness=abs(r.rightness - jitter)) for r in readings], frame
        )
    wrong = replace(readings[0], rightness=1 - readings[0].rightness)
    after = identities.assign([readings[1], wrong], frame)
    assert len(after) == 2
    for old, new in zip(before, after, strict=True):
        assert (new.track_id, new.side) == (old.track_id, old.side)
        np.testing.assert_array_equal(new.reading.pixels, old.reading.pixels)


@pytest.mark.parametrize("clip", ["carret_16", "tick_02"])
def test_hands_on_strong_patterns_are_followed(real_data, clip):
    found = follow(islice(open_source(real_data / f"videos/hard_to_find/{clip}.mp4"), 60))
    assert np.mean([len(hands) == 1 for hands in found]) >= 0.7


@pytest.mark.parametrize("sequence", ["tum_fr1_rpy_a", "hololens_walk"])
def test_no_hand_is_invented_in_an_empty_room(real_data, sequence):
    assert not any(follow(islice(open_source(real_data / "rgbd" / sequence), 150)))


@pytest.mark.parametrize("size", [(1, 1), (3, 500), (500, 3), (97, 61)])
def test_any_size_of_picture_is_taken(size):
    rgb = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    camera = Camera.from_fov(size[1], size[0], 69)
    assert not any(follow(Frame(i, i / 10, camera, rgb) for i in range(4)))
