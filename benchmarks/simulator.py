"""The simulator's cost, and how well MediaPipe (the extra) reads its hands."""

import time
from collections import defaultdict
from contextlib import closing
from itertools import islice

import cv2
import mediapipe
import numpy as np
from common import print_heading, print_row

from handspace.gestures.vocabulary import Shape
from handspace.hands import weights
from handspace.hands.hand import FINGERS, LITTLE, RING, THUMB, WRIST
from handspace.simulator.body import zed_mini
from handspace.simulator.shapes import Facing
from handspace.simulator.source import Photographer, Setting, SimulatedSource
from handspace.simulator.stills import sample_still
from handspace.simulator.wearer import Wearer

STROKE_SHAPES = (Shape.ONE, Shape.L, Shape.TWO, Shape.OPEN, Shape.FIST)


def cost():
    print_heading("Work", "CPU ms a frame")
    wearer = Wearer(0, [1, 13, 30, 33])
    streams = {"Joints only": wearer.moments()}
    for size in ((640, 360), (1280, 720), (1920, 1080)):
        streams["{}x{}".format(*size)] = iter(SimulatedSource.of(wearer, size, fps=10))
    for name, stream in streams.items():
        next(stream)
        start = time.process_time()
        frames = sum(1 for _ in islice(stream, 120))
        print_row(name, f"{(time.process_time() - start) / frames * 1000:.1f}")


def stretched(joints):
    """For the thumb and then each finger, whether it points away from the palm."""

    def gap(a, b):
        return np.linalg.norm(joints[a] - joints[b])

    thumb = gap(THUMB[3], LITTLE[0]) > 1.15 * gap(THUMB[1], LITTLE[0])
    thumb &= gap(THUMB[3], RING[0]) > gap(THUMB[2], RING[0])
    return np.array([thumb, *(gap(f[3], WRIST) > 1.12 * gap(f[1], WRIST) for f in FINGERS[1:])])


def realism(first_seed, rooms):
    results = defaultdict(list)
    with closing(Photographer(zed_mini())) as photographer, open_landmarker() as landmarker:
        for seed in range(first_seed, first_seed + rooms):
            setting, rng = Setting.sample(seed), np.random.default_rng(seed)
            for facing in Facing:
                for shape in STROKE_SHAPES if facing is Facing.SIDE else list(Shape)[1:]:
                    frame, truth = photographer.shoot(sample_still(shape, facing, rng), setting)
                    row = read(landmarker, frame, truth, shape)
                    for group in (
                        f"From the {facing}",
                        f"Light: {setting.lighting.light}",
                        f"Sleeve: {'to the wrist' if setting.complexion.cuff_m < 0.1 else 'short'}",
                        "Total",
                    ):
                        results[group].append(row)
    print_heading(
        "Stills", "Count", "Found", "Four fingers right", "Thumb right", "Joint error, mm"
    )
    for group, rows in sorted(results.items()):
        found, fingers, thumb, error_mm = np.nanmean(rows, axis=0)
        rates = (f"{rate:.1%}" for rate in (found, fingers, thumb))
        print_row(group, len(rows), *rates, f"{error_mm:.1f}")


def open_landmarker():
    weights.ensure_cached()
    model = mediapipe.tasks.BaseOptions(model_asset_buffer=weights.task_path().read_bytes())
    vision = mediapipe.tasks.vision
    return vision.HandLandmarker.create_from_options(vision.HandLandmarkerOptions(model))


def read(landmarker, frame, truth, shape):
    found = landmarker.detect(mediapipe.Image(mediapipe.ImageFormat.SRGB, frame.rgb)).hand_landmarks
    if not found:
        return 0, np.nan, np.nan, np.nan
    pixels = np.array([(p.x, p.y) for p in found[0]]) * frame.rgb.shape[1::-1] - 0.5
    joints = truth.moment.hands[0].joints_in_camera_m(frame.world_from_camera)
    agree = stretched(pixels) == stretched(joints)
    agree[:2] |= shape is Shape.OK  # its ring is neither stretched nor curled
    seen = frame.camera.unproject(pixels, joints[:, 2])
    return 1, agree[1:].all(), agree[0], 1000 * np.linalg.norm(seen - joints, axis=1).mean()


if __name__ == "__main__":
    cv2.setNumThreads(1)
    cost()
    realism(first_seed=100, rooms=20)
