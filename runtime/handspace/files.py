"""Where our files are, and how we write the user's without losing any."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from handspace.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel holds the shipped folders inside the package; a checkout keeps them at its root.
_SHIPPED = _PACKAGE if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parents[1]
SHADERS = _SHIPPED / "shaders"
MODELS = _SHIPPED / "models"
ASSETS = _SHIPPED / "assets"


def cache_folder() -> Path:
    return Path(os.environ.get("HANDSPACE_CACHE") or platformdirs.user_cache_dir("handspace"))


def config_folder() -> Path:
    return Path(os.environ.get("HANDSPACE_CONFIG") or platformdirs.user_config_dir("handspace"))


def taught_folder() -> Path:
    return config_folder() / "gestures"


def refuse_overwrite(path: Path, force: bool) -> None:
    if path.exists() and not force:
        raise InputError(path, "already exists; choose another name, or add --force to replace it")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
