import signal
from dataclasses import replace

import av
import numpy as np
import pytest

from handspace.dataset.layout import LabelOrigin
from handspace.dataset.writer import SequenceWriter
from handspace.render.headset.rig import Rig, update_rig
from headset.monado import ROOT, monado, wait_for_screen
from headset.scenery import CAMERA, degrees_between, find_spot, photograph, seen_direction

POINT = np.array([-0.3, -0.2, 0.6])
GREEN = 1


@pytest.fixture(scope="module")
def sequence(tmp_path_factory):
    """A green spot, out of the way of the scene's first object."""
    path = tmp_path_factory.mktemp("headset") / "spot"
    with SequenceWriter(path, CAMERA, 1, LabelOrigin.SIMULATED) as writer:
        frame = photograph([[9, 0, 1], POINT], stereo=False)
        for index in range(60):
            writer.write(replace(frame, index=index, time_s=index, world_from_camera=np.eye(4)))
    return path


def test_a_stereo_video_follows_the_rig(handspace, sequence, tmp_path):
    update_rig(tmp_path / "rig.toml", {"camera_up_mm": 50, "lens_k1": 0.3})
    options = "--display stereo --rig rig.toml --video a.mp4 --seconds 2 --gestures off"
    handspace("replay", sequence, *options.split(), cwd=tmp_path)
    with av.open(tmp_path / "a.mp4") as video:
        picture = next(video.decode()).to_ndarray(format="rgb24")
    for side, x in enumerate((0.0315, -0.0315)):
        seen = seen_direction(picture, side, GREEN, Rig(lens_k1=0.3))
        assert degrees_between(seen, np.add(POINT, (x, -0.05, 0.08))) < 0.3


def test_a_replay_reaches_an_openxr_headset_and_ends_on_a_signal(sequence):
    def upper_left_in_both_eyes(picture):
        spots = [find_spot(eye, GREEN) for eye in np.hsplit(picture, 2)]
        return all(spot is not None and (spot < 0.45).all() for spot in spots)

    command = [ROOT / "app.py", "replay", sequence, "--display", "openxr", "--gestures", "off"]
    with monado() as runtime, runtime.client(*command) as client:
        wait_for_screen(runtime, client, upper_left_in_both_eyes)
        client.terminate()
        assert "Traceback" not in client.communicate(timeout=60)[1]
        assert client.returncode == 128 + signal.SIGTERM
