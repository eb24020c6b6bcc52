"""Count the points in each query's cone, ball or box, down SciPy's KD-tree.

All queries descend together. At a node, those that miss its bounding box or take it whole are
done with it. Only the others reach a leaf, where they meet all its points at once.

NaN matches anything, and needs no code: every comparison with it is false.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from lrs._engine.bits import ones
from lrs._engine.compile import kernel
from lrs._engine.threads import in_slices
from lrs.support.progress import progress

# A point p is related to a query q when ...
CONE = 0  # p ≥ q in every coordinate. Coordinates that differ must differ by more than EDGE.
BALL = 1  # the sum of (p - q)² is at most EDGE
BOX = 2  # the largest |p - q| is at most EDGE
EDGE = 1 + 1e-9  # so that rounding cannot push out a point that lies exactly at the radius

_WORDS = 16  # in the bitset of a leaf
_BITS = 64 * _WORDS
_BALL_LEAF = 256


def count_related(
    shape: int,
    queries: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    enough: np.ndarray | float,
) -> np.ndarray:
    """``related(queries, points) @ weights``, but a count may stop once it has ``enough``."""
    from scipy.spatial import cKDTree  # takes 0.2 s, which other calls should not pay

    found, enough = np.zeros(len(queries), np.int64), np.full(len(queries), enough, float)
    if not len(points):
        return found
    # Split at midpoints, the tree first sets the far-off gaps apart, and can prune the rest.
    leaf = _BITS if shape == CONE else _BALL_LEAF
    tree = cKDTree(np.fmax(points, -1e300), leaf, balanced_tree=False)
    points, weights = points.take(tree.indices, axis=0), weights[tree.indices]
    waiting = [(tree.tree, np.arange(len(queries)))]
    with progress("counting granules") as report:
        while waiting:
            node, asking = waiting.pop()
            report(f"{1 - node.end_idx / len(points):.0%} of a pass over the rows")
            rows = slice(node.start_idx, node.end_idx)
            sift = partial(_sift, shape, *_bounds(points[rows]), weights[rows].sum(), enough)
            asking = np.concatenate(_shared(sift, queries, asking, found))
            if not len(asking):
                continue
            if node.lesser:
                waiting += [(node.lesser, asking), (node.greater, asking)]
                continue
            # Only a leaf of equal points can outgrow its size, and sifting has settled it.
            columns = points[rows].T.copy()
            if shape == CONE:
                scan = partial(_scan_cones, *_bitsets(columns, columns.argsort(), weights[rows]))
            else:
                scan = partial(_scan_balls, shape, columns, weights[rows])
            _shared(scan, queries, asking, found)
    return found


def _shared(loop: Callable, queries: np.ndarray, asking: np.ndarray, found: np.ndarray) -> list:
    """Run a loop over the queries that are still asking, a slice of them to each thread."""
    work = len(asking) * queries.shape[1]
    return in_slices(lambda a, b: loop(queries, asking[a:b], found), len(asking), work)


@kernel
def _extended(shape: int, distance: float, gap: float) -> float:
    """A distance with one more coordinate's gap. A negative gap or NaN adds nothing."""
    gap = gap if gap > 0 else 0.0
    return distance + gap * gap if shape == BALL else max(distance, gap)


@kernel
def _bounds(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each coordinate, ``nanmin``, ``nanmax`` and whether no point lacks it."""
    width = points.shape[1]
    low, high, complete = np.full(width, np.inf), np.full(width, -np.inf), np.full(width, True)
    for i in range(len(points)):
        for c in range(width):
            value = points[i, c]
            low[c] = value if value < low[c] else low[c]
            high[c] = value if value > high[c] else high[c]
            complete[c] &= value == value
    return low, high, complete


@kernel
def _sift(
    shape: int,
    low: np.ndarray,
    high: np.ndarray,
    complete: np.ndarray,
    weight: int,
    enough: np.ndarray,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
) -> np.ndarray:
    """The queries whose edge cuts a node's bounding box. Those that hold it gain its weight."""
    cutting, count = np.empty_like(asking), 0
    for q in asking:
        nearest = farthest = 0.0
        for c in range(len(low)):
            near, far = queries[q, c] - high[c], queries[q, c] - low[c]
            if shape != CONE:
                near, far = max(near, -far), max(far, -near)
            if complete[c]:
                nearest = _extended(shape, nearest, near)
            farthest = _extended(shape, farthest, far)
        # With no branch on the outcome, which the processor cannot guess.
        found[q] += weight * (farthest <= EDGE)
        cutting[count] = q
        count += (nearest <= EDGE) & (farthest > EDGE) & (found[q] < enough[q])
    return cutting[:count]


@kernel
def _scan_balls(
    shape: int,
    columns: np.ndarray,
    weights: np.ndarray,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
) -> None:
    """``found[q] += weights[distance(q, points) <= EDGE].sum()``, by column so as to vectorize."""
    distance = np.zeros(len(weights))
    for q in asking:
        for c in range(len(columns)):
            centre = queries[q, c]
            for i in range(len(distance)):
                distance[i] = _extended(shape, distance[i], abs(columns[c, i] - centre))
        total = 0
        for i in range(len(distance)):
            total += weights[i] if distance[i] <= EDGE else 0
            distance[i] = 0
        found[q] += total


@kernel
def _bitsets(
    columns: np.ndarray, order: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A leaf's sorted columns, the points from each place in them on, and its weights in binary.

    ``digits[b]`` is the set of the points whose weight has bit b. NaN sorts last, as the best.
    """
    ranked = np.full((len(columns), _BITS), np.nan)
    at_least = np.zeros((len(columns), _BITS + 1, _WORDS), np.int64)
    digits = np.zeros((int(np.log2(weights.max() + 1)) + 1, _WORDS), np.int64)
    for c in range(len(columns)):
        for place in range(len(weights) - 1, -1, -1):
            i = order[c, place]
            ranked[c, place] = columns[c, i]
            for word in range(_WORDS):
                at_least[c, place, word] = at_least[c, place + 1, word]
            at_least[c, place, i // 64] |= 1 << i % 64
    for b in range(len(digits)):
        for i in range(len(weights)):
            digits[b, i // 64] |= (weights[i] >> b & 1) << i % 64
    return ranked, at_least, digits


@kernel
def _scan_cones(
    ranked: np.ndarray,
    at_least: np.ndarray,
    digits: np.ndarray,
    queries: np.ndarray,
    asking: np.ndarray,
    found: np.ndarray,
) -> None:
    """``found[q] += weights[(points >= q).all(axis=1)].sum()``, as an intersection of bitsets."""
    cone = np.empty(_WORDS, np.int64)
    for q in asking:
        cone[:] = -1
        for c in range(len(ranked)):
            # searchsorted(ranked[c], queries[q, c]), with no branch
            place, step = 0, _BITS // 2
            while step:
                place += step * (ranked[c, place + step - 1] < queries[q, c])
                step //= 2
            left = 0
            for word in range(_WORDS):
                cone[word] &= at_least[c, place, word]
                left |= cone[word]
            if not left:
                break
        else:
            for b in range(len(digits)):
                for word in range(_WORDS):
                    found[q] += ones(cone[word] & digits[b, word]) << b
