from contextlib import contextmanager
from itertools import count, islice, takewhile
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrs
from lrs._engine import threads
from lrs.reduction import discernibility, exact
from lrs.support import progress as _progress
from tests import plain

kinds = st.sampled_from(plain.KINDS)
# Entries are learnt as usual; one at a time, as on a large table; and as when the family is full.
LISTINGS = [{"_KEPT": 256}, {"_NEAR": 40, "_KEPT": 1}, {"_FULL": 0}]


@contextmanager
def listing(way):
    with mock.patch.multiple(discernibility, **LISTINGS[way]):
        yield


def random_frame(seed, rows, columns, values, classes=2):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.integers(0, values, (rows, columns))).add_prefix("a")
    return frame.assign(d=random.integers(0, classes, rows))


def parity(rows, columns, hidden, values=2):
    frame = random_frame(0, rows, columns, values)
    return frame.assign(d=frame[list(hidden)].sum(axis=1) % 2)


def caim(name):
    raw = lrs.load_dataset(name)
    return raw.discretize("caim", columns=raw.attributes)


def check_both(table, preserve, reducts):
    """``reducts`` come from brute force: by size, then in column order."""
    greedy = lrs.reduct(table, preserve).attributes
    for way in range(len(LISTINGS)):
        with listing(way):
            assert sorted(lrs.all_reducts(table, preserve)) == sorted(reducts)
            found = lrs.minimum_reduct(table, preserve)
        assert found.attributes == (greedy if len(greedy) == len(reducts[0]) else reducts[0])
        assert found.optimal and found.lower_bound == len(reducts[0])


@given(plain.frames(), kinds)
def test_awkward_tables_equal_brute_force(frame, kind):
    check_both(lrs.DecisionTable(frame), kind, plain.reducts(frame, kind))


def test_tables_with_many_reducts_equal_brute_force():
    beaten = 0
    for seed in range(24):
        frame, kind = random_frame(seed, 16, 8, 2 + seed % 3, 2 + seed % 2), plain.KINDS[seed % 4]
        table, reducts = lrs.DecisionTable(frame), plain.reducts(frame, kind)
        check_both(table, kind, reducts)
        beaten += len(lrs.reduct(table, kind).attributes) > len(reducts[0])
    assert beaten >= 2


@given(plain.frames(), st.integers(0, 6), st.integers(0, 6), st.data())
def test_regions_equal_brute_force(frame, one, other, data):
    table, (beta, alpha) = lrs.DecisionTable(frame), sorted([one / 6, other / 6])
    used = table.attributes[data.draw(st.integers(0, 1)) :]
    whole = lrs.regions(table, frame["d"] == 0, alpha, beta, used)

    def keeps(some):
        return np.array_equal(
            lrs.regions(table, whole.concept, alpha, beta, some).region, whole.region
        )

    check_both(table, whole, plain.minimal_sets(used, keeps))


@given(plain.frames(), kinds, st.data())
def test_weights_stand_for_rows_and_unlabelled_rows_are_left_out(frame, kind, data):
    weights = [1] + [data.draw(st.integers(0, 3)) for _ in range(len(frame) - 1)]
    blank = frame.assign(d=np.nan, w=2)
    table = lrs.DecisionTable(pd.concat([blank, frame.assign(w=weights)]), "d", weights="w")
    check_both(table, kind, plain.reducts(frame.loc[frame.index.repeat(weights)], kind))
    assert f"no decision: {2 * len(frame)}>" in repr(lrs.minimum_reduct(table, kind))


@pytest.mark.parametrize(("name", "size"), [("wine", 5), ("sonar", 9), ("satimage", 30)])
def test_real_tables(name, size):
    table = caim(name)
    found = lrs.minimum_reduct(table)
    assert found.optimal and len(found.attributes) == size
    first = list(islice(lrs.all_reducts(table), 12))
    assert len(set(first)) == 12
    assert all(lrs.is_reduct(table, some) for some in [found.attributes, *first])


@pytest.mark.parametrize(
    ("rows", "columns", "values", "hidden"),
    [(300, 200, 2, ("a3", "a64", "a199")), (40_000, 24, 6, ("a1", "a4", "a22", "a23"))],
)
def test_finds_the_parity_that_greedy_misses(rows, columns, values, hidden):
    table = lrs.DecisionTable(parity(rows, columns, hidden, values))
    assert len(lrs.reduct(table).attributes) > len(hidden)
    assert lrs.minimum_reduct(table).attributes == hidden


