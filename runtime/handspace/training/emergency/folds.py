"""Cross-validation by person, and each word's precision, recall and F-score."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from handspace.dataset.emergency import WORDS, Take
from handspace.errors import InputError

Answer = Sequence[str]
"""The words that were said during a take. It is right if that is the take's word, once."""
Method = Callable[[list[Take], list[Take]], list[Answer]]
"""Learns from the first takes, and answers the second."""


def divide_people(takes: Sequence[Take], folds: int) -> list[list[int]]:
    people = sorted({take.person for take in takes})
    if len(people) < folds:
        raise InputError(takes[0].path.parent, f"{folds} folds need as many people; lower --folds")
    groups = [group.tolist() for group in np.array_split(people, folds)]
    for group in groups:
        if missing := set(WORDS) - {take.word for take in takes if take.person not in group}:
            problem = f"no one but people {group} signs {min(missing)!r}; add more people's takes"
            raise InputError(takes[0].path.parent, problem)
    return groups


def cross_validate(
    takes: Sequence[Take], groups: Sequence[list[int]], method: Method
) -> dict[str, Any]:
    answers: dict[Take, Answer] = {}
    for people in groups:
        held_out = [take for take in takes if take.person in people]
        others = [take for take in takes if take.person not in people]
        answers |= zip(held_out, method(others, held_out), strict=True)
    wrong = [take for take in takes if list(answers[take]) != [take.word]]
    return {
        "takes": len(takes),
        "accuracy": 1 - len(wrong) / len(takes),
        "folds": [
            {
                "people": people,
                "takes": sum(take.person in people for take in takes),
                "wrong": sum(take.person in people for take in wrong),
            }
            for people in groups
        ],
        "words": {word: _word_scores(word, answers) for word in WORDS},
        "wrong": [{"path": str(take.path), "said": list(answers[take])} for take in wrong],
    }


def _word_scores(word: str, answers: dict[Take, Answer]) -> dict[str, float]:
    signed = sum(take.word == word for take in answers)
    said = sum(list(answer).count(word) for answer in answers.values())
    right = sum(take.word == word and word in answer for take, answer in answers.items())
    return {
        "precision": right / max(said, 1),
        "recall": right / signed,
        "f_score": 2 * right / (said + signed),
    }
