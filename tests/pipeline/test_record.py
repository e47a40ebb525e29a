import json
import subprocess
import threading
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest
from evo.tools.file_interface import read_tum_trajectory_file
from hypothesis import given
from hypothesis import strategies as st

from handspace.dataset.rows import TextFile
from handspace.errors import InputError
from handspace.gestures.vocabulary import GESTURES
from handspace.interaction.commands import COMMANDS
from handspace.interaction.desk import Click, Drag
from handspace.pipeline.desk_log import input_line, read_inputs
from handspace.pipeline.guide import Guide
from handspace.render.video import VideoWriter
from handspace.sources.open import open_source, read_frame_labels, read_label_spans
from pipeline import runs
from pipeline.runs import FPS, Progress
from samples import read_frames
from zed_double import Rig, install


def assert_replays_as_recorded(cli, recording):
    cli("replay", recording, "--as-recorded", "--out", "again")
    assert runs.events("again") == runs.events("run")
    runs.assert_same_scene(runs.scene("again"), runs.scene("run"))
    again, live = (runs.rows(f"{folder}/trajectory.txt") for folder in ("again", "run"))
    np.testing.assert_allclose(again, live, atol=1e-6)
    assert runs.metrics("again")["recognised"] == runs.metrics("run")["recognised"]


def test_a_recording_holds_the_frames_and_repeats_the_run(cli, frames, monkeypatch):
    # Two frames at a time, so that the gesture thread has to leave some out.
    install(Rig(Progress(monkeypatch).in_step(frames, ahead=3), FPS), monkeypatch)
    Path("own.toml").write_text('[gestures]\ntwo_thumbs = "insert"\n')
    seconds = frames[-4].time_s
    cli("record", "take", "--seconds", seconds, "--out", "run", "--config", "own.toml")
    metrics = runs.metrics("run")
    assert runs.names("run") == runs.names("take") == list(runs.GESTURES)
    assert len(runs.scene("run")["objects"]) == 2 and runs.scene("take") == runs.scene("run")
    assert metrics["recognised"] < metrics["frames"] == metrics["recording"]["frames"]
    for found, shot in zip(read_frames("take"), frames, strict=False):
        assert np.array_equal(found.rgb, shot.rgb) and np.array_equal(found.depth_m, shot.depth_m)
    with closing(open_source("take")) as source:
        assert [span.gesture for span in read_label_spans(source)] == list(runs.GESTURES.values())
        assert all(label.box for label in read_frame_labels(source) if label.gesture == 23)
        assert source.stored.manifest.label_origin == "model-labelled"
    assert read_tum_trajectory_file("take/groundtruth.txt").num_poses == metrics["frames"]
    Path("own.toml").unlink()
    assert_replays_as_recorded(cli, "take")
    assert "already exists" in cli("record", "take", "--source", "take", "--force", ok=False).stderr


def test_stereo_depth_and_our_own_poses_are_recorded_and_repeated(cli, frames):
    """A picture on a wall at 1.1 m, seen by a ZED without its SDK."""
    lens = "fx=350\nfy=350\ncx=336\ncy=188\nk1=0\nk2=0\n"
    Path("SN1.conf").write_text(
        f"[LEFT_CAM_VGA]\n{lens}[RIGHT_CAM_VGA]\n{lens}"
        "[STEREO]\nBaseline=63\nRX_VGA=0\nCV_VGA=0\nRZ_VGA=0\n"
    )
    wall = cv2.resize(np.random.default_rng(0).integers(0, 256, (60, 120, 3), np.uint8), (760, 376))
    with closing(VideoWriter(Path("zed.mp4"), 1344, 376, 10)) as video:
        for step in range(10):
            eyes = [wall[:, shift : shift + 672] for shift in (2 * step, 2 * step + 20)]
            video.write(np.hstack(eyes), step / 10)
    cli("record", "take.tgz", "--source", "zed-usb:zed.mp4", "--out", "run", "--split", "test")
    recorded, metrics = read_frames("take.tgz"), runs.metrics("run")
    assert len(recorded) + metrics["recording"]["dropped"] == 10 and "stereo" in metrics["cpu_ms"]
    assert np.median(recorded[0].depth_m) == pytest.approx(1.1, rel=0.05)
    moved_m = 2 * 10 * (recorded[-1].time_s - recorded[0].time_s) / 350 * 1.1
    assert recorded[-1].world_from_camera[0, 3] == pytest.approx(moved_m, abs=0.01)
    assert Path("test_handgesture.txt").read_text() == "take.tgz\n"
    assert_replays_as_recorded(cli, "take.tgz")


def test_a_webcam_recording_is_mirrored_and_repeats_too(cli, frames, short_take):
    cli("record", "take", "--source", f"webcam:{short_take}", "--out", "run")
    first = read_frames("take")[0]
    assert first.faces_user and np.array_equal(first.rgb, frames[0].rgb[:, ::-1])
    assert_replays_as_recorded(cli, "take")


