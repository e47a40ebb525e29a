import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from handspace.errors import SetupError
from handspace.pipeline.perception import Perception
from handspace.pipeline.run_folder import FILES
from handspace.render.video import VideoWriter
from pipeline import runs
from pipeline.runs import GESTURES, ROOT
from samples import make_frames, write_sequence


@pytest.fixture
def clip(tmp_path, frames):
    writer = VideoWriter(path := tmp_path / "clip.mp4", 480, 270, runs.FPS)
    for frame in frames[:10]:
        writer.write(frame.rgb, frame.time_s)
    writer.close()
    return path


def test_plain_replay_gives_the_same_results_every_time(cli, take):
    for folder in ("first", "second"):
        cli("replay", take, "--out", folder)
    assert runs.names("first") == list(GESTURES)
    for name in ("events.jsonl", "trajectory.txt", "scene.json"):
        assert Path("first", name).read_bytes() == Path("second", name).read_bytes()
    metrics = runs.metrics("first")
    assert (metrics["frames"], metrics["dropped"]) == (len(list(take.glob("rgb/*"))), 0)
    assert {"tracking", "hands", "gestures", "render"} <= metrics["cpu_ms"].keys()


def test_a_real_stroke_moves_the_object_to_the_right(cli, real_data):
    stroke = real_data / "videos/strokes/right_01.mp4"
    cli("replay", stroke, "--out", "still", "--seconds", 0.01)
    outcome = cli("replay", stroke, "--out", "run", "--video", "out.mp4")
    assert runs.names("run") == ["move_right"] and outcome.stdout == "out.mp4\nrun\n"
    before, after = (runs.scene(folder)["objects"][0]["position"] for folder in ("still", "run"))
    np.testing.assert_allclose(np.subtract(after, before), (0.02, 0, 0), atol=0.002)
    runs.assert_whole("run", "out.mp4")


def test_labels_drive_the_scene_and_off_leaves_it_alone(cli, tmp_path):
    path = write_sequence(tmp_path / "labelled.tgz", make_frames(8), [0, 22, 22, 0, 28, 0, 23, 23])
    cli("replay", path, "--gestures", "labels", "--out", "labels")
    cli("replay", path, "--gestures", "off", "--out", "off")
    assert runs.names("labels") == ["insert", "speed_3", "lock"] and runs.names("off") == []
    assert [item["locked"] for item in runs.scene("labels")["objects"]] == [False, True]
    assert (runs.scene("labels")["speed"], runs.scene("off")["speed"]) == (3, 1)


def test_realtime_keeps_to_the_cameras_pace_and_times_every_picture(cli, take):
    cli("replay", take, "--realtime", "--seconds", 1, "--out", "run", "--video", "out.mp4")
    metrics = runs.metrics("run")
    assert (metrics["frames"], metrics["settings"]["mode"]) == (runs.FPS, "realtime")
    assert metrics["latency_ms"]["max"] == pytest.approx(
        runs.rows("run/latency.txt")[:, 1].max(), rel=0.01
    )
    runs.assert_whole("run", "out.mp4")


