import pytest
import trimesh
from trimesh.visual.material import PBRMaterial

from handspace.render.renderer import Renderer
from interaction.staging import CAMERA


@pytest.fixture(scope="session")
def renderer():
    with Renderer(CAMERA) as renderer:
        yield renderer


@pytest.fixture(scope="session")
def red_box(tmp_path_factory):
    """A model that only glows, so that its pixels are pure red under any light."""
    mesh = trimesh.creation.box()
    material = PBRMaterial(baseColorFactor=[0, 0, 0, 255], emissiveFactor=[1, 0, 0])
    mesh.visual = trimesh.visual.TextureVisuals(material=material)
    mesh.export(path := tmp_path_factory.mktemp("models") / "red.glb")
    return str(path)
