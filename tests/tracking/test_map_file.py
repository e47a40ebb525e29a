from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from handspace.errors import InputError
from handspace.frame import Frame
from handspace.tracking import map_file
from handspace.tracking.map_file import load_map, save_map
from handspace.tracking.slam import SlamTracker
from tracking.filming import CAMERA, follow, retimed, stroll, worst_error


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    tracker, path = SlamTracker(), tmp_path_factory.mktemp("map") / "room.map"
    follow(tracker, stroll())
    save_map(tracker.room, path)
    return path


def rewritten(saved, path, **changes):
    with np.load(saved) as arrays, path.open("wb") as file:
        np.savez(file, **{n: changes.get(n, lambda same: same)(arrays[n]) for n in arrays})
    return path


def test_another_camera_finds_itself_in_a_reopened_map(saved):
    camera = replace(CAMERA, width=300, cx=CAMERA.cx - 34).resized(600, 416)
    frames = retimed(
        replace(
            frame,
            camera=camera,
            rgb=cv2.resize(frame.rgb[:, 34:334] // 2, (600, 416)),
            depth_m=frame.depth_m[:, 34:334].repeat(2, axis=0).repeat(2, axis=1),
        )
        for frame in stroll()[:20:-2]
    )
    estimates = follow(SlamTracker(load_map(saved)), frames)
    assert worst_error(estimates, frames, first=stroll()[0])[0] < 0.03
    assert estimates[0].up_in_world is not None


def test_a_map_of_version_1_still_opens():
    room = load_map(Path(__file__).with_name("version_1.map"))
    key = room.keyframes[1]
    frame = Frame(0, 0.0, key.depth_camera, key.rgb, key.depth_m.clip(min=0))
    pose = SlamTracker(room).track(frame).world_from_camera
    assert pose == pytest.approx(key.world_from_camera, abs=0.01)


def test_saving_a_reopened_map_changes_nothing(saved, tmp_path):
    save_map(load_map(saved), tmp_path / "again.map")
    with np.load(saved) as first, np.load(tmp_path / "again.map") as second:
        assert first.files == second.files
        assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize("kept_share", [0, 0.01, 0.5, 0.999])
def test_a_cut_file_is_refused(saved, tmp_path, kept_share):
    whole, cut = saved.read_bytes(), tmp_path / "cut.map"
    cut.write_bytes(whole[: int(kept_share * len(whole))])
    with pytest.raises(InputError, match="damaged or is not a map"):
        load_map(cut)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cameras", lambda a: a * 2),
        ("world_from_camera", lambda a: a * np.nan),
        ("world_from_camera", lambda a: a * 2),
        ("link_ends", lambda a: a + 100),
        ("link_ends", lambda a: a * 0),
        ("link_information", lambda a: -a),
        ("depth_mm_1", lambda a: a[1:]),
        ("grey_0", lambda a: a.astype(object)),
    ],
)
def test_a_map_that_contradicts_itself_is_refused(saved, tmp_path, name, change):
    with pytest.raises(InputError, match="damaged or is not a map"):
        load_map(rewritten(saved, tmp_path / "bad.map", **{name: change}))


def test_a_later_version_and_an_oversized_map_are_named(saved, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="version 2; upgrade"):
        load_map(rewritten(saved, tmp_path / "new.map", handspace_map_version=lambda a: a + 1))
    monkeypatch.setattr(map_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        load_map(saved)
