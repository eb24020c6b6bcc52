"""The graph that regions and reducts share: from partitions to buckets of whole granules."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from dask import delayed

from lrs.distributed.cells import Cells, exchange, split
from lrs.distributed.partitions import (
    Dictionary,
    Encoded,
    Schema,
    encoded,
    gathered,
    recoded,
    shared,
)
from lrs.table.decision_table import DecisionTable


class Receipt(NamedTuple):
    """What a group of partitions must remember to hand out the answers about its cells."""

    order: np.ndarray  # where each cell that was sent stood
    ends: np.ndarray  # where each partition's cells end
    checksums: tuple[int, ...]


def shuffled(frame: Any, schema: Schema) -> tuple[list[list[Any]], Any, list[tuple[Any, int]]]:
    """Lazily: each bucket's pieces; a table whose row i has the decision that label i stands for;
    and each group's receipt, with its number of partitions.
    """
    parts = [delayed(encoded)(part, schema) for part in frame.to_delayed()]
    # An exchange takes a task per pair of groups. Groups of √n / 2 make that 4 per partition.
    size = math.ceil(math.sqrt(len(parts)) / 2)
    groups = [parts[start : start + size] for start in range(0, len(parts), size)]
    dictionary = delayed(shared)([delayed(gathered)(group) for group in groups], schema)
    sent = [delayed(_send)(group, dictionary, len(groups)) for group in groups]
    decisions = delayed(DecisionTable)(dictionary[-1].to_frame())
    receipts = [(pieces[-1], len(group)) for pieces, group in zip(sent, groups, strict=True)]
    return exchange(sent), decisions, receipts


def _send(parts: Sequence[Encoded], dictionary: Dictionary, buckets: int) -> list[Cells | Receipt]:
    cells = recoded(parts, dictionary)
    pieces, order = split(cells, range(len(dictionary) - 1), buckets)
    ends = np.cumsum([len(part.counts) for part in parts])
    return [*pieces, Receipt(order, ends, cells.checksums)]
