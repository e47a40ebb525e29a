"""Works out from labelled gestures how each class moves, and which classes share a hand shape."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from handspace.geometry import Array
from handspace.gestures.forms import Form, View
from handspace.gestures.vocabulary import BY_NUMBER, Direction, Gesture, Kind, Shape
from handspace.training.sequences.shown import Part, Poses, joined

_MOVING_M = 0.05
_TAKING_PART = 0.35
"""The share of the busier hand's motion from which the other counts as moving too."""
_RESTING_BELOW_M = 0.13
_SAME_SHAPE = 1.0
"""See `Poses.looks`."""

Motion = tuple[Kind, Direction | None, int]
"""The last is the number of hands."""


@dataclass(eq=False)
class _Shape:
    name: str
    showings: list[Poses]

    @property
    def looks(self) -> Array:
        return np.array([poses.looks.mean(axis=0) for poses in self.showings])


def learn_forms(
    gestures: Iterable[tuple[int, list[Part]]],
) -> tuple[list[Form], dict[str, Poses]]:
    """A form for each class in which hands were found, and the poses of each shape they name."""
    by_class: defaultdict[int, list[list[Part]]] = defaultdict(list)
    for number, parts in gestures:
        if parts:
            by_class[number].append(parts)
    table = dict(_learn_class(BY_NUMBER[n], by_class[n]) for n in sorted(by_class))
    table = _merged(table)
    forms = [
        Form(gesture, tuple((shape.name,) for shape in shapes), View.ANY)
        for gesture, shapes in table.items()
    ]
    return forms, {s.name: joined(s.showings) for shapes in table.values() for s in shapes}


def _learn_class(gesture: Gesture, showings: Sequence[list[Part]]) -> tuple[Gesture, list[_Shape]]:
    readings = [_read(gesture, parts) for parts in showings]
    counts = Counter(motion for motion, _ in readings)
    usual = gesture.kind, gesture.direction, len(gesture.shapes)
    kind, direction, hands = max(counts, key=lambda motion: (counts[motion], motion == usual))
    rows = [[part.poses for part in parts] for _, parts in readings if len(parts) == hands]
    columns = zip(*(_aligned(rows) if hands == 2 else rows), strict=True)
    names = (gesture.name, f"{gesture.name}_2")
    shapes = [_Shape(name, list(column)) for name, column in zip(names, columns, strict=False)]
    return replace(gesture, kind=kind, direction=direction, shapes=(Shape.OTHER,) * hands), shapes


def _read(gesture: Gesture, parts: list[Part]) -> tuple[Motion, list[Part]]:
    """How the hands moved this time, and which of them took part."""
    parts = sorted(parts, key=lambda part: -np.linalg.norm(part.move_m))
    first, *second = parts
    if second:
        apart_m = first.move_m - second[0].move_m
        both_move = np.linalg.norm(second[0].move_m) > _TAKING_PART * np.linalg.norm(first.move_m)
        if both_move and np.linalg.norm(apart_m) > _MOVING_M:
            gap_m = first.start_m - second[0].start_m
            closing = np.linalg.norm(gap_m + apart_m) < np.linalg.norm(gap_m)
            scales_evenly = gesture.kind in (Kind.APART, Kind.TOGETHER) and not gesture.direction
            axis = None if scales_evenly else _direction(np.abs(apart_m))
            return (Kind.TOGETHER if closing else Kind.APART, axis, 2), parts
    if np.linalg.norm(first.move_m) > _MOVING_M:
        return (Kind.STROKE, _direction(first.move_m), 1), [first]
    top_m = min(part.start_m[1] for part in parts)
    raised = [part for part in parts if part.start_m[1] < top_m + _RESTING_BELOW_M]
    return (Kind.SIGN, None, len(raised)), raised


def _direction(move_m: Array) -> Direction:
    return max(Direction, key=lambda direction: move_m @ direction.value)


def _aligned(pairs: list[list[Poses]]) -> list[list[Poses]]:
    """Either hand may take either part, so order each pair like the ones before it."""
    aligned, sums = [], np.zeros((2, pairs[0][0].looks.shape[1]))
    for pair in pairs:
        looks = np.array([poses.looks.mean(axis=0) for poses in pair])
        order = 1 if (looks * sums).sum() >= (looks[::-1] * sums).sum() else -1
        aligned.append(pair[::order])
        sums += looks[::order]
    return aligned


def _merged(table: dict[Gesture, list[_Shape]]) -> dict[Gesture, list[_Shape]]:
    """Joins shapes that look the same, the closest first, unless two classes would then clash.

    Left apart, they would share out the classifier's confidence, and none would fire.
    """
    shapes = [shape for each in table.values() for shape in each]
    gaps = {(a, b): _gap(a, b) for a, b in combinations(shapes, 2)}
    groups = {shape: frozenset([shape]) for shape in shapes}

    def mean_gap(pair: tuple[frozenset[_Shape], frozenset[_Shape]]) -> float:
        return float(np.mean([gaps.get((a, b)) or gaps[b, a] for a in pair[0] for b in pair[1]]))

    while True:
        for pair in sorted(combinations(dict.fromkeys(groups.values()), 2), key=mean_gap):
            trial = groups | dict.fromkeys(pair[0] | pair[1], pair[0] | pair[1])
            if mean_gap(pair) < _SAME_SHAPE and not _clash(table, trial):
                groups = trial
                break
        else:
            break
    wholes = {}
    for group in groups.values():
        members = [shape for shape in shapes if shape in group]
        wholes[group] = _Shape(members[0].name, [p for shape in members for p in shape.showings])
    return {gesture: [wholes[groups[s]] for s in each] for gesture, each in table.items()}


def _gap(first: _Shape, second: _Shape) -> float:
    """From each showing to the nearest of the other's, so that a shape may have variants."""
    gaps = cdist(first.looks, second.looks) + 1e-9
    return float(min(np.median(gaps.min(axis=0)), np.median(gaps.min(axis=1))))


def _clash(table: dict[Gesture, list[_Shape]], groups: dict[_Shape, frozenset[_Shape]]) -> bool:
    """Whether two classes have the same hands, and either the same motion or, for one, none."""
    by_hands = defaultdict(list)
    for gesture, shapes in table.items():
        by_hands[len(shapes), frozenset(groups[shape] for shape in shapes)].append(gesture)
    return any(
        Kind.SIGN in (a.kind, b.kind)
        or (a.kind is b.kind and (a.direction is b.direction or None in (a.direction, b.direction)))
        for gestures in by_hands.values()
        for a, b in combinations(gestures, 2)
    )
