"""Half an hour of simulated live use: do memory, latency or threads build up?

python benchmarks/soak.py [MINUTES]
"""

import os

os.environ.setdefault("LP_NUM_THREADS", "0")

import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from common import table

from handspace import App, Outputs, Recognition
from handspace.gestures.events import Phase
from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE
from handspace.pipeline.driven_simulator import ClockedSimulator
from handspace.simulator.body import Style
from handspace.simulator.source import Setting
from handspace.simulator.wearer import Wearer

SEED, SIZE, ROWS = 321, (640, 360), 6


def camera(seconds):
    """A wearer who walks about among moving things, and makes the 40 gestures in random order."""
    script = np.random.default_rng(SEED).choice([NO_GESTURE, *BY_NUMBER], round(seconds)).tolist()
    wearer = Wearer(SEED, script, seconds, replace(Style.sample(SEED), walking=True))
    return ClockedSimulator(wearer, Setting.sample(SEED, table=False, traffic=True), SIZE)


def thread_names():
    return Counter(path.read_text().strip() for path in Path("/proc/self/task").glob("*/comm"))


def row(minute, shown, span_s):
    """`shown` has each picture's latency, whether it had a pose, and the gestures that fired."""
    latencies_ms, tracked, fired = np.transpose(shown)
    process = psutil.Process()
    return [
        f"{minute:g}",
        f"{len(shown) / span_s:.1f}",
        f"{tracked.mean():.0%}",
        int(fired.sum()),
        *(f"{ms:.1f}" for ms in np.percentile(latencies_ms, (50, 99))),
        process.memory_info().rss >> 20,
        process.num_threads(),
        process.num_fds(),
    ]


def soak(seconds, folder):
    outputs = Outputs(False, folder / "run.mp4", folder / "run", folder / "scene.json")
    app = App(camera(seconds + 5), recognition=Recognition("track", taught=None), outputs=outputs)
    span_s, rows, shown = seconds / ROWS, [], []

    @app.on_frame
    def watch(update):
        if update.arrived_s is not None:
            latency_ms = 1e3 * (time.monotonic() - update.arrived_s)
            fired = sum(event.phase is Phase.FIRED for event in update.events)
            shown.append((latency_ms, update.pose.world_from_camera is not None, fired))
        if len(rows) < ROWS and update.frame.time_s >= (until_s := (len(rows) + 1) * span_s):
            rows.append(row(until_s / 60, shown, span_s))
            shown.clear()
        if len(rows) == ROWS:
            app.stop()

    before = thread_names()
    app.run(realtime=True)
    header = ["Minute", "fps", "Tracked", "Gestures", "Latency p50, ms", "p99, ms", "Memory, MB"]
    table([*header, "Threads", "Open files"], rows)
    left = ", ".join(thread_names() - before) or "none"
    print(f"Python's threads left: {threading.active_count() - 1}. Libraries' threads left: {left}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        soak(60 * float(sys.argv[1] if sys.argv[1:] else 30), Path(scratch))
