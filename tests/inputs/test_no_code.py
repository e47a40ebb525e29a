"""Loading a model, map, scene or gesture file never runs code."""

import base64
import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import EpsImagePlugin

from handspace.dataset.calibration import read_calibration
from handspace.dataset.skeletons import read_skeletons
from handspace.errors import InputError
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.clips.spotter import open_clip_spotter
from handspace.gestures.emergency.model import WordModel
from handspace.gestures.taught.library import read_gesture
from handspace.interaction.config import load_config
from handspace.interaction.models import load_model
from handspace.interaction.scene_file import read_scene
from handspace.render.headset.rig import read_rig
from handspace.sources.open import open_source
from handspace.tracking.map_file import load_map

EPS = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 2 2\n%%EndComments\nshowpage\n"
READERS = {
    "a.map": load_map, "a.npz": read_skeletons, "shapes.onnx": ShapeClassifier,
    "words.onnx": WordModel, "scene.json": read_scene, "gesture.json": read_gesture,
    "config.toml": load_config, "rig.toml": read_rig, "a.yaml": read_calibration,
    "a.glb": load_model, "a.png": open_source,
}  # fmt: skip


class LeavesAMark:
    def __reduce__(self):
        return Path.touch, (Path("mark"),)


def pickled_arrays():
    names = ("handspace_map_version", "xyz")
    np.savez(file := io.BytesIO(), **dict.fromkeys(names, np.array([LeavesAMark()])))
    return file.getvalue()


@pytest.fixture(autouse=True)
def no_mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pickle.loads(pickle.dumps(LeavesAMark()))
    Path("mark").unlink()  # so it does leave one
    yield
    assert not Path("mark").exists()


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps(LeavesAMark()),
        pickled_arrays(),
        b"fx: !!python/object/apply:builtins.open [mark, w]\n",
    ],
    ids=["pickle", "arrays", "yaml"],
)
def test_code_in_a_file_is_refused_and_not_run(name, content):
    Path(name).write_bytes(content)
    with pytest.raises(InputError):
        READERS[name](Path(name))


def test_a_pickled_checkpoint_is_no_video_model():
    Path("model.pt").write_bytes(pickle.dumps(LeavesAMark()))
    assert open_clip_spotter(Path("model.pt"), "cpu") is None


@pytest.mark.parametrize("name", ["paint.png", "a.obj", "a.gltf"])
def test_postscript_never_reaches_ghostscript(monkeypatch, name):
    monkeypatch.setattr(EpsImagePlugin, "Ghostscript", lambda *_: Path("mark").touch())
    Path("paint.png").write_bytes(EPS)
    Path("a.mtl").write_text("newmtl a\nmap_Kd paint.png\n")
    Path("a.obj").write_text(
        "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
    )
    uri = f"data:image/png;base64,{base64.b64encode(EPS).decode()}"
    Path("a.gltf").write_text(json.dumps({"images": [{"uri": uri}]}))
    with pytest.raises(InputError, match="PNG or JPEG"):
        (open_source if name == "paint.png" else load_model)(Path(name))
