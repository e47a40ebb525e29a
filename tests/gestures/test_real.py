import json
import threading
from concurrent.futures import CancelledError
from contextlib import closing

import onnx
import pytest

from handspace.errors import InputError
from handspace.gestures.classifier import METADATA_KEY, SHIPPED_MODEL, ShapeClassifier
from handspace.gestures.forms import STANDARD_FORMS, forms_to_json
from handspace.pipeline.detection_batch import start_detections
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions


def detect(handspace, *arguments):
    return [
        json.loads(line) for line in handspace("detect", *arguments, "--json").stdout.splitlines()
    ]


def test_real_strokes_give_their_command_once_and_fidgeting_none(handspace, real_data):
    expected = {
        "right_01": [1], "left_07": [2], "down_19": [3], "up_05": [4], "unclassified_01": [],
    }  # fmt: skip
    results = detect(handspace, *(real_data / f"videos/strokes/{name}.mp4" for name in expected))
    assert [[event["gesture"] for event in r["events"]] for r in results] == list(expected.values())
    assert all(r["cpu_ms"]["hands"] > 0 and "sign" not in r for r in results)


@pytest.mark.parametrize("hands", ["handspace", "mediapipe"])
def test_real_photos_show_their_sign(handspace, real_data, hands):
    expected = {
        "ok": 36, "fist": 23, "like": 22, "dislike": 25, "rock": 21, "peace": 27, "palm": 30,
        "stop_inverted": 0, "no_gesture": 0,
    }  # fmt: skip
    paths = [real_data / f"photos/hagrid/{name}/{name}_00000.jpg" for name in expected]
    assert [r["sign"] for r in detect(handspace, *paths, "--hands", hands)] == list(
        expected.values()
    )


def test_a_bad_input_is_named_and_the_others_still_run(handspace, real_data, tmp_path):
    photo = real_data / "photos/hagrid/ok/ok_00001.jpg"
    result = handspace("detect", tmp_path / "gone.mp4", photo, ok=False)
    assert result.stdout == f"{photo}: ok\n"
    assert result.stderr.count("\n") == 1 and "gone.mp4" in result.stderr


def test_inputs_side_by_side_give_what_each_gives_alone(handspace, real_data):
    names = (
        "videos/strokes/up_05.mp4",
        "photos/hagrid/ok/ok_00001.jpg",
        "videos/strokes/left_07.mp4",
    )
    paths = [real_data / name for name in names]
    together = detect(handspace, *paths)
    alone = [result for path in paths for result in detect(handspace, path)]
    assert [r | {"cpu_ms": None} for r in together] == [r | {"cpu_ms": None} for r in alone]


def test_leaving_a_batch_ends_the_detections_under_way(real_data):
    clips = [real_data / "videos/finger_motion_720p.mp4"] * 3
    with closing(start_detections(clips, Recognition(), SourceOptions())) as detections:
        first = next(detections)
    with pytest.raises(CancelledError):
        first.result()
    assert not [t for t in threading.enumerate() if t.name.startswith(("detect", "hands"))]


def test_the_shipped_model_follows_the_vocabulary():
    assert ShapeClassifier().forms == STANDARD_FORMS


@pytest.mark.parametrize("kept_bytes", [0, 100, 100_000])
def test_a_cut_model_is_refused(tmp_path, kept_bytes):
    (path := tmp_path / "cut.onnx").write_bytes(SHIPPED_MODEL.read_bytes()[:kept_bytes])
    with pytest.raises(InputError, match=r"cut\.onnx: is not a whole model"):
        ShapeClassifier(path)


@pytest.mark.parametrize(
    "change",
    [
        {"shapes": ["fist", "other"]},
        {"forms": [forms_to_json(STANDARD_FORMS)[0] | {"hands": []}]},
        {"forms": [forms_to_json(STANDARD_FORMS)[0] | {"kind": "apart"}]},
    ],
)
def test_a_model_whose_card_does_not_fit_is_refused_when_it_is_opened(tmp_path, change):
    model = onnx.load(SHIPPED_MODEL)
    card = json.loads(model.metadata_props[0].value) | change
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(card)})
    onnx.save(model, tmp_path / "changed.onnx")
    with pytest.raises(InputError, match="is not a whole model"):
        ShapeClassifier(tmp_path / "changed.onnx")
