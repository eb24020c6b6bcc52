import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import lrs
from lrs._engine import threads


@pytest.fixture(autouse=True)
def threads_for_small_work(monkeypatch):
    monkeypatch.setattr(threads, "GRAIN", 100)
    monkeypatch.setattr(threads, "THREADS", 3)


def answers(seed):
    table = lrs.DecisionTable(pd.DataFrame(np.random.default_rng(seed).integers(0, 3, (3000, 12))))
    return lrs.regions(table, 1).sizes, lrs.reduct(table)


def test_calls_from_many_threads_agree_with_calls_from_one():
    expected = [answers(seed) for seed in range(16)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(answers, range(16))) == expected


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_child_works_after_the_parent_used_its_threads():
    expected = answers(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(answers, [0]).get(timeout=60) == expected


def test_an_error_in_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.each(lambda n: 1 / n, range(-50, 50), work=10**9)
