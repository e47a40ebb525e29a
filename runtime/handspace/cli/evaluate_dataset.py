"""`handspace evaluate dataset`."""

import json
import signal
import sys
from pathlib import Path
from typing import Any

import click

from handspace.cli.run_options import PATH, recognition_options
from handspace.cli.source_options import source_options
from handspace.evaluation.gesture_report import figure_table
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions


@click.command("dataset")
@click.argument("folder", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="For the report.  [default: ./NAME-report]")
@click.option(
    "--split",
    type=click.Choice(["test", "train", "all"]),
    help="Which sequences.  [default: test, if there is a test_handgesture.txt; else all]",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Local processes.  [default: one for each core]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster: tcp://HOST:PORT.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as one JSON object.")
@click.option("--force", is_flag=True, help="Start afresh, and replace an earlier report.")
@recognition_options
@source_options
def command(
    folder: Path,
    out: Path | None,
    split: Any,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    force: bool,
    recognition: Recognition,
    source: SourceOptions,
) -> None:
    """Replay a data set, and report its tracking, gestures and speed as HTML, JSON and CSV.

    Run it again to resume. A sequence that fails is reported, and the exit status is then 1.
    """
    if workers and scheduler:
        raise click.UsageError("--workers counts local processes; leave it out with --scheduler")
    from handspace.ahead import usable_cores
    from handspace.evaluation.dataset.jobs import Settings
    from handspace.evaluation.dataset.run import evaluate_dataset
    from handspace.evaluation.dataset.store import PAGE

    out = out or Path(f"{folder.resolve().name}-report")
    settings, where = Settings(recognition, source), scheduler or workers or usable_cores()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as batch systems end a job
    try:
        report = evaluate_dataset(folder, out, settings, where, split, force)
    except KeyboardInterrupt:
        click.echo("Interrupted; run it again, without --force, to resume", err=True)
        sys.exit(130)
    click.echo(json.dumps(report) if as_json else f"{_describe(report)}\n{out / PAGE}")
    sys.exit(1 if report["failed"] else 0)


def _describe(report: dict[str, Any]) -> str:
    count, tracking = len(report["sequences"]), report["tracking"]
    lines = [f"Scored {count - report['failed']} of {count} sequences (split: {report['split']})"]
    if tracking["mean_ate_m"] is not None:
        lines.append(
            f"ATE {100 * tracking['mean_ate_m']:.2f} cm on average and"
            f" {100 * tracking['worst_ate_m']:.2f} cm at worst, with"
            f" {tracking['mean_coverage']:.1%} of frames tracked"
        )
    if report["gestures"]:
        lines.append(figure_table(report["gestures"]))
    return "\n".join(lines)
