"""Small granules: rows sorted by granule and run, in shards that threads work on apart."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64

from lrs._engine.compile import kernel
from lrs._engine.counting import counting_sort
from lrs._engine.runs import Runs, Sizes


class Shard(NamedTuple):
    """Whole granules. Each of the ``rows`` has a ``weight``, a ``granule`` and a ``run``.

    A granule or run is named by the weight of the rows before it, which scoring makes use of.
    """

    words: np.ndarray
    rows: np.ndarray
    heaviest: int  # no granule weighs more

    @classmethod
    def of(cls, runs: Runs, drop_pure: bool) -> "Shard":
        """The rows, sorted by their runs."""
        words, weights, run, last, heaviest = runs
        row = np.dtype([(name, weights.dtype) for name in ("weight", "granule", "run")], align=True)
        rows = np.empty(len(run), row)
        granule = last.cumsum(dtype=uint32) - last
        rows["weight"], rows["granule"], rows["run"] = weights, granule.take(run), run
        order, ends = counting_sort(run, 0, -1, len(last))
        order = order[ends[0] :]  # without run 0
        return cls(words, rows, heaviest)._regrouped(order, ends[-1:] - ends[0], drop_pure)[0]

    def split(
        self, keys: np.ndarray, shift: int, top: int, drop_pure: bool
    ) -> tuple["Shard", Sizes]:
        """Split every granule by ``keys >> shift & top``.

        The sort is stable, so each part of an old granule stays together, with its runs in order.
        """
        order, ends = counting_sort(keys, shift, top, top + 1)
        return self._regrouped(order, ends, drop_pure)

    def _regrouped(
        self, order: np.ndarray, ends: np.ndarray, drop_pure: bool
    ) -> tuple["Shard", Sizes]:
        rows, kept, heaviest, sizes = _regroup(self.rows, order, ends, drop_pure)
        # The mode "wrap" checks no bounds.
        return Shard(self.words.take(kept, 1, mode="wrap"), rows, heaviest), sizes

    def cut(self, length: int) -> Iterator["Shard"]:
        """Shards of whole granules, with about this many rows each."""
        words, rows, heaviest = self
        granule = rows["granule"].copy()
        cuts = sorted({*granule.searchsorted(granule[::length]).tolist(), len(rows)})
        for a, b in pairwise(cuts):  # a granule weighs the step to the next one
            weight = np.diff(granule[a : b + 1]).max() if b < len(rows) else heaviest
            yield Shard(words[:, a:b].copy(), rows[a:b], int(weight))


@kernel
def _regroup(rows: np.ndarray, order: np.ndarray, ends: np.ndarray, drop_pure: bool) -> tuple:
    """``rows[order]``, with granules and runs named anew, and also broken at the ``ends``.

    Rows of pure granules may be dropped. So it also gives where the others came from, the weight
    of the heaviest granule, and the sizes.
    """
    out, kept = np.empty_like(rows), np.empty(len(order), np.intp)
    heaviest = length = weight = errors = read = 0
    start = granule = run = majority = 0  # of the granule in hand
    for end in ends:
        while read < end:
            source, read = order[uint64(read)], read + 1
            old, new, final = rows[source], out[uint64(length)], read == end
            following = rows[source if final else order[uint64(read)]]
            kept[uint64(length)] = source
            new.weight, new.granule, new.run = old.weight, granule, run
            length, weight = length + 1, weight + old.weight
            if final or following.run != old.run:
                majority = max(majority, weight - run)
                if final or following.granule != old.granule:
                    errors += weight - granule - majority
                    if drop_pure and run == granule:  # its last run is its first
                        length, weight = start, granule
                    heaviest = max(heaviest, weight - granule)
                    start, granule, majority = length, weight, 0
                run = weight
    return out[:length], kept[:length], heaviest, Sizes(length, weight, errors)
