from pathlib import Path

import numpy as np
import pytest
from evo.tools.file_interface import read_tum_trajectory_file
from hypothesis import given
from hypothesis import strategies as st

from handspace.dataset.associations import (
    FrameFiles,
    association_row,
    read_associations,
    read_tum_lists,
)
from handspace.dataset.calibration import read_calibration
from handspace.dataset.labels import FrameLabel, LabelSpan, label_row, label_spans, read_labels
from handspace.dataset.layout import Manifest, read_manifest
from handspace.dataset.rows import TextFile, read_rows
from handspace.dataset.splits import add_to_split, read_split, split_file
from handspace.dataset.trajectory import TrajectoryWriter, read_trajectory
from handspace.dataset.usage import StageUse, read_usage, usage_row
from handspace.errors import InputError
from samples import LENS, make_frames, text, write_sequence


def read_colour_list(file):
    return read_tum_lists(file, None)


SAMPLES = {
    read_colour_list: "0 rgb/0.png\n1 rgb/1.png\n",
    read_trajectory: "0 1 2 3 0 0 0 1\n1 1 2 3 0 0.6 0 0.8\n",
    read_associations: "0 rgb/0.png 0 depth/0.png\n1 rgb/1.png 1 depth/1.png\n",
    read_labels: "a 0 1 2 3 4 5\na 1 0 0 0 0 0\n",
    read_usage: "tracking 0.5 0.4\ngestures 0.5\n",
    read_manifest: Manifest(up_in_world=(0, 0, 1)).to_json(),
    read_calibration: f"{LENS}k1: 0.1\nresolution: [64, 48]\nCamera.bf: 4\n",
}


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
        (read_labels, "a #N/A 0 0 0 0 3", "'#N/A'"),
        (read_labels, "Summe 1.5 1 2 3 4 5", "total of those above"),
        (read_usage, "0.6 0.5", "expected a stage"),
        (read_colour_list, "2 r\ufffdal/2.png", "save it as UTF-8"),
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


@pytest.mark.parametrize("step", [1, -1, 7])
def test_real_durations_in_place_of_times_are_added_up(real_data, caplog, step):
    path = real_data / "formats" / "associations" / "nonmonotonic_realsense.txt"
    rows = path.read_text().splitlines()
    frames = read_associations(text("\n".join(rows[n * step % 193] for n in range(193))))
    assert [frame.colour for frame in frames] == [f"rgb/rgb{n:05}.png" for n in range(2, 195)]
    steps_s = np.diff([frame.time_s for frame in frames])
    assert steps_s == pytest.approx([float(row.split()[0]) for row in rows[1:]], abs=1e-8)
    assert 1 / np.median(steps_s) == pytest.approx(60, abs=2)
    assert "time since the frame before" in caplog.text


def test_a_clock_that_steps_back_is_refused_however_the_rows_lie():
    rows = [f"{time_s} rgb/{n}.png\n" for n, time_s in enumerate([5.0, 5.1, 5.2, 5.05, 5.15])]
    for order in (rows, rows[::-1]):
        with pytest.raises(InputError, match="time goes backwards"):
            read_colour_list(text("".join(order)))
    assert len(read_colour_list(text("".join(sorted(rows, key=lambda row: float(row[:4])))))) == 5


def test_every_real_file_has_a_test(real_data):
    source = "".join(
        Path(__file__).with_name(f"test_{name}.py").read_text()
        for name in ("text_formats", "documents")
    )
    for path in (real_data / "formats").glob("*/*"):
        assert path.parent.name == "trajectories" or path.stem in source


def as_lists(value):
    return (value.times_s.tolist(), value.poses.tolist()) if hasattr(value, "poses") else value


