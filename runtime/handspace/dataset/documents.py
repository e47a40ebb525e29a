"""Small JSON and TOML files, which a person may have edited."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from handspace.dataset.rows import NOT_UTF_8, TextFile
from handspace.errors import InputError

MAX_DOCUMENT_KB = {"JSON": 4000, "TOML": 64}

_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_COMMENT = re.compile(rf"{_STRING}|(?://|#).*|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[]}}])")


def read_document(path: Path, parse: Callable[[str], Any], format_name: str) -> Any:
    try:
        if path.stat().st_size > (limit_kb := MAX_DOCUMENT_KB[format_name]) * 1000:
            raise InputError(path, f"is over the limit of {limit_kb:,} kB; name another file")
        file = TextFile.read(path)
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}); check the path") from error
    if "\ufffd" in file.text:
        raise InputError(path, NOT_UTF_8)
    if format_name == "TOML":
        file.lines()  # refuses long ones: a dotted key takes memory by the square of its length
    return parse_document(file, parse, format_name)


def parse_document(file: TextFile, parse: Callable[[str], Any], format_name: str) -> Any:
    try:
        return parse(file.text)
    except RecursionError as error:
        problem = f"is not valid {format_name} (it is nested too deeply); name another file"
        raise InputError(file.path, problem) from error
    except ValueError as error:
        problem = f"is not valid {format_name} ({error}); mend it, or name another file"
        raise InputError(file.path, problem, getattr(error, "lineno", None)) from error


def loads_json(text: str) -> Any:
    """JSON as people type it, with comments and trailing commas. Keys come in lower case."""
    text = without_comments(text)
    if re.search(r",\s*+[]}]", text):
        text = _LAST_COMMA.sub(r"\1", text)
    return json.loads(text, object_pairs_hook=lambda pairs: {k.lower(): v for k, v in pairs})


def comments_in(text: str) -> list[str]:
    """Each is whole, so that more text can follow it."""
    comments = [found[0].rstrip() for found in _COMMENT.finditer(text) if not found[1]]
    return [f"{c} */" if c.startswith("/*") and "*/" not in c[2:] else c for c in comments]


def without_comments(text: str) -> str:
    """Every line keeps its number."""
    if "/" not in text and "#" not in text:  # saves seconds on a skeleton data set
        return text
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
