"""Tracking, hands and gestures together, beside ORB-SLAM3 plus MediaPipe on the same frames.

python benchmarks/together.py
"""

import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from common import DATA, table
from peers import mediapipe, orbslam3, write_video

from handspace.dataset.writer import SequenceWriter
from handspace.evaluation.trajectory import compare, read_truth
from handspace.pipeline.perception import Perception
from handspace.pipeline.settings import Recognition
from handspace.simulator.body import Style
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import SourceOptions, open_source
from tracking import as_trajectory

SCRIPT, SECONDS = "1,23,14,28,9,33,22,19", 15
# Wearers and rooms that nothing was tuned on: seed, size, and whether they walk.
SIMULATED = ((311, (640, 480), False), (312, (1280, 720), True), (313, (1920, 1080), False))


def sequences(scratch):
    for name in ("tum_fr1_rpy_a", "hololens_walk"):
        yield f"Real, no hands: {name}", DATA / "rgbd" / name
    for seed, size, walking in SIMULATED:
        wearer = Wearer(seed, SCRIPT, SECONDS, replace(Style.sample(seed), walking=walking))
        source = SimulatedSource.of(wearer, size)
        with SequenceWriter(scratch / "simulated", source.info.camera, 30, force=True) as writer:
            for frame in source:
                writer.write(frame)
        how = "walking" if walking else "standing"
        yield f"Simulated, {how}: {size[0]}x{size[1]}", writer.path


def ours(source, frames):
    """The live trajectory, the frames with a hand, and the CPU milliseconds a frame."""
    with closing(Perception(source, Recognition(pose="track", taught=None))) as perception:
        poses, with_hands, started_s = [], 0, time.process_time()
        for frame in frames:
            seen = perception.see(frame)
            poses.append(perception.locate(frame, seen.mask))
            with_hands += bool(perception.recognise(frame, seen, poses[-1]).hands.hands)
        cpu_ms = 1e3 * (time.process_time() - started_s) / len(frames)
    return as_trajectory(poses), with_hands, cpu_ms


def row(path, scratch):
    with closing(open_source(path, SourceOptions(read_poses=False))) as source:
        frames = list(source)
    trajectory, with_hands, our_ms = ours(source, frames)
    video = write_video(scratch / "colour.avi", [frame.rgb for frame in frames], 30)
    del frames
    (their_hands, hands_ms), (their_trajectory, tracking_ms) = mediapipe(video), orbslam3(path)
    scores = [compare(t, *read_truth(path)).figures() for t in (trajectory, their_trajectory)]
    return [
        f"{our_ms:.1f}",
        f"{tracking_ms:.1f} + {hands_ms:.1f}",
        f"1/{(tracking_ms + hands_ms) / our_ms:.1f}",
        " / ".join(f"{100 * score['ate_m']:.1f}" for score in scores),
        " / ".join(f"{score['coverage']:.0%}" for score in scores),
        f"{with_hands} / {sum(map(bool, their_hands))}",
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        table(
            ["Input", "CPU ms, ours", "ORB-SLAM3 + MediaPipe", "Share", "ATE cm, ours / theirs",
             "Tracked", "Frames with a hand"],
            ([name, *row(path, scratch)] for name, path in sequences(scratch)),
        )  # fmt: skip
