"""The figures of docs/tracking.md, as Markdown tables.

python benchmarks/tracking.py [peers] [hardships] [recovery] [size] [still] [rotation] [long]
"""

import os

os.environ.setdefault("LP_NUM_THREADS", "0")

import multiprocessing
import sys
import time
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import repeat
from pathlib import Path

import cv2
import numpy as np
from common import DATA, table
from peers import orbslam3
from scipy.spatial.transform import Rotation
from tracking_hardships import (
    covered,
    with_hands,
    with_noise,
    with_repeated_depth,
    with_shifted_colour,
)

from handspace.dataset.trajectory import Trajectory
from handspace.evaluation.trajectory import compare, read_truth
from handspace.geometry import invert
from handspace.hands.choose import make_finder
from handspace.hands.mask import arm_mask
from handspace.pipeline.threads import keep_libraries_to_one_thread
from handspace.simulator.body import Style, zed_mini
from handspace.simulator.lighting import Light
from handspace.simulator.source import Photographer, Setting, SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import SourceOptions, open_source
from handspace.tracking.rotation import RotationTracker
from handspace.tracking.slam import SlamTracker

SEQUENCES = ("tum_fr1_rpy_a", "hololens_walk")
RUNS = 3


def read(path):
    with closing(open_source(path, SourceOptions(read_poses=False))) as source:
        return list(source)


@cache
def recording(name):
    return read(DATA / "rgbd" / name)


def track(frames, masks=None, tracker=None):
    """The live estimates, and each frame's CPU milliseconds in all threads."""
    tracker, estimates, costs_ms = tracker or SlamTracker(), [], []
    for frame, mask in zip(frames, masks or repeat(None), strict=False):
        started_s = time.process_time()
        estimates.append(tracker.track(frame, mask))
        costs_ms.append(1000 * (time.process_time() - started_s))
    return estimates, np.array(costs_ms)


def as_trajectory(stamped):
    tracked = [each for each in stamped if each.world_from_camera is not None]
    poses = np.array([each.world_from_camera for each in tracked])
    turns = Rotation.from_matrix(poses[:, :3, :3]).as_quat()
    return Trajectory(np.array([each.time_s for each in tracked]), poses[:, :3, 3], turns)


def score(trajectory, name):
    """Percent tracked, ATE in centimetres, and drift in degrees."""
    figures = compare(trajectory, *read_truth(DATA / "rgbd" / name)).figures()
    return 100 * figures["coverage"], 100 * figures["ate_m"], figures["drift_deg"]


def cells(percent, *figures):
    return f"{percent:.0f}%", *(f"{figure:.2f}" for figure in figures)


def theirs(name):
    trajectory, cpu_ms = orbslam3(DATA / "rgbd" / name)
    return *score(trajectory, name), cpu_ms


def ours(name):
    estimates, costs_ms = track(recording(name))
    return *score(as_trajectory(estimates), name), costs_ms.mean()


def peers():
    rows = []
    for name in SEQUENCES:
        peer, own = np.median([(theirs(name), ours(name)) for _ in range(RUNS)], axis=0)
        rows.append((name, "ORB-SLAM3", *cells(*peer), "1"))
        rows.append((name, "Handspace", *cells(*own), f"1/{peer[-1] / own[-1]:.1f}"))
    table(("Sequence", "Tracker", "Tracked", "ATE cm", "Drift °/s", "CPU ms", "CPU share"), rows)


def hardships():
    rows = []
    for name in SEQUENCES:
        frames = recording(name)
        handy, true_masks = zip(*with_hands(frames), strict=True)
        hands = f"hands over {np.mean([(mask > 0).mean() for mask in true_masks]):.0%}"
        finder, plain_cm = make_finder(), None
        for title, *case in (
            ("as recorded", frames),
            (f"{hands}, hand stage's masks", handy, [arm_mask(f, finder.find(f)) for f in handy]),
            (f"{hands}, no masks", handy),
            ("a tenth of the light, with noise", with_noise(frames, 0.1)),
            ("every depth picture twice", with_repeated_depth(frames)),
            ("colour 6 px out of line", with_shifted_colour(frames)),
            ("every second frame", frames[::2]),
        ):
            estimates, _ = track(*case)
            _, ate_cm, drift_deg = score(as_trajectory(estimates), name)
            percent = 100 * np.mean([each.world_from_camera is not None for each in estimates])
            plain_cm = plain_cm or ate_cm
            rows.append((name, title, *cells(percent, ate_cm, ate_cm / plain_cm, drift_deg)))
    table(("Sequence", "Case", "Tracked", "ATE cm", "Times plain ATE", "Drift °/s"), rows)


