import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import onnx
import pytest

from handspace.dataset.labels import FrameLabel
from handspace.dataset.writer import SequenceWriter
from handspace.errors import HandspaceError, InputError
from handspace.files import MODELS
from handspace.frame import Frame
from handspace.gestures.clips.card import ARCHITECTURES, METADATA_KEY, Card
from handspace.gestures.clips.spotter import open_clip_spotter
from handspace.gestures.clips.sttm import Viterbi, count_transitions
from handspace.gestures.clips.window import ClipWindow
from handspace.simulator.body import zed_mini
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.training.video.clips import Clips

CARD = Card("c3d-sttm", [0, 1, 2], with_depth=True, crop_px=32, fps=15, stride=2)
CAMERA = zed_mini(160, 90)


def sliding_square(fps, seconds, speed_px_s):
    """Frames, each with its square's corners."""
    for index in range(round(seconds * fps)):
        left = round(70 + speed_px_s * (index / fps - seconds / 2))
        rgb, depth_m = np.zeros((90, 160, 3), np.uint8), np.zeros((90, 160), np.float32)
        rgb[35:55, left : left + 20], depth_m[35:55, left : left + 20] = 200, 0.4
        yield (
            Frame(index, index / fps, CAMERA, rgb, depth_m),
            np.array([(left, 35), (left + 20, 55)]),
        )


def clips_of(frames):
    window = ClipWindow(CARD)
    return [clip for frame, corners in frames if (clip := window.add(frame, corners))]


def test_a_clip_keeps_the_motion_and_is_the_same_at_any_frame_rate():
    slow, fast = (clips_of(sliding_square(fps, 2, 30)) for fps in (15, 60))
    assert len(slow) == len(fast) == 15
    assert np.array_equal(slow[-1].pictures, fast[-1].pictures)
    pictures = slow[-1].pictures
    assert pictures.shape == CARD.clip_shape and pictures[..., 3].max() == 187
    first, last = (np.flatnonzero(picture[16, :, 0]).mean() for picture in pictures[[0, -1]])
    assert first < 10 and last > 21


def test_without_hands_there_is_nothing_to_classify():
    clips = clips_of((frame, np.empty((0, 2))) for frame, _ in sliding_square(15, 1, 0))
    assert clips and all(clip.pictures is None for clip in clips)


def test_the_sttm_outvotes_a_lone_score_and_follows_a_run():
    viterbi = Viterbi(count_transitions([([0] * 8 + [1] * 4 + [0] * 8 + [2] * 4) * 5 + [0]], 3))
    shown = [0, 0, 2, 0, 0, 1, 1, 2, 1, 1, 0, 0, 0]
    decided = [viterbi.step(0.1 + 0.7 * np.eye(3)[state]) for state in shown]
    assert decided[1:] == [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0]


@pytest.fixture(scope="module")
def trainer(needs):
    needs("video", "torch", "pytorchcv")
    from handspace.training.video import trainer

    trainer.torch.set_num_threads(1)
    return trainer


@pytest.fixture(scope="module")
def squares():
    with closing(Clips(CARD)) as clips:
        for gesture, speed_px_s in enumerate((0, 40, -40)):
            frames, corners = zip(*sliding_square(15, 2, speed_px_s), strict=True)
            labels = [
                FrameLabel(frame.time_s, (*corner[0], 20, 20), gesture)
                for frame, corner in zip(frames, corners, strict=True)
            ]
            clips.add(frames, labels, lambda: None)
        yield clips


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns_and_its_export_agrees(architecture, trainer, squares, tmp_path):
    card = replace(CARD, architecture=architecture)
    network = trainer.fit(card, squares, trainer.Recipe(width=1 / 32, epochs=14, device="cpu"))
    assert trainer.mean_recall(network, squares) > 0.7
    assert trainer.export(network, card, squares, tmp_path / "model.onnx") < 1e-4
    assert open_clip_spotter(tmp_path / "model.onnx", "cpu")


def test_an_export_that_disagrees_replaces_no_model(trainer, squares, tmp_path):
    network = trainer.build(CARD, width=1 / 32)
    trainer.nn.init.constant_(network[-1].bias, float("nan"))
    (path := tmp_path / "model.onnx").write_text("earlier")
    with pytest.raises(HandspaceError, match="was not written"):
        trainer.export(network, CARD, squares, path)
    assert path.read_text() == "earlier"


def test_a_homography_warps_the_features(trainer):
    from handspace.training.video.networks import warp

    picture = trainer.torch.arange(25.0).reshape(1, 1, 5, 5)
    one_right = trainer.torch.tensor([[[2.0, 0, 1], [0, 2, 0], [0, 0, 2]]])
    assert warp(picture, one_right)[0, 0, 1].tolist() == pytest.approx([6, 7, 8, 9, 9])


@pytest.fixture(scope="module")
def trained(trainer, handspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("video")
    source = SimulatedSource.of(Wearer(2, "1,30"), size=(320, 180), fps=12)
    with SequenceWriter(folder / "take", source.info.camera, 12) as writer:
        for frame, truth in source.with_truth():
            writer.write(frame, truth.moment.label, truth.box)
    options = "--arch c3d-sttm --with-depth --width 0.06 --crop 32 --stride 1 --epochs 20"
    handspace("train", folder / "take", "--out", folder / "model.onnx", *options.split())
    return folder


def test_a_trained_model_spots_its_gestures_in_the_pipeline(trained, handspace):
    result = handspace("detect", trained / "take", "--model", trained / "model.onnx", "--json")
    assert [event["gesture"] for event in json.loads(result.stdout)["events"]] == [1, 30]


@pytest.mark.parametrize("change", [{"version": 2}, {"crop_px": 64}, {"classes": [0, 1, 99]}])
def test_a_model_whose_card_does_not_fit_is_refused(trained, change, tmp_path):
    model = onnx.load(trained / "model.onnx")
    card = json.loads(model.metadata_props[0].value) | change
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(card)})
    onnx.save(model, tmp_path / "changed.onnx")
    with pytest.raises(InputError, match="cannot be used"):
        open_clip_spotter(tmp_path / "changed.onnx", "cpu")


def test_other_models_and_options_are_told_apart(handspace, tmp_path):
    assert open_clip_spotter(MODELS / "hand_shapes.onnx", "cpu") is None
    result = handspace("train", tmp_path, "--out", tmp_path / "m.onnx", "--stride", 2, ok=False)
    assert "--stride needs --arch" in result.stderr
