"""The counts that travel between workers, and how equal keys find each other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from lrs._engine.packing import Attributes, Packed
from lrs.table.columns import row_counts


class Cells(NamedTuple):
    """Cell i stands for ``counts[i]`` rows with the same packed attributes and the same label."""

    packed: Packed
    labels: pd.Categorical  # missing where the rows have no decision
    counts: np.ndarray

    def take(self, rows: np.ndarray) -> "Cells":
        """The cells at these positions."""
        return Cells(self.packed.take(rows), self.labels.take(rows), self.counts[rows])

    def keys(self, attributes: Attributes) -> np.ndarray:
        """The packed words, without the other attributes."""
        return self.packed.words & self.packed.masks(attributes)[:, None]

    def hashes(self, attributes: Attributes) -> np.ndarray:
        """A hash of each key. It routes and samples, and never decides what is equal."""
        hashes = np.zeros(1, np.uint64)
        for words in self.keys(attributes):
            hashes = pd.util.hash_array(words ^ hashes)
        return hashes


def narrow(numbers: np.ndarray) -> np.ndarray:
    """Non-negative integers in as few bytes as they need."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def joined(pieces: Sequence[Cells]) -> Cells:
    """The pieces, one after another, with counts whose sums are exact."""
    packed, labels, counts = zip(*pieces, strict=True)
    words = np.hstack([some.words for some in packed])
    return Cells(
        replace(packed[0], words=words),
        union_categoricals(labels),
        row_counts(np.hstack(counts), "frame"),
    )


def split(cells: Cells, attributes: Attributes, buckets: int) -> tuple[list[Cells], np.ndarray]:
    """One piece per bucket, with equal keys in the same one; and each cell's bucket."""
    bucket = narrow(cells.hashes(attributes) % buckets)
    return [cells.take(np.flatnonzero(bucket == some)) for some in range(buckets)], bucket
