"""Small granules: rows sorted by granule and run, in shards that threads work on apart."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import int64, uint32, uint64

from lrs._engine.compile import ZERO, kernel
from lrs._engine.runs import Runs, Sizes

# A row's "granule" and "run" are the weight that precedes them, which both names them and serves
# the heuristics' counters.
_FIELDS = ("weight", "granule", "run")
_ROW = {kind: np.dtype([(name, kind) for name in _FIELDS], align=True) for kind in (uint32, int64)}


class Shard(NamedTuple):
    """Whole granules."""

    words: np.ndarray
    rows: np.ndarray
    heaviest: int  # no granule weighs more

    @classmethod
    def of(cls, runs: Runs, drop_pure: bool) -> tuple["Shard", Sizes]:
        """The rows, sorted by their runs."""
        words, weights, run, last, counter, heaviest = runs
        rows, keys = np.empty(len(run), _ROW[counter]), run.astype(int64)
        granule = np.add.accumulate(last, dtype=counter) - last
        granule[0] = len(last)  # rows that were dropped form a pure granule, and are dropped again
        rows["weight"], rows["granule"], rows["run"] = weights, granule[keys], run
        top = 2 ** len(last).bit_length() - 1
        return cls(words, rows, heaviest).split(keys.view(uint64), 0, top, drop_pure, False)

    def as_runs(self, shortest: int) -> Runs | None:
        """The rows with their runs numbered, if those are on average at least so long."""
        words, rows, heaviest = self
        begins = np.append(True, rows["run"][1:] != rows["run"][:-1])
        if shortest * (np.count_nonzero(begins) + 1) > len(rows):
            return None
        granule = rows["granule"][begins]
        last = np.concatenate([[False], granule[1:] != granule[:-1], [True]])
        weights, run = rows["weight"].astype(int64), begins.cumsum(dtype=uint32)
        runs = Runs(words, weights, run, last, granule.dtype.type, heaviest)
        return runs if runs.room() >= shortest else None

    def split(
        self, keys: np.ndarray, shift: int, top: int, drop_pure: bool, apart: bool = True
    ) -> tuple["Shard", Sizes]:
        """Sort the rows by a field of their keys, and take ``apart`` the granules that it mixes."""
        words, rows, _ = self
        order, out = np.empty(len(keys), int64), np.empty(len(keys), rows.dtype)
        heaviest, length, weight, errors = _regroup(
            keys, shift, top, rows, apart, drop_pure, np.zeros(top + 2, uint32), order, out
        )
        shard = Shard(words.take(order[:length], 1, mode="wrap"), out[:length], heaviest)
        return shard, (length, weight, errors)

    def cut(self, length: int) -> Iterator["Shard"]:
        """Shards of about this many rows. A granule of twice as many gets one to itself."""
        words, rows, heaviest = self
        granule = rows["granule"].copy()
        marks = granule[::length]
        ends = granule.searchsorted(marks[1:][marks[1:] == marks[:-1]], "right")
        cuts = sorted({*granule.searchsorted(marks).tolist(), *ends.tolist(), len(rows)})
        for a, b in pairwise(cuts):  # a granule weighs the step to the next one
            weight = np.diff(granule[a : b + 1]).max() if b < len(rows) else heaviest
            yield Shard(words[:, a:b].copy(), rows[a:b], int(weight))


@kernel
def _regroup(
    keys: np.ndarray,
    shift: int,
    top: int,
    rows: np.ndarray,
    apart: bool,
    drop_pure: bool,
    ends: np.ndarray,
    order: np.ndarray,
    out: np.ndarray,
) -> tuple[int, int, int, int]:
    """A counting sort, and then one pass that marks the new granules and runs.

    The sort is stable, so each part of an old granule stays together, with its runs in order.
    """
    for i in range(len(keys)):
        ends[uint64((int64(keys[i]) >> shift & top) + 1)] += 1
    for code in range(top):
        ends[code + 1] += ends[code]
    for i in range(len(keys)):
        value = uint64(int64(keys[i]) >> shift & top)
        place = ends[value]
        order[place], ends[value] = i, place + 1

    heaviest = length = weight = errors = start = granule = run = majority = read = ZERO
    for code in range(top * (not apart), top + 1):
        end = int64(ends[code])
        while read < end:
            source, read = order[uint64(read)], read + 1
            old, new, final = rows[uint64(source)], out[uint64(length)], read == end
            following = rows[uint64(order[uint64(read - final)])]
            order[uint64(length)] = source
            new.weight, new.granule, new.run = old.weight, granule, run
            length, weight = length + 1, weight + old.weight
            if final | (following.run != old.run):
                majority = max(majority, weight - run)
                if final | (following.granule != old.granule):
                    errors += weight - granule - majority
                    if drop_pure & (run == granule):
                        length, weight = start, granule
                    heaviest = max(heaviest, weight - granule)
                    start, granule, majority = length, weight, 0
                run = weight
    return heaviest, length, weight, errors
