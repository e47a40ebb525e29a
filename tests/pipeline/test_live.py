"""`live`, against the double of the ZED SDK, the simulator and files that stand in for cameras."""

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from handspace import App, Outputs
from handspace.geometry import invert, make_pose, transform
from handspace.pipeline import live
from handspace.pipeline.perception import Perception
from handspace.render.renderer import Renderer
from handspace.simulator.puppet import Puppet
from handspace.simulator.source import Setting, SimulatedSource
from pipeline import runs
from pipeline.runs import FPS, Progress
from zed_double import HANG, Rig, install

HEADLESS = Outputs(window=False)


@pytest.fixture
def captions(monkeypatch):
    """What the real renderer is asked to write at the top of each picture."""
    seen, draw = [], Renderer.draw

    def watched(renderer, frame, pose, view, hands, caption):
        seen.append(caption)
        draw(renderer, frame, pose, view, hands, caption)

    monkeypatch.setattr(Renderer, "draw", watched)
    return seen


def test_a_zed_wearers_stroke_moves_the_object(cli, frames, monkeypatch):
    install(Rig(Progress(monkeypatch).in_step(frames), FPS), monkeypatch)
    cli("live", "--seconds", 2.5, "--out", "run")
    assert runs.names("run") == ["move_right"]
    assert len(runs.rows("run/trajectory.txt")) == runs.metrics("run")["frames"] == 38


def test_a_missing_sdk_or_camera_leaves_no_outputs(cli, frames, monkeypatch):
    outputs = ("--out", "run", "--video", "out.mp4", "--scene", "scene.json")
    assert "get_python_api.py" in cli("live", *outputs, ok=False).stderr
    install(Rig(frames, open_code="CAMERA_NOT_DETECTED"), monkeypatch)
    assert "USB 3" in cli("record", "take", *outputs, ok=False).stderr
    assert not list(Path().iterdir())


def test_a_hung_camera_is_shown_as_stalled_and_then_given_up(cli, frames, monkeypatch, captions):
    rig = install(Rig(frames, FPS, grabs={5: [HANG]}, paced=True), monkeypatch)
    monkeypatch.setattr(live, "GIVE_UP_S", 2.5)
    outcome = cli("record", "take", "--video", "out.mp4", ok=False, may_leave=["capture"])
    rig.unhang.set()
    assert "has given no picture" in outcome.stderr and "No picture from the camera" in captions[-1]
    first, *_, last = runs.pictures("out.mp4")
    assert np.median(last) < np.median(first) / 3
    assert '"frames": 5' in cli("inspect", "take", "--json").stdout


def test_quitting_does_not_wait_for_a_hung_camera(frames, monkeypatch):
    rig = install(Rig(frames, FPS, grabs={3: [HANG]}), monkeypatch)
    app = App("zed", outputs=HEADLESS)
    app.on_frame(lambda update: rig.hanging.is_set() and app.stop())
    assert app.run()["frames"] == 3
    assert rig.closes == 0  # That would crash the SDK.
    rig.unhang.set()
    runs.wait_until(lambda: rig.closes == 1)


def test_the_picture_goes_on_while_the_gesture_thread_is_stalled(frames, monkeypatch):
    shown, see = [], Perception.see
    ten_shown = threading.Event()

    def stalling(perception, frame):
        assert ten_shown.wait(60)
        return see(perception, frame)

    def camera():
        for count, frame in enumerate(frames[:12]):
            runs.wait_until(lambda count=count: len(shown) >= count)
            yield frame

    monkeypatch.setattr(Perception, "see", stalling)
    install(Rig(camera(), FPS), monkeypatch)
    app = App("zed", outputs=HEADLESS)

    @app.on_frame
    def count(update):
        if update.arrived_s is not None:
            shown.append(update.frame.index)
        if len(shown) == 10:
            ten_shown.set()
            app.stop()

    app.run()
    assert shown == list(range(10))


def test_junk_poses_show_as_lost_and_stay_out_of_the_trajectory(cli, frames, monkeypatch, captions):
    searching = [replace(f, world_from_camera=None) if 3 <= f.index < 9 else f for f in frames]
    install(Rig(Progress(monkeypatch).in_step(searching), FPS), monkeypatch)
    cli("live", "--seconds", 0.8, "--out", "run")
    times_s = runs.rows("run/trajectory.txt")[:, 0]
    assert np.rint(times_s * FPS).tolist() == [0, 1, 2, 9, 10, 11]
    assert "Tracking lost (SEARCHING)" in captions


