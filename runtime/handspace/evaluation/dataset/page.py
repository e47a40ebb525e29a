"""A data set's report as one HTML page, which has no script and loads nothing."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from handspace.evaluation.gesture_report import RUNS, figure_rows
from handspace.files import replacing
from handspace.gestures.vocabulary import BY_NUMBER

_Json = dict[str, Any]
_SQUARE, _PATHS_SPAN = 100, 84
"""In the units of the page's drawing of two paths."""


def write_page(path: Path, report: _Json, details: Iterator[tuple[_Json, _Json]]) -> None:
    """`details` has each sequence's row of the report, and its whole result."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["figure"] = _figure
    pages.globals |= {
        "runs": RUNS,
        "by_number": BY_NUMBER,
        "figure_rows": figure_rows,
        "draw_paths": _draw_paths,
        "count_pairs": _count_pairs,
    }
    page = pages.get_template("report.html").stream(report=report, details=details)
    with replacing(path) as scratch:
        page.dump(str(scratch), "utf-8", "backslashreplace")


def _figure(value: float | None, style: str, times: float = 1) -> str:
    return "n/a" if value is None else format(value * times, style)


def _count_pairs(confusion: list[_Json]) -> dict[tuple[int, int], int]:
    return {(cell["true"], cell["spotted"]): cell["count"] for cell in confusion}


def _draw_paths(paths_m: list[Any]) -> _Json:
    """Both paths fitted into the square, and a bar of a round length at the same scale."""
    points = np.array(paths_m)
    low, high = points.min(axis=(0, 1)), points.max(axis=(0, 1))
    side_m = max(float((high - low).max()), 0.01)
    scale = _PATHS_SPAN / side_m
    placed = _SQUARE / 2 + (points - (low + high) / 2) * (scale, -scale)
    bar_m = 10 ** math.floor(math.log10(side_m / 1.5))
    true, estimated = (" ".join(f"{x:.1f},{y:.1f}" for x, y in path) for path in placed)
    return {"true": true, "estimated": estimated, "bar_m": bar_m, "bar": scale * bar_m}
