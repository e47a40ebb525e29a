import csv
import json
import shutil
from collections import Counter

import numpy as np
import pytest

from handspace.dataset.skeletons import read_skeletons
from handspace.errors import InputError
from handspace.evaluation.comparison.draws import fixed_draws, seeded_draws
from handspace.evaluation.comparison.trials import Condition, Result, rank_recognizers
from handspace.gestures.taught.library import Sample, TaughtGesture, write_gesture
from handspace.hands.hand import Side
from templates.finger_motion import perform

CLASSES = {"burst": "burst", "=snip $x^$": "snip", "beckon": "beckon"}
FIRST = "training/Sub_0/beckon/ex_0.txt"


def jackknife_text(label, frames):
    blocks = ("####\n" + "".join(f"{x:.5f},{y:.5f},{z:.5f}\n" for x, y, z in f) for f in frames)
    return f"{label}\n{len(frames)}\n{''.join(blocks)}"


@pytest.fixture
def leap(tmp_path):
    """Three people in Jackknife-LM's layout."""
    for person, take in np.ndindex(3, 2):
        for label, gesture in CLASSES.items():
            path = tmp_path / f"leap/training/Sub_{person}/{label}/ex_{take}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(jackknife_text(label, perform(gesture, person, take)))
    return tmp_path / "leap"


def sample_named(data, name="Sub_0/beckon/ex_0.txt"):
    return next(sample for sample in data.samples if sample.name == name)


def test_jackknife_reads_alike_from_folder_zip_and_windows(leap, tmp_path):
    text = (leap / FIRST).read_text()
    (leap / FIRST).write_bytes(("\ufeff" + text.replace("\n", " \r\n") + "\r\n").encode())
    (leap / "training/Sub_0/beckon/._ex_0.txt").write_bytes(b"\0\5")
    shutil.make_archive(tmp_path / "leap", "zip", leap)
    for path in (leap, leap / "training", tmp_path / "leap.zip"):
        data = read_skeletons(path)
        assert (len(data.samples), data.people) == (18, ["Sub_0", "Sub_1", "Sub_2"])
        np.testing.assert_allclose(sample_named(data).frames, perform("beckon", 0), atol=1e-5)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("beckon\n2\n####\n" + "1,2,3\n" * 21, r"ex_0.txt:2: promises 2 frames"),
        ("beckon\n1\n####\n1,2\n", r"ex_0.txt:4: "),
        ("beckon\n1\n####\n1,2,x\n", r"ex_0.txt:4: expected three numbers"),
        ("beckon\n####\n1,2,3\n", r"ex_0.txt:3: expected the number of frames"),
    ],
)
def test_a_damaged_jackknife_file_is_named_with_its_line(leap, text, problem):
    (leap / FIRST).write_text(text)
    with pytest.raises(InputError, match=problem):
        read_skeletons(leap)


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("set.zip", "PK", "cannot be read as a zip"),
        ("set.npz", "", "needs the plain arrays"),
        ("set.txt", "1", "has no skeleton samples"),
        ("U1/Circle-1.json", "{\n[", "Circle-1.json:2: is not valid JSON"),
        ("U1/Circle-1.json", '{"paths": {}}', "needs paths.Palm.strokes"),
    ],
)
def test_what_is_no_data_set_gets_a_reason(tmp_path, name, content, problem):
    (tmp_path / "U1").mkdir()
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=problem):
        read_skeletons(tmp_path if "/" in name else tmp_path / name)


@pytest.mark.parametrize(("dependent", "count"), [(True, 1), (False, 2), (False, 4)])
def test_draws_keep_candidates_and_templates_apart(leap, dependent, count):
    data = read_skeletons(leap)
    draws = seeded_draws(data, [count], 20, 3, dependent)
    assert draws[count] == seeded_draws(data, (), 20, 3, dependent)[count]
    assert draws != seeded_draws(data, [count], 20, 4, dependent)
    for candidates, templates in draws[count]:
        (tested,) = {data.samples[index].person for index in candidates}
        people = {data.samples[index].person for index in templates}
        assert people == ({tested} if dependent else set(data.people) - {tested})
        assert len({*candidates, *templates}) == 3 * (1 + count)
        assert set(Counter(data.samples[i].label for i in templates).values()) == {count}
    with pytest.raises(InputError, match="lower --templates"):
        seeded_draws(data, [5], user_dependent=dependent)


