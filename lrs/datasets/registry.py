"""What is known about each table, and the check that a copy is that table."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lrs.support.messages import known


@dataclass(frozen=True)
class Dataset:
    """One table of the papers. `attributes` counts the condition attributes.

    >>> REGISTRY["wine"].classes, REGISTRY["wine"].counts
    ([1, 2, 3], [59, 71, 48])
    """

    name: str
    title: str
    paper: int
    rows: int
    attributes: int
    classes: list[int | str]
    counts: list[int]
    credit: str
    doi: str = ""
    uci_id: int = 0
    sha256: str = ""  # only a bundled table has one
    columns: Sequence[str] = ()
    archive: str = ""
    members: Sequence[str] = ()

    @property
    def bundled(self) -> bool:
        return bool(self.sha256)

    def verified(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The frame under this table's column names, or a ValueError if it is another table.

        Copies differ in their headers and in how they spell numbers, so no checksum would do.
        """
        shape = self.rows, self.attributes + 1
        counts = dict(zip(self.classes, self.counts, strict=True))
        if frame.shape != shape:
            raise ValueError(f"its rows and columns are {frame.shape}, not {shape}")
        if frame.iloc[:, -1].value_counts().to_dict() != counts:
            raise ValueError(f"its class counts are not {counts}")
        values = frame.iloc[:, :-1]
        if values.select_dtypes("number").dropna().shape != values.shape:
            raise ValueError("some of its cells are empty or are not numbers")
        return frame.set_axis([*self.columns, "class"], axis=1)


_ENTRIES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
REGISTRY = {name: Dataset(name, **entry) for name, entry in _ENTRIES.items()}


def names(paper: int | None = None) -> list[str]:
    """The tables of paper 1, of paper 2 or of both, in the papers' order.

    >>> names(2)[:3]
    ['wpbc', 'wine', 'sonar']
    """
    known(paper, (None, 1, 2), "paper")
    return [name for name, dataset in REGISTRY.items() if paper in (None, dataset.paper)]


def lookup(name: str) -> Dataset:
    """The record of a table, or a ValueError that suggests a name."""
    return REGISTRY[known(name, REGISTRY, "table")]
