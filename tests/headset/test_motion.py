from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from handspace.render.headset.motion import CameraClock, TurnPredictor
from handspace.tracking.estimate import PoseEstimate
from interaction.staging import turned


@given(st.floats(-2e9, 2e9), st.floats(-1e-4, 1e-4), st.integers(0, 1000))
def test_the_clock_ignores_hold_ups_and_follows_drift(epoch_s, drift, seed):
    clock, held_s = CameraClock(), np.random.default_rng(seed).uniform(0, 0.03, 400)
    held_s[::20] = 0
    for true_s, held in zip(np.arange(400) / 30, held_s, strict=True):
        assert clock.due_s(epoch_s + true_s * (1 + drift), true_s + held) == approx(
            true_s, abs=3e-4
        )


def test_a_repeated_or_earlier_picture_counts_as_new():
    clock = CameraClock()
    assert [clock.due_s(source_s, now_s) for source_s, now_s in [(5, 1), (5, 2), (0, 3)]] == [
        1,
        2,
        3,
    ]


def turning(*poses):
    predictor = TurnPredictor()
    for pose in poses:
        predictor.add(pose)
    return lambda elapsed_s: predictor.now_from_then(elapsed_s, np.eye(4))


def test_a_turn_goes_on_but_not_for_ever():
    poses = [PoseEstimate(t, turned("x", 40) @ turned("y", 100 * t)) for t in np.arange(9) / 60]
    predicted = turning(*poses, poses[-1])
    assert predicted(0.05) == approx(turned("y", -5)[:3, :3])
    assert predicted(9) == approx(turned("y", -15)[:3, :3])


def test_a_loss_a_gap_or_a_moved_map_is_no_turn():
    before, after = PoseEstimate(0, np.eye(4)), PoseEstimate(0.03, turned("y", 20))
    assert turning(before, PoseEstimate(0.02, None), after)(0.05) == approx(np.eye(3))
    assert turning(before, replace(after, time_s=1))(0.05) == approx(np.eye(3))
    corrected = replace(after, map_correction=lambda _: turned("y", 20))
    assert turning(before, corrected)(0.05) == approx(np.eye(3))
