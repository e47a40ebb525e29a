"""`handspace evaluate emergency`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handspace.cli.run_options import PATH

if TYPE_CHECKING:
    from handspace.training.emergency.folds import Method

BACKBONE = "microsoft/resnet-18"
wordless_option = click.option(
    "--wordless",
    multiple=True,
    type=PATH,
    metavar="PATH",
    help="For our emergency model: a video or a folder of photos of hands that sign no word."
    " May be repeated.",
)


@click.command("emergency")
@click.argument("folder", type=PATH)
@click.option(
    "--method",
    type=click.Choice(["handspace", "wavelet-svm", "cnn-bilstm"]),
    default="handspace",
    show_default=True,
    help="Our model, or one of the data set's two baselines.",
)
@click.option("--folds", type=click.IntRange(2), default=3, show_default=True, metavar="N")
@wordless_option
@click.option(
    "--backbone",
    default=BACKBONE,
    show_default=True,
    metavar="NAME",
    help="For cnn-bilstm: a ResNet to fetch from the Hugging Face hub, or its folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every mistake.")
def command(
    folder: Path, method: str, folds: int, wordless: tuple[Path, ...], backbone: str, as_json: bool
) -> None:
    """Train and score a method on the emergency words, always on people that it did not see.

    FOLDER holds the data set's Raw_Data or Cropped_Data.
    """
    if wordless and method != "handspace":
        raise click.UsageError("--wordless is for --method handspace; a baseline is never silent")
    from handspace.dataset.emergency import read_takes
    from handspace.training.emergency.folds import cross_validate, divide_people

    takes = read_takes(folder)
    groups = divide_people(takes, folds)
    answer: Method
    if method == "wavelet-svm":
        from handspace.training.emergency import wavelet_svm

        answer = wavelet_svm.answer
    elif method == "cnn-bilstm":
        from handspace.training.emergency.cnn_bilstm import CnnBiLstm

        answer = CnnBiLstm(backbone)
    else:
        from handspace.training.emergency.ours import Learner

        answer = Learner(takes, wordless)
    report = cross_validate(takes, groups, answer)
    click.echo(json.dumps({"method": method} | report) if as_json else _describe(report))


def _describe(report: dict[str, Any]) -> str:
    lines = [f"{'':<10}{'Precision':>10}{'Recall':>10}{'F-score':>10}"]
    for word, scores in report["words"].items():
        lines.append(f"{word:<10}" + "".join(f"{score:>10.1%}" for score in scores.values()))
    for fold in report["folds"]:
        first, last = fold["people"][0], fold["people"][-1]
        lines.append(f"People {first}-{last}: {fold['wrong']} wrong of {fold['takes']}")
    return "\n".join([*lines, f"Accuracy: {report['accuracy']:.1%} of {report['takes']} takes"])
