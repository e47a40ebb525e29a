import json
import subprocess
import sys
from contextlib import ExitStack
from itertools import combinations, islice

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from handspace.render.headset.rig import update_rig
from headset.monado import monado, virtual_screen, wait_for_screen
from headset.scenery import BASELINE_M, GREY, degrees_between, find_spot

# Monado's simulated headset: 85 degrees across each 65 x 70 mm half, and eyes 63 mm apart.
FIELD = 2 * np.tan(np.radians(85 / 2)) * np.array([1, 70 / 65])
EYES = np.array([[-0.0315, 0, 0], [0.0315, 0, 0]])
POINTS = np.array([[0, 0, 1], [0.15, -0.1, 0.4], [-1, 0.5, 2.5]])
LEFT_LENS = np.array([-BASELINE_M / 2, -0.04, 0.08])
DESCRIBE = """
from handspace.errors import SetupError
from handspace.render.headset.openxr import describe_runtime
try:
    print(describe_runtime())
except SetupError as error:
    print(error)
"""


@pytest.fixture
def runtime():
    with monado() as started:
        yield started


def wearer(runtime, folder, mode, delay_ms=0, **env):
    update_rig(folder / "rig.toml", {"camera_up_mm": 40, "camera_delay_ms": delay_ms})
    points = json.dumps((POINTS - LEFT_LENS).tolist())
    return runtime.client("-m", "headset.wearer", mode, points, folder / "rig.toml", **env)


def ray(place):
    return np.append((np.asarray(place) - 0.5) * FIELD, 1)


def has_spots(picture):
    return all(find_spot(eye, c) is not None for eye in np.hsplit(picture, 2) for c in range(3))


@pytest.mark.parametrize("mirror", [False, True], ids=["egl", "glx"])
def test_the_headsets_own_pixels_show_real_points_where_they_are(runtime, tmp_path, mirror):
    def settled(picture):
        # The simulated head sways, so the picture lags a little, most of all while starting.
        return has_spots(picture) and all(
            degrees_between(ray(find_spot(eye, 0)), POINTS[0] - at) < 1.5
            for eye, at in zip(np.hsplit(picture, 2), EYES, strict=True)
        )

    with ExitStack() as opened:
        desk = {"DISPLAY": opened.enter_context(virtual_screen((640, 360)))} if mirror else {}
        client = opened.enter_context(wearer(runtime, tmp_path, "live", **desk))
        picture = wait_for_screen(runtime, client, settled)
        client.communicate("\n", timeout=60)
        assert client.returncode == 0

    seen = [ray(find_spot(eye, c)) for eye in np.hsplit(picture, 2) for c in range(3)]
    true = (POINTS - EYES[:, None]).reshape(-1, 3)
    for a, b in combinations(range(6), 2):  # These angles hold however the head has swayed.
        assert degrees_between(seen[a], seen[b]) == approx(
            degrees_between(true[a], true[b]), abs=0.25
        )
    assert picture[230, 150] == approx([GREY] * 3, abs=1)


def test_between_pictures_a_point_stays_put_as_the_head_turns(runtime, tmp_path):
    flip = np.array([1, -1, -1])
    with wearer(runtime, tmp_path, "once", delay_ms=200) as client:
        for line in islice(client.stdout, 1000):
            place, then, now = json.loads(line)
            turn = Rotation.from_quat(now).inv() * Rotation.from_quat(then)
            assert degrees_between(ray(place), turn.apply(POINTS[0] * flip) * flip - EYES[0]) < 0.1
            if np.degrees(turn.magnitude()) > 3:
                return
        pytest.fail(f"the head never turned: {client.communicate(chr(10))[1]}")


def test_a_runtime_that_runs_is_named_and_one_that_stops_is_explained(runtime, tmp_path):
    def described(**env):
        with runtime.client("-c", DESCRIBE, **env) as client:
            return client.communicate(timeout=60)[0]

    assert "Monado" in (name := described()) and "Simulated HMD" in name
    with wearer(runtime, tmp_path, "live") as client:
        wait_for_screen(runtime, client, has_spots)
        runtime.service.kill()
        assert client.wait(60) == 1
        assert "start the runtime" in client.stderr.read().splitlines()[-1]
    assert "start the runtime" in described()
    assert "install SteamVR or Monado" in described(XR_RUNTIME_JSON=str(tmp_path / "absent.json"))


def test_without_the_extra_the_message_names_it():
    code = "import sys; sys.modules['xr'] = None" + DESCRIBE
    assert ".[openxr]" in subprocess.check_output([sys.executable, "-c", code], text=True)
