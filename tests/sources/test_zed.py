import enum
import inspect
import json
import logging
import sys
import threading
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import zed_double
from handspace.dataset.calibration import read_calibration
from handspace.dataset.layout import LabelOrigin
from handspace.dataset.recorder import Recorder
from handspace.dataset.trajectory import read_trajectory
from handspace.errors import InputError, SetupError
from handspace.frame import RightEye
from handspace.geometry import invert, make_pose
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources import zed_sdk
from handspace.sources.cameras import CameraOptions, is_camera, open_camera
from handspace.sources.pose_jumps import JumpSmoother
from samples import CAMERA, assert_same_frames, make_frames, read_frames, write_sequence
from zed_double import HANG, Rig


@pytest.fixture
def plug_in(monkeypatch):
    return lambda frames, **faults: zed_double.install(Rig(frames, **faults), monkeypatch)


@pytest.fixture
def svo(tmp_path):
    (path := tmp_path / "a walk.svo2").touch()
    return str(path)


def take(count, name="zed", **options):
    with closing(open_camera(name, CameraOptions(**options))) as camera:
        return list(islice(camera, count))


def record(path, count):
    with closing(open_camera("zed")) as camera, Recorder(path, camera.info, LabelOrigin.MODEL) as r:
        frames = list(islice(camera, count))
        for frame in frames:
            r.add(frame, wait=True)
    return frames


@pytest.fixture(params=["v5.0.7", "v5.4.0"])
def sdk(request, real_data):
    names = json.loads((real_data.parent / "notes" / "zed-api-names.json").read_text())
    return request.param, names["versions"][request.param]


def test_the_double_has_nothing_that_the_sdk_lacks(sdk):
    version, api = sdk
    newer = {"SENSOR_CONFIGURATION_CHANGED", "POTENTIAL_CALIBRATION_ISSUE", "GEN_3"}
    assert len(zed_double.API) > 25
    for name, double in zed_double.API.items():
        if issubclass(double, enum.Enum):
            extra = set(double.__members__) - set(api["enums"][name]["members"])
            assert extra <= (set() if version == "v5.4.0" else newer)
            continue
        real = api["classes"][name]
        defaults = {entry["name"]: entry.get("default") for entry in real.get("constructor", [])}
        for member, value in inspect.getmembers(double):
            if inspect.isfunction(value) and member[0] != "_":
                ours = [p for p in inspect.signature(value).parameters if p != "self"]
                theirs = [entry["name"] for entry in real["methods"][member]["params"]]
                # Names differ between releases, which is why the double takes only positions.
                assert ours == theirs if version == "v5.4.0" else len(ours) <= len(theirs), member
            elif member[0] != "_":
                assert member in real["properties"]
                if version == "v5.4.0" and name.endswith("Parameters") and value is not None:
                    stated = defaults.get(member) or defaults.get(f"_{member}")
                    assert stated in (None, str(value)), member


def test_every_remedy_is_for_a_real_code(sdk):
    newer = {"CAMERA_EXCEEDS_BANDWIDTH"} if sdk[0] == "v5.0.7" else set()
    assert set(zed_sdk._REMEDIES) - set(sdk[1]["enums"]["ERROR_CODE"]["members"]) == newer


def test_frames_outlive_the_sdks_buffers(plug_in):
    rig = plug_in(expected := make_frames())
    assert_same_frames(take(5), expected)
    asked = rig.parameters
    assert (asked.camera_resolution.name, asked.camera_fps) == ("HD720", 60)
    assert asked.depth_minimum_distance == 0.1
    assert rig.closes == 1


def test_a_recording_of_the_simulated_wearer_holds_what_the_live_run_saw(plug_in, tmp_path):
    truth = list(islice(SimulatedSource.of(Wearer(1, "idle", 1), size=(160, 90)), 6))
    plug_in(truth)
    live = record(tmp_path / "take", 6)
    assert_same_frames(recorded := read_frames(tmp_path / "take"), live)
    for frame, true in zip(recorded, truth, strict=True):
        np.testing.assert_array_equal(frame.rgb, true.rgb)
        up, true_up = (f.world_from_camera[:3, :3].T @ f.up_in_world for f in (frame, true))
        np.testing.assert_allclose(up, true_up, atol=1e-6)


def test_someone_elses_pyzed_names_the_installer_and_replay_still_works(tmp_path, monkeypatch):
    (tmp_path / "pyzed").mkdir()
    (tmp_path / "pyzed" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SetupError, match=r"get_python_api\.py"):
        open_camera("zed")
    del sys.modules["pyzed"]
    assert len(read_frames(write_sequence(tmp_path / "take"))) == 5


