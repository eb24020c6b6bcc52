"""A user's own file as a decision table. docs/formats.md gives the rules."""

import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import lrs
from lrs.reading.formats import read_cells
from lrs.reading.frame import typed_frame
from lrs.reading.source import Source, find_name


class Reading(NamedTuple):
    """What a file held, and what was made of it."""

    frame: pd.DataFrame  # every column, in the file's order; the ignored ones as text
    decision: str
    ignored: tuple[str, ...]  # those asked for, and an unnamed column of row labels
    lines: np.ndarray  # each row's line in the file
    notes: tuple[str, ...]  # what was skipped or merged, in plain words


def read_table(
    path: str | Path, decision: str | None = None, **options: Any
) -> "lrs.DecisionTable":
    """Read a text file, a workbook, Parquet, ARFF or a MATLAB matrix as a `DecisionTable`.

    The decision defaults to the last column. `read_frame` explains the options. Whatever is skipped
    or merged is said in a warning. What is ambiguous or broken raises a ValueError that names the
    way out.
    """
    found, weights = read_frame(path, decision, **options), options.get("weights")
    frame = found.frame.drop(columns=list(found.ignored))
    if frame.shape[1] < 2 + bool(weights):
        raise ValueError(
            f"a table needs an attribute and a decision, but the columns are {list(frame)}: "
            "separate the cells by commas, semicolons, tabs, spaces or |, and `ignore` fewer"
        )
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    return lrs.DecisionTable(frame, decision=found.decision, weights=weights)


def read_frame(path: str | Path, decision: str | None = None, **options: Any) -> Reading:
    """Read a file of one or more columns into a typed frame, with notes on what was done.

    Columns in `categories` keep their values as typed, those in `ignore` are not checked, in those
    in `ignore_case` `A` and `a` are one label, and `weights` holds row counts. `missing` lists more
    values that mean none. `header` is the line that names the columns (0 if none does), and `skip`
    lists lines, or ranges such as "3-7", to leave out. `decimal`, "." or ",", settles numbers such
    as 1.234. `encoding` is that of a text file, and `sheet` names a sheet or a matrix.

    `types` reads new rows as earlier ones were read. It maps columns to "number" (which includes
    truth values) or "text", and every other column is then text too.
    """
    source = Source(decision, **options)
    read_cells(Path(path).expanduser(), source)
    for name in [*source.spoken_for, *source.ignore_case, *source.types]:
        find_name(name, source.columns, "column")
    if clash := {*source.decision, *source.weights} & set(source.ignore):
        raise ValueError(f"column {clash.pop()!r} is needed: take it out of `ignore`")
    # The default decision is the last column, of those that nothing speaks against.
    unfit = source.ignore + source.weights
    last = min(reversed(source.columns), key=lambda name: (name in unfit, name in source.inputs))
    frame = typed_frame(source)
    decision = [*source.decision, last][0]
    return Reading(frame, decision, tuple(source.ignore), source.lines, tuple(source.notes))
