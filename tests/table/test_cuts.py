from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrs
from lrs.table.columns import bins_of
from lrs.table.cuts import caim, equal_frequency

numbers = st.lists(st.one_of(st.integers(0, 6).map(float), st.floats()), max_size=40).map(np.array)


def plain_caim(rows):
    """CAIM word for word, in fractions."""

    def value(cuts):
        bins = [Counter(k for x, k in rows if a < x <= b) for a, b in pairwise([-1, *cuts, 99])]
        return sum(Fraction(max(c.values()) ** 2, c.total()) for c in bins) / len(bins)

    cuts, classes = [], len({k for _, k in rows})
    candidates = [(a + b) / 2 for a, b in pairwise(sorted({x for x, _ in rows}))]
    while options := [sorted([*cuts, c]) for c in candidates if c not in cuts]:
        best = max(options, key=value)
        if value(best) <= value(cuts) and len(cuts) + 1 >= classes:
            break
        cuts = best
    return tuple(cuts)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3), st.integers(1, 3)), min_size=1))
def test_caim_equals_its_definition_with_and_without_weights(rows):
    values, labels, weights = np.array(rows).T
    expected = plain_caim([(x, k) for x, k, n in rows for _ in range(n)])
    assert caim(values * 1.0, labels, weights) == expected
    assert caim(values.repeat(weights)[::-1] * 1.0, labels.repeat(weights)[::-1]) == expected


@pytest.mark.parametrize("classes", [1, 2, 5])
def test_caim_on_many_rows_equals_caim_on_their_counts(classes):
    random = np.random.default_rng(0)
    labels = random.integers(-1, classes, 100_000)
    values = random.integers(0, 30, len(labels)) + 3.0 * labels
    rows, counts = np.unique(np.column_stack([values, labels]), axis=0, return_counts=True)
    expected = caim(rows[:, 0], rows[:, 1].astype(int), counts, extra=3)
    values, labels = np.append(values, [np.nan] * 9), np.append(labels, [classes] + [0] * 8)
    assert caim(values, labels, extra=3) == expected


def caim_by_whole_scans(values, labels):
    """CAIM that scores every cut of every interval, in fractions. The values are sorted."""

    def terms(part):
        counts, largest = Counter(), 0
        for size, label in enumerate(part, 1):
            counts[label] += 1
            largest = max(largest, counts[label])
            yield Fraction(largest**2, size)

    @cache
    def examine(a, b):
        left, right = list(terms(labels[a:b])), list(terms(labels[a:b][::-1]))
        cuts = [c for c in range(a + 1, b) if values[c - 1] < values[c]]
        gains = [(left[c - a - 1] + right[b - c - 1] - left[-1], -c) for c in cuts]
        return left[-1], max(gains, default=(-np.inf, 0))

    edges = [0, len(values)]
    while True:
        held, offers = zip(*(examine(a, b) for a, b in pairwise(edges)), strict=True)
        gain, cut = max(offers)
        if not cut or (len(held) >= len(set(labels)) and gain <= sum(held) / len(held)):
            return tuple((values[c - 1] + values[c]) / 2 for c in edges[1:-1])
        edges = sorted([*edges, -cut])


@pytest.mark.parametrize("apart", [0, 1, 30])
@pytest.mark.parametrize("noise", [3, 1000])
def test_caim_on_many_classes_skips_no_cut_that_matters(apart, noise):
    random = np.random.default_rng(apart + noise)
    labels = random.integers(0, 120, 400)
    values = apart * labels + random.integers(0, noise, len(labels)) * 1.0
    order = values.argsort()
    expected = caim_by_whole_scans(values[order].tolist(), labels[order].tolist())
    assert caim(values, labels) == expected


def test_caim_agrees_with_r_on_wine():
    cuts = list(lrs.load_dataset("wine").discretize("caim").cuts.values())
    assert cuts[:3] == [(12.78, 12.975), (1.55, 2.455), (2.245, 2.405)]


def test_caim_leaves_out_missing_values_and_decisions():
    frame = pd.DataFrame({"a": [1, 2, np.nan, 3.9, 4], "d": ["x", "x", "y", None, "y"]})
    coarse = lrs.DecisionTable(frame).discretize("caim", columns=["a"])
    assert coarse.cuts == {"a": (3.0,)}
    assert coarse.to_frame()["a"].cat.codes.tolist() == [0, 0, -1, 1, 1]
    assert "missing in 1 row" in repr(coarse)


@given(numbers, st.integers(1, 12))
def test_equal_frequency_fills_every_bin_whatever_the_ties(values, bins):
    values = values[np.abs(values) != np.finfo(float).max]  # no float lies beyond these
    cuts, known = equal_frequency(values, bins), values[~np.isnan(values)]
    assert len(set(bins_of(known, "a", cuts))) == min(bins, len(set(known)))
    assert np.isfinite(cuts).all()
    distinct, counts = np.unique(known, return_counts=True)
    assert equal_frequency(distinct[::-1], bins, counts[::-1]) == cuts


@given(st.integers(1, 200), st.integers(1, 20))
def test_without_ties_bins_differ_by_one_row_at_most(length, bins):
    values = np.arange(length) ** 2.0
    sizes = np.bincount(bins_of(values, "a", equal_frequency(values, bins)))
    assert sizes.max() - sizes.min() <= 1


def test_a_heavy_value_takes_one_bin_and_the_rest_stay_even():
    values = np.array([*range(12), *[50] * 100], float)
    assert equal_frequency(values, 4) == (3.5, 7.5, 30.5)


@given(numbers, st.sampled_from([0, 300]))
def test_a_column_is_cut_by_default_wherever_its_values_stand(values, padding):
    values = np.append(np.zeros(padding), values[np.abs(values) != np.finfo(float).max])
    table = lrs.DecisionTable(pd.DataFrame({"a": values, "d": 0}))
    assert bool(table.discretize("equal_frequency").cuts) == (pd.Series(values).nunique() > 10)


def test_default_columns_are_numbers_with_more_than_ten_values():
    n = np.arange(22)
    frame = pd.DataFrame({"ten": n % 10, "eleven": n % 11, "text": n.astype(str), "d": n})
    frame = frame.assign(kind=pd.Categorical(n), gaps=pd.array([*n[1:], None]), count=n + 1)
    coarse = lrs.DecisionTable(frame, "d", weights="count").discretize("equal_frequency", bins=3)
    assert list(coarse.cuts) == ["eleven", "gaps"]
    assert coarse.discretize("caim").cuts == coarse.cuts


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("width",), "method"),
        (("caim", 3), "leave bins out"),
        (("equal_frequency", 0), "bins"),
        (("equal_frequency", 2, ["word"]), "'word' does not hold numbers"),
        (("caim", None, ["wrod"]), "did you mean 'word'"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    table = lrs.DecisionTable(pd.DataFrame({"a": range(20), "word": "x", "d": 0}))
    with pytest.raises(ValueError, match=cause):
        table.discretize(*arguments)
