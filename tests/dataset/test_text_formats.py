from pathlib import Path

import numpy as np
import pytest
from evo.tools.file_interface import read_tum_trajectory_file
from hypothesis import given
from hypothesis import strategies as st

from handspace.dataset.associations import read_associations
from handspace.dataset.calibration import calibration_yaml, read_calibration
from handspace.dataset.labels import FrameLabel, LabelSpan, label_row, label_spans, read_labels
from handspace.dataset.layout import Manifest, read_manifest
from handspace.dataset.rows import TextFile, read_rows
from handspace.dataset.splits import add_to_split, read_split, split_file
from handspace.dataset.trajectory import TrajectoryWriter, read_trajectory
from handspace.dataset.usage import read_usage
from handspace.errors import InputError
from samples import CAMERA, make_frames, write_sequence

LENS = "fx: 70\nfy: 71\ncx: 30.5\ncy: 24.25\n"
SAMPLES = {
    read_trajectory: "0 1 2 3 0 0 0 1\n1 1 2 3 0 0.6 0 0.8\n",
    read_associations: "0 rgb/0.png 0 depth/0.png\n1 rgb/1.png 1 depth/1.png\n",
    read_labels: "a 0 1 2 3 4 5\na 1 0 0 0 0 0\n",
    read_usage: "hands 0.5 0.4\n",
    read_manifest: Manifest(up_in_world=(0, 0, 1)).to_json(),
    read_calibration: f"{LENS}k1: 0.1\nresolution: [64, 48]\nCamera.bf: 4\n",
}


def text(content):
    return TextFile(Path("file"), content)


@pytest.mark.parametrize("parse", SAMPLES)
@given(data=st.data())
def test_a_mangled_file_is_read_or_refused_in_one_line(parse, data):
    content = SAMPLES[parse]
    parse(text(content))
    pieces = st.sampled_from([*' \n\t,;#"-.:[]{}&*!%09é', "nan", "1e999", "null", ""]) | st.text(
        max_size=2
    )
    for _ in range(data.draw(st.integers(1, 4))):
        place = data.draw(st.integers(0, len(content)))
        content = (
            content[:place] + data.draw(pieces) + content[place + data.draw(st.integers(0, 3)) :]
        )
    try:
        parse(text(content))
    except InputError as error:
        assert str(error).startswith("file")
        assert len(str(error).splitlines()) == 1


