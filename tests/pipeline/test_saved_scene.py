"""`--scene FILE` puts objects back on their real spots, whatever world the next run starts in."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from handspace import App, Outputs
from handspace.dataset.trajectory import read_trajectory
from handspace.geometry import invert, make_pose, transform
from handspace.pipeline import live, saved_room
from handspace.tracking.room_map import RoomMap
from pipeline import runs
from pipeline.runs import FPS, Progress
from samples import make_frames, write_sequence
from zed_double import Rig, install

ELSEWHERE = make_pose(Rotation.from_rotvec([0, 1.0, 0]).as_matrix(), (1.5, 0.2, -2))


def true_spot(folder, true_pose_at):
    """Where in the real room the run's last picture drew its first object."""
    poses = read_trajectory(Path(folder, "trajectory.txt"))
    position = np.array(runs.scene(folder)["objects"][0]["position"])
    return transform(true_pose_at(poses.times_s[-1]) @ invert(poses.poses[-1]), position)


def moved_elsewhere(frames):
    return [replace(f, world_from_camera=ELSEWHERE @ f.world_from_camera) for f in frames]


@pytest.mark.parametrize("pose", [("--pose", "track"), ()])
def test_a_scene_reopens_on_its_spot_in_another_run(cli, frames, pose):
    write_sequence(Path("monday"), frames[:12])
    write_sequence(Path("tuesday"), moved_elsewhere(frames[-12:]))
    for day in ("monday", "tuesday"):
        cli(
            "replay", day, *pose, "--gestures", "off", "--scene", "desk.json", "--out", f"{day}-run"
        )
    spots = [
        true_spot(f"{day}-run", lambda time_s: frames[round(time_s * FPS)].world_from_camera)
        for day in ("monday", "tuesday")
    ]
    assert np.linalg.norm(spots[1] - spots[0]) < 0.01


def test_a_zed_finds_the_room_again_and_its_recording_repeats_that(cli, frames, monkeypatch):
    monkeypatch.setattr(live, "STALLED_S", 60)
    dark = [replace(f, rgb=0 * f.rgb, depth_m=0 * f.depth_m) for f in frames[-12:-9]]
    for day, seen in (("monday", frames), ("tuesday", moved_elsewhere(dark + frames[-9:]))):
        install(Rig(Progress(monkeypatch).in_step(seen), FPS), monkeypatch)
        cli("record", day, "--seconds", 0.7, "--scene", "desk.json", "--out", f"{day}-run")
    monday = true_spot("monday-run", lambda t: frames[round(t * FPS)].world_from_camera)
    tuesday = true_spot("tuesday-run", lambda t: frames[round(t * FPS) - 12].world_from_camera)
    assert np.linalg.norm(tuesday - monday) < 0.01
    poses = runs.rows("tuesday-run/trajectory.txt")
    assert poses[0, 0] >= 3 / FPS - 1e-3
    Path("desk.json.map").unlink()
    cli("replay", "tuesday", "--as-recorded", "--out", "again")
    np.testing.assert_allclose(runs.rows("again/trajectory.txt"), poses, atol=1e-5)


def test_another_room_shows_nothing_and_changes_nothing(cli, short_take):
    cli("replay", short_take, "--pose", "track", "--scene", "desk.json")
    saved = [Path(name).read_bytes() for name in ("desk.json", "desk.json.map")]
    other = write_sequence(Path("other"), make_frames())
    cli("replay", other, "--pose", "track", "--scene", "desk.json", "--out", "run")
    assert not len(read_trajectory(Path("run/trajectory.txt")))
    assert saved == [Path(name).read_bytes() for name in ("desk.json", "desk.json.map")]


def test_a_damaged_or_stray_map_is_reported_and_left_alone(cli, short_take):
    cli("replay", short_take, "--scene", "desk.json")
    Path("desk.json.map").write_bytes(cut := Path("desk.json.map").read_bytes()[:999])
    assert "is damaged" in cli("replay", short_take, "--scene", "desk.json", ok=False).stderr
    Path("desk.json").unlink()
    assert "--force" in cli("replay", short_take, "--scene", "desk.json", ok=False).stderr
    assert Path("desk.json.map").read_bytes() == cut


def test_the_scene_and_its_map_are_on_disk_while_the_run_goes_on(take, tmp_path):
    app = App(take, outputs=Outputs(window=False, scene=tmp_path / "scene.json"))

    @app.on_frame
    def edit_and_look(update):
        if update.frame.index == 1:
            app.do("speed_7")
        if len(list(tmp_path.glob("scene.*"))) == 2 and runs.scene(tmp_path)["speed"] == 7:
            app.stop()

    assert app.run()["frames"] < 3 * FPS


def test_a_scene_from_the_first_half_of_a_real_sequence_reopens_in_the_second(cli, real_data):
    sequence = real_data / "rgbd/tum_fr1_rpy_a"
    rows = [r for r in (sequence / "associations.txt").read_text().splitlines() if r[0] != "#"]
    for half, kept in (("first", rows[:60]), ("second", rows[180:240])):
        Path(half).mkdir()
        for name in ("rgb", "depth"):
            Path(half, name).symlink_to(sequence / name)
        shutil.copy(sequence / "calibration.yaml", half)
        Path(half, "associations.txt").write_text("\n".join(kept))
        cli("replay", half, "--gestures", "off", "--scene", "desk.json", "--out", f"{half}-run")
    truth = read_trajectory(sequence / "groundtruth.txt")
    first, second = (true_spot(f"{half}-run", truth.pose_at) for half in ("first", "second"))
    assert np.linalg.norm(second - first) < 0.03


def test_a_map_along_a_sources_own_poses_keeps_to_its_capacity(frames):
    rooms = RoomMap(), RoomMap(capacity=3)
    for room in rooms:
        poses = saved_room._AnchoredPoses(room, may_share_world=True)
        for metres in range(5):
            pose = make_pose(translation=(metres, 0, 0)) @ frames[0].world_from_camera
            poses.track(replace(frames[0], time_s=metres, world_from_camera=pose))
    assert [len(room.keyframes) for room in rooms] == [5, 3]
