"""Fits our model: ridge regression on summaries of glances, for the words and for silence."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import scipy.linalg
from tqdm import tqdm

from handspace.dataset.emergency import WORDS, Take
from handspace.errors import InputError
from handspace.geometry import Array
from handspace.gestures.emergency.features import summarise
from handspace.gestures.emergency.looks import LOOK_EVERY_S
from handspace.gestures.emergency.model import CARD, METADATA_KEY, WordModel
from handspace.gestures.emergency.reader import FEWEST_LOOKS, MOST_LOOKS, WordReader
from handspace.gestures.events import Phase
from handspace.training.emergency.backdrops import Backdrop
from handspace.training.emergency.folds import Answer
from handspace.training.emergency.footage import Footage, watch, wordless
from handspace.training.onnx_graphs import DenseGraph

_SHARES = (2, 1, 1, 0.3, 0.1, 0.1, 0.1, 0.1, 0.05)
"""How much each of a summary's groups counts."""
_RIDGE = 0.2
_REDRESSED_EVERY = 3
_WORDLESS_STRIDE = 4


class Learner:
    """Watches everything once, and can then fit to any of the takes."""

    def __init__(self, takes: Sequence[Take], others: Sequence[Path], seed: int = 0) -> None:
        for path in others:
            if not path.exists():
                raise InputError(path, "no such file or folder")
        rng = np.random.default_rng(seed)
        self.footage: dict[Take, Footage] = {}
        self.redressed: dict[Take, Footage] = {}
        for place, take in enumerate(tqdm(takes, unit=" takes", disable=None, leave=False)):
            self.footage[take] = watch(take.path)
            if place % _REDRESSED_EVERY == 0:
                self.redressed[take] = watch(take.path, Backdrop(rng))
        self.wordless = list(wordless(others, rng))

    def fit(self, takes: Sequence[Take]) -> bytes:
        """The ONNX model. Its last output says how like a word the summary is."""
        signed = [
            (summary, WORDS.index(take.word))
            for take in takes
            for footage in (self.footage[take], self.redressed.get(take, []))
            for summary in _whole_signs(footage)
        ]
        if missing := set(WORDS) - {WORDS[word] for _, word in signed}:
            shortest_s = FEWEST_LOOKS * LOOK_EVERY_S
            problem = f"no take of {min(missing)!r} shows hands for {shortest_s:g} s"
            raise InputError(takes[0].path.parent, f"{problem}; add some that do")
        silent = [summary for footage in self.wordless for summary in _stretches(footage)]
        summaries, words = zip(*signed, strict=True)
        scale = _scale(summaries)
        rows = scale * np.array([np.hstack(summary) for summary in (*summaries, *silent)])
        which_word = np.eye(len(WORDS))[list(words)]
        is_word = np.repeat([[1.0], [0.0]], [len(words), len(silent)], axis=0)
        heads = [_ridge(rows[: len(words)], which_word), _ridge(rows, is_word)]
        weights, biases = (np.hstack(parts) for parts in zip(*heads, strict=True))
        graph = DenseGraph("emergency")
        graph.add("summary", "scores", [(scale[:, None] * weights, biases)], "Identity")
        return graph.to_bytes(METADATA_KEY, CARD)

    def __call__(self, training: list[Take], testing: list[Take]) -> list[Answer]:
        model = WordModel(self.fit(training))
        return [words_in(self.footage[take], model) for take in testing]


def words_in(footage: Footage, model: WordModel) -> list[str]:
    """What the spotter says, as the glances come."""
    reader, events = WordReader(model), []
    for beat, glance in enumerate(footage):
        events += reader.add(beat * LOOK_EVERY_S, glance)
    events += reader.finish(len(footage) * LOOK_EVERY_S)
    return [event.gesture.name for event in events if event.phase is Phase.FIRED]


def _whole_signs(footage: Footage) -> list[list[Array]]:
    """Summaries of a take as it is, as if it ended early, and as if it began late."""
    glances = list(filter(None, footage))
    if len(glances) < FEWEST_LOOKS:
        return []
    cuts = glances, glances[: max(len(glances) - 2, 10)], glances[len(glances) // 4 :]
    return [summarise(cut[-MOST_LOOKS:]) for cut in cuts]


def _stretches(footage: Footage) -> list[list[Array]]:
    """Summaries from all along it, of every length that the spotter looks at."""
    glances = list(filter(None, footage))
    starts = range(0, len(glances) - FEWEST_LOOKS + 1, _WORDLESS_STRIDE)
    lengths = range(FEWEST_LOOKS, MOST_LOOKS + 1)
    return [summarise(glances[start:][: lengths[start % len(lengths)]]) for start in starts]


def _scale(summaries: Sequence[list[Array]]) -> Array:
    """Evens out each group's numbers, and gives the group its share of a total variance of 1."""
    scales = []
    for share, group in zip(_SHARES, zip(*summaries, strict=True), strict=True):
        spread = np.std(group, axis=0, dtype=float)
        evened = 1 / (spread + spread.mean() / 2)
        scales.append(evened * np.sqrt(share / sum(_SHARES)) / np.linalg.norm(evened * spread))
    return np.hstack(scales)


def _ridge(rows: Array, targets: Array) -> tuple[Array, Array]:
    """Solved over the examples, of which there are fewer than numbers in each."""
    centre, usual = rows.mean(axis=0), targets.mean(axis=0)
    centred = rows - centre
    gram = centred @ centred.T + _RIDGE * np.eye(len(rows))
    weights = centred.T @ scipy.linalg.solve(gram, targets - usual, assume_a="pos")
    return weights, usual - centre @ weights
