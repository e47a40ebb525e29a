import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import psutil
import pytest

from handspace.dataset.writer import SequenceWriter
from handspace.errors import InputError, SetupError
from handspace.evaluation.dataset.jobs import Job, Settings, plan
from handspace.evaluation.dataset.run import evaluate_dataset
from handspace.evaluation.dataset.workers import run_locally, run_on_cluster
from handspace.evaluation.gesture_scores import summarise
from handspace.evaluation.gestures import checked_labels, score_source
from handspace.evaluation.trajectory import compare, read_truth
from handspace.pipeline.settings import Recognition
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import open_source
from handspace.sources.options import SourceOptions

ODD_NAME = "=1+1 <img src=x onerror=alert(1)> é"
SETTINGS = Settings(Recognition(), SourceOptions())
APP = Path(__file__).parents[2] / "app.py"


@pytest.fixture(scope="module")
def data_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "set"
    source = SimulatedSource.of(Wearer(2, "1,30"), size=(384, 216), fps=10)
    with SequenceWriter(folder / "one", source.info.camera, 10) as writer:
        for frame, truth in source.with_truth():
            writer.write(frame, truth.moment.label, truth.box)
    for name in (ODD_NAME, "broken", "trained"):
        shutil.copytree(folder / "one", folder / name)
    frame_list = folder / ODD_NAME / "associations.txt"
    frame_list.write_text("".join(frame_list.read_text().splitlines(True)[:20]))
    (folder / "broken" / "calibration.yaml").write_text("<b>nonsense")
    (folder / "test_handgesture.txt").write_text(f'one\n"{ODD_NAME}"\nbroken\nmissing\n', "utf-8")
    (folder / "train_handgesture.txt").write_text("trained\n")
    return folder


@pytest.fixture(scope="module")
def out(data_set, handspace):
    folder = data_set.parent / "report"
    result = handspace("evaluate", "dataset", data_set, "--out", folder, "--workers", 2, ok=False)
    assert "Scored 2 of 4" in result.stdout
    return folder


def read_report(folder):
    return json.loads((folder / "report.json").read_text())


def without_times(report):
    rows = [
        {key: value for key, value in row.items() if not key.startswith(("cpu_ms", "wall_s"))}
        for row in report["sequences"]
    ]
    return report | {"run": None, "speed": None, "sequences": rows}


def test_broken_and_missing_sequences_are_reported_and_cost_no_other(out):
    rows = {row["name"]: row for row in read_report(out)["sequences"]}
    assert set(rows) == {"one", ODD_NAME, "broken", "missing"}
    assert "calibration.yaml" in rows["broken"]["error"]
    assert "no such sequence" in rows["missing"]["error"]
    assert rows["one"]["ate_m"] < 0.05 and rows["one"]["detected_depth"] >= 1
    assert rows[ODD_NAME]["frames"] < rows["one"]["frames"]


def test_figures_are_those_of_the_single_commands(data_set, out):
    row = next(row for row in read_report(out)["sequences"] if row["name"] == "one")
    source = open_source(data_set / "one")
    for run in ("colour", "depth"):
        score = score_source(source, checked_labels(source), Recognition(), run == "depth")
        assert row[f"jaccard_{run}"] == summarise([score])["jaccard"] > 0
    estimate = read_truth(out / row["trajectory"])[0]
    assert compare(estimate, *read_truth(data_set / "one")).figures()["ate_m"] == row["ate_m"] > 0


def test_names_stay_text_and_the_page_stands_alone(out):
    with (out / "sequences.csv").open(newline="", encoding="utf-8") as file:
        assert f"'{ODD_NAME}" in [row["name"] for row in csv.DictReader(file)]
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((out / "report.html").read_text("utf-8"))
    assert ODD_NAME in texts
    assert not {"img", "script", "link"} & {tag for tag, _ in tags}
    assert all(found.get("href", "#").startswith("#") for _, found in tags)
    assert [tag for tag, _ in tags].count("polyline") == 4


