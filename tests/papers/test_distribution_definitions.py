"""The definitions in the cells of chapter 4."""

from fractions import Fraction
from math import log2

import pytest
from hypothesis import given
from more_itertools import powerset

import lrs
from lrs.papers.li.definitions import four_kinds, plain, stand_in
from tests.papers.chapter import definitions
from tests.plain import frames, reducts

plainly = definitions("04")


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
    found = plainly.reducts(U, d)
    for B in powerset(table.attributes):
        check = lrs.is_reduct(table, B)
        assert plainly.consistent(U, d, B) == check.valid
        assert (plainly.braces(B) in found) == bool(check)


@given(frames(max_rows=10, max_columns=3))
def test_the_theorems_on_any_table(frame):
    for row in plainly.criteria(*plain(lrs.DecisionTable(frame))):
        tests = {row[name] for name in ("Theorem 2", "Theorem 3", "Theorem 4", "δ = 1")}
        assert tests == {row["consistent"]}
        assert row["Theorem 1"] == row["within"]
        assert row["tied"] or row["Theorem 1"] == row["consistent"]
