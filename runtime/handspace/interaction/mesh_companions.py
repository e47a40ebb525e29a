"""The files that a model names: buffers, materials and textures."""

import io
import logging
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from PIL import Image

from handspace.dataset.pictures import MAX_PIXELS
from handspace.dataset.storage import Folder
from handspace.errors import InputError

MAX_TEXTURE_PIXELS = 600_000_000
_TEXTURE_FORMATS = ("PNG", "JPEG", "MPO", "WEBP", "AVIF", "BMP", "TGA", "TIFF", "GIF", "PPM", "DDS")
_NAMING = ("mtllib", "usemtl", "newmtl", "map_kd")  # before names such as `Material #25`
_log = logging.getLogger(__name__)


def obj_text(content: bytes) -> str:
    """An OBJ or MTL file with single spaces, lower-case keywords and no comments.

    trimesh would silently miss a line that starts in any other way.
    """
    lines = io.StringIO()
    for line in io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace"):
        words = line.split()
        if "#" in line and words[0].lower() not in _NAMING:
            words = line.partition("#")[0].split()
        elif "#" in words:
            words = words[: words.index("#")]
        if words:
            lines.write(" ".join([words[0].lower(), *words[1:]]) + "\n")
    return "\n" + lines.getvalue().replace("\\\n", "")


class Companions:
    """What trimesh calls a resolver. It reads only below the model's own folder."""

    def __init__(self, model: Path, max_bytes: int) -> None:
        self._model, self._max_bytes = model, max_bytes
        self._folder = Folder(model.parent)
        self._contents: dict[Path, bytes] = {}
        self._buffers: dict[str, bytes] = {}
        self._bytes, self._pixels = model.stat().st_size, 0
        self._refusal: InputError | None = None

    def buffer(self, name: str) -> bytes:
        if (path := self._find(name)) is None:
            raise InputError(self._model, f"needs {name[:80]!r}; put that file beside it")
        return self._buffers.setdefault(name, self._read(path))

    def get(self, name: str) -> bytes:
        """trimesh's way in. It swallows errors, so a refusal is kept for `raise_refusal`."""
        if name in self._buffers:
            return self._buffers[name]
        self.raise_refusal()
        if (path := self._find(name)) is None:
            _log.warning("%s: drawn without %r, which is not beside it", self._model, name[:80])
            raise FileNotFoundError(name)
        try:
            content = self._read(path)
            if path.suffix.lower() == ".mtl":
                return obj_text(content).encode()
            self.check_texture(content)
        except InputError as error:
            self._refusal = error
            raise
        return content

    __getitem__ = get

    def raise_refusal(self) -> None:
        if self._refusal:
            raise self._refusal

    def check_texture(self, content: bytes) -> None:
        """From its header. Pillow would hand some formats, such as EPS, to another program."""
        try:
            with Image.open(io.BytesIO(content)) as picture:
                (width, height), kind = picture.size, picture.format
        except Image.DecompressionBombError:
            raise InputError(self._model, "has a texture over the limit; scale it down") from None
        except OSError:
            return  # not a picture, so trimesh leaves it out
        if kind not in _TEXTURE_FORMATS:
            raise InputError(self._model, f"has a texture in {kind} format; save it as PNG or JPEG")
        self._pixels += width * height
        if width * height > MAX_PIXELS or self._pixels > MAX_TEXTURE_PIXELS:
            limit = f"{MAX_PIXELS // 10**6} megapixels each or {MAX_TEXTURE_PIXELS // 10**6} in all"
            raise InputError(
                self._model, f"has textures over the limit of {limit}; scale them down"
            )

    def _find(self, name: str) -> Path | None:
        """glTF writes a space as %20, and exporters leave paths of their own machine."""
        for spelling in (name, unquote(name), PureWindowsPath(unquote(name)).name):
            found = self._folder.find(spelling.strip())
            if found and found.is_file() and found.resolve().is_relative_to(self._model.parent):
                return found
        return None

    def _read(self, path: Path) -> bytes:
        if path not in self._contents:
            self._bytes += path.stat().st_size
            if self._bytes > self._max_bytes:
                problem = f"is over {self._max_bytes // 10**6} MB with the files that it names"
                raise InputError(self._model, f"{problem}; simplify the model")
            self._contents[path] = path.read_bytes()
        return self._contents[path]
