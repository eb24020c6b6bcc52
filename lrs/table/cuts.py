"""Cut points for columns of numbers.

Bins are closed on the right, cuts lie midway between observed values, and the outer bins are
unbounded. Missing values take no part.
"""

import math
from numbers import Integral
from typing import Any

import numpy as np

from lrs._engine.compile import kernel

_FEW_CLASSES, _LONG_RUN = 32, 2**14  # where merging the sorted classes beats one argsort


def equal_frequency(values: np.ndarray, bins: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Cuts that give min(bins, distinct values) bins, as even as the ties allow.

    >>> equal_frequency(np.array([0.0] * 8 + [1, 2]), bins=3).tolist()
    [0.5, 1.5]
    """
    if not isinstance(bins, Integral) or bins < 1:
        raise ValueError(f"bins must be a whole number from 1 up, not {bins!r}")
    if weights is None:
        ordered, weight = np.sort(values), None
        ordered = ordered[: ordered.searchsorted(np.nan)]
    else:
        order = _order(values, weights > 0)
        ordered, weight = values[order], weights[order]
    last = np.empty(len(ordered), bool)  # of its value
    last[:-1], last[-1:] = ordered[1:] != ordered[:-1], True
    ends = last.nonzero()[0] + 1
    if len(ends) <= bins:
        return _midpoints(ordered, ends[:-1])
    running = ends if weight is None else np.cumsum(weight)[ends - 1]
    return _midpoints(ordered, ends[_even_cuts(running, int(bins))])


@kernel
def _even_cuts(running: np.ndarray, bins: int) -> np.ndarray:
    """After which distinct values to cut, given their cumulative counts."""
    # A value that overfills a bin counts as just one bin, and the others share the rest evenly.
    share, heavy = running[-1] / bins, 0
    while True:
        light, found = 0, 0
        for i in range(len(running)):
            count = running[i] - (running[i - 1] if i else 0)
            found += count > share
            light += 0 if count > share else count
        if found <= heavy:
            break
        share, heavy = light / (bins - found), found
    cuts = np.empty(bins - 1, np.int64)
    last, filled = -1, 0.0
    for cut in range(bins - 1):
        earliest, latest = last + 1, len(running) - bins + cut
        while last < latest:
            count = min(running[last + 1] - (running[last] if last >= 0 else 0), share)
            if last >= earliest and filled + count / 2 >= (cut + 1) * share:
                break
            last, filled = last + 1, filled + count
        cuts[cut] = last
    return cuts


def caim(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None, extra: int = 0
) -> np.ndarray:
    """The cuts of class-attribute interdependence maximization (Kurgan and Cios, 2004).

    CAIM is the mean over the intervals of (largest class count)² / (interval size). The best cut,
    the first on ties, is added while it raises CAIM or there are fewer intervals than classes.
    ``labels`` numbers the classes from 0; rows labelled -1 are left out. ``extra`` insists on
    so many more intervals, which is not CAIM but shows how much hangs on its stop.

    >>> caim(np.array([1.0, 2, 3, 4, 5]), np.array([0, 0, 1, 1, 1])).tolist()
    [2.5]
    """
    ordered, labels, weights = _by_value(values, labels, weights)
    if len(ordered) == 0:
        return np.empty(0)
    counts = np.bincount(labels, weights)
    # Differences below the slack are rounding, which must not break a tie.
    classes, slack = np.count_nonzero(counts), 2e-15 * sum(counts.tolist())
    scratch = np.zeros(len(counts), np.int64), np.empty(len(ordered))
    labels = labels.astype(np.uint32)

    def examine(start: int, stop: int) -> tuple[Any, Any, Any]:
        rows = slice(start, stop)
        term, gain, cut = _best_cut(ordered[rows], labels[rows], weights[rows], *scratch, slack)
        return term, gain, start + cut

    edges = [0, len(ordered)]
    terms, gains, cuts = ([found] for found in examine(*edges))
    while (gain := max(gains)) > -np.inf:
        if len(terms) >= classes + extra and gain <= sum(terms) / len(terms) + slack:
            break  # it would lower the mean
        best = next(i for i, other in enumerate(gains) if other >= gain - slack)
        edges.insert(best + 1, cuts[best])
        halves, at = map(examine, edges[best : best + 2], edges[best + 1 :]), slice(best, best + 1)
        terms[at], gains[at], cuts[at] = zip(*halves, strict=True)
    return _midpoints(ordered, np.array(edges[1:-1], np.intp))


def _by_value(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, labels and weights of the rows that count, sorted by value."""
    classes = labels.max() + 1 if weights is None and len(labels) > _LONG_RUN else 0
    if 0 < classes <= min(_FEW_CLASSES, len(labels) // _LONG_RUN):
        # Plain values sort several times as fast, and a stable sort then merges the runs.
        runs = [np.sort(values.compress(labels == label)) for label in range(classes)]
        runs = [run[: run.searchsorted(np.nan)] for run in runs]
        labels = np.arange(classes, dtype=np.int8).repeat([len(run) for run in runs])
        values = np.concatenate(runs)
        order = values.argsort(kind="stable")
    else:
        order = _order(values, labels >= 0 if weights is None else (labels >= 0) & (weights > 0))
    weights = np.ones(len(order), np.int64) if weights is None else weights[order]
    return values[order], labels[order], weights


@kernel
def _best_cut(
    values: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
    right: np.ndarray,
    slack: float,
) -> tuple[float, float, int]:
    """An interval's term of CAIM, how much its best cut adds to that, and where that cut is."""
    largest, size = 0, 0
    for i in range(len(values) - 1, -1, -1):
        counts[labels[i]] += weights[i]
        largest, size = max(largest, counts[labels[i]]), size + weights[i]
        right[i] = float(largest) * largest / size
    for i in range(len(counts)):
        counts[i] = 0
    largest, size, best, cut = 0, 0, -np.inf, 0
    for i in range(len(values) - 1):
        counts[labels[i]] += weights[i]
        largest, size = max(largest, counts[labels[i]]), size + weights[i]
        both = float(largest) * largest / size + right[i + 1]
        if both > best + slack and values[i] != values[i + 1]:
            best, cut = both, i + 1
    for i in range(len(counts)):
        counts[i] = 0
    return right[0], best - right[0], cut


def bin_of(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The bin of each value, from 0; -1 where it is missing.

    >>> bin_of(np.array([-9, 2.5, 2.6, np.nan]), np.array([2.5])).tolist()
    [0, 0, 1, -1]
    """
    bins = cuts.searchsorted(values).astype(np.min_scalar_type(-len(cuts) - 1))
    bins[np.isnan(values)] = -1
    return bins


def _order(values: np.ndarray, keep: np.ndarray) -> np.ndarray:
    rows = (keep & (values == values)).nonzero()[0]
    return rows[values[rows].argsort()]


def _midpoints(ordered: np.ndarray, starts: np.ndarray) -> np.ndarray:
    cuts = []
    for below, above in zip(ordered[starts - 1].tolist(), ordered[starts].tolist(), strict=True):
        middle = below / 2 + above / 2
        # Prefer 0.15 to 0.15000000000000002. The last two serve neighbouring and infinite values.
        for cut in (float(f"{middle:.15g}"), middle, below, math.nextafter(above, -math.inf)):
            if below <= cut < above and cut > -math.inf:
                cuts.append(cut)
                break
    return np.array(cuts, np.float64)
