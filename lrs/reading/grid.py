"""A table's cells as a file gives them, before they have types."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa

from lrs.support.messages import known, listed

Row = tuple[int, Sequence[str]]  # a line's number and its cells


@dataclass(frozen=True)
class Options:
    """What the user says about a file, where the file itself leaves doubt."""

    encoding: str | None
    sheet: str | None
    header: int | None
    skip: frozenset[int]
    decimal: str | None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"`decimal` is '.' or ',', not {self.decimal!r}")
        if self.header is not None and not (isinstance(self.header, int) and self.header >= 0):
            raise ValueError(f"`header` is a line's number, or 0 for none, not {self.header!r}")


@dataclass
class Grid:
    """A table's cells before they have types: text, unless the format gives types itself."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    notes: list[str] = field(default_factory=list)
    unit: str = "line"  # what `lines` counts
    separator: str = ""
    nominal: tuple[str, ...] = ()  # columns that the file declares to be categories

    def __post_init__(self) -> None:
        given = [clean(name) for name in self.names]
        self.names = [name or numbered(at) for at, name in enumerate(given)]
        self.unnamed = [numbered(at) for at, name in enumerate(given) if not name]
        for name, count in Counter(self.names).items():
            if count > 1:
                where = [at + 1 for at, other in enumerate(self.names) if other == name]
                raise ValueError(
                    f"columns {listed(where)} have the duplicate name {name!r}: rename them, or "
                    f"set `header` to the {self.unit} that names the columns (0 if none does)"
                )

    @property
    def by_hand(self) -> bool:
        """Whether people lay the format out, unlike Parquet and ARFF."""
        return bool(self.separator) or self.unit == "row"

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def drop(self, rows: np.ndarray, what: str) -> None:
        if len(rows):
            self.notes.append(
                f"Skipped {what}: {self.unit} {listed(self.lines[rows].tolist(), 8)}."
            )
            keep = np.ones(len(self.lines), bool)
            keep[rows] = False
            self.columns = [column.filter(keep) for column in self.columns]
            self.lines = self.lines[keep]


def clean(text: str) -> str:
    """Text without what cannot be seen: outer spaces, and the way an accent is stored."""
    text = text.replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", text).strip().strip(" \0\u200b\ufeff")


def numbered(at: int) -> str:
    return f"column_{at + 1}"


def find_name(name: object, names: Sequence[str], what: str) -> str:
    """The column or sheet of that name, or an error that suggests the nearest."""
    return str(known(clean(str(name)), names, what))


def gather(rows: Iterable[Row], width: int) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Rows as columns of that width, a batch at a time to spare memory."""
    rows, chunks, lines = iter(rows), [], []
    while batch := list(islice(rows, 2000)):
        lines += [line for line, _ in batch]
        even = [c if len(c) == width else [*c, *[""] * width][:width] for _, c in batch]
        chunks.append([pa.array(cells, pa.string()) for cells in zip(*even, strict=True)])
    columns = [pa.chunked_array([c[at] for c in chunks], pa.string()) for at in range(width)]
    return columns, np.array(lines, np.int64)
