"""`handspace doctor`."""

import json
from dataclasses import asdict

import click

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command()
@click.option("--camera", metavar="SOURCE", help="Also take a picture with this camera, unsaved.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each part.")
def command(camera: str | None, as_json: bool) -> None:
    """Check GL, the models, cameras and the headset, and say how to mend what is missing.

    A note is about something optional. A problem would stop a run, and makes the exit status 1.
    """
    from handspace.pipeline.health import examine

    healthy = True
    for finding in examine(camera):
        state = click.style(f"{finding.state:8}", _COLOURS[finding.state])
        line = f"{state} {finding.part:16} {finding.text}"
        click.echo(json.dumps(asdict(finding)) if as_json else line)
        healthy &= finding.state != "problem"
    if not healthy:
        raise SystemExit(1)
