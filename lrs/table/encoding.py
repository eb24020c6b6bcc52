"""From a pandas column to integers that are equal exactly where its values are."""

from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from lrs._engine.compile import kernel
from lrs._engine.dictionary import few_codes, text_codes
from lrs.support.messages import listed

Values: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray
MOST_FRACTIONAL_VALUES = 32  # with more, a column of fractions holds measurements
_MANY_ROWS = 2000  # fewer do not repay compiling another loop
_HEAD = 256  # rows that usually settle what a column holds
_SIGNED = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}


class Column(NamedTuple):
    """Row i has the code ``values[i] - low``, which is ``largest`` at most. NaN has the code 0."""

    values: np.ndarray
    low: int
    largest: int


def arrays(frame: pd.DataFrame, names: list[Any] | None = None) -> dict[Hashable, Values]:
    """The columns' own arrays. They must not be changed, and they change with the frame."""
    names = frame.columns.tolist() if names is None else names
    # Every public way builds a Series, which costs more than all else that a short column needs.
    found = dict(zip(names, frame._iter_column_arrays(), strict=True))
    if len(found) < len(names):
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise ValueError(f"column names must differ, but these repeat: {listed(repeated)}")
    return found


def encode(values: Values, name: Hashable) -> Column | None:
    """The codes of a column, or None if it holds measurements. Missing is a value of its own."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iub":
        return from_integers(values)
    if isinstance(values, pd.Categorical):
        return from_integers(values.codes)
    if isinstance(values, pd.arrays.ArrowStringArray) and len(values):
        return from_integers(text_codes(values.__arrow_array__()))
    if values.dtype.kind == "f":
        return _from_floats(floats(values))
    try:
        codes, distinct = pd.factorize(values)
    except TypeError as error:
        raise TypeError(f"column {name!r} holds values with no equality: {error}") from None
    return None if holds_numbers(distinct) and measured(floats(distinct)) else from_integers(codes)


def factorize(values: Values, column: Column | None, sort: bool) -> tuple[np.ndarray, list[Any]]:
    """Codes (-1 for missing) and their values, from the ``column`` that ``encode`` gave.

    Without ``sort``, the values come in no promised order.
    """
    if column is None or column.largest > 4 * len(values) + 256:
        column = from_integers(pd.factorize(values)[0])
    raw, low, _ = column
    raw = np.fmax(raw, low) if raw.dtype.kind == "f" else raw  # NaN has the code 0
    codes = np.empty(len(raw), np.int32)
    np.subtract(raw, low, codes, dtype=np.promote_types(raw.dtype, "i4"), casting="unsafe")
    example = _examples(codes)
    rows = example[seen := (example >= 0).nonzero()[0]]
    if isinstance(values, pd.arrays.ArrowStringArray):
        rank, distinct = _ranked(values.__arrow_array__().take(rows).to_pylist())
    elif isinstance(values, np.ndarray) and values.dtype.kind in "iufb":
        rank, distinct = _ranked(values[rows].tolist())
    else:
        rank, distinct = pd.factorize(values.take(rows), sort=sort)
        rank, distinct = rank.tolist(), distinct.tolist()
    if rank != seen.tolist():
        example[seen] = rank
        codes = example.take(codes)
    return codes, distinct


def _examples(codes: np.ndarray) -> np.ndarray:
    """For each code, a row that has it, or -1."""
    example = np.full(codes.item(codes.argmax()) + 1 if len(codes) else 0, -1, np.int32)
    step = len(example) + 2**14
    for start in range(0, len(codes), step):
        if start and example.min() >= 0:
            break
        block = codes[start : start + step]
        example.put(block, np.arange(start, start + len(block), dtype=np.int32))
    return example


def _ranked(values: list[Any]) -> tuple[list[int], list[Any]]:
    distinct = sorted(value for value in values if value is not None and value == value)
    place = {value: place for place, value in enumerate(distinct)}
    return [place.get(value, -1) for value in values], distinct


def classify(values: Values, name: Hashable) -> tuple[np.ndarray, tuple[Any, ...]] | None:
    """Each row's class (-1 for missing) and the sorted classes, or None for measurements."""
    if (column := encode(values, name)) is None:
        return None
    try:
        labels, classes = factorize(values, column, sort=True)
    except TypeError as error:
        raise TypeError(f"the classes in {name!r} cannot be sorted: {error}") from None
    return read_only(labels), tuple(classes)


