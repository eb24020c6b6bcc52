"""What a reduct must keep under a relation: the rows that conflict with no other.

Neighbours conflict when their classes differ. Under dominance, a row conflicts with those of a
better class that it dominates. Dropping an attribute only adds conflicts, so the usual greedy
search and deletion pass apply.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np
import pandas as pd

from lrs.approximation.relations import Dominance, Relation, Space, ordered
from lrs.reduction.greedy import Addition, forward
from lrs.table.decision_table import DecisionTable, checked

SAMPLE = 1000  # rows on which the candidates of one step are scored


class Conflicts:
    """A table under a relation, with the rows that are ``consistent`` on all attributes."""

    def __init__(
        self, table: DecisionTable, relation: Relation, share: Fraction, report: Callable
    ) -> None:
        self.space, self.report = Space(checked(table), relation, table.attributes), report
        self.labels = _grades(table) if isinstance(relation, Dominance) else table.labels
        self.weights = self.space.weights * (self.labels >= 0)
        self.allowed = share * int(self.weights.sum())
        self.attributes, self.unlabelled = table.positions(uncut=True), table.unlabelled
        # In the order of their hashes, so that no sample depends on the order of the rows.
        values = table.raw[[*table.attributes, table.decision]]
        rows = pd.util.hash_pandas_object(values, index=False).to_numpy().argsort()
        self.rows = rows[self.weights[rows] > 0]
        if not len(self.rows):
            raise ValueError(f"no row has a decision in {table.decision!r}")
        self.consistent = self.rows[self.count(self.attributes, self.rows, self.rows, 1) == 0]

    def count(
        self, attributes: Sequence[int], rows: np.ndarray, others: np.ndarray, enough: float
    ) -> np.ndarray:
        """The weight of the ``others`` that each row conflicts with, until it is ``enough``.

        The classes are halved again and again, and each half meets the other. So two different
        classes meet exactly once, and a row is asked about only log(classes) times.
        """
        self.report(f"{len(rows):,} rows on {len(attributes)} attributes")
        found = np.zeros(len(rows), np.int64)
        for depth in range(int(self.labels.max()).bit_length()):
            halves, their_halves = self.labels[rows] >> depth, self.labels[others] >> depth
            for half in np.unique(halves):
                mine, facing = halves == half, others[their_halves == half ^ 1]
                worse = half % 2 == 0  # the worse half looks down its cones, and the better up
                found[mine] += self.space.count(attributes, rows[mine], facing, enough, worse)
        return found

    def lost(self, attributes: Sequence[int], rows: np.ndarray) -> np.ndarray:
        """Those of the rows that have a conflict on these attributes."""
        return rows[self.count(attributes, rows, self.rows, 1) > 0]

    def refutation(self, attributes: Sequence[int]) -> tuple[list[int], str]:
        """A consistent row that these attributes lose and one that it conflicts with, and words."""
        one = self.lost(attributes, self.consistent).min(keepdims=True)
        other = self.rows[self.count(attributes, self.rows, one, 1) > 0].min()
        return [one.item(), other.item()], "conflict on these attributes but must be told apart"

    def core(self) -> list[int]:
        """The attributes without which the others do not suffice."""
        every = self.attributes
        return [a for a in every if not self.suffices([b for b in every if b != a])]

    def suffices(self, attributes: Sequence[int]) -> bool:
        """Whether these attributes lose no more consistent rows than is allowed."""
        return self.few(self.lost(attributes, self.consistent))

    def few(self, lost: np.ndarray) -> bool:
        return self.weights[lost].sum() <= self.allowed

    def additions(self, *_: object) -> dict[int, list[float]]:
        """Add the attribute that leaves the lost rows the fewest conflicts, until few are lost."""
        added: dict[int, list[float]] = {}

        def step(lost: np.ndarray, left: list[int]) -> Addition:
            ends = self.weights[lost].cumsum()
            sample = lost[ends.searchsorted(range(0, ends[-1], ends[-1] // SAMPLE + 1), "right")]
            cost, best = min(
                (np.log1p(self.count([*added, a], sample, self.rows, np.inf)).mean(), a)
                for a in left
            )
            return Addition(best, cost, self.lost([*added, best], lost))

        for addition in forward(self.lost([], self.consistent), self.attributes, step, self.few):
            added[addition.attribute] = [addition.cost]
        return added


def _grades(table: DecisionTable) -> np.ndarray:
    """Each row's class, numbered from the worst, or -1 if it has none."""
    decision = table.raw[table.decision]
    if not ordered(decision) and not ordered(decision := decision.astype(object)):
        raise ValueError(
            f"dominance needs an order on the classes: make {table.decision!r} numbers, or "
            "pd.Categorical(values, [worst, ..., best], ordered=True)"
        )
    return pd.factorize(decision, sort=True)[0]
