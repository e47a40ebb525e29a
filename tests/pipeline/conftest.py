import sys
import threading
from dataclasses import dataclass

import pytest

from handspace.cli.main import main
from handspace.simulator.body import Style
from handspace.simulator.lighting import Light
from handspace.simulator.source import Setting, SimulatedSource
from handspace.simulator.wearer import Wearer
from pipeline.runs import FPS, GESTURES
from samples import read_frames, write_sequence


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(monkeypatch, capsys, caplog, tmp_path):
    """The real command line in `tmp_path`, but in this process, which saves seconds of imports."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HANDSPACE_CONFIG", str(tmp_path / "config"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)

    def run(*args, ok=True, may_leave=()):
        before = set(threading.enumerate())
        monkeypatch.setattr(sys, "argv", ["handspace", *map(str, args)])
        caplog.clear()
        with pytest.raises(SystemExit) as ending:
            main()
        stdout, stderr = capsys.readouterr()
        code = ending.value.code
        last_words = f"{code}\n" if isinstance(code, str) else ""
        logged = "".join(f"{message}\n" for message in caplog.messages)
        outcome = Outcome(1 if last_words else code, stdout, logged + stderr + last_words)
        assert (outcome.status == 0) == ok, outcome.stderr
        left = [t.name for t in set(threading.enumerate()) - before if "tqdm" not in repr(type(t))]
        assert set(left) <= set(may_leave)
        return outcome

    return run


@pytest.fixture(scope="session")
def take(tmp_path_factory):
    """A labelled sequence in which a tidy wearer does `GESTURES`."""
    style = Style(tempo=1.3, sloppiness=0.0, head_motion=0.25, gaze_down_deg=18)
    wearer = Wearer(7, list(GESTURES.values()), style=style)
    setting = Setting.sample(7, Light.DAY, tone=0.4, traffic=False)
    source = SimulatedSource(wearer, setting, (480, 270), FPS)
    frames, labels = zip(*((f, t.moment.label) for f, t in source.with_truth()), strict=True)
    return write_sequence(tmp_path_factory.mktemp("takes") / "take", frames, labels)


@pytest.fixture(scope="session")
def frames(take):
    return read_frames(take)


@pytest.fixture
def short_take(tmp_path, frames):
    return write_sequence(tmp_path / "short", frames[:6])
