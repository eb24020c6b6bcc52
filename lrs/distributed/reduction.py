"""An exact reduct of a table whose distinct rows need not fit on one machine."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from lrs.distributed.partitions import (
    Schema,
    classes_of,
    granules_of,
    mapped,
    route,
    schema_of,
    table_of,
)
from lrs.reduction.greedy import additions, deletions, suffices
from lrs.reduction.kinds import KINDS, Relabelled, class_counts, granule_labels, kept, relabel
from lrs.reduction.reducts import HEURISTICS, Reduct, Step
from lrs.support.messages import listed
from lrs.support.progress import progress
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
    if not isinstance(preserve, str) or preserve not in KINDS:
        raise ValueError(f"preserve must be one of {listed(KINDS)}, not {preserve!r}")
    if heuristic not in HEURISTICS:
        raise ValueError(f"heuristic must be one of {listed(HEURISTICS)}, not {heuristic!r}")
    if not isinstance(sample, int) or sample < 2:
        raise ValueError(f"sample is a number of rows from 2 up, not {sample!r}")
    schema = schema_of(frame, decision, weights)
    blank = frame[schema.decision].isna()
    blank = blank if weights is None else frame[weights].where(blank, 0)
    classes, unlabelled = classes_of(frame, schema).compute(), blank.sum().compute()
    cells = mapped(frame[schema.columns], _cells, schema, pd.Index(classes, tupleize_cols=False))
    granules = mapped(cells.shuffle("route", ignore_index=True), _label, schema.keys, preserve)
    if hasattr(getattr(dask.base.get_scheduler(), "__self__", None), "scheduler_info"):
        granules = granules.persist()  # workers can spill it; a local scheduler could not
    seen = granules.nsmallest(sample, "route").compute()
    if seen.empty:
        raise ValueError(f"no row has a decision in {schema.decision!r}")
    complete, problem = len(seen) < sample, _problem(seen, schema.keys)

    def holds(attributes: Sequence[int]) -> bool:
        nonlocal seen, problem
        if not suffices(problem, attributes):
            return False
        if complete:
            return True
        report(f"checking {len(attributes)} attributes")
        found = _violations(granules, [schema.keys[a] for a in sorted(attributes)], sample // 2)
        seen = pd.concat([seen, found], ignore_index=True)
        problem = _problem(seen, schema.keys)
        return found.empty

    chosen, steps = list[int](), []
    with progress("reduct") as report:
        while not holds(chosen):
            partition = problem.whole.refine(chosen)
            candidates = [a for a in problem.attributes if a not in chosen]
            for addition in additions(partition, candidates, heuristic):
                chosen.append(addition.attribute)
                steps.append(Step("add", schema.attributes[addition.attribute]))
        for attribute in deletions(chosen, holds):
            chosen.remove(attribute)
            steps.append(Step("drop", schema.attributes[attribute]))
    names = tuple(schema.attributes[a] for a in sorted(chosen))
    return Reduct(names, tuple(steps), int(unlabelled))


def _problem(seen: pd.DataFrame, keys: Sequence[str]) -> Relabelled:
    return relabel(table_of(seen, keys, label=seen["label"], weight=seen["weight"]), KINDS[0])


def _cells(part: pd.DataFrame, schema: Schema, classes: pd.Index) -> pd.DataFrame:
    """One row per granule and class of a partition, with its count."""
    table = schema.table(part)
    granule, leaders = granules_of(table)
    keep = (table.labels >= 0) & (True if table.weights is None else table.weights > 0)
    weights = None if table.weights is None else table.weights[keep]
    owner, local, counts = class_counts(granule[keep], table.labels[keep], weights)
    rows = schema.in_transit(part, leaders[owner])
    shared = classes.get_indexer(pd.Index(table.classes, tupleize_cols=False)).astype(np.int32)
    return rows.assign(route=route(rows, schema.keys), decision=shared[local], weight=counts)


def _label(cells: pd.DataFrame, keys: list[str], kind: str) -> pd.DataFrame:
    """One row per granule, with its label spelt out so that all partitions agree on it."""
    if cells.empty:
        return cells[[*keys, "route", "weight"]].assign(label=pd.array([], "str"))
    granule, leaders = granules_of(table_of(cells, keys))
    counts = granule, cells["decision"].to_numpy(), cells["weight"].to_numpy()
    labels, sizes = granule_labels(*counts, kind)
    owner, *summary = (part for part in kept(Summary.of(*counts), kind) if part is not None)
    _, examples, labels = np.unique(labels, return_index=True, return_inverse=True)
    spans = zip(owner.searchsorted(examples), owner.searchsorted(examples, "right"), strict=True)
    spelt = pd.array([str([part[a:b].tolist() for part in summary]) for a, b in spans], "str")
    return cells.iloc[leaders][[*keys, "route"]].assign(weight=sizes, label=spelt.take(labels))


def _violations(granules: Any, keys: list[str], most: int) -> pd.DataFrame:
    """Up to ``most`` pairs of rows that agree on the keys and differ in their labels."""
    # Thinning first means that few keys, and so huge granules, give little to shuffle.
    together = mapped(granules, _thin, keys).shuffle("group", ignore_index=True)
    pairs = partial(_pairs, keys=keys, most=most)
    found = together.reduction(pairs, meta=dd.utils.make_meta(together))
    return found.compute().drop(columns="group")


def _thin(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Of the rows with the same keys and label, the one with the least hash."""
    rows = rows.sort_values("route")
    rows = rows.iloc[granules_of(table_of(rows.assign(kind=rows["label"]), [*keys, "kind"]))[1]]
    return rows.assign(group=route(rows, keys))


def _pairs(rows: pd.DataFrame, keys: list[str], most: int) -> pd.DataFrame:
    rows = rows.sort_values(["group", "route"])
    table = table_of(rows, keys, label=rows["label"])
    granule, leaders = granules_of(table)
    others = np.flatnonzero(table.labels != table.labels[leaders][granule])
    mixed, earliest = np.unique(granule[others], return_index=True)
    return rows.iloc[np.concatenate([leaders[mixed[:most]], others[earliest[:most]]])]
