"""A data set's report as JSON, CSV and one HTML page. Results are read back one at a time."""

import json
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from handspace.evaluation.csv_files import write_csv
from handspace.evaluation.dataset import store as dataset_store
from handspace.evaluation.dataset.jobs import Job
from handspace.evaluation.dataset.page import write_page
from handspace.evaluation.dataset.store import STAGES, Store
from handspace.evaluation.gesture_report import RUNS
from handspace.evaluation.gesture_scores import Outcome, SequenceScore, summarise
from handspace.files import replacing

_TRACKING = ("ate_m", "max_error_m", "drift_m", "drift_deg", "coverage")
_SCORES = ("jaccard", "gestures", "detected", "false_commands")
Row = dict[str, Any]


def write_report(store: Store, jobs: Sequence[Job], heading: Row) -> Row:
    rows: list[Row] = []
    scores: dict[str, list[SequenceScore]] = {run: [] for run in RUNS}
    for job in jobs:
        result = store.read(job)
        own = {run: _score(found) for run, found in result.get("gestures", {}).items()}
        for run, score in own.items():
            scores[run].append(score)
        trajectory = store.trajectory_name(job) if result.get("tracking") else None
        rows.append(_row(job, result, own) | {"trajectory": trajectory})
    good = [row for row in rows if row["error"] is None]
    report = {
        "version": dataset_store.VERSION,
        **heading,
        "failed": len(rows) - len(good),
        "tracking": _tracking([row for row in good if row["trajectory"]]),
        "gestures": {run: summarise(each) for run, each in scores.items() if each},
        "speed": _speed(good),
        "sequences": rows,
    }
    with replacing(store.folder / dataset_store.JSON) as scratch:
        scratch.write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    write_csv(store.folder / dataset_store.CSV, rows)
    write_csv(store.folder / dataset_store.CLASSES_CSV, list(_class_rows(report["gestures"])))
    details = (store.read(job) for job in jobs)
    write_page(store.folder / dataset_store.PAGE, report, zip(rows, details, strict=True))
    return report


def _score(found: Row) -> SequenceScore:
    outcomes = tuple(Outcome(**outcome) for outcome in found["outcomes"])
    return SequenceScore(outcomes, found["jaccard"], found["idle_s"], found["idle_commands"])


def _row(job: Job, result: Row, scores: dict[str, SequenceScore]) -> Row:
    row: Row = {"name": job.name, "split": job.split}
    row |= {key: result.get(key) for key in ("error", "frames", "skipped", "label_origin")}
    figures = (result.get("tracking") or {}).get("figures", {})
    row |= {key: figures.get(key) for key in _TRACKING}
    for run in RUNS:
        summary = summarise([scores[run]]) if run in scores else {}
        row |= {f"{key}_{run}": summary.get(key) for key in _SCORES}
    speed = result.get("speed", {})
    row |= {f"cpu_ms_{stage}": speed.get("cpu_ms", {}).get(stage) for stage in STAGES}
    return row | {key: speed.get(key) for key in ("wall_s", "device")}


def _tracking(rows: Sequence[Row]) -> Row:
    def over(key: str, average: Any = statistics.fmean) -> float | None:
        values = [row[key] for row in rows if row[key] is not None]
        return average(values) if values else None

    return {
        "sequences": len(rows),
        "without_ate": sum(row["ate_m"] is None for row in rows),
        "mean_ate_m": over("ate_m"),
        "median_ate_m": over("ate_m", statistics.median),
        "worst_ate_m": over("ate_m", max),
        "mean_drift_deg": over("drift_deg"),
        "mean_coverage": over("coverage"),
    }


def _speed(rows: Sequence[Row]) -> Row:
    frames, wall_s = sum(row["frames"] for row in rows), sum(row["wall_s"] for row in rows)
    cpu_ms = {
        stage: round(sum(row[f"cpu_ms_{stage}"] * row["frames"] for row in rows) / frames, 3)
        for stage in (STAGES if frames else ())
    }
    worker_fps = round(frames / wall_s, 2) if wall_s else None
    return {"frames": frames, "cpu_ms": cpu_ms, "worker_fps": worker_fps}


def _class_rows(summaries: dict[str, Row]) -> Iterator[Row]:
    for run, summary in summaries.items():
        for row in summary["classes"]:
            counts = {key: value for key, value in row.items() if key != "delay_ms"}
            yield {"run": run, **counts} | {f"delay_ms_{k}": v for k, v in row["delay_ms"].items()}
