"""The procedure of Ousmer et al. (HCII 2022) for comparing template recognizers."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
from scipy import stats

from handspace.dataset.skeleton_set import SkeletonSet
from handspace.evaluation.comparison.draws import Draws
from handspace.gestures.templates import (
    PUBLISHED,
    HandspaceRecognizer,
    Recognizer,
    Refusal,
    UnusableSampleError,
)

OURS = "handspace"
_NO_FAULT_OF_THE_SAMPLE = (Refusal.UNLIKE_ANY, Refusal.NO_TEMPLATES)
_log = logging.getLogger(__name__)
_Option = TypeVar("_Option", bound=Hashable)


class Condition(NamedTuple):
    recognizer: str
    joints: str
    templates: int
    points: int

    @property
    def setting(self) -> tuple[str, int, int]:
        return self.joints, self.templates, self.points


@dataclass(frozen=True)
class Result:
    condition: Condition
    confusion: Counter[tuple[str, str | None]]
    """Trials by true label and answer. None is no answer, and counts as an error."""
    median_ms: float
    mean_ms: float
    unusable_templates: int

    @property
    def trials(self) -> int:
        return self.confusion.total()

    @property
    def correct(self) -> int:
        return sum(count for (truth, answer), count in self.confusion.items() if truth == answer)

    @property
    def unanswered(self) -> int:
        return sum(count for (_, answer), count in self.confusion.items() if answer is None)

    @property
    def rate(self) -> float:
        """In percent."""
        return 100 * self.correct / self.trials

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the rate."""
        low, high = stats.binomtest(self.correct, self.trials).proportion_ci(method="wilson")
        return 100 * float(low), 100 * float(high)


class Comparison:
    """Runs conditions on one data set, all on the same trials."""

    def __init__(self, data: SkeletonSet, draws: Draws) -> None:
        self._data, self._draws = data, draws
        self._results: dict[Condition, Result] = {}
        self._reported: set[int] = set()

    def run(self, condition: Condition) -> Result:
        # Ours has no point count to set, so one run serves for all.
        key = condition._replace(points=0) if condition.recognizer == OURS else condition
        if key not in self._results:
            self._results[key] = self._measure(condition)
        return replace(self._results[key], condition=condition)

    def _measure(self, condition: Condition) -> Result:
        frames, samples = self._data.frames_of(condition.joints), self._data.samples
        confusion: Counter[tuple[str, str | None]] = Counter()
        times_ms, unusable, warm = [], 0, False
        for trial in self._draws[condition.templates]:
            recognizer = self._recognizer(condition)
            for index in trial.templates:
                try:
                    recognizer.add(samples[index].label, frames[index])
                except UnusableSampleError as error:
                    unusable += 1
                    self._report(index, error.refusal)
                    continue
                if not warm:  # compiling or loading the kernels is not recognition time
                    recognizer.recognize(frames[index])
                    warm = True
            for index in trial.candidates:
                began = time.perf_counter()
                match = recognizer.recognize(frames[index])
                times_ms.append(1000 * (time.perf_counter() - began))
                confusion[samples[index].label, match.label] += 1
                if match.refusal and match.refusal not in _NO_FAULT_OF_THE_SAMPLE:
                    self._report(index, match.refusal)
        median_ms, mean_ms = float(np.median(times_ms)), float(np.mean(times_ms))
        return Result(condition, confusion, median_ms, mean_ms, unusable)

    def _recognizer(self, condition: Condition) -> Recognizer:
        if condition.recognizer == OURS:
            return HandspaceRecognizer(self._data.hands)
        return PUBLISHED[condition.recognizer](condition.points)

    def _report(self, index: int, refusal: Refusal) -> None:
        if index not in self._reported:
            self._reported.add(index)
            _log.warning(
                "Sample %s cannot be used, as %s. It is left out as a template, and is an error"
                " as a candidate.",
                self._data.samples[index].name,
                refusal,
            )


def rank_recognizers(results: Iterable[Result]) -> list[tuple[str, float]]:
    """Each setting of joints, templates and points votes."""
    return _de_borda(results, option=lambda c: c.recognizer, voter=lambda c: c.setting)


def rank_settings(results: Iterable[Result]) -> list[tuple[tuple[str, int, int], float]]:
    """Settings of joints, templates and points. Each recognizer votes."""
    return _de_borda(results, option=lambda c: c.setting, voter=lambda c: c.recognizer)


def _de_borda(
    results: Iterable[Result],
    option: Callable[[Condition], _Option],
    voter: Callable[[Condition], Hashable],
) -> list[tuple[_Option, float]]:
    """A voter gives its k options k - 1 down to 0 points by rate, and ties share theirs."""
    ballots: dict[Hashable, list[Result]] = defaultdict(list)
    for result in results:
        ballots[voter(result.condition)].append(result)
    totals: dict[_Option, float] = defaultdict(float)
    for ballot in ballots.values():
        for result, rank in zip(ballot, stats.rankdata([r.rate for r in ballot]), strict=True):
            totals[option(result.condition)] += float(rank) - 1
    return sorted(totals.items(), key=lambda total: -total[1])