@given(
    rows=st.lists(
        st.lists(st.from_regex(r"[a-z0-9./_é-]+", fullmatch=True), min_size=1), max_size=5
    ),
    gap=st.sampled_from([" ", "\t", "  ", ",", "; "]),
    end=st.sampled_from(["\n", "\r\n", " \n\n", " # note\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_rows_do_not_depend_on_how_they_were_saved(rows, gap, end, encoding):
    content = "".join(gap.join(row) + end for row in rows).encode(encoding)
    assert [list(row.fields) for row in read_rows(TextFile.decode(Path(), content))] == rows


@pytest.mark.parametrize(
    ("parse", "row", "message"),
    [
        (read_trajectory, "2 1 0 0 0 0 1 0 0 0 0 1 0", "expected 8 fields"),
        (read_trajectory, "2 1 2 3 0.1 0.2 0.3", "expected 8 fields"),
        (read_trajectory, "2 0 0 0 1 4 5 6", "unit quaternion"),
        (read_trajectory, "2 nan 2 3 0 0 0 1", "finite"),
        (read_trajectory, "2 1,5 2 3 0 0 0 1", "decimal point"),
        (read_trajectory, "1403636579763555584 1 2 3 0 0 0 1", "seconds"),
        (read_associations, "2 1 2 3 0 0 0 1 2 depth/2.png 2 rgb/2.png", "time rgb-file time"),
        (read_associations, "rgb/2.png depth/2.png", "time rgb-file time"),
        (read_associations, "1 rgb/0b.png 1 depth/0b.png", "two pictures"),
        (read_associations, "0.5 rgb/2.png 0.5 depth/2.png", "ambiguous"),
        (read_labels, "2 1 2 3 4 5", "expected 7 fields"),
        (read_labels, "a 2.0 1 2 3 4 5 6", "expected 7 fields"),
        (read_labels, "a 2 1 2 3 4 fist", "number"),
        (read_labels, "a 2 1 2 3 4 1.5", "whole number"),
        (read_labels, "a 1 0 0 0 0 3", "another class"),
    ],
)
def test_a_row_that_cannot_be_read_is_refused_by_line(parse, row, message):
    with pytest.raises(InputError, match=f"^file:3: .*{message}"):
        parse(text(SAMPLES[parse] + row))


@pytest.mark.parametrize("parse", [read_trajectory, read_labels])
def test_a_file_of_words_is_not_an_empty_table(parse):
    with pytest.raises(InputError, match="numbers"):
        parse(text("<html>\nnot found\n</html>\n"))


def test_utf_16_is_named():
    with pytest.raises(InputError, match="save it as UTF-8"):
        TextFile.decode(Path(), "0 1".encode("utf-16"))


@pytest.mark.parametrize("header", ["Time,X,Y,Z,QW,QX,QY,QZ", "# t [s] tx ty tz q_w q_x q_y q_z"])
def test_a_header_says_where_the_columns_are(header):
    trajectory = read_trajectory(text(f"{header}\n0,1,2,3,0.8,0,0.6,0\n"))
    assert trajectory.quaternions_xyzw.tolist() == [[0, 0.6, 0, 0.8]]


def test_evo_loads_a_trajectory_with_a_loss_in_it(tmp_path):
    poses = [frame.world_from_camera for frame in make_frames(2)]
    with TrajectoryWriter(path := tmp_path / "trajectory.txt") as writer:
        for time_s, pose in enumerate([poses[0], None, np.full((4, 4), np.nan), poses[1]]):
            writer.write(time_s, pose)
    theirs, ours = read_tum_trajectory_file(path), read_trajectory(path)
    assert theirs.timestamps.tolist() == ours.times_s.tolist() == [0, 3]
    np.testing.assert_allclose(theirs.poses_se3, poses, atol=1e-8)
    np.testing.assert_allclose(ours.poses, poses, atol=1e-8)


def test_real_trajectories_read_as_in_evo(real_data):
    paths = list((real_data / "formats" / "trajectories").iterdir())
    assert len(paths) == 3
    for path in paths:
        expected = read_tum_trajectory_file(path).poses_se3
        np.testing.assert_allclose(read_trajectory(path).poses, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "start_s"),
    [
        ("depthfirst_custom", 1628069033.660061),
        ("livox", 1612859922.019447),
        ("rgbfirst_fr1_xyz", 1305031102.175304),
    ],
)
def test_real_associations_use_the_colour_clock(real_data, name, start_s):
    frames = read_associations(
        TextFile.read(real_data / "formats" / "associations" / f"{name}.txt")
    )
    assert (len(frames), frames[0].time_s) == (200, start_s)
    assert all(f.colour.startswith("rgb/") and f.depth.startswith("depth/") for f in frames)


def test_real_durations_in_place_of_times_are_not_sorted_into_nonsense(real_data):
    file = TextFile.read(real_data / "formats" / "associations" / "nonmonotonic_realsense.txt")
    with pytest.raises(InputError, match=":4: time goes backwards"):
        read_associations(file)


@pytest.mark.parametrize(
    ("name", "fx", "cy", "width", "k1", "scale"),
    [
        ("orbslam2_TUM1", 517.306408, 255.313989, 640, 0.262383, 5000),
        ("orbslam3_D435i", 617.201, 242.462, 640, 0, 1000),
        ("ros_camera_info_d435i", 391.351109, 244.176384, 640, 0.00983, None),
        ("opencv_zedmini_vins_cam_l", 350.67106, 193.25709, 672, 0.00814778, None),
        ("kalibr_zedmini_camchain", 350.671064, 193.257091, 672, 0.00814778, None),
    ],
)
@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        lambda t: t.replace("\n", "\r"),
        lambda t: "\ufeff" + t.replace("\n", "\r\n"),
        lambda t: t.replace(": ", ":\t "),
    ],
)
def test_real_calibrations(real_data, name, fx, cy, width, k1, scale, change):
    content = change((real_data / "formats" / "calibration" / f"{name}.yaml").read_text())
    found = read_calibration(TextFile.decode(Path(), content.encode()))
    values = found.fx, found.cy, found.size[0], (*found.distortion, 0)[0]
    assert values == pytest.approx((fx, cy, width, k1))
    assert found.depth_units_per_metre == scale