@pytest.mark.parametrize(
    ("parse", "header"),
    [
        (read_trajectory, "timestamp tx ty tz qx qy qz qw"),
        (read_associations, "rgb_time rgb_file depth_time depth_file"),
        (read_colour_list, "timestamp filename"),
        (read_labels, "sequence time x y width height class"),
    ],
)
@given(
    data=st.data(),
    gap=st.sampled_from([" ", "\t", "   ", ",", "; "]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " # note\n"]),
    title=st.sampled_from(["", "\ufeff", "Monday's take\n", "# 30 fps\n"]),
    case=st.sampled_from([str, str.upper]),
)
def test_a_table_that_went_through_a_spreadsheet_reads_the_same(
    parse, header, data, gap, end, title, case
):
    rows = [[*row.split(), "checked"] for row in SAMPLES[parse].splitlines()]
    names = [*case(header).split(), "note"]
    columns = data.draw(st.permutations(range(len(names))))
    rows = [names, *data.draw(st.permutations(rows * 2)), names]
    lines = [gap.join(row[column] for column in columns) for row in rows]
    content = title + end.join([*lines, gap.join(["Total", *"9" * (len(names) - 1)])])
    found = parse(TextFile.decode(Path(), content.encode()))
    assert as_lists(found) == as_lists(parse(text(SAMPLES[parse])))


@pytest.mark.parametrize(
    ("parse", "row"),
    [
        (read_trajectory, "#REF! 1 2 3 0 0 0 1"),
        (read_associations, "#N/A rgb/9.png #N/A depth/9.png"),
        (read_colour_list, ",rgb/9.png"),
        (read_usage, "tracking #DIV/0! 0.4"),
    ],
)
def test_a_first_row_with_a_lost_time_is_no_header_or_comment(parse, row):
    with pytest.raises(InputError, match=r"^file:1: "):
        parse(text(f"{row}\n{SAMPLES[parse]}"))


@pytest.mark.parametrize(
    ("parse", "rows"),
    [
        (read_trajectory, ["0 1 2 3 0 0 0 1", "0 1 2 4 0 0 0 1"]),
        (read_associations, ["0 rgb/0.png 0 depth/0.png", "0 rgb/0.png 0.01 depth/1.png"]),
        (read_labels, ["a 0 1 2 3 4 5", "a 0 20 1 5 2 5"]),
    ],
)
def test_which_of_two_rows_for_one_time_comes_first_does_not_matter(parse, rows):
    forward, backward = (as_lists(parse(text("\n".join(rows[::way])))) for way in (1, -1))
    assert forward == backward
    assert parse is not read_labels or forward == [FrameLabel(0, (1, 1, 24, 5), 5)]


def test_a_sequence_may_be_called_total():
    assert len(read_labels(text(SAMPLES[read_labels].replace("a", "total")))) == 2


@given(st.sets(st.integers(0, 2 * 10**15), min_size=1, max_size=6), st.data())
def test_frame_lists_and_usage_read_back(times_us, data):
    times_s = [time_us / 1e6 for time_us in sorted(times_us)]
    frames = [FrameFiles(t, f"rgb/{t:.6f}.png", f"depth/{t:.6f}.png") for t in times_s]
    rows = map(association_row, data.draw(st.permutations(frames)))
    assert read_associations(text("".join(rows))) == frames
    uses = [StageUse("render", time_s, tuple(times_s[:n])) for n, time_s in enumerate(times_s)]
    assert read_usage(text("".join(map(usage_row, uses)).upper()), order_matters=True) == uses


def test_usage_that_has_lost_its_order_is_not_replayed():
    file = text("tracking 0.2\ndropped 0.4\ndropped 0.3\ntracking 0.1\n")
    assert len(read_usage(file)) == 4
    with pytest.raises(InputError, match=":4: tracking goes back in time"):
        read_usage(file, order_matters=True)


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
        "My split\nSequence name, frames\nA/ 120 x\n# note\nb\nc 1\n"
        "D:\\data\\d.tgz,5\n./a\nTotal 125\n"
    )
    path = split_file(tmp_path, "train")
    assert read_split(path) == paths
    path.write_text("a\nmissing\n")
    with pytest.raises(InputError, match=r":2: .*missing"):
        read_split(path)
    path.write_text("sequence 1\na\n")
    with pytest.raises(InputError, match=":1: there is no sequence"):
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
