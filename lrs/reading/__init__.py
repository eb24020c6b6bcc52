"""A user's own file as a decision table. docs/formats.md gives the rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from lrs.reading.columns import typed_columns
from lrs.reading.formats import read_grid
from lrs.reading.grid import Options, clean, find_name
from lrs.reading.layout import tidy
from lrs.reading.totals import refuse_totals

if TYPE_CHECKING:
    from lrs.table.decision_table import DecisionTable


@dataclass(frozen=True, eq=False)
class Reading:
    """What a file held, and what was made of it."""

    frame: pd.DataFrame  # every column, in the file's order; the ignored ones as text
    decision: str
    ignored: tuple[str, ...]  # those asked for, and an unnamed column of row labels
    lines: np.ndarray  # each row's line in the file
    notes: tuple[str, ...]  # what was skipped or converted, in plain words
    cells: dict[str, pa.ChunkedArray]  # the frame's cells, exactly as the file has them


def read_table(
    path: str | PathLike[str],
    decision: str | None = None,
    *,
    weights: str | None = None,
    categories: Iterable[str] = (),
    ignore: Iterable[str] = (),
    **options: Any,
) -> "DecisionTable":
    """Read a CSV, TSV, xlsx, Parquet, ARFF or UCI `.data` file as a decision table.

    The decision defaults to the last column. The options, which `read_frame` explains, are
    `missing`, `encoding`, `sheet`, `header`, `skip` and `decimal`. What is ambiguous or broken
    raises a ValueError that names the option to use.
    """
    from lrs.table.decision_table import DecisionTable

    found = read_frame(
        path, decision, weights=weights, categories=categories, ignore=ignore, **options
    )
    frame = found.frame.drop(columns=list(found.ignored)) if found.ignored else found.frame
    return DecisionTable(frame, decision=found.decision, weights=weights)


def read_frame(
    path: str | PathLike[str],
    decision: str | None = None,
    *,
    weights: str | None = None,
    categories: Iterable[str] = (),
    ignore: Iterable[str] = (),
    missing: Iterable[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    skip: Iterable[int] = (),
    decimal: str | None = None,
) -> Reading:
    """Read a file into a typed frame, with notes on what was skipped or converted.

    Columns in `categories` keep their values as typed, and `missing` lists more values that mean
    none. `header` is the number of the line that names the columns (0 if none does), and `skip`
    lists lines to leave out. `decimal`, "." or ",", settles numbers such as 1.234.
    """
    options = Options(encoding, sheet, header, frozenset(map(int, _listed(skip))), decimal)
    grid = read_grid(Path(path).expanduser(), options)

    def columns(names: Any) -> list[str]:
        return [find_name(name, grid.names, "column") for name in _listed(names)]

    as_typed, ignored, counts = columns(categories), columns(ignore), columns(weights)
    used = columns(decision) + counts
    if clash := set(used) & set(ignored):
        raise ValueError(f"column {clash.pop()!r} is needed: take it out of `ignore`")
    ignored += tidy(grid, options.skip, named={*as_typed, *ignored, *used})
    left = [name for name in grid.names if name not in ignored + counts]
    if len(left) < 2:
        raise ValueError(f"a table needs an attribute and a decision, but the columns are {left}")
    blanks = [clean(str(value)) for value in _listed(missing)]
    typed = typed_columns(grid, {*as_typed, *grid.nominal}, set(ignored), blanks, decimal)
    if grid.by_hand:
        refuse_totals(grid, list(typed.values()))
    return Reading(
        pd.DataFrame(typed, copy=False),
        left[-1] if decision is None else used[0],
        tuple(name for name in grid.names if name in ignored),
        grid.lines,
        tuple(grid.notes),
        dict(zip(grid.names, grid.columns, strict=True)),
    )


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if pd.api.types.is_list_like(value) else [value]
