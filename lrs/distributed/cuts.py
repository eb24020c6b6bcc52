"""Discretizing a Dask DataFrame, with cuts that are given or fitted on a sample."""

from collections.abc import Hashable
from typing import Any

import dask.dataframe as dd
import pandas as pd

from lrs.distributed.partitions import schema_of
from lrs.support.messages import whole
from lrs.table.decision_table import Cuts, DecisionTable, Names


def sampled_cuts(
    frame: Any,
    decision: Hashable,
    method: str,
    bins: int | None = None,
    columns: Names = None,
    weights: Hashable = None,
    sample: int = 100_000,
    seed: int = 0,
) -> Cuts:
    """The cuts that ``DecisionTable.discretize`` finds on about ``sample`` random rows."""
    schema_of(frame, decision, weights, columns)
    whole(sample, "sample", 1)
    rows = frame.sample(frac=sample / max(len(frame), sample), random_state=seed)
    return DecisionTable(rows.compute(), decision, weights).discretize(method, bins, columns).cuts


def discretize(frame: Any, cuts: Cuts) -> Any:
    """Lazily, the frame with bins in the columns that ``cuts`` names.

    Bins are ordered labels such as ``"(-inf, 37.5]"``, since Parquet cannot hold intervals.
    """
    names = schema_of(frame.assign(__decision=0), "__decision", None, cuts).columns[:-1]

    def cut(part: pd.DataFrame) -> pd.DataFrame:
        table = DecisionTable(part[names].assign(__decision=0), cuts=cuts)
        part = part.copy(deep=False)
        part[names] = table.to_frame(text=True)[names]
        return part

    return frame.map_partitions(cut, meta=cut(dd.utils.make_meta(frame)))
