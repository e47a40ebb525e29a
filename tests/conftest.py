import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_user_config(tmp_path_factory):
    os.environ["HANDSPACE_CONFIG"] = str(tmp_path_factory.mktemp("config"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real recordings in {folder}")
    return folder


@pytest.fixture(scope="session")
def needs():
    """Skips for want of an extra, except in CI, which has them all."""

    def check(extra, *modules):
        if not all(map(importlib.util.find_spec, modules)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the `{extra}` extra")

    return check


@pytest.fixture(scope="session")
def handspace():
    """Runs the real command line, with no display unless `env` names one."""

    def run(*args, ok=True, env=None, cwd=None):
        headless = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
        result = subprocess.run(
            [sys.executable, ROOT / "app.py", *map(str, args)],
            capture_output=True, text=True, env=headless | (env or {}), cwd=cwd, timeout=600,
        )  # fmt: skip
        assert "Traceback" not in result.stderr, result.stderr
        assert (result.returncode == 0) == ok, result.stderr
        return result

    return run


@pytest.fixture
def display(monkeypatch):
    """A screen of 640x480 that xdotool can type on."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", name := f":{server.stdout.readline().strip()}")
            monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
            yield name
        finally:
            server.terminate()
