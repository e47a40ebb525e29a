"""Input past the limits in docs/formats.md is refused without much memory or time."""

import base64
import gzip
import io
import json
import os
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")


def png(width, height):
    """A header that claims this size."""
    Image.new("RGB", (1, 1)).save(file := io.BytesIO(), "PNG")
    whole = file.getvalue()
    header = b"IHDR" + struct.pack(">II", width, height) + whole[24:29]
    return whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]


def tar_header(size):
    entry = tarfile.TarInfo("rgb/0.png")
    entry.size = size
    return entry.tobuf()


def zipped(name, claimed_bytes=None, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr(name, b"0")
        archive.filelist[0].file_size = claimed_bytes or 1
    return file.getvalue()


def gltf(corners=3, copies=1, images=(), **more):
    uris = [f"data:image/png;base64,{base64.b64encode(image).decode()}" for image in images]
    tree = {
        "bufferViews": [],
        "accessors": [{"count": corners, "componentType": 5126, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}] * copies,
        "scenes": [{"nodes": list(range(copies))}],
        "images": [{"uri": uri} for uri in uris],
    }
    return json.dumps(tree | more).encode()


def glb(tree):
    return struct.pack("<4sIII4s", b"glTF", 2, len(tree) + 20, len(tree), b"JSON") + tree


def aliases():
    return b"k0: &k0 [1]\n" + b"".join(
        b"k%d: &k%d [%s]\n" % (n + 1, n + 1, b"*k%d," % n * 20) for n in range(12)
    )


# By name: the content, or the size of a file of zeros; and what the refusal says.
CASES = {
    "wide.png": (lambda: png(20_000, 1), "80 megapixels or 16384"),
    "large.png": (lambda: png(10_000, 10_000), "80 megapixels"),
    "vast.png": (lambda: png(60_000, 60_000), "80 megapixels"),
    "heavy.png": (lambda: 1 << 30, "256 MB"),
    "large.y4m": (lambda: b"YUV4MPEG2 W12000 H12000 F30:1\nFRAME\n", "80 megapixels"),
    "claims.tar": (lambda: tar_header(300 << 30), "past the limit"),
    "zeros.tgz": (
        lambda: gzip.compress(tar_header(64 << 20) + bytes(64 << 20), 9) * 100,
        "past the limit",
    ),
    "crowded.tgz": (lambda: gzip.compress(tar_header(0) * 10_000) * 200, "files for its size"),
    "deep.yaml": (lambda: b"a: " + b"[" * 200_000, "16 levels"),
    "aliases.yaml": (aliases, "50000 values"),
    "long.yaml": (lambda: b"a: 1\n" * 100_000, "256 kB"),
    "heavy.txt": (lambda: 1 << 30, "256 MB"),
    "blank.txt": (lambda: b"\n" * 50_000_000, "5,000,000 lines"),
    "one line.txt": (lambda: b"1 " * 5_000_000, "4096 characters"),
    "deep.json": (lambda: b"[" * 3_000_000, "nested too deeply"),
    "heavy.json": (lambda: 1 << 30, "4,000 kB"),
    "deep.toml": (lambda: b"a = " + b"[\n" * 20_000, "nested too deeply"),
    "dotted.toml": (lambda: b"a." * 30_000 + b"a = 1", "4096 characters"),
    "claims.map": (lambda: zipped("cameras.npy", 3 << 30), "400 MB"),
    "bzip2.map": (lambda: zipped("cameras.npy", method=zipfile.ZIP_BZIP2), "unusual method"),
    "claims.npz": (lambda: zipped("xyz.npy", 3 << 30), "2,048 MB"),
    "claims.zip": (lambda: zipped("U1/Circle-1.json", 1 << 30), "256 MB"),
    "heavy.glb": (lambda: 1 << 30, "256 MB"),
    "faces.obj": (lambda: b"f 1 2 3\n" * 10_000_000, "1,000,000 triangles"),
    "polygons.obj": (lambda: (b"f" + b"\t1" * 1000 + b"\r") * 2000, "1,000,000 triangles"),
    "vertices.obj": (lambda: b"v 1 2 3\n" * 10_000_000, "3,000,000 vertices"),
    "claims.glb": (lambda: glb(gltf(3 * 10**9)), "1,000,000 triangles"),
    "unused.gltf": (lambda: gltf(3 * 10**9, copies=0), "30,000,000 values"),
    "copies.gltf": (lambda: gltf(3000, copies=2000), "1,000,000 triangles"),
    "nodes.gltf": (lambda: gltf(copies=100_000), "20,000 parts"),
    "buffer.gltf": (lambda: gltf(buffers=[{"uri": "heavy.glb"}]), "256 MB with the files"),
    "texture.gltf": (lambda: gltf(images=[png(10_000, 10_000)]), "80 megapixels each"),
    "textures.gltf": (lambda: gltf(images=[png(8192, 8192)] * 10), "600 in all"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in CASES.items():
        if isinstance(content := make(), int):
            (folder / name).touch()
            os.truncate(folder / name, content)
        else:
            (folder / name).write_bytes(content)
    command = [sys.executable, Path(__file__).with_name("capped.py"), *CASES]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    for name in CASES:
        (folder / name).unlink()
    return dict(map(json.loads, result.stdout.splitlines())), result


@pytest.mark.parametrize("name", CASES)
def test_input_past_a_limit_is_refused_under_a_cap(refusals, name):
    problems, result = refusals
    assert name in problems, f"ended with {result.returncode}: {result.stderr[-500:]}"
    assert CASES[name][1] in problems[name]