def test_a_recording_that_was_cut_off_still_replays_and_says_so(cli, frames, monkeypatch):
    install(Rig(Progress(monkeypatch).in_step(frames), FPS), monkeypatch)
    cli("record", "take", "--seconds", 0.4)
    listed = Path("take/associations.txt").read_text().splitlines(keepends=True)
    Path("take/associations.txt").write_text("".join(listed[:4]))
    assert "2 frames that the live run used" in cli("replay", "take", "--as-recorded").stderr
    Path("take/start/run.json").write_text('{"version": 1, "pose": 3}')
    assert "take/start/run.json: " in cli("replay", "take", "--as-recorded", ok=False).stderr


def operate(*steps):
    """Types and clicks in the window, each step once its condition holds, and ends with Esc."""

    def xdotool(words):
        return subprocess.check_output(["xdotool", *words.split()], text=True)

    def person():
        window = int(xdotool("search --sync --name Handspace"))
        xdotool(f"windowmove --sync {window} 0 0 windowfocus --sync {window}")
        try:
            for condition, words in steps:
                runs.wait_until(condition, 200)
                xdotool(words)
        finally:
            xdotool("key Escape")

    threading.Thread(target=person, name="person", daemon=True).start()


def has(path, text):
    return lambda: Path(path).exists() and text in Path(path).read_text()


def test_keys_and_the_mouse_are_repeated_too(cli, display, frames, monkeypatch):
    def still_camera():
        for index in range(10_000):
            yield type(frames[0])(**vars(frames[0]) | {"time_s": index / FPS})

    install(Rig(still_camera(), FPS, paced=True), monkeypatch)
    item = {"position": (frames[0].world_from_camera @ (0, 0, 0.4, 1))[:3].tolist()}
    Path("scene.json").write_text(json.dumps({"version": 1, "objects": [item]}))
    dragging = "mousemove 240 135 mousedown 1 mousemove 280 120 mouseup 1 key 3 w i l"
    operate(
        (has("take/usage.txt", "render"), dragging), (has("take/inputs.jsonl", "lock"), "key h")
    )
    cli("record", "take", "--out", "run", "--scene", "scene.json", may_leave=["person"])
    first, second = runs.scene("run")["objects"]
    assert first["position"][0] > item["position"][0] + 0.03 and second["locked"]
    assert_replays_as_recorded(cli, "take")


def test_a_person_drives_the_simulator(cli, display):
    typing = (has("run/trajectory.txt", "0.000000"), "key 2 2 Return")
    operate(typing, (has("run/events.jsonl", "insert"), "key b"))
    outcome = cli("live", "sim", "--size", "vga", "--fps", 10, "--out", "run", may_leave=["person"])
    assert len(runs.scene("run")["objects"]) == 2 and "left button" in outcome.stderr


def test_a_guided_recording_is_labelled_by_its_prompts_and_listed(cli):
    options = ("--source", "sim", "--size", "vga", "--fps", 5)
    cli("record", "set/anna", "--guided", "--script", "lock", *options)
    with closing(open_source("set/anna")) as source:
        (span,) = read_label_spans(source)
        assert span.gesture == 23 and source.stored.manifest.label_origin == "prompted"
    assert Path("set/train_handgesture.txt").read_text() == "anna\n"


def test_the_guide_prompts_all_40_once_and_waits_for_an_absent_camera():
    guide, times_s = Guide(seed=1), np.arange(0, 400, 1 / 30)
    spans = {}
    for time_s in times_s[(times_s < 50) | (times_s > 150)]:
        prompt = guide.step(time_s)
        if prompt.label:
            spans[prompt.label.gesture] = prompt.label
    assert guide.finished and list(spans) == [gesture.number for gesture in guide.order]
    assert list(spans) != sorted(spans) == [gesture.number for gesture in GESTURES]
    assert spans[25].end_s - spans[25].start_s > 1.5


PAIRS = st.tuples(*[st.floats(-1e4, 1e4)] * 2)
ACTIONS = (
    st.sampled_from(COMMANDS) | st.builds(Click, PAIRS) | st.builds(Drag, PAIRS, st.booleans())
)


@given(st.dictionaries(st.integers(0, 10**6), st.lists(ACTIONS, min_size=1)))
def test_inputs_read_back_exactly(inputs):
    text = "".join(input_line(n, action) for n, actions in inputs.items() for action in actions)
    assert read_inputs(TextFile(Path("inputs.jsonl"), text)) == inputs


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"picture": 1}', '{"picture": 1, "command": "x"}', '{"picture": 1e999}']
)
def test_a_damaged_input_is_named_by_its_line(line):
    with pytest.raises(InputError, match=r"inputs\.jsonl:2"):
        read_inputs(TextFile(Path("inputs.jsonl"), input_line(0, "undo") + line))
