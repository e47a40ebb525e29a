"""The wheel is whole. scripts/check-install.sh goes further, with real installs."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.mark.parametrize(
    ("home", "pattern"),
    [
        ("", "shaders/*"),
        ("", "models/*"),
        ("", "assets/*.npz"),
        ("runtime/handspace", "**/*.py"),
        ("runtime/handspace", "**/*.html"),
        ("runtime/handspace", "py.typed"),
    ],
)
def test_it_holds_all_that_a_run_reads(unpacked, home, pattern):
    def names(folder):
        return {path.relative_to(folder) for path in folder.glob(pattern)}

    assert names(unpacked / "handspace") == names(ROOT / home) != set()


def test_its_demo_runs_with_no_file_from_the_checkout(unpacked, tmp_path):
    program = """
import sys
sys.addaudithook(lambda event, args: event == "open" and print(args[0], file=sys.__stdout__))
from handspace.cli.main import main
main()
"""
    options = "demo --headless --size 360p --seconds 2 --out run"
    opened = subprocess.run(
        [sys.executable, "-c", program, *options.split()],
        env=os.environ | {"PYTHONPATH": str(unpacked)}, cwd=tmp_path,
        stdout=subprocess.PIPE, text=True, check=True, timeout=600,
    ).stdout.splitlines()  # fmt: skip
    ours = [ROOT / name for name in ("runtime", "shaders", "models", "assets")]
    assert [path for path in opened if any(map(Path(path).is_relative_to, ours))] == []
    assert str(unpacked / "handspace/assets/robot.npz") in opened
    assert (tmp_path / "run/events.jsonl").read_text()
    assert (tmp_path / "run/handspace-demo.mp4").stat().st_size
