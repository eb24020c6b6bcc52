"""What a reduct must keep under equality: the label of each granule."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from lrs._engine.counting import counting_sort, majorities
from lrs._engine.granules import conflict
from lrs._engine.packing import Packed
from lrs._engine.partition import Partition
from lrs.approximation.regions import Regions, regions
from lrs.reduction.greedy import additions, indispensable
from lrs.reduction.kinds import KINDS, granule_labels
from lrs.support.messages import known
from lrs.table.decision_table import DecisionTable, Names, checked

Preserve = str | Regions


class Relabelled:
    """A consistent table with one row per granule: ``packed``, with ``labels`` and ``weights``.

    ``rows`` says where each granule's first row stands in the user's table, and ``attributes``
    which a reduct may use: by default all, or else those in ``names``.
    A ``share`` of the rows may be outvoted in their granules.
    """

    def __init__(
        self,
        table: DecisionTable,
        preserve: Preserve,
        share: Fraction | int = 0,
        names: Names = None,
    ) -> None:
        checked(table)
        if isinstance(preserve, Regions):
            _check_origin(table, preserve)
            names, self.unlabelled = preserve.attributes, 0
            classes, kind = preserve.region, "best"
        else:
            classes, kind = table.labels, known(preserve, KINDS, "kind to preserve")
            self.unlabelled = table.unlabelled
        self.attributes = table.positions(names)
        packed, classes, weights, rows = counted(table, classes)
        granule, leaders = packed.granules(self.attributes)
        if len(leaders) == len(granule):  # then every kind keeps the class, which saves 10%
            labels, sizes = classes, np.ones(len(leaders), np.int64) if weights is None else weights
        else:
            labels, sizes = granule_labels(granule, classes, weights, kind)
            packed, rows = packed.take(leaders), rows[leaders]
        self.counted = granule, classes, weights  # of the user's rows
        self.packed, self.rows, self.weights = packed.narrowed(), rows, sizes
        self.labels, self.allowed = labels.astype(np.uint32), int(share * int(sizes.sum()))

    @cached_property
    def whole(self) -> Partition:
        """The partition that every search starts from."""
        return Partition.whole(self.packed, self.labels, self.weights)

    @cached_property
    def _by_label(self) -> tuple[np.ndarray, np.ndarray]:
        return counting_sort(self.labels, 0, -1, int(self.labels.max()) + 1)

    def additions(self, heuristic: str, report: Callable) -> dict[int, list[float]]:
        """The attributes that the greedy search adds, in order, each with its step's figures."""
        added, candidates = {}, self.packed.varying(self.attributes)
        for attribute, cost, after in additions(self.whole, candidates, heuristic, self.allowed):
            added[attribute] = [rows / after.total for rows in (cost, after.weight, after.errors)]
            report(f"{len(added)} attributes, {after.weight:,} rows undecided")
        return added

    def core(self) -> list[int]:
        """The attributes without which the others do not suffice."""
        return indispensable(self.whole, self.attributes)

    def suffices(self, attributes: Sequence[int]) -> bool:
        """Whether no more rows than is allowed lie outside the majority label of their granule."""
        if self.allowed:
            return self.errors(attributes) <= self.allowed
        return not conflict(self.packed.words, self.packed.masks(attributes), self.labels)

    def errors(self, attributes: Sequence[int]) -> int:
        """The weight of the rows outside the most frequent label of their granule."""
        first = self.packed.first(attributes)
        return self.whole.total - majorities(first, self.weights, *self._by_label)

    def confused(self, attributes: Sequence[int]) -> np.ndarray:
        """Pairs of rows, as 2 × pairs, that agree on the attributes but differ in their labels."""
        first = self.packed.first(attributes)
        later = np.flatnonzero(self.labels != self.labels.take(first))
        return np.array([first[later], later])

    def refutation(self, attributes: Sequence[int]) -> tuple[list[int], str]:
        """Two of the user's rows that show why the attributes do not suffice, and how they do."""
        how = "agree on these attributes but must be told apart"
        if self.allowed:
            how += f"; {self.errors(attributes):,} rows are outvoted where {self.allowed:,} may be"
        return self.rows[self.confused(attributes)[:, 0]].tolist(), how


def counted(
    table: DecisionTable, classes: np.ndarray
) -> tuple[Packed, np.ndarray, np.ndarray | None, np.ndarray]:
    """The rows with a class and a weight above 0: packed, their classes, weights and positions."""
    keep, weights = classes >= 0, table.weights
    keep = keep if weights is None else keep & (weights > 0)
    if (count := np.count_nonzero(keep)) == 0:
        raise ValueError(f"no row has a decision in {table.decision!r}")
    if count == len(keep):
        return table.packed, classes, weights, np.arange(count, dtype=np.uint32)
    rows = keep.nonzero()[0]
    return table.packed.take(rows), classes[rows], None if weights is None else weights[rows], rows


def _check_origin(table: DecisionTable, found: Regions) -> None:
    if found.relation:
        raise ValueError("under a relation, only 'positive_region' can be preserved")
    if len(found.region) == len(table):
        again = regions(table, found.concept, found.alpha, found.beta, found.attributes)
        if np.array_equal(again.region, found.region):
            return
    raise ValueError("the regions to preserve were computed from another table")
