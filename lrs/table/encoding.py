"""From a pandas column to integers that are equal exactly where its values are."""

from collections.abc import Hashable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from lrs._engine.codes import (
    Column,
    as_integers,
    from_integers,
    from_text,
    numbered,
    read_only,
)
from lrs.support.messages import listed

Values: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray
MOST_FRACTIONAL_VALUES = 32  # with more, a column of fractions holds measurements
_HEAD = 256  # rows that usually settle what a column holds


def arrays(frame: pd.DataFrame) -> dict[Hashable, Values]:
    """The columns' own arrays. They must not be changed, and they change with the frame."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a pandas DataFrame, not {type(frame)}")
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise ValueError(f"column names must differ, but these repeat: {listed(repeated)}")
    return {name: _array(column) for name, column in frame.items()}


def _array(column: pd.Series) -> Values:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "mM":  # dates keep pandas' own type
        return column.to_numpy().astype(dtype.newbyteorder("="), copy=False)
    return column.array


def encode(values: Values, name: Hashable) -> Column | None:
    """The codes of a column, or None if it holds measurements. Missing is a value of its own."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iub":
        return from_integers(values)
    if isinstance(values, pd.Categorical):
        return from_integers(values.codes)
    if isinstance(values, pd.arrays.ArrowStringArray) and len(values):
        return from_text(pa.chunked_array(pa.array(values)))
    if values.dtype.kind == "f":
        values = floats(values)
        if measured(values[:_HEAD]):
            return None
        # Integers become floats to hold a NaN. Taking them back is far quicker than hashing.
        for kind in (np.int16, np.int32):
            integers = np.empty(len(values), kind)
            if as_integers(read_only(values), np.iinfo(kind).max, integers):
                return from_integers(integers)
    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        raise TypeError(f"column {name!r} holds values with no equality: {error}") from None
    return None if holds_numbers(distinct) and measured(floats(distinct)) else from_integers(codes)


def classify(values: Values, name: Hashable) -> tuple[np.ndarray, tuple[Any, ...]] | None:
    """Each row's class (-1 for missing) and the sorted classes, or None for measurements."""
    if (column := encode(values, name)) is None:
        return None
    if column.largest > 4 * len(values) + 256:  # too many to index an array
        column = from_integers(pd.factorize(values)[0])
    labels, example = numbered(*column)
    used = np.flatnonzero(example >= 0)
    try:
        ranks, classes = pd.factorize(values.take(example[used]), sort=True)
    except TypeError as error:
        raise TypeError(f"the classes in {name!r} cannot be sorted: {error}") from None
    if not np.array_equal(ranks, used):
        example[used] = ranks
        labels = example.take(labels)
    return read_only(labels), tuple(classes.tolist())


def holds_numbers(values: Values) -> bool:
    """Whether the values can be cut into intervals."""
    if values.dtype == object:
        numbers = ("integer", "floating", "mixed-integer-float", "decimal")
        return pd.api.types.infer_dtype(values) in numbers
    return values.dtype.kind in "iuf"


def floats(values: Values) -> np.ndarray:
    """Numbers of any type as floats, with NaN for missing."""
    return pd.Series(values, copy=False).to_numpy(np.float64, na_value=np.nan)


def measured(values: np.ndarray) -> bool:
    """Whether floats are measurements, which must not be taken as categories."""
    return bool((np.floor(values) < values).any()) and more_values(values, MOST_FRACTIONAL_VALUES)


def more_values(values: np.ndarray, limit: int) -> bool:
    """Whether floats take more than ``limit`` values, NaN aside."""
    return any(pd.notna(pd.unique(some)).sum() > limit for some in (values[:_HEAD], values))
