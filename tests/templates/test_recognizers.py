import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.interpolate import CubicSpline

from handspace.dataset.skeletons import read_skeletons
from handspace.evaluation.comparison.draws import fixed_draws, seeded_draws
from handspace.evaluation.comparison.trials import Comparison, Condition
from handspace.gestures.templates import (
    PUBLISHED,
    HandspaceRecognizer,
    Refusal,
    UnusableSampleError,
)
from handspace.gestures.templates.lockstep import natural_spline
from templates.finger_motion import GESTURES, PALM_AND_TIPS, perform

SEVEN = {**PUBLISHED, "handspace": HandspaceRecognizer}
each_recognizer = pytest.mark.parametrize("make", SEVEN.values(), ids=SEVEN)
PHASE = np.linspace(0, 1, 40)[:, None]
LEFT, RIGHT = PHASE * [-0.3, 0, 0], PHASE * [0.3, 0, 0]
RING = 0.12 * np.hstack([np.sin(2 * np.pi * PHASE), np.cos(2 * np.pi * PHASE), 0 * PHASE])
KNOCK = perform("knock", 0)


def carried(path, person=0, pose="index curls", left=False):
    """A hand that keeps one pose along a path."""
    pose = perform(pose, person, left=left)[20]
    jitter = np.random.default_rng(person).normal(0, 0.0007, (len(path), 21, 3))
    return pose - pose[0] + path[:, None] + jitter


def taught(recognizer, **examples):
    for label, sample in examples.items():
        recognizer.add(label, sample)
    return recognizer


def spoiled(value):
    sample = KNOCK.copy()
    sample[-1, -1, -1] = value
    return sample


@each_recognizer
@pytest.mark.parametrize(
    ("sample", "refusal"),
    [
        ([], Refusal.EMPTY),
        (KNOCK[:0], Refusal.EMPTY),
        (KNOCK[:1], Refusal.ONE_FRAME),
        (KNOCK[[0] * 30], Refusal.FROZEN),
        (spoiled(np.nan), Refusal.NOT_FINITE),
        (spoiled(-np.inf), Refusal.NOT_FINITE),
        (spoiled(1e300), Refusal.NOT_FINITE),
    ],
)
def test_an_unusable_sample_gets_its_reason(make, sample, refusal):
    recognizer = taught(make(), knock=KNOCK)
    assert recognizer.recognize(sample) == (None, np.inf, refusal)
    with pytest.raises(UnusableSampleError, match=refusal):
        recognizer.add("bad", sample)
    assert recognizer.labels == ["knock"]


@each_recognizer
def test_no_templates_and_wrong_shapes_are_named(make):
    assert make().recognize(KNOCK).refusal is Refusal.NO_TEMPLATES
    with pytest.raises(ValueError, match="21 joints, not 6"):
        taught(make(), knock=KNOCK).recognize(KNOCK[:, :6])
    with pytest.raises(ValueError, match="frames x joints x 3"):
        make().add("flat", KNOCK[..., :2])


@each_recognizer
@pytest.mark.parametrize("joints", [[8], [4, 8], PALM_AND_TIPS, range(21)])
def test_a_template_is_found_in_any_place_and_unit(make, joints):
    examples = {name: perform(name, 1)[:, joints] for name in GESTURES}
    recognizer = taught(make(), **examples)
    for name, sample in examples.items():
        assert recognizer.recognize(1000 * sample + [5, -300, 40]).label == name


@each_recognizer
@given(data=st.data(), joints=st.sampled_from([1, 2, 6]))
def test_degenerate_paths_get_a_finite_distance_or_a_reason(make, data, joints):
    shapes = st.tuples(st.integers(2, 5), st.just(joints), st.just(3))
    sample = data.draw(arrays(float, shapes, elements=st.sampled_from([0, 1e-7, 1, -3, 1e9])))
    recognizer = taught(make(), knock=KNOCK[:, :joints])
    match = recognizer.recognize(sample)
    if match.refusal is not Refusal.FROZEN:
        assert np.isfinite(match.distance)
        recognizer.add("odd", sample)
        assert recognizer.recognize(KNOCK[:, :joints]).label == "knock"


@pytest.mark.parametrize("frames", [2, 3, 50])
def test_the_spline_is_scipys(frames):
    rows = np.random.default_rng(0).normal(size=(frames, 4))
    expected = CubicSpline(range(frames), rows, bc_type="natural")(np.linspace(0, frames - 1, 9))
    np.testing.assert_allclose(natural_spline(rows, 9), expected, atol=1e-12)


def test_only_p3_plus_x_tells_a_stroke_from_its_reverse():
    left = carried(LEFT)[:, :2]
    for name, labels in (("$P3+", 1), ("$P3+X", 2)):
        recognizer = taught(PUBLISHED[name](8), left=left, right=left[::-1] + 1)
        straight = LEFT[:, None] + left[0]
        answers = {recognizer.recognize(sample).label for sample in (straight, straight[::-1])}
        assert len(answers) == labels
    assert recognizer.recognize(straight).label == "left"


