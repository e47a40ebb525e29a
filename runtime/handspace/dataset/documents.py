"""Read a small text file that a person may have edited."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from handspace.errors import InputError

MAX_DOCUMENT_BYTES = 4_000_000


def read_document(path: Path, parse: Callable[[str], Any], format_name: str) -> Any:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(path, f"is over {MAX_DOCUMENT_BYTES // 10**6} MB; name another file")
        return parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror}); check the path") from error
    except UnicodeError as error:
        raise InputError(path, "is not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        problem = f"is not valid {format_name} ({error}); mend it, or name another file"
        raise InputError(path, problem, getattr(error, "lineno", None)) from error
