"""A table that changes: rows come and go in batches, in the user's own names and values."""

from collections.abc import Hashable
from copy import deepcopy
from itertools import islice

import numpy as np
import pandas as pd

from lrs._engine.counting import tally
from lrs._engine.verdicts import ACCEPT, REJECT
from lrs.approximation.counts import LiveCounts, change
from lrs.support.messages import listed, measurements, no_such_class
from lrs.table.columns import as_intervals, bins_of, row_counts
from lrs.table.decision_table import DecisionTable, checked
from lrs.table.encoding import MOST_FRACTIONAL_VALUES, Values, arrays, encode
from lrs.thresholds import Threshold, thresholds, verdicts

# For each column its distinct values, and before them each row's position among those, or -1.
Batch = dict[Hashable, tuple[np.ndarray, list]]


class LiveTable:
    """A decision table that takes and gives up rows at a cost that follows the batch.

    >>> live = LiveTable(DecisionTable(pd.DataFrame({"a": [0, 0, 1], "d": ["y", "y", "n"]})))
    >>> live.add(pd.DataFrame({"a": [1, 2], "d": ["y", "maybe"]}))
    >>> live.region_sizes("y", alpha=0.7, beta=0.3)
    {'positive': 2, 'boundary': 2, 'negative': 1}
    """

    def __init__(self, table: DecisionTable) -> None:
        self.attributes, self.decision = checked(table).attributes, table.decision
        self.cuts, self._weights = dict(table.cuts), table.weight_column
        self._types = dict(table.raw.dtypes)
        # For each column, how many rows have each value that it holds now.
        self._values: dict[Hashable, dict] = {
            name: {} for name in (*self.attributes, self.decision)
        }
        self._length, self._counts = 0, LiveCounts()
        table.positions()  # refuses measurements before any work is done
        self.add(table.raw)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<LiveTable: {len(self):,} rows, {len(self.attributes):,} attributes>"

    def __copy__(self) -> "LiveTable":
        return deepcopy(self)

    def add(self, frame: pd.DataFrame) -> None:
        """Add rows. New values and new classes are fine; cuts stay as they were fitted."""
        batch, weights = self._read(frame)
        if len(self) + int(weights.sum()) >= 2**53:
            raise ValueError("a table stands for fewer than 2**53 rows")
        if names := [name for name in batch if self._would_be_measured(name, batch[name][1])]:
            raise ValueError(measurements(names))
        self._count(batch, weights)  # every check has passed, and only now does anything change

    def remove(self, frame: pd.DataFrame) -> None:
        """Remove rows, matched by their values. If one is not there, none is removed."""
        batch, weights = self._read(frame)
        wanted: dict[tuple, int] = {}
        for row, granule, label, weight in zip(frame.index, *_rows(batch), weights, strict=True):
            wanted[granule, label] = total = wanted.get((granule, label), 0) + weight
            if total > self._counts.granules.get(granule, {}).get(label, 0):
                raise ValueError(
                    f"row {row!r} of the batch is not in the table, or "
                    "not as often as the batch has it; nothing was removed"
                )
        self._count(batch, -weights)

    def region_sizes(
        self, concept: Hashable, alpha: Threshold = 0.7, beta: Threshold = 0.3
    ) -> dict[str, int]:
        """How many rows are in the positive, boundary and negative regions of a class."""
        alpha, beta = thresholds(alpha, beta)
        if not isinstance(concept, Hashable):
            raise TypeError("a LiveTable has no row order, so its concept is a class, not a mask")
        classes = self._values[self.decision]
        if concept not in classes:
            raise ValueError(no_such_class(concept, classes))
        inside, size, alike = self._counts.profile(concept)
        verdict = verdicts(inside, size, alpha, beta)
        lower = int((inside * alike)[verdict == ACCEPT].sum())
        upper = int((size * alike)[verdict != REJECT].sum())
        return {"positive": lower, "boundary": upper - lower, "negative": len(self) - upper}

    def snapshot(self) -> DecisionTable:
        """The rows as they are now: each distinct one once, weighted by its count."""
        weights = "count" if self._weights is None else self._weights
        while weights in self._values:
            weights = f"{weights}_"
        rows = [
            (*granule, label, count)
            for granule, counts in self._counts.granules.items()
            for label, count in counts.items()
        ]
        objects = pd.DataFrame(rows, columns=[*self._values, weights], dtype=object)
        frame = pd.DataFrame({name: self._typed(name, column) for name, column in objects.items()})
        return DecisionTable(frame, self.decision, weights, cuts=self.cuts)

    def _typed(self, name: Hashable, column: pd.Series) -> Values:
        """A column of objects in the type that it had, or else in one that holds them all."""
        if name in self.cuts:
            return as_intervals(column.astype(int), self.cuts[name])
        if (dtype := self._types.get(name)) == "category":
            unchanged = column.dropna().isin(dtype.categories).all()
            return column.astype(dtype if unchanged else "category")
        typed = column.infer_objects()
        if typed.hasnans and pd.api.types.infer_dtype(column) in ("integer", "boolean"):
            return pd.array(column.tolist())
        # As floats, large integers would merge.
        return column if typed.dtype == float and typed.abs().max() >= 2**53 else typed

    def _read(self, frame: pd.DataFrame) -> tuple[Batch, np.ndarray]:
        """The columns and the weights of a batch."""
        given, wanted = arrays(frame), set(self._values)
        if (names := given.keys() - {self._weights}) != wanted:
            fault = "lacks" if wanted - names else "also has"
            odd = listed(wanted - names or names - wanted)
            raise ValueError(f"a batch needs the table's columns, but it {fault} {odd}")
        weights = row_counts(given.get(self._weights, np.ones(len(frame))), self._weights)
        given |= {name: bins_of(given[name], name, cuts) for name, cuts in self.cuts.items()}
        batch = {}
        for name in self._values:
            position, values = pd.factorize(given[name])
            batch[name] = position, values.tolist()
        return batch, weights

    def _would_be_measured(self, name: Hashable, values: list) -> bool:
        """Whether a column would hold measurements once it had these values too."""
        new = [value for value in values if value not in self._values[name]]
        if not new or self._types[name] == "category":
            return False
        # A column with more values than these has no fractions, so the rest change nothing.
        held = islice(reversed(self._values[name]), MOST_FRACTIONAL_VALUES + 1)
        return encode(np.fromiter([*held, *new], object), name) is None

    def _count(self, batch: Batch, weights: np.ndarray) -> None:
        """Count rows in, or out if their weights are negative."""
        self._length += int(weights.sum())
        self._counts.add(*_rows(batch), weights.tolist())
        for name, (position, values) in batch.items():
            amounts = tally(position + 1, 1, weights)[1:].tolist()
            for value, amount in zip(values, amounts, strict=True):
                change(self._values[name], value, amount)


def _rows(batch: Batch) -> tuple[list[tuple], list]:
    """The granule of each row, and the class. A missing value is None."""
    *columns, labels = (
        np.fromiter([*values, None], object)[at].tolist() for at, values in batch.values()
    )
    return list(zip(*columns, strict=True)) or [()] * len(labels), labels
