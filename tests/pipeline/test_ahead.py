import threading
import time
from contextlib import closing
from functools import partial
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspace.ahead import ahead, started_ahead


@given(st.lists(st.integers(0, 2), max_size=12), st.integers(1, 4))
def test_jobs_come_back_in_their_order_however_long_each_takes(delays_ms, threads):
    def job(place):
        time.sleep(delays_ms[place] / 1000)
        return place

    jobs = (partial(job, place) for place in range(len(delays_ms)))
    results = [started.result() for started in started_ahead(jobs, "test", threads)]
    assert results == list(range(len(delays_ms)))


def test_an_error_comes_after_the_items_before_it():
    def items():
        yield from (1, 2)
        raise OSError("gone")

    stream = ahead(items(), "test")
    assert list(islice(stream, 2)) == [1, 2]
    with pytest.raises(OSError, match="gone"):
        next(stream)


def test_stopping_early_leaves_no_thread_and_starts_little():
    before, started = threading.enumerate(), []
    jobs = (partial(started.append, number) for number in count())
    with closing(ahead(started_ahead(jobs, "inner", 2), "outer")) as stream:
        next(stream).result()
    assert len(started) < 10
    assert set(threading.enumerate()) <= set(before)
