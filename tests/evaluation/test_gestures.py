import json
import shutil

import pytest
from PIL import Image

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
    table = handspace("evaluate", "gestures", split, "--only", "depth").stdout
    assert "50.0%" in table
    assert "lock: 0 of 1 detected, 0 false" in table
    assert "speed_5: 0 of 0 detected, 1 false" in table


def test_an_unknown_class_is_refused(handspace, sequence, tmp_path):
    result = handspace("evaluate", "gestures", relabelled(sequence, tmp_path, 30, 41), ok=False)
    assert "class 41" in result.stderr
