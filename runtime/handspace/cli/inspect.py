"""`handspace inspect`"""

import json
from pathlib import Path

import click

from handspace.cli.source_options import source_options
from handspace.sources.options import SourceOptions


@click.command("inspect")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@source_options
def command(path: Path, as_json: bool, source: SourceOptions) -> None:
    """Check a sequence, video or photo and summarise it.

    Every frame is decoded, and those that cannot be are counted.
    """
    from contextlib import closing

    from handspace.sources.open import open_source
    from handspace.sources.summary import summarise

    with closing(open_source(path, source)) as opened:
        summary = summarise(opened)
    if as_json:
        click.echo(json.dumps(summary))
        return
    for key, value in summary.items():
        if isinstance(value, dict):
            value = ", ".join(f"{count} of class {number}" for number, count in value.items())
        if value not in (None, ""):
            click.echo(f"{key:<23} {value}")
