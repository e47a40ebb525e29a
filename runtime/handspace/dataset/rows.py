"""The one reader of text tables, however they were typed or saved."""

import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from handspace.errors import InputError

MAX_TEXT_BYTES = 256 << 20
MAX_LINES = 5_000_000
MAX_LINE_CHARACTERS = 4096
_MAX_HEADINGS = 100
# Seconds since 1970 stay below this until the year 5138; milliseconds passed it in 1973.
_MAX_TIME_S = 1e11
NOT_UTF_8 = "is not UTF-8 text; save it as UTF-8"

_SPREADSHEET_ERROR = r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)"
_FIELD = re.compile(rf'"([^"]*)"|(?!{_SPREADSHEET_ERROR})#.*|([^\s,;]+)')
_SUMMARY = re.compile(r"((grand|sub) ?)?totals?:?|sum:?|average:?|mean:?", re.I)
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
        refuse_long_text(path, path.stat().st_size)
        return cls.decode(path, path.read_bytes())

    @classmethod
    def decode(cls, path: Path, content: bytes) -> "TextFile":
        refuse_long_text(path, len(content))
        if b"\0" in content:
            raise InputError(path, NOT_UTF_8)
        return cls(path, io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read())

    def lines(self) -> list[str]:
        if self.text.count("\n") > MAX_LINES:
            raise InputError(self.path, f"is over the limit of {MAX_LINES:,} lines")
        lines = self.text.split("\n")
        if len(longest := max(lines, key=len)) > MAX_LINE_CHARACTERS:
            problem = f"line is over the limit of {MAX_LINE_CHARACTERS} characters"
            raise InputError(self.path, problem, lines.index(longest) + 1)
        return lines


def refuse_long_text(path: Path, size_bytes: int) -> None:
    if size_bytes > MAX_TEXT_BYTES:
        raise InputError(path, f"is over the limit of {MAX_TEXT_BYTES >> 20} MB for text")


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    fields: tuple[str, ...]

    @property
    def is_summary(self) -> bool:
        """Whether it starts as the row of totals under a spreadsheet does."""
        return _SUMMARY.fullmatch(self.fields[0]) is not None

    def error(self, problem: str) -> InputError:
        return InputError(self.path, problem, self.line)

    def text(self, start: int, end: int) -> str:
        """Several fields as one name with spaces in it."""
        if "\ufffd" in (name := " ".join(self.fields[start:end])):
            raise self.error(NOT_UTF_8)
        return name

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
    return _rows(file.path, file.lines())


def read_table(
    file: TextFile, columns: Sequence[str] = (), is_value: Callable[[str], bool] = is_number
) -> Iterator[Row]:
    """The rows of a table, without its title, header and totals.

    The table starts at the first field that `is_value`. `columns` has a pattern for each column's
    name. Where a header or a comment above the rows names them all, fields are put into the order
    of `columns`, and further ones are left out.
    """
    lines = file.lines()
    rows = _rows(file.path, lines)
    headings: list[Row] = []
    for first in islice(rows, _MAX_HEADINGS):
        _refuse_decimal_comma(first, lines)
        if any(map(is_value, first.fields)):
            break
        headings.append(first)
    else:
        if len(headings) > 1:
            words = headings[1]
            raise words.error(
                f"expected a table with numbers, found {lines[words.line - 1][:40]!r}"
            )
        return
    order, width = _column_order(lines[: first.line - 1][-_MAX_HEADINGS:], columns)
    repeats = {heading.fields for heading in headings}  # as in files that were joined
    for row in chain([first], rows):
        if row.fields in repeats or (row.is_summary and not first.is_summary):
            continue
        _refuse_decimal_comma(row, lines)
        if width == len(row.fields):
            row = replace(row, fields=tuple(row.fields[column] for column in order))
        yield row


def _rows(path: Path, lines: list[str]) -> Iterator[Row]:
    for line, text in enumerate(lines, 1):
        if text and (fields := _split(text)):
            yield Row(path, line, fields)


def _split(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (quoted.strip() or bare for quoted, bare in _FIELD.findall(text))))


def _refuse_decimal_comma(row: Row, lines: list[str]) -> None:
    if comma := _DECIMAL_COMMA.search(lines[row.line - 1].partition("#")[0]):
        raise row.error(f"{comma[1]} has a comma in it; write numbers with a decimal point")


def _column_order(heading: list[str], columns: Sequence[str]) -> tuple[list[int], int]:
    """Where each column is, and how many the header has; 0 if no line names them all."""
    for text in reversed(heading):
        if text.lstrip().startswith("#"):  # `# a b` or `#a #b`; a later `# ` is still a comment
            text = re.sub(r"^\s*#+|#(?=\S)", " ", text)
        without_units = re.sub(r"\[[^][]*]|\([^()]*\)", " ", text)
        names = [re.sub(r"[\W_]", "", name).lower() for name in _split(without_units)]
        places = [[n for n, name in enumerate(names) if re.fullmatch(c, name)] for c in columns]
        if columns and all(len(found) == 1 for found in places):
            return [found[0] for found in places], len(names)
    return [], 0
