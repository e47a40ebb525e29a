"""The figures of docs/performance.md: whole commands and programs, start-up included.

python benchmarks/speed.py [start] [sizes] [learning]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

import numpy as np
from common import DATA, table

SIZES, SECONDS = ("640x480", "1280x720", "1920x1080"), (2, 20)
SEED, SCRIPT = 331, "1,23,14,28,9,33,22"  # a wearer and a room that nothing was tuned on
PROGRAMS = Path(__file__).resolve().with_name("speed_programs.py")

# Each runs in a folder of its own, in this order, where `simulate` has made data/take.
FEATURES = {
    "`simulate`": "simulate data/take --seed {seed} --script {script} --size {size} --seconds {s}",
    "`inspect`": "inspect data/take",
    "`detect`": "detect data/take",
    "`track`": "track data/take --out poses.txt",
    "`track --map --mesh`": "track data/take --out mapped.txt --map room.map --mesh room.ply",
    "`replay --pose track`": "replay data/take --pose track",
    "`replay --video`": "replay data/take --video take.mp4 --out run",
    "`replay` of that video": "replay take.mp4",
    "`replay --display stereo`": "replay data/take --display stereo",
    "`record`, in real time": "record again --source data/take",
    "`replay --as-recorded`": "replay again --as-recorded",
    "`evaluate trajectory`": "evaluate trajectory poses.txt data/take",
    "`evaluate gestures`": "evaluate gestures data/take",
    "`evaluate dataset`": "evaluate dataset data --out report",
    "API: `SimulatedSource`": "program simulate {seed} {script} {size} {s}",
    "API: `open_source`": "program read data/take",
    "API: `SlamTracker`": "program track data/take",
    "API: `Renderer`": "program render data/take",
    "API: `App`, tracked": "program app data/take",
}


def started(line):
    """`line` is a command of ours, or `program` and one of those in speed_programs.py."""
    first, *rest = words = line.split()
    command = [PROGRAMS, *rest] if first == "program" else ["-m", "handspace", *words]
    headless = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    env = headless | {"HANDSPACE_CONFIG": "config"}
    with Path("log.txt").open("w") as log:
        return subprocess.Popen([sys.executable, *command], stdout=log, stderr=log, env=env)


def timed(line):
    """Wall seconds, and the largest process's peak memory in MB."""
    start_s = time.perf_counter()
    with started(line) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"failed: {line}\n{Path('log.txt').read_text()}")
    return time.perf_counter() - start_s, usage.ru_maxrss / 1024


def until_first_picture(line):
    """A run's folder gets its files once the first picture is drawn."""
    with tempfile.TemporaryDirectory(dir=".") as out:
        start_s = time.perf_counter()
        with started(f"{line} --seconds 0.2 --out {Path(out).name}") as run:
            while run.poll() is None and not Path(out, "events.jsonl").exists():
                time.sleep(0.005)
            first_s = time.perf_counter() - start_s
        if run.returncode:
            sys.exit(f"failed: {line}\n{Path('log.txt').read_text()}")
    return first_s


def simulated(size, seconds):
    return FEATURES["`simulate`"].format(seed=SEED, script=SCRIPT, size=size, s=seconds)


def start():
    timed(simulated(SIZES[1], 1))
    timed("replay data/take --pose track --video take.mp4")
    starts = {
        "`--help`, until it exits": lambda: timed("--help")[0],
        "`replay`, 720p": lambda: until_first_picture("replay data/take"),
        "`replay --pose track`": lambda: until_first_picture("replay data/take --pose track"),
        "`replay` of a video": lambda: until_first_picture("replay take.mp4"),
        "`live sim`": lambda: until_first_picture("live sim"),
        "`demo`": lambda: until_first_picture("demo"),
    }
    table(
        ["Warm start", "Seconds to the first picture"],
        ([name, f"{np.median([run() for _ in range(5)]):.2f}"] for name, run in starts.items()),
    )


def sizes():
    cells = defaultdict(list)
    for size in SIZES:
        short, long = (features(size, seconds) for seconds in SECONDS)
        for name in FEATURES:
            cells[name].append(cell(short[name], long[name]))
    heading = "{} s / {} s of input".format(*SECONDS)
    table([heading, *SIZES], ([name, *row] for name, row in cells.items()))


def features(size, seconds):
    values = {"seed": SEED, "script": SCRIPT, "size": size, "s": seconds}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        return {name: timed(line.format(**values)) for name, line in FEATURES.items()}


def cell(short, long):
    return f"{short[0]:.1f} / {long[0]:.1f} s, {long[1]:.0f} MB"


def learning():
    """What takes no single sequence, or does not depend on the size of its pictures."""
    Path("real").symlink_to(DATA)
    takes = [f"takes/{seed}" for seed in range(SEED, SEED + 10)]
    for take in takes:
        timed(f"simulate {take} --seed {Path(take).name} --script 1,23,28")
    photos = [f"real/{path.relative_to(DATA)}" for path in sorted(DATA.glob("photos/hagrid/*/*"))]
    clips = [f"real/videos/strokes/{path.name}" for path in DATA.glob("videos/strokes/tick_*")]
    words = [f"real/{path.relative_to(DATA)}" for path in sorted(DATA.glob("videos/isl/**/*.avi"))]
    compare = "compare real/skeletons/shrec2019.zip --joints 2(T+I) --points 16 --repetitions"
    pairs = {
        "`detect`: 10 / 100 real photos": [f"detect {' '.join(photos[:n])}" for n in (10, 100)],
        "`detect --vocabulary emergency`: 10 / 100 real clips": [
            f"detect --vocabulary emergency {' '.join(words[:n])}" for n in (10, 100)
        ],
        "`teach`: 1 / 3 real clips": [
            f"teach tick --force {' '.join(sorted(clips)[:n])}" for n in (1, 3)
        ],
        "`train`: 1 / 10 simulated sequences": [
            f"train {' '.join(takes[:n])} --out {n}.onnx" for n in (1, 10)
        ],
        "`compare`: 10 / 100 repetitions": [f"{compare} {n}" for n in (10, 100)],
        "API: `HandspaceRecognizer`, 100 / 1000 samples": [
            f"program recognise real/skeletons/shrec2019.zip {n}" for n in (100, 1000)
        ],
    }
    timed(f"{compare} 1")  # compiles
    timed(f"teach tick {min(clips)}")
    table(
        ["Small / large input", "Time"],
        ([name, cell(*map(timed, lines))] for name, lines in pairs.items()),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, sizes, learning)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            parts[name]()
