"""Count the points that dominate each query, a block of points at a time.

A block has one bitset for each column and level: its points at that level or above. The part of a
cone in the block is the intersection of one bitset a column.
"""

import math
from functools import partial

import numpy as np

from lrs._engine.bits import ones
from lrs._engine.compile import kernel
from lrs._engine.threads import in_slices
from lrs.support.progress import progress

_BLOCK = 2048  # points. More make a column's bitsets outgrow the cache; fewer cost more calls.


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
                scan = partial(_scan, block - low, low, held, queries, found, asking)
                in_slices(scan, len(asking), len(asking) * len(points))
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
    start: int,
    stop: int,
) -> None:
    """Add to ``found`` the weight of each cone within a block, whose points are low + offsets.

    All cones take one column before the next, so that its bitsets stay in the cache: twice as
    fast on 50 columns as one cone after another.
    """
    asking, words = asking[start:stop], (len(weights) + 63) // 64
    cones, left = np.full((len(asking), words), -1), np.full(len(asking), -1)
    for c in range(len(offsets)):
        level_of, at_least = _bitsets(offsets[c], words)
        # Looked up in a loop of their own, the levels load from memory side by side.
        levels = [level_of[max(queries[c, q] - low[c, 0], 0)] for q in asking]
        for k, level in enumerate(levels):
            if left[k]:  # twice as fast on 50 independent columns, where cones soon run empty
                bits = 0
                for word in range(words):
                    cones[k, word] &= at_least[level, word]
                    bits |= cones[k, word]
                left[k] = bits

    # Weights are summed one binary digit at a time, so unweighted rows take one pass.
    for digit in range(math.frexp(float(weights.max()))[1]):
        having = np.zeros(words, np.int64)
        for i, weight in enumerate(weights):
            having[i >> 6] |= ((weight >> digit) & 1) << (i & 63)
        for k, q in enumerate(asking):
            count = 0
            for word in range(words):
                count += ones(cones[k, word] & having[word])
            found[q] += count << digit


@kernel
def _bitsets(offsets: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Tables for one column: ``at_least[level_of[v]]`` is the set ``offsets >= v``."""
    level_of, count = np.zeros(offsets.max() + 1, np.uint16), 0
    level_of[offsets] = 1
    for offset, occurs in enumerate(level_of):
        level_of[offset] = count
        count += occurs
    at_least = np.zeros((count, words), np.int64)
    for i, offset in enumerate(offsets):
        at_least[level_of[offset], i >> 6] |= 1 << (i & 63)
    for level in range(count - 1, 0, -1):
        for word in range(words):
            at_least[level - 1, word] |= at_least[level, word]
    return level_of, at_least
