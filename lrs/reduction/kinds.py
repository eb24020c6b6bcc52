"""Every kind of reduct is one problem after each granule gets a label from its class counts.

A set of attributes keeps what the kind asks for exactly when it never puts two granules with
different labels together.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrs._engine.counting import order_by, purity, tally
from lrs._engine.granules import number_columns
from lrs._engine.packing import Packed
from lrs._engine.partition import Partition
from lrs.approximation.regions import Regions, granule_verdicts, regions
from lrs.support.messages import listed
from lrs.table.decision_table import DecisionTable, checked
from lrs.table.summary import Summary

KINDS = ("maximum_distribution", "positive_region", "generalized_decision", "distribution")
Preserve = str | Regions


@dataclass(frozen=True, eq=False)
class Relabelled:
    """A consistent table with one row per granule."""

    packed: Packed
    labels: np.ndarray
    weights: np.ndarray
    rows: np.ndarray  # where each granule's first row stands in the user's table
    attributes: list[int]  # those that a reduct may use
    unlabelled: int  # rows left out for having no decision

    @cached_property
    def whole(self) -> Partition:
        """The partition that every search starts from."""
        return Partition.whole(self.packed, self.labels, self.weights)

    @cached_property
    def by_label(self) -> np.ndarray:
        """The rows in the order of their labels."""
        return order_by(self.labels)


def relabel(table: DecisionTable, preserve: Preserve) -> Relabelled:
    """Merge the rows that agree on all attributes, and label each granule."""
    checked(table)
    if isinstance(preserve, Regions):
        _check_origin(table, preserve)
        attributes, unlabelled = table.positions(preserve.attributes), 0
        packed, classes, weights, rows = counted(table, preserve.concept)
    elif isinstance(preserve, str) and preserve in KINDS:
        attributes, unlabelled = table.positions(), table.unlabelled
        packed, classes, weights, rows = counted(table, table.labels)
    else:
        raise ValueError(
            f"preserve must be {listed(KINDS)} or a result of lrs.regions, not {preserve!r}"
        )
    granule, leaders = packed.granules(attributes)
    if isinstance(preserve, Regions):
        labels = granule_verdicts(granule, classes, weights, preserve.alpha, preserve.beta)
        sizes = tally(granule, len(leaders), weights)
    elif len(leaders) == len(granule):  # no two rows agree: every kind keeps the class (saves 10%)
        labels, sizes = classes, np.ones(len(leaders), np.int64) if weights is None else weights
    else:
        labels, sizes = granule_labels(granule, classes, weights, preserve)
    if len(leaders) < len(granule):
        packed = packed.take(leaders)
    rows = leaders if len(rows) == len(table) else rows[leaders]
    return Relabelled(
        packed.narrowed(), labels.astype(np.uint32), sizes, rows, attributes, unlabelled
    )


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
    if len(found.region) == len(table) and set(found.attributes) <= set(table.attributes):
        again = regions(table, found.concept, found.alpha, found.beta, found.attributes)
        if np.array_equal(again.region, found.region):
            return
    raise ValueError("the regions to preserve were computed from another table")


def kept(summary: Summary, kind: str) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """What a kind keeps of each granule's class counts, as sorted (granule, class, share)."""
    granule, label, starts = summary.granule, summary.label, summary.starts[:-1]
    if kind == "generalized_decision":  # the set of classes
        return granule, label, None
    if kind == "positive_region":  # the one class, or -1 for "mixed"
        return granule[starts], np.where(summary.pure, label[starts], -1), None
    if kind == "maximum_distribution":  # the set of most frequent classes
        cells = np.flatnonzero(summary.leading)
        return granule[cells], label[cells], None
    divisor = np.gcd.reduceat(summary.count, starts)  # the proportions, in lowest terms
    return granule, label, summary.count // divisor[granule]


def granule_labels(
    granule: np.ndarray, classes: np.ndarray, weights: np.ndarray | None, kind: str
) -> tuple[np.ndarray, np.ndarray]:
    """The label and the size of each granule, given each row's granule (from 0) and class."""
    length, unused = int(granule.max()) + 1, int(classes.max()) + 1
    if 8 * length < len(granule):
        summary = Summary.of(granule, classes, weights)
        return _labels(summary, kind, unused), summary.sizes
    # Small granules are mostly pure. Their label is their class, and leaving them out of the
    # summary saves 10 to 30% of a reduct's time.
    labels, mixed = purity(granule, classes, length)
    if len(rows := np.flatnonzero(mixed.take(granule))):
        among_mixed = (mixed.cumsum() - 1)[granule[rows]]
        summary = Summary.of(among_mixed, classes[rows], None if weights is None else weights[rows])
        labels[mixed] = _labels(summary, kind, unused)
    return labels, tally(granule, length, weights)


def _labels(summary: Summary, kind: str, unused: int) -> np.ndarray:
    """A number for what a kind keeps of each granule: a class, or else one from ``unused`` up."""
    owner, key, share = kept(summary, kind)
    if share is not None:
        key = np.where(summary.pure[owner], key, unused + _number_pairs(key, share))
    return _number_lists(owner, np.where(key < 0, unused, key), unused)


def _number_lists(owner: np.ndarray, key: np.ndarray, unused: int) -> np.ndarray:
    """Give two owners one number exactly when their lists of keys are equal.

    A list of one keeps its key. Longer ones get numbers from ``unused`` up that are no key.
    """
    at = np.flatnonzero(np.diff(owner, prepend=-1))
    if len(at) == len(key):
        return key
    if key.max() < 8:  # few enough to be the bits of a small number, which saves up to 15%
        bits = np.bitwise_or.reduceat(1 << key, at)
        return np.where(bits & (bits - 1), max(unused, 8) + bits, key[at])
    labels, unused = key[at], max(unused, key.max() + 1)
    follows = np.append(owner[1:] == owner[:-1], False)
    # Walk all lists in step. Each round renames a list by its name so far and its next key.
    while len(at := at[follows[at]] + 1):
        labels[owner[at]] = unused + (names := _number_pairs(labels[owner[at]], key[at]))
        unused += names.max() + 1
    return labels


def _number_pairs(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return number_columns(np.array([left, right], np.uint64))[0].astype(np.int64)