@pytest.mark.parametrize("trial", [{"candidates": [0], "templates": [-1]}, {"candidates": [0]}, 3])
def test_a_bad_draws_file_is_refused(leap, tmp_path, trial):
    path = tmp_path / "draws.json"
    path.write_text(json.dumps({"samples": ["Sub_0/beckon/ex_0.txt"], "trials": {"1": [trial]}}))
    with pytest.raises(InputError, match="places in"):
        fixed_draws(path, read_skeletons(leap))


def test_draws_that_test_a_sample_on_itself_are_refused(leap, tmp_path):
    path, trial = tmp_path / "draws.json", {"candidates": [0], "templates": [0]}
    path.write_text(json.dumps({"samples": ["Sub_0/beckon/ex_0.txt"], "trials": {"1": [trial]}}))
    with pytest.raises(InputError, match="on itself"):
        fixed_draws(path, read_skeletons(leap))


def test_interval_and_de_borda_points():
    def result(name, templates, correct):
        confusion = Counter({("a", "a"): correct, ("a", None): 100 - correct})
        return Result(Condition(name, "1(P)", templates, 8), confusion, 0, 0, 0)

    assert result("x", 1, 90).interval == pytest.approx((82.56, 94.48), abs=0.01)
    rates = {"x": (90, 70), "y": (80, 70), "z": (10, 20)}
    results = [result(name, t, rate) for name in rates for t, rate in enumerate(rates[name])]
    assert rank_recognizers(results) == [("x", 3.5), ("y", 2.5), ("z", 0)]


def test_compare_reports_saves_and_repeats(handspace, leap, tmp_path):
    (leap / FIRST).write_text(jackknife_text("beckon", np.full((3, 21, 3), np.nan)))
    (leap / "training/Sub_1/burst/ex_0.txt").write_text("")
    out = tmp_path / "out"
    command = ["compare", leap, "--joints", "6(P+AF)", "--points", "16", "--json"]
    first = handspace(*command, "--templates", "1,2", "--repetitions", 20, "--out", out)
    assert "NaN" in first.stderr and "no frames" in first.stderr
    lines = [json.loads(line) for line in first.stdout.splitlines()]
    assert len({(line["recognizer"], line["templates"]) for line in lines}) == len(lines) == 14
    assert all(line["trials"] == 60 and line["unanswered"] and line["median_ms"] for line in lines)
    with (out / "confusion.csv").open() as file:
        assert {row["truth"] for row in csv.DictReader(file)} == {"burst", "beckon", "'=snip $x^$"}
    assert (out / "confusion.png").read_bytes().startswith(b"\x89PNG")

    again = handspace(*command, "--draws", out / "draws.json").stdout.splitlines()
    assert [json.loads(line)["rate"] for line in again] == [line["rate"] for line in lines]
    assert "--force" in handspace(*command, "--out", out, ok=False).stderr


def test_taught_gestures_of_one_and_two_hands_are_compared(handspace, tmp_path):
    for name, hands, takes in (("burst", 1, 2), ("snip", 2, 2), ("beckon", 1, 1)):
        frames = (np.tile(perform(name, 0, take), (1, hands, 1)) for take in range(takes))
        samples = tuple(Sample(each, (Side.RIGHT,) * hands) for each in frames)
        write_gesture(tmp_path / f"{name}.json", TaughtGesture(name, None, samples))
    result = handspace(
        "compare", tmp_path, "--recognizers", "Handspace", "--joints", "all", "--points", 8
    )
    assert "user-dependent" in result.stderr and "Leaving out beckon" in result.stderr
    assert result.stdout.splitlines()[1].split()[:5] == ["handspace", "all", "1", "8", "100.0"]
