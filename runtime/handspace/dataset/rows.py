"""The one reader of text tables, however they were typed or saved."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from handspace.errors import InputError

MAX_TEXT_BYTES = 256 << 20
MAX_LINE_CHARACTERS = 4096
_MAX_HEADINGS = 100
# Seconds since 1970 stay below this until the year 5138; milliseconds passed it in 1973.
_MAX_TIME_S = 1e11

_FIELD = re.compile(r'"([^"]*)"|(#.*)|([^\s,;]+)')
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.I | re.A)
_DECIMAL_COMMA = re.compile(r"(?:^|[\s;\"])([-+]?\d+,\d+)(?=$|[\s;\"])")


@dataclass(frozen=True)
class TextFile:
    path: Path
    """For messages: it may lie inside an archive."""
    text: str

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        if not path.is_file():
            raise InputError(path, "is not a file" if path.exists() else "no such file")
        with path.open("rb") as file:
            return cls.decode(path, file.read(min(path.stat().st_size, MAX_TEXT_BYTES) + 1))

    @classmethod
    def decode(cls, path: Path, content: bytes) -> "TextFile":
        if len(content) > MAX_TEXT_BYTES:
            raise InputError(path, f"is over the limit of {MAX_TEXT_BYTES >> 20} MB for text")
        if b"\0" in content:
            raise InputError(path, "is not UTF-8 text; save it as UTF-8")
        return cls(path, content.decode("utf-8-sig", errors="replace"))


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    fields: tuple[str, ...]

    def error(self, problem: str) -> InputError:
        return InputError(self.path, problem, self.line)

    def number(self, column: int) -> float:
        field = self.fields[column]
        if not is_number(field) or not math.isfinite(value := float(field)):
            raise self.error(f"expected a finite number, found {field[:40]!r}")
        return value

    def time_s(self, column: int) -> float:
        if abs(value := self.number(column)) > _MAX_TIME_S:
            raise self.error(f"{self.fields[column]} is too large for a time; give it in seconds")
        return value


def is_number(field: str) -> bool:
    return _NUMBER.fullmatch(field) is not None


def read_rows(file: TextFile) -> Iterator[Row]:
    """Every row with fields. Spaces, tabs, commas and semicolons separate; `#` comments."""
    for line, text in enumerate(file.text.splitlines(), 1):
        if len(text) > MAX_LINE_CHARACTERS:
            raise InputError(file.path, f"line is over {MAX_LINE_CHARACTERS} characters", line)
        if fields := _split(text):
            yield Row(file.path, line, fields)


def read_table(file: TextFile, columns: Sequence[str] = ()) -> Iterator[Row]:
    """The rows of a table with numbers in it, without its title and header.

    `columns` has a pattern for each column's name. Where a header or a comment above the rows
    names them all, fields are put into the order of `columns`, and further ones are left out.
    """
    lines = file.text.splitlines()
    order: list[int] | None = None
    headings = []
    for row in read_rows(file):
        if comma := _DECIMAL_COMMA.search(lines[row.line - 1].partition("#")[0]):
            raise row.error(f"{comma[1]} has a comma in it; write numbers with a decimal point")
        if order is None:
            if not any(map(is_number, row.fields)):
                headings.append(row)
                if len(headings) > _MAX_HEADINGS:
                    break
                continue
            order, width = _column_order(lines[: row.line - 1], columns)
        if width == len(row.fields):
            row = replace(row, fields=tuple(row.fields[column] for column in order))
        yield row
    if order is None and len(headings) > 1:
        raise headings[1].error(
            f"expected a table with numbers, found {lines[headings[1].line - 1][:40]!r}"
        )


def _split(text: str) -> tuple[str, ...]:
    fields = (quoted.strip() or bare for quoted, _, bare in _FIELD.findall(text))
    return tuple(filter(None, fields))


def _column_order(heading: list[str], columns: Sequence[str]) -> tuple[list[int], int]:
    """Where each column is, and how many the header has; 0 if no line names them all."""
    for text in reversed(heading):
        without_units = re.sub(r"\[[^][]*]|\([^()]*\)|#", " ", text)
        names = [re.sub(r"[\W_]", "", name).lower() for name in _split(without_units)]
        places = [[n for n, name in enumerate(names) if re.fullmatch(c, name)] for c in columns]
        if columns and all(len(found) == 1 for found in places):
            return [found[0] for found in places], len(names)
    return [], 0
