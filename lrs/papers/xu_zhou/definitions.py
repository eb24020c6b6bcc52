"""The definitions of Xu and Zhou (2023) on plain sets: slow, and written to be read.

A universe is a dict from each row's name to its values, and a concept is a set of names.
Definition 4 stands as printed, so its regions overlap where the paper's do. `partition` is the
meaning that the rest of the package gives to them. Chapter 2 has Definitions 5 to 8.
"""

from collections.abc import Hashable, Iterable, Mapping, Set
from fractions import Fraction
from typing import NamedTuple

import pandas as pd

from lrs.table.decision_table import DecisionTable
from lrs.thresholds import Threshold, thresholds

Rows = Set[Hashable]
Universe = Mapping[Hashable, tuple]


class RegionSets(NamedTuple):
    """The names of the rows in each region."""

    positive: Rows
    boundary: Rows
    negative: Rows


def example_1() -> DecisionTable:
    """Table 1 of the paper. Its concept is class 1: the rows x1, x2 and x3."""
    frame = pd.DataFrame(
        {
            "a": ["red"] + ["black"] * 2 + ["red"] * 3 + ["black"] * 3 + ["blue"] * 3,
            "b": ["big", "average", "average", "big", "big", "big"]
            + ["average", "small", "small", "big", "big", "average"],
            "d": [1] * 3 + [2] * 9,
        },
        index=[f"x{number}" for number in range(1, 13)],
    )
    return DecisionTable(frame, decision="d")


def universe(table: DecisionTable) -> Universe:
    """Each row's name with its values, where a missing value is `None`.

    >>> universe(example_1())["x1"]
    ('red', 'big')
    """
    frame = table.to_frame()[list(table.attributes)].astype(object)
    return {name: tuple(row) for name, *row in frame.where(frame.notna(), None).itertuples()}


def granule(U: Universe, x: Hashable, among: Iterable[Hashable]) -> Rows:
    """Definition 2: the rows equal to x, among all of U or among a part of it."""
    return {y for y in among if U[y] == U[x]}


def probability(U: Universe, X: Rows, x: Hashable) -> Fraction:
    """Definition 3: the share of x's granule that lies in X."""
    equals = granule(U, x, U)
    return Fraction(len(X & equals), len(equals))


def definition_4(U: Universe, X: Rows, alpha: Threshold, beta: Threshold) -> RegionSets:
    """The regions of the local rough set. At alpha = beta a tie is positive and negative at once.

    >>> sorted(definition_4(universe(example_1()), {"x1", "x2", "x3"}, 0.7, 0.3).boundary)
    ['x2', 'x3', 'x7']
    """
    alpha, beta = thresholds(alpha, beta)
    share = {x: probability(U, X, x) for x in X}
    lower = {x for x in X if share[x] >= alpha}
    upper = {y for x in X if share[x] > beta for y in granule(U, x, U)}
    return RegionSets(lower, upper - lower, U.keys() - upper)


def partition(U: Universe, X: Rows, alpha: Threshold, beta: Threshold) -> RegionSets:
    """Definition 4, with a tie at alpha = beta accepted, so that no row is in two regions.

    >>> U = {"p": (0,), "q": (0,)}
    >>> partition(U, {"p"}, 0.5, 0.5)
    RegionSets(positive={'p'}, boundary={'q'}, negative=set())
    """
    positive, boundary, negative = definition_4(U, X, alpha, beta)
    accepted = {y for x in positive for y in granule(U, x, U)}
    return RegionSets(positive, (boundary | accepted) - positive, negative - accepted)
