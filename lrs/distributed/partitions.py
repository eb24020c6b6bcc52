"""From partitions in any types to buckets of whole granules, in codes that all of them share.

Each partition is encoded alone, by the rules used in memory, and lists its distinct values. These
lists are merged into one dictionary, so equality never depends on how the rows were partitioned.
"""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import tokenize
from dask.task_spec import TaskRef
from more_itertools import chunked

from lrs._engine.codes import Column, from_integers
from lrs._engine.counting import tally
from lrs._engine.granules import address
from lrs._engine.packing import Packed, pack
from lrs._engine.threads import one_thread
from lrs.distributed.cells import Cells, narrow, split
from lrs.distributed.graph import Graph
from lrs.support.messages import measurements
from lrs.table.columns import row_counts
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import Values, arrays, encode

Dictionary = list[np.ndarray]  # for each column, the value that each code stands for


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
    checksum: str  # of the cells, in their order


def schema_of(
    frame: Any, decision: Hashable, weights: Hashable, attributes: Names = None
) -> Schema:
    """Check the names, without computing anything."""
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"expected a Dask DataFrame, not {type(frame)}")
    table = DecisionTable(dd.utils.make_meta(frame), decision, weights)
    names = [table.attributes[position] for position in table.positions(attributes)]
    return Schema([*names, table.decision], weights, table.raw)


def sending(frame: Any, schema: Schema) -> tuple[Graph, dict[TaskRef, int]]:
    """A graph, and in it what each group of partitions sends, with the size of that group."""
    counted = frame.map_partitions(_count, schema, meta=schema.empty, enforce_metadata=False)
    graph = Graph(counted.optimize())  # reading and counting become one task
    # An exchange takes a task per pair of groups. Groups of √n make that one per partition.
    groups = list(chunked(graph.inputs, math.isqrt(len(graph.inputs))))
    dictionary = graph.call(_shared, [graph.call(_gather, group) for group in groups], schema)
    return graph, {
        graph.call(_send, group, dictionary, len(groups)): len(group) for group in groups
    }


@one_thread()
def encoded(part: pd.DataFrame, schema: Schema) -> tuple[np.ndarray, Encoded]:
    """Each row's cell, and the cells."""
    values = arrays(part)
    packed = pack([_column(values[name], name) for name in schema.columns], len(part))
    cell, leaders = packed.granules(range(len(schema.columns)))
    distinct, unread, dictionary = packed.take(leaders).narrowed(), np.empty_like(leaders), []
    for name, (word, shift, top, _) in zip(schema.columns, distinct.fields.tolist(), strict=True):
        slots = np.zeros(top + 1 if len(part) else 0, np.intp)  # unused codes repeat a value
        address(distinct.words[word], shift, top, slots, unread)
        dictionary.append(np.fromiter(values[name].take(leaders[slots - 1]).tolist(), object))
    weights = None if schema.weights is None else row_counts(values[schema.weights], schema.weights)
    counts = narrow(tally(cell, len(leaders), weights))
    return cell, Encoded(distinct, counts, dictionary, tokenize(distinct.words, counts, dictionary))


def _column(values: Values, name: Hashable) -> Column:
    column = encode(values, name)
    # Objects that are all numbers here may stand beside words in another partition.
    if column is None and values.dtype != object:
        raise ValueError(measurements([name]))
    return column or from_integers(pd.factorize(values)[0])


def _count(part: pd.DataFrame, schema: Schema) -> Encoded:
    return encoded(part, schema)[1]


def _union(dictionaries: Sequence[Dictionary]) -> Dictionary:
    """Each value once. Missing has the code 0."""
    columns = map(np.concatenate, zip(*dictionaries, strict=True))
    return [np.append(np.array([None]), pd.factorize(values)[1]) for values in columns]


def _gather(parts: Sequence[Encoded]) -> Dictionary:
    return _union([part.dictionary for part in parts])


def _shared(dictionaries: Sequence[Dictionary], schema: Schema) -> Dictionary:
    """The dictionary of the whole table, with the check that no one partition can make."""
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

    The receipt has each cell's bucket, where each partition's cells end, and their checksums.
    """
    packed, counts, dictionaries, checksums = zip(*parts, strict=True)
    ends, columns = np.cumsum(list(map(len, packed))), []
    for at, values in enumerate(dictionary):
        # In place, since the page faults of NumPy's temporary arrays would cost a third more time.
        codes = np.empty(ends[-1], np.min_scalar_type(len(values)))
        for rows, own, end in zip(packed, dictionaries, ends, strict=True):
            # The shared values come first, so numbering by first appearance gives their codes.
            slots = pd.factorize(np.append(values, own[at]))[0][len(values) :] + 2
            word, shift, top, _ = rows.fields[at].tolist()
            address(rows.words[word], shift, top, slots, codes[end - len(rows) :])
        columns.append(Column(codes, 0, len(values) - 1))
    classes = pd.Categorical.from_codes(codes.astype(int) - 1, pd.Index(values[1:], object))
    cells = Cells(pack(columns[:-1], len(codes)), classes, np.hstack(counts))
    pieces, bucket = split(cells, range(len(columns) - 1), buckets)
    return [*pieces, (bucket, ends, checksums)]
