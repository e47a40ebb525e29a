from contextlib import closing

import numpy as np
import pytest

from handspace.simulator.backdrop import BackdropSource
from handspace.simulator.source import Setting, SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import open_source, read_frame_labels, read_label_spans

SMALL = ("--size", "161x91", "--fps", 5)


@pytest.fixture(scope="module")
def sequence(handspace, tmp_path_factory):
    path = tmp_path_factory.mktemp("simulate") / "two gestures"
    handspace("simulate", path, "--seed", 5, "--script", "1,lock", *SMALL)
    return path


def test_the_written_sequence_is_what_the_seed_renders(sequence):
    simulated = SimulatedSource.of(Wearer(5, "1,23"), (161, 91), 5)
    with closing(open_source(sequence)) as stored:
        assert [span.gesture for span in read_label_spans(stored)] == [1, 23]
        assert stored.info.frame_count == simulated.info.frame_count
        rows = zip(stored, read_frame_labels(stored), simulated.with_truth(), strict=True)
        for read, label, (frame, truth) in rows:
            assert np.array_equal(read.rgb, frame.rgb)
            assert np.allclose(read.depth_m, frame.depth_m, atol=0.00051)
            assert np.allclose(read.world_from_camera, frame.world_from_camera, atol=1e-5)
            assert (label.box or (0, 0, 0, 0)) == truth.box


def test_a_short_background_plays_back_and_forth_behind_the_hands(sequence):
    with closing(open_source(sequence)) as recording:
        real = list(recording)
        wearer = Wearer(6, "30", seconds=(len(real) + 2) / 5)
        shots = list(BackdropSource(wearer, Setting.sample(6), recording).with_truth())
    assert any(truth.hand_mask.any() for _, truth in shots)
    for (frame, truth), original in zip(shots, [*real, real[-2], real[-3]], strict=True):
        hands = truth.hand_mask > 0
        assert np.array_equal(frame.world_from_camera, original.world_from_camera)
        assert np.array_equal(frame.depth_m[~hands], original.depth_m[~hands])
        assert (frame.rgb == original.rgb)[~hands].mean() > 0.9
        assert (truth.depth_m[hands] < 0.8).all()


def test_hands_go_into_a_real_recording(handspace, real_data, tmp_path):
    recording = real_data / "rgbd" / "tum_fr1_rpy_a"
    options = ("--background", recording, "--script", "30,1", "--seconds", 1.5, "--size", "160x120")
    result = handspace("simulate", tmp_path / "real.tgz", *options)
    assert "only 1 of the 2 gestures" in result.stderr
    with closing(open_source(tmp_path / "real.tgz")) as stored:
        frame, label = list(stored)[-1], read_frame_labels(stored)[-1]
    left, top, width, height = label.box
    assert label.gesture == 30
    assert 0.3 < frame.depth_m[top + 2 * height // 3, left + width // 2] < 0.55


def test_nothing_is_replaced_unasked_nor_by_its_own_background(handspace, sequence):
    before = (sequence / "associations.txt").read_bytes()
    assert "already exists" in handspace("simulate", sequence, *SMALL, ok=False).stderr
    result = handspace("simulate", sequence, "--background", sequence, "--force", ok=False)
    assert "holds the background" in result.stderr
    assert (sequence / "associations.txt").read_bytes() == before


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [("--size", "99999x360", "1280x720"), ("--script", "1,41", "'41' is not a gesture"),
     ("--seconds", "nan", "must be a number"), ("--background", "absent", "no such file")],
)  # fmt: skip
def test_bad_options_are_refused_before_writing(handspace, tmp_path, option, value, message):
    assert message in handspace("simulate", tmp_path / "out", option, value, ok=False).stderr
    assert not (tmp_path / "out").exists()
