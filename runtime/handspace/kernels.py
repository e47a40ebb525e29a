"""How inner loops are compiled: once for each machine, with progress shown meanwhile."""

import logging

from numba import njit
from numba.core import event
from tqdm import tqdm

kernel = njit(nogil=True, cache=True, error_model="numpy")
fast_kernel = njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
"""May reorder sums, and takes every number to be finite."""

_log = logging.getLogger(__name__)


class _Progress(event.Listener):
    """Numba compiles one kernel at a time, nested ones aside, and is silent about cached ones."""

    def __init__(self) -> None:
        self._compiled = 0
        self._outermost: tuple[object, tqdm] | None = None

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if self._outermost or not dispatcher.py_func.__module__.startswith("handspace."):
            return
        if not self._compiled:
            _log.info("Compiling for this machine, once. It can take half a minute...")
        part = dispatcher.py_func.__module__.removeprefix("handspace.")
        line = tqdm(
            desc=part, initial=self._compiled, bar_format="Compiling {desc}: {n} loops done",
            leave=False, disable=None, mininterval=0,
        )  # fmt: skip
        self._outermost = dispatcher, line

    def on_end(self, ended: event.Event) -> None:
        if self._outermost:
            dispatcher, line = self._outermost
            self._compiled += 1
            line.update()
            if ended.data["dispatcher"] is dispatcher:
                line.close()
                self._outermost = None


event.register("numba:compile", _Progress())
