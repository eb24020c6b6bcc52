"""A pandas column read as numbers, as bins or as counts."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from more_itertools import always_iterable

from lrs._engine.threads import each
from lrs.support.messages import known, whole
from lrs.table.cuts import Points, caim, equal_frequency
from lrs.table.encoding import Values, floats, holds_numbers, more_values

_FEW_VALUES = 10  # a column with no more values than this is left uncut by default


def numbers(values: Values, name: Hashable) -> np.ndarray:
    """A column as floats, with NaN for missing."""
    if not holds_numbers(values) and not pd.isna(values).all():
        raise ValueError(f"column {name!r} does not hold numbers, so it cannot be cut")
    return floats(values)


def bins_of(values: Values, name: Hashable, cuts: Sequence[float]) -> np.ndarray:
    """The bin of each number, or of each interval that ``to_frame`` gave; -1 where missing."""
    if isinstance(values, pd.Categorical):
        held = values.categories
        if isinstance(held, pd.IntervalIndex) or held.inferred_type == "string":
            intervals = _intervals(cuts)  # an interval and its text are spelt alike
            found = intervals.astype(str).get_indexer(held.astype(str))
            if (found < 0).any():
                raise ValueError(f"the intervals in {name!r} are not those of its cuts")
            held = intervals.right[found]
        return np.append(bins_of(held, name, cuts), np.int8(-1))[values.codes]
    values = numbers(values, name)
    bins = np.searchsorted(cuts, values).astype(np.min_scalar_type(-len(cuts) - 1))
    bins[np.isnan(values)] = -1
    return bins


def as_intervals(bins: np.ndarray, cuts: Sequence[float], text: bool = False) -> pd.Categorical:
    """Bins as the intervals that they stand for, or as their ``text``, which Parquet can hold."""
    intervals = _intervals(cuts)
    return pd.Categorical.from_codes(bins, intervals.astype(str) if text else intervals, True)


def _intervals(cuts: Sequence[float]) -> pd.IntervalIndex:
    return pd.IntervalIndex.from_breaks([-np.inf, *cuts, np.inf])


def fit_cuts(
    columns: Mapping[Hashable, Values],
    asked: Iterable[Hashable] | None,
    labels: np.ndarray | None,
    bins: int,
    weights: np.ndarray | None,
) -> dict[Hashable, Points]:
    """Cuts by CAIM if there are labels, and else of equal frequency, in column order.

    If none are ``asked`` for, the numeric columns with many values are cut.
    """
    bins = whole(bins, "bins", 1)
    if asked is None:
        rows = slice(None) if weights is None else weights > 0
        names = [name for name, values in columns.items() if holds_numbers(values)]
        names = [name for name in names if more_values(floats(columns[name])[rows], _FEW_VALUES)]
    else:
        chosen = {known(name, columns, "attribute") for name in always_iterable(asked)}
        names = [name for name in columns if name in chosen]

    def fit(name: Hashable) -> Points:
        values = numbers(columns[name], name)
        if labels is None:
            return equal_frequency(values, bins, weights)
        return caim(values, labels, weights)

    work = 30 * len(columns[names[0]]) if names else 0  # mostly for sorting
    return dict(zip(names, each(fit, names, work), strict=True))


def row_counts(values: Values, name: Hashable) -> np.ndarray:
    """A column of weights, checked."""
    counts = floats(values) if holds_numbers(values) else np.full(len(values), np.nan)
    wrong = ~((counts >= 0) & (counts == np.floor(counts)))
    if wrong.any():
        raise ValueError(
            f"weights are whole numbers from 0 up, but column {name!r} "
            f"holds {values[[wrong.argmax()]].tolist()[0]!r}"
        )
    if counts.sum() >= 2**53:
        raise ValueError(f"the weights in {name!r} must sum to less than 2**53")
    return counts.astype(np.int64)
