"""Our own recognizer. docs/recognizers.md explains the method."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from handspace.geometry import Array
from handspace.gestures.templates import channels, matching
from handspace.gestures.templates.channels import Description, describe
from handspace.gestures.templates.recognizer import Match, Recognizer, Refusal, Shelf
from handspace.gestures.templates.trace import STEPS, Trace, backward, mirrored, trace_of
from handspace.kernels import kernel

_ISOLATION_CREDIT = 0.6
# What a template pays to be matched in another way than it was shown.
_OTHER_HAND_COST, _MIRRORED_PATH_COST, _BACKWARD_COST, _OTHER_START_COST = 0.7, 2.5, 1.0, 1.0
_WRONG_HAND_COST = 10.0
# How well the thumbs' sides must agree. Mirroring the path turns left into right, so it needs
# evidence for the other hand. Mirroring only the hand needs a lack of evidence against.
_AGREEMENT_FOR_HAND, _AGREEMENT_FOR_PATH = -0.25, 0.1
_SAME_LOOP = 0.6
"""Two gestures this near when one runs backward are told apart by their direction."""
_FIRST_STEP, _LOOP_STARTS = np.zeros(1, np.int64), np.arange(0, STEPS, 4)

# A form of a template, begun at one of its steps.
_VARIANT = np.dtype(
    [
        ("template", "i8"),
        ("form", "i8"),
        ("start", "i8"),
        ("backward", "i8"),
        ("cost", "f8"),
        ("thumb_side", "f8"),
        ("least_agreement", "f8"),
    ]
)


class _Form(NamedTuple):
    """A way in which a template may be performed."""

    description: Description
    other_hand: bool = False
    mirrored_path: bool = False
    backward: bool = False

    def variants(self, template: int, form: int) -> Array:
        starts = _LOOP_STARTS if self.description.loop and not self.mirrored_path else _FIRST_STEP
        cost = (
            _OTHER_HAND_COST * self.other_hand
            + _MIRRORED_PATH_COST * self.mirrored_path
            + _BACKWARD_COST * self.backward
        )
        thumb_side = self.description.thumb_side * self.other_hand
        least = _AGREEMENT_FOR_PATH if self.mirrored_path else _AGREEMENT_FOR_HAND
        costs = cost + _OTHER_START_COST * (starts > 0)
        return np.array(
            [
                (template, form, start, self.backward, total, thumb_side, least)
                for start, total in zip(starts, costs, strict=True)
            ],
            _VARIANT,
        )


class HandspaceRecognizer(Recognizer):
    """Recognises a gesture by either hand from as little as one example, or rejects it.

    A sample has the joints of `hands` hands, left then right, at about 30 frames a second, in any
    one unit, with x running sideways. A match's distance is 0 for the template itself, and past
    `limit` the sample is rejected. With `still`, only the pose counts, so a single or frozen
    frame will do.
    """

    def __init__(self, hands: int = 1, still: bool = False, limit: float = 1.0) -> None:
        if hands not in (1, 2):
            raise ValueError(f"a gesture has one or two hands, not {hands}")
        super().__init__()
        self.hands, self.still, self.limit = hands, still, limit
        self._step_weights = channels.weights_by_manner(channels.STEP_WEIGHTS, hands)
        self._summary_weights = channels.weights_by_manner(channels.SUMMARY_WEIGHTS, hands)
        self._steps, self._summaries = Shelf(), Shelf()  # a row a form
        self._variants, self._outlines = Shelf(), Shelf()  # a row a variant
        # A row a template: its first form, and by manner its distances to other gestures.
        self._as_shown: list[int] = []
        self._isolation_sums, self._isolation_counts = np.empty((0, 3)), np.empty(0)

    def rank(self, sample: ArrayLike) -> list[Match]:
        """The likeliest labels, best first and whatever the limit; none for an unusable sample."""
        frames = self._as_frames(sample)
        if self._refusal(frames) or not self.labels:
            return []
        matches: dict[str, Match] = {}
        for template, distance in zip(*self._search(frames), strict=True):
            matches.setdefault(self.labels[template], Match(self.labels[template], float(distance)))
        return list(matches.values())

    def _match(self, frames: Array) -> Match:
        templates, distances = self._search(frames)
        if not distances[0] <= self.limit:
            return Match(None, float(distances[0]), Refusal.UNLIKE_ANY)
        return Match(self.labels[templates[0]], float(distances[0]))

    def _search(self, frames: Array) -> tuple[Array, Array]:
        """Shortlisted templates, best first, and their distances."""
        ours = describe(trace_of(frames, self.hands), self.still)
        credits = self._isolation_sums @ ours.manner / np.maximum(self._isolation_counts, 1)
        templates, distances = _best_variants(
            ours,
            self._weights(ours.manner),
            _ISOLATION_CREDIT * credits,
            self._variants.rows,
            self._outlines.rows,
            self._steps.rows,
            self._summaries.rows,
        )
        return templates, distances / (ours.manner @ channels.LIMITS)

    def _weights(self, manner: Array) -> matching.Weights:
        return matching.Weights(
            manner @ self._step_weights,
            manner @ self._summary_weights,
            float(manner @ channels.WARP_COSTS),
        )

    def _keep(self, label: str, frames: Array) -> None:
        template, forms = len(self.labels), self._forms(trace_of(frames, self.hands))
        others = np.flatnonzero([other != label for other in self.labels])
        self._measure_isolation(forms[0].description, others)
        self._as_shown.append(len(self._steps.rows))
        for form in forms:
            variants = form.variants(template, len(self._steps.rows))
            steps, summary = form.description.steps.values, form.description.summary.values
            self._variants.extend(variants)
            self._outlines.extend(matching.outlines(steps, summary, variants["start"].copy()))
            self._steps.extend(steps[None])
            self._summaries.extend(summary[None])
        if forms[-1].backward:
            self._keep_directions_apart(template, forms[-1].description, others)

    def _forms(self, trace: Trace) -> list[_Form]:
        """The first is as shown, and for a loop the last is the same hand going backward."""
        forms = [_Form(describe(trace, self.still))]
        if self.hands == 2:
            return forms
        other = mirrored(trace, path_too=False)
        forms.append(_Form(describe(other, self.still), other_hand=True))
        if not self.still:
            image = describe(mirrored(trace, path_too=True), False)
            forms.append(_Form(image, other_hand=True, mirrored_path=True))
        if forms[0].description.loop:
            forms.append(_Form(describe(backward(other), False), other_hand=True, backward=True))
            forms.append(_Form(describe(backward(trace), False), backward=True))
        return forms

    def _distances(self, ours: Description, manner: Array, templates: Array) -> Array:
        """To templates as they were shown."""
        forms = np.take(self._as_shown, templates).astype(np.int64)
        stored = self._steps.rows, self._summaries.rows
        return matching.distances(ours, self._weights(manner), *stored, forms, np.zeros_like(forms))

    def _keep_directions_apart(self, template: int, reverse: Description, others: Array) -> None:
        distances = self._distances(reverse, reverse.manner, others)
        rivals = others[distances < _SAME_LOOP * (reverse.manner @ channels.LIMITS)]
        if len(rivals):
            variants: Array = self._variants.rows
            concerned = np.isin(variants["template"], [template, *rivals])
            variants["cost"][concerned & (variants["backward"] == 1)] = np.inf

    def _measure_isolation(self, shown: Description, others: Array) -> None:
        """A bland template is near everything, and would win too often if nothing offset that."""
        distances = np.zeros((len(others), 3))
        if len(others) and not self.still:
            for column, manner in enumerate(np.eye(3)[:2]):  # a still pose earns no credit
                distances[:, column] = self._distances(shown, manner, others)
        self._isolation_sums[others] += distances
        self._isolation_counts[others] += 1
        self._isolation_sums = np.vstack([self._isolation_sums, distances.sum(axis=0)])
        self._isolation_counts = np.append(self._isolation_counts, len(others))

    def _as_frames(self, sample: ArrayLike) -> Array:
        frames = super()._as_frames(sample)
        if len(frames) and frames.shape[1] % self.hands:
            raise ValueError(f"{frames.shape[1]} joints do not make {self.hands} hands")
        return np.repeat(frames, 2, axis=0) if self.still and len(frames) == 1 else frames

    def _refusal(self, frames: Array) -> Refusal | None:
        refusal = super()._refusal(frames)
        return None if self.still and refusal is Refusal.FROZEN else refusal


@kernel
def _best_variants(
    ours: Description,
    weights: matching.Weights,
    credits: Array,
    variants: Array,
    outlines: Array,
    steps: Array,
    summaries: Array,
) -> tuple[Array, Array]:
    """Outlines choose each form's best variant, then the forms that are worth warping."""
    agreement = ours.thumb_side * variants["thumb_side"]
    costs = variants["cost"] + _WRONG_HAND_COST * np.maximum(-agreement, 0.0)
    rows = np.flatnonzero(agreement > variants["least_agreement"])
    rough = matching.outline_distances(ours, weights, outlines, rows)
    best, scores = np.zeros(len(steps), np.int64), np.full(len(steps), np.inf)
    for place, row in enumerate(rows):
        form = variants[row]["form"]
        score = rough[place] + costs[row] - credits[variants[row]["template"]]
        if score < scores[form]:
            best[form], scores[form] = row, score

    count = min(matching.LANES, int(np.sum(scores < np.inf)))
    forms, starts = np.zeros(count, np.int64), np.zeros(count, np.int64)
    templates = np.zeros(count, np.int64)
    for place in range(count):
        form = scores.argmin()
        variant, scores[form] = variants[best[form]], np.inf
        forms[place], starts[place], templates[place] = form, variant["start"], variant["template"]
    distances = matching.distances(ours, weights, steps, summaries, forms, starts)
    distances += costs[best[forms]]
    order = np.argsort(distances - credits[templates])
    return templates[order], distances[order]
