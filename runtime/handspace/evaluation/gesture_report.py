"""The figures of `gesture_scores.summarise`, as people read them. Importing this is cheap."""

from collections.abc import Iterator, Mapping
from typing import Any

RUNS = {"colour": "Colour alone", "depth": "With depth"}
"""The two ways in which a sequence is recognised, and their titles."""

Summaries = Mapping[str, Mapping[str, Any]]
"""By run."""

_FIGURES = (
    ("Sequences", "sequences", "d"),
    ("Gestures", "gestures", "d"),
    ("Detected", "detection_rate", ".1%"),
    ("Jaccard", "jaccard", ".3f"),
    ("False commands", "false_commands", "d"),
    ("  for each gesture", "false_per_gesture", ".3f"),
    ("  a minute without gestures", "false_per_idle_minute", ".2f"),
    ("Median delay, ms", "p50", ".0f"),
    ("95th percentile delay, ms", "p95", ".0f"),
)


def figure_rows(summaries: Summaries) -> Iterator[tuple[str, list[str]]]:
    """Each figure's title, and its value in each run."""
    for title, key, style in _FIGURES:
        values = [{**summary, **summary["delay_ms"]}[key] for summary in summaries.values()]
        yield title, ["n/a" if value is None else format(value, style) for value in values]


def figure_table(summaries: Summaries) -> str:
    rows = [("", [RUNS[run] for run in summaries]), *figure_rows(summaries)]
    return "\n".join(
        f"{title:<28}" + "".join(f"{cell:>14}" for cell in cells) for title, cells in rows
    )


def describe(summaries: Summaries) -> str:
    """The table, and a line for each class that was missed or fired falsely."""
    fault = "{run}, {name}: {detected} of {gestures} detected, {false_commands} false"
    faults = [
        fault.format(run=RUNS[run], **row)
        for run, summary in summaries.items()
        for row in summary["classes"]
        if row["detected"] < row["gestures"] or row["false_commands"]
    ]
    return "\n".join([figure_table(summaries), *faults])
