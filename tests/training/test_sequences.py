import json
from dataclasses import replace

import pytest

from handspace.dataset.labels import LabelSpan
from handspace.dataset.layout import LabelOrigin
from handspace.dataset.splits import add_to_split
from handspace.dataset.writer import SequenceWriter
from handspace.errors import InputError
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.taught.lesson import spot
from handspace.gestures.vocabulary import Direction, Kind
from handspace.hands.hand import Side
from handspace.simulator.body import Style
from handspace.simulator.lighting import Light
from handspace.simulator.shapes import Facing
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.training.sequences.forms import learn_forms
from handspace.training.sequences.shown import shown_in
from handspace.training.sequences.split import divide
from taught.acted import Actor, glimpses, standing

# What the wearer does, and the class that it is given: 15 is then made with one hand, 40 with two.
RELABELLED = {7: 1, 8: 2, 1: 7, 11: 15, 19: 13, 21: 23, 23: 21, 32: 40}


@pytest.fixture(scope="module")
def scikit_learn(needs):
    needs("train", "sklearn")


@pytest.fixture(scope="module")
def shown():
    sequences = []
    for wearer in (Wearer(seed, list(RELABELLED)) for seed in (1, 2, 3)):
        spans = [LabelSpan(RELABELLED[s.number], s.start_s, s.end_s) for s in wearer.spans]
        sequences.append(shown_in(glimpses(wearer, fps=10), spans, ShapeClassifier()))
    return sequences


def test_motions_hands_and_shared_shapes_come_from_the_data(shown):
    forms = {f.gesture.number: f for f in learn_forms(g for s in shown for g in s.gestures)[0]}
    assert forms[1].hands == forms[2].hands == forms[15].hands != forms[7].hands
    assert (forms[15].gesture.kind, forms[15].gesture.direction) == (Kind.STROKE, Direction.UP)
    assert forms[13].gesture.kind is Kind.APART
    assert len(set(forms[13].hands)) == 1
    assert len(set(forms[40].hands)) == 2


def test_a_new_wearer_is_recognised_by_the_new_shapes_and_no_others(shown, scikit_learn, tmp_path):
    from handspace.training.sequences.learning import learn

    unseen = replace(shown[0], gestures=[*shown[0].gestures, (36, [])])
    _, doubts = learn([unseen, *shown[1:]], tmp_path / "own.onnx", seed=0)
    assert doubts == ["no hand was found in ok; it is left out"]
    spotter = GestureSpotter(ShapeClassifier(tmp_path / "own.onnx"))
    footage = glimpses(Wearer(9, [*RELABELLED, 0, 22, 36, 29, 0]), fps=15)
    assert [e.gesture.number for e in standing(spot(spotter, footage))] == [*RELABELLED.values()]


def test_test_sequences_are_never_trained_on_however_they_are_given(tmp_path):
    a, b, c = (tmp_path / name for name in ("a.tgz", "b.tgz", "c.tgz"))
    for path in (a, b, c):
        path.touch()
    assert divide([tmp_path], [c]) == ([a, b], [c])
    (tmp_path / "test_handgesture.txt").write_text("b\n")
    assert divide([tmp_path]) == divide([a, b, c]) == ([a, c], [b])
    (tmp_path / "train_handgesture.txt").write_text("a\nb\n")
    assert divide([tmp_path]) == divide([tmp_path / "train_handgesture.txt"]) == ([a], [b])
    with pytest.raises(InputError, match="no sequence to train on"):
        divide([tmp_path / "test_handgesture.txt"])


def test_a_test_sequence_is_known_as_an_archive_through_a_link_and_from_above(tmp_path):
    folder = tmp_path / "set" / "anna"
    (folder / "b").mkdir(parents=True)
    a, archive, unpacked = (folder / name for name in ("a.tgz", "b.tgz", "b"))
    for path in (a, archive, unpacked / "associations.txt"):
        path.touch()
    assert divide([folder], [unpacked]) == ([a], [unpacked])
    (tmp_path / "set" / "test_handgesture.txt").write_text("anna/b\nben/gone\n")
    assert divide([folder]) == ([a], [unpacked])
    (link := tmp_path / "link.tgz").symlink_to(archive)
    assert divide([a, link]) == ([a], [link])


def test_the_command_learns_from_pictures_and_scores_the_test_split(
    handspace, scikit_learn, tmp_path
):
    for seed, split in ((1, "train"), (2, "test")):
        wearer = Wearer(seed, [30], style=Style())
        source = SimulatedSource.of(wearer, fps=10, light=Light.DAY)
        with SequenceWriter(tmp_path / split, source.info.camera, 10, LabelOrigin.SIMULATED) as out:
            for frame, truth in source.with_truth():
                out.write(frame, 23 if truth.moment.label else 0, truth.box)
        add_to_split(tmp_path / split, split)
    model = tmp_path / "own.onnx"
    report = handspace("train", tmp_path, "--out", model).stdout
    assert "Sequences trained on: 1" in report
    assert "100.0%" in report
    found = json.loads(handspace("detect", tmp_path / "test", "--model", model, "--json").stdout)
    assert [event["name"] for event in found["events"]] == ["lock"]
    assert "--force" in handspace("train", tmp_path, "--out", model, ok=False).stderr


def test_shapes_that_the_shipped_model_has_no_name_for_are_learned(scikit_learn, tmp_path):
    from handspace.training.sequences.learning import learn

    signs = {21: ("MR", Facing.PALM), 22: ("IML", Facing.PALM), 23: ("IML", Facing.BACK)}

    def performed(seed):
        actor, spans = Actor(seed, list(Side)[seed % 2]), []
        for number, sign in signs.items():
            spans.append(LabelSpan(number, actor.duration_s + 0.8, actor.duration_s + 2.5))
            actor.hold(*sign)
        return glimpses(actor.hold("RL").hold("TIMRL"), fps=10), spans

    shown = [shown_in(*performed(seed), ShapeClassifier()) for seed in range(3)]
    learn(shown, tmp_path / "own.onnx", seed=0)
    spotter = GestureSpotter(ShapeClassifier(tmp_path / "own.onnx"))
    assert [e.gesture.number for e in standing(spot(spotter, performed(3)[0]))] == list(signs)