@pytest.fixture(scope="module")
def pinching():
    """A wearer who pinches toward the first object and then holds still."""
    puppet, frames = Puppet(), []
    puppet.point(0.62, 0.6)
    for frame in SimulatedSource(puppet, Setting.sample(7, traffic=False), (480, 270), FPS):
        frames.append(frame)
        if frame.index == 15:
            puppet.press("MouseLeft")
        if frame.index == 45:
            break
    return frames


def hold_an_object(rig, monkeypatch):
    """The app, and for each picture: whether it is live, who is busy, and the object as seen."""
    install(rig, monkeypatch)
    app, history = App("zed", outputs=HEADLESS), []

    @app.on_frame
    def watch(update):
        item, pose, hands = app.scene.selected, update.pose.world_from_camera, update.hands
        if hands and hands.hands and not app.interaction.busy_hands and update.frame.index < 30:
            between = hands.hands[0].joints_in_world_m[[4, 8]].mean(axis=0)
            app.scene = app.scene.with_object(replace(item, position=tuple(between)))
        if item and pose is not None:
            item = replace(item, position=transform(invert(pose), np.array(item.position)))
        history.append((update, app.interaction.busy_hands, item))

    return app, history


def test_a_pose_jump_leaves_a_held_object_in_the_hand(pinching, monkeypatch, caplog):
    jump = make_pose(translation=(0.5, 0, 0))
    frames = [
        replace(f, world_from_camera=jump @ f.world_from_camera) if f.index >= 35 else f
        for f in pinching
    ]
    caplog.set_level("INFO", "handspace")
    monkeypatch.setattr(live, "STALLED_S", 60)
    app, history = hold_an_object(Rig(Progress(monkeypatch).in_step(frames), FPS), monkeypatch)
    app.run(seconds=3)
    held = [(busy, item) for update, busy, item in history if update.frame.index >= 32]
    assert all(busy and item.scale == (1, 1, 1) for busy, item in held)
    assert np.ptp([item.position for _, item in held], axis=0).max() < 0.02
    assert "jumped by 0.50 m" in caplog.text


def test_an_unplug_lets_go_hides_the_old_picture_and_resumes(pinching, monkeypatch):
    away = {35: ["CAMERA_REBOOTING"] * 30 + ["CAMERA_NOT_DETECTED", HANG]}
    rig = Rig(Progress(monkeypatch).in_step(pinching), FPS, grabs=away)
    app, history = hold_an_object(rig, monkeypatch)
    app.on_frame(lambda _: rig.hanging.is_set() and not history[-1][1] and rig.unhang.set())
    app.on_frame(lambda update: update.frame.index > 35 and app.stop())
    app.run()
    at_34 = [(update, busy) for update, busy, _ in history if update.frame.index == 34]
    assert any(busy for update, busy, _ in history if update.frame.index <= 34)
    assert sum(update.arrived_s is not None for update, _ in at_34) <= 1
    stand_in, busy = at_34[-1]
    assert stand_in.arrived_s is None and stand_in.frame.rgb.max() <= 51 and not busy
    assert history[-1][0].frame.index > 34 and history[-1][0].arrived_s


def test_a_near_hand_with_far_depth_is_not_put_far_away(pinching, monkeypatch):
    """Stereo gives what is nearer than its minimum a large depth that looks valid."""
    frames = [
        replace(f, depth_m=np.full_like(f.depth_m, 2)) if f.index > 20 else f for f in pinching
    ]
    install(Rig(Progress(monkeypatch).in_step(frames), FPS), monkeypatch)
    app, hands = App("zed", outputs=HEADLESS), []
    app.on_frame(lambda update: hands.extend(update.hands.hands if update.hands else ()))
    app.run(seconds=2)
    assert hands and max(hand.joints_in_camera_m[:, 2].max() for hand in hands) < 0.7


def test_a_side_by_side_display_gets_both_eyes(cli, short_take):
    cli("replay", short_take, "--display", "stereo", "--video", "out.mp4")
    assert runs.pictures("out.mp4")[0].shape == (270, 960, 3)


def test_an_svo_file_replays_frame_by_frame(cli, frames, monkeypatch):
    rig = install(Rig(frames[:5], FPS), monkeypatch)
    Path("walk.svo2").touch()
    cli("replay", "walk.svo2", "--out", "run")
    assert rig.opened == ("svo", "walk.svo2") and runs.metrics("run")["recognised"] == 5


def test_a_misspelt_camera_is_told_the_right_names(cli):
    assert "zed-usb" in cli("live", "web-cam", ok=False).stderr
