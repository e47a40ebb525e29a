"""Gesture labels: `sequence time x y width height class`, a row a frame."""

import re
import statistics
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from handspace.dataset.rows import Row, TextFile, read_table

Box = tuple[int, int, int, int]
"""x, y, width and height in pixels from the top left, covering both hands."""

_COLUMNS = (
    "seq(uence)?(name|id)?|name", "t|time|timestamp", "x", "y", "w|width", "h|height",
    "class|label|gesture",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class FrameLabel:
    time_s: float
    box: Box | None
    """None when no hand is in view."""
    gesture: int


@dataclass(frozen=True)
class LabelSpan:
    """One gesture, from the time of its first frame to that of its last."""

    gesture: int
    start_s: float
    end_s: float


def read_labels(file: Path | TextFile) -> list[FrameLabel]:
    """In order of time. The sequence's name is ignored, since folders get renamed."""
    if isinstance(file, Path):
        file = TextFile.read(file)
    labels: dict[float, FrameLabel] = {}
    names: Counter[tuple[str, ...]] = Counter()
    for row in read_table(file, _COLUMNS):
        label = _parse(row)
        if (known := labels.setdefault(label.time_s, label)).gesture != label.gesture:
            raise row.error(f"time {row.fields[-6]} already has another class; keep one row")
        if known.box != label.box:  # a row for each hand
            labels[label.time_s] = replace(label, box=_around(known.box, label.box))
        names[row.fields[:-6]] += 1
    # "Total" is left out by name; in another language, it has a name that no other row has.
    odd_last_row = len(names) == 2 and names[row.fields[:-6]] == 1
    if odd_last_row and _is_total(label, labels.values()):
        raise row.error("this row looks like the total of those above; remove it")
    return [labels[time_s] for time_s in sorted(labels)]


def _around(*boxes: Box | None) -> Box:
    xs = [edge for x, _, width, _ in filter(None, boxes) for edge in (x, x + width)]
    ys = [edge for _, y, _, height in filter(None, boxes) for edge in (y, y + height)]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def _is_total(last: FrameLabel, labels: Collection[FrameLabel]) -> bool:
    others = [label for label in labels if label is not last]
    return len(others) > 1 and last.gesture == sum(label.gesture for label in others) > 0


def _parse(row: Row) -> FrameLabel:
    # More than seven fields may be a name with spaces, which `label_row` never writes.
    extra_number = len(row.fields) > 7 and re.fullmatch(r"\d+\.\d+", row.fields[-7])
    if len(row.fields) < 7 or extra_number:
        raise row.error(
            f"expected 7 fields (sequence time x y width height class), found {len(row.fields)}"
        )
    x, y, width, height = (round(row.number(column)) for column in range(-5, -1))
    if (gesture := row.number(-1)) < 0 or not gesture.is_integer():
        raise row.error(f"the class must be a whole number from 0, not {row.fields[-1]}")
    if width < 0 or height < 0:
        raise row.error("the box has a negative size; write x y width height")
    box = (x, y, width, height) if width and height else None
    return FrameLabel(row.time_s(-6), box, int(gesture))


def label_row(sequence_name: str, label: FrameLabel) -> str:
    box = " ".join(str(round(value)) for value in label.box or (0, 0, 0, 0))
    name = re.sub(r'[\s,;#"]+', "_", sequence_name) or "sequence"
    return f"{name} {label.time_s:.6f} {box} {label.gesture}\n"


def relabelled(rows: bytes, span: LabelSpan) -> bytes:
    """Rows from `label_row`, with the span's class set. Only the end of the file is looked at."""
    start, tail = len(rows), []
    while start:
        previous = rows.rfind(b"\n", 0, start - 1) + 1
        fields = rows[previous:start].split()
        if float(fields[1]) < round(span.start_s, 6):
            break
        if float(fields[1]) <= round(span.end_s, 6):
            fields[-1] = b"%d" % span.gesture
        tail.append(b" ".join(fields) + b"\n")
        start = previous
    return rows[:start] + b"".join(reversed(tail))


def label_spans(labels: Sequence[FrameLabel]) -> list[LabelSpan]:
    """Runs of one class. A long hole between rows ends a run, as a row of class 0 does."""
    steps_s = [second.time_s - first.time_s for first, second in pairwise(labels)]
    longest_step_s = max(0.5, 3 * statistics.median(steps_s or [0]))
    spans: list[LabelSpan] = []
    for label, step_s in zip(labels, [0.0, *steps_s], strict=False):
        if spans and spans[-1].gesture == label.gesture and step_s <= longest_step_s:
            spans[-1] = LabelSpan(label.gesture, spans[-1].start_s, label.time_s)
        else:
            spans.append(LabelSpan(label.gesture, label.time_s, label.time_s))
    return [span for span in spans if span.gesture]
