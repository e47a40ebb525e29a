"""The ONNX model that says whether a few seconds show one of the words, and which."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspace.dataset.emergency import WORDS
from handspace.errors import InputError
from handspace.files import MODELS
from handspace.gestures.emergency.features import Glance, summarise
from handspace.gestures.emergency.words import EMERGENCY_WORDS
from handspace.gestures.vocabulary import Gesture
from handspace.inference import MODEL_ERRORS, open_session

SHIPPED_MODEL = MODELS / "emergency.onnx"
METADATA_KEY = "handspace.emergency"
CARD = {"version": 1, "words": list(WORDS)}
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
        try:
            self._session = open_session(model.read_bytes() if isinstance(model, Path) else model)
            card = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except (*MODEL_ERRORS, KeyError, ValueError) as error:
            problem = "is not a whole model from `handspace train --vocabulary emergency`"
            raise InputError(str(model), problem) from error
        if card != CARD:
            raise InputError(str(model), "was made by a newer Handspace; upgrade to use it")

    def guess(self, glances: Sequence[Glance]) -> Guess | None:
        groups = summarise(glances)
        *scores, likeness = self._session.run(None, {"summary": np.hstack(groups)[None]})[0][0]
        second, best = np.argsort(scores)[-2:]
        is_still = groups[1].mean() < _LEAST_CHANGE
        if likeness < _LIKE_A_WORD or (is_still and WORDS[best] not in _HELD_WORDS):
            return None
        lead = min(scores[best] - scores[second], 2 * likeness - 1)
        return Guess(EMERGENCY_WORDS[best], float(lead))
