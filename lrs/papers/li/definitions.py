"""The definitions of Li et al. (2020) on plain sets: slow, and written to be read.

The formulas are reconstructed from the paper's prose and from the literature. A universe is a dict
from each row's name to its values by attribute, and a labelling is a dict from each row's name to
a label: the decision `d` is one, and TGran is another.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import combinations
from math import log2

import pandas as pd

from lrs.table.decision_table import DecisionTable

Universe = Mapping[Hashable, Mapping[Hashable, Hashable]]
Labels = Mapping[Hashable, Hashable]
Attributes = Collection[Hashable]


def from_digits(columns: str, rows: str) -> DecisionTable:
    """A small table with a word of digits for each row x1, x2, ..., and the decision last."""
    values = [[int(digit) for digit in row] for row in rows.split()]
    names = [f"x{number}" for number in range(1, len(values) + 1)]
    return DecisionTable(pd.DataFrame(values, names, columns.split()))


def stand_in() -> DecisionTable:
    """Not the paper's Table 1, but a table on which its three algorithms give its three outputs."""
    return from_digits("a1 a2 a3 d", "0000 1001 1100 1101 1111 1111")


def four_kinds() -> DecisionTable:
    """A table on which each of the four kinds of reduct gives another answer."""
    rows = "11110 10110 00110 01102 00111 11111 01100 10111 01100 10000 11000 11111"
    return from_digits("a b c e d", rows)


def plain(table: DecisionTable) -> tuple[Universe, Labels]:
    """The universe and the decision of an unweighted table. A missing value is `None`."""
    frame = table.to_frame().astype(object)
    rows = frame.where(frame.notna(), None).to_dict("index")
    d = {x: row.pop(table.decision) for x, row in rows.items()}
    return rows, d


def attributes_of(U: Universe) -> Attributes:
    """C: all condition attributes."""
    return tuple(next(iter(U.values())))


def granules(U: Universe, B: Attributes) -> list[list[Hashable]]:
    """U/B: the groups of rows that agree on every attribute of B.

    >>> U, d = plain(stand_in())
    >>> granules(U, ["a2"])
    [['x1', 'x2'], ['x3', 'x4', 'x5', 'x6']]
    """
    groups = defaultdict(list)
    for x in U:
        groups[tuple(U[x][a] for a in B)].append(x)
    return list(groups.values())


def counts(U: Universe, labels: Labels, B: Attributes) -> list[Counter]:
    """For each granule of B, how many of its rows bear each label."""
    return [Counter(labels[x] for x in E) for E in granules(U, B)]


def most_frequent(U: Universe, d: Labels, B: Attributes) -> dict[Hashable, frozenset]:
    """m_B: for each row, the set of the most frequent classes in its granule.

    >>> most_frequent(*plain(stand_in()), ["a2"])["x1"]
    frozenset({0, 1})
    """
    return {
        x: frozenset(k for k in count if count[k] == max(count.values()))
        for E, count in zip(granules(U, B), counts(U, d, B), strict=True)
        for x in E
    }


def tgran(U: Universe, d: Labels) -> dict[Hashable, frozenset]:
    """TGran: each row relabelled by its whole set m_C."""
    return most_frequent(U, d, attributes_of(U))


def is_consistent(U: Universe, d: Labels, B: Attributes) -> bool:
    """Whether m_B = m_C on every row."""
    return most_frequent(U, d, B) == tgran(U, d)


def is_reduct(U: Universe, d: Labels, B: Attributes) -> bool:
    """Definition 1: B is consistent, and no proper subset of it is."""
    return [S for S in subsets(B) if is_consistent(U, d, S)] == [tuple(B)]


def separated(U: Universe, labels: Labels, B: Attributes) -> set[tuple[Hashable, Hashable]]:
    """The ordered pairs of rows that differ in their labels and on B. QGARA-FS's W counts them."""
    pairs = ((x, y) for x in U for y in U if labels[x] != labels[y])
    return {(x, y) for x, y in pairs if any(U[x][a] != U[y][a] for a in B)}


def dependency(U: Universe, labels: Labels, B: Attributes) -> Fraction:
    """γ_B, the paper's Γ_B: the share of the rows whose granule is pure, that is, has one label."""
    return Fraction(sum(c.total() for c in counts(U, labels, B) if len(c) == 1), len(U))


def consistency(U: Universe, labels: Labels, B: Attributes) -> Fraction:
    """δ_B: the share of the rows in their granule's majority. On the decision it is γᴹᴰ.

    >>> consistency(*plain(stand_in()), ["a1"])
    Fraction(5, 6)
    """
    return Fraction(sum(max(c.values()) for c in counts(U, labels, B)), len(U))


def entropy(U: Universe, labels: Labels, B: Attributes) -> float:
    """H(labels | B): the bits of a row's label that its granule leaves open, on average."""
    return sum(n * log2(c.total() / n) for c in counts(U, labels, B) for n in c.values()) / len(U)


def subsets(attributes: Attributes) -> Iterator[tuple[Hashable, ...]]:
    """Every subset, the smallest first."""
    return (B for size in range(len(attributes) + 1) for B in combinations(attributes, size))
