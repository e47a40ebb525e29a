"""The real Monado runtime with its simulated headset, shown on a virtual screen."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

ROOT = Path(__file__).parents[2]
UNPACKED = Path(os.environ.get("HANDSPACE_MONADO") or Path.home() / ".cache/handspace-monado")
SCREEN_PX = (960, 540)


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@contextmanager
def running(command, **options):
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def virtual_screen(size=SCREEN_PX):
    need(shutil.which("Xvfb") and shutil.which("xdotool"), "xvfb and xdotool")
    command = ["Xvfb", "-displayfd", 1, "-screen", 0, "{}x{}x24".format(*size), "-nolisten", "tcp"]
    with running([*command, "-noreset"], stdout=subprocess.PIPE) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()  # It has files to remove.
            server.wait()


@dataclass
class Monado:
    env: dict
    python: list
    screen: str
    service: subprocess.Popen

    def client(self, *args, **env):
        return running(
            [*self.python, *args], env=self.env | env, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )  # fmt: skip


def _installation():
    """The folder that holds `bin` and `share`, and what starts a program with its libraries."""
    need(find_spec("xr"), "the openxr extra")
    if service := shutil.which("monado-service"):
        return Path(service).parents[1], []
    need(
        (UNPACKED / "usr/bin/monado-service").exists(), "Monado; run tests/headset/unpack-monado.sh"
    )
    libraries = UNPACKED / f"usr/lib/{platform.machine()}-linux-gnu"
    path = ":".join(
        str(libraries / part) for part in ("", "..", "blas", "lapack", "pulseaudio", "libproxy")
    )
    return UNPACKED / "usr", [next(libraries.glob("ld-linux*")), "--library-path", path]


@contextmanager
def monado():
    prefix, loader = _installation()
    with ExitStack() as opened:
        folder = opened.enter_context(tempfile.TemporaryDirectory())  # short, for the socket
        screen = opened.enter_context(virtual_screen())
        env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")} | {
            "XDG_RUNTIME_DIR": folder,
            "XDG_CONFIG_HOME": folder,
            "XR_RUNTIME_JSON": str(prefix / "share/openxr/1/openxr_monado.json"),
            "PYTHONPATH": str(ROOT / "tests"),
        }
        service_env = env | {
            "DISPLAY": screen, "SIMULATED_ENABLE": "1", "XRT_NO_STDIN": "1",
            "XRT_COMPOSITOR_XCB_FULLSCREEN": "1", "XRT_COMPOSITOR_SCALE_PERCENTAGE": "100",
            "XRT_COMPOSITOR_DEFAULT_FRAMERATE": "15",
            "VK_ICD_FILENAMES": str(next(prefix.glob("share/vulkan/icd.d/lvp_icd*"))),
        }  # fmt: skip
        # As root it would take real-time priority, and starve everything else.
        humble = ["setpriv", "--bounding-set", "-sys_nice"] if os.geteuid() == 0 else []
        log = Path(folder) / "log"
        service = opened.enter_context(
            running(
                [*humble, *loader, prefix / "bin/monado-service"], env=service_env,
                stdout=opened.enter_context(log.open("w")), stderr=subprocess.STDOUT,
            )
        )  # fmt: skip
        deadline_s = time.monotonic() + 60
        while "The Monado service has started" not in (said := log.read_text()):
            assert service.poll() is None and time.monotonic() < deadline_s, said
            time.sleep(0.05)
        yield Monado(env, [*loader, sys.executable], screen, service)


def wait_for_screen(runtime, client, wanted):
    deadline_s = time.monotonic() + 120
    while not wanted(picture := np.array(ImageGrab.grab(xdisplay=runtime.screen))):
        assert client.poll() is None, client.stderr.read()
        assert time.monotonic() < deadline_s
        time.sleep(0.3)
    return picture
