"""The ONNX model that says whether a few seconds show one of the words, and which."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspace.dataset.emergency import WORDS
from handspace.errors import InputError
from handspace.files import MODELS
from handspace.geometry import Array
from handspace.gestures.emergency.features import SUMMARY_LENGTH, Glance, summarise
from handspace.gestures.emergency.words import EMERGENCY_WORDS
from handspace.gestures.model_files import NEWER, read_card, refusing_damage
from handspace.gestures.vocabulary import Gesture
from handspace.inference import open_session

SHIPPED_MODEL = MODELS / "emergency.onnx"
METADATA_KEY = "handspace.emergency"
_VERSION = 1
CARD = {"version": _VERSION, "words": list(WORDS)}
_LIKE_A_WORD = 0.45
_HELD_WORDS = ("doctor", "help")  # a still hand says no other word, whatever its shape
_LEAST_CHANGE = 0.015


@dataclass(frozen=True)
class Guess:
    word: Gesture
    lead: float
    """Over the next word, or over silence if that is nearer. About 1 for a typical sign."""


class WordModel:
    def __init__(self, model: Path | bytes) -> None:
        name = model if isinstance(model, Path) else "the model"
        with refusing_damage(name, "handspace train --vocabulary emergency"):
            self._session = open_session(model.read_bytes() if isinstance(model, Path) else model)
            card = read_card(self._session, METADATA_KEY)
            if card["version"] > _VERSION:
                raise InputError(name, NEWER)
            scores = self._scores(np.zeros(SUMMARY_LENGTH, np.float32))
            if card != CARD or len(scores) != len(WORDS) + 1:
                raise ValueError("it knows other words")

    def _scores(self, summary: Array) -> Array:
        """One for each word, and then how like any word it is."""
        return self._session.run(None, {"summary": summary[None]})[0][0]

    def guess(self, glances: Sequence[Glance]) -> Guess | None:
        groups = summarise(glances)
        *scores, likeness = self._scores(np.hstack(groups))
        second, best = np.argsort(scores)[-2:]
        _, appearance_spread, *_ = groups
        is_still = appearance_spread.mean() < _LEAST_CHANGE
        if likeness < _LIKE_A_WORD or (is_still and WORDS[best] not in _HELD_WORDS):
            return None
        lead = min(scores[best] - scores[second], 2 * likeness - 1)
        return Guess(EMERGENCY_WORDS[best], float(lead))
