"""The figures of docs/running.md and docs/recording.md, as Markdown tables. Use an idle machine.

usage: python benchmarks/live.py [pace] [quit] [reopen] [demo] [--share 0.1] [--data FOLDER]
"""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count, cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import DATA, table

from handspace import App, Frame, Outputs, Recognition
from handspace.dataset.trajectory import read_trajectory
from handspace.frame import RightEye
from handspace.geometry import invert, make_pose, transform
from handspace.pipeline.perception import Perception
from handspace.simulator.showcase import Showcase
from handspace.simulator.source import Photographer
from handspace.sources.open import open_source

ROOT = Path(__file__).parents[1]
FPS = 30
HD, FULL_HD = (1280, 720), (1920, 1080)
HUNG_CAMERA = """
import threading
from handspace.cli.main import main
from samples import make_frames
from zed_double import HANG, Rig, install
rig = install(Rig(make_frames(30), grabs={20: [HANG]}, paced=True))
threading.Thread(target=lambda: print(rig.hanging.wait(), flush=True), daemon=True).start()
main()
"""


class FreeCamera:
    """Simulated frames with a hand in view, drawn beforehand and shown to and fro."""

    skipped_frames = 0

    def __init__(self, size: tuple[int, int]) -> None:
        source = Showcase(size).source
        self.info = replace(source.info, frame_count=None, baseline_m=0.063)
        with closing(Photographer(source.info.camera)) as photographer:
            moments = (source.performer.at(1.1 + index / FPS) for index in range(10))
            self._frames = [photographer.shoot(moment, source.setting)[0] for moment in moments]

    def __iter__(self) -> Iterator[Frame]:
        for index, frame in zip(count(), cycle(self._frames + self._frames[::-1])):
            right_eye = RightEye(0.063, frame.rgb, frame.depth_m)
            yield replace(frame, index=index, time_s=index / FPS, right_eye=right_eye)

    def close(self) -> None:
        pass


class Part:
    """Some frames of a source, with their poses in a world of their own."""

    skipped_frames = 0

    def __init__(self, path: Path, half: int, start: int) -> None:
        self._source = open_source(path)
        self.info, length = self._source.info, self._source.info.frame_count // 2
        self._indices = range(half * length + start, (half + 1) * length)
        self._shift = make_pose(translation=(2.0 * half, 0, 0))

    def __iter__(self) -> Iterator[Frame]:
        for frame in map(self._source.read, self._indices):
            pose = frame.world_from_camera
            yield replace(frame, world_from_camera=None if pose is None else self._shift @ pose)

    def close(self) -> None:
        self._source.close()


def pace(folder: Path, share: float) -> Iterator[list[object]]:
    see, calls = Perception.see, count()

    def stalling(perception: Perception, frame: Frame) -> object:
        time.sleep(0.5 * (next(calls) % 15 == 5))
        return see(perception, frame)

    cameras = {size: FreeCamera(size) for size in (HD, FULL_HD)}
    for name, size, seconds, outputs, stage in (
        ("720p", HD, 10, {}, see),
        ("720p, gestures stalled for 500 ms of each second", HD, 10, {}, stalling),
        ("720p stereo", HD, 10, {"display": "stereo"}, see),
        ("720p stereo, recording", HD, 10, {"recording": folder / "a", "display": "stereo"}, see),
        ("720p, recording, display off", HD, 60, {"recording": folder / "b"}, see),
        ("1080p, recording, display off", FULL_HD, 10, {"recording": folder / "c"}, see),
    ):
        with patch.object(Perception, "see", stage):
            metrics = App(cameras[size], outputs=Outputs(False, **outputs)).run(
                seconds * share, True
            )
        latency, frames = metrics["latency_ms"], metrics["frames"]
        if "display off" in name:
            latency = {"p50": "", "p99": ""}
        yield [
            name, frames, frames - metrics["dropped"], metrics["recognised"],
            metrics.get("recording", {}).get("frames", ""), latency["p50"], latency["p99"],
        ]  # fmt: skip


