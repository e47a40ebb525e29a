import io
import json
import shutil
import tarfile
import tempfile
import tracemalloc
from dataclasses import replace

import cv2
import numpy as np
import pytest

from handspace.dataset.labels import LabelSpan
from handspace.errors import InputError
from handspace.geometry import Camera
from handspace.sources.open import SourceOptions, open_source, read_label_spans
from samples import assert_same_frames, make_frames, read_frames, write_sequence

LENS = "Camera.fx: 70\nCamera.fy: 71\nCamera.cx: 30.5\nCamera.cy: 24.25\n"


@pytest.fixture
def take(tmp_path):
    """As another program would have written it."""
    path = write_sequence(tmp_path / "Zoë's take 1", gestures=[0, 7, 7, 0, 22])
    (path / "handspace.json").unlink()
    return path


def edit(path, change):
    path.write_bytes(change(path.read_text()).encode())


def set_depth(take, picture):
    for path in (take / "depth").iterdir():
        cv2.imwrite(str(path), picture)


def each_row(change):
    return lambda text: "".join(
        " ".join(change(row.split())) + "\n" for row in text.splitlines() if row[0] != "#"
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "   ").replace("\n", "  \n\n "),
        lambda text: text.replace(" ", ","),
        lambda text: text.replace(" ", "; "),
        lambda text: "# made on day 2\n" + text.replace("\n", " # ok\n"),
        lambda text: "My recording\nfirst second third\n" + text,
        lambda text: "\n".join(reversed(text.splitlines())),
        lambda text: text + text,
        lambda text: text.replace("/", "\\"),
        str.upper,
        each_row(lambda fields: [f'"{field}"' for field in fields]),
    ],
)
def test_text_as_people_save_it_reads_the_same(take, change):
    for path in take.glob("*.txt"):
        edit(path, change)
    assert_same_frames(read_frames(take), make_frames())
    spans = [LabelSpan(7, 0.033333, 0.066667), LabelSpan(22, 0.133333, 0.133333)]
    assert read_label_spans(open_source(take)) == spans


def test_names_in_another_case_or_spelling_are_found(take):
    (take / "gestureinforamtion.txt").rename(take / "gestureinformation.txt")
    for path in list(take.iterdir()):
        path.rename(take / path.name.title())
    assert_same_frames(read_frames(take), make_frames())
    assert len(read_label_spans(open_source(take))) == 2


@pytest.mark.parametrize("names", [("rgb", "depth"), ("a", "b"), ("left eye", "réal z")])
@pytest.mark.parametrize("depth_first", [False, True])
def test_colour_and_depth_come_in_either_order_under_any_name(take, names, depth_first):
    if depth_first:
        edit(take / "associations.txt", each_row(lambda fields: fields[2:] + fields[:2]))
    for old, new in zip(("rgb", "depth"), names, strict=True):
        (take / old).rename(take / new)
        edit(take / "associations.txt", lambda text: text.replace(old, new))  # noqa: B023
    assert_same_frames(read_frames(take), make_frames())


@pytest.mark.parametrize("top", [".", "take", "data/take"])
def test_an_archive_opens_with_or_without_a_top_folder(take, tmp_path, top, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with tarfile.open(tmp_path / "a.TAR.GZ", "w:gz") as archive:
        archive.add(take, top)
    source = open_source(tmp_path / "a.TAR.GZ")
    assert_same_frames(list(source), make_frames())
    assert list(scratch.iterdir()) == []
    source.close()


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:xz"])
@pytest.mark.parametrize("name", ["a.tgz", "a.tar"])
def test_an_archive_that_a_browser_unpacked_or_a_mac_littered_opens(take, tmp_path, mode, name):
    with tarfile.open(tmp_path / name, mode) as archive:
        archive.addfile(tarfile.TarInfo("._take"))
        archive.addfile(tarfile.TarInfo("take/._associations.txt"))
        archive.add(take, "take")
    assert_same_frames(read_frames(tmp_path / name), make_frames())


@pytest.mark.parametrize("scale", [0.25, 0.5, 1.5, 2])
def test_depth_of_another_size_keeps_its_edges_in_place_and_invents_none(take, scale):
    def steps(scale):
        depth = np.full((round(48 * scale), round(64 * scale)), 1000, np.uint16)
        depth[round(12 * scale) :, round(40 * scale) :] = 3000
        return depth

    set_depth(take, steps(scale))
    np.testing.assert_array_equal(read_frames(take)[0].depth_m, steps(1) / 1000)


def test_an_archive_writes_nothing_and_follows_no_link(take, tmp_path):
    outside = shutil.move(take / "rgb" / "0.000000.png", tmp_path / "outside.png")
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        archive.add(take, ".")
        link = tarfile.TarInfo("rgb/0.000000.png")
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(str(tmp_path / "escaped")), io.BytesIO())
    before = set(tmp_path.rglob("*"))
    assert_same_frames(read_frames(tmp_path / "a.tgz"), make_frames()[1:])
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[: len(b) // 2],
        lambda b: b[:-4],
        lambda b: b[:9000] + b"??" + b[9002:],
        lambda b: b"",
    ],
)
def test_a_damaged_archive_is_refused(tmp_path, damage):
    path = write_sequence(tmp_path / "a.tgz")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="cut short, damaged"):
        open_source(path)


