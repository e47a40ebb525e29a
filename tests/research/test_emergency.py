import json
import shutil
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.dataset.emergency import WORDS, Take, read_takes
from handspace.errors import InputError
from handspace.files import MODELS
from handspace.gestures.emergency.model import CARD, METADATA_KEY, SHIPPED_MODEL, WordModel
from handspace.gestures.emergency.spotter import Glancer
from handspace.gestures.ticks import Ticks
from handspace.pipeline.app import App
from handspace.pipeline.settings import Outputs, Recognition
from handspace.sources.open import open_source
from handspace.training.emergency import footage
from handspace.training.emergency.folds import cross_validate, divide_people
from handspace.training.emergency.footage import watch
from handspace.training.emergency.ours import Learner, words_in
from handspace.training.onnx_graphs import DenseGraph


@pytest.fixture(scope="module")
def takes(real_data):
    return read_takes(real_data / "videos" / "isl")


@pytest.fixture(scope="module")
def model():
    return WordModel(SHIPPED_MODEL)


def take_of(takes, word, person=2):
    return next(take for take in takes if (take.word, take.person) == (word, person))


def pictures_of(take):
    with closing(open_source(take.path)) as source:
        return [frame.rgb for frame in source]


def glances_at(pictures, fps=5):
    glancer = Glancer()
    return [g for index, rgb in enumerate(pictures) for g in glancer.step(index / fps, rgb)]


