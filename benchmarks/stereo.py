"""`zed-usb`: rectification on real pictures, and depth against the simulator's truth.

usage: python benchmarks/stereo.py [CONF RAW_SIDE_BY_SIDE_PICTURE...]
"""

import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from common import print_heading, print_row

from handspace.frame import RightEye
from handspace.geometry import make_pose
from handspace.simulator.body import zed_mini
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.wearer import Wearer
from handspace.sources.stereo import StereoDepth
from handspace.sources.zed_conf import Rectifier

BASELINE_M = 0.063
SEEDS = (1, 2, 3, 4)
TIMES_S = (3, 7, 11, 15, 33)


def row_errors_px(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Of SIFT matches that pass the ratio test, wrong ones included."""
    sift = cv2.SIFT.create()
    (ours, a), (theirs, b) = sift.detectAndCompute(left, None), sift.detectAndCompute(right, None)
    pairs = [m for m, n in cv2.BFMatcher().knnMatch(a, b, 2) if m.distance < 0.7 * n.distance]
    return np.abs([ours[m.queryIdx].pt[1] - theirs[m.trainIdx].pt[1] for m in pairs])


def rectification(conf: Path, pictures: list[Path]) -> None:
    print_heading(
        "Picture", "Matches", "Median row error, raw", "Rectified", "90th percentile", "CPU ms"
    )
    for path in pictures:
        raw = cv2.imread(str(path))
        rectifier = Rectifier(conf, raw.shape[1], raw.shape[0])
        start_s = time.process_time()
        for _ in range(10):
            eyes = rectifier.split(raw)
        cpu_ms = (time.process_time() - start_s) * 100
        before, after = row_errors_px(*np.hsplit(raw, 2)), row_errors_px(*eyes)
        errors_px = np.median(before), np.median(after), np.percentile(after, 90)
        print_row(path.stem, len(after), *(f"{px:.2f} px" for px in errors_px), f"{cpu_ms:.0f}")


def simulated_pairs():
    with closing(Photographer(zed_mini(1280, 720))) as photographer:
        for seed in SEEDS:
            wearer, setting = Wearer(seed, "all"), Setting.sample(seed)
            for moment in map(wearer.at, TIMES_S):
                left, truth = photographer.shoot(moment, setting, 0)
                pose = moment.world_from_camera @ make_pose(None, (BASELINE_M, 0, 0))
                right, _ = photographer.shoot(replace(moment, world_from_camera=pose), setting, 1)
                yield replace(left, right_eye=RightEye(BASELINE_M, right.rgb)), truth


def depth() -> None:
    stereo, cpu_s, errors = StereoDepth(), [], {"Hands": [], "Room": []}
    for frame, truth in simulated_pairs():
        start_s = time.process_time()
        depth_m = stereo.add_depth(frame).depth_m
        cpu_s.append(time.process_time() - start_s)
        error = np.where(depth_m > 0, abs(depth_m / np.maximum(truth.depth_m, 1e-3) - 1), np.nan)
        errors["Hands"].append(error[truth.hand_mask > 0][::7])
        errors["Room"].append(error[truth.hand_mask == 0][::7])
    print_heading("Simulated, 720p", "Pixels with depth", "Median error", "Off by over 20%")
    for part, pieces in errors.items():
        error = np.concatenate(pieces)
        known = error[np.isfinite(error)]
        shares = len(known) / len(error), np.median(known), np.mean(known > 0.2)
        print_row(part, *(f"{share:.1%}" for share in shares))
    print(f"\nMatching takes {np.median(cpu_s) * 1e3:.0f} CPU ms a frame.")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    if len(sys.argv) > 2:
        rectification(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
    depth()
