"""A file that is being read: what the user says about it, and what has been found so far."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
from pandas.api.types import is_list_like

from lrs.support.messages import known, listed

LISTS = "decision", "weights", "categories", "ignore", "ignore_case", "missing", "skip"
LIMITS = {
    "bytes of text": 2e9,
    "bytes of unpacked workbook": 5e8,
    "cells": 5e8,
}


@dataclass
class Source:
    """The fields are the keywords of `read_frame`. A single value stands for a list of one."""

    decision: Any = None
    weights: Any = None
    categories: Any = None
    ignore: Any = None
    ignore_case: Any = None
    missing: Any = None
    skip: Any = None
    header: Any = None
    decimal: Any = None
    encoding: Any = None
    sheet: Any = None
    types: Any = None

    def __post_init__(self) -> None:
        for name in LISTS:
            given = getattr(self, name)
            values = given if is_list_like(given) else [given]
            setattr(self, name, [clean(value) for value in values if value is not None])
        spans = [span.split("-") for span in self.skip]
        if not all(end.isdigit() for span in spans for end in span):
            raise ValueError(f"`skip` takes lines, as in 7 or 3-7, not {listed(self.skip)}")
        self.skip = {line for span in spans for line in range(int(span[0]), int(span[-1]) + 1)}
        self.types = self.types or {}
        self.spoken_for = [*self.decision, *self.weights, *self.categories, *self.ignore]
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"`decimal` is '.' or ',', not {self.decimal!r}")
        self.header = self.header and int(self.header)

        self.notes: list = []
        self.unit = "line"  # what `lines` counts; or "row", or "record"
        self.separator = ""
        self.declared: dict = {}  # "number", "text" or "category", if the format has types
        self.inputs: list = []  # columns that the file does not mean as its decision

    def wants(self, line: int) -> bool:
        """Whether a line may be the header or a row."""
        return line >= (self.header or 0) and line not in self.skip

    def fill(self, names: Any, columns: list, lines: Any = None) -> None:
        """Take the table's cells, as Arrow arrays, and each row's line if it has one."""
        names = list(map(clean, names))
        for name, count in Counter(names).items():
            if count > 1:
                raise ValueError(
                    f"{count} columns have the duplicate name {name!r}: rename them, or set "
                    f"`header` to the {self.unit} that names the columns (0 if none does)"
                )
        if lines is None:
            self.unit, lines = "record", np.arange(len(columns[0])) + 1
        self.columns, self.lines = dict(zip(names, columns, strict=True)), np.array(lines)
        self.drop(np.flatnonzero(np.isin(self.lines, list(self.skip))), "on request")

    def drop(self, rows: np.ndarray, why: str) -> None:
        """Leave out the rows at these positions, and say so."""
        if len(rows):
            self.notes.append(f"Skipped {why}: {self.unit} {listed(self.lines[rows].tolist(), 8)}.")
            keep = np.delete(np.arange(len(self.lines)), rows)
            self.lines = self.lines[keep]
            self.columns = {name: cells.take(keep) for name, cells in self.columns.items()}
        if not len(self.lines):
            raise ValueError("the file has no rows")


def clean(value: object) -> str:
    """Text without what cannot be seen: outer spaces, and the way an accent is stored."""
    text = str(value).replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", text).strip().strip(" \0\u200b\ufeff")


def find_name(name: object, names: Any, what: str) -> Any:
    """The column or sheet of that name, or an error that suggests the nearest."""
    return known(clean(name), names, what)


def gather(rows: Iterator, width: int) -> tuple:
    """Pairs of a line and its cells, as columns and lines. A batch at a time spares memory."""
    columns: list = [[] for _ in range(width)]
    lines: list = []
    while batch := dict(islice(rows, 2000)):
        lines += batch
        for chunks, *values in islice(zip_longest(columns, *batch.values(), fillvalue=""), width):
            chunks.append(pa.array(values, "string"))
    return [pa.chunked_array(chunks, "string") for chunks in columns], lines


def check(count: int, what: str) -> None:
    """Refuse a file before it can exhaust the memory."""
    if count > LIMITS[what]:
        raise ValueError(
            f"the file is too large, with over {LIMITS[what]:,.0f} {what}: read a part of it, or "
            "load it yourself and use lrs.DecisionTable or lrs.distributed"
        )
