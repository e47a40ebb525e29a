"""CSV files whose text stays text in a spreadsheet."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from handspace.files import replacing


def write_csv(path: Path, records: Sequence[Mapping[str, object]]) -> None:
    """The records have the same keys, which become the header."""
    with (
        replacing(path) as scratch,
        scratch.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file,
    ):
        header = [list(records[0])] if records else []
        csv.writer(file).writerows([*header, *(map(_inert, each.values()) for each in records)])


def _inert(cell: object) -> object:
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