def quit_with_hung_camera(folder: Path) -> Iterator[list[object]]:
    for words in (["live"], ["record", folder / "hung.tgz", "--video", folder / "hung.mp4"]):
        command = [sys.executable, "-c", HUNG_CAMERA, *words, "--headless"]
        with subprocess.Popen(
            command, cwd=ROOT / "tests", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            process.stdout.readline()
            time.sleep(1)
            started_s = time.monotonic()
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
        yield [f"`{words[0]}`", f"{time.monotonic() - started_s:.2f}"]


def reopen(folder: Path, data: Path) -> Iterator[list[object]]:
    """The object's true place, by motion capture, wherever either half has it in view."""
    sequence = data / "rgbd/tum_fr1_rpy_a"
    truth = read_trajectory(sequence / "groundtruth.txt")

    def spots(scene: Path, pose: str | None, half: int, start: int) -> np.ndarray:
        source, found = Part(sequence, half, start), []
        recognition = Recognition(pose, gestures="off")
        app = App(source, recognition=recognition, outputs=Outputs(False, scene=scene))

        @app.on_frame
        def look(update) -> None:
            drawn_from, true_pose = (
                update.pose.world_from_camera,
                truth.pose_at(update.frame.time_s),
            )
            if drawn_from is not None and true_pose is not None:
                point = transform(invert(drawn_from), np.array(app.scene.objects[0].position))
                x, y = (camera := update.frame.camera).project(point)
                if point[2] > 0 and 0 < x < camera.width and 0 < y < camera.height:
                    found.append(transform(true_pose, point))

        app.run()
        return np.array(found)

    for name, pose in (("our tracker", "track"), ("the source's own", None)):
        scene = folder / f"{pose}.json"
        first_placed, *_, last_seen = spots(scene, pose, 0, 0)
        saved = {path: path.read_bytes() for path in (scene, Outputs(scene=scene).room_map)}
        for start in (0, 45, 90, 135):
            for path, content in saved.items():
                path.write_bytes(content)
            again = spots(scene, pose, 1, start)
            errors_m = np.linalg.norm(again - [[last_seen], [first_placed]], axis=2)
            cells = [f"{np.median(row):.1f} / {row.max():.1f}" for row in 100 * errors_m]
            yield [name, 180 + start, len(again), *cells]


def demo(folder: Path, share: float) -> Iterator[list[object]]:
    wearer, poses = Showcase().wearer, folder / "demo/trajectory.txt"
    seconds = wearer.duration_s * share
    options = ["--headless", "--seconds", str(seconds), "--out", poses.parent]
    started_s = time.monotonic()
    command = [sys.executable, ROOT / "app.py", "demo", *options, "--video", folder / "demo.mp4"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not poses.exists():
            time.sleep(0.02)
        first_s = time.monotonic() - started_s
    lines = (poses.parent / "events.jsonl").read_text().splitlines()
    fired = [json.loads(line)["gesture"] for line in lines]
    meant = [span.number for span in wearer.spans if span.end_s < seconds]
    right = len(set(fired) & set(meant))
    fps = json.loads((poses.parent / "metrics.json").read_text())["fps"]
    yield [f"{first_s:.1f}", f"{right} of {len(meant)}", len(fired) - right, f"{fps:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["pace", "quit", "reopen", "demo"])
    parser.add_argument("--share", type=float, default=1, help="of each run's length")
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, share = Path(scratch), arguments.share
        tables = {
            "pace": (
                "At 30 fps | Frames | Shown | Recognised | Recorded | Latency p50, ms | p99, ms",
                pace(folder, share),
            ),
            "quit": ("Camera hung | Ctrl-C to exit, s", quit_with_hung_camera(folder)),
            "reopen": (
                "Poses | Reopened at frame | Frames in view | From where it was saved,"
                " median / most, cm | From where it was first placed",
                reopen(folder, arguments.data),
            ),
            "demo": ("First picture, s | Recognised | Other commands | fps", demo(folder, share)),
        }
        for part in arguments.parts:
            heading, rows = tables[part]
            table(heading.split(" | "), rows)


if __name__ == "__main__":
    main()
