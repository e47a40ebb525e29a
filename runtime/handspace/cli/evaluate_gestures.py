"""`handspace evaluate gestures`."""

import json
from pathlib import Path

import click

from handspace.cli.plot_option import plot_option
from handspace.cli.run_options import PATH, recognition_options
from handspace.cli.source_options import source_options
from handspace.evaluation.gesture_report import RUNS, describe
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions


@click.command("gestures")
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="SEQUENCE...")
@click.option("--only", type=click.Choice(list(RUNS)), help="Make only one of the two runs.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every class.")
@plot_option("the confusion")
@recognition_options
@source_options
def command(
    paths: tuple[Path, ...],
    only: str | None,
    as_json: bool,
    plot: Path | None,
    recognition: Recognition,
    source: SourceOptions,
) -> None:
    """Score recognition on labelled sequences, with colour alone and with depth.

    A split file, such as test_handgesture.txt, stands for the sequences that it names.
    """
    from handspace.dataset.splits import read_split
    from handspace.evaluation.gestures import score_sequences

    sequences = {
        sequence.resolve(): sequence
        for path in paths
        for sequence in (read_split(path) if path.suffix.lower() == ".txt" else [path])
    }
    runs = [only] if only else list(RUNS)
    summaries = score_sequences(list(sequences.values()), runs, recognition, source)
    click.echo(json.dumps(summaries) if as_json else describe(summaries))
    if plot:
        from handspace.evaluation.gesture_plot import plot_confusion

        plot_confusion(summaries, plot)
