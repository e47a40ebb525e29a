"""`handspace compare`."""

import json
import logging
import re
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import click

_RECOGNIZERS = ("$P3+", "$P3+X", "$F", "PennyPincher3D", "3cent", "Jackknife", "handspace")
_POINTS = (4, 8, 16, 32)
_log = logging.getLogger(__name__)


def _items(values: Sequence[str]) -> list[str]:
    items = [item.strip() for value in values for item in value.split(",")]
    if values and not any(items):
        raise click.BadParameter("it is empty. Put names with a $ in 'single quotes'.")
    return list(filter(None, items))


def _numbers(low: int, high: int) -> Callable[..., list[int]]:
    def parse(context: click.Context, option: click.Parameter, values: Sequence[str]) -> list[int]:
        kind: click.ParamType = click.IntRange(low, high)
        return sorted({kind.convert(item, option, context) for item in _items(values)})

    return parse


def _names(
    values: Sequence[str], known: Sequence[str], spelling: Callable[[str], str]
) -> list[str]:
    by_spelling = {spelling(name): name for name in known}
    for item in _items(values):
        if spelling(item) not in by_spelling:
            choices = ", ".join(f"'{name}'" for name in known)
            raise click.BadParameter(f"{item!r} is not one of {choices}. Keep the single quotes.")
    return list(dict.fromkeys(by_spelling[spelling(item)] for item in _items(values)))


def _recognizers(_context: click.Context, _option: click.Parameter, values: Any) -> list[str]:
    names = _names(values, _RECOGNIZERS, lambda name: re.sub(r"[$\s_-]", "", name).lower())
    return names or list(_RECOGNIZERS)


def _joint_sets(_context: click.Context, _option: click.Parameter, values: Any) -> list[str]:
    from handspace.dataset.skeleton_set import ALL_JOINTS, JOINT_SETS

    known = [*JOINT_SETS, ALL_JOINTS]
    names = _names(values, known, lambda name: re.sub(r"^\d+\s*\(|[()\s]", "", name).lower())
    return names or list(JOINT_SETS)


def _list_option(name: str, callback: Callable[..., Any], text: str) -> Callable[..., Any]:
    return click.option(name, multiple=True, callback=callback, metavar="LIST", help=text)


@click.command()
@click.argument("dataset", type=click.Path(path_type=Path))
@_list_option("--recognizers", _recognizers, f"Of {', '.join(_RECOGNIZERS)}.  [default: all]")
@_list_option(
    "--joints",
    _joint_sets,
    "Of 1(P), 2(P+I), 2(T+I), 2(I+M), 3(P+I+M), 3(T+I+M), 5(AF), 6(P+AF) and all."
    "  [default: the first eight]",
)
@_list_option(
    "--templates", _numbers(1, 256), "A class.  [default: 1,2,4,8,16, as the data allows]"
)
@_list_option(
    "--points", _numbers(4, 256), "To resample to; handspace ignores it.  [default: 4,8,16,32]"
)
@_list_option(
    "--people", lambda _context, _option, values: _items(values), "Use only these people."
)
@click.option(
    "--protocol",
    type=click.Choice(["user-independent", "user-dependent"]),
    help="Templates from other people, or from the tested one."
    "  [default: user-independent, unless there is only one person]",
)
@click.option("--repetitions", type=click.IntRange(1, 10_000), default=100, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--draws", "draws_file", type=click.Path(path_type=Path), help="Run this file's trials."
)
@click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    help="Folder for CSV files, plots and the draws.",
)
@click.option("--force", is_flag=True, help="Replace earlier results in --out.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON line a condition.")
def command(
    dataset: Path,
    recognizers: list[str],
    joints: list[str],
    templates: list[int],
    points: list[int],
    people: list[str],
    protocol: str | None,
    repetitions: int,
    seed: int,
    draws_file: Path | None,
    out: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Compare template recognizers on a skeleton data set.

    DATASET is SHREC2019 or Jackknife-LM as a folder or zip, an .npz of skeletons, or a folder of
    taught gestures. A LIST is separated by commas.

    \b
      handspace compare shrec2019.zip --joints '2(T+I)' --points 32 --out results
      handspace compare training --recognizers '$P3+,Jackknife,handspace' --templates 1,2
    """
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    from handspace.dataset.skeletons import read_skeletons
    from handspace.evaluation.comparison import report
    from handspace.evaluation.comparison.draws import fixed_draws, seeded_draws
    from handspace.evaluation.comparison.taught import taught_set
    from handspace.evaluation.comparison.trials import Comparison, Condition
    from handspace.gestures.taught.library import is_taught

    if draws_file:
        _refuse_drawing_options()
    if out:
        report.prepare_folder(out, force)
    data = taught_set(dataset) if is_taught(dataset) else read_skeletons(dataset)
    if draws_file:
        draws = fixed_draws(draws_file, data, templates)
    else:
        user_dependent = protocol == "user-dependent" if protocol else None
        draws = seeded_draws(data, templates, repetitions, seed, user_dependent, people)

    comparison, results = Comparison(data, draws), []
    conditions = list(product(joints, draws, points or _POINTS, recognizers))
    if not as_json:
        click.echo(report.HEADING)
    with logging_redirect_tqdm():
        for joint_set, count, point_count, name in tqdm(conditions, unit="condition", disable=None):
            result = comparison.run(Condition(name, joint_set, count, point_count))
            results.append(result)
            with tqdm.external_write_mode():
                click.echo(
                    json.dumps(report.record(result)) if as_json else report.table_row(result)
                )
    if not as_json:
        click.echo(report.ranking_text(results))
    if out:
        report.write_folder(out, results, draws, data)
        _log.info("Wrote CSV files, plots and the draws to %s", out)


def _refuse_drawing_options() -> None:
    context = click.get_current_context()
    for name in ("people", "protocol", "repetitions", "seed"):
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--draws fixes the trials, so --{name} cannot apply; drop one.")
