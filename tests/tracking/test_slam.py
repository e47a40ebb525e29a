from dataclasses import replace

import cv2
import numpy as np
import pytest

from handspace.frame import Frame
from handspace.geometry import invert, transform
from handspace.simulator.body import EYE_HEIGHT_M, UP_IN_WORLD
from handspace.tracking.mesh import reconstruct
from handspace.tracking.room_map import RoomMap, hops_from
from handspace.tracking.slam import SlamTracker
from tracking.filming import (
    CAMERA,
    blank_wall,
    covered,
    film,
    follow,
    looking,
    retimed,
    stroll,
    with_panel,
    worst_error,
)


def assert_close(estimates, frames, first=None, metres=0.02, degrees=0.4):
    error_m, error_deg = worst_error(estimates, frames, first)
    assert error_m < metres
    assert error_deg < degrees


def darkened(frames):
    rng = np.random.default_rng(0)
    return [
        replace(f, rgb=rng.normal(f.rgb / 10, 2).round().clip(0, 255).astype(np.uint8))
        for f in frames
    ]


def enlarged(frame, size=(1920, 1080)):
    depth_m = cv2.resize(frame.depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    rgb = cv2.resize(frame.rgb, size)
    return replace(frame, camera=CAMERA.resized(*size), rgb=rgb, depth_m=depth_m)


HARDSHIPS = {
    "none": list,
    "dark": darkened,
    "flicker": lambda frames: [
        replace(f, rgb=cv2.convertScaleAbs(f.rgb, alpha=(1, 0.5, 1.2)[f.index % 3])) for f in frames
    ],
    "repeated depth": lambda frames: [
        replace(f, depth_m=frames[f.index - f.index % 3].depth_m) for f in frames
    ],
    "missing depth": lambda frames: [
        replace(f, depth_m=None) if f.index % 4 == 3 else f for f in frames
    ],
    "shifted colour": lambda frames: [replace(f, rgb=np.roll(f.rgb, 2, axis=1)) for f in frames],
    "1080p": lambda frames: [enlarged(frame) for frame in frames[:12]],
    "big steps": lambda frames: frames[::6],
}


@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_every_frame_is_tracked(hardship):
    frames = HARDSHIPS[hardship](stroll())
    # The simulator has a global shutter, and the first turn passes before that is learned.
    allowance = 2 if hardship in ("dark", "shifted colour", "big steps") else 1
    assert_close(follow(SlamTracker(), frames), frames, None, 0.03 * allowance, 0.6 * allowance)


def test_the_same_frames_give_the_same_poses():
    first, second = (follow(SlamTracker(), stroll()) for _ in range(2))
    assert np.array_equal(*([e.world_from_camera for e in run] for run in (first, second)))


def test_a_still_camera_holds_still():
    frames = film([looking()] * 12)
    assert_close(follow(SlamTracker(), frames), frames, metres=0.001, degrees=0.05)


@pytest.mark.parametrize(
    ("distance_m", "masked"), [(0.35, False), (0.9, True)], ids=["within reach", "masked"]
)
def test_what_travels_with_the_camera_is_left_out(distance_m, masked):
    frames, masks = zip(*(with_panel(f, 90, 170, distance_m, 50) for f in stroll()), strict=True)
    small_masks = [mask[::2, ::2].copy() for mask in masks] if masked else None
    assert_close(follow(SlamTracker(), frames, small_masks), frames, metres=0.03, degrees=0.6)


def test_something_that_passes_by_neither_drags_the_camera_nor_stays_in_the_map():
    frames = [with_panel(f, 20 + 9 * f.index, 130, 0.9)[0] for f in film([looking()] * 42)]
    tracker = SlamTracker()
    assert_close(follow(tracker, frames), frames, metres=0.01, degrees=0.2)
    for key in tracker.room.keyframes:
        assert (np.abs(key.depth_m - 0.9) < 1e-3).mean() < 0.02


def test_a_covered_lens_is_lost_until_a_known_place_is_seen():
    frames = stroll()
    tracker = SlamTracker()
    estimates = follow(tracker, retimed([*frames, *map(covered, frames[:15]), *frames[8:12]]))
    assert all(estimate.world_from_camera is None for estimate in estimates[45:60])
    assert_close(estimates[60:], frames[8:12], first=frames[0])


def test_no_pose_is_invented_in_another_room_or_before_a_blank_wall():
    elsewhere = film([looking(yaw) for yaw in range(0, 360, 45)], seed=2)
    frames = retimed([*stroll(), *map(blank_wall, range(4)), *elsewhere])
    assert all(e.world_from_camera is None for e in follow(SlamTracker(), frames)[45:])


def test_a_map_starts_only_when_there_is_something_to_hold_on_to():
    frames = retimed([covered(stroll()[0]), *map(blank_wall, range(4)), *stroll()[:3]])
    estimates = follow(SlamTracker(), frames)
    assert all(estimate.world_from_camera is None for estimate in estimates[:5])
    assert_close(estimates[5:], frames[5:])


def test_walking_up_to_a_blank_wall_is_lost_and_not_standing_still():
    marked = blank_wall(0)
    marked.rgb[:, :60] = stroll()[0].rgb[:, :60]
    estimates = follow(SlamTracker(), [marked, *map(blank_wall, range(1, 5))])
    assert [e.world_from_camera is not None for e in estimates] == [True] + [False] * 4


def test_a_loop_is_closed_and_things_stay_on_their_spots():
    # With the focal length 1% wrong, a full turn comes out about 3 degrees wrong.
    wrong = replace(CAMERA, fx=CAMERA.fx * 1.01, fy=CAMERA.fy * 1.01)
    frames = [replace(f, camera=wrong) for f in film(looking(yaw) for yaw in range(0, 361, 6))]
    tracker, ahead, things, largest_m = SlamTracker(), np.array([0, 0, 1.0]), {}, 0.0
    for frame in frames:
        estimate = tracker.track(frame)
        if correction := estimate.map_correction:
            moved = {i: transform(correction(spot), spot) for i, spot in things.items()}
            largest_m = max(largest_m, *(np.linalg.norm(moved[i] - things[i]) for i in things))
            things = moved
        if frame.index in (0, 45):
            things[frame.index] = transform(estimate.world_from_camera, ahead)
    assert tracker.room.loop_count >= 1
    assert largest_m > 0.02
    for index, spot in things.items():
        _, fit = tracker.room.relocalise(tracker._view(frames[index], None))
        assert transform(fit.camera_from_world, spot) == pytest.approx(ahead, abs=0.01)
    assert transform(invert(estimate.world_from_camera), things[0]) == pytest.approx(
        ahead, abs=0.01
    )


def test_a_known_room_adds_no_keyframes():
    tracker, counts = SlamTracker(), []
    frames = retimed([*stroll(), *stroll()[-2:0:-1]] * 2)
    for lap in (frames[:88], frames[88:]):
        follow(tracker, lap)
        counts.append(len(tracker.room.keyframes))
    assert counts[0] == counts[1] > 2


def test_a_full_map_stays_in_one_piece_and_goes_on_tracking():
    frames, room = film(looking(yaw) for yaw in range(0, 240, 8)), RoomMap(capacity=6)
    assert_close(follow(SlamTracker(room), frames), frames, metres=0.07, degrees=1.2)
    assert room.added_count > 6
    assert len(room.keyframes) == len(hops_from(room.keyframes[0])) == 6


def test_up_the_planes_and_the_mesh_match_the_room():
    frames = film(looking(yaw, down_deg=40, roll_deg=15) for yaw in range(0, 130, 8))
    tracker = SlamTracker()
    up = follow(tracker, frames)[-1].up_in_world
    room_from_map = frames[0].world_from_camera
    assert np.degrees(np.arccos(UP_IN_WORLD @ room_from_map[:3, :3] @ up)) < 1

    floor, *others = tracker.planes()
    assert floor.height_m == pytest.approx(-EYE_HEIGHT_M, abs=0.03)
    assert floor.outline_in_world @ up == pytest.approx(floor.height_m, abs=1e-3)
    assert any(0.6 < plane.height_m - floor.height_m < 1.1 for plane in others)

    mesh = reconstruct(tracker.room.keyframes)
    ahead = np.maximum(mesh.vertices_in_world, (-np.inf, -np.inf, 0.01))
    pixels = np.rint(CAMERA.project(ahead)).astype(int)
    inside = ((pixels >= 0) & (pixels < (CAMERA.width, CAMERA.height))).all(axis=1)
    x, y = pixels[inside].T
    assert np.median(np.abs(frames[0].depth_m[y, x] - mesh.vertices_in_world[inside, 2])) < 0.015
    assert np.median(np.abs(frames[0].rgb[y, x] - mesh.rgb[inside].astype(int))) < 8
    a, b, c = mesh.vertices_in_world[mesh.triangles].swapaxes(0, 1)
    assert ((np.cross(b - a, c - a) * a).sum(axis=1) < 0).mean() > 0.9  # toward the camera


@pytest.mark.parametrize("size", [(1, 1), (33, 700), (1001, 77)])
def test_pictures_of_any_size_are_taken(size):
    rng, tracker = np.random.default_rng(0), SlamTracker()
    for i in range(3):
        rgb = rng.integers(0, 255, (*size[::-1], 3), np.uint8)
        depth_m = rng.uniform(0, 20, size[::-1]).astype(np.float32)
        estimate = tracker.track(Frame(i, i / 30, CAMERA.resized(*size), rgb, depth_m))
    assert estimate.world_from_camera is None