def test_finger_gestures_of_either_hand_are_learnt_from_one_right_hand():
    recognizer = taught(HandspaceRecognizer(), **{name: perform(name, 50) for name in GESTURES})
    for left in (False, True):
        answers = [
            recognizer.recognize(perform(name, person, left=left)).label == name
            for name in GESTURES
            for person in range(51, 61)
        ]
        assert np.mean(answers) >= 0.9


@pytest.mark.parametrize("left", [False, True])
def test_left_stays_left_with_either_hand(left):
    recognizer = taught(HandspaceRecognizer(), left=carried(LEFT), right=carried(RIGHT))
    for person in range(1, 9):
        assert recognizer.recognize(carried(LEFT, person, left=left)).label == "left"
        assert recognizer.recognize(carried(RIGHT, person, left=left)).label == "right"


def test_a_loop_may_run_either_way_until_both_ways_are_taught():
    recognizer = taught(HandspaceRecognizer(), ring=carried(RING), left=carried(LEFT))
    reverse = carried(np.roll(RING[::-1], 13, axis=0), 1)
    assert recognizer.recognize(reverse).label == "ring"
    recognizer.add("reverse", carried(RING[::-1], 2))
    assert recognizer.recognize(carried(RING[::-1])).label == "reverse"
    assert recognizer.recognize(carried(RING, 2)).label == "ring"


def test_what_is_no_gesture_is_rejected():
    recognizer = taught(HandspaceRecognizer(), ring=carried(RING), left=carried(LEFT))
    noise = np.random.default_rng(0).normal(0, 0.05, (40, 21, 3))
    for sample in (carried(0 * LEFT), noise, carried(RIGHT), perform("beckon", 3)):
        match = recognizer.recognize(sample)
        assert (match.label, match.refusal) == (None, Refusal.UNLIKE_ANY)
        assert recognizer.rank(sample)[0].distance == match.distance > 1


@pytest.mark.parametrize("still", [False, True])
def test_held_poses_are_told_apart_and_an_untaught_one_is_rejected(still):
    def held(pose, person):
        return carried(0 * LEFT, 0, pose) + carried(0 * LEFT, person) - carried(0 * LEFT, person)[0]

    recognizer = taught(
        HandspaceRecognizer(still=still), fist=held("knock", 1), horns=held("horns nod", 1)
    )
    assert recognizer.recognize(held("knock", 2)).label == "fist"
    assert recognizer.recognize(held("horns nod", 2) * [-1, 1, 1]).label == "horns"
    assert recognizer.recognize(held("roll", 2)).refusal is Refusal.UNLIKE_ANY
    assert recognizer.recognize(held("knock", 2)[:1]).label == ("fist" if still else None)


def test_two_hands_count_both():
    def both(left_path, right_path, person=0):
        left = carried(left_path - [0.1, 0, 0], person, left=True)
        return np.hstack([left, carried(right_path + np.array([0.1, 0, 0]), person)])

    paths = {"apart": (LEFT, RIGHT), "left": (LEFT, LEFT), "stir": (0 * LEFT, RING)}
    recognizer = taught(HandspaceRecognizer(hands=2), **{k: both(*v) for k, v in paths.items()})
    for label, pair in paths.items():
        assert recognizer.recognize(both(*pair, person=4)).label == label


@pytest.fixture(scope="module")
def shrec2019(real_data):
    data = read_skeletons(real_data / "skeletons/shrec2019.zip")
    return Comparison(data, fixed_draws(real_data / "skeletons/shrec2019_draws.json", data))


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_six_score_as_their_authors_code_does(shrec2019, real_data, name):
    with (real_data / "skeletons/reference_results.csv").open() as file:
        rows = [
            r
            for r in csv.DictReader(file)
            if (r["dataset"], r["recognizer"]) == ("shrec2019", name)
        ]
    assert len(rows) == 10
    for row in rows:
        result = shrec2019.run(Condition(name, row["A"], int(row["T"]), int(row["N"])))
        assert result.rate == pytest.approx(float(row["rate_pct"]), abs=1.5)


@pytest.mark.parametrize(("templates", "rate"), [(1, 92.0), (2, 95.2)])
def test_ours_halves_the_errors_on_shrec2019(shrec2019, templates, rate):
    assert shrec2019.run(Condition("handspace", "2(T+I)", templates, 32)).rate >= rate


def test_ours_leads_jackknife_by_twenty_points_on_shrec2017(real_data):
    data = read_skeletons(real_data / "skeletons/shrec2017_part.npz")
    comparison = Comparison(data, seeded_draws(data, [1]))
    ours, theirs = (
        comparison.run(Condition(n, "6(P+AF)", 1, 16)) for n in ("handspace", "Jackknife")
    )
    assert ours.rate >= theirs.rate + 20
