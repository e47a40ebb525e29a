"""A comparison's results as records, text and CSV files."""

import json
from collections.abc import Sequence
from pathlib import Path

from handspace.dataset.skeleton_set import SkeletonSet
from handspace.evaluation.comparison.draws import Draws, draws_document
from handspace.evaluation.comparison.trials import Result, rank_recognizers, rank_settings
from handspace.evaluation.csv_files import write_csv
from handspace.files import refuse_overwrite, replacing

FILES = (
    "results.csv",
    "confusion.csv",
    "recognizer_ranking.csv",
    "setting_ranking.csv",
    "draws.json",
    "rates_and_times.png",
    "confusion.png",
)
_BEST_SETTINGS_SHOWN = 5
HEADING = (
    f"{'recognizer':<15} {'joints':<9} {'templates':>9} {'points':>6} {'rate %':>7}"
    f"  {'95% interval':<12} {'median ms':>9}"
)

Record = dict[str, str | int | float]


def record(result: Result) -> Record:
    low, high = result.interval
    return result.condition._asdict() | {
        "trials": result.trials,
        "rate": round(result.rate, 2),
        "rate_low": round(low, 2),
        "rate_high": round(high, 2),
        "median_ms": round(result.median_ms, 4),
        "mean_ms": round(result.mean_ms, 4),
        "unanswered": result.unanswered,
        "unusable_templates": result.unusable_templates,
    }


def table_row(result: Result) -> str:
    recognizer, joints, templates, points = result.condition
    interval = "{:.1f}-{:.1f}".format(*result.interval)
    return (
        f"{recognizer:<15} {joints:<9} {templates:>9} {points:>6} {result.rate:>7.1f}"
        f"  {interval:<12} {result.median_ms:>9.4f}"
    )


def ranking_text(results: Sequence[Result]) -> str:
    lines = ["", "Recognizers, by de Borda points:"]
    lines += [f"{points:>9.1f}  {name}" for name, points in rank_recognizers(results)]
    lines += ["", "Best settings, by de Borda points:"]
    for (joints, templates, count), points in rank_settings(results)[:_BEST_SETTINGS_SHOWN]:
        lines.append(
            f"{points:>9.1f}  --joints '{joints}' --templates {templates} --points {count}"
        )
    return "\n".join(lines)


def prepare_folder(folder: Path, force: bool) -> None:
    """Fails now, rather than after the whole comparison has run."""
    for name in FILES:
        refuse_overwrite(folder / name, force)
    folder.mkdir(parents=True, exist_ok=True)


def write_folder(folder: Path, results: Sequence[Result], draws: Draws, data: SkeletonSet) -> None:
    from handspace.evaluation.comparison.plots import write_plots  # Matplotlib loads slowly

    _write_tables(results, folder)
    with replacing(folder / "draws.json") as scratch:
        scratch.write_text(json.dumps(draws_document(draws, data)), encoding="utf-8")
    write_plots(results, folder)


def _write_tables(results: Sequence[Result], folder: Path) -> None:
    write_csv(folder / "results.csv", [record(result) for result in results])
    confusion: list[Record] = [
        result.condition._asdict() | {"truth": truth, "answer": answer or "", "trials": count}
        for result in results
        for (truth, answer), count in sorted(result.confusion.items(), key=str)
    ]
    write_csv(folder / "confusion.csv", confusion)
    write_csv(
        folder / "recognizer_ranking.csv",
        [{"recognizer": name, "borda": points} for name, points in rank_recognizers(results)],
    )
    write_csv(
        folder / "setting_ranking.csv",
        [
            {"joints": joints, "templates": templates, "points": count, "borda": points}
            for (joints, templates, count), points in rank_settings(results)
        ],
    )
