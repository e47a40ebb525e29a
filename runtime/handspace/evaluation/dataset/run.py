"""Evaluates a whole data set, and writes its report."""

import logging
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Literal

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from handspace.dataset.splits import Split
from handspace.evaluation.dataset.jobs import Settings, plan
from handspace.evaluation.dataset.report import write_report
from handspace.evaluation.dataset.store import Store
from handspace.evaluation.dataset.workers import run_job, run_locally, run_on_cluster

_log = logging.getLogger(__name__)


def evaluate_dataset(
    folder: Path,
    out: Path,
    settings: Settings,
    workers: int | str,
    split: Split | Literal["all"] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """`workers` is a number of local processes, or a Dask scheduler's address."""
    settings, started_s = settings.anywhere(), time.perf_counter()
    stamp = settings.stamp()
    used_split, jobs = plan(folder, split)
    store = Store(out, folder, stamp, force)
    # The longest go first, so that no worker is left alone with one at the end.
    due = sorted((job for job in jobs if not store.is_done(job)), key=lambda job: -job.size_bytes)
    if kept := len(jobs) - len(due):
        _log.info("Resuming: %d of %d sequences are done", kept, len(jobs))
    notes: list[str] = []

    def note(text: str) -> None:
        _log.warning("%s", text)
        notes.append(text)

    if shared := [job.name for job in jobs if job.split == "train+test"]:
        note(f"Both split files list {', '.join(shared)}")
    work = partial(run_job, settings=settings, stamp=stamp)
    if isinstance(workers, str):
        results = run_on_cluster(due, work, workers, note)
    else:
        results = run_locally(due, work, workers, note)
    with closing(results), logging_redirect_tqdm():
        bar = tqdm(results, total=len(jobs), initial=kept, unit=" sequences", disable=None)
        for job, result in bar:
            store.add(job, result)
            if "error" in result:
                _log.warning("%s failed: %s", job.name, result["error"])
    run = {
        "evaluated": len(due),
        "resumed": kept,
        "wall_s": round(time.perf_counter() - started_s, 2),
    }
    heading = {"data_set": folder.resolve().name, "split": used_split, "settings": stamp}
    return write_report(store, jobs, heading | {"run": run | {"notes": notes}})
