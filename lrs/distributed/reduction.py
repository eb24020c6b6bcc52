"""An exact reduct of a table whose distinct rows need not fit on one machine."""

from collections.abc import Hashable, Sequence
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.delayed import Delayed
from dask.task_spec import TaskRef

from lrs._engine.granules import number_columns
from lrs._engine.packing import Attributes
from lrs._engine.threads import one_thread
from lrs.distributed.cells import Cells, joined, narrow, split
from lrs.distributed.graph import Graph
from lrs.distributed.partitions import Schema, schema_of, sending
from lrs.reduction.greedy import additions
from lrs.reduction.kinds import KINDS, kept
from lrs.reduction.reducts import HEURISTICS, Reduct, pruned
from lrs.reduction.relabelled import Relabelled
from lrs.support.messages import known, whole
from lrs.support.progress import progress
from lrs.table.decision_table import DecisionTable
from lrs.table.summary import Summary


def reduct(
    frame: Any,
    decision: Hashable,
    preserve: str = "maximum_distribution",
    heuristic: str = "entropy",
    weights: Hashable = None,
    sample: int = 50_000,
) -> Reduct:
    """A valid and minimal reduct, found on a sample and checked on the whole table.

    The client searches ``sample`` distinct rows. The cluster checks the answer, and sends back at
    most as many rows that it fails to tell apart. Each failed check adds an attribute or proves
    one needed, so there are at most two checks per attribute. Rows are picked by their hash,
    so the result depends on neither their order nor the partitions.
    """
    known(preserve, KINDS, "kind to preserve")
    known(heuristic, HEURISTICS, "heuristic")
    whole(sample, "sample", 2)
    schema = schema_of(frame, decision, weights)
    names = schema.columns[:-1]
    everything = range(len(names))
    *granules, unlabelled = _granules(frame, schema, preserve)
    graph = Graph(*granules)
    seen = _fetch(graph, graph.inputs, everything, sample)
    if not seen.packed:
        raise ValueError(f"no row has a decision in {schema.columns[-1]!r}")
    complete, problem = len(seen.packed) < sample, _problem(seen, everything)

    def holds(attributes: list[int]) -> bool:
        nonlocal seen, problem
        if not problem.suffices(attributes):
            return False
        if complete:
            return True
        report(f"checking {len(attributes)} attributes")
        graph = Graph(*granules)
        senders = [graph.call(_send, cells, attributes, len(granules)) for cells in graph.inputs]
        found = [graph.call(_confused, pieces, attributes) for pieces in graph.exchange(senders)]
        confused = _fetch(graph, found, attributes, sample)
        seen = joined([seen, confused])
        problem = _problem(seen, everything)
        return not confused.packed

    added: dict[int, Sequence[float]] = {}
    with progress("reduct") as report:
        while not holds(chosen := list(added)):
            candidates = [a for a in problem.packed.varying(everything) if a not in added]
            for addition in additions(problem.whole.refine(chosen), candidates, heuristic):
                added[addition.attribute] = ()
        return pruned(names, added, holds, unlabelled.compute())


def _granules(frame: Any, schema: Schema, kind: str) -> tuple[Any, ...]:
    """Compute and keep each bucket's labelled granules, and last the rows with no decision."""
    graph, senders = sending(frame, schema)
    labelled = [graph.call(_label, pieces, kind) for pieces in graph.exchange(senders)]
    granules, blanks = zip(*(graph.unpack(bucket, 2) for bucket in labelled), strict=True)
    results = *granules, graph.call(sum, list(blanks))
    return dask.persist(*(Delayed(result.key, graph) for result in results), optimize_graph=False)


def _fetch(graph: Graph, buckets: list[TaskRef], attributes: Attributes, most: int) -> Cells:
    """Bring the ``most`` cells with the lowest hashes to the client."""
    lowest = [graph.call(_lowest, cells, attributes, most) for cells in buckets]
    result = graph.call(_lowest, graph.call(joined, lowest), attributes, most)
    return Delayed(result.key, graph).compute()


def _problem(seen: Cells, attributes: Attributes) -> Relabelled:
    codes = pd.DataFrame({attribute: seen.packed.codes(attribute) for attribute in attributes})
    table = DecisionTable(codes.assign(label=seen.labels, count=seen.counts), "label", "count")
    return Relabelled(table, KINDS[0])


@one_thread()
def _label(pieces: Sequence[Cells], kind: str) -> tuple[Cells, int]:
    """A bucket's cells merged into labelled granules, and how many rows have no decision."""
    cells = joined(pieces)
    blank = cells.labels.isna()
    unlabelled = int(cells.counts[blank].sum())
    cells = cells.take(np.flatnonzero(~blank & (cells.counts > 0)))
    if cells.packed:
        granule, leaders = number_columns(cells.packed.words)
        summary = Summary.of(granule, cells.labels.codes, cells.counts)
        labels = kept(summary, kind).to_pandas().array  # as bytes, which mean the same anywhere
        cells = Cells(cells.packed.take(leaders), labels, narrow(summary.sizes))
    return cells, unlabelled


def _lowest(cells: Cells, attributes: Attributes, most: int) -> Cells:
    """The ``most`` cells whose keys have the lowest hashes, with equal keys side by side."""
    if len(found := cells.hashes(attributes)) > most:
        cells = cells.take(np.flatnonzero(found <= np.partition(found, most)[most]))
    order = np.lexsort([*cells.packed.words, *cells.keys(attributes), cells.hashes(attributes)])
    return cells.take(order[:most])


@one_thread()
def _thinned(cells: Cells, attributes: Attributes) -> Cells:
    """Of the cells with the same key and label only one: that with the lowest hash."""
    group, _ = number_columns(np.vstack([cells.keys(attributes), narrow(cells.labels.codes)]))
    hashes = pd.Series(cells.hashes(range(len(cells.packed.fields))))
    return cells.take(hashes.groupby(group, sort=False).idxmin().to_numpy())


def _send(cells: Cells, attributes: Attributes, buckets: int) -> list[Cells]:
    # Thinning first means that few keys, and so huge granules, give little to shuffle.
    return split(_thinned(cells, attributes), attributes, buckets)[0]


@one_thread()
def _confused(pieces: Sequence[Cells], attributes: Attributes) -> Cells:
    """The cells that share their key with a cell of another label."""
    cells = _thinned(joined(pieces), attributes)
    granule, _ = cells.packed.granules(attributes)
    return cells.take(np.flatnonzero(np.bincount(granule)[granule] > 1))
