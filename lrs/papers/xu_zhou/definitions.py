"""The definitions of Xu and Zhou (2023) on plain sets: slow, and written to be read.

A universe is a dict from each row's name to its values, and a concept is a set of names.
Definitions 4, 7 and 8 stand as printed, so they overlap or divide by zero where the paper's do.
`partition` is the meaning that the rest of the package gives to the three regions.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from fractions import Fraction
from itertools import combinations_with_replacement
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
    """Definitions 2 and 5: the rows equal to x, among all of U or among a part of it."""
    return {y for y in among if U[y] == U[x]}


def probability(U: Universe, X: Rows, x: Hashable) -> Fraction:
    """Definition 3: the share of x's granule that lies in X."""
    equals = granule(U, x, U)
    return Fraction(len(X & equals), len(equals))


def halves(U: Universe, X: Rows, x: Hashable) -> tuple[Rows, Rows]:
    """Definition 5: x's equals inside X, and its equals outside."""
    return granule(U, x, X), granule(U, x, U.keys() - X)


def double_local_probability(inside: int, outside: int) -> Fraction:
    """Definition 6, from the sizes of the two halves."""
    return Fraction(inside, inside + outside)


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


def definition_7(U: Universe, X: Rows, alpha: Threshold, beta: Threshold) -> RegionSets:
    """The regions as bounds on the count outside X. Undefined at beta = 0."""
    alpha, beta = thresholds(alpha, beta)
    at_most, at_least = (1 - alpha) / alpha, (1 - beta) / beta
    positive, boundary, negative = (set[Hashable]() for _ in range(3))
    for x in U:
        inside, outside = halves(U, X, x)
        if x in X and len(outside) <= len(inside) * at_most:
            positive |= {x}
            boundary |= outside
        if x in X and len(inside) * at_most < len(outside) < len(inside) * at_least:
            boundary |= inside | outside
        if len(outside) >= len(inside) * at_least:
            negative |= inside | outside
    return RegionSets(positive, boundary, negative)


def definition_8(U: Universe, X: Rows, alpha: Threshold, beta: Threshold) -> RegionSets:
    """The regions as bounds on the count inside X. Undefined at alpha = 1."""
    alpha, beta = thresholds(alpha, beta)
    at_least, at_most = alpha / (1 - alpha), beta / (1 - beta)
    positive, boundary, negative = (set[Hashable]() for _ in range(3))
    for x in U:
        inside, outside = halves(U, X, x)
        if x in X and len(inside) >= len(outside) * at_least:
            positive |= {x}
            boundary |= outside
        if x in X and len(outside) * at_most < len(inside) < len(outside) * at_least:
            boundary |= inside | outside
        if len(inside) <= len(outside) * at_most:
            negative |= inside | outside
    return RegionSets(positive, boundary, negative)


def partition(U: Universe, X: Rows, alpha: Threshold, beta: Threshold) -> RegionSets:
    """Definition 4, with a tie at alpha = beta accepted, so that no row is in two regions.

    >>> U = {"p": (0,), "q": (0,)}
    >>> partition(U, {"p"}, 0.5, 0.5)
    RegionSets(positive={'p'}, boundary={'q'}, negative=set())
    """
    positive, boundary, negative = definition_4(U, X, alpha, beta)
    accepted = {y for x in positive for y in granule(U, x, U)}
    return RegionSets(positive, (boundary | accepted) - positive, negative - accepted)


def small_universes(most_rows: int) -> Iterator[tuple[Universe, Rows]]:
    """Every universe of 1 to `most_rows` rows with every concept, once each up to renaming.

    Nothing but the granules' counts inside and outside the concept tells two such cases apart.

    >>> len(list(small_universes(2)))
    8
    """
    for granules in range(1, most_rows + 1):
        sizes = range(1, most_rows - granules + 2)
        kinds = [(inside, size) for size in sizes for inside in range(size + 1)]
        for chosen in combinations_with_replacement(kinds, granules):
            if sum(size for _, size in chosen) <= most_rows:
                rows = [(g, k < inside) for g, (inside, n) in enumerate(chosen) for k in range(n)]
                U: Universe = {x: (g,) for x, (g, _) in enumerate(rows)}
                yield U, {x for x, (_, member) in enumerate(rows) if member}