def test_opencvs_own_matrices_are_read():
    found = read_calibration(
        text(
            "%YAML:1.0\n---\ncamera_matrix: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: d\n"
            "  data: [ 7.0e+01, 0., 30.5, 0., 71., 24.25,\n    0., 0., 1. ]\n"
            "dist_coeffs: [[1e-1, 0, 0, 0, 0]]\n"
        )
    )
    assert (found.camera(64, 48), found.distortion) == (CAMERA, (0.1, 0, 0, 0, 0))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no Camera.fx"),
        (LENS.replace("30.5", "30,5"), ":3: expected a number"),
        (LENS + "fx: 80\n", ":5: .*more than one value"),
        (LENS.replace("70", "0"), "positive"),
        (LENS + "camera_model: omni\n", "not supported"),
        (LENS + "a: [1\n", "not valid YAML"),
        ("fx: !!python/object/apply:math.sqrt [x]\n", "expected a number"),
        ("a: " + "[" * 100_000, "limit"),
        ("a: &a [*a]", "limit"),
        (
            "k0: &k0 [1]\n"
            + "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 20}]\n" for n in range(9)),
            "limit",
        ),
        ("#" * 300_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_calibration_names_the_fault(content, message):
    with pytest.raises(InputError, match=message):
        read_calibration(text(content))


def test_our_calibration_reads_back():
    found = read_calibration(text(calibration_yaml(CAMERA, 29.97, 1000, 0.063)))
    assert (found.camera(64, 48), found.distortion, found.fps) == (CAMERA, (), 30)


def test_a_manifest_may_gain_keys_but_not_a_version():
    assert read_manifest(text('{"version": 1, "later": 5}')) == Manifest()
    with pytest.raises(InputError, match="upgrade"):
        read_manifest(text('{"version": 2}'))


@given(classes=st.lists(st.integers(0, 3), max_size=30), name=st.text(max_size=8))
def test_spans_cover_exactly_the_labelled_frames(classes, name):
    labels = [FrameLabel(n / 4, (1, 2, 3, 4) if c else None, c) for n, c in enumerate(classes)]
    assert read_labels(text("".join(label_row(name, label) for label in labels))) == labels
    spans = label_spans(labels)
    for label in labels:
        covering = [s.gesture for s in spans if s.start_s <= label.time_s <= s.end_s]
        assert covering == [label.gesture] * (label.gesture > 0)


def test_a_hole_in_the_labels_ends_a_span():
    labels = [FrameLabel(time_s, None, 3) for time_s in (0, 0.1, 0.2, 5, 5.1)]
    assert label_spans(labels) == [LabelSpan(3, 0, 0.2), LabelSpan(3, 5, 5.1)]


def test_no_label_is_lost_for_its_name_or_an_extra_column():
    named = "take 1 0.5 0 0 0 0 1\ntake_1 0.6 0 0 0 0 2\n"
    wider = "name,time,x,y,w,h,score,class\na,0.5,0,0,0,0,9,1\na,0.6,0,0,0,0,9,2\n"
    expected = [FrameLabel(0.5, None, 1), FrameLabel(0.6, None, 2)]
    assert read_labels(text(named)) == read_labels(text(wider)) == expected


def test_a_split_file_as_people_write_it(tmp_path):
    paths = [write_sequence(tmp_path / name, make_frames(1)) for name in ("a", "b.tgz", "c 1", "d")]
    (tmp_path / "Train_HandGesture.txt").write_text(
        "sequence frames\nA/ 120 x\n# note\nb\nc 1\nD:\\data\\d.tgz,5\n./a\n"
    )
    path = split_file(tmp_path, "train")
    assert read_split(path) == paths
    path.write_text("a\nmissing\n")
    with pytest.raises(InputError, match=r":2: .*missing"):
        read_split(path)


def test_a_sequence_joins_one_split_once(tmp_path):
    first, second = (write_sequence(tmp_path / name, make_frames(1)) for name in ("a", "b, #2.tgz"))
    split_file(tmp_path, "train").write_text("a")
    for path in (first, second, second):
        add_to_split(path, "train")
    assert read_split(split_file(tmp_path, "train")) == [first, second]
    assert len(split_file(tmp_path, "train").read_text().splitlines()) == 2
    with pytest.raises(InputError, match="already lists"):
        add_to_split(first, "test")
