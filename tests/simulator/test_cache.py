from dataclasses import astuple, replace

import numpy as np
import pytest

from handspace.simulator.cache import cached_arrays
from handspace.simulator.source import Setting


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDSPACE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def fetched(value, inputs=""):
    return cached_arrays("thing", lambda: {"value": np.array(value)}, inputs)["value"]


def test_a_build_is_kept_until_its_inputs_change():
    assert [fetched(1), fetched(2), fetched(3, "other"), fetched(4, "other")] == [1, 1, 3, 3]


@pytest.mark.parametrize("kept_bytes", [0, 3, 300])
def test_a_damaged_file_is_made_anew(cache, kept_bytes):
    fetched(1)
    (path,) = cache.rglob("*.npz")
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert [fetched(2), fetched(3)] == [2, 2]


def test_a_cache_that_cannot_be_written_is_no_error(cache):
    cache.touch()
    assert [fetched(1), fetched(2)] == [1, 2]


def test_a_room_from_the_cache_is_the_one_that_was_built():
    setting = replace(Setting.sample(1, traffic=False), caches_room=True)
    built, loaded = setting.room, replace(setting).room
    np.testing.assert_equal(astuple(loaded), astuple(built))
    assert replace(setting, seed=2).room.atlas.shape != built.atlas.shape
