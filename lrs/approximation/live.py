"""A table that changes: rows come and go in batches, in the user's own names and values."""

from collections import Counter
from collections.abc import Hashable
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrs._engine.counting import tally
from lrs.approximation.counts import LiveCounts
from lrs.support.messages import listed, measurements, no_such_class
from lrs.table.columns import as_intervals, bins_of, row_counts
from lrs.table.decision_table import DecisionTable, checked
from lrs.table.encoding import MOST_FRACTIONAL_VALUES, arrays, encode
from lrs.thresholds import ACCEPT, REJECT, Threshold, thresholds, verdicts


class _Given(NamedTuple):
    """A column of a batch. Row i holds ``values[position[i]]``, or nothing at position -1."""

    position: np.ndarray
    values: list[Hashable]


class _Codebook:
    """The values that a column holds now, with their codes (from 1; 0 is missing) and rows."""

    def __init__(self) -> None:
        self.codes: dict[Hashable, int] = {}
        self.rows = Counter[Hashable]()
        self._spare: list[int] = []  # the codes of values that have left

    def encode(self, given: _Given) -> np.ndarray:
        """Each row's code, which is -1 for a value that the column does not hold."""
        codes = [self.codes.get(value, -1) for value in given.values]
        return np.array([*codes, 0], np.int32)[given.position]

    def count(self, given: _Given, weights: np.ndarray) -> None:
        """Count rows in, or out if their weights are negative."""
        changes = tally(given.position + 1, len(given.values) + 1, weights)[1:]
        for value, change in zip(given.values, changes.tolist(), strict=True):
            if value not in self.codes:
                self.codes[value] = self._spare.pop() if self._spare else len(self.codes) + 1
            self.rows[value] += change
            if self.rows[value] == 0:
                del self.rows[value]
                self._spare.append(self.codes.pop(value))

    def would_be_measured(self, given: _Given) -> bool:
        """Whether the column would hold measurements once it had these values too."""
        new = [value for value in given.values if value not in self.codes]
        # A column with more values than these has no fractions, so the rest change nothing.
        held = islice(reversed(self.codes), MOST_FRACTIONAL_VALUES + 1)
        return bool(new) and encode(np.fromiter([*held, *new], object), None) is None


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
        self._books = {name: _Codebook() for name in (*self.attributes, self.decision)}
        self._categorical = {
            name: values.dtype
            for name, values in table.arrays.items()
            if isinstance(values, pd.Categorical)
        }
        table.positions()  # refuses measurements before any work is done
        self._length, self._counts = 0, LiveCounts()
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
        plain = (name for name in batch if name not in self._categorical)
        if names := [name for name in plain if self._books[name].would_be_measured(batch[name])]:
            raise ValueError(measurements(names))
        # Every check has passed, and only now does anything change.
        self._count_values(batch, weights)
        self._counts.add(self._encode(batch), weights)

    def remove(self, frame: pd.DataFrame) -> None:
        """Remove rows, matched by their values. If one is not there, none is removed."""
        batch, weights = self._read(frame)
        codes = self._encode(batch)
        if (row := self._counts.first_lacking(codes, weights)) is not None:
            raise ValueError(
                f"row {frame.index.tolist()[row]!r} of the batch is not in the table, or "
                "not as often as the batch has it; nothing was removed"
            )
        self._counts.add(codes, -weights)
        self._count_values(batch, -weights)

    def region_sizes(
        self, concept: Hashable, alpha: Threshold = 0.7, beta: Threshold = 0.3
    ) -> dict[str, int]:
        """How many rows are in the positive, boundary and negative regions of a class."""
        alpha, beta = thresholds(alpha, beta)
        if not isinstance(concept, Hashable):
            raise TypeError("a LiveTable has no row order, so its concept is a class, not a mask")
        classes = self._books[self.decision].codes
        if concept not in classes:
            raise ValueError(no_such_class(concept, classes))
        inside, size, alike = self._counts.profile(classes[concept])
        verdict = verdicts(inside, size, alpha, beta)
        lower = int((inside * alike)[verdict == ACCEPT].sum())
        upper = int((size * alike)[verdict != REJECT].sum())
        return {"positive": lower, "boundary": upper - lower, "negative": len(self) - upper}

    def snapshot(self) -> DecisionTable:
        """The rows as they are now: each distinct one once, weighted by its count."""
        (codes, counts), columns = self._counts.contents(len(self._books)), {}
        for (name, book), column in zip(self._books.items(), codes, strict=True):
            known = pd.Series(list(book.codes))
            position = pd.Index(book.codes.values(), int).get_indexer(column)
            if name in self.cuts:
                columns[name] = as_intervals(np.array([*known, -1])[position], self.cuts[name])
                continue
            if dtype := self._categorical.get(name):
                known = known.astype(dtype if known.isin(dtype.categories).all() else "category")
            elif known.dtype.kind in "iub" and (position < 0).any():
                known = known.convert_dtypes()  # as floats, large integers would merge
            columns[name] = known.array.take(position, allow_fill=True)
        weights = "count" if self._weights is None else self._weights
        while weights in columns:
            weights = f"{weights}_"
        frame = pd.DataFrame(columns | {weights: np.array(counts, np.int64)})
        return DecisionTable(frame, self.decision, weights, cuts=self.cuts)

    def _read(self, frame: pd.DataFrame) -> tuple[dict[Hashable, _Given], np.ndarray]:
        """The columns and the weights of a batch."""
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"a batch is a pandas DataFrame, not {type(frame)}")
        given, wanted = arrays(frame), set(self._books)
        if (names := given.keys() - {self._weights}) != wanted:
            fault = "lacks" if wanted - names else "also has"
            odd = listed(wanted - names or names - wanted)
            raise ValueError(f"a batch needs the table's columns, but it {fault} {odd}")
        weights = np.ones(len(frame), np.int64)
        if self._weights in given:
            weights = row_counts(given[self._weights], self._weights)
        given |= {name: bins_of(given[name], name, cuts) for name, cuts in self.cuts.items()}
        batch = {}
        for name in self._books:
            position, values = pd.factorize(given[name])
            batch[name] = _Given(position, values.tolist())
        return batch, weights

    def _encode(self, batch: dict[Hashable, _Given]) -> list[np.ndarray]:
        return [self._books[name].encode(given) for name, given in batch.items()]

    def _count_values(self, batch: dict[Hashable, _Given], weights: np.ndarray) -> None:
        self._length += int(weights.sum())
        for name, given in batch.items():
            self._books[name].count(given, weights)