def recovery():
    """The lens is covered for a second, and uncovered at a place seen earlier, ten times over."""
    rows = []
    for name in SEQUENCES:
        frames, tracker = recording(name), SlamTracker()
        before, _ = track(frames, tracker=tracker)
        step_s = np.median(np.diff([frame.time_s for frame in frames]))
        dark = [covered(frames[0])] * round(1 / step_s)
        time_s, waits, gaps_cm, invented = frames[-1].time_s, [], [], 0
        for start in np.random.default_rng(0).integers(len(frames) - 12, size=10):
            # Dimmer and noisier, so that no picture is one that the map holds.
            shown = [*dark, *with_noise(frames[start : start + 12], 0.6)]
            shown = [replace(f, time_s=time_s + (i + 1) * step_s) for i, f in enumerate(shown)]
            poses = [each.world_from_camera for each in track(shown, tracker=tracker)[0]]
            time_s = shown[-1].time_s
            invented += sum(pose is not None for pose in poses[: len(dark)])
            found = [i for i, pose in enumerate(poses[len(dark) :]) if pose is not None]
            waits.append(found[0] + 1 if found else np.inf)
            if found:
                gap = (
                    invert(before[start + found[0]].world_from_camera) @ poses[len(dark) + found[0]]
                )
                gaps_cm.append(100 * np.linalg.norm(gap[:3, 3]))
        rows.append(
            (name, invented, max(waits), f"{np.median(gaps_cm):.1f}", f"{max(gaps_cm):.1f}")
        )
    header = ("Poses while covered", "Frames to find it, worst", "Median cm", "Worst cm")
    table(("Sequence", *header), rows)


def size():
    def enlarged(frame, to):
        depth_m = cv2.resize(frame.depth_m, to, interpolation=cv2.INTER_NEAREST_EXACT)
        camera = frame.camera.resized(*to)
        return replace(frame, camera=camera, rgb=cv2.resize(frame.rgb, to), depth_m=depth_m)

    rows, base_ms = [], None
    for to in ((640, 480), (1280, 720), (1920, 1080)):
        estimates, costs_ms = track(enlarged(frame, to) for frame in recording(SEQUENCES[0]))
        base_ms = base_ms or costs_ms.mean()
        ate_cm = score(as_trajectory(estimates), SEQUENCES[0])[1]
        figures = (costs_ms.mean(), costs_ms.mean() / base_ms, np.percentile(costs_ms, 99), ate_cm)
        rows.append((f"{to[0]}x{to[1]}", *(f"{figure:.2f}" for figure in figures)))
    table(("Size", "CPU ms", "Times 640x480", "99th percentile ms", "ATE cm"), rows)


def still():
    rows = []
    for seed, light in ((11, Light.DAY), (12, Light.ARTIFICIAL), (13, Light.DIM)):
        setting, moment = Setting.sample(seed, light, traffic=False), Wearer(seed).at(0)
        with closing(Photographer(zed_mini(), seed)) as photographer:
            moments = (replace(moment, time_s=i / 30) for i in range(90))
            frames = [photographer.shoot(m, setting, i)[0] for i, m in enumerate(moments)]
        trajectory = as_trajectory(track(frames)[0])
        turns = Rotation.from_quat(trajectory.quaternions_xyzw).as_rotvec(degrees=True)
        spreads = (np.linalg.norm(v.std(axis=0)) for v in (1000 * trajectory.positions_m, turns))
        rows.append((light.name.lower(), len(trajectory), *(f"{each:.3f}" for each in spreads)))
    table(("Light", "Frames tracked of 90", "Jitter mm", "Jitter °"), rows)


def rotation():
    name = SEQUENCES[0]
    estimates, costs_ms = track(recording(name), tracker=RotationTracker())
    drift_deg = score(as_trajectory(estimates), name)[2]
    table(
        ("Sequence", "Drift °/s", "CPU ms"), [(name, f"{drift_deg:.2f}", f"{costs_ms.mean():.2f}")]
    )


def _ten_minutes():
    keep_libraries_to_one_thread()
    wearer = Wearer(21, "idle", 600, replace(Style.sample(21), walking=True))
    source = SimulatedSource(wearer, Setting.sample(21, table=False, traffic=True), (368, 208), 10)
    tracker, frames, rows = SlamTracker(), iter(source), []
    truth = as_trajectory(wearer.moments(10))
    for minute in range(2, 11, 2):
        estimates, costs_ms = track((next(frames) for _ in range(1200)), tracker=tracker)
        trajectory = as_trajectory(estimates)
        ate_cm = 100 * compare(trajectory, truth).figures()["ate_m"]
        peak_mb = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
        figures = cells(len(trajectory) / 12, ate_cm, costs_ms.mean())
        rows.append((f"{minute - 2}-{minute}", *figures, len(tracker.room.keyframes), peak_mb))
    return rows


def long():
    # In a process of its own, so that its memory holds no decoded recordings.
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        rows = pool.apply(_ten_minutes)
    table(("Minutes", "Tracked", "ATE cm", "CPU ms", "Keyframes", "Peak MB"), rows)


if __name__ == "__main__":
    keep_libraries_to_one_thread()
    sections = {f.__name__: f for f in (peers, hardships, recovery, size, still, rotation, long)}
    for title in sys.argv[1:] or sections:
        print(f"## {title}\n")
        sections[title]()