def test_splits_are_honoured(data_set, tmp_path):
    def names(folder, split):
        return [(job.name, job.split) for job in plan(folder, split)[1]]

    assert names(data_set, "train") == [("trained", "train")]
    assert len(names(data_set, "all")) == 5
    with pytest.raises(InputError, match="holds no sequence"):
        plan(tmp_path, None)
    (tmp_path / "anna" / "no_frame_list" / "rgb").mkdir(parents=True)
    (tmp_path / "take.tgz").touch()
    assert names(tmp_path, None) == [("anna/no_frame_list", ""), ("take.tgz", "")]
    with pytest.raises(InputError, match="--split all"):
        plan(tmp_path, "test")
    with pytest.raises(InputError, match="is one sequence"):
        plan(data_set / "one", None)


def test_other_results_and_the_users_files_are_not_replaced(data_set, out, tmp_path):
    with pytest.raises(InputError, match="another depth_scale"):
        evaluate_dataset(data_set, out, Settings(Recognition(), SourceOptions(depth_scale=5)), 1)
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        evaluate_dataset(data_set, tmp_path, SETTINGS, 1)
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_run_that_scored_nothing_does_not_block_the_corrected_one(data_set, tmp_path):
    shutil.copytree(data_set / ODD_NAME, tmp_path / "set" / "take")
    (model := tmp_path / "wrong.onnx").write_text("no model")
    wrong = Settings(Recognition(model=model), SourceOptions())
    assert evaluate_dataset(tmp_path / "set", tmp_path / "out", wrong, 1)["failed"] == 1
    assert evaluate_dataset(tmp_path / "set", tmp_path / "out", SETTINGS, 1)["failed"] == 0


def test_a_changed_sequence_is_noticed(data_set, tmp_path):
    shutil.copytree(data_set / ODD_NAME, tmp_path / "take")
    before = plan(tmp_path, None)
    assert plan(tmp_path, None) == before
    next((tmp_path / "take" / "rgb").iterdir()).write_bytes(b"")
    assert plan(tmp_path, None)[1][0].state != before[1][0].state


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_a_killed_run_leaves_no_worker_and_resumes(data_set, out, tmp_path):
    command = [sys.executable, APP, "evaluate", "dataset", data_set, "--out", tmp_path]
    with subprocess.Popen([*command, "--workers", "1"], stderr=subprocess.DEVNULL) as run:
        (first,) = wait_for(lambda: list(tmp_path.glob("results/one-*")))
        children = psutil.Process(run.pid).children()
        run.kill()
    assert children and not (tmp_path / "report.json").exists()

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(is_gone, children)))
    written = first.stat().st_mtime_ns
    report = evaluate_dataset(data_set, tmp_path, SETTINGS, 1)
    assert report["run"]["resumed"] >= 1 and first.stat().st_mtime_ns == written
    assert without_times(report) == without_times(read_report(out))


class Fatal:
    """Unpickled in a worker, this kills it."""

    def __reduce__(self):
        return signal.raise_signal, (signal.SIGKILL,)


def test_a_job_that_kills_its_workers_costs_no_other():
    jobs = [Job(name, Fatal() if name == "b" else Path(), "", 0, "") for name in "abc"]
    notes = []
    results = {job.name: result for job, result in run_locally(jobs, vars, 2, notes.append)}
    assert [results[name].get("name") for name in "abc"] == ["a", None, "c"]
    assert "died" in results["b"]["error"]
    assert len(notes) == 1 and "died on b" in notes[0]


@pytest.fixture
def cluster(needs, tmp_path):
    """A real scheduler, and two worker processes, on loopback."""
    needs("cluster", "distributed")
    import distributed

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path / "dask"), memory_limit=0, silence_logs=50,
    ) as local:  # fmt: skip
        yield local


def test_a_cluster_that_loses_a_worker_gives_the_same_report(data_set, out, cluster, tmp_path):
    nanny = cluster.workers[0]
    command = [sys.executable, APP, "evaluate", "dataset", data_set, "--out", tmp_path / "out"]
    command += ["--scheduler", cluster.scheduler_address, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        wait_for(lambda: cluster.scheduler.workers[nanny.worker_address].processing)
        os.kill(nanny.pid, signal.SIGKILL)
        report = json.loads(run.communicate(timeout=300)[0])
    assert without_times(report) == without_times(read_report(out))
    assert len(report["run"]["notes"]) == 1 and "was lost" in report["run"]["notes"][0]


def test_an_address_that_is_none_is_refused(needs):
    needs("cluster", "distributed")
    with pytest.raises(SetupError, match="tcp://HOST:PORT"):
        next(run_on_cluster([], vars, "nonsense://", print))
