"""What release 0.1.0 wrote still opens whole.

Its own writers made the files in `release_0.1.0` from made-up values. Never write them again.
"""

import gzip
import json
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
from pytest import approx

from handspace.dataset.splits import read_split
from handspace.geometry import Camera
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.clips.spotter import open_clip_spotter
from handspace.gestures.emergency.features import Glance
from handspace.gestures.emergency.model import WordModel
from handspace.gestures.taught.library import read_taught
from handspace.interaction.config import Config, GrabSettings
from handspace.interaction.scene import Scene, SceneObject
from handspace.interaction.scene_file import read_scene
from handspace.pipeline.settings import Recognition
from handspace.pipeline.start import read_start
from handspace.render.headset.rig import read_rig
from handspace.sources.open import open_source, read_frame_labels, read_stage_uses
from handspace.tracking.map_file import load_map
from handspace.tracking.view import IGNORED
from pipeline import runs

STORED = Path(__file__).with_name("release_0.1.0")
CAMERA = Camera(64, 48, 70, 71, 30.5, 24.25)
HAND = np.array([[0.02 * (i // 4), -0.03 * (i % 4), 0.4] for i in range(21)])
SCENE = Scene(
    (
        SceneObject(
            1, "robot", (0, 0.1, 0.5), (0.1, 0.2, 0.1), (0, 0.6, 0, 0.8), (1, 2, 0.5), True
        ),
        SceneObject(4, "ball", (0.25, 0, 0.75), (0.1, 0.1, 0.1), bouncing=True),
    ),
    selected_id=4,
    speed=3,
)


def tiles(shift):
    y, x = np.indices((48, 64))
    return ((x + shift) // 8 * 37 + y // 8 * 91) % 256


def test_a_scene():
    assert read_scene(STORED / "scene.json") == SCENE


def test_a_map():
    first, second = load_map(STORED / "scene.json.map").keyframes
    for n, key in enumerate((first, second)):
        assert key.camera == CAMERA and np.array_equal(key.grey, tiles(n))
        assert np.array_equal(key.rgb[..., 1], tiles(n)[::2, ::2])
        assert key.depth_m[0, :3].tolist() == [IGNORED, 0, 1 + n / 4]
        assert key.world_from_camera[:3, 3].tolist() == [n / 2, 0, 0]
        assert key.sweep == approx(np.arange(6) / 10)
    link = second.links[first]
    assert (link.newer_from_older[0, 3], link.information[5, 5]) == (-0.5, 100)


def test_a_taught_gesture():
    (gesture,) = read_taught(STORED / "gestures")
    (sample,) = gesture.samples
    assert (gesture.name, gesture.command, sample.sides) == ("glissé", "undo", ("left",))
    assert sample.frames == approx(np.stack([HAND + np.array([n / 20, 0, 0]) for n in range(4)]))


def test_a_rig():
    rig = read_rig(STORED / "rig.toml")
    assert (rig.zoom, rig.camera_up_mm, rig.camera_forward_mm) == (1.25, 12, 80)


def test_a_recording_and_its_split(tmp_path):
    (path,) = read_split(STORED / "test_handgesture.txt")
    with closing(open_source(path)) as source:
        frames, start = list(source), read_start(source.stored, tmp_path, Recognition())
        assert (len(read_frame_labels(source)), len(read_stage_uses(source))) == (6, 18)
        assert source.stored.manifest.label_origin == "model-labelled"
    assert [frame.time_s for frame in frames] == [n / 10 for n in range(6)]
    for n, frame in enumerate(frames):
        assert np.array_equal(frame.rgb, np.dstack([tiles(n), tiles(n + 8), tiles(n + 16)]))
        assert frame.camera == CAMERA and np.allclose(frame.depth_m, 1 + n / 1000)
        assert frame.world_from_camera[:3, 3] == approx((n / 100, 0, 0))
        assert frame.up_in_world.tolist() == [0, -1, 0]
    bindings = {"two_thumbs": "insert", "erase_all": None}
    assert (start.scene, start.config) == (SCENE, Config(bindings, GrabSettings(turn="upright")))
    assert [gesture.name for gesture in read_taught(start.recognition.taught)] == ["glissé"]


def test_a_recording_repeats_its_keys_and_ends_with_its_scene(handspace, tmp_path):
    handspace("replay", STORED / "take.tgz", "--as-recorded", "--out", tmp_path / "run")
    with tarfile.open(STORED / "take.tgz") as archive:
        recorded = json.load(archive.extractfile("take/scene.json"))
    assert recorded["objects"][1]["position"] == [0.35, 0, 0.75]
    runs.assert_same_scene(runs.scene(tmp_path / "run"), recorded)


def test_a_model_of_hand_shapes_answers_as_it_did():
    model = ShapeClassifier(STORED / "shapes.onnx")
    posture = model.classify(HAND[:, :2] * 500, 1.0, None)
    assert posture.shapes == approx({"fist": 0.22805, "none": 0.20761, "one": 0.56434}, abs=1e-4)
    assert [form.gesture.number for form in model.forms] == list(range(1, 41))


def test_a_model_of_emergency_words():
    model = WordModel(gzip.decompress((STORED / "words.onnx.gz").read_bytes()))
    glance = Glance(np.zeros((2, 1152)), np.zeros((2, 324)), np.zeros((2, 167)), 1.0)
    guess = model.guess([glance] * 3)
    assert (guess.word.name, guess.lead) == ("help", approx(0.9))


def test_a_video_model():
    card = open_clip_spotter(STORED / "clips.onnx", "cpu")._card
    assert (card.classes, card.crop_px, card.fps, card.stride) == ([0, 1, 23], 32, 15, 3)
    assert np.sum(card.transitions, axis=1) == approx(1)
