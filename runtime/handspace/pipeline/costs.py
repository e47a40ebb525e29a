"""What a run costs: CPU time by stage, and the delay from a frame's arrival to its display."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import psutil


class Costs:
    def __init__(self) -> None:
        self._cpu_s: defaultdict[str, float] = defaultdict(float)
        self._workers: dict[int, tuple[str, float]] = {}
        self._latencies_ms: Counter[float] = Counter()  # rounded, so that it stays small

    @contextmanager
    def of(self, stage: str) -> Iterator[None]:
        start_s = time.thread_time()
        try:
            yield
        finally:
            self._cpu_s[stage] += time.thread_time() - start_s

    @contextmanager
    def starting(self, stage: str) -> Iterator[None]:
        """Charges `stage` from now on for the threads that its libraries start meanwhile."""
        before = _threads_cpu_s()
        yield
        for thread, cpu_s in _threads_cpu_s().items():
            if thread not in before:
                self._workers[thread] = stage, cpu_s

    def add_latency(self, seconds: float) -> None:
        self._latencies_ms[float(f"{seconds * 1e3:.3g}")] += 1

    def cpu_ms(self, frames: int, *stages: str) -> dict[str, float]:
        """Means a frame. Ask before the stages are closed, while their threads still live."""
        cpu_s = dict.fromkeys(stages, 0.0) | self._cpu_s
        for thread, now_s in _threads_cpu_s().items():
            if thread in self._workers:
                stage, start_s = self._workers[thread]
                cpu_s[stage] = cpu_s.get(stage, 0.0) + now_s - start_s
        return {stage: round(1e3 * cpu_s[stage] / max(frames, 1), 3) for stage in stages or cpu_s}

    def latency_ms(self) -> dict[str, float]:
        values, counts = zip(*(self._latencies_ms or {0.0: 1}).items(), strict=True)
        p50, p99 = np.percentile(values, (50, 99), weights=counts, method="inverted_cdf")
        return {"p50": float(p50), "p99": float(p99), "max": max(values)}


def _threads_cpu_s() -> dict[int, float]:
    return {t.id: t.user_time + t.system_time for t in psutil.Process().threads()}
