"""Large granules: each row has the number of its run, and no row moves.

A run is the rows of one granule that share a label. While runs are few, a table of runs × values
is small, and one pass over the rows fills it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import int64, uint64

from lrs._engine.compile import ZERO, kernel

Sizes = tuple[int, int, int]  # the rows that are left, their weight, and their errors
_CELLS = 2**19  # that stay in a processor's cache


class Runs(NamedTuple):
    """Runs count from 1, granule by granule. Rows that were dropped are in run 0."""

    words: np.ndarray
    weights: np.ndarray
    run: np.ndarray
    last: np.ndarray  # whether each run is the last of its granule
    counter: Any  # the type that holds any sum of weights
    heaviest: int  # no granule weighs more

    def room(self) -> int:
        """For how many values a table of runs × values is quicker than sorting the rows."""
        return min(len(self.run), _CELLS) // len(self.last)

    def where(self, keep: np.ndarray) -> "Runs":
        """Only these rows."""
        rows = keep.nonzero()[0]
        return Runs(self.words.take(rows, 1), self.weights[rows], self.run[rows], *self[3:])

    def split(
        self, keys: np.ndarray, shift: int, top: int, drop_pure: bool
    ) -> tuple["Runs", Sizes]:
        """Split every granule by a field of its rows' keys."""
        words, weights, old, ends, counter, _ = self
        cells = np.zeros((top + 1) * len(ends), counter)
        run, last = np.empty_like(old), np.zeros(len(cells), np.bool_)
        count, heaviest, length, weight, errors = _split(
            keys, shift, top, weights, old, ends, drop_pure, cells, run, last
        )
        runs = Runs(words, weights, run, last[: count + 1], counter, heaviest)
        return runs.where(run > 0) if 2 * length < len(run) else runs, (length, weight, errors)


@kernel
def _split(
    keys: np.ndarray,
    shift: int,
    top: int,
    weights: np.ndarray,
    old: np.ndarray,
    ends: np.ndarray,
    drop_pure: bool,
    cells: np.ndarray,
    run: np.ndarray,
    last: np.ndarray,
) -> tuple[int, int, int, int, int]:
    """Weigh each cell, put the number of a new run in place of its weight, and tell its rows."""
    width = len(ends)
    for i in range(len(run)):
        run[i] = cell = uint64((int64(keys[i]) >> shift & top) * width + old[i])
        cells[cell] += weights[i]
    count = heaviest = length = weight = errors = size = majority = largest = ZERO
    for start in range(0, len(cells), width):
        cells[start] = 0
        for r in range(1, width):
            share = int64(cells[start + r])
            count, size = count + (share > 0), size + share
            cells[start + r] = count
            if share > majority:
                majority, largest = share, start + r
            if ends[r] and size:
                if drop_pure and size == majority:
                    cells[largest], count = 0, count - 1
                else:
                    last[count], heaviest, weight = True, max(heaviest, size), weight + size
                errors, size, majority = errors + size - majority, 0, 0
    for i in range(len(run)):
        run[i] = number = cells[run[i]]
        length += number > 0
    return count, heaviest, length, weight, errors
