import numpy as np
import pandas as pd
import pytest

import lrs
from lrs._engine import granules, threads


def by_pandas(frame, attributes):
    """The regions of d == 1 at (7/10, 3/10), from a group-by."""
    weights = frame["n"] if "n" in frame else pd.Series(1, frame.index)
    counts = pd.DataFrame({"inside": weights * (frame["d"] == 1), "size": weights})
    inside, size = (
        counts.groupby([frame[a] for a in attributes], dropna=False).transform("sum").T.values
    )
    positive = (10 * inside >= 7 * size) & (inside > 0) & (frame["d"] == 1)
    return np.where(positive, 2, 10 * inside > 3 * size)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(("columns", "values"), [(3, 4), (2, 90), (30, 5), (4, 2**40), (300, 2)])
@pytest.mark.parametrize("weighted", [False, True])
def test_regions_equal_a_group_by(monkeypatch, count, columns, values, weighted):
    monkeypatch.setattr(threads, "GRAIN", 100)
    monkeypatch.setattr(threads, "THREADS", count)
    random = np.random.default_rng(columns)
    frame = pd.DataFrame(random.integers(0, values, (900, columns))[random.integers(0, 900, 3000)])
    frame = frame.assign(d=random.integers(0, 2, 3000))
    frame = frame.assign(n=random.integers(0, 4, 3000)) if weighted else frame
    table = lrs.DecisionTable(frame, "d", "n" if weighted else None)
    for attributes in (range(columns), range(0, columns, 2), [1]):
        found = lrs.regions(table, 1, attributes=attributes)
        assert found.region.tolist() == by_pandas(frame, attributes).tolist()


def test_colliding_hashes_merge_no_rows():
    # The second word cancels the hash of the first, so that all rows hash alike.
    keys = np.arange(300, dtype=np.uint64) % 50
    hashed = (keys ^ keys >> 32) * granules._ODD
    hashed ^= hashed >> 29
    first = granules.first_equal(np.array([keys, -hashed]), np.full(2, 2**64 - 1, np.uint64))
    assert first.tolist() == keys.tolist()


@pytest.mark.parametrize("distinct", [10, 5_000, 30_000, 10**9])
def test_the_hash_table_grows_to_any_number_of_granules(distinct):
    keys = np.random.default_rng(0).integers(0, distinct, 200_000).astype(np.uint64) * 999_983
    keys[:60_000] = keys[0]  # a start that makes the table look simpler than it is
    _, leaders, granule = np.unique(keys, return_index=True, return_inverse=True)
    first = granules.first_equal(keys[None], np.full(1, 2**64 - 1, np.uint64))
    assert np.array_equal(first, leaders[granule])


def test_each_of_five_thousand_columns_tells_rows_apart():
    frame = pd.DataFrame(np.eye(5001, 5000, dtype=np.int8)).assign(d=np.arange(5001) % 2)
    assert lrs.regions(lrs.DecisionTable(frame), 1, 1, 0).sizes["boundary"] == 0


@pytest.fixture
def table():
    frame = pd.DataFrame({"a": [0] * 5 + [1], "d": ["y"] * 4 + ["n", None]}, index=list("uvwxyz"))
    return lrs.DecisionTable(frame)


def test_four_in_five_reaches_an_alpha_of_four_fifths(table):
    found = lrs.regions(table, "y", 0.8, 1 - 0.8)
    assert found.to_frame()["region"].to_dict() == dict.fromkeys("uvwx", "positive") | {
        "y": "boundary",
        "z": "negative",
    }
    assert (found.lower.sum(), found.upper.sum()) == (4, 5)
    assert lrs.regions(table, "n", 0.8, 1 - 0.8).negative.all()


def test_masks_are_taken_as_given(table):
    mask = np.arange(6) == 5
    assert lrs.regions(table, mask).positive.tolist() == mask.tolist()
    assert mask.flags.writeable
    assert lrs.regions(table, [False] * 6, 0, 0).negative.all()
    assert lrs.regions(table, pd.Series(True, list("uvwxyz")), attributes=[]).positive.all()


@pytest.mark.parametrize(
    ("concept", "cause"),
    [
        ("Y", "the classes are 'n', 'y'"),
        (None, "not a class"),
        (pd.Series([True] * 6), "index"),
        ([True], "6 rows"),
        ([0, 1, 0, 1, 0, 1], "True and False"),
    ],
)
def test_bad_concepts_are_named(table, concept, cause):
    with pytest.raises(ValueError, match=cause):
        lrs.regions(table, concept)