@pytest.mark.parametrize(
    ("kind", "message"), [(tarfile.REGTYPE, "limit"), (tarfile.XHDTYPE, "damaged")]
)
def test_an_archive_past_the_limit_is_refused_from_its_header(tmp_path, kind, message):
    entry = tarfile.TarInfo("huge")
    entry.size, entry.type = 4 << 30, kind
    (tmp_path / "a.tar").write_bytes(entry.tobuf())
    with pytest.raises(InputError, match=message):
        open_source(tmp_path / "a.tar")


def test_a_data_set_is_not_taken_for_a_sequence(take, tmp_path):
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as archive:
        archive.add(take, "one")
        archive.add(take, "two")
    with pytest.raises(InputError, match="holds 2 sequences"):
        open_source(tmp_path / "all.tgz")
    with pytest.raises(InputError, match="name one, such as"):
        open_source(tmp_path)


@pytest.mark.parametrize("name", ["take", "take.tgz"])
def test_memory_does_not_hold_the_pictures(tmp_path, name):
    frames = make_frames(100, Camera(160, 120, 100, 100, 80, 60))
    path = write_sequence(tmp_path / name, frames)
    tracemalloc.start()
    assert sum(1 for _ in open_source(path)) == 100
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sum(frame.rgb.nbytes for frame in frames) / 3


@pytest.mark.parametrize("damage", [None, b"", 200])
@pytest.mark.parametrize("name", ["rgb/0.000000.png", "depth/0.066667.png"])
def test_an_unreadable_frame_is_skipped_and_counted(take, capfd, name, damage):
    if damage is None:
        (take / name).unlink()
    else:
        (take / name).write_bytes(damage and (take / name).read_bytes()[:60])
    source = open_source(take)
    assert (len(list(source)), source.skipped_frames) == (4, 1)
    assert capfd.readouterr().err == ""


def test_a_sequence_with_no_pictures_is_refused(take):
    shutil.rmtree(take / "depth")
    with pytest.raises(InputError, match=r"depth/0\.000000\.png: no such file"):
        open_source(take)


@pytest.mark.parametrize("scale", [1000, 5000])
def test_a_wall_at_a_metre_reads_as_a_metre(take, scale):
    wall = np.full((24, 32), scale, np.uint16)
    wall[0, :2] = 0, 65535
    set_depth(take, wall)
    (take / "calibration.yaml").write_text(LENS)
    with pytest.raises(InputError, match="--depth-scale"):
        open_source(take)
    given = read_frames(take, depth_scale=scale)[0].depth_m
    (take / "calibration.yaml").write_text(f"{LENS}DepthMapFactor: {scale}")
    np.testing.assert_array_equal(read_frames(take)[0].depth_m, given)
    assert given.shape == (48, 64)
    assert given[1, :6].tolist() == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("shape", [(48, 64), (48, 64, 3)])
def test_8_bit_depth_is_metres_only_with_a_scale(take, caplog, shape):
    set_depth(take, np.full(shape, 100, np.uint8))
    frame = read_frames(take)[0]
    assert frame.depth_m is None
    assert (frame.relative_depth == 100).all()
    assert "--depth-scale" in caplog.text
    assert (read_frames(take, depth_scale=50)[0].depth_m == 2).all()


def test_intrinsics_are_never_guessed(take, tmp_path):
    edit(take / "calibration.yaml", lambda text: text.replace("width: 64", "width: 128"))
    with pytest.raises(InputError, match="128x48 pictures, but these are 64x48"):
        open_source(take)
    (tmp_path / "lens.yaml").write_text(LENS)
    assert_same_frames(read_frames(take, calibration=tmp_path / "lens.yaml"), make_frames())
    (take / "calibration.yaml").unlink()
    with pytest.raises(InputError, match="--calibration"):
        open_source(take)


@pytest.mark.parametrize("model", ["radtan", "equidistant"])
def test_distortion_is_taken_out_of_colour_and_depth(tmp_path, model):
    camera, distortion = (
        Camera(320, 240, 200.0, 200.0, 150, 125),
        np.array([-0.2, 0.05, 0.001, 0.002]),
    )
    point = np.array([[[0.6, 0.4, 1.0]]])
    project = cv2.projectPoints if model == "radtan" else cv2.fisheye.projectPoints
    pixel = project(point, np.zeros(3), np.zeros(3), camera.matrix, distortion)[0].ravel()
    (frame,) = make_frames(1, camera)
    spot = np.hypot(*(np.indices((240, 320)) - pixel[::-1, None, None])) < 5
    frame.rgb[:], frame.depth_m[:] = 255 * spot[..., None], spot
    path = write_sequence(tmp_path / "take", [frame])
    (path / "calibration.yaml").write_text(
        f"cam0:\n  intrinsics: [200, 200, 150, 125]\n  distortion_model: {model}\n"
        f"  distortion_coeffs: {distortion.tolist()}\n"
    )
    (read,) = read_frames(path, depth_scale=1000)
    for found in (read.rgb[..., 0] > 127, read.depth_m == 1):
        assert np.argwhere(found).mean(axis=0) == pytest.approx([205, 270], abs=0.5)


