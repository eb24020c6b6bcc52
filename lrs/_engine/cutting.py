"""Where to cut a sorted column by CAIM."""

from typing import NamedTuple

import numpy as np

from lrs._engine.compile import kernel


class _Rows(NamedTuple):
    """A sorted column, and working space."""

    values: np.ndarray
    labels: np.ndarray
    before: np.ndarray  # the weight of the rows before each, and then of all
    slack: float  # differences below this are rounding, which must not break a tie
    counts: np.ndarray  # one per class, and all 0 between uses


def caim_cuts(values: np.ndarray, labels: np.ndarray, weights: np.ndarray, extra: int) -> list[int]:
    """The rows before which CAIM cuts. An interval's term is (largest class count)² / size.

    With many classes most cuts peel a few rows off a long interval. So that this costs no more than
    those rows, the longer part inherits the interval's counts, and is searched from its ends.
    """
    before, sizes = np.append(0.0, weights.cumsum()), np.bincount(labels)
    slack, fewest = 2e-15 * before[-1], np.count_nonzero(sizes) + extra
    rows = _Rows(values, labels.astype(np.uint32), before, slack, np.zeros(len(sizes)))
    gains = np.full(2 << len(values).bit_length(), -np.inf)  # a tree, with a leaf for each start
    intervals = {}

    def examine(start: int, stop: int, tree: np.ndarray) -> None:
        gain, cut = _best_cut(rows, start, stop, tree)
        intervals[start] = cut, stop, tree
        _set(gains, start, gain)

    tree = _take(rows, 0, len(values), np.zeros(2 * len(sizes)))  # the whole has no real parent
    examine(0, len(values), tree)
    total = tree[1] ** 2 / before[-1]  # of the intervals' terms
    while (gain := gains[1]) > -np.inf:
        if len(intervals) >= fewest and gain <= total / len(intervals) + slack:
            break  # it would lower the mean
        start = _first_at_least(gains, gain - slack)
        cut, stop, tree = intervals[start]
        short, long = sorted([(start, cut), (cut, stop)], key=lambda part: part[1] - part[0])
        examine(*short, _take(rows, *short, tree))
        examine(*long, tree)
        total += gain
    return sorted(intervals)[1:]


@kernel
def _set(tree: np.ndarray, leaf: int, value: float) -> None:
    """Set a leaf of a tree of maxima. The leaves are its second half, and node 1 is its root."""
    node = len(tree) // 2 + leaf
    while node and tree[node] != value:
        tree[node], value, node = value, max(value, tree[node ^ 1]), node // 2


@kernel
def _first_at_least(tree: np.ndarray, least: float) -> int:
    """``np.argmax(leaves >= least)``, for a tree with a power of two of them."""
    node = 1
    while 2 * node < len(tree):
        node = 2 * node if tree[2 * node] >= least else 2 * node + 1
    return node - len(tree) // 2


@kernel
def _take(rows: _Rows, start: int, stop: int, parent: np.ndarray) -> np.ndarray:
    """Move these rows' class counts out of the ``parent`` tree, into a tree of their own.

    Their labels are numbered anew, to keep it small.
    """
    number, met = rows.counts, []
    counts = np.zeros(min(stop - start, len(number)))
    for row in range(start, stop):
        label = rows.labels[row]
        if not number[label]:
            met.append(label)
            number[label] = len(met)
        rows.labels[row] = number[label] - 1
        counts[rows.labels[row]] += rows.before[row + 1] - rows.before[row]
    tree = np.zeros(2 * len(met))
    for new, label in enumerate(met):
        number[label] = 0
        _set(tree, new, counts[new])
        _set(parent, label, parent[len(parent) // 2 + label] - counts[new])
    return tree


@kernel
def _best_cut(rows: _Rows, start: int, stop: int, tree: np.ndarray) -> tuple[float, int]:
    """How much an interval's best cut adds to the terms, and before which row that cut is.

    Cuts are scored from each end inwards, as the sum of the terms of the near part and the far
    part. That is at most the square of the interval's largest count times 1 / near + 1 / far, which
    falls towards the middle. So a scan stops at the middle, or where that bound is below the best.
    """
    values, labels, before, slack, counts = rows
    size, most = before[stop] - before[start], tree[1]
    best, chosen, limit = -np.inf, 0, stop
    for end, step in ((start, 1), (stop, -1)):
        cut, largest = end, 0.0
        while cut + step != limit:
            row, cut = min(cut, cut + step), cut + step
            label, weight = labels[row], before[row + 1] - before[row]
            counts[label] += weight
            _set(tree, label, tree[len(tree) // 2 + label] - weight)
            largest, near = max(largest, counts[label]), abs(before[cut] - before[end])
            far = size - near
            score = largest**2 / near + tree[1] ** 2 / far
            margin = -slack if cut < chosen else slack  # the first cut wins a tie
            if score > best + margin and values[cut - 1] != values[cut]:
                best, chosen = score, cut
            if near >= far or most**2 * size < (best - 2 * slack) * near * far:
                break
        for label in labels[min(end, cut) : max(end, cut)]:  # put the near part back
            if counts[label]:
                _set(tree, label, tree[len(tree) // 2 + label] + counts[label])
                counts[label] = 0
        limit = cut
    return best - most**2 / size, chosen
