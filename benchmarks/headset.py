"""The figures of docs/headset.md, as Markdown tables.

python benchmarks/headset.py [TUM_TRAJECTORY...]
"""

import os

os.environ.setdefault("LP_NUM_THREADS", "1")

import sys
import time
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from handspace.dataset.trajectory import read_trajectory
from handspace.frame import RightEye
from handspace.geometry import unit
from handspace.interaction.view import View
from handspace.render.context import headless_context
from handspace.render.headset.motion import TurnPredictor
from handspace.render.headset.painter import Painter
from handspace.render.headset.relief import relief_per_m
from handspace.render.headset.rig import Rig
from handspace.render.headset.right_eye import right_frame
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.tracking.estimate import PoseEstimate, RecordedPoses
from render import objects_on_a_table, table

SCREEN_PX = (1920, 1080)


def percentiles(values, *shares):
    return [f"{value:.2f}" for value in np.percentile(values, shares)]


def cost(rounds=100):
    frame = next(iter(SimulatedSource.of(Wearer(1, "1"), (1280, 720))))
    eye = RightEye(0.063, frame.rgb)  # What the picture shows does not change the cost.
    frame = replace(frame, right_eye=replace(eye, depth_m=right_frame(frame, eye).depth_m))
    pose, view = RecordedPoses().track(frame), objects_on_a_table(frame.world_from_camera, 3, 0.1)
    times = defaultdict(list)
    with headless_context().current() as gl:
        painter = Painter(gl, frame.camera, Rig(lens_k1=0.2, lens_k2=0.2))
        screen = gl.simple_framebuffer(SCREEN_PX)
        jobs = {
            "Compose both lenses": lambda: painter.compose(frame, pose, view, None, None, True),
            "Paint both eyes": lambda: painter.paint_side_by_side(np.eye(3), screen, SCREEN_PX),
        }
        for _ in range(rounds + 3):
            for name, job in jobs.items():
                started = np.array([time.process_time(), time.perf_counter()])
                job()
                gl.finish()
                times[name].append(1e3 * ((time.process_time(), time.perf_counter()) - started))
        print(f"Milliseconds on {gl.info['GL_RENDERER']}\n")
    steps = {name: np.array(values[3:]) for name, values in times.items()}
    steps["A new frame: both"] = sum(steps.values())
    rows = [
        [name, *(f"{ms:.1f}" for ms in (*np.median(each, axis=0), np.percentile(each[:, 1], 99)))]
        for name, each in steps.items()
    ]
    table(["Step", "CPU, median", "Wall, median", "Wall, 99%"], rows)


def direction():
    """From the depth that a pixel is painted at, and its true depth, as the left eye sees both."""
    errors_deg = defaultdict(list)
    for seed in range(4):
        source = SimulatedSource.of(Wearer(seed, "1,22,30"), (640, 360), fps=2)
        camera = source.info.camera
        rays = camera.unproject(
            np.dstack(np.meshgrid(range(camera.width), range(camera.height))), 1
        )
        lens_m = np.array([0, 0, Rig().camera_forward_mm / 1000])
        for frame, truth in islice(source.with_truth(), 10):
            true = unit(rays * truth.depth_m[..., None] + lens_m)
            for share in (1, 0):
                relief = relief_per_m(frame, None, View(), Rig(follow_depth=share))
                # The grid's corners lie between the cells, which averages them once more.
                corners = cv2.blur(np.pad(relief, ((0, 1), (0, 1)), "edge"), (2, 2))
                cells = (np.indices(truth.depth_m.shape, np.float32) + 0.5) * (
                    relief.shape[1] / camera.width
                )
                nearness = cv2.remap(corners, *cells[::-1].astype(np.float32), cv2.INTER_LINEAR)
                shown = unit(rays + lens_m * nearness[..., None])
                error_deg = np.degrees(np.linalg.norm(shown - true, axis=2))
                errors_deg[share, "all"].append(error_deg[truth.depth_m > 0][::7])
                errors_deg[share, "hands"].append(error_deg[truth.hand_mask > 0])
    rows = [
        [share, *(x for part in ("all", "hands")
                  for x in percentiles(np.concatenate(errors_deg[share, part]), 50, 95))]
        for share in (1, 0)
    ]  # fmt: skip
    print("Degrees from the true direction\n")
    table(["follow_depth", "All, median", "All, 95%", "Hands, median", "Hands, 95%"], rows)


def steadiness(paths):
    """With exact poses at 60 fps, and the default rig's delay from exposure to light."""
    wearer, rig = Wearer(1, "idle", 30), Rig()
    ahead_s = (rig.camera_delay_ms + rig.screen_delay_ms) / 1000
    motions = {"Simulated wearer": (0, 29, lambda time_s: wearer.at(time_s).world_from_camera)}
    for path in paths:
        track = read_trajectory(path)
        motions[path.parent.name] = (track.times_s[0], track.times_s[-1], track.pose_at)
    rows = []
    for name, (start_s, end_s, pose_at) in motions.items():
        predictor, errors_rad = TurnPredictor(), []
        for time_s in np.arange(start_s, end_s - ahead_s, 1 / 60):
            then, now = pose_at(time_s), pose_at(time_s + ahead_s)
            predictor.add(PoseEstimate(time_s, then))
            if then is not None and now is not None:
                turn = then[:3, :3].T @ now[:3, :3]
                left_over = [turn, turn @ predictor.now_from_then(ahead_s, np.eye(4))]
                errors_rad.append(Rotation.from_matrix(left_over).magnitude())
        unturned, turned = np.degrees(errors_rad).T
        rows.append([name, *percentiles(unturned, 50, 95), *percentiles(turned, 50, 95)])
    print("Degrees by which the picture lags the head\n")
    table(["Motion", "Not turned, median", "95%", "Turned, median", "95%"], rows)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    cost()
    direction()
    steadiness(map(Path, sys.argv[1:]))
