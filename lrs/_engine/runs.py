"""Large granules: each row has the number of its run, and no row moves.

A run is the rows of one granule that share a label. While runs are few, a table of runs × values
is small, and one pass over the rows fills it.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint64

from lrs._engine.compile import kernel

_CELLS = 2**19  # that stay in a processor's cache


class Sizes(NamedTuple):
    """What a split leaves."""

    length: int  # rows
    weight: int
    errors: int  # the weight of the rows outside their granule's most frequent label


class Runs(NamedTuple):
    """Runs count from 1, granule by granule. Rows that were dropped are in run 0."""

    words: np.ndarray
    weights: np.ndarray  # of a type that also holds their sum
    run: np.ndarray
    last: np.ndarray  # whether each run is the last of its granule
    heaviest: int  # no granule weighs more

    def room(self) -> int:
        """For how many values a table of runs × values is quicker than sorting the rows."""
        return min(len(self.run), _CELLS) // len(self.last)

    def where(self, keep: np.ndarray) -> "Runs":
        """Only these rows."""
        rows = np.flatnonzero(keep)
        return self._replace(
            words=self.words.take(rows, 1), weights=self.weights[rows], run=self.run[rows]
        )

    def split(
        self, keys: np.ndarray, shift: int, top: int, drop_pure: bool
    ) -> tuple["Runs", Sizes]:
        """Split every granule by ``keys >> shift & top``."""
        runs, sizes = _split(self, keys, shift, top, drop_pure)
        return runs.where(runs.run > 0) if 2 * sizes.length < len(runs.run) else runs, sizes


@kernel
def _split(
    old: Runs, keys: np.ndarray, shift: int, top: int, drop_pure: bool
) -> tuple[Runs, Sizes]:
    """Each (value, old run) that has rows becomes a run."""
    width = len(old.last)
    run, cells = np.empty_like(old.run), np.zeros((top + 1) * width, old.weights.dtype)
    last = np.zeros(len(cells), np.bool_)
    for row in range(len(run)):  # weigh the cells
        run[row] = cell = uint64((int64(keys[row]) >> shift & top) * width + old.run[row])
        cells[cell] += old.weights[row]

    count = heaviest = weight = errors = size = majority = leading = 0
    for start in range(0, len(cells), width):  # put each cell's number in place of its weight
        cells[start] = 0
        for cell in range(start + 1, start + width):
            share = int64(cells[cell])
            count, size = count + (share > 0), size + share
            cells[cell] = count
            if share > majority:
                majority, leading = share, cell
            if old.last[cell - start] and size:  # a granule ends
                if drop_pure and size == majority:
                    cells[leading], count = 0, count - 1
                else:
                    last[count], heaviest, weight = True, max(heaviest, size), weight + size
                errors, size, majority = errors + size - majority, 0, 0

    length = 0
    for row in range(len(run)):  # tell the rows
        run[row] = number = cells[run[row]]
        length += number > 0
    new = Runs(old.words, old.weights, run, last[: count + 1], heaviest)
    return new, Sizes(length, weight, errors)