@pytest.mark.parametrize("mode", [(), ("--realtime",)])
def test_an_unreadable_frame_is_skipped_and_counted(cli, short_take, mode):
    sorted(short_take.glob("rgb/*"))[3].write_bytes(b"not a picture")
    outcome = cli("replay", short_take, *mode, "--out", "run")
    assert (runs.metrics("run")["frames"], runs.metrics("run")["skipped"]) == (5, 1)
    assert "1 skipped" in outcome.stderr


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("absent.mp4", "absent.mp4: no such file"),
        ("cut.mp4", "cut.mp4: is cut short"),
        ("noise.tgz", "noise.tgz: is cut short, damaged"),
        ("notes.txt", "unknown format"),
        ("empty", "is not a sequence"),
        ("clip.mp4 --gestures labels", "has no labels"),
        ("clip.mp4 --pose recorded", "use --pose track"),
        ("clip.mp4 --as-recorded", "leave out --as-recorded"),
        ("short --as-recorded", "was not made by `handspace record`"),
        ("clip.mp4 --model notes.txt", "is not a whole model"),
        ("clip.mp4 --object notes.txt", "is not .glb"),
        ("clip.mp4 --config notes.txt", "is not valid TOML"),
        ("clip.mp4 --scene notes.txt", "is not valid JSON"),
        ("clip.mp4 --scene old.mp4", "named for two outputs"),
        ("short --scene new.json --video new.gif", "must end in"),
        ("clip.mp4 --video empty", "is a folder"),
        ("clip.mp4 --out notes.txt", "a folder is needed"),
        ("clip.mp4 --video clip.mp4", "is an input too"),
        ("clip.mp4 --video empty/../link.mp4", "is an input too"),
        ("short --video short/calibration.yaml", "is an input too"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(cli, clip, short_take, words, complaint):
    Path("cut.mp4").write_bytes(clip.read_bytes()[:2000])
    Path("noise.tgz").write_bytes(np.random.default_rng(0).bytes(3000))
    Path("notes.txt").write_text("Dear diary,\n")
    Path("old.mp4").write_text("an earlier result")
    Path("link.mp4").hardlink_to(clip)
    Path("empty").mkdir()

    def everything():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = everything()
    outputs = ("--video", "old.mp4", "--out", "run", "--force")
    outcome = cli("replay", *outputs, *words.split(), ok=False)
    assert complaint in outcome.stderr and outcome.stderr.count("\n") == 1
    assert everything() == before and not outcome.stdout


def test_results_are_replaced_only_by_force(cli, short_take):
    cli("replay", short_take, "--out", "run")
    assert "--force" in cli("replay", short_take, "--out", "run", ok=False).stderr
    cli("replay", short_take, "--out", "run", "--force", "--seconds", 0.1)
    assert runs.metrics("run")["frames"] == 2


def test_no_gl_names_the_packages_and_leaves_no_outputs(handspace, short_take, tmp_path):
    outputs = ("--out", tmp_path / "run", "--video", tmp_path / "out.mp4")
    no_gl = {"GLCONTEXT_LINUX_LIBEGL": "absent.so"}
    stderr = handspace("replay", short_take, *outputs, env=no_gl, ok=False).stderr
    assert "apt-get install libegl1" in stderr and stderr.count("\n") == 1
    assert list(tmp_path.iterdir()) == [short_take]


@pytest.mark.parametrize("mode", [(), ("--realtime",)])
@pytest.mark.parametrize("stage", ["see", "locate", "recognise"])
def test_a_failed_stage_stops_the_run_with_its_error(cli, take, monkeypatch, stage, mode):
    work = getattr(Perception, stage)

    def failing(perception, frame, *rest):
        if frame.index >= 2 and Path("run").exists():
            raise SetupError("the GPU fell off the bus")
        return work(perception, frame, *rest)

    monkeypatch.setattr(Perception, stage, failing)
    outcome = cli("replay", take, *mode, "--out", "run", "--video", "out.mp4", ok=False)
    assert outcome.stderr.endswith("handspace: the GPU fell off the bus\n")
    runs.assert_whole("run", "out.mp4")


def test_ctrl_c_leaves_a_playable_video_and_whole_outputs(take, tmp_path):
    outputs = ("--headless", "--out", "run", "--video", "out.mp4")
    command = [sys.executable, ROOT / "app.py", "replay", take, *outputs]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        poses = tmp_path / "run/trajectory.txt"
        runs.wait_until(lambda: poses.exists() and poses.read_text().count("\n") > 3, 300)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert runs.metrics(tmp_path / "run")["frames"] < len(list(take.glob("rgb/*")))
    runs.assert_whole(tmp_path / "run", tmp_path / "out.mp4")


def test_a_run_opens_no_network_socket(cli, clip, tmp_path):
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs strace")
    cli("replay", clip, "--seconds", 0.01)  # The networks are cached now.

    def network_sockets(*arguments):
        tracing = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", "calls.txt"]
        subprocess.run([*tracing, sys.executable, *arguments], check=True)
        return Path("calls.txt").read_text().count("AF_INET")

    assert network_sockets("-c", "import socket; socket.socket()") == 1
    outputs = ("--headless", "--out", "run", "--video", "out.mp4")
    assert network_sockets(ROOT / "app.py", "replay", clip, *outputs) == 0
    assert len(list(Path("run").iterdir())) == len(FILES)
