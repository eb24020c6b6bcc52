"""A table that changes: rows come and go in batches, in the user's own names and values."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from lrs._engine.counts import Batch, Counts
from lrs.approximation.regions import region_sizes, row_regions
from lrs.support.messages import listed, measurements, no_such_class
from lrs.table.columns import as_intervals, bins_of, row_counts
from lrs.table.decision_table import DecisionTable, checked
from lrs.table.encoding import Values, arrays, encode, factorize
from lrs.thresholds import Threshold, thresholds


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
        self._names = [*self.attributes, self.decision]
        self._categorical = {n for n in self._names if isinstance(table.arrays[n], pd.Categorical)}
        table.positions()  # refuses measurements before any work is done
        self._counts = self._count([self._batch(table.arrays)])

    def __len__(self) -> int:
        return int(self._counts.per_class.sum())

    def __repr__(self) -> str:
        return f"<LiveTable: {len(self):,} rows, {len(self.attributes):,} attributes>"

    def add(self, frame: pd.DataFrame) -> None:
        """Add rows. New values and new classes are fine; cuts stay as they were fitted."""
        batch = self._read(frame)
        if len(self) + int(batch.weights.sum()) >= 2**53:
            raise ValueError("a table stands for fewer than 2**53 rows")
        if self._counts.worn_out() or not self._counts.add(batch):
            # Like a list that doubles: rare enough that the cost per row stays constant.
            self._counts = self._count([self._counts.contents(), batch])

    def remove(self, frame: pd.DataFrame) -> None:
        """Remove rows, matched by their values. If one is not there, none is removed."""
        absent = self._counts.remove(self._read(frame))
        if absent is not None:
            raise ValueError(
                f"row {frame.index[[absent]].tolist()[0]!r} of the batch is not in the table, or "
                "not as often as the batch has it; nothing was removed"
            )

    def region_sizes(
        self, concept: Hashable, alpha: Threshold = 0.7, beta: Threshold = 0.3
    ) -> dict[str, int]:
        """How many rows are in the positive, boundary and negative regions of a class."""
        alpha, beta = thresholds(alpha, beta)
        if not isinstance(concept, Hashable):
            raise TypeError("a LiveTable has no row order, so its concept is a class, not a mask")
        classes, present = self._counts.values[-1], self._counts.per_class
        if concept not in classes or not present[classes[concept]]:
            raise ValueError(no_such_class(concept, [c for c in classes if present[classes[c]]]))
        inside, size, alike = self._counts.profile(classes[concept])
        # Granules with equal counts act as one, of two weighted rows: inside and outside.
        weights = np.concatenate([inside * alike, (size - inside) * alike])
        granule = np.arange(len(weights), dtype=np.uint32) % np.uint32(len(size))
        region = row_regions(granule, np.arange(len(weights)) < len(size), weights, alpha, beta)
        sizes = region_sizes(region, weights)
        return sizes | {"negative": len(self) - sizes["positive"] - sizes["boundary"]}

    def snapshot(self) -> DecisionTable:
        """The rows as they are now: each distinct one once, weighted by its count."""
        contents, columns = self._counts.contents(), {}
        for name, (codes, values) in zip(self._names, contents.columns, strict=True):
            known = pd.Series(values)
            if name in self.cuts:
                columns[name] = as_intervals(np.array([*values, -1])[codes], self.cuts[name])
            elif name in self._categorical:
                columns[name] = pd.Categorical(known).take(codes, allow_fill=True)
            else:
                if known.dtype.kind in "iub" and (codes < 0).any():
                    known = known.convert_dtypes()  # as floats, large integers would merge
                columns[name] = known.array.take(codes, allow_fill=True)
        weights = "count" if self._weights is None else self._weights
        while weights in columns:
            weights = f"{weights}_"
        frame = pd.DataFrame(columns | {weights: contents.weights})
        return DecisionTable(frame, self.decision, weights, cuts=self.cuts)

    def _read(self, frame: pd.DataFrame) -> Batch:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"a batch is a pandas DataFrame, not {type(frame)}")
        given, wanted = arrays(frame), set(self._names)
        if (names := given.keys() - {self._weights}) != wanted:
            faults = {"lacks": wanted - names, "also has": names - wanted}
            said = " and ".join(f"{verb} {listed(some)}" for verb, some in faults.items() if some)
            raise ValueError(f"a batch needs the table's columns, but it {said}")
        return self._batch(given)

    def _batch(self, given: dict[Hashable, Values]) -> Batch:
        given = given | {name: bins_of(given[name], name, cuts) for name, cuts in self.cuts.items()}
        columns = [factorize(given[n], encode(given[n], n), sort=False) for n in self._names]
        if self._weights in given:
            return Batch(columns, row_counts(given[self._weights], self._weights))
        return Batch(columns, np.ones(len(given[self.decision]), np.int64))

    def _count(self, batches: Sequence[Batch]) -> Counts:
        counts = Counts(batches, [name in self._categorical for name in self._names])
        if names := [self._names[column] for column in counts.measured]:
            raise ValueError(measurements(names))
        for batch in batches:
            counts.add(batch)
        return counts
