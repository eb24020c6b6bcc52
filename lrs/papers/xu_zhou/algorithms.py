"""The methods that Xu and Zhou (2023) compare, as pairwise loops that count their comparisons.

Each takes a table, a concept (a class or a mask) and the thresholds, and returns the regions of
`lrs.regions`. All are quadratic: they are here to be measured. The rows of a weighted table are
compared once each, whatever their weight.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from lrs._engine.compile import kernel
from lrs.approximation.regions import Regions
from lrs.papers.xu_zhou.pairwise import Part, match, scan
from lrs.table.decision_table import DecisionTable, checked
from lrs.thresholds import (
    ACCEPT,
    DEFER,
    REJECT,
    Cuts,
    Threshold,
    integers,
    thresholds,
    verdict,
    verdicts,
)

Stop = Literal["comparison", "match"]


@dataclass(frozen=True, eq=False, repr=False)
class CountedRegions(Regions):
    """Regions, with the number of times that two rows were compared to find them."""

    comparisons: int

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; {self.comparisons:,} comparisons>"


class _Task:
    """What all methods share: the rows of U, of X and of its complement, and the last step."""

    def __init__(self, table: DecisionTable, concept: Any, alpha: Threshold, beta: Threshold):
        self.table, self.mask = checked(table), table.mask(concept)
        self.thresholds = thresholds(alpha, beta)
        weights = np.ones(len(table), np.int64) if table.weights is None else table.weights.copy()
        self.U = Part(table.codes(), weights)
        self.X = Part(self.U.codes[self.mask], weights[self.mask])
        self.Xc = Part(self.U.codes[~self.mask], weights[~self.mask])

    def regions(
        self, inside: np.ndarray, size: np.ndarray, twin: np.ndarray, comparisons: int
    ) -> CountedRegions:
        """Place X by its counts, and each other row by its twin: an equal row of X, or -1."""
        found = verdicts(inside, size, *self.thresholds)
        region = np.empty(len(self.mask), np.uint8)
        region[self.mask] = found
        region[~self.mask] = np.append(np.minimum(found, DEFER), REJECT)[twin]
        table, (alpha, beta) = self.table, self.thresholds
        about = table.attributes, table.raw.index, table.weights
        return CountedRegions(region, self.mask, alpha, beta, *about, comparisons)


def global_method(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """Compare every row with every row, as probabilistic rough sets do: |U|² comparisons."""
    task = _Task(table, concept, alpha, beta)
    size, granule, comparisons = scan(task.U, task.U)
    of_X, of_Xc = granule[task.mask], granule[~task.mask]
    inside = _totals(of_X, task.X.weights, len(table))[of_X]
    return task.regions(inside, size[task.mask], _members(of_X, len(table))[of_Xc], comparisons)


def clrs(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """The classical local method: compare each row of X with every row, |X||U| comparisons.

    >>> from lrs.papers import example_1
    >>> clrs(example_1(), 1, alpha=0.7, beta=0.3)
    <Regions at α = 7/10, β = 3/10: 0 positive, 3 boundary, 9 negative; 36 comparisons>
    """
    task = _Task(table, concept, alpha, beta)
    size, granule, comparisons = scan(task.X, task.U)
    of_X = granule[task.mask]
    inside = _totals(of_X, task.X.weights, len(of_X))[of_X]  # the intersection, in one pass
    return task.regions(inside, size, granule[~task.mask], comparisons)


def dllrs(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """A reconstruction of the double-local rough sets of Wang et al. (2021), not their algorithm.

    Each row of X is compared with one representative of each granule found so far, until its
    first match. Then each other row is matched likewise. No stop depends on the thresholds.
    """
    task = _Task(table, concept, alpha, beta)
    count = len(task.X.codes)
    granule, comparisons = match(np.concatenate([task.X.codes, task.Xc.codes]), founders=count)
    of_X, of_Xc = granule[:count], granule[count:]
    inside = _totals(of_X, task.X.weights, count + 1)[of_X]
    outside = _totals(of_Xc, task.Xc.weights, count + 1)[of_X]
    return task.regions(inside, inside + outside, _members(of_X, count + 1)[of_Xc], comparisons)


def algorithm_1(
    table: DecisionTable, concept: Any, alpha: Threshold = 0.7, beta: Threshold = 0.3
) -> CountedRegions:
    """Count each row's equals in X, then scan the complement until the row must be negative."""
    task = _Task(table, concept, alpha, beta)
    inside, _, first = scan(task.X, task.X)
    enough = _enough(inside, REJECT, int(task.Xc.weights.sum()), integers(*task.thresholds))
    outside, twin, second = scan(task.X, task.Xc, enough)
    return task.regions(inside, inside + outside, twin, first + second)


def algorithm_2(
    table: DecisionTable,
    concept: Any,
    alpha: Threshold = 0.7,
    beta: Threshold = 0.3,
    stop: Stop = "comparison",
) -> CountedRegions:
    """Count each row's equals in the complement, then scan X until the row must be positive.

    The paper leaves open whether the stop is tested after every "comparison" or only after a
    "match". That matters where the bound is 0, as it is for a row with no equal outside X.
    """
    _check(stop)
    task = _Task(table, concept, alpha, beta)
    outside, twin, first = scan(task.X, task.Xc)
    enough = _enough(outside, ACCEPT, int(task.X.weights.sum()), integers(*task.thresholds))
    if stop == "comparison":
        bound_is_0 = (outside == 0) | (task.thresholds[0] == 0)
        enough[bound_is_0 & (task.X.weights > 0)] = 0
    met, _, second = scan(task.X, task.X, enough)
    inside = np.maximum(met, task.X.weights)  # a row may stop before it has met itself
    return task.regions(inside, inside + outside, twin, first + second)


def fadllrs(
    table: DecisionTable,
    concept: Any,
    alpha: Threshold = 0.7,
    beta: Threshold = 0.3,
    stop: Stop = "comparison",
) -> CountedRegions:
    """Algorithm 3: Algorithm 1 if X has at most half of the rows, and otherwise Algorithm 2.

    >>> from lrs.papers import example_1
    >>> fadllrs(example_1(), 1, alpha=0.7, beta=0.3).comparisons
    30
    """
    _check(stop)
    mask = checked(table).mask(concept)
    if 2 * np.count_nonzero(mask) <= len(mask):
        return algorithm_1(table, mask, alpha, beta)  # only a match can bring its stop about
    return algorithm_2(table, mask, alpha, beta, stop)


def _check(stop: Stop) -> None:
    if stop not in ("comparison", "match"):
        raise ValueError(f"stop must be 'comparison' or 'match', not {stop!r}")


def _totals(granule: np.ndarray, weights: np.ndarray, length: int) -> np.ndarray:
    totals = np.zeros(length, np.int64)
    np.add.at(totals, granule, weights)
    return totals


def _members(granule: np.ndarray, length: int) -> np.ndarray:
    """For each granule one of the rows that lie in it, or -1."""
    members = np.full(length, -1)
    members[granule] = np.arange(len(granule))
    return members


@kernel
def _enough(known: np.ndarray, goal: int, most: int, cuts: Cuts) -> np.ndarray:
    """For each count on one side, the least count on the other, up to `most`, that gives `goal`.

    Theorems 1 and 2 allow bisection. Unlike the paper's bounds, it neither divides nor rounds.
    """
    enough = np.empty_like(known)
    for x in range(len(known)):
        low, high = 0, most + 1
        while low < high:
            met = (low + high) // 2
            if verdict(met if goal == ACCEPT else known[x], known[x] + met, cuts) == goal:
                high = met
            else:
                low = met + 1
        enough[x] = low
    return enough