@pytest.mark.parametrize("version", ["4.2.5", "5.0.4"])
def test_an_old_sdk_is_refused(plug_in, version):
    plug_in(make_frames(), version=version)
    with pytest.raises(SetupError, match=r"5\.0\.5 or later"):
        open_camera("zed")


def test_closing_returns_while_the_camera_hangs(plug_in):
    rig, frames = plug_in(make_frames(30), grabs={20: [HANG]}), []
    camera = open_camera("zed")
    capture = threading.Thread(target=lambda: frames.extend(camera), daemon=True)
    capture.start()
    assert rig.hanging.wait(20)
    camera.close()
    assert rig.closes == 0
    rig.unhang.set()
    capture.join(20)
    assert (len(frames), rig.closes) == (20, 1)


def test_the_feed_resumes_after_an_unplug_with_no_stale_picture(plug_in):
    plug_in(
        expected := make_frames(), grabs={2: ["CAMERA_REBOOTING"] * 30 + ["CAMERA_NOT_DETECTED"]}
    )
    assert_same_frames(take(5), expected)


def test_a_camera_that_stays_away_ends_the_run(plug_in):
    plug_in(make_frames(2))
    camera = open_camera("zed", CameraOptions(reconnect_s=0.05))
    with pytest.raises(SetupError, match=r"CAMERA_NOT_DETECTED.*USB 3"):
        list(camera)
    assert "reconnecting" in camera.status


@pytest.mark.parametrize("code", ["CUDA_ERROR", "FAILURE", "CAMERA_NOT_INITIALIZED"])
def test_a_failure_stops_the_run_with_its_code(plug_in, code):
    plug_in(make_frames(), grabs={1: [code]})
    with pytest.raises(SetupError, match=code):
        take(5)


def test_corrupted_frames_are_counted_and_warnings_come_once(plug_in, caplog):
    issue = ["POTENTIAL_CALIBRATION_ISSUE"]
    plug_in(
        make_frames(),
        grabs={1: ["CORRUPTED_FRAME"], 2: issue, 3: issue},
        open_code="CONFIGURATION_FALLBACK",
    )
    camera = open_camera("zed")
    assert [frame.index for frame in islice(camera, 4)] == [0, 2, 3, 4]
    assert camera.skipped_frames == 1
    assert caplog.text.count(issue[0]) == caplog.text.count("CONFIGURATION_FALLBACK") == 1


def test_each_name_opens_its_own_input(plug_in, svo):
    for name, opened in {
        "zed": ("usb",),
        "zed:1234": ("serial", 1234),
        "zed://localhost": ("stream", "localhost", 30000),
        "zed://localhost:31000": ("stream", "localhost", 31000),
        svo: ("svo", svo),
    }.items():
        rig = plug_in(make_frames())
        assert is_camera(name)
        assert len(take(2, name)) == 2
        assert rig.opened == opened


@pytest.mark.parametrize("name", ["kinect", "zed:left", "missing.svo2"])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(InputError, match=name):
        open_camera(name)


def test_an_svo_that_ends_a_frame_early_ends_cleanly(plug_in, svo):
    plug_in(make_frames(9), svo_frames=10)
    camera = open_camera(svo)
    assert (camera.info.frame_count, camera.info.is_live, len(list(camera))) == (10, False, 9)


@pytest.mark.parametrize("position", [lambda n: min(n, 9), lambda n: n % 10])
def test_an_svo_that_never_ends_is_bounded(plug_in, svo, position):
    plug_in(cycle(make_frames(10)), svo_position=position)
    assert len(take(1000, svo)) == 10


def test_without_an_imu_there_are_poses_but_no_gravity(plug_in, svo):
    for name, fault in ((svo, {"svo_lacks_imu": True}), ("zed", {"has_imu": False})):
        plug_in(make_frames(), **fault)
        frame = take(2, name)[1]
        assert frame.world_from_camera is not None
        assert frame.up_in_world is None


def test_depth_that_is_not_finite_is_zero_and_too_close_still_occludes(plug_in, tmp_path):
    frames = make_frames(1)
    frames[0].depth_m[0, :5] = np.nan, np.inf, -np.inf, 0.05, 0.15
    plug_in(frames)
    (live,) = record(tmp_path / "take", 1)
    np.testing.assert_allclose(live.depth_m[0, :6], [0, 0, 0, 0, 0.15, 1])
    np.testing.assert_allclose(live.occluding_depth_m[0, :6], [0, 0, 0.1, 0.1, 0.15, 1])
    assert_same_frames(read_frames(tmp_path / "take"), [live])


