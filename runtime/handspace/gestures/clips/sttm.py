"""The state-transition model of Zhang et al.'s EgoGesture, decoded as the clips arrive."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from handspace.geometry import Array

_UNSEEN_COUNT = 0.1


def count_transitions(sequences: Iterable[Sequence[int]], states: int) -> Array:
    """From the states of each sequence's successive clips. No step is ruled out."""
    counts = np.full((states, states), _UNSEEN_COUNT)
    for sequence in sequences:
        for before, after in pairwise(sequence):
            counts[before, after] += 1
    return counts / counts.sum(axis=1, keepdims=True)


class Viterbi:
    """Decides each clip one clip late, so that a lone odd score is outvoted from both sides."""

    def __init__(self, transitions: Array) -> None:
        self._log_steps = np.log(transitions)
        self._log_paths = np.where(np.arange(len(transitions)) == 0, 0, -np.inf)

    def step(self, chances: Array) -> int:
        """Takes a clip's scores, and returns the state of the clip before it."""
        options = self._log_paths[:, None] + self._log_steps
        log_paths = options.max(axis=0) + np.log(np.maximum(chances, 1e-9))
        self._log_paths = log_paths - log_paths.max()
        return int(options[:, self.newest].argmax())

    @property
    def newest(self) -> int:
        return int(self._log_paths.argmax())
