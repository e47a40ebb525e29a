"""The demo, the doctor, the Python API and its examples."""

import gc
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import handspace
from pipeline import runs
from pipeline.runs import ROOT
from zed_double import Rig, install


@pytest.fixture
def example(cli, take, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, str(take), *arguments])
        runpy.run_path(ROOT / "examples" / name, run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_example_with_its_own_model_and_handler(example):
    Path("tile.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n")
    assert example("own_model.py", "tile.obj") == f"reset {Path('tile.obj').resolve()} from 1.00\n"


def test_the_example_that_turns_pages(example):
    assert example("slides.py") == "next\n"


def test_the_example_that_measures(example):
    assert 8 < float(example("tape_measure.py").split()[1]) < 50


def test_importing_loads_nothing_heavy_and_every_name_resolves():
    code = "import sys, handspace; print([m for m in sys.modules if m.startswith('handspace.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    assert all(getattr(handspace, name).__name__ == name for name in dir(handspace))


def test_a_misspelt_gesture_is_refused(short_take):
    app = handspace.App(short_take)
    with pytest.raises(handspace.HandspaceError, match="two_thumbs"):
        app.on("two_thumb")
    with pytest.raises(handspace.HandspaceError, match="insert"):
        app.do("explode")
    app.close()


@pytest.mark.parametrize(
    ("settings", "misspelt", "right"),
    [
        (handspace.Recognition, {"pose": "trak"}, "track"),
        (handspace.Recognition, {"gestures": None}, "off"),
        (handspace.Outputs, {"display": "xr"}, "openxr"),
    ],
)
def test_a_misspelt_setting_is_refused(settings, misspelt, right):
    with pytest.raises(handspace.HandspaceError, match=right):
        settings(**misspelt)


def test_paths_may_be_given_as_text(short_take, tmp_path):
    (config := tmp_path / "config.toml").write_text("[gestures]\nok = 'insert'\n")
    outputs = handspace.Outputs(False, f"{tmp_path}/a.mp4", f"{tmp_path}/run")
    frames = handspace.App(str(short_take), config=str(config), outputs=outputs).run()["frames"]
    assert len(runs.pictures(tmp_path / "a.mp4")) == frames > 0
    assert runs.scene(tmp_path / "run")["objects"]


def test_with_no_display_the_demo_writes_a_video_and_keeps_an_earlier_one(cli):
    Path("run").mkdir()
    Path("run/handspace-demo.mp4").write_text("yesterday's")
    video = Path(cli("demo", "--size", "360p", "--seconds", 2, "--out", "run").stdout.split()[0])
    assert video.name == "handspace-demo-2.mp4" and len(runs.pictures(video)) == 60
    assert runs.names("run") == ["speed_4"] and runs.scene("run")["speed"] == 4


def test_the_doctor_tells_problems_from_notes(cli, frames, monkeypatch):
    def findings(*options, ok):
        lines = cli("doctor", "--json", *options, ok=ok).stdout.splitlines()
        return {entry["part"]: entry for entry in map(json.loads, lines)}

    found = findings(ok=True)
    assert found["OpenGL"]["state"] == found["Gesture model"]["state"] == "ok"
    assert found["ZED SDK"]["state"] == "note" and "get_python_api.py" in found["ZED SDK"]["text"]
    install(Rig(frames), monkeypatch)
    Path("config").mkdir()
    Path("config/config.toml").write_text("[gestures]\nok = 'explode'\n")
    found = findings("--camera", "zed", ok=False)
    assert found["Config"]["state"] == "problem" and "480x270" in found["Camera"]["text"]


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("realtime", [False, True])
def test_stopping_early_frees_the_simulators_gl_on_its_own_thread(realtime):
    options = {"outputs": handspace.Outputs(window=False), "camera": handspace.CameraOptions("vga")}
    apps = [handspace.App("sim", **options)]
    apps[0].on_frame(lambda _: apps[0].stop())
    assert apps[0].run(realtime=realtime)["frames"] < 100
    apps.clear()
    gc.collect()
