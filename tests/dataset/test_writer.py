import json
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation

from handspace.dataset.pictures import decode_colour, decode_depth
from handspace.dataset.png import decode_png, encode_png
from handspace.errors import InputError
from handspace.frame import Frame
from handspace.geometry import Camera, make_pose
from handspace.sources.open import open_source, read_frame_labels
from samples import assert_same_frames, make_frames, read_frames, write_sequence

sides = st.integers(1, 9)
vectors = st.tuples(*[st.floats(-3, 3)] * 3)


@given(st.data(), sides, sides, st.sampled_from(["take", "take.tgz", "é 1.tar"]))
def test_what_is_written_is_read(data, width, height, name):
    camera = Camera(width, height, *data.draw(st.tuples(*[st.floats(1, 2000)] * 4)))
    times_us = data.draw(st.sets(st.integers(0, 2 * 10**15), min_size=1, max_size=3))
    frames = [
        Frame(
            0, time_us / 1e6, camera, data.draw(arrays(np.uint8, (height, width, 3))),
            data.draw(arrays(np.uint16, (height, width))).clip(max=65534) / np.float32(1000),
            world_from_camera=make_pose(
                Rotation.from_rotvec(data.draw(vectors)).as_matrix(), data.draw(vectors)
            ) if data.draw(st.booleans()) else None,
        )
        for time_us in sorted(times_us)
    ]  # fmt: skip
    gestures = [data.draw(st.integers(0, 40)) for _ in frames]
    with tempfile.TemporaryDirectory() as folder:
        path = write_sequence(Path(folder, name), frames, gestures)
        assert list(Path(folder).iterdir()) == [path]
        assert_same_frames(read_frames(path), frames)
        assert [label.gesture for label in read_frame_labels(open_source(path))] == gestures


@given(
    arrays(np.uint8, st.tuples(sides, sides, st.just(3)))
    | arrays(np.uint16, st.tuples(sides, sides))
)
def test_our_png_and_opencvs_agree(picture):
    theirs = picture[..., ::-1] if picture.ndim == 3 else picture
    decode = decode_colour if picture.ndim == 3 else decode_depth
    ours = np.frombuffer(encode_png(picture), np.uint8)
    np.testing.assert_array_equal(cv2.imdecode(ours, cv2.IMREAD_UNCHANGED), theirs)
    np.testing.assert_array_equal(
        decode(Path(), cv2.imencode(".png", theirs)[1].tobytes()), picture
    )


@given(
    arrays(np.uint8, st.tuples(sides, sides, st.just(3)), fill=st.nothing())
    | arrays(np.uint16, st.tuples(sides, sides), fill=st.nothing()),
    st.sampled_from(["NONE", "SUB", "UP", "AVG", "PAETH"]),
)
def test_every_png_filter_is_undone(picture, name):
    theirs = picture[..., ::-1] if picture.ndim == 3 else picture
    choice = [cv2.IMWRITE_PNG_FILTER, getattr(cv2, f"IMWRITE_PNG_FILTER_{name}")]
    np.testing.assert_array_equal(
        decode_png(cv2.imencode(".png", theirs, choice)[1].tobytes()), picture
    )


@given(st.integers(0, 400), st.integers(1, 255))
def test_a_damaged_png_is_never_a_wrong_picture(place, change):
    picture = make_frames(1)[0].rgb[:10, :10]
    content = bytearray(encode_png(picture))
    content[place % len(content)] ^= change
    try:
        decoded = decode_colour(Path(), bytes(content))
    except InputError:
        return
    np.testing.assert_array_equal(decoded, picture)


@pytest.mark.parametrize(("scale", "far_m"), [(1000, 14), (5000, 0)])
def test_depth_survives_within_a_step_and_never_wraps(tmp_path, scale, far_m):
    frames = make_frames(1)
    frames[0].depth_m[0, :9] = 0.15, 1.2344, 14, np.nan, np.inf, -np.inf, -1, 65.535, 1e30
    path = write_sequence(tmp_path / "take", frames, depth_units_per_metre=scale)
    expected = [0.15, 1.2344, far_m, 0, 0, 0, 0, 0, 0]
    assert read_frames(path)[0].depth_m[0, :9] == pytest.approx(expected, abs=0.5 / scale)
    stored = cv2.imread(str(path / "depth" / "0.000000.png"), cv2.IMREAD_UNCHANGED)
    assert not stored[0, 3:9].any()


def test_the_layout_is_voedh(tmp_path):
    path = write_sequence(tmp_path / "take 1", make_frames(2), [0, 9])
    rows = np.loadtxt(path / "associations.txt", dtype=str)
    assert rows[1].tolist() == ["0.033333", "rgb/0.033333.png", "0.033333", "depth/0.033333.png"]
    assert all((path / name).is_file() for name in rows[:, 1::2].flat)
    labels = "take_1 0.000000 0 0 0 0 0\ntake_1 0.033333 1 2 3 4 9\n"
    assert (path / "gestureinforamtion.txt").read_text() == labels
    assert json.loads((path / "handspace.json").read_text()) == {
        "version": 1, "label_origin": "simulated", "up_in_world": [0, -1, 0], "has_depth": True,
        "faces_user": False, "complete": True,
    }  # fmt: skip


def test_the_calibration_has_orb_slams_keys_and_types(tmp_path):
    path = write_sequence(tmp_path / "take", make_frames(1, Camera(64, 48, 700, 700, 32, 24)))
    settings = cv2.FileStorage(str(path / "calibration.yaml"), cv2.FILE_STORAGE_READ)
    reals = {"Camera.bf": 44.1, "Camera.fx": 700, "Camera1.fx": 700, "Camera1.k1": 0,
             "Stereo.b": 0.063, "DepthMapFactor": 1000, "RGBD.DepthMapFactor": 1000}  # fmt: skip
    assert {k: n.real() for k in reals if (n := settings.getNode(k)).isReal()} == reals
    assert all(settings.getNode(f"Camera.{key}").isInt() for key in ("width", "height", "fps"))
    assert settings.getNode("File.version").string() == "1.0"


def test_a_webcams_frames_stay_a_webcams(tmp_path):
    bare = {"depth_m": None, "world_from_camera": None, "up_in_world": None, "faces_user": True}
    frames = [replace(frame, **bare) for frame in make_frames()]
    assert_same_frames(found := read_frames(write_sequence(tmp_path / "take", frames)), frames)
    assert found[0].faces_user


@pytest.mark.parametrize("name", ["take", "take.tgz"])
def test_a_sequence_is_replaced_only_by_force(tmp_path, name):
    path = write_sequence(tmp_path / name)
    with pytest.raises(InputError, match="already exists"):
        write_sequence(path, make_frames(2))
    assert len(read_frames(path)) == 5
    assert len(read_frames(write_sequence(path, make_frames(2), force=True))) == 2


def test_force_does_not_delete_a_folder_of_other_things(tmp_path):
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(InputError, match="already exists"):
        write_sequence(tmp_path, force=True)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
