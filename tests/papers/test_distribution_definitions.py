from fractions import Fraction
from math import log2

import pytest
from hypothesis import given

import lrs
from lrs.papers.li import definitions as plainly
from lrs.papers.li.definitions import four_kinds, plain, stand_in, subsets
from tests.plain import frames, reducts


def test_the_measures_on_the_stand_in():
    U, d = plain(stand_in())
    T = plainly.tgran(U, d)
    assert list(T.values()) == [{0}, {1}, {0, 1}, {0, 1}, {1}, {1}]
    assert plainly.dependency(U, T, ["a3"]) == Fraction(1, 3)
    assert plainly.consistency(U, T, ["a1"]) == Fraction(2, 3)
    assert plainly.entropy(U, T, ["a1"]) == pytest.approx((3 * log2(5 / 3) + 2 * log2(5 / 2)) / 6)
    assert len(plainly.separated(U, T, ["a1"])) == 2 * 5


@pytest.mark.parametrize(
    "kind, expected",
    [
        ("positive_region", {"c", "ae"}),
        ("generalized_decision", {"abc", "ae", "ce"}),
        ("distribution", {"abc", "abe", "bce"}),
        ("maximum_distribution", {"abc", "be"}),
    ],
)
def test_the_four_kinds_differ(kind, expected):
    assert {"".join(B) for B in reducts(four_kinds().to_frame(), kind)} == expected


@given(frames(max_rows=10, max_columns=4))
def test_consistent_sets_and_reducts_are_those_of_the_engine(frame):
    table = lrs.DecisionTable(frame)
    U, d = plain(table)
    for B in subsets(table.attributes):
        check = lrs.is_reduct(table, B)
        assert plainly.is_consistent(U, d, B) == check.valid
        assert plainly.is_reduct(U, d, B) == bool(check)


@given(frames(max_rows=10, max_columns=3))
def test_the_theorems_on_any_table(frame):
    U, d = plain(lrs.DecisionTable(frame))
    C, T = plainly.attributes_of(U), plainly.tgran(U, d)
    for B in subsets(C):
        consistent, m = plainly.is_consistent(U, d, B), plainly.most_frequent(U, d, B)
        assert consistent == (plainly.separated(U, T, B) == plainly.separated(U, T, C))
        assert consistent == (plainly.entropy(U, T, B) == 0)
        assert consistent == (plainly.dependency(U, T, B) == 1)
        assert consistent == (plainly.consistency(U, T, B) == 1)
        theorem_1 = plainly.consistency(U, d, B) == plainly.consistency(U, d, C)
        assert theorem_1 == all(m[x] <= T[x] for x in U)
