"""`handspace evaluate gestures`"""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from handspace.cli.run_options import PATH, recognition_options
from handspace.cli.source_options import source_options
from handspace.errors import InputError
from handspace.files import refuse_overwrite, replacing
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions

_TITLES = {"colour": "Colour alone", "depth": "With depth"}
_ROWS = (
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


@click.command("gestures")
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="SEQUENCE...")
@click.option("--only", type=click.Choice(list(_TITLES)), help="Make only one of the two runs.")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw the confusion: .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every class.")
@click.option("--force", is_flag=True, help="Replace the plot if it exists.")
@recognition_options
@source_options
def command(
    paths: tuple[Path, ...], only: str | None, plot: Path | None, as_json: bool, force: bool,
    recognition: Recognition, source: SourceOptions,
) -> None:  # fmt: skip
    """Score recognition on labelled sequences, with colour alone and with depth.

    A split file, such as test_handgesture.txt, stands for the sequences that it names.
    """
    if plot:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(plot, "a plot's name must end in .png, .svg or .pdf")
        refuse_overwrite(plot, force)
    reports = evaluate(paths, [only] if only else list(_TITLES), recognition, source)
    click.echo(json.dumps(reports) if as_json else describe(reports))
    if plot:
        from handspace.evaluation.gesture_plot import confusion_figure

        with replacing(plot) as scratch:
            confusion_figure({_TITLES[run]: reports[run] for run in reports}).savefig(scratch)


def evaluate(
    paths: tuple[Path, ...], runs: list[str], recognition: Recognition, options: SourceOptions
) -> dict[str, dict[str, Any]]:
    from tqdm import tqdm

    from handspace.dataset.splits import read_split
    from handspace.evaluation.gesture_scores import SequenceScore, summarise
    from handspace.evaluation.gestures import checked_labels, score_source
    from handspace.sources.open import open_source

    options = replace(options, read_poses=recognition.pose != "track")
    sequences = [
        p for path in paths for p in (read_split(path) if path.suffix.lower() == ".txt" else [path])
    ]
    # Every sequence is checked before the slow part begins.
    plan, frames = [], 0
    for path in sequences:
        with closing(open_source(path, options)) as source:
            possible = [run for run in runs if run == "colour" or source.info.has_depth]
            if not possible:
                raise InputError(path, "has no metric depth; score it with --only colour")
            plan.append((path, checked_labels(source), possible))
            frames += len(possible) * (source.info.frame_count or 0)

    scores: dict[str, list[SequenceScore]] = {run: [] for run in runs}
    with tqdm(total=frames, unit=" frames", disable=None, leave=False) as bar:
        for path, labels, possible in plan:
            with closing(open_source(path, options)) as source:
                for run in possible:
                    score = score_source(source, labels, recognition, run == "depth", bar.update)
                    scores[run].append(score)
    return {run: summarise(scores[run]) for run in runs if scores[run]}


def describe(reports: dict[str, dict[str, Any]]) -> str:
    lines = [" " * 28 + "".join(f"{_TITLES[run]:>14}" for run in reports)]
    for title, key, style in _ROWS:
        values = [(report | report["delay_ms"])[key] for report in reports.values()]
        cells = ["n/a" if value is None else format(value, style) for value in values]
        lines.append(f"{title:<28}" + "".join(f"{cell:>14}" for cell in cells))
    for run, report in reports.items():
        for row in report["classes"]:
            if row["detected"] < row["gestures"] or row["false_commands"]:
                fault = "{name}: {detected} of {gestures} detected, {false_commands} false"
                lines.append(f"{_TITLES[run]}, {fault.format(**row)}")
    return "\n".join(lines)