def test_a_wide_table_gives_its_first_reducts_without_listing_all():
    table = lrs.DecisionTable(random_frame(0, 3000, 100, 2))
    found = set(islice(lrs.all_reducts(table), 50))
    assert len(found) == 50
    assert all(lrs.is_reduct(table, some) for some in found)


def test_a_wide_and_sparse_table_gives_reducts_from_the_start(monkeypatch):
    random, steps = np.random.default_rng(0), count()
    frame = pd.DataFrame(random.random((1000, 300)) < 0.05).assign(d=random.integers(0, 2, 1000))
    search = discernibility.Family.search
    monkeypatch.setattr(  # so that a stalled search ends, and gives too few
        discernibility.Family,
        "search",
        lambda family: takewhile(lambda _: next(steps) < 500, search(family)),
    )
    table = lrs.DecisionTable(frame)
    found = set(islice(lrs.all_reducts(table), 10))
    assert len(found) == 10
    assert all(lrs.is_reduct(table, some) for some in found)


def test_a_candidate_with_more_conflicts_than_can_be_listed():
    frame = random_frame(0, 3000, 3, 2).assign(key=range(3000))
    assert list(lrs.all_reducts(lrs.DecisionTable(frame, "d"))) == [("key",)]


def test_row_order_and_threads_change_nothing(monkeypatch):
    frame = random_frame(0, 1000, 18, 3)  # with hundreds of smallest reducts
    expected = lrs.minimum_reduct(lrs.DecisionTable(frame))
    assert len(expected.attributes) < len(lrs.reduct(lrs.DecisionTable(frame)).attributes)
    monkeypatch.setattr(threads, "GRAIN", 100)
    for cores in (1, 2, 3):
        monkeypatch.setattr(threads, "THREADS", cores)
        shuffled = frame.sample(frac=1, random_state=cores)
        assert lrs.minimum_reduct(lrs.DecisionTable(shuffled)) == expected


@pytest.mark.parametrize("way", [0, 1])
def test_whenever_time_runs_out_the_result_is_true(monkeypatch, way):
    table = lrs.DecisionTable(parity(40, 12, ["a2", "a7", "a9"]))
    monkeypatch.setattr(exact, "monotonic", count().__next__)  # a second for each step
    with listing(way):
        stopped = [lrs.minimum_reduct(table, time_limit=limit) for limit in [*range(40), None]]
    for found in stopped:
        assert lrs.is_reduct(table, found.attributes)
        assert found.lower_bound <= 3
        assert found.optimal == (found.lower_bound == len(found.attributes) == 3)
    assert stopped[0].attributes == lrs.reduct(table).attributes and not stopped[0].optimal
    assert f"the smallest has 1 to {len(stopped[0].attributes)} attributes" in repr(stopped[0])
    assert repr(stopped[-1]) == "<Smallest reduct: 'a2', 'a7', 'a9'>"


@pytest.mark.parametrize(
    ("limit", "error"),
    [(-1, ValueError), (float("nan"), ValueError), ("60", TypeError), (True, TypeError)],
)
def test_bad_time_limit(limit, error):
    with pytest.raises(error, match="time_limit is a number of seconds"):
        lrs.minimum_reduct(caim("wine"), time_limit=limit)


@pytest.mark.parametrize("search", [lrs.minimum_reduct, lrs.all_reducts])
def test_bad_arguments_are_refused_at_the_call(search):
    with pytest.raises(TypeError, match="DecisionTable"):
        search(random_frame(0, 5, 2, 2))
    with pytest.raises(ValueError, match="kind to preserve"):
        search(caim("wine"), "positive")
    with pytest.raises(ValueError, match="discretize"):
        search(lrs.load_dataset("wine"))


def test_progress_is_shown(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "DELAY", 0)
    monkeypatch.setattr(_progress, "_watched", lambda: True)
    lrs.minimum_reduct(caim("wine"))
    assert "minimum_reduct" in capsys.readouterr().err
    list(lrs.all_reducts(caim("wine")))
    assert "all_reducts" in capsys.readouterr().err
