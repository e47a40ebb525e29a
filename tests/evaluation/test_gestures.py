import json
import shutil
from contextlib import closing

import pytest
from PIL import Image

from handspace.errors import InputError
from handspace.evaluation.dataset.sequence import evaluate_sequence
from handspace.evaluation.gestures import read_labelled, score_sequences
from handspace.gestures.taught.lesson import sample_of
from handspace.gestures.taught.library import TaughtGesture, write_gesture
from handspace.pipeline.settings import Recognition
from handspace.sources.open import open_source, read_label_spans
from handspace.sources.options import SourceOptions
from handspace.training.footage import glimpses

LABELS = "gestureinforamtion.txt"


@pytest.fixture(scope="module")
def sequence(handspace, tmp_path_factory):
    path = tmp_path_factory.mktemp("gestures") / "made"
    options = ("--script", "1,30", "--fps", 15, "--size", "480x270", "--light", "day", "--standing")
    handspace("simulate", path, "--seed", 2, *options)
    return path


def relabelled(sequence, folder, old, new):
    copy = shutil.copytree(sequence, folder / "copy")
    (copy / LABELS).write_text((copy / LABELS).read_text().replace(f" {old}\n", f" {new}\n"))
    return copy


def test_both_runs_find_simulated_gestures_from_pixels(handspace, sequence, tmp_path):
    plot = tmp_path / "confusion.png"
    report = json.loads(
        handspace("evaluate", "gestures", sequence, "--json", "--plot", plot).stdout
    )
    for run in ("colour", "depth"):
        assert (report[run]["detected"], report[run]["false_commands"]) == (2, 0)
        assert report[run]["jaccard"] > 0.7
        assert 0 < report[run]["delay_ms"]["p50"] < 700
    with Image.open(plot) as picture:
        assert picture.width == 2 * picture.height


def test_labels_that_disagree_with_the_pixels_are_a_miss(handspace, sequence, tmp_path):
    relabelled(sequence, tmp_path, 30, 23)
    split = tmp_path / "test_handgesture.txt"
    split.write_text("copy\n")
    given_twice = split, tmp_path / "copy"
    table = handspace("evaluate", "gestures", *given_twice, "--only", "depth").stdout
    assert "50.0%" in table
    assert "lock: 0 of 1 detected, 0 false" in table
    assert "speed_5: 0 of 0 detected, 1 false" in table


def test_an_unknown_class_is_refused(handspace, sequence, tmp_path):
    result = handspace("evaluate", "gestures", relabelled(sequence, tmp_path, 30, 41), ok=False)
    assert "class 41" in result.stderr


def test_labels_on_another_clock_are_refused_before_any_work(sequence, tmp_path):
    copy = shutil.copytree(sequence, tmp_path / "copy")
    (copy / LABELS).write_text("copy 1000.0 1 1 9 9 1\ncopy 1000.1 1 1 9 9 1\n")
    with pytest.raises(InputError, match="clock"):
        read_labelled([copy], SourceOptions())
    with pytest.raises(InputError, match="clock"):
        evaluate_sequence(copy, Recognition(), SourceOptions())


def test_the_users_taught_gestures_do_not_disturb_the_score(sequence, tmp_path):
    with closing(open_source(sequence)) as source:
        sign = read_label_spans(source)[-1]
        footage = glimpses(source, Recognition())
        take = [each for each in footage if sign.start_s < each.time_s < sign.end_s]
    write_gesture(tmp_path / "stop.json", TaughtGesture("stop", None, (sample_of(take, "take"),)))
    report = score_sequences([sequence], ["depth"], Recognition(taught=tmp_path), SourceOptions())
    assert (report["depth"]["detected"], report["depth"]["false_commands"]) == (2, 0)
