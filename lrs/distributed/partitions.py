"""From partitions in any types to integer codes that mean the same in all of them.

Each partition is encoded alone, and keeps one example of each of its values. The examples are put
together as ``compute()`` would put the rows together, and encoded by the ordinary rules. So values
are equal here exactly when they are equal in memory.
"""

import zlib
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd

from lrs._engine.counting import tally
from lrs._engine.packing import Packed, pack
from lrs._engine.threads import one_thread
from lrs.distributed.cells import Cells, narrow
from lrs.support.messages import measurements
from lrs.table.columns import row_counts
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import Column, arrays, encode, from_integers

Dictionary = list[pd.Series]  # for each column its distinct values, whose positions are their codes


class Schema(NamedTuple):
    """Which columns play which part."""

    columns: list[Hashable]  # the attributes, and last the decision
    weights: Hashable


class Encoded(NamedTuple):
    """The distinct rows of a partition, in codes of its own."""

    packed: Packed
    counts: np.ndarray
    dictionary: Dictionary
    checksum: int


def schema_of(
    frame: Any, decision: Hashable, weights: Hashable, attributes: Names = None
) -> Schema:
    """Check the names, without computing anything."""
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"expected a Dask DataFrame, not {type(frame)}")
    empty = DecisionTable(dd.utils.make_meta(frame), decision, weights)
    names = [empty.attributes[position] for position in empty.positions(attributes)]
    return Schema([*names, empty.decision], weights)


def distinct_rows(part: pd.DataFrame, schema: Schema) -> tuple[np.ndarray, np.ndarray, Packed, int]:
    """Each row's cell, each cell's first row, the packed rows, and a checksum of their order."""
    rows = part[schema.columns]
    packed = _packed(rows)
    # Text is coded in order of appearance, so the words alone could miss a reordering.
    head = ascii(rows.head(32).to_numpy(object).tolist()).encode()
    checksum = zlib.crc32(packed.words, zlib.crc32(head))
    return *packed.granules(range(rows.shape[1])), packed, checksum


@one_thread()
def encoded(part: pd.DataFrame, schema: Schema) -> Encoded:
    """Merge the equal rows of a partition."""
    cell, leaders, packed, checksum = distinct_rows(part, schema)
    packed, columns, dictionary = packed.take(leaders), [], []
    for position, name in enumerate(schema.columns):
        codes, examples = packed.granules([position])
        columns.append(from_integers(codes))
        dictionary.append(part[name].take(leaders[examples]).reset_index(drop=True))
    weights = None
    if schema.weights is not None:
        weights = row_counts(part[schema.weights].array, schema.weights)
    counts = narrow(tally(cell, len(leaders), weights))
    return Encoded(pack(columns, len(leaders)), counts, dictionary, checksum)


def gathered(parts: Sequence[Encoded]) -> tuple[Dictionary, int]:
    """The dictionary of some partitions, and their total weight."""
    total = sum(int(part.counts.sum()) for part in parts)
    return _union([part.dictionary for part in parts]), total


def shared(groups: Sequence[tuple[Dictionary, int]], schema: Schema) -> Dictionary:
    """The dictionary of the whole table, with the checks that no one partition can make."""
    dictionaries, totals = zip(*groups, strict=True)
    row_counts(np.array(totals), schema.weights)
    dictionary = _union(dictionaries)
    for position, values in enumerate(dictionary):
        if encode(values.array, values.name) is None:
            raise ValueError(measurements([values.name]))
        # Once sorted, the codes do not depend on the order of the rows.
        with suppress(TypeError, NotImplementedError):
            dictionary[position] = values.sort_values()
    return dictionary


def recoded(parts: Sequence[Encoded], dictionary: Dictionary) -> Cells:
    """The cells of some partitions, one partition after another, in the shared codes."""
    columns = []
    for position, values in enumerate(dictionary):
        examples = [values, *(part.dictionary[position] for part in parts)]
        # The shared values come first, so numbering by first appearance gives their codes.
        numbers = narrow(_numbered(_concatenated(examples))[0])
        lookups = np.split(numbers, np.cumsum([len(some) for some in examples[:-1]]))[1:]
        codes = [
            lookup.take(part.packed.codes(position).view(np.int64))
            for lookup, part in zip(lookups, parts, strict=True)
        ]
        columns.append(Column(np.concatenate(codes), 0, max(len(values) - 1, 0)))
    counts = np.concatenate([part.counts for part in parts])
    checksums = tuple(part.checksum for part in parts)
    return Cells(pack(columns[:-1], len(counts)), columns[-1].values, counts, checksums)


def _packed(rows: pd.DataFrame) -> Packed:
    columns = []
    for name, values in arrays(rows).items():
        column = encode(values, name)
        # Objects that are all numbers here may stand beside words in another partition.
        if column is None and values.dtype != object:
            raise ValueError(measurements([name]))
        columns.append(column or from_integers(pd.factorize(values)[0]))
    return pack(columns, len(rows))


def _numbered(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each value's number, in order of appearance, and where each number first appears."""
    return _packed(values.to_frame()).granules([0])


def _concatenated(examples: Sequence[pd.Series]) -> pd.Series:
    if any(values.dtype == "category" for values in examples):
        # Where the categories differ, pandas would fall back to plain values, and round integers.
        return pd.concat([values.astype(object) for values in examples]).astype("category")
    return pd.concat(examples)


def _union(dictionaries: Sequence[Dictionary]) -> Dictionary:
    columns = map(_concatenated, zip(*dictionaries, strict=True))
    return [values.take(_numbered(values)[1]) for values in columns]
