"""Cells as Arrow arrays: their spelling, the numbers that they spell, and their form for pandas."""

import re
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrs.reading.grid import clean

INTEGER = r"0|-?[1-9]\d{0,17}"  # as Python would write it
NUMBER = {
    mark: rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"
    for mark, other in (".,", ",.")
}
FRACTION = re.compile(r"(?m)^ *-?(?![1-9]\d{0,2}[.,]\d{3} *$)\d+([.,])\d+ *$")  # but not 1.234
NO_COUNT = re.compile(r"[.,](0\d|\d{4})")  # no section is numbered 1.05
CODE_NAME = re.compile(r"(?i)(?<![a-z])(code|id|icd|version|section)(?![a-z])")
NULLABLE = {
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}
STR, NA = pd.StringDtype("pyarrow", np.nan), pa.array(["NA"])


class Values:
    """The distinct values of a batch of columns, so that Arrow answers each question once."""

    def __init__(self, columns: list[pa.ChunkedArray], blanks: pa.Array) -> None:
        cells = pa.chunked_array([chunk for column in columns for chunk in column.chunks])
        encoded = cells.dictionary_encode(null_encoding="encode").chunks
        codes = np.concatenate([chunk.indices.to_numpy() for chunk in encoded])
        self.codes = codes.reshape(len(columns), -1)
        text = pc.utf8_trim(encoded[-1].dictionary.cast(pa.large_string()), " \t\n\r\0")
        foreign = pc.invert(pc.string_is_ascii(text))
        if foreign.true_count:
            cleaned = [clean(value) for value in text.filter(foreign).to_pylist()]
            text = pc.replace_with_mask(text, foreign, pa.array(cleaned, text.type))
        self.text = text = _without(text, blanks)
        self.valid = _mask(text.is_valid())
        bare = cache(lambda: _bare(text))
        self.match = match = cache(lambda pattern: _matches(text, pattern))
        self.match_bare = match_bare = cache(lambda pattern: _matches(bare(), pattern))
        self.integers = cache(lambda: only(text, match(INTEGER)).cast(pa.int64()))
        self.numbers = cache(
            lambda mark, whole: _parsed(only(bare(), match_bare(NUMBER[mark])), mark, whole)
        )


def _bare(text: pa.Array) -> pa.Array:
    """The text without a currency or a per cent sign."""
    text = pc.replace_substring(text, "−", "-")
    return pc.replace_substring_regex(text, r"^([-+]?)[$€£¥₹] ?| ?[%$€£¥₹]$", r"\1")


def _parsed(text: pa.Array, mark: str, whole: bool) -> pa.Array:
    text = pc.replace_substring_regex(text, rf"^\+|[{'.,'.replace(mark, '')} '’]", "")
    if whole:
        return only(text, _matches(text, r"-?\d{1,18}")).cast(pa.int64())
    return pc.replace_substring(text, ",", ".").cast(pa.float64())


def measurements(name: str, cells: pa.ChunkedArray, blanks: pa.Array) -> np.ndarray | None:
    """A short cut for plain decimal fractions, of which nearly all may be distinct."""
    head = "\n".join(filter(None, cells[:100].to_pylist()))
    fraction = ("." in head or "," in head) and FRACTION.search(head)
    if not fraction or CODE_NAME.search(name):
        return None
    cells = _without(pc.ascii_trim_whitespace(cells), pa.concat_arrays([blanks, NA]))
    if fraction[1] == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        numbers = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    # Whatever may be a code, such as 007 or 1.10, goes the long way.
    sizes = np.abs(numbers)
    padded = (_mask(pc.starts_with(cells, "0")) & (sizes >= 1)).any()
    if padded and len(pc.binary_length(cells).drop_null().unique()) > 1:
        return None
    if not NO_COUNT.search(head) and (numbers[_mask(pc.ends_with(cells, "0"))] % 1 > 0).any():
        return None
    return None if (sizes >= 1e15).any() else np.require(numbers, requirements="W")


def marks_shown(columns: list[pa.ChunkedArray]) -> set[str]:
    """The decimal marks that the first rows use beyond doubt."""
    chunks = [chunk for cells in columns for chunk in cells[:1000].chunks]
    values = pc.utf8_trim_whitespace(pa.chunked_array(chunks, pa.string()).unique())
    point, comma = (_matches(values, NUMBER[mark]) for mark in ".,")
    return {mark for mark, sure in ((".", point & ~comma), (",", comma & ~point)) if sure.any()}


def for_pandas(values: pa.Array | pa.ChunkedArray) -> Any:
    """Whole numbers and truth values stay such where some are missing."""
    if values.type == pa.large_string():
        return pd.arrays.ArrowStringArray(values, dtype=STR)
    if values.type == pa.float64() or (values.type == pa.int64() and not values.null_count):
        return np.require(values.to_numpy(zero_copy_only=False), requirements="W")
    if values.null_count and pa.types.is_signed_integer(values.type):
        values = values.cast(pa.int64())
    nullable = NULLABLE.get if values.null_count else None
    return values.to_pandas(types_mapper=nullable, date_as_object=False).array


def _mask(found: pa.Array) -> np.ndarray:
    return (found.fill_null(False) if found.null_count else found).to_numpy(zero_copy_only=False)


def _matches(values: pa.Array, pattern: str) -> np.ndarray:
    return _mask(pc.match_substring_regex(values, f"^(?:{pattern})$"))


def only(values: pa.Array, which: np.ndarray) -> pa.Array:
    return pc.if_else(which, values, pa.scalar(None, values.type))


def _without(values: pa.Array, gaps: pa.Array) -> pa.Array:
    found = pc.is_in(values, gaps)
    gap = pa.scalar(None, values.type)
    return pc.if_else(found, gap, values) if pc.any(found).as_py() else values
