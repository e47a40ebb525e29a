"""Faults that users of ONNX Runtime report: spinning threads, new shapes and stale answers."""

from dataclasses import replace

import numpy as np
import psutil

from handspace.geometry import Camera
from handspace.hands import weights
from handspace.hands.crop import CROP_PX
from handspace.hands.follower import HandFollower
from handspace.hands.networks import HandNetworks
from handspace.inference import Session, open_session
from handspace.sources.open import open_source

A, B = np.random.default_rng(0).integers(0, 256, (2, 1, CROP_PX, CROP_PX, 3), np.uint8)


def landmark_session(device):
    weights.ensure_cached()
    return open_session(weights.onnx_path(weights.LANDMARK), device)


def test_sessions_start_no_threads_that_could_spin_between_frames():
    def threads():
        return {thread.id for thread in psutil.Process().threads()}

    landmark_session("cpu")
    before = threads()
    sessions = [landmark_session("cpu") for _ in range(2)]
    for session in sessions:
        session.run(None, {"rgb": A})
    assert threads() <= before


def test_each_input_gets_its_own_answer_on_whichever_device_is_here():
    here, cpu = landmark_session("auto"), landmark_session("cpu")
    found, expected = ([s.run(None, {"rgb": x})[0] for x in (A, B, A)] for s in (here, cpu))
    np.testing.assert_allclose(found, expected, atol=0.1)
    assert np.abs(found[0] - found[1]).max() > 0.2 > np.abs(found[0] - found[2]).max()


def test_hands_that_come_and_go_bring_no_new_input_shape(real_data, monkeypatch):
    """A GPU stalls at each shape that it has not met."""
    shapes, run = [], Session.run

    def watched(session, names, inputs):
        shapes[-1].update((id(session), value.shape) for value in inputs.values())
        return run(session, names, inputs)

    monkeypatch.setattr(Session, "run", watched)
    shapes.append(set())
    finder = HandFollower(HandNetworks())  # the shared ones may be warm already
    frame = list(open_source(real_data / "videos/strokes/right_01.mp4"))[40]
    hand = frame.rgb[:, 130:530]  # large enough in the picture for the coarse search
    wall, camera = np.full_like(hand, 128), Camera.from_fov(800, 480, 69)
    views = [(wall, wall), (wall, hand), (hand[:, ::-1], hand), (wall, wall)]
    for number, (halves, hands) in enumerate(zip(views, (0, 1, 2, 0), strict=True)):
        for step in range(12):
            time_s = (12 * number + step) / 30
            found = finder.find(replace(frame, time_s=time_s, camera=camera, rgb=np.hstack(halves)))
        assert len(found) == hands
        shapes.append(set())
    assert set().union(*shapes[1:]) <= shapes[0]
