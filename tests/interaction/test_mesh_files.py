"""Models as exporters and editors leave them."""

import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual.material import PBRMaterial

from handspace.errors import InputError
from handspace.interaction.models import load_model

OBJ = """v 0 0 0
v 2 0 0
v 2 1 0
v 0 1 0
vt 0 0
vt 1 1
mtllib a.mtl
usemtl Material #25
f 1/1 2/1 3/2 4/2
"""
MTL = "newmtl Material #25\nmap_Kd maps/red é.png\nnewmtl Material #26\nKd 0 0 1\n"
RED = Image.new("RGB", (2, 2), "red")


def assert_is_the_red_oblong(path):
    model = load_model(path)
    (part,) = model.parts
    assert model.proportions[:2].tolist() == [1, 0.5] and len(part.triangles) == 2
    assert part.material.colour_map[0, 0].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(
    "change",
    [
        str,
        str.upper,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "  ").replace("\n", " \n\n  "),
        lambda text: "# Caf\udce9 has no mtllib\n" + text.replace("\n", " # note\n"),
        lambda text: text.replace("maps/", "maps\\").replace("2/1 ", "2/1 \\\n"),
        lambda text: text.replace("maps/red", "C:\\Users\\me\\same"),
    ],
)
def test_an_obj_as_people_save_it(tmp_path, change):
    (tmp_path / "maps").mkdir()
    for name in ("maps/red é.png", "same é.png"):
        RED.save(tmp_path / name)
    for name, text in (("my é.OBJ", OBJ), ("a.mtl", MTL)):
        (tmp_path / name).write_bytes(change(text).encode(errors="surrogateescape"))
    assert_is_the_red_oblong(tmp_path / "my é.OBJ")


@pytest.fixture
def gltf(tmp_path):
    """With a byte-order mark, and the names of its files escaped as the standard asks."""
    corners = np.array([(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)])
    visual = trimesh.visual.TextureVisuals(corners[:, :2], PBRMaterial(baseColorTexture=RED))
    mesh = trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual)
    mesh.export(path := tmp_path / "a.gltf", merge_buffers=True)
    tree = json.loads(path.read_text())
    (tmp_path / tree["buffers"][0]["uri"]).rename(tmp_path / "my é.bin")
    RED.save(tmp_path / "Red paint.png")
    tree["buffers"][0]["uri"], tree["images"] = "my%20%C3%A9.bin", [{"uri": "red%20paint.png"}]
    path.write_text(json.dumps(tree), encoding="utf-8-sig")
    return path


def test_a_gltf_finds_files_with_spaces_and_accents_in_their_names(gltf):
    assert_is_the_red_oblong(gltf)


def test_a_missing_texture_is_named_and_the_model_still_shows(gltf, caplog):
    gltf.with_name("Red paint.png").unlink()
    assert load_model(gltf).parts[0].material.colour_map is None
    assert "red%20paint.png" in caplog.text


def test_a_model_reads_nothing_outside_its_folder(gltf):
    (inner := gltf.parent / "inner" / "a.gltf").parent.mkdir()
    inner.write_bytes(gltf.read_bytes().replace(b"my%20", b"../my%20"))
    with pytest.raises(InputError, match="put that file beside it"):
        load_model(inner)


def test_parts_share_their_texture(gltf):
    tree = json.loads(gltf.read_bytes())
    tree["meshes"][0]["primitives"] *= 2
    gltf.write_text(json.dumps(tree))
    first, second = load_model(gltf).parts
    assert first.material.colour_map is second.material.colour_map


def test_our_models_are_named_in_any_case():
    assert load_model("Teapot") is load_model("teapot")
