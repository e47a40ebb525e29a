"""`handspace detect`."""

import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from handspace.cli.run_options import PATH, recognition_options, vocabulary_option
from handspace.cli.source_options import source_options
from handspace.errors import InputError
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each input.")
@recognition_options
@vocabulary_option
@source_options
def command(
    paths: tuple[Path, ...], as_json: bool, recognition: Recognition, source: SourceOptions
) -> None:
    """Find hands and gestures in photos, videos or sequences.

    An input that cannot be read is reported, and the others still run.
    """
    from handspace.pipeline.detection_batch import start_detections
    from handspace.sources.open import is_photo

    failed, stdout = False, sys.stdout  # which is redirected while a model opens on CUDA
    with closing(start_detections(paths, recognition, source)) as detections:
        for path, detection in zip(paths, detections, strict=True):
            try:
                result = {"path": str(path)} | asdict(detection.result())
            except InputError as error:
                if str(error.path) == str(recognition.model):
                    raise
                click.echo(f"handspace: {error}", err=True)
                failed = True
                continue
            if not is_photo(path):
                del result["sign"]
            click.echo(json.dumps(result) if as_json else _describe(result), stdout)
    if failed:
        raise SystemExit(1)


def _describe(result: dict[str, Any]) -> str:
    from handspace.gestures.vocabulary import BY_NUMBER

    if "sign" in result:
        nothing = "no sign" if result["frames_with_hands"] else "no hand"
        return f"{result['path']}: {BY_NUMBER[result['sign']].name if result['sign'] else nothing}"
    heading = "{path}: hands in {frames_with_hands} of {frames} frames, on {device}".format(
        **result
    )
    skipped = f", {result['skipped']} unreadable" if result["skipped"] else ""
    lines = [f"  {event['time']:.2f} s  {event['name']}" for event in result["events"]]
    return "\n".join([heading + skipped, *lines])
