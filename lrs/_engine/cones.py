"""Count the points that dominate each query, a block of points at a time.

A block has one bitset for each column and level: its points at that level or above. The part of a
cone in the block is the intersection of one bitset a column.
"""

import math
from functools import partial

import numpy as np

from lrs._engine.bits import ones
from lrs._engine.compile import kernel
from lrs._engine.threads import each, workers
from lrs.support.progress import progress

_BLOCK = 2048  # points. More make a column's bitsets outgrow the cache; fewer cost more calls.
_BATCH = 16_384  # queries, so that their cones stay in the cache: 30% less time on 400,000 rows


def count_cones(
    queries: np.ndarray, points: np.ndarray, weights: np.ndarray, enough: np.ndarray
) -> np.ndarray:
    """``weights[(points >= q).all(axis=0)].sum()`` for each query q, or at least its ``enough``.

    Queries and points are columns × rows of ranks.
    """
    order, found = _order(points, np.arange(len(weights))), np.zeros(len(enough), np.int64)
    points, weights = points.take(order, axis=1), weights[order]
    with progress("cones") as report:
        for start in range(0, len(order), _BLOCK):
            report(f"{start:,} of {len(order):,} rows")
            block, held = points[:, start : start + _BLOCK], weights[start : start + _BLOCK]
            low, high = block.min(axis=1, keepdims=True), block.max(axis=1, keepdims=True)
            holds, reaches = (queries <= low).all(axis=0), (queries <= high).all(axis=0)
            found += held.sum() * holds
            if len(asking := np.flatnonzero(reaches & ~holds & (found < enough))):
                work = 8 * len(asking) * len(points)
                batches = np.array_split(asking, workers(work) + len(asking) // _BATCH)
                each(partial(_scan, block - low, low, held, queries, found), batches, work)
    return found


def _order(points: np.ndarray, rows: np.ndarray, depth: int = 0) -> np.ndarray:
    """Halve the rows by one column after another, so that most cones miss a block or hold it.

    The better half comes first, where counts have enough sooner.
    """
    if len(rows) <= _BLOCK:
        return rows
    half = (len(rows) // (2 * _BLOCK) or 1) * _BLOCK
    rows = rows[(-points[depth % len(points)][rows]).argpartition(half)]
    return np.concatenate([_order(points, part, depth + 1) for part in (rows[:half], rows[half:])])


@kernel
def _scan(
    offsets: np.ndarray,
    low: np.ndarray,
    weights: np.ndarray,
    queries: np.ndarray,
    found: np.ndarray,
    asking: np.ndarray,
) -> None:
    """Add to ``found`` the weight of each cone within a block, whose points are low + offsets.

    All cones take one column before the next, so that its bitsets stay in the cache: twice as
    fast on 50 columns as one cone after another. A cone that has become empty drops out.
    """
    # Unsigned indices spare the test for negative ones.
    asking, words = asking.view(np.uintp), (len(weights) + 63) // 64
    cones, alive = np.full((len(asking), words), -1), np.arange(len(asking), dtype=np.uint32)
    levels = np.empty_like(alive)
    for c in range(len(offsets)):
        marks, at_least = _bitsets(offsets[c], words)
        for j, k in enumerate(alive):
            levels[j] = _level(marks, max(queries[c, asking[k]] - low[c, 0], 0))
        count = 0
        for j, k in enumerate(alive):
            level, left = levels[j], 0
            for word in range(words):
                cones[k, word] &= at_least[level, word]
                left |= cones[k, word]
            alive[count] = k
            count += left != 0
        alive = alive[:count]
        if not count:
            return

    # Weights are summed one binary digit at a time, so unweighted rows take one pass.
    for digit in range(math.frexp(float(weights.max()))[1]):
        having = np.zeros(words, np.int64)
        for i, weight in enumerate(weights):
            having[i >> 6] |= ((weight >> digit) & 1) << (i & 63)
        for k in alive:
            count = 0
            for word in range(words):
                count += ones(cones[k, word] & having[word])
            found[asking[k]] += count << digit


@kernel
def _bitsets(offsets: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """One column's marks, and ``at_least[level]``: the set of points at that level or above.

    For every 64 offsets, ``marks`` has the set of those that occur, and how many occur earlier.
    """
    marks, count = np.zeros((offsets.max() // 64 + 1, 2), np.int64), 0
    for offset in offsets:
        marks[offset >> 6, 0] |= 1 << (offset & 63)
    for word in range(len(marks)):
        marks[word, 1] = count
        count += ones(marks[word, 0])
    at_least = np.zeros((count, words), np.int64)
    for i, offset in enumerate(offsets):
        at_least[_level(marks, offset), i >> 6] |= 1 << (i & 63)
    for level in range(count - 1, 0, -1):
        for word in range(words):
            at_least[level - 1, word] |= at_least[level, word]
    return marks, at_least


@kernel
def _level(marks: np.ndarray, offset: int) -> int:
    """How many marked offsets are smaller. A binary search made the scan four times as slow."""
    word, bit = np.uintp(offset >> 6), offset & 63
    return marks[word, 1] + ones(marks[word, 0] & ((1 << bit) - 1))
