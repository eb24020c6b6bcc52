"""A file that is being read: what the user says about it, and what has been found so far."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from more_itertools import always_iterable

from lrs.support.messages import known, listed

LISTS = "decision", "weights", "categories", "ignore", "ignore_case", "missing", "skip"
LIMITS = {
    "bytes of text": 2e9,
    "bytes of unpacked workbook": 5e8,
    "cells": 5e8,
}
ROW = pa.list_(pa.string())

Cells: TypeAlias = pa.ChunkedArray  # a column
Row = tuple[int, list[str]]  # a line's number, and its cells


@dataclass
class Source:
    """The fields are the keywords of `read_frame`. A single value stands for a list of one."""

    decision: Any = ()
    weights: Any = ()
    categories: Any = ()
    ignore: Any = ()
    ignore_case: Any = ()
    missing: Any = ()
    skip: Any = ()
    header: int | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    types: Any = None

    def __post_init__(self) -> None:
        for name in LISTS:
            values = always_iterable(getattr(self, name))
            setattr(self, name, [clean(value) for value in values if value is not None])
        spans = [span.split("-") for span in self.skip]
        if not all(end.isdigit() for span in spans for end in span):
            raise ValueError(f"`skip` takes lines, as in 7 or 3-7, not {listed(self.skip)}")
        self.skip = {line for span in spans for line in range(int(span[0]), int(span[-1]) + 1)}
        self.types = self.types or {}
        self.spoken_for = self.decision + self.weights + self.categories + self.ignore
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"`decimal` is '.' or ',', not {self.decimal!r}")
        self.header = self.header and int(self.header)

        self.notes: list[str] = []
        self.unit = "record"  # what `lines` counts; "line" in a text, and "row" in a sheet
        self.separator = ""
        self.declared: dict[str, str] = {}  # "number", "text" or "category", if the format says
        self.inputs: list[str] = []  # columns that the file does not mean as its decision

    def wants(self, line: int) -> bool:
        """Whether a line may be the header or a row."""
        return line >= (self.header or 0) and line not in self.skip

    def fill(self, names: Iterable[str], columns: list[Cells], lines: np.ndarray) -> None:
        """Take the table's cells, and each row's line. A column without a name is numbered."""
        names = [clean(name) or f"column_{at}" for at, name in enumerate(names, 1)]
        for name, count in Counter(names).items():
            if count > 1:
                raise ValueError(
                    f"{count} columns have the duplicate name {name!r}: rename them, or set "
                    f"`header` to the {self.unit} that names the columns (0 if none does)"
                )
        self.columns, self.lines = dict(zip(names, columns, strict=True)), lines
        self.drop(np.isin(lines, list(self.skip)), "on request")

    def drop(self, rows: np.ndarray, why: str) -> None:
        """Leave out the rows that are marked, and say so."""
        if rows.all():
            raise ValueError("the file has no rows")
        if rows.any():
            self.notes.append(f"Skipped {why}: {self.unit} {listed(self.lines[rows].tolist(), 8)}.")
            self.lines = self.lines[~rows]
            self.columns = {name: cells.filter(~rows) for name, cells in self.columns.items()}


def clean(value: object) -> str:
    """Text without what cannot be seen: outer spaces, and the way an accent is stored."""
    text = str(value).replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", text).strip().strip(" \0\u200b\ufeff")


def find_name(name: object, names: Collection[str], what: str) -> Any:
    """The column or sheet of that name, or an error that suggests the nearest."""
    return known(clean(name), names, what)


def gather(rows: Iterator[Row], width: int) -> tuple[list[Cells], np.ndarray]:
    """Pairs of a line and its cells, as columns and lines. A batch at a time spares memory."""
    batches = []
    lines: list[int] = []
    while batch := dict(islice(rows, 2000)):
        lines += batch
        batches.append(pa.array(batch.values(), ROW))
    table = pa.chunked_array(batches, ROW)
    return [pc.list_element(table, at) for at in range(width)], np.array(lines)


def check(count: int, what: str) -> None:
    """Refuse a file before it can exhaust the memory."""
    if count > LIMITS[what]:
        raise ValueError(
            f"the file is too large, with over {LIMITS[what]:,.0f} {what}: read a part of it, or "
            "load it yourself and use lrs.DecisionTable or lrs.distributed"
        )
