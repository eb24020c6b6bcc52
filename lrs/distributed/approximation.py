"""Regions as a lazy group-by and join."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from operator import getitem
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd

from lrs._engine.granules import number_columns
from lrs._engine.threads import one_thread
from lrs.approximation.regions import REGIONS, row_regions
from lrs.distributed.cells import Cells, joined
from lrs.distributed.partitions import Schema, encoded, schema_of, sending
from lrs.support.messages import no_such_class
from lrs.table.decision_table import Names
from lrs.thresholds import Threshold, thresholds


def regions(
    frame: Any,
    decision: Hashable,
    concept: Hashable,
    alpha: Threshold = 0.7,
    beta: Threshold = 0.3,
    attributes: Names = None,
    weights: Hashable = None,
) -> Any:
    """Lazily, the frame with a ``region`` column for a class. Rows keep their order and index.

    Each partition counts its own distinct rows. Only those are shuffled, packed into words, so one
    huge granule costs nothing; and a byte for each travels back. No partition waits in memory
    meanwhile: it is read a second time to be marked.
    """
    alpha, beta = thresholds(alpha, beta)
    schema = schema_of(frame, decision, weights, attributes)
    if "region" in frame.columns:
        raise ValueError("the frame already has a column 'region'; rename or drop it")
    if not isinstance(concept, Hashable):
        raise TypeError("here a concept is a class; assign a mask as a column and name True")
    frame = frame.optimize()  # so that its partitions stay as they are now
    graph, senders = sending(frame, schema)
    buckets = graph.exchange(senders)
    judged = [graph.call(_judge, pieces, concept, alpha, beta) for pieces in buckets]
    keys = []
    for sender, answers in zip(senders, graph.exchange(judged), strict=True):
        handed = graph.call(_hand_out, answers, graph.call(getitem, sender, -1))
        keys += [result.key for result in graph.unpack(handed, senders[sender])]
    marks = dd.from_graph(graph, pd.Series(dtype=np.uint8), frame.divisions, keys, "marks")
    meta = schema.empty.assign(region=pd.Categorical([], REGIONS))
    # Optimizing joins the second reading to the marking, and keeps later steps from changing it.
    return frame.map_partitions(_mark, marks, schema, meta=meta).optimize()


@one_thread()
def _judge(
    pieces: Sequence[Cells], concept: Hashable, alpha: Fraction, beta: Fraction
) -> list[np.ndarray]:
    """The regions of each piece's cells."""
    packed, labels, counts = joined(pieces)
    known = labels.categories.tolist()
    if pd.isna(concept) or concept not in known:
        raise ValueError(no_such_class(concept, known))
    inside = labels.codes == known.index(concept)
    granule, _ = number_columns(packed.words)
    region = row_regions(granule, inside, counts, alpha, beta)
    return np.split(region, np.cumsum([len(piece.counts) for piece in pieces]))


def _hand_out(answers: Sequence[np.ndarray], receipt: Any) -> list[pd.Series]:
    """For each partition of a group the regions of its cells, named by its checksum."""
    bucket, ends, checksums = receipt
    region = np.empty(len(bucket), np.uint8)
    region[bucket.argsort(kind="stable")] = np.concatenate(answers)
    parts = np.split(region, ends[:-1])
    return [pd.Series(part, name=name) for part, name in zip(parts, checksums, strict=True)]


@one_thread()
def _mark(part: pd.DataFrame, marks: pd.Series, schema: Schema) -> pd.DataFrame:
    cell, cells = encoded(part, schema)
    if marks.name != cells.checksum:
        raise ValueError("the frame gave other rows when it was read again; persist() it first")
    return part.assign(region=pd.Categorical.from_codes(marks.to_numpy().take(cell), REGIONS))