def test_a_plain_tum_folder_opens(tmp_path):
    frames = make_frames(3, Camera(640, 480, 535.4, 539.2, 320.1, 247.6))
    path = write_sequence(tmp_path / "rgbd_dataset_freiburg3_x", frames, depth_units_per_metre=5000)
    for name in ("associations.txt", "calibration.yaml", "handspace.json"):
        (path / name).unlink()
    (path / "rgb.txt").write_text("".join(f"{f.time_s} rgb/{f.time_s:.6f}.png\n" for f in frames))
    (path / "depth.txt").write_text("0.004 depth/0.000000.png\n0.07 depth/0.066667.png\n")
    assert_same_frames(found := read_frames(path), frames[::2])
    assert found[0].up_in_world.tolist() == [0, 0, 1]


def test_poses_are_interpolated_but_not_across_gaps(take):
    times_s = (-0.01, 0.01, 0.03, 0.05, 0.5, 0.52)
    rows = (f"{t} {t} 0 0 0 0 {np.sin(t / 2)} {np.cos(t / 2)}\n" for t in times_s)
    (take / "groundtruth.txt").write_text("".join(rows))
    frames = read_frames(take)
    assert [frame.world_from_camera is not None for frame in frames] == [1, 1, 0, 0, 0]
    pose = frames[1].world_from_camera
    assert (pose[0, 3], pose[1, 0]) == pytest.approx((0.033333, np.sin(0.033333)))
    assert frames[1].up_in_world is None


def test_one_lost_frame_of_our_own_stays_lost(tmp_path):
    frames = make_frames(fps=60)
    frames[2] = replace(frames[2], world_from_camera=None)
    assert_same_frames(read_frames(write_sequence(tmp_path / "take", frames)), frames)


def test_poses_without_times_need_one_a_frame(take):
    edit(take / "groundtruth.txt", each_row(lambda fields: fields[1:]))
    assert_same_frames(read_frames(take), make_frames())
    edit(take / "groundtruth.txt", lambda text: text.split("\n", 1)[1])
    with pytest.raises(InputError, match="4 poses without times for 5 frames"):
        open_source(take)
    assert not open_source(take, SourceOptions(read_poses=False)).info.has_poses


def test_labels_and_poses_on_another_clock_are_named(take, caplog):
    edit(take / "groundtruth.txt", each_row(lambda f: [f"9{f[0]}", *f[1:]]))
    edit(take / "gestureinforamtion.txt", each_row(lambda f: [f[0], f"9{f[1]}", *f[2:]]))
    source = open_source(take)
    assert not source.info.has_poses
    assert "another clock" in caplog.text
    with pytest.raises(InputError, match="clock"):
        read_label_spans(source)


def test_no_label_file_is_said_plainly(take):
    (take / "gestureinforamtion.txt").unlink()
    with pytest.raises(InputError, match=r"no labels; add gestureinforamtion\.txt"):
        read_label_spans(open_source(take))


def test_iterating_again_starts_again(take):
    source = open_source(take)
    assert_same_frames([*source, *source], make_frames() * 2)


def test_inspect_summarises(take, handspace):
    (take / "rgb" / "0.000000.png").write_text("not a picture")
    summary = json.loads(handspace("inspect", take, "--json", "--depth-scale", 500).stdout)
    expected = {"frames": 4, "skipped_frames": 1, "width": 64, "height": 48, "fx": 70}
    assert summary | expected | {"median_depth_m": 2.004, "gestures": {"7": 1, "22": 1}} == summary
    assert "1 of class 7" in handspace("inspect", take).stdout


def test_inspect_gives_one_line_for_an_unknown_file(tmp_path, handspace):
    (tmp_path / "notes.pdf").write_text("%PDF")
    result = handspace("inspect", tmp_path / "notes.pdf", ok=False)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert "unknown format" in result.stderr


def test_a_real_sequence_opens(real_data):
    source = open_source(real_data / "rgbd" / "tum_fr1_rpy_a")
    frame = next(iter(source))
    assert (source.info.frame_count, round(source.info.fps), frame.camera.fx) == (360, 30, 517.3)
    assert 0.5 < np.median(frame.depth_m[frame.depth_m > 0]) < 3
    assert frame.world_from_camera[:3, 3] @ frame.up_in_world == pytest.approx(1.57, abs=0.02)


def test_depth_of_another_shape_is_pointed_out(take, caplog):
    set_depth(take, np.full((36, 64), 1000, np.uint16))
    assert read_frames(take)[0].depth_m.shape == (48, 64)
    assert "another shape" in caplog.text