def test_the_layout_is_read_in_any_case_and_raw_videos_come_first(tmp_path):
    def add(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
        return tmp_path / name

    with pytest.raises(InputError, match="holds no video"):
        read_takes(tmp_path)
    cropped = add("Cropped_Data/Help_Cropped/Help_Crop_012_02.AVI")
    assert read_takes(tmp_path) == [Take("help", 12, 2, cropped)]
    raw = add("raw_data/hot_Raw/HOT_001_01.avi")
    add("raw_data/hot_Raw/._HOT_001_01.avi")
    assert read_takes(tmp_path) == [Take("hot", 1, 1, raw)]
    add("raw_data/hot_Raw/cold_001_01.avi")
    with pytest.raises(InputError, match="'cold' is none of"):
        read_takes(tmp_path)


def test_folds_keep_people_apart_and_count_silence_and_extra_words_as_wrong():
    takes = [Take(word, person, 1, Path(word)) for word in WORDS for person in range(1, 7)]
    faults = {("hot", 1): [], ("call", 3): ["pain"], ("help", 6): ["help", "help"]}

    def method(training, testing):
        assert not {take.person for take in training} & {take.person for take in testing}
        return [faults.get((take.word, take.person), [take.word]) for take in testing]

    report = cross_validate(takes, divide_people(takes, 3), method)
    assert report["accuracy"] == pytest.approx(45 / 48)
    assert [(f["people"], f["wrong"]) for f in report["folds"]] == [
        ([1, 2], 1),
        ([3, 4], 1),
        ([5, 6], 1),
    ]
    assert report["words"]["pain"] == {"precision": 6 / 7, "recall": 1, "f_score": 12 / 13}
    assert report["words"]["hot"] == {"precision": 1, "recall": 5 / 6, "f_score": 10 / 11}
    with pytest.raises(InputError, match="lower --folds"):
        divide_people(takes, 7)


@given(st.integers(2, 240), st.integers(0, 10**6))
def test_ticks_follow_time_and_not_the_frame_rate(fps, first_s):
    ticks = Ticks(0.2)
    assert sum(ticks.due(first_s + index / fps) for index in range(4 * fps + 1)) == 21


def test_detect_names_each_word_once_and_is_silent_on_strokes(takes, real_data, handspace):
    strokes = [real_data / "videos" / "strokes" / f"{name}_03.mp4" for name in ("left", "star")]
    paths = [take_of(takes, word).path for word in WORDS]
    result = handspace("detect", "--vocabulary", "emergency", "--json", *paths, *strokes)
    said = [[e["name"] for e in json.loads(line)["events"]] for line in result.stdout.splitlines()]
    assert said == [[word] for word in WORDS] + [[], []]


def test_rate_size_colour_and_a_mirror_do_not_matter(takes, model):
    pictures = pictures_of(take_of(takes, "hot"))
    tinted = [(rgb[:, ::-1] * (0.7, 1, 0.9)).astype(np.uint8) for rgb in pictures]
    large = [cv2.resize(rgb, (1280, 720)) for rgb in tinted]
    assert words_in(glances_at([rgb for rgb in large for _ in range(6)], 30), model) == ["hot"]


def test_a_stream_of_words_with_pauses_and_a_still_hand(takes, model):
    lose, thief = (watch(take_of(takes, word).path) for word in ("lose", "thief"))
    pause = [None] * 4
    assert words_in(pause + lose + pause + lose + pause + thief, model) == ["lose", "lose", "thief"]
    assert words_in(lose[:1] * 30 + pause + thief[:1] * 30 + pause + lose[:4], model) == []


def test_a_webcam_run_shows_the_word(takes, tmp_path):
    pictures = pictures_of(take_of(takes, "help"))
    with av.open(tmp_path / "webcam.mp4", "w") as video:
        stream = video.add_stream("mpeg4", rate=5, width=456, height=256, bit_rate=2_000_000)
        for rgb in pictures + pictures[::-1]:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        video.mux(stream.encode())
    app = App(
        f"webcam:{tmp_path / 'webcam.mp4'}", recognition=Recognition(vocabulary="emergency"),
        outputs=Outputs(window=False, folder=tmp_path / "out"),
    )  # fmt: skip
    shown, step = set(), app.interaction.step

    def watched_step(*args, **kwargs):
        view = step(*args, **kwargs)
        shown.add(view.message and view.message.text)
        return view

    app.interaction.step = watched_step
    app.run()
    assert shown == {None, "Help"} and not app.scene.objects
    assert (
        json.loads((tmp_path / "out" / "events.jsonl").read_text().splitlines()[0])["name"]
        == "help"
    )


def test_another_kind_of_model_is_refused():
    with pytest.raises(InputError, match="--vocabulary emergency"):
        WordModel(MODELS / "hand_shapes.onnx")
    too_narrow = DenseGraph("emergency")
    too_narrow.add("summary", "scores", [(np.zeros((5, 9)), np.zeros(9))], "Identity")
    with pytest.raises(InputError, match="is not a whole model"):
        WordModel(too_narrow.to_bytes(METADATA_KEY, CARD))


def test_training_learns_words_that_carry_over_to_another_person(takes, real_data, monkeypatch):
    monkeypatch.setattr(footage, "_SCRIPTS", [("1,22", None)])  # the whole takes minutes
    known = [take_of(takes, word, person) for word in WORDS for person in (4, 9)]
    learned = WordModel(Learner(known, []).fit(known))
    said = [words_in(watch(take_of(takes, word, 11).path), learned) for word in WORDS]
    assert sum(words == [word] for words, word in zip(said, WORDS, strict=True)) >= 6


def test_key_frames_are_the_entropys_distinct_extremes(needs):
    needs("train", "pywt", "sklearn")
    from handspace.training.emergency.wavelet_svm import key_frames

    levels = [40, 60, 200, 60, 40, 4, 40, 60, 200, 60, 40]
    greys = np.array([np.arange(1200).reshape(30, 40) % level for level in levels], np.uint8)
    assert key_frames(greys, 3).tolist() == [2, 5, 8]
    assert key_frames(greys[:1], 3).tolist() == [0, 0, 0]


@pytest.fixture(scope="module")
def four_people(takes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("isl")
    for word in WORDS:
        for person in (2, 4, 9, 11):
            shutil.copy(take_of(takes, word, person).path, folder)
    return folder


def test_the_wavelet_baseline_beats_chance(needs, four_people, handspace):
    needs("train", "pywt", "sklearn")
    options = "--method", "wavelet-svm", "--folds", 4, "--json"
    report = json.loads(handspace("evaluate", "emergency", four_people, *options).stdout)
    assert report["takes"] == 32 and report["accuracy"] > 0.3


def test_the_bilstm_baseline_fits_a_backbones_features(needs, four_people, tmp_path):
    needs("video", "torch", "transformers")
    from handspace.training.emergency.cnn_bilstm import CnnBiLstm, ResNetModel, torch

    torch.manual_seed(0)
    small = ResNetModel.config_class(embedding_size=8, hidden_sizes=[16, 64], depths=[1, 1])
    ResNetModel(small).save_pretrained(tmp_path)
    known = [take for take in read_takes(four_people) if take.person == 2]
    assert CnnBiLstm(str(tmp_path))(known, known) == [[take.word] for take in known]
    with pytest.raises(InputError, match="cannot be loaded"):
        CnnBiLstm(str(four_people))
