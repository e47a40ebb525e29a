"""Runs a data set's jobs on local processes or on a Dask cluster. A job fails alone."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Any

from handspace.errors import HandspaceError, SetupError
from handspace.evaluation.dataset.jobs import Job, Settings

Result = dict[str, Any]
"""A sequence's figures, or only its `error`."""
Results = Generator[tuple[Job, Result], None, None]
_DIED = "its worker died each time; if memory ran out, use fewer workers"
_CONNECT_S = 10
_log = logging.getLogger(__name__)


def run_job(job: Job, settings: Settings, stamp: dict[str, Any]) -> Result:
    from handspace.evaluation.dataset.sequence import evaluate_sequence  # only workers need it

    try:
        if settings.stamp() != stamp:
            return {"error": "its worker has another Handspace or model; install the same one"}
        if not job.path.exists():
            return {"error": f"{job.path}: no such sequence"}
        return evaluate_sequence(job.path, settings.recognition, settings.reading)
    except (HandspaceError, OSError) as error:
        return {"error": str(error)}
    except Exception as error:  # a fault of ours in one sequence must not cost the others
        return {"error": f"Handspace failed on it: {error!r}"}


def run_locally(
    jobs: Sequence[Job], work: Callable[[Job], Result], workers: int, note: Callable[[str], None]
) -> Results:
    """Each worker has a pool to itself, since a death fails everything else in its pool."""
    context = multiprocessing.get_context("spawn")
    waiting, retried = deque(jobs), set()
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[Result], tuple[Job, ProcessPoolExecutor]] = {}
    with ExitStack() as pools:
        lifeline, held = context.Pipe(duplex=False)
        with held:
            while waiting or running:
                while waiting and len(running) < workers:
                    if not idle:
                        fresh = ProcessPoolExecutor(1, context, _start_worker, (lifeline,))
                        idle.append(pools.enter_context(fresh))
                    pool = idle.pop()
                    with suppress(BrokenProcessPool):  # it died between two jobs
                        future = pool.submit(work, waiting[0])
                        running[future] = waiting.popleft(), pool
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    job, pool = running.pop(future)
                    if not isinstance(future.exception(), BrokenProcessPool):
                        idle.append(pool)
                        yield job, future.result()
                    elif job in retried:
                        yield job, {"error": _DIED}
                    else:
                        note(f"A worker died on {job.name}, which was started again")
                        retried.add(job)
                        waiting.append(job)


def _start_worker(lifeline: Connection) -> None:
    """The worker lives only as long as the command holds the line, however that ends."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def run_on_cluster(
    jobs: Sequence[Job], work: Callable[[Job], Result], address: str, note: Callable[[str], None]
) -> Results:
    """The scheduler itself hands a lost worker's jobs to the others."""
    try:
        import distributed
    except ImportError as error:
        raise SetupError("--scheduler needs Dask; install Handspace's `cluster` extra") from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {address}; give tcp://HOST:PORT") from error
    with client:
        try:
            known, is_waiting = set(client.nthreads()), False
            running = {
                client.submit(work, job, pure=False, priority=-place): job
                for place, job in enumerate(jobs)
            }
            while running:
                with suppress(TimeoutError):
                    distributed.wait(list(running), timeout=1, return_when=FIRST_COMPLETED)
                for future in [future for future in running if future.done()]:
                    try:
                        result = future.result()
                    except distributed.KilledWorker:
                        result = {"error": _DIED}
                    yield running.pop(future), result
                present = set(client.nthreads())
                for worker in sorted(known - present):
                    note(f"The worker at {worker} was lost, and its sequences were handed on")
                if running and not present and not is_waiting:
                    _log.warning("Waiting for a worker to join %s", address)
                known, is_waiting = present, not present
        except Exception as error:  # jobs catch their own errors, so this one is the cluster's
            raise SetupError(
                f"the cluster at {address} failed ({error!r}); check that it is up and that its"
                " workers have Handspace, then run this again to resume"
            ) from error
