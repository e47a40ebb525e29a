import os
import subprocess
import sys
import zipfile

import pytest

from handspace.errors import InputError, SetupError
from handspace.gestures.classifier import SHIPPED_MODEL
from handspace.hands import weights
from handspace.hands.networks import HandNetworks
from handspace.inference import device_of, open_session


@pytest.fixture
def task(monkeypatch, tmp_path):
    """The networks as an offline user has them, and an empty cache."""
    weights.ensure_cached()
    path = weights.task_path()
    monkeypatch.setenv("HANDSPACE_CACHE", str(tmp_path / "cache"))
    return path


@pytest.mark.parametrize("unpacked", [False, True])
def test_offline_users_point_at_a_file_or_a_folder(task, unpacked, monkeypatch, tmp_path):
    with zipfile.ZipFile(task) as archive:
        archive.extractall(tmp_path / "networks")
    monkeypatch.setenv(weights.SOURCE_VARIABLE, str(tmp_path / "networks" if unpacked else task))
    weights.ensure_cached()
    for network in weights.NETWORKS:
        path = weights.onnx_path(network)
        assert path.read_bytes() == (task.parent / path.name).read_bytes()


def test_two_first_runs_at_once_leave_a_whole_cache(task):
    program = "from handspace.hands.networks import HandNetworks; HandNetworks('cpu')"
    environment = os.environ | {weights.SOURCE_VARIABLE: str(task)}
    runs = [subprocess.Popen([sys.executable, "-c", program], env=environment) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert weights.task_path().read_bytes().count(b"TFL3") == 2


def test_no_network_on_first_use_names_the_remedy(task, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(SetupError, match=weights.SOURCE_VARIABLE):
        weights.ensure_cached()
    assert not weights.is_cached()


def test_a_wheel_that_is_not_googles_is_refused(task, monkeypatch, tmp_path):
    name = "mediapipe-0.10.21"
    with zipfile.ZipFile(tmp_path / f"{name}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr(
            f"{name}.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n",
        )
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(SetupError, match="checksum"):
        weights.ensure_cached()


def test_a_cut_file_of_networks_is_refused(task, monkeypatch, tmp_path):
    (cut := tmp_path / "cut.task").write_bytes(task.read_bytes()[:100_000])
    monkeypatch.setenv(weights.SOURCE_VARIABLE, str(cut))
    with pytest.raises(InputError, match=r"cut\.task"):
        weights.ensure_cached()


def test_a_damaged_cache_says_how_to_mend_it(task, monkeypatch):
    monkeypatch.setenv(weights.SOURCE_VARIABLE, str(task))
    weights.ensure_cached()
    weights.onnx_path(weights.PALM).write_bytes(b"rubbish")
    with pytest.raises(InputError, match="delete it"):
        HandNetworks("cpu")


def test_cuda_is_claimed_only_where_it_really_loads():
    if device_of(open_session(SHIPPED_MODEL, "auto")) == "cuda":
        assert open_session(SHIPPED_MODEL, "cuda").get_providers()[0] == "CUDAExecutionProvider"
    else:
        with pytest.raises(SetupError, match="--device cpu"):
            open_session(SHIPPED_MODEL, "cuda")


def test_two_onnx_runtimes_are_named_as_the_cause(tmp_path, monkeypatch):
    if device_of(open_session(SHIPPED_MODEL, "auto")) == "cuda":
        pytest.skip("CUDA loads here")
    for name in ("onnxruntime", "onnxruntime-gpu"):
        (folder := tmp_path / f"{name.replace('-', '_')}-1.0.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (folder / "top_level.txt").write_text("onnxruntime\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(SetupError, match="uninstall both"):
        open_session(SHIPPED_MODEL, "cuda")
