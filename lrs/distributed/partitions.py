"""From partitions in any types to buckets of whole granules, in codes that all of them share.

Each partition is encoded alone, by the rules used in memory, and lists its distinct values. These
lists are merged into one dictionary, so equality never depends on how the rows were partitioned.
"""

import math
import zlib
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask import delayed

from lrs._engine.codes import Column
from lrs._engine.counting import tally
from lrs._engine.packing import Packed, pack
from lrs._engine.threads import one_thread
from lrs.distributed.cells import Cells, apart, exchange, narrow, split
from lrs.support.messages import measurements
from lrs.table.columns import row_counts
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import arrays, encode, factorize

Dictionary = list[np.ndarray]  # each column's distinct values; a position is a code; 0 is missing


class Schema(NamedTuple):
    """Which columns play which part."""

    columns: list[Hashable]  # the attributes, and last the decision
    weights: Hashable
    empty: pd.DataFrame  # of the frame's types


class Encoded(NamedTuple):
    """The cells of a partition: its distinct rows, decision included, in codes of its own."""

    packed: Packed
    counts: np.ndarray
    dictionary: Dictionary
    checksum: int  # of all rows, in their order


def schema_of(
    frame: Any, decision: Hashable, weights: Hashable, attributes: Names = None
) -> Schema:
    """Check the names, without computing anything."""
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"expected a Dask DataFrame, not {type(frame)}")
    table = DecisionTable(dd.utils.make_meta(frame), decision, weights)
    names = [table.attributes[position] for position in table.positions(attributes)]
    return Schema([*names, table.decision], weights, table.raw)


def shuffled(frame: Any, schema: Schema) -> tuple[list[list[Any]], Any, list[tuple[Any, int]]]:
    """Lazily: the pieces of each bucket; the classes, by their labels; and for each group of
    partitions what it needs to hand out answers (see ``_send``), with its number of partitions.
    """
    parts = [delayed(_count)(part, schema) for part in frame.to_delayed()]
    # An exchange takes a task per pair of groups. Groups of √n / 2 make that 4 per partition.
    size = math.ceil(math.sqrt(len(parts)) / 2)
    groups = [parts[start : start + size] for start in range(0, len(parts), size)]
    dictionary = delayed(_shared)([delayed(_gather)(group) for group in groups], schema)
    sent = [delayed(_send)(group, dictionary, len(groups)) for group in groups]
    receipts = [(pieces[-1], len(group)) for pieces, group in zip(sent, groups, strict=True)]
    return exchange(sent), dictionary[-1], receipts


@one_thread()
def encoded(part: pd.DataFrame, schema: Schema) -> tuple[np.ndarray, Encoded]:
    """Each row's cell, and the cells."""
    values, columns, dictionary = arrays(part), [], []
    for name in schema.columns:
        column = encode(values[name], name)
        # Objects that are all numbers here may stand beside words in another partition.
        if column is None and values[name].dtype != object:
            raise ValueError(measurements([name]))
        codes, distinct = factorize(values[name], column, sort=False)
        columns.append(Column(codes, -1, len(distinct)))
        dictionary.append(np.fromiter([None, *distinct], object))
    packed = pack(columns, len(part))
    cell, leaders = packed.granules(range(len(columns)))
    weights = None if schema.weights is None else row_counts(values[schema.weights], schema.weights)
    counts = narrow(tally(cell, len(leaders), weights))
    # Text is coded in order of appearance, so the words alone could miss a reordering.
    spelt = ascii([some[:100].tolist() for some in dictionary]).encode()
    checksum = zlib.crc32(packed.words, zlib.crc32(spelt))
    return cell, Encoded(packed.take(leaders), counts, dictionary, checksum)


def _count(part: pd.DataFrame, schema: Schema) -> Encoded:
    return encoded(part, schema)[1]


def _union(dictionaries: Sequence[Dictionary]) -> Dictionary:
    columns = map(np.concatenate, zip(*dictionaries, strict=True))
    return [np.insert(pd.factorize(values)[1], 0, None) for values in columns]


def _gather(parts: Sequence[Encoded]) -> tuple[Dictionary, int]:
    """The dictionary of a group, and its total weight."""
    return _union([part.dictionary for part in parts]), sum(part.counts.sum() for part in parts)


def _shared(groups: Sequence[tuple[Dictionary, int]], schema: Schema) -> Dictionary:
    """The dictionary of the whole table, with the checks that no one partition can make."""
    dictionaries, totals = zip(*groups, strict=True)
    row_counts(np.array(totals), schema.weights)
    dictionary = _union(dictionaries)
    for name, values in zip(schema.columns, dictionary, strict=True):
        if schema.empty[name].dtype != "category" and encode(values, name) is None:
            raise ValueError(measurements([name]))
        with suppress(TypeError):  # once sorted, the codes do not depend on the order of the rows
            values[1:].sort()
    return dictionary


@one_thread()
def _send(parts: Sequence[Encoded], dictionary: Dictionary, buckets: int) -> list[Any]:
    """A group's cells in the shared codes, as one piece per bucket, and last a receipt.

    The receipt says where each cell stood, where each partition's cells end, and its checksum.
    """
    packed, counts, dictionaries, checksums = zip(*parts, strict=True)
    columns = []
    for position, (values, *own) in enumerate(zip(dictionary, *dictionaries, strict=True)):
        # The shared values come first, so numbering by first appearance gives their codes.
        numbers = narrow(pd.factorize(np.concatenate([values, *own]))[0] + 1)
        lookups = apart(numbers, [values, *own])[1:]
        codes = [
            lookup.take(rows.codes(position).view(np.int64))
            for lookup, rows in zip(lookups, packed, strict=True)
        ]
        columns.append(Column(np.concatenate(codes), 0, len(values) - 1))
    labels = columns.pop().values
    cells = Cells(pack(columns, len(labels)), labels, np.concatenate(counts), checksums)
    pieces, order = split(cells, range(len(columns)), buckets)
    return [*pieces, (order, np.cumsum([len(some) for some in counts]), checksums)]
