"""Records simulated frames, drawn beforehand, at a camera's pace, and reads them back.

usage: python benchmarks/recording.py [--folder ON_THE_DISK_TO_TEST] [--share 0.1]
"""

import argparse
import resource
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from common import print_heading, print_row

from handspace.dataset.layout import LabelOrigin
from handspace.dataset.recorder import Recorder
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import open_source

RUNS = (((1280, 720), 30, 60), ((1280, 720), 60, 10), ((1920, 1080), 30, 10))
DRAWN_FRAMES = 6
READ_FRAMES = 60


def measure(path: Path, size: tuple[int, int], fps: int, seconds: float) -> list[str]:
    source = SimulatedSource.of(Wearer(1, "idle", 1), size, fps)
    frames, count = list(islice(source, DRAWN_FRAMES)), round(seconds * fps)
    recorder = Recorder(path, source.info, LabelOrigin.MODEL)
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    for index in range(count):
        time.sleep(max(0, start_s + index / fps - time.perf_counter()))
        frame = frames[index % DRAWN_FRAMES]
        # Copies, as from a camera, so that a backlog would show in the memory figure.
        pictures = {"rgb": frame.rgb.copy(), "depth_m": frame.depth_m.copy()}
        recorder.add(replace(frame, time_s=index / fps, **pictures))
    closing_s = time.perf_counter()
    recorder.close()
    closing_s, cpu_s = time.perf_counter() - closing_s, time.process_time() - start_cpu_s
    status, recording = recorder.status, open_source(path)
    assert recording.info.frame_count == count - status.dropped
    start_cpu_s = time.process_time()
    read = sum(1 for _ in islice(recording, READ_FRAMES))
    return [
        f"{size[1]}p{fps}",
        f"{seconds:g}",
        f"{status.dropped} of {count}",
        f"{cpu_s / status.frames * 1e3:.1f}",
        f"{status.bytes_written / status.frames * fps / 1e6:.0f}",
        f"{closing_s:.2f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f}",
        f"{(time.process_time() - start_cpu_s) / read * 1e3:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of each run's length")
    arguments = parser.parse_args()
    print_heading(
        "Mode", "Seconds", "Dropped", "CPU ms a frame", "Disk MB/s", "Closing, s",
        "Peak MB, with the simulator", "Reading, CPU ms a frame",
    )  # fmt: skip
    for size, fps, seconds in RUNS:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            cells = measure(Path(folder, "take"), size, fps, seconds * arguments.share)
        print_row(*cells)


if __name__ == "__main__":
    main()
