"""Regions as a lazy group-by and join."""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from lrs._engine.counting import tally
from lrs.approximation.regions import REGIONS, placed
from lrs.distributed.partitions import (
    Schema,
    classes_of,
    granules_of,
    mapped,
    route,
    schema_of,
    table_of,
)
from lrs.support.messages import no_such_class
from lrs.table.decision_table import DecisionTable, Names
from lrs.thresholds import Threshold, thresholds, verdicts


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

    Each partition counts its own granules. Only those counts are shuffled, so one huge granule
    costs nothing, and only the verdicts travel back.
    """
    alpha, beta = thresholds(alpha, beta)
    schema = schema_of(frame, decision, weights, attributes)
    if "region" in frame.columns:
        raise ValueError("the frame already has a column 'region'; rename or drop it")
    if not pd.api.types.is_scalar(concept) and not isinstance(concept, tuple):
        raise TypeError("here a concept is a class; assign a mask as a column and name True")
    frame = frame.optimize()  # so that its partitions stay as they are now
    parts, empty = frame.to_delayed(), dd.utils.make_meta(frame)
    counts = dd.from_delayed(
        [dask.delayed(_count)(part, origin, schema, concept) for origin, part in enumerate(parts)],
        meta=_count(empty, 0, schema, concept),
        verify_meta=False,
    )
    judged = mapped(counts.shuffle("route", ignore_index=True), _judge, schema, alpha, beta)
    returned = judged.set_index("origin", divisions=list(range(len(parts) + 1))).to_delayed()
    classes = classes_of(frame, schema)
    joined = [
        dask.delayed(_join)(part, found, schema, concept, classes)
        for part, found in zip(parts, returned, strict=True)
    ]
    meta = empty.assign(region=pd.Categorical([], REGIONS))
    divisions = frame.divisions if frame.known_divisions else None
    return dd.from_delayed(joined, meta, divisions, verify_meta=False)


def _inside(table: DecisionTable, concept: Hashable) -> np.ndarray:
    return table.mask(concept) if concept in table.classes else np.zeros(len(table), bool)


def _count(part: pd.DataFrame, origin: int, schema: Schema, concept: Hashable) -> pd.DataFrame:
    table = schema.table(part)
    granule, leaders = granules_of(table)
    inside = _inside(table, concept) * (1 if table.weights is None else table.weights)
    rows = schema.in_transit(part, leaders)
    return rows.assign(
        route=route(rows, schema.keys),
        origin=np.int32(origin),
        granule=np.arange(len(rows), dtype=np.int32),
        inside=tally(granule, len(rows), inside),
        size=tally(granule, len(rows), table.weights),
    )


def _judge(rows: pd.DataFrame, schema: Schema, alpha: Fraction, beta: Fraction) -> pd.DataFrame:
    granule, leaders = granules_of(table_of(rows, schema.keys))
    inside, size = (tally(granule, len(leaders), rows[n].to_numpy()) for n in ("inside", "size"))
    return rows[["origin", "granule"]].assign(verdict=verdicts(inside, size, alpha, beta)[granule])


def _join(
    part: pd.DataFrame, found: pd.DataFrame, schema: Schema, concept: Hashable, classes: Any
) -> pd.DataFrame:
    if concept not in classes:
        raise ValueError(no_such_class(concept, classes))
    table, verdict = schema.table(part), np.empty(len(found), np.uint8)
    verdict[found["granule"].to_numpy()] = found["verdict"].to_numpy()
    region = placed(verdict, granules_of(table)[0], _inside(table, concept))
    return part.assign(region=pd.Categorical.from_codes(region, REGIONS))
