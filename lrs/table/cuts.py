"""Cut points for columns of numbers.

Bins are closed on the right, cuts lie midway between observed values, and the outer bins are
unbounded. Missing values take no part.
"""

import math

import numpy as np
import pandas as pd

from lrs._engine.cutting import caim_cuts

Points = tuple[float, ...]


def equal_frequency(values: np.ndarray, bins: int, weights: np.ndarray | None = None) -> Points:
    """Cuts that give min(bins, distinct values) bins, as even as the ties allow.

    >>> equal_frequency(np.array([0.0] * 8 + [1, 2]), bins=3)
    (0.5, 1.5)
    """
    if weights is None:
        distinct, counts = np.unique(values[values == values], return_counts=True)
    else:
        sums = pd.Series(weights).groupby(values).sum()
        distinct, counts = sums.index.values[sums > 0], sums.values[sums > 0]
    after = _even_cuts(counts, bins) if len(counts) > bins else np.arange(len(counts) - 1)
    return _midpoints(distinct, after + 1)


def _even_cuts(counts: np.ndarray, bins: int) -> np.ndarray:
    """After which distinct values to cut, given how many rows each has."""
    # A value that overfills a bin counts as just one bin, and the others share the rest evenly.
    share, heavy = counts.sum() / bins, 0
    while (found := (counts > share).sum()) > heavy:
        share, heavy = counts[counts <= share].sum() / (bins - found), found
    counts, cut = np.minimum(counts, share), np.arange(bins - 1)
    # A value goes to the bin that its middle falls in, but every bin gets at least one.
    middles = counts[:-1].cumsum() + counts[1:] / 2
    last = middles.searchsorted((cut + 1) * share)
    return np.maximum.accumulate(np.clip(last - cut, 0, len(counts) - bins)) + cut


def caim(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None, extra: int = 0
) -> Points:
    """The cuts of class-attribute interdependence maximization (Kurgan and Cios, 2004).

    CAIM is the mean over the intervals of (largest class count)² / (interval size). The best cut,
    the first on ties, is added while it raises CAIM or there are fewer intervals than classes.
    ``labels`` numbers the classes from 0; rows labelled -1 are left out. ``extra`` insists on
    so many more intervals, which is not CAIM but shows how much hangs on its stop.

    >>> caim(np.array([1.0, 2, 3, 4, 5]), np.array([0, 0, 1, 1, 1]))
    (2.5,)
    """
    weights = np.ones(len(values), np.int64) if weights is None else weights
    rows = np.flatnonzero((values == values) & (labels >= 0) & (weights > 0))
    if len(rows) == 0:
        return ()
    rows = rows[values[rows].argsort()]
    ordered = values[rows]
    return _midpoints(
        ordered, np.array(caim_cuts(ordered, labels[rows], weights[rows], extra), int)
    )


def _midpoints(ordered: np.ndarray, starts: np.ndarray) -> Points:
    cuts = []
    for below, above in zip(ordered[starts - 1].tolist(), ordered[starts].tolist(), strict=True):
        middle = below / 2 + above / 2
        # Prefer 0.15 to 0.15000000000000002. The last two serve neighbouring and infinite values.
        for cut in (float(f"{middle:.15g}"), middle, below, math.nextafter(above, -math.inf)):
            if below <= cut < above and cut > -math.inf:
                cuts.append(cut)
                break
    return tuple(cuts)
