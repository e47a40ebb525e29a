"""The figures of docs/hands.md: our hand stage beside MediaPipe's, clip by clip, in one run.

python benchmarks/hands.py [peer] [masks] [entry]
"""

import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from common import DATA, table
from peers import mediapipe, write_video

from handspace.hands.choose import make_finder
from handspace.hands.mask import arm_mask
from handspace.pipeline.perception import Perception
from handspace.pipeline.settings import Recognition
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import open_source
from handspace.tracking.estimate import PoseEstimate

STROKES = DATA / "videos" / "strokes"
WAYS = ("left", "right", "up", "down")


def clips(scratch):
    """No real clip has two hands, so two clips go side by side, one of them mirrored."""
    for way in WAYS:
        for path in sorted(STROKES.glob(f"{way}_*.mp4")):
            yield "One hand, strokes", path
    yield "One hand, moving fingers, 720p", DATA / "videos" / "finger_motion_720p.mp4"
    for number in ("01", "05", "09", "13", "19"):
        left, right = (open_source(STROKES / f"{way}_{number}.mp4") for way in ("up", "down"))
        pairs = [np.hstack([a.rgb[:, ::-1], b.rgb]) for a, b in zip(left, right, strict=False)]
        yield "Two hands", write_video(scratch / f"{number}.avi", pairs, right.info.fps)
    for folder in sorted((DATA / "rgbd").iterdir()):
        pictures = [frame.rgb for frame in open_source(folder)]
        yield (
            "No hand near, colour alone",
            write_video(scratch / f"{folder.name}.avi", pictures, 30),
        )
    for path in sorted((DATA / "videos" / "hard_to_find").glob("*.mp4")):
        yield "Hard to find", path


def ours(path):
    """Each frame's smoothed landmarks, and the CPU time of finding, masking and lifting."""
    with closing(open_source(path)) as source:
        frames, perception = list(source), Perception(source, Recognition(gestures="off"))
    found, start_s = [], time.process_time()
    for frame in frames:
        pose = PoseEstimate(frame.time_s, np.eye(4))
        found.append(perception.recognise(frame, perception.see(frame), pose).hands.hands)
    return [[hand.pixels for hand in hands] for hands in found], time.process_time() - start_s


def compare(found, reference, sums):
    for mine, hands, before in zip(found, reference, [[], *reference], strict=False):
        sums["frames"] += 1
        sums["ours"] += bool(mine)
        sums["theirs"] += bool(hands)
        for hand in map(np.array, hands if mine else []):
            nearest = min(mine, key=lambda pixels: np.abs(pixels - hand).sum())
            palm_px = np.linalg.norm(hand[9] - hand[0])
            error = np.linalg.norm(nearest - hand, axis=1).mean() / palm_px
            if error > 1 and len(mine) < len(hands):
                continue  # the other of two hands
            sums["pairs"] += 1
            sums["error"] += error
            if len(before) == len(hands) == 1:
                step = (hand - before[0]).mean(axis=0) / palm_px
                if 0.02 < np.linalg.norm(step) < 1:
                    sums["behind"] += (hand - nearest).mean(axis=0) / palm_px @ step
                    sums["moved"] += step @ step


def peer():
    groups = defaultdict(lambda: defaultdict(float))
    with tempfile.TemporaryDirectory() as scratch:
        for group, path in clips(Path(scratch)):
            (reference, their_ms), (found, our_s) = mediapipe(path), ours(path)
            compare(found, reference, groups[group])
            groups[group]["our_s"] += our_s
            groups[group]["their_s"] += their_ms * len(reference) / 1e3
    table(
        ["Input", "Frames", "CPU ms, ours", "MediaPipe", "Times faster", "Frames with a hand, ours",
         "MediaPipe", "Landmark gap", "Lag, frames"],
        [
            [
                group, int(s["frames"]),
                *(f"{1e3 * s[who] / s['frames']:.1f}" for who in ("our_s", "their_s")),
                f"{s['their_s'] / s['our_s']:.1f}",
                *(f"{s[who] / s['frames']:.1%}" for who in ("ours", "theirs")),
                f"{s['error'] / s['pairs']:.1%}" if s["pairs"] else "",
                f"{s['behind'] / s['moved']:.2f}" if s["moved"] else "",
            ]
            for group, s in groups.items()
        ],
    )  # fmt: skip
    rows = []
    for folder in sorted((DATA / "rgbd").iterdir()):
        found, cpu_s = ours(folder)
        rows.append(
            [folder.name, len(found), sum(map(bool, found)), f"{1e3 * cpu_s / len(found):.1f}"]
        )
    table(["With depth", "Frames", "With a hand", "CPU ms"], rows)


def masks():
    overlaps = []
    for path in sorted((DATA / "photos" / "first_person").glob("*.jpg")):
        (frame,) = open_source(path)
        truth = cv2.imread(str(path.with_name(f"{path.stem}_mask.png")), cv2.IMREAD_GRAYSCALE)
        mask = arm_mask(frame, make_finder().find(frame))
        if truth.any():
            truth = truth > truth.max() / 2
            mask = truth & False if mask is None else cv2.resize(mask, truth.shape[::-1]) > 127
            overlaps.append(((mask & truth).sum() / (mask | truth).sum(), mask[truth].mean()))
    shares = [f"{share:.0%}" for share in np.mean(overlaps, axis=0)]
    table(["Photos", "Intersection over union", "Arm covered"], [[len(overlaps), *shares]])


def entry():
    """Simulated: from the first frame with a hand wholly in view until it is followed."""
    delays_ms = []
    for seed in (21, 22, 23):
        finder, waiting, inside = make_finder(), {}, set()
        with closing(SimulatedSource.of(Wearer(seed, "1,23,14,28,9,33,22,19"))) as source:
            for frame, truth in source.with_truth():
                seen = [sighting.reading.pixels for sighting in finder.find(frame)]
                for hand in truth.moment.hands:
                    share = hand.share_in_view(frame.camera, frame.world_from_camera)
                    if share == 0:
                        inside.discard(hand.side)
                    elif share == 1 and hand.side not in inside:
                        inside.add(hand.side)
                        waiting[hand.side] = frame.time_s
                    pixels = frame.camera.project(hand.joints_in_camera_m(frame.world_from_camera))
                    if hand.side in waiting and any(np.abs(s - pixels).mean() < 25 for s in seen):
                        delays_ms.append(1e3 * (frame.time_s - waiting.pop(hand.side)))
    late = sum(delay > 150 for delay in delays_ms)
    table(
        ["Entries", "Median ms", "Worst ms", "Over 150 ms"],
        [[len(delays_ms), f"{np.median(delays_ms):.0f}", f"{max(delays_ms):.0f}", late]],
    )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["peer", "masks", "entry"]:
        {"peer": peer, "masks": masks, "entry": entry}[part]()
