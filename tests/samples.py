"""Small frames and sequences whose every value is known."""

from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.dataset.layout import LabelOrigin
from handspace.dataset.rows import TextFile
from handspace.dataset.writer import SequenceWriter
from handspace.frame import Frame
from handspace.geometry import Camera, make_pose
from handspace.sources.open import SourceOptions, open_source

LENS = "fx: 70\nfy: 71\ncx: 30.5\ncy: 24.25\n"
CAMERA = Camera(64, 48, 70.0, 71.0, 30.5, 24.25)


def make_frames(count=5, camera=CAMERA, fps=30):
    """Noise at 1 m and more, from a camera that slides right and turns."""
    rng = np.random.default_rng(0)
    size = camera.height, camera.width
    return [
        Frame(
            index,
            round(index / fps, 6),
            camera,
            rng.integers(0, 256, (*size, 3), np.uint8),
            np.full(size, (1000 + index) / 1000, np.float32),
            world_from_camera=make_pose(
                Rotation.from_rotvec([0, 0.01 * index, 0]).as_matrix(), (0.01 * index, 0, 0)
            ),
            up_in_world=np.array([0.0, -1.0, 0.0]),
        )
        for index in range(count)
    ]


def write_sequence(path, frames=None, gestures=None, **options):
    frames = frames or make_frames()
    with SequenceWriter(path, frames[0].camera, 30, LabelOrigin.SIMULATED, **options) as writer:
        for frame, gesture in zip(frames, gestures or [0] * len(frames), strict=True):
            writer.write(frame, gesture, (1, 2, 3, 4) if gesture else None)
    return path


def read_frames(path, **options):
    with closing(open_source(path, SourceOptions(**options))) as source:
        return list(source)


def assert_same_frames(found, expected):
    assert [frame.time_s for frame in found] == [frame.time_s for frame in expected]
    for one, other in zip(found, expected, strict=True):
        assert one.camera == other.camera
        np.testing.assert_array_equal(one.rgb, other.rgb)
        np.testing.assert_array_equal(one.depth_m, other.depth_m)
        if other.world_from_camera is None:
            assert one.world_from_camera is None
        else:
            np.testing.assert_allclose(one.world_from_camera, other.world_from_camera, atol=1e-8)


def text(content):
    return TextFile(Path("file"), content)
