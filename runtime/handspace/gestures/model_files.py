"""Our ONNX files, each of which carries a card in JSON that says how to use it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from handspace.errors import InputError
from handspace.inference import MODEL_ERRORS, Session

NEWER = "was made by a newer Handspace; upgrade to use it"


def read_card(session: Session, key: str) -> Any:
    return json.loads(session.get_modelmeta().custom_metadata_map[key])


@contextmanager
def refusing_damage(path: Path | str, made_by: str) -> Iterator[None]:
    """Around opening a model and trying it once, so that it cannot fail in the middle of a run."""
    try:
        yield
    except (*MODEL_ERRORS, LookupError, TypeError, ValueError, RuntimeError) as error:
        problem = f"is not a whole model from `{made_by}`; name another, or train it again"
        raise InputError(path, problem) from error
