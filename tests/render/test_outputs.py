import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock, call

import av
import numpy as np
import pytest
from PIL import ImageGrab
from pytest import approx

from handspace.errors import InputError
from handspace.geometry import Camera
from handspace.interaction.desk import Click, Drag
from handspace.interaction.view import View
from handspace.render.renderer import Renderer
from handspace.tracking.estimate import PoseEstimate
from interaction.staging import BOX, CAMERA, grey_frame
from render.drawing import centroid, drawn, opacity

PRELUDE = """
import os, signal, sys
from pathlib import Path
from handspace.errors import SetupError
from handspace.interaction.view import View
from handspace.render.renderer import Renderer
from handspace.tracking.estimate import PoseEstimate
from interaction.staging import CAMERA, grey_frame
"""


def run_python(code, *args, **env):
    inherited = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    env = inherited | env | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", PRELUDE + code, *map(str, args)]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def read_video(path):
    with av.open(path) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode()]


def test_a_video_keeps_times_and_colours_at_an_odd_size(tmp_path):
    camera, colour = Camera.from_fov(161, 91, 60), (200, 90, 40)
    with Renderer(camera, video=tmp_path / "new" / "a.mp4") as renderer:
        for time_s in 1.3e9 + np.array([0, 0.03, 0.5, 0.51, 0.51, 0, 0.1]):
            frame = grey_frame(None, camera, time_s, colour)
            renderer.draw(frame, PoseEstimate(time_s, None), View(), guides=False)
    times_s, pictures = zip(*read_video(tmp_path / "new" / "a.mp4"), strict=True)
    assert times_s == approx([0, 0.03, 0.5, 0.51, 0.5433, 0.5767, 0.6767], abs=1e-3)
    assert np.array(pictures) == approx(np.broadcast_to(colour, (7, 92, 162, 3)), abs=4)


@pytest.mark.parametrize(("stop", "at_least"), [(signal.SIGINT, 150), (signal.SIGKILL, 60)])
def test_a_video_plays_after_the_run_is_stopped(tmp_path, stop, at_least):
    code = """
signal.signal(signal.SIGINT, signal.default_int_handler)
with Renderer(CAMERA, video=Path(sys.argv[1])) as renderer:
    for i in range(150):
        renderer.draw(grey_frame(time_s=i / 30), PoseEstimate(0, None), View())
    signal.raise_signal(int(sys.argv[2]))
"""
    assert run_python(code, tmp_path / "a.mp4", int(stop)).returncode == -stop
    assert len(read_video(tmp_path / "a.mp4")) >= at_least


def test_no_frames_leave_no_video_and_a_wrong_name_is_refused(tmp_path):
    Renderer(CAMERA, video=tmp_path / "a.mp4").close()
    with pytest.raises(InputError, match="must end in"):
        Renderer(CAMERA, video=tmp_path / "a.gif")
    assert not list(tmp_path.iterdir())


def test_no_gl_and_no_display_name_their_remedies():
    code = """
for window in (False, True):
    try:
        Renderer(CAMERA, window)
    except SetupError as error:
        print(error)
"""
    no_gl, no_display = run_python(code, GLCONTEXT_LINUX_LIBEGL="absent.so").stdout.splitlines()
    assert "apt-get install libegl1" in no_gl and "--headless" in no_display


def test_another_thread_gets_a_clear_error(renderer):
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="belongs to thread"):
        pool.submit(drawn, renderer, grey_frame()).result()


def test_two_renderers_of_different_sizes_take_turns(renderer, red_box):
    square, item = Camera.from_fov(200, 200, 60), replace(BOX, model=red_box)
    with Renderer(square) as second:
        for one, camera in [(renderer, CAMERA), (second, square)] * 2:
            seen = opacity(drawn(one, grey_frame(camera=camera), item))
            assert centroid(seen) == approx((camera.cx, camera.cy), abs=0.6)


def test_the_window_shows_the_picture_and_reports_keys_and_mouse(display, renderer):
    def xdotool(words):
        return subprocess.check_output(["xdotool", *words.split()], text=True)

    with Renderer(CAMERA, window=True) as windowed:
        window = int(xdotool("search --sync --name Handspace"))
        xdotool(f"windowmove --sync {window} 0 0 windowfocus --sync {window}")
        for _ in range(2):
            picture = drawn(windowed, grey_frame(), BOX.moved(np.array([0.1, -0.1, 0])))
            assert (drawn(renderer, grey_frame()) == 128).all()
        assert np.array_equal(ImageGrab.grab((0, 0, 320, 240), xdisplay=display), picture)

        xdotool("mousemove 50 60 mousedown 1 mousemove 70 65 mouseup 1 key d U Delete Escape")
        inputs, deadline_s = [], time.monotonic() + 30
        while not windowed.quit_requested and time.monotonic() < deadline_s:
            inputs += windowed.poll_inputs()
        assert inputs == [Click((50, 60)), Drag((20, 5)), "move_right", "redo", "erase_all"]
        assert windowed.quit_requested

        windowed.steer(controls := Mock())
        xdotool("mousemove 80 120 key w click 4 key Return")
        while len(controls.mock_calls) < 6 and time.monotonic() < deadline_s:
            assert windowed.poll_inputs() == []
        assert controls.mock_calls == [
            call.point(0.25, 0.5), call.press("w"), call.release("w"), call.scroll(1),
            call.press("Enter"), call.release("Enter"),
        ]  # fmt: skip
