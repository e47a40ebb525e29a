"""The figures of docs/performance.md: whole commands and the API, start-up included.

python benchmarks/speed.py [start] [sizes]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import table

SIZES, SECONDS = ("640x480", "1280x720", "1920x1080"), (1, 10)
SEED, SCRIPT = 201, "1,23,14,28"  # a wearer and a room that nothing was tuned on
HANDSPACE = (sys.executable, "-m", "handspace")
API_PROGRAM = "import handspace, sys; handspace.App(sys.argv[1]).run()"


def timed(*command):
    """Wall seconds, and peak memory in MB."""
    headless = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    start_s = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=headless) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start_s, usage.ru_maxrss / 1024


def simulate(folder, size, seconds):
    options = "--seed", SEED, "--script", SCRIPT, "--size", size, "--seconds", seconds
    return (*HANDSPACE, "simulate", folder, *options)


def start():
    with tempfile.TemporaryDirectory() as scratch:
        timed(*simulate(sequence := Path(scratch, "sequence"), SIZES[1], 0.1))
        first_frame = (*HANDSPACE, "replay", sequence, "--seconds", 0.01)
        commands = {
            "`--help`": (*HANDSPACE, "--help"),
            "`replay` of one 720p frame, until it exits": first_frame,
            "The same with `--pose track`": (*first_frame, "--pose", "track"),
        }
        rows = [
            [name, f"{np.median([timed(*c)[0] for _ in range(3)]):.2f}"]
            for name, c in commands.items()
        ]
    table(["Warm start", "Seconds"], rows)


def sizes():
    rows = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            results = [features(Path(scratch, str(seconds)), size, seconds) for seconds in SECONDS]
        for name, (short_s, _) in results[0].items():
            long_s, peak_mb = results[1][name]
            rows.setdefault(name, []).append(f"{short_s:.1f} / {long_s:.1f} s, {peak_mb:.0f} MB")
    table(["1 s / 10 s of input", *SIZES], [[name, *cells] for name, cells in rows.items()])


def features(folder, size, seconds):
    sequence = folder / "sequence"
    folder.mkdir()
    commands = {
        "`simulate`": simulate(sequence, size, seconds),
        "`inspect`": (*HANDSPACE, "inspect", sequence),
        "`track`": (*HANDSPACE, "track", sequence, "--out", folder / "poses.txt"),
        "`detect`": (*HANDSPACE, "detect", sequence),
        "`replay --pose track`": (*HANDSPACE, "replay", sequence, "--pose", "track"),
        "`replay --video`": (*HANDSPACE, "replay", sequence, "--video", folder / "out.mp4"),
        "`App(path).run()`": (sys.executable, "-c", API_PROGRAM, sequence),
    }
    return {name: timed(*command) for name, command in commands.items()}


if __name__ == "__main__":
    for name in sys.argv[1:] or ["start", "sizes"]:
        {"start": start, "sizes": sizes}[name]()