def holds_numbers(values: Values) -> bool:
    """Whether the values can be cut into intervals."""
    if values.dtype == object:
        numbers = ("integer", "floating", "mixed-integer-float", "decimal")
        return pd.api.types.infer_dtype(values) in numbers
    return values.dtype.kind in "iuf"


def floats(values: Values) -> np.ndarray:
    """Numbers of any type as floats, with NaN for missing."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        return values.astype(np.float64, copy=False)
    return pd.Series(values, copy=False).to_numpy(np.float64, na_value=np.nan)


def from_integers(values: np.ndarray) -> Column:
    """Integers are their own codes, counted from the smallest."""
    # Reading them all as signed keeps them distinct, and leaves fewer loops to compile.
    values = values if values.dtype.isnative else values.astype(values.dtype.newbyteorder("="))
    values = read_only(values.view(_SIGNED[values.itemsize]))
    low, high = _span(values) if len(values) else (0, 0)
    wide = high - low > 4096 and values.itemsize == 8 and len(values) > _MANY_ROWS
    if wide and (codes := few_codes(values)) is not None:  # narrow fields make for fewer words
        return from_integers(codes)
    return Column(values, low, high - low)


def _from_floats(values: np.ndarray) -> Column | None:
    if not _fractional(values[:_HEAD]):
        low, high = _whole_span(values := read_only(values))
        if low <= high:  # integers that became floats to hold a NaN
            return Column(values, low - 1, high - low + 1)
    elif more_values(values[:_HEAD], MOST_FRACTIONAL_VALUES):
        return None
    codes, distinct = pd.factorize(values)
    return None if measured(distinct) else from_integers(codes)


def measured(values: np.ndarray) -> bool:
    """Whether floats are measurements, which must not be taken as categories."""
    return _fractional(values) and more_values(values, MOST_FRACTIONAL_VALUES)


def _fractional(values: np.ndarray) -> bool:
    return bool(np.count_nonzero(np.floor(values) < values))


def more_values(values: np.ndarray, limit: int) -> bool:
    """Whether floats take more than ``limit`` values, NaN aside."""
    if len(values) > _HEAD and more_values(values[:_HEAD], limit):
        return True
    ordered = np.sort(pd.unique(values) if len(values) > _HEAD else values)
    return bool(np.count_nonzero(ordered[:-1] < ordered[1:]) >= limit)


def read_only(values: np.ndarray) -> np.ndarray:
    """numba compiles anew for each kind of array, so all take the kind that pandas hands out."""
    values = np.ascontiguousarray(values).view()
    values.setflags(write=False)
    return values


@kernel
def _span(values: np.ndarray) -> tuple[int, int]:
    low = high = values[0]
    for i in range(len(values)):  # min and max would each be compiled as a function
        low = values[i] if values[i] < low else low
        high = values[i] if values[i] > high else high
    return low, high


@kernel
def _whole_span(values: np.ndarray) -> tuple[int, int]:
    """The span of floats that are all small integers or NaN; an empty span for any others."""
    low, high, whole = 2**31, -(2**31), True
    for i in range(len(values)):
        value = values[i] if values[i] == values[i] else 0.0
        number = np.int32(value if abs(value) < 2.0**31 else 0.0)
        whole &= number == value
        low, high = number if number < low else low, number if number > high else high
    return (low, high) if whole else (1, 0)
