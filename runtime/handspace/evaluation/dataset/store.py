"""The folder of a data set's evaluation. Each result is kept as it arrives, so a run can resume."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from handspace.dataset.documents import read_document
from handspace.errors import InputError
from handspace.evaluation.dataset.jobs import Job
from handspace.files import refuse_overwrite, replacing

VERSION = 1
JSON, PAGE = "report.json", "report.html"
CSV, CLASSES_CSV = "sequences.csv", "classes.csv"
STAGES = ("tracking", "hands", "gestures")
"""Those whose CPU time a result gives."""
_MARKER = "evaluation.json"


class Store:
    def __init__(self, folder: Path, data_set: Path, stamp: dict[str, Any], force: bool) -> None:
        """With `force`, what an earlier evaluation left is replaced instead of being resumed."""
        self.folder = folder
        if folder.exists() and not folder.is_dir():
            raise InputError(folder, "is a file; name a folder for the report")
        self._run = {"version": VERSION, "data_set": str(data_set.resolve()), **stamp}
        self._ignores_earlier = force
        marker = folder / _MARKER
        if not marker.exists():
            for name in (JSON, PAGE, CSV, CLASSES_CSV):
                refuse_overwrite(folder / name, force)
        elif not force and self._holds_a_score():
            self._refuse_other_settings(read_document(marker, json.loads, "JSON"))
        _write(marker, json.dumps(self._run, indent=2))

    def _holds_a_score(self) -> bool:
        """A run in which everything failed, as with a wrong model, left nothing to lose."""
        return any(b'"frames":' in path.read_bytes() for path in self.folder.glob("results/*.json"))

    def _refuse_other_settings(self, earlier: Any) -> None:
        if earlier != self._run:
            known = earlier if isinstance(earlier, dict) else {}
            changed = [key for key, value in self._run.items() if known.get(key) != value]
            raise InputError(
                self.folder,
                f"holds results with another {' and '.join(changed) or 'version'}; choose"
                " another --out, or add --force to start afresh",
            )

    def is_done(self, job: Job) -> bool:
        """A sequence that failed, or has changed since, is evaluated again."""
        if self._ignores_earlier:
            return False
        try:
            result = self.read(job)
            is_current = result["run"] == self._run and result["state"] == job.state
            return is_current and "frames" in result
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def add(self, job: Job, result: dict[str, Any]) -> None:
        if tracking := result.get("tracking"):
            _write(self.folder / self.trajectory_name(job), tracking.pop("tum"))
        _write(self._path(job), json.dumps({"run": self._run, "state": job.state} | result))

    def read(self, job: Job) -> dict[str, Any]:
        return json.loads(self._path(job).read_bytes())

    def trajectory_name(self, job: Job) -> str:
        return f"trajectories/{_file_stem(job)}.txt"

    def _path(self, job: Job) -> Path:
        return self.folder / "results" / f"{_file_stem(job)}.json"


def _file_stem(job: Job) -> str:
    """Readable, allowed on every system, and never shared by two sequences."""
    digest = hashlib.sha256(ascii(job.name).encode()).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', job.name)[:60]}-{digest}"


def _write(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
