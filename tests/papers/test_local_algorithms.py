"""The methods and `lrs.regions` against the definitions, and the counts against plain loops."""

from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrs
from lrs._engine import pairwise
from lrs.papers import (
    algorithm_1,
    algorithm_2,
    clrs,
    dllrs,
    example_1,
    fadllrs,
    global_method,
)
from tests.plain import frames

PAIRWISE = [global_method, clrs, dllrs, algorithm_1, algorithm_2, fadllrs]
PAIRWISE += [partial(algorithm_2, stop="match"), partial(fadllrs, stop="match")]
METHODS = [lrs.regions, *PAIRWISE]
SHARES = sorted({Fraction(k, n) for n in range(1, 6) for k in range(n + 1)})


def universe(table):
    """Each row's name with its values, where a missing value is None."""
    frame = table.to_frame()[list(table.attributes)].astype(object)
    return {name: tuple(row) for name, *row in frame.where(frame.notna(), None).itertuples()}


def partition(U, X, alpha, beta):
    """Definition 4, with a tie at alpha = beta accepted."""
    alpha, beta = Fraction(str(alpha)), Fraction(str(beta))
    granule = {x: {y for y in U if U[y] == U[x]} for x in X}
    share = {x: Fraction(len(granule[x] & X), len(granule[x])) for x in X}
    lower = {x for x in X if share[x] >= alpha}
    upper = {y for x in X if x in lower or share[x] > beta for y in granule[x]}
    return lower, upper - lower, U.keys() - upper


@st.composite
def cases(draw):
    """A table, a concept, and thresholds that small granules hit exactly."""
    frame = draw(frames(max_columns=3))
    mask = draw(st.lists(st.booleans(), min_size=len(frame), max_size=len(frame)))
    alpha = draw(st.sampled_from(SHARES))
    beta = draw(st.just(alpha) | st.sampled_from([s for s in SHARES if s <= alpha]))
    return frame, np.array(mask), alpha, beta


def as_sets(found):
    return tuple(set(found.index[r]) for r in (found.positive, found.boundary, found.negative))


def assert_all_agree(table, mask, alpha, beta):
    expected = partition(universe(table), set(table.raw.index[mask]), alpha, beta)
    for method in METHODS:
        assert as_sets(method(table, mask, float(alpha), float(beta))) == expected, method


@settings(max_examples=200)
@given(cases())
def test_every_method_gives_the_partition(case):
    frame, *rest = case
    assert_all_agree(lrs.DecisionTable(frame), *rest)


def test_up_to_three_rows_in_two_granules_at_every_pair_of_thresholds():
    shares = [share for share in SHARES if share.denominator <= 3]
    kinds = list(product(range(2), [False, True]))
    for rows in (rows for n in (1, 2, 3) for rows in combinations_with_replacement(kinds, n)):
        frame = pd.DataFrame(rows, columns=["a", "d"])
        for beta, alpha in combinations_with_replacement(shares, 2):
            assert_all_agree(lrs.DecisionTable(frame), frame["d"].to_numpy(), alpha, beta)


@given(cases(), st.data())
def test_a_weighted_table_gives_the_regions_of_its_expanded_form(case, data):
    frame, mask, alpha, beta = case
    weights = data.draw(st.lists(st.integers(0, 4), min_size=len(frame), max_size=len(frame)))
    table = lrs.DecisionTable(frame.assign(n=weights), "d", weights="n")
    origin = np.repeat(frame.index, weights)
    U = universe(lrs.DecisionTable(frame.loc[origin].reset_index(drop=True)))
    expected = partition(U, set(np.flatnonzero(mask[origin])), alpha, beta)
    engine = lrs.regions(table, mask, alpha, beta)
    counted = set(origin)
    assert [rows & counted for rows in as_sets(engine)] == [set(origin[list(r)]) for r in expected]
    for method in PAIRWISE:
        found = method(table, mask, alpha, beta)
        assert (as_sets(found), found.sizes) == (as_sets(engine), engine.sizes), method


def test_huge_weights_are_compared_exactly():
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "d": [1, 0, 1, 0], "n": [4e14, 1e14, 4e14, 1e14 + 1]})
    table = lrs.DecisionTable(frame, "d", weights="n")
    for method in METHODS:
        assert as_sets(method(table, 1, 0.8, 0.2)) == ({0}, {1, 2, 3}, set())


