"""The methods that Xu and Zhou (2023) compare, as pairwise loops that count their comparisons.

Each takes a table, a concept (a class or a mask) and the thresholds, and returns the regions of
`lrs.regions`. All are quadratic: they are here to be measured. The rows of a weighted table are
compared once each, whatever their weight.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, floor
from typing import Any

import numpy as np

from lrs._engine.pairwise import NEVER, Rows, Scan, scan
from lrs.approximation.regions import BOUNDARY, NEGATIVE, Regions, row_regions
from lrs.support.messages import known
from lrs.table.decision_table import DecisionTable, checked
from lrs.thresholds import Threshold, thresholds, verdicts

STOPS = ("comparison", "match")


@dataclass(frozen=True, eq=False)
class CountedRegions(Regions):
    """Regions, with the number of times that two rows were compared to find them."""

    comparisons: int

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; {self.comparisons:,} comparisons>"


class _Task:
    """What all methods share: the rows of U, of X and of its complement, and the last step."""

    def __init__(self, table: DecisionTable, concept: Any, alpha: Threshold, beta: Threshold):
        self.table, self.mask = checked(table), table.mask(concept)
        self.alpha, self.beta = thresholds(alpha, beta)
        table.positions()  # refuses measurements
        self.U = Rows(table.packed.words.T.copy(), table.counts)
        self.comparisons = 0
        self.X, self.Xc = self.U.where(self.mask), self.U.where(~self.mask)

    def scan(self, *arguments: Any) -> Scan:
        """The engine's `scan`, with its comparisons counted."""
        found = scan(*arguments)
        self.comparisons += int(found.spent.sum())
        return found

    def by_granules(self, granule: np.ndarray) -> CountedRegions:
        """Place each row by its granule, where -1 is any that misses X. One pass intersects all."""
        region = row_regions(granule + 1, self.mask, self.table.weights, self.alpha, self.beta)
        return self._counted(region)

    def by_counts(self, inside: np.ndarray, outside: Scan) -> CountedRegions:
        """Place the rows of X by their counts, and each other row by the row of X that met it."""
        # Verdicts are numbered as the regions are.
        found = verdicts(inside, inside + outside.equals, self.alpha, self.beta)
        region = np.empty(len(self.mask), np.uint8)
        region[self.mask] = found
        # A row outside X is at best boundary. The last entry serves those with no equal in X.
        region[~self.mask] = np.append(np.minimum(found, BOUNDARY), NEGATIVE)[outside.met_by]
        return self._counted(region)

    def _counted(self, region: np.ndarray) -> CountedRegions:
        about = self.table.attributes, self.table.raw.index, self.table.weights, None
        return CountedRegions(region, self.mask, self.alpha, self.beta, *about, self.comparisons)


def global_method(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """Compare every row with every row, as probabilistic rough sets do: |U|² comparisons."""
    task = _Task(table, concept, alpha, beta)
    return task.by_granules(task.scan(task.U, task.U).met_by)


def clrs(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """The classical local method: compare each row of X with every row, |X||U| comparisons.

    >>> from lrs.papers import example_1
    >>> clrs(example_1(), 1, alpha=0.7, beta=0.3)
    <Regions at α = 7/10, β = 3/10: 0 positive, 3 boundary, 9 negative; 36 comparisons>
    """
    task = _Task(table, concept, alpha, beta)
    return task.by_granules(task.scan(task.X, task.U).met_by)


def dllrs(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """A reconstruction of the double-local rough sets of Wang et al. (2021), not their algorithm.

    Each row of X is compared with one representative of each granule found so far, until its
    first match. Then each other row is matched likewise. No stop depends on the thresholds.
    """
    task = _Task(table, concept, alpha, beta)
    order = np.argsort(~task.mask, kind="stable")  # the rows of X first
    room = len(task.X.words)
    representatives = Rows(np.empty_like(task.X.words), np.ones(room, np.int64))
    matched, _, spent = task.scan(task.U.where(order), representatives, 1, room)
    # A match at comparison k is with representative k - 1. A row of X with no match has been
    # compared with all k so far, and becomes representative k.
    granule = np.empty_like(order)
    granule[order] = np.where(matched | task.mask[order], spent - matched, -1)
    return task.by_granules(granule)


def algorithm_1(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """Count each row's equals in X, then scan the complement until the row must be negative."""
    task = _Task(table, concept, alpha, beta)

    def enough(inside: int) -> int:
        if task.beta == 0:
            return NEVER
        bound = inside * (1 - task.beta) / task.beta  # Definition 7
        return floor(bound) + 1 if task.alpha == task.beta else ceil(bound)  # a tie is accepted

    inside = task.scan(task.X, task.X).equals
    return task.by_counts(inside, task.scan(task.X, task.Xc, _each(enough, inside)))


def algorithm_2(
    table: DecisionTable,
    concept: Any,
    alpha: Threshold = 0.7,
    beta: Threshold = 0.3,
    stop: str = "comparison",
) -> CountedRegions:
    """Count each row's equals in the complement, then scan X until the row must be positive.

    The paper leaves open whether the stop is tested after every "comparison" or only after a
    "match". That matters where the bound is 0, as it is for a row with no equal outside X.
    """
    known(stop, STOPS, "stop")
    task = _Task(table, concept, alpha, beta)

    def enough(outside: int) -> int:
        if task.alpha == 1:
            return NEVER if outside else 0
        return ceil(outside * task.alpha / (1 - task.alpha))  # Definition 8

    outside = task.scan(task.X, task.Xc)
    bounds = _each(enough, outside.equals)
    # A row of no weight cannot count on itself, so it too must wait for a match.
    bounds[(bounds == 0) & ((stop == "match") | (task.X.weights == 0))] = 1
    met = task.scan(task.X, task.X, bounds).equals
    inside = np.maximum(met, task.X.weights)  # a row may stop before it has met itself
    return task.by_counts(inside, outside)


def fadllrs(
    table: DecisionTable,
    concept: Any,
    alpha: Threshold = 0.7,
    beta: Threshold = 0.3,
    stop: str = "comparison",
) -> CountedRegions:
    """Algorithm 3: Algorithm 1 if X has at most half of the rows, and otherwise Algorithm 2.

    >>> from lrs.papers import example_1
    >>> fadllrs(example_1(), 1, alpha=0.7, beta=0.3).comparisons
    30
    """
    known(stop, STOPS, "stop")
    mask = checked(table).mask(concept)
    if 2 * np.count_nonzero(mask) <= len(mask):
        return algorithm_1(table, mask, alpha, beta)  # only a match can bring its stop about
    return algorithm_2(table, mask, alpha, beta, stop)


def _each(bound: Callable[[int], int], counts: np.ndarray) -> np.ndarray:
    """The bound of each count. It is exact, and so slow: each distinct count is worked out once."""
    distinct, place = np.unique(counts, return_inverse=True)
    return np.array([min(bound(count), NEVER) for count in distinct.tolist()], np.int64)[place]
