"""Reads users' glTF, GLB and OBJ files. trimesh gets only what has passed our limits."""

import base64
import io
import json
import re
import struct
from pathlib import Path
from typing import Any, cast

import numpy as np
import trimesh

from handspace.dataset.documents import parse_document
from handspace.dataset.rows import TextFile
from handspace.errors import InputError
from handspace.interaction.mesh import Part
from handspace.interaction.mesh_companions import Companions, obj_text
from handspace.interaction.mesh_parts import make_part

MAX_TRIANGLES = 1_000_000
MAX_PARTS = 20_000
_MAX_ACCESSOR_ITEMS = 30_000_000  # animations and morph targets count too
_GLB_HEADER = struct.Struct("<4s8xI4x")
_GLB_CHUNK_HEADER_BYTES = 8
_GL_TRIANGLE_STRIP = 5
_OURS_FROM_Y_UP = np.diag([1.0, -1.0, -1.0, 1.0])


def read_parts(path: Path, max_bytes: int) -> list[Part]:
    """`max_bytes` is for the file and those that it names together."""
    kind, companions = path.suffix.lower()[1:], Companions(path, max_bytes)
    try:
        content = path.read_bytes()
        check = _checked_obj if kind == "obj" else _checked_gltf
        stream = io.BytesIO(check(path, content, companions))
        scene = trimesh.load_scene(stream, kind, cast(Any, companions), process=False)
        companions.raise_refusal()
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        placed = [(_OURS_FROM_Y_UP @ pose, scene.geometry[mesh]) for pose, mesh in nodes]
        placed = [(p, m) for p, m in placed if isinstance(m, trimesh.Trimesh) and len(m.faces)]
        _refuse_too_many(path, triangles=sum(len(mesh.faces) for _, mesh in placed))
        maps: dict[int, Any] = {}
        return [make_part(mesh, pose, maps) for pose, mesh in placed if np.linalg.det(pose)]
    except InputError:
        raise
    except Exception as error:  # a damaged file can raise anything in trimesh
        reason = " ".join(f"{type(error).__name__}: {error}".split())[:120]
        raise InputError(path, f"cannot be read ({reason}); export it again, as GLB") from error


def _refuse_too_many(path: Path, triangles: int = 0, vertices: int = 0, parts: int = 0) -> None:
    for count, limit, things in (
        (triangles, MAX_TRIANGLES, "triangles"),
        (vertices, 3 * MAX_TRIANGLES, "vertices"),
        (parts, MAX_PARTS, "parts"),
    ):
        if count > limit:
            raise InputError(path, f"has over {limit:,} {things}; simplify the model")


def _checked_obj(path: Path, content: bytes, companions: Companions) -> bytes:
    # A first count, before any work that takes longer.
    _refuse_too_many(path, content.count(b"\nf "), content.count(b"\nv "))
    text = obj_text(content)
    triangles = sum(face[0].count(" ") - 2 for face in re.finditer(r"\nf .*", text))
    vertices = max(text.count(f"\n{key} ") for key in ("v", "vt", "vn"))
    _refuse_too_many(path, triangles, vertices, len(set(re.findall(r"\nusemtl .*", text))))
    return text.encode()


def _checked_gltf(path: Path, content: bytes, companions: Companions) -> bytes:
    own_buffers = []
    if path.suffix.lower() == ".glb":
        magic, length = _GLB_HEADER.unpack_from(content)
        if magic != b"glTF":
            raise ValueError("it does not start as a GLB does")
        end = _GLB_HEADER.size + length
        tree = json.loads(content[_GLB_HEADER.size : end])
        if content[end + 4 : end + _GLB_CHUNK_HEADER_BYTES] == b"BIN\0":
            own_buffers = [memoryview(content)[end + _GLB_CHUNK_HEADER_BYTES :]]
    else:
        file = TextFile.decode(path, content)
        tree, content = parse_document(file, json.loads, "JSON"), file.text.encode()
    _check_counts(path, tree)
    uris = [buffer.get("uri") for buffer in tree.get("buffers", [])]
    buffers = [memoryview(_linked(uri, companions)) if uri else own_buffers.pop() for uri in uris]
    for image in tree.get("images", []):
        if image.get("mimeType") == "image/ktx2":
            continue  # trimesh passes over these
        if "bufferView" in image:
            view = tree["bufferViews"][image["bufferView"]]
            start = view.get("byteOffset", 0)
            companions.check_texture(bytes(buffers[view["buffer"]][start:][: view["byteLength"]]))
        elif "base64," in (uri := image.get("uri", "")) or uri in uris:
            companions.check_texture(_linked(uri, companions))
    return content


def _linked(uri: str, companions: Companions) -> bytes:
    _, inline, encoded = uri.partition("base64,")
    return base64.b64decode(encoded) if inline else companions.buffer(uri)


def _check_counts(path: Path, tree: dict[str, Any]) -> None:
    """An accessor may state any count and store nothing, and nodes may repeat a mesh."""
    counts = [abs(accessor["count"]) for accessor in tree.get("accessors", [])]
    nodes, meshes = tree.get("nodes", []), [mesh["primitives"] for mesh in tree.get("meshes", [])]
    shown = [meshes[node["mesh"]] for node in nodes if "mesh" in node]
    for group in (meshes, shown):
        _refuse_too_many(path, parts=max(len(nodes), sum(map(len, group))))
    triangles = vertices = 0
    for primitive in (primitive for mesh in shown for primitive in mesh):
        positions = primitive["attributes"]["POSITION"]
        corners = counts[primitive.get("indices", positions)]
        triangles += corners if primitive.get("mode") == _GL_TRIANGLE_STRIP else corners // 3
        vertices += counts[positions]
    _refuse_too_many(path, triangles)
    if max(vertices, sum(counts)) > _MAX_ACCESSOR_ITEMS:
        raise InputError(path, f"has over {_MAX_ACCESSOR_ITEMS:,} values; simplify the model")
