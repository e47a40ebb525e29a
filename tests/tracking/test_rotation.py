from dataclasses import replace

import numpy as np
import pytest

from handspace.errors import InputError
from handspace.frame import SourceInfo
from handspace.tracking.choose import make_tracker
from handspace.tracking.estimate import RecordedPoses
from handspace.tracking.rotation import RotationTracker
from handspace.tracking.slam import SlamTracker
from tracking.filming import (
    CAMERA,
    blank_wall,
    film,
    follow,
    looking,
    retimed,
    with_panel,
    worst_error,
)


def is_exactly_still(estimates):
    return all(np.array_equal(each.world_from_camera, np.eye(4)) for each in estimates)


def test_turning_to_and_fro_is_followed_without_drift():
    there = film(looking(2 * i, down_deg=15 + i / 2, roll_deg=i) for i in range(20))
    frames = retimed(replace(frame, depth_m=None) for frame in [*there, *there[::-1]] * 4)
    estimates = follow(RotationTracker(), frames)
    assert worst_error(estimates, frames)[1] < 0.5
    assert worst_error(estimates[-1:], frames[-1:])[1] < 0.15


@pytest.mark.parametrize("background", ["room", "blank wall"])
def test_an_unmasked_moving_arm_does_not_turn_a_still_camera(background):
    stills = film([looking()] * 15) if background == "room" else map(blank_wall, range(15))
    frames = [with_panel(f, 60 + 8 * f.index, 70, 0.4, top_px=60)[0] for f in stills]
    assert is_exactly_still(follow(RotationTracker(), frames))


def test_a_masked_thing_may_fill_most_of_the_picture():
    stills = film([looking()] * 10)
    frames, masks = zip(*(with_panel(f, 40 + 4 * f.index, 250, 0.4) for f in stills), strict=True)
    assert not is_exactly_still(follow(RotationTracker(), frames))
    assert is_exactly_still(follow(RotationTracker(), frames, masks))


@pytest.mark.parametrize(
    ("has_depth", "has_poses", "mode", "kind"),
    [
        (True, True, None, RecordedPoses),
        (True, True, "track", SlamTracker),
        (True, False, None, SlamTracker),
        (False, True, "track", RotationTracker),
        (False, False, None, RotationTracker),
    ],
)
def test_the_source_decides_the_tracker(has_depth, has_poses, mode, kind):
    assert type(make_tracker(SourceInfo("a", CAMERA, 30, 1, has_depth, has_poses), mode)) is kind


def test_recorded_poses_that_are_not_there_are_refused():
    with pytest.raises(InputError, match="--pose track"):
        make_tracker(SourceInfo("a", CAMERA, 30, 1, True, False), "recorded")
