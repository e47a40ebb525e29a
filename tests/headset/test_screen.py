import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from PIL import ImageGrab

from handspace.errors import SetupError
from handspace.geometry import invert, transform
from handspace.interaction.view import View
from handspace.render.headset.renderer import HeadsetRenderer
from handspace.render.headset.rig import Rig, read_rig, update_rig
from handspace.tracking.estimate import PoseEstimate
from headset.monado import virtual_screen
from headset.scenery import BASELINE_M, CAMERA, degrees_between, photograph, seen_direction
from interaction.staging import turned

POINT = np.array([0.3, -0.1, 1.5])
LEFT_LENS = turned("y", 0, (-BASELINE_M / 2, 0, 0.08))
EYES = np.array([[-0.0315, 0, 0], [0.0315, 0, 0]])


@pytest.fixture
def screen(monkeypatch):
    with virtual_screen() as name:
        monkeypatch.setenv("DISPLAY", name)
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield lambda: np.array(ImageGrab.grab(xdisplay=name))


def test_a_point_stays_put_while_the_head_turns_between_pictures(screen, tmp_path):
    def world_from_head(time_s):
        return turned("y", 120 * time_s)

    rig, now_s = Rig(), 0.0
    with HeadsetRenderer(
        CAMERA, window=True, rig=tmp_path / "new", clock=lambda: now_s
    ) as renderer:
        for exposed_s, held_up_s in [(0, 0), (1 / 30, 0), (2 / 30, 0.01)]:
            world_from_lens = world_from_head(exposed_s) @ LEFT_LENS
            frame = photograph([transform(invert(world_from_lens), POINT)], time_s=exposed_s + 500)
            now_s = exposed_s + rig.camera_delay_ms / 1000 + held_up_s
            renderer.draw(frame, PoseEstimate(frame.time_s, world_from_lens), View(), guides=False)
        for _ in range(3):
            lit_s, picture = now_s + rig.screen_delay_ms / 1000, screen()
            in_head = transform(invert(world_from_head(lit_s)), POINT)
            for side, eye in enumerate(EYES):
                assert degrees_between(seen_direction(picture, side, 0, rig), in_head - eye) < 0.1
            now_s += 0.002
            renderer.refresh()
            assert np.array_equal(screen(), picture), "no display frame is due yet"
            now_s += 1 / 60
            renderer.refresh()


def test_keys_adjust_the_rig_while_it_is_worn(screen, tmp_path):
    path, frame, pose = tmp_path / "rig.toml", photograph([[0, 0, 1]]), PoseEstimate(0, np.eye(4))
    with HeadsetRenderer(CAMERA, window=True, rig=path) as renderer:
        renderer.draw(frame, pose, View(), guides=False)
        before = seen_direction(screen(), 0, 0, Rig())
        keys = "mousemove 9 9 click 1 key r Down Right Right Right Right Right r Right Escape"
        subprocess.run(["xdotool", *keys.split()], check=True)
        inputs, deadline_s = [], time.monotonic() + 30
        while not renderer.quit_requested and time.monotonic() < deadline_s:
            inputs += renderer.poll_inputs()
        renderer.draw(replace(frame, time_s=1), pose, View(), guides=False)
        after = seen_direction(screen(), 0, 0, Rig())
    assert inputs == ["move_right"]
    assert read_rig(path) == Rig(camera_up_mm=10)
    assert after - before == pytest.approx([0, -0.01 / 1.08, 0], abs=0.001)


def test_a_missing_monitor_is_named(screen, tmp_path):
    update_rig(tmp_path / "rig.toml", {"monitor": 2})
    with pytest.raises(SetupError, match="no monitor 2, only 1"):
        HeadsetRenderer(CAMERA, window=True, rig=tmp_path / "rig.toml")
