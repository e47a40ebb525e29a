"""Which samples are templates and which are candidates: drawn from a seed, or read from a file."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from handspace.dataset.rows import TextFile
from handspace.dataset.skeleton_files import parse_json
from handspace.dataset.skeleton_set import SkeletonSet
from handspace.errors import InputError

_USUAL_COUNTS = (1, 2, 4, 8, 16)
_log = logging.getLogger(__name__)


class Trial(NamedTuple):
    """Indices of samples. Templates are in the order in which they are added."""

    candidates: list[int]
    templates: list[int]


Draws = dict[int, list[Trial]]
"""Trials by the number of templates a class."""


def seeded_draws(
    data: SkeletonSet,
    counts: Sequence[int] = (),
    repetitions: int = 100,
    seed: int = 0,
    user_dependent: bool | None = None,
    people: Collection[str] = (),
) -> Draws:
    """With no `counts`, those of 1 to 16 that the data allows."""
    if user_dependent is None:
        user_dependent = len(set(people) or data.people) == 1
        if user_dependent:
            _log.info("There is only one person, so the trials are user-dependent.")
    drawer = _Drawer(data, user_dependent, people)
    if not counts:
        counts = [count for count in _USUAL_COUNTS if count <= max(drawer.most_templates(), 1)]
        if 0 < drawer.most_templates() < _USUAL_COUNTS[-1]:
            _log.info("The data allows no more templates a class than %d.", drawer.most_templates())
    return {count: drawer.draw(count, repetitions, seed) for count in counts}


class _Drawer:
    """Each trial tests one person, on a sample of each class that they performed.

    User-independent templates come from as many other people as can give them. User-dependent
    ones are the tested person's other samples.
    """

    def __init__(self, data: SkeletonSet, user_dependent: bool, people: Collection[str] = ()):
        if unknown := sorted(set(people) - set(data.people)):
            known = ", ".join(data.people)
            raise InputError(data.path, f"has no person {unknown[0]!r}; choose from {known}")
        self._data, self._user_dependent = data, user_dependent
        self._samples: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        """By label, then person."""
        for index, sample in enumerate(data.samples):
            if not people or sample.person in people:
                self._samples[sample.label][sample.person].append(index)
        self._tested = sorted(set(people) or data.people)
        if data.test_person in self._tested and not user_dependent:
            self._tested = [data.test_person]

    def most_templates(self) -> int:
        return max(map(self._supply, self._tested))

    def draw(self, templates: int, repetitions: int, seed: int) -> list[Trial]:
        eligible = [person for person in self._tested if self._supply(person) >= templates]
        if not eligible:
            raise self._shortage(templates)
        # A stream for each count, so that narrowing the comparison does not change its trials.
        random = np.random.default_rng([seed, templates])
        return [
            self._trial(eligible[random.integers(len(eligible))], templates, random)
            for _ in range(repetitions)
        ]

    def _shortage(self, templates: int) -> InputError:
        source = "the tested person" if self._user_dependent else "other people"
        remedy = "lower --templates" if self.most_templates() else "add samples"
        return InputError(
            self._data.path,
            f"has at most {self.most_templates()} templates a class from {source}, not"
            f" {templates}; {remedy}, or try the other --protocol",
        )

    def _supply(self, person: str) -> int:
        """How many templates every class can have when this person is tested."""
        return min(
            max(len(by_person.get(person, ())) - 1, 0)
            if self._user_dependent
            else sum(len(own) for other, own in by_person.items() if other != person)
            for by_person in self._samples.values()
        )

    def _trial(self, person: str, count: int, random: np.random.Generator) -> Trial:
        others = random.permutation([other for other in self._data.people if other != person])
        candidates, templates = [], []
        for _, by_person in sorted(self._samples.items()):
            own = random.permutation(by_person.get(person, [])).tolist()
            candidates += own[:1]
            theirs = [random.permutation(by_person.get(other, [])).tolist() for other in others]
            in_turn = [index for index in chain(*zip_longest(*theirs)) if index is not None]
            templates.append((own[1:] if self._user_dependent else in_turn)[:count])
        return Trial(candidates, list(chain(*zip(*templates, strict=True))))


def fixed_draws(path: Path, data: SkeletonSet, counts: Sequence[int] = ()) -> Draws:
    """With no `counts`, all that the file has."""
    document = parse_json(TextFile.read(path))
    index_of = {sample.name: index for index, sample in enumerate(data.samples)}
    try:
        if document.get("version", 1) != 1:
            raise InputError(path, "is from a later release; upgrade Handspace")
        for name in document["samples"]:
            if name not in index_of:
                problem = f"names the sample {name!r}, which {data.path} lacks"
                raise InputError(path, f"{problem}; give the data set that it was drawn from")
        index_at = dict(enumerate(index_of[name] for name in document["samples"]))
        draws = {
            int(count): [
                Trial(*([index_at[place] for place in trial[part]] for part in Trial._fields))
                for trial in trials
            ]
            for count, trials in document["trials"].items()
        }
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            path,
            'needs "samples", a list of names, and "trials", which maps each template count to a'
            ' list of {"candidates", "templates"}, both lists of places in "samples"',
        ) from error
    if not draws or not all(trials and all(map(_is_whole, trials)) for trials in draws.values()):
        raise InputError(path, "has no trials, or a trial without candidates or templates")
    if any(set(trial.candidates) & set(trial.templates) for trial in chain(*draws.values())):
        raise InputError(path, "has a trial that tests a sample on itself; remove that template")
    if missing := [count for count in counts if count not in draws]:
        known = ",".join(map(str, draws))
        raise InputError(path, f"has no trials with {missing[0]} templates; choose from {known}")
    return {count: draws[count] for count in counts or sorted(draws)}


def _is_whole(trial: Trial) -> bool:
    return bool(trial.candidates and trial.templates)


def draws_document(draws: Draws, data: SkeletonSet) -> dict[str, object]:
    """What `fixed_draws` reads."""
    return {
        "version": 1,
        "samples": [sample.name for sample in data.samples],
        "trials": {count: [trial._asdict() for trial in trials] for count, trials in draws.items()},
    }
