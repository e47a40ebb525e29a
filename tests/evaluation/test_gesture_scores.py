import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.dataset.labels import LabelSpan
from handspace.evaluation.gesture_scores import (
    Detection,
    Outcome,
    jaccard,
    match,
    score_sequence,
    summarise,
)

TIMES_S = np.arange(600) / 10


def test_jaccard_pools_each_class_and_divides_by_the_true_classes():
    truth = [LabelSpan(1, 1.0, 1.9), LabelSpan(1, 5.0, 5.9), LabelSpan(2, 8.0, 8.9)]
    found = [Detection(1, 1.7, 1.5, 2.4), Detection(2, 8.3, 8.0, 8.9), Detection(3, 20, 20, 21)]
    assert jaccard(TIMES_S, truth, found) == pytest.approx((5 / 25 + 1) / 2)
    assert jaccard(TIMES_S, [], found) is None


def test_a_gesture_takes_one_command_and_prefers_its_own_class():
    found = [Detection(30, 1.1, 1, 2), Detection(33, 1.5, 1, 2), Detection(33, 1.8, 1, 2)]
    assert match([LabelSpan(33, 1, 2)], found) == [
        Outcome(33, 33, 0.5),
        Outcome(0, 30),
        Outcome(0, 33),
    ]


def test_a_command_long_after_its_gesture_is_false_whatever_span_it_claims():
    assert match([LabelSpan(1, 1, 2)], [Detection(1, 2.6, 1, 2)]) == [Outcome(1, 0), Outcome(0, 1)]


def test_the_summary_of_a_busy_and_an_idle_sequence():
    truth = [LabelSpan(1, 0, 9.9), LabelSpan(2, 20, 29.9), LabelSpan(23, 40, 49.9)]
    busy = score_sequence(TIMES_S, truth, [Detection(1, 0.25, 0, 9.9), Detection(1, 21, 21, 20)])
    report = summarise([busy, score_sequence(TIMES_S, [], [Detection(25, 5, 4, 6)])])
    assert report["jaccard"] == report["detection_rate"] == 0.3333
    assert (report["false_commands"], report["false_per_gesture"]) == (2, 0.6667)
    assert (report["idle_minutes"], report["false_per_idle_minute"]) == (1.5, 0.6667)
    assert report["delay_ms"] == {"p50": 250, "p95": 250}
    assert {row["gesture"]: row["false_commands"] for row in report["classes"]} == {
        1: 1,
        2: 0,
        23: 0,
        25: 1,
    }
    assert [(c["true"], c["spotted"]) for c in report["confusion"]] == [
        (0, 25),
        (1, 1),
        (2, 1),
        (23, 0),
    ]


marks = st.lists(st.tuples(st.integers(1, 3), st.integers(0, 25)), unique_by=lambda mark: mark[1])


@given(marks, marks)
def test_every_gesture_and_every_command_is_counted_once(true_marks, spotted_marks):
    truth = [LabelSpan(number, 2 * at, 2 * at + 1.7) for number, at in true_marks]
    found = [Detection(number, 1.3 * at, 1.3 * at, 1.3 * at + 1) for number, at in spotted_marks]
    report = summarise([score_sequence(TIMES_S, truth, found)])
    assert report["gestures"] == len(truth)
    assert report["detected"] + report["false_commands"] == len(found)
    perfect = [Detection(span.gesture, span.end_s, span.start_s, span.end_s) for span in truth]
    report = summarise([score_sequence(TIMES_S, truth, perfect)])
    assert (report["detected"], report["false_commands"]) == (len(truth), 0)
    assert report["jaccard"] == (1 if truth else None)