def test_recordings_use_the_rectified_intrinsics(plug_in, tmp_path):
    plug_in(make_frames())
    record(tmp_path / "take", 1)
    calibration = read_calibration(tmp_path / "take" / "calibration.yaml")
    assert calibration.camera(64, 48) == CAMERA
    assert calibration.baseline_m == 0.063


def test_the_right_eye_comes_only_when_asked_for(plug_in):
    first, second = make_frames(2)
    plug_in([replace(first, right_eye=RightEye(0.063, second.rgb, second.depth_m))])
    assert take(1)[0].right_eye is None
    (frame,) = take(1, right_eye=True)
    assert_same_frames([frame], [first])
    np.testing.assert_array_equal(frame.right_eye.rgb, second.rgb)
    np.testing.assert_array_equal(frame.right_eye.depth_m, second.depth_m)


def test_pictures_that_the_sdk_shrinks_still_fit_the_intrinsics(plug_in):
    plug_in(make_frames(), working_scale=0.5)
    (frame,) = take(1)
    assert frame.rgb.shape[:2] == frame.depth_m.shape == (48, 64)


def test_times_rise_whatever_the_wall_clock_does(plug_in):
    stamps_ms = [5000, 5020, 1000, 1020, 1020, 0, 1100]
    plug_in(make_frames(7), fps=50, clock_ns=lambda n: stamps_ms[n] * 10**6)
    assert [frame.time_s for frame in take(7)] == pytest.approx(np.arange(7) * 0.02)


@pytest.mark.parametrize(("shift_m", "turn_deg"), [(0.5, 0), (0, 20), (0.2, 10)])
def test_a_pose_jump_is_logged_and_let_in_slowly(plug_in, caplog, shift_m, turn_deg):
    caplog.set_level(logging.INFO)
    jump = make_pose(Rotation.from_euler("y", turn_deg, degrees=True).as_matrix(), (0, 0, shift_m))
    truth = make_frames(330)
    raw = truth[:10] + [
        replace(f, world_from_camera=jump @ f.world_from_camera) for f in truth[10:]
    ]
    plug_in(raw)
    poses = [frame.world_from_camera for frame in take(330)]
    for index in range(1, 330):
        step = invert(poses[index - 1]) @ poses[index]
        true_step = invert(truth[index - 1].world_from_camera) @ truth[index].world_from_camera
        np.testing.assert_allclose(step, true_step, atol=0.003)
    np.testing.assert_allclose(poses[-1], raw[-1].world_from_camera, atol=1e-9)
    assert caplog.text.count("jumped") == 1


@pytest.mark.parametrize("name", ["tum_fr1_rpy_a", "hololens_walk"])
def test_real_head_motion_is_not_taken_for_jumps(real_data, name):
    trajectory = read_trajectory(real_data / "rgbd" / name / "groundtruth.txt")
    smoother = JumpSmoother()
    for time_s, pose in zip(trajectory.times_s, trajectory.poses, strict=True):
        smoother.smooth(time_s, pose)
    assert smoother.jumps == 0


def test_junk_poses_show_as_lost_and_stay_out_of_the_trajectory(plug_in, tmp_path):
    frames = make_frames(104)
    frames[2:102] = [replace(frame, world_from_camera=None) for frame in frames[2:102]]
    frames[102].world_from_camera[0, 3] = np.nan
    plug_in(frames)
    camera = open_camera("zed")
    statuses = [camera.status for _ in islice(camera, 104)]
    assert [index for index, status in enumerate(statuses) if "lost" not in status] == [0, 1, 103]
    record(tmp_path / "take", 104)
    trajectory = read_trajectory(tmp_path / "take" / "groundtruth.txt")
    assert trajectory.positions_m[:, 0] == pytest.approx([0, 0.01, 1.03])


@pytest.mark.parametrize("code", ["CAMERA_DETECTION_ISSUE", "CAMERA_NOT_DETECTED"])
def test_half_a_camera_gives_its_code_and_suggests_a_replug(plug_in, code):
    plug_in(make_frames(), open_code=code)
    with pytest.raises(SetupError, match=f"{code}.*USB 3"):
        open_camera("zed")