@pytest.mark.parametrize("values", [2, 300])
def test_hundreds_of_columns_where_rows_differ_in_one(values):
    random = np.random.default_rng(0)
    kinds = np.tile(random.integers(values, size=400), (5, 1))
    kinds[[1, 2, 3, 4], [0, 64, 257, 399]] = values
    kinds = np.vstack([kinds, np.zeros(400, int)])
    frame = pd.DataFrame(np.where(kinds == 1, np.nan, kinds)[random.integers(6, size=200)])
    table = lrs.DecisionTable(frame.assign(d=random.integers(2, size=200)))
    assert len(set(universe(table).values())) == 6
    assert_all_agree(table, table.mask(1), 0.55, 0.45)


@pytest.mark.parametrize("frame", [{"a": [], "d": []}, {"d": [0, 1, 1, 1]}])
def test_no_rows_and_no_attributes(frame):
    table = lrs.DecisionTable(pd.DataFrame(frame))
    assert_all_agree(table, table.raw["d"].to_numpy() == 1, 0.75, 0.25)


def scan_cost(x, others, must_stop, test_always=True):
    equals = 0
    for spent, y in enumerate(others, 1):
        equals += x == y
        if (test_always or x == y) and must_stop(equals):
            return spent
    return len(others)


@settings(max_examples=200)
@given(cases())
def test_the_counts_are_those_of_the_papers_prose(case):
    frame, mask, alpha, beta = case
    table = lrs.DecisionTable(frame)
    U = list(universe(table).values())
    X, Xc = ([x for x, m in zip(U, mask, strict=True) if m == side] for side in (True, False))

    def first(x):
        def negative(outside):
            share = Fraction(X.count(x), X.count(x) + outside)
            return share <= beta and share < alpha

        return len(X) + scan_cost(x, Xc, negative)

    def second(x, always=True):
        return len(Xc) + scan_cost(x, X, lambda n: n * (1 - alpha) >= Xc.count(x) * alpha, always)

    known, matched = [], 0
    for place, x in enumerate(X + Xc):
        matched += scan_cost(x, known, bool)
        known += [x] * (place < len(X) and x not in known)
    one, two, late = sum(map(first, X)), sum(map(second, X)), sum(second(x, False) for x in X)
    small = len(X) <= len(Xc)
    expected = [len(U) ** 2, len(X) * len(U), matched, one, two, one if small else two]
    expected += [late, one if small else late]
    assert [method(table, mask, alpha, beta).comparisons for method in PAIRWISE] == expected


def test_example_1():
    found = fadllrs(example_1(), 1, 0.7, 0.3)
    assert as_sets(found)[:2] == (set(), {"x2", "x3", "x7"})
    assert (found.comparisons, clrs(example_1(), 1, 0.7, 0.3).comparisons) == (30, 36)


def test_working_in_chunks_changes_nothing(monkeypatch):
    table = lrs.load_dataset("blood_transfusion")
    whole = [method(table, 0) for method in PAIRWISE]
    monkeypatch.setattr(pairwise, "_WORDS_A_CALL", 2_500)
    for method, expected in zip(PAIRWISE, whole, strict=True):
        found = method(table, 0)
        assert (as_sets(found), found.comparisons) == (as_sets(expected), expected.comparisons)


@pytest.mark.parametrize("method", PAIRWISE)
def test_bad_input_is_named(method):
    with pytest.raises(ValueError, match="beta <= alpha"):
        method(example_1(), 1, 0.3, 0.7)
    with pytest.raises(ValueError, match="the classes are 1, 2"):
        method(example_1(), 3)
    with pytest.raises(ValueError, match="discretize"):
        method(lrs.load_dataset("wine"), 1)
    with pytest.raises(TypeError, match="DecisionTable"):
        method(example_1().to_frame(), 1)


@pytest.mark.parametrize("method", [algorithm_2, fadllrs])
def test_an_unknown_stop_rule_is_refused(method):
    with pytest.raises(ValueError, match="'comparison', 'match'"):
        method(example_1(), 1, stop="never")
