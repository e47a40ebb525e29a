"""Scores of spotted gestures against labels: pure functions on spans of time."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from handspace.dataset.labels import LabelSpan
from handspace.geometry import Array
from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE
from handspace.pipeline.gesture_log import GestureRecord

EARLY_S, LATE_S = 0.1, 0.5
"""A command belongs to a gesture if it fires within these margins before and after it."""
_ROUNDING_S = 1e-5


@dataclass(frozen=True)
class Detection:
    gesture: int
    fired_s: float
    start_s: float
    end_s: float

    @classmethod
    def of(cls, record: GestureRecord) -> "Detection":
        return cls(record["gesture"], record["time"], record["start"], record["end"])


@dataclass(frozen=True)
class Outcome:
    """One gesture, one command or one of each. The missing side is NO_GESTURE."""

    true: int
    spotted: int
    delay_s: float | None = None
    """From the true start, when both classes agree."""


@dataclass(frozen=True)
class SequenceScore:
    outcomes: tuple[Outcome, ...]
    jaccard: float | None
    """None for a sequence without gestures."""
    idle_s: float
    idle_commands: int
    """Those that belong to no gesture."""


def _frames(times_s: Array, spans: Iterable[LabelSpan | Detection]) -> Array:
    inside = np.zeros(len(times_s), bool)
    for span in spans:
        inside |= (times_s >= span.start_s - _ROUNDING_S) & (times_s <= span.end_s + _ROUNDING_S)
    return inside


def jaccard(times_s: Array, truth: Sequence[LabelSpan], found: Sequence[Detection]) -> float | None:
    """For each true class, the frames in both over the frames in either; then their mean."""
    shares = []
    for number in {span.gesture for span in truth}:
        true = _frames(times_s, (span for span in truth if span.gesture == number))
        spotted = _frames(times_s, (span for span in found if span.gesture == number))
        shares.append((true & spotted).sum() / max((true | spotted).sum(), 1))
    return float(np.mean(shares)) if shares else None


def _during(span: LabelSpan, detection: Detection) -> bool:
    return span.start_s - EARLY_S <= detection.fired_s <= span.end_s + LATE_S


def match(truth: Sequence[LabelSpan], found: Sequence[Detection]) -> list[Outcome]:
    """Pairs each gesture with at most one command: of its own class if possible, else of any."""
    missed, spare = list(truth), sorted(found, key=lambda detection: detection.fired_s)
    outcomes = []
    for agreeing in (True, False):
        for span in tuple(missed):
            fits = (
                d for d in spare if _during(span, d) and (d.gesture == span.gesture) == agreeing
            )
            if detection := next(fits, None):
                delay_s = detection.fired_s - span.start_s if agreeing else None
                outcomes.append(Outcome(span.gesture, detection.gesture, delay_s))
                missed.remove(span)
                spare.remove(detection)
    outcomes += [Outcome(span.gesture, NO_GESTURE) for span in missed]
    return outcomes + [Outcome(NO_GESTURE, detection.gesture) for detection in spare]


def score_sequence(
    times_s: Array, truth: Sequence[LabelSpan], found: Sequence[Detection]
) -> SequenceScore:
    """`times_s` are those of the frames."""
    step_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else 0.0
    return SequenceScore(
        tuple(match(truth, found)),
        jaccard(times_s, truth, found),
        idle_s=step_s * int((~_frames(times_s, truth)).sum()),
        idle_commands=sum(not any(_during(span, one) for span in truth) for one in found),
    )


def summarise(scores: Sequence[SequenceScore]) -> dict[str, Any]:
    """The report, ready for JSON. A figure with nothing to go on is None."""
    outcomes = [outcome for score in scores for outcome in score.outcomes]
    jaccards = [score.jaccard for score in scores if score.jaccard is not None]
    overall = _tally(outcomes, None)
    idle_minutes = sum(score.idle_s for score in scores) / 60
    idle_commands = sum(score.idle_commands for score in scores)
    numbers = {o.true for o in outcomes} | {o.spotted for o in outcomes}
    pairs = Counter((outcome.true, outcome.spotted) for outcome in outcomes)
    return {
        "sequences": len(scores),
        "jaccard": _ratio(sum(jaccards), len(jaccards)),
        **overall,
        "false_per_gesture": _ratio(overall["false_commands"], overall["gestures"]),
        "idle_minutes": round(idle_minutes, 4),
        "false_per_idle_minute": _ratio(idle_commands, idle_minutes),
        "classes": [
            {"gesture": number, "name": BY_NUMBER[number].name, **_tally(outcomes, number)}
            for number in sorted(numbers - {NO_GESTURE})
        ],
        "confusion": [
            {"true": true, "spotted": spotted, "count": count}
            for (true, spotted), count in sorted(pairs.items())
        ],
    }


def _tally(outcomes: Sequence[Outcome], number: int | None) -> dict[str, Any]:
    made = [o for o in outcomes if o.true and number in (None, o.true)]
    delays_ms = [1000 * o.delay_s for o in made if o.delay_s is not None]
    false = [o for o in outcomes if o.spotted not in (NO_GESTURE, o.true)]
    return {
        "gestures": len(made),
        "detected": len(delays_ms),
        "detection_rate": _ratio(len(delays_ms), len(made)),
        "false_commands": sum(number in (None, o.spotted) for o in false),
        "delay_ms": {
            f"p{rank}": round(float(np.percentile(delays_ms, rank)), 1) if delays_ms else None
            for rank in (50, 95)
        },
    }


def _ratio(count: float, total: float) -> float | None:
    return round(count / total, 4) if total else None
