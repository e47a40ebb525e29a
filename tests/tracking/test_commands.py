import json
import shutil

import pytest
import trimesh

from handspace.dataset.trajectory import read_trajectory
from handspace.dataset.writer import SequenceWriter
from tracking.filming import CAMERA, FPS, covered, stroll


@pytest.fixture(scope="module")
def sequence(tmp_path_factory):
    path = tmp_path_factory.mktemp("track") / "stroll"
    with SequenceWriter(path, CAMERA, FPS) as writer:
        for frame in stroll():
            writer.write(covered(frame) if frame.index in (5, 6, 7) else frame)
    return path


def test_a_sequence_is_tracked_mapped_meshed_and_scored(handspace, sequence, tmp_path):
    blind = shutil.copytree(sequence, tmp_path / "blind")
    (blind / "groundtruth.txt").write_text("reading this would be an error\n")
    out, room, mesh, plot = (tmp_path / n for n in ("out.txt", "room.map", "room.ply", "a.png"))
    options = ("--out", out, "--map", room, "--no-hands", "--json")
    result = handspace("track", blind, *options, "--mesh", mesh)
    summary = json.loads(result.stdout)
    assert (summary["frames"], summary["tracked"], len(read_trajectory(out))) == (45, 42, 42)
    assert "frame 5: lost" in result.stderr
    assert summary["cpu_ms"] > 0
    surface = trimesh.load(mesh)
    assert surface.area > 10
    assert surface.visual.vertex_colors[:, :3].std() > 10

    scored = handspace("evaluate", "trajectory", out, sequence, "--plot", plot, "--json")
    figures = json.loads(scored.stdout)
    assert figures["ate_m"] < 0.01
    assert figures["coverage"] == 42 / 45
    assert plot.read_bytes().startswith(b"\x89PNG")

    written = room.stat().st_mtime_ns
    assert "--force" in handspace("track", blind, *options, ok=False).stderr
    again = json.loads(handspace("track", blind, *options, "--force").stdout)
    assert (again["tracked"], again["keyframes"]) == (42, summary["keyframes"])
    assert room.stat().st_mtime_ns == written


def test_a_file_that_is_no_map_is_left_alone(handspace, sequence, tmp_path):
    notes, out = tmp_path / "notes.txt", tmp_path / "out.txt"
    notes.write_text("mine")
    result = handspace("track", sequence, "--out", out, "--map", notes, "--extend-map", ok=False)
    assert "notes.txt: is damaged or is not a map" in result.stderr
    assert (notes.read_text(), out.exists()) == ("mine", False)


def test_a_video_gives_rotations_and_no_mesh(handspace, real_data, tmp_path):
    video, out = real_data / "videos/strokes/right_01.mp4", tmp_path / "out.txt"
    refused = handspace("track", video, "--out", out, "--mesh", tmp_path / "a.ply", ok=False)
    assert "has no depth" in refused.stderr
    summary = json.loads(handspace("track", video, "--out", out, "--json").stdout)
    trajectory = read_trajectory(out)
    assert len(trajectory) == summary["frames"] == summary["tracked"]
    assert not trajectory.positions_m.any()


@pytest.mark.parametrize(
    ("name", "ate_m", "drift_deg"), [("tum_fr1_rpy_a", 0.015, 2), ("hololens_walk", 0.07, 1)]
)
def test_real_recordings(handspace, real_data, tmp_path, name, ate_m, drift_deg):
    path, out = real_data / "rgbd" / name, tmp_path / "out.txt"
    handspace("track", path, "--out", out, "--no-hands")
    figures = json.loads(handspace("evaluate", "trajectory", out, path, "--json").stdout)
    assert figures["coverage"] == 1
    assert figures["ate_m"] < ate_m
    assert figures["drift_deg"] < drift_deg
