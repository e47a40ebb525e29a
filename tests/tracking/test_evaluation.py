import numpy as np
import pytest
from evo.core import metrics
from evo.core.trajectory import PoseTrajectory3D
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from handspace.dataset.trajectory import Trajectory, read_trajectory
from handspace.errors import HandspaceError
from handspace.evaluation.trajectory import compare


def wander(seed, count=60):
    rng = np.random.default_rng(seed)
    turns = Rotation.from_rotvec(rng.normal(0, 0.05, (count, 3)).cumsum(axis=0))
    return Trajectory(
        np.arange(count) / 10, rng.normal(0, 0.05, (count, 3)).cumsum(0), turns.as_quat()
    )


def part(trajectory, kept):
    t = trajectory
    return Trajectory(t.times_s[kept], t.positions_m[kept], t.quaternions_xyzw[kept])


@pytest.mark.parametrize(
    ("name", "fit_scale", "pairs", "ate_m"),
    [("rgbdslam", False, 785, 0.013470), ("ORB_kf_mono", True, 32, 0.009755)],
)
def test_real_trajectories_score_as_in_evo(real_data, name, fit_scale, pairs, ate_m):
    estimate, truth = (
        read_trajectory(real_data / f"formats/trajectories/freiburg1_xyz-{each}.txt")
        for each in (name, "groundtruth")
    )
    figures = compare(estimate, truth, fit_scale=fit_scale).figures()
    assert (figures["pairs"], round(figures["ate_m"], 6)) == (pairs, ate_m)


def test_drift_matches_evo():
    pair = wander(0), wander(1)
    figures = compare(*pair).figures()
    estimate, truth = (
        PoseTrajectory3D(poses_se3=list(t.poses), timestamps=t.times_s) for t in pair
    )
    for name, relation in (("drift_m", "translation_part"), ("drift_deg", "rotation_angle_deg")):
        metric = metrics.RPE(metrics.PoseRelation[relation], delta=10, all_pairs=True)
        metric.process_data((truth, estimate))
        assert figures[name] == pytest.approx(metric.get_statistic(metrics.StatisticsType.rmse))


@given(st.integers(0, 1000), st.floats(0.1, 10))
def test_the_choice_of_world_and_unit_does_not_count(seed, scale):
    truth, turn = wander(seed), Rotation.random(rng=seed)
    turned = (turn * Rotation.from_quat(truth.quaternions_xyzw)).as_quat()
    estimate = Trajectory(truth.times_s, turn.apply(truth.positions_m) / scale + 3, turned)
    figures = compare(estimate, truth, fit_scale=True).figures()
    assert figures["scale"] == pytest.approx(scale)
    assert max(figures["ate_m"], figures["drift_m"], figures["drift_deg"]) < 1e-6


def test_a_mirror_image_is_not_aligned_away():
    truth = wander(0)
    mirrored = Trajectory(truth.times_s, truth.positions_m * (-1, 1, 1), truth.quaternions_xyzw)
    assert compare(mirrored, truth).figures()["ate_m"] > 0.03


def test_lost_frames_lower_the_coverage():
    truth = wander(0)
    estimate = part(truth, np.r_[:20, 35:60])
    assert compare(estimate, truth, truth.times_s).coverage == 0.75
    assert compare(estimate, truth).coverage == pytest.approx(0.75, abs=0.04)


def test_under_a_second_has_no_drift():
    assert compare(part(wander(0), np.r_[:5]), wander(0)).figures()["drift_deg"] is None


@pytest.mark.parametrize("kept", [np.r_[:0], np.r_[:30]])
def test_trajectories_that_share_no_times_are_refused(kept):
    with pytest.raises(HandspaceError, match="check their clocks"):
        compare(part(wander(0), kept), part(wander(0), np.r_[30:60]))
