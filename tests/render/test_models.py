from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image
from pytest import approx
from trimesh.visual.material import PBRMaterial

from handspace.errors import InputError
from handspace.interaction import mesh_files, models
from handspace.interaction.models import load_model
from interaction.staging import BOX, Stage, grey_frame
from render.drawing import drawn

QUARTERS = np.uint8([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]])
TEXTURE = Image.fromarray(QUARTERS.repeat(16, 0).repeat(16, 1))
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


def square(**material):
    visual = trimesh.visual.TextureVisuals(CORNERS[:, :2], PBRMaterial(**material))
    return trimesh.Trimesh(CORNERS * 50 + 7, [(0, 1, 2), (0, 2, 3)], visual=visual)


def quarters_drawn(renderer, path):
    item = replace(BOX, model=load_model(path).name, size_m=(0.2, 0.2, 0.002))
    return drawn(renderer, grey_frame(), item)[100:158:57, 122:179:56].astype(int)


def write_textured(path):
    if path.suffix == ".obj":
        TEXTURE.save(path.with_name("my paint.png"))
        path.with_name("a.mtl").write_text("newmtl a\nKd 0.8 0.8 0.8\nmap_Kd my paint.png\n")
        uvs = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
        path.write_text(f"mtllib a.mtl\n{SQUARE}{uvs}usemtl a\nf 1/1 2/2 3/3 4/4\n")
    else:
        square(baseColorTexture=TEXTURE, metallicFactor=0).export(path)


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "a.obj"])
def test_a_textured_model_faces_the_wearer_the_right_way_up(renderer, tmp_path, name):
    write_textured(tmp_path / name)
    assert np.array_equal(quarters_drawn(renderer, tmp_path / name) > 120, QUARTERS > 0)


def test_srgb_goes_through_unchanged(renderer, tmp_path):
    tones = np.uint8([[(3, 10, 30), (60, 90, 128)], [(160, 200, 230), (255, 20, 0)]])
    glow = Image.fromarray(tones.repeat(16, 0).repeat(16, 1))
    black = {"baseColorFactor": [0, 0, 0, 255], "emissiveFactor": [1, 1, 1]}
    square(emissiveTexture=glow, **black).export(tmp_path / "a.glb")
    assert quarters_drawn(renderer, tmp_path / "a.glb") == approx(tones, abs=1)


def test_transparent_texels_are_cut_out(renderer, tmp_path):
    texture = TEXTURE.copy()
    texture.putalpha(TEXTURE.getchannel("R"))
    finish = Image.new("RGB", (2, 2), (0, 255, 0))
    mesh = square(baseColorTexture=texture, alphaMode="MASK", metallicRoughnessTexture=finish)
    mesh.export(tmp_path / "a.glb")
    seen = quarters_drawn(renderer, tmp_path / "a.glb").reshape(4, 3)
    assert seen[0, 0] > 150 > 80 > seen[0, 1] and (seen[1:] == 128).all()


def test_vertex_colours_and_plain_materials(renderer, tmp_path):
    trimesh.Trimesh(CORNERS, [(0, 1, 2), (0, 2, 3)], vertex_colors=(0, 255, 0)).export(
        tmp_path / "a.glb"
    )
    (tmp_path / "b.mtl").write_text("newmtl green\nKd 0 1 0\n")
    (tmp_path / "b.obj").write_text(f"mtllib b.mtl\n{SQUARE}usemtl green\nf 1 2 3 4\n")
    for name in ("a.glb", "b.obj"):
        assert ((quarters_drawn(renderer, tmp_path / name) > 120) == (False, True, False)).all()


def test_a_model_without_normals_keeps_sharp_edges_and_round_sides(tmp_path):
    trimesh.creation.cylinder(1, 2).export(tmp_path / "a.obj", include_normals=False)
    (part,) = load_model(tmp_path / "a.obj").parts
    on_side = np.abs(part.normals[:, 2]) < 0.5
    assert np.abs(part.normals[~on_side, 2]) == approx(1)
    assert part.normals[on_side] == approx(part.positions[on_side] * (2, 2, 0), abs=0.02)


def test_inserted_objects_take_the_users_model_in_proportion(tmp_path):
    trimesh.creation.box((300, 150, 30)).export(tmp_path / "a.glb")
    stage = Stage(scene=None, models=[load_model(tmp_path / "a.glb")])
    stage.step()
    assert stage.item.size_m == approx((0.1, 0.05, 0.01))


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("a.glb", b"", "cannot be read"),
        ("a.glb", b"glTF\x02\x00\x00\x00cut", "cannot be read"),
        ("a.gltf", b"{}", "no usable triangles"),
        ("a.obj", SQUARE.encode(), "no usable triangles"),
        ("a.obj", SQUARE.encode() + b"f 1 2 9\n", "cannot be read"),
        ("a.obj", b"v nan 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n", "no usable triangles"),
        ("a.obj", SQUARE.encode() + b"f 1 2 3\n" * 11, "over 10 triangles"),
        ("a.obj", b" " * 2001, "simplify"),
        ("a.fbx", b"", "export it"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_model_is_refused_in_one_line(tmp_path, monkeypatch, name, content, named):
    monkeypatch.setattr(mesh_files, "MAX_TRIANGLES", 10)
    monkeypatch.setattr(models, "MAX_FILE_BYTES", 2000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=named) as refusal:
        load_model(tmp_path / name)
    assert "\n" not in str(refusal.value)


def test_a_cube_stands_in_for_a_model_that_has_gone(renderer, tmp_path, caplog):
    picture = drawn(renderer, grey_frame(), replace(BOX, model=str(tmp_path / "gone.glb")))
    assert np.array_equal(picture, drawn(renderer, grey_frame(), BOX))
    assert "gone.glb: no such file" in caplog.text
