"""`evaluate dataset` with one worker and two, each held to a core, and with ten times the data.

Needs Linux and two idle cores.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from common import table

HANDSPACE = [sys.executable, Path(__file__).parents[1] / "app.py"]
CORES = psutil.Process().cpu_affinity()


def evaluate(folder, split, workers):
    """The report, the wall time, and the peak memory of the command and of its largest worker."""
    command = [*HANDSPACE, "evaluate", "dataset", folder, "--out", folder / "out", "--force"]
    started_s, peaks_mb, held = time.perf_counter(), {}, set()
    run = psutil.Popen(
        [*command, "--split", split, "--workers", str(workers)], stdout=subprocess.DEVNULL
    )
    run.cpu_affinity(CORES[:workers])
    while run.poll() is None:
        with suppress(psutil.Error, OSError, IndexError):
            for process in (run, *run.children()):
                if process.pid not in held and "--multiprocessing-fork" in process.cmdline():
                    for thread in process.threads():
                        psutil.Process(thread.id).cpu_affinity([CORES[len(held)]])
                    held.add(process.pid)
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks_mb[process.pid] = int(status.split("VmHWM:")[1].split()[0]) / 1024
        time.sleep(0.1)
    wall_s = time.perf_counter() - started_s
    assert run.returncode == 0 and len(held) == workers
    report = json.loads((folder / "out" / "report.json").read_text())
    return report, wall_s, peaks_mb[run.pid], max(peaks_mb[pid] for pid in held)


def figures(report):
    timed = ("cpu_ms", "wall_s")
    rows = [[v for k, v in row.items() if not k.startswith(timed)] for row in report["sequences"]]
    return report["gestures"], report["tracking"], rows


def main(folder):
    names = [f"take{number}" for number in range(20)]
    for seed, script in enumerate(("1", "30")):
        simulate = ["simulate", folder / names[seed], "--seed", str(seed), "--script", script]
        subprocess.run(
            [*HANDSPACE, *simulate, "--size", "640x360", "--fps", "15"],
            check=True,
            capture_output=True,
        )
    for number in range(2, len(names)):
        shutil.copytree(folder / names[number % 2], folder / names[number])
    (folder / "test_handgesture.txt").write_text("\n".join(names[:2]))
    evaluate(folder, "test", 1)  # compiles the tracker, if nothing has yet
    plans = (("test", 1), ("all", 1), ("all", 2))
    runs = [evaluate(folder, *plan) for plan in plans]
    table(
        ["Sequences", "Frames", "Workers", "Wall s", "Command's peak MB", "A worker's peak MB"],
        [
            [len(report["sequences"]), report["speed"]["frames"], workers, f"{wall_s:.1f}",
             f"{own_mb:.0f}", f"{worker_mb:.0f}"]
            for (_, workers), (report, wall_s, own_mb, worker_mb) in zip(plans, runs, strict=True)
        ],
    )  # fmt: skip
    same = "identical" if figures(runs[1][0]) == figures(runs[2][0]) else "DIFFERENT"
    print(f"Two workers are {runs[1][1] / runs[2][1]:.2f} times as fast, with {same} results.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
