import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import make_pose, transform
from handspace.pipeline.results import Results
from handspace.tracking.estimate import PoseEstimate
from samples import make_frames


def test_a_late_tracker_is_predicted_and_a_silent_one_counts_as_lost():
    frames, results = make_frames(30), Results()
    for frame in frames[:2]:
        results.add_pose(frame, PoseEstimate(frame.time_s, frame.world_from_camera))
    predicted = results.update(frames[3], 0.0).pose.world_from_camera
    np.testing.assert_allclose(predicted, frames[3].world_from_camera, atol=5e-4)
    assert results.update(frames[29], 0.0).pose.world_from_camera is None


def test_every_map_correction_reaches_the_scene_once_even_during_a_stall():
    frames, results = make_frames(3), Results()
    moves = [
        make_pose(translation=(1, 0, 0)),
        make_pose(Rotation.from_rotvec([0, 0, 1]).as_matrix()),
    ]
    for frame, move in zip(frames, moves, strict=False):
        results.add_pose(frame, PoseEstimate(frame.time_s, np.eye(4), None, lambda _, m=move: m))
    correction, spot = results.update(frames[1], None).pose.map_correction, np.ones(3)
    np.testing.assert_allclose(
        transform(correction(spot), spot), transform(moves[1] @ moves[0], spot)
    )
    assert results.update(frames[2], 0.0).pose.map_correction is None
