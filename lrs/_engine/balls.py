"""Count the points within a unit distance of each query, down SciPy's KD-tree.

All queries descend together. At a node, those whose ball misses the bounding box or holds it whole
are done with it. Only the others reach a leaf, where they meet all its points at once.
"""

from functools import partial

import numpy as np

from lrs._engine.compile import kernel
from lrs._engine.threads import in_slices
from lrs.support.progress import progress

_EDGE = 1 + 1e-9  # so that rounding cannot push out a point that lies exactly at the radius
_LEAF = 256


def count_balls(
    queries: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    enough: np.ndarray,
    euclidean: bool,
) -> np.ndarray:
    """``weights[distance(points, q) <= 1].sum()`` for each query q, or at least its ``enough``.

    Both are columns × rows. NaN adds no distance, which is Chebyshev's unless ``euclidean``.
    """
    from scipy.spatial import cKDTree  # slow to load, and no other call needs it

    # Splitting at midpoints, the tree first sets the far-off gaps apart, and can prune the rest.
    tree = cKDTree(np.fmax(points.T, -1e300), _LEAF, balanced_tree=False)
    queries, found = queries.T.copy(), np.zeros(len(enough), np.int64)
    points, weights = points.T.take(tree.indices, axis=0), weights[tree.indices]
    waiting = [(tree.tree, np.arange(len(queries), dtype=np.uint32))]
    with progress("neighbourhoods") as report:
        while waiting:
            node, asking = waiting.pop()
            report(f"{node.start_idx:,} of {len(points):,} rows")
            rows = slice(node.start_idx, node.end_idx)
            about = euclidean, weights[rows], queries, found
            asking = _sift(points[rows], *about, asking, enough)
            if len(asking) and node.lesser:
                waiting += [(node.greater, asking), (node.lesser, asking)]
            elif len(asking):
                scan = partial(_scan, points[rows].T.copy(), *about, asking)
                in_slices(scan, len(asking), len(asking) * points[rows].size // 8)
    return found


@kernel
def _extended(euclidean: bool, distance: float, gap: float) -> float:
    """A distance, squared if Euclidean, with one more column. A negative gap or NaN adds none."""
    gap = gap if gap > 0 else 0.0
    return distance + gap * gap if euclidean else max(distance, gap)


@kernel
def _sift(
    points: np.ndarray,
    euclidean: bool,
    weights: np.ndarray,
    queries: np.ndarray,
    found: np.ndarray,
    asking: np.ndarray,
    enough: np.ndarray,
) -> np.ndarray:
    """The queries whose edge cuts a node's bounding box. Those that hold it gain its weight."""
    columns, weight = points.shape[1], weights.sum()
    low, high, gaps = np.full(columns, np.inf), np.full(columns, -np.inf), np.full(columns, False)
    for i in range(len(points)):
        for c in range(columns):
            low[c], high[c] = min(low[c], points[i, c]), max(high[c], points[i, c])  # NaN loses
            gaps[c] |= np.isnan(points[i, c])

    cutting, count = np.empty_like(asking), 0
    for q in asking:
        nearest = farthest = 0.0
        for c in range(columns):
            above, below = queries[q, c] - high[c], low[c] - queries[q, c]
            if not gaps[c]:
                nearest = _extended(euclidean, nearest, max(above, below))
            farthest = _extended(euclidean, farthest, -min(above, below))
        # No branch on the outcome, which the processor cannot guess.
        found[q] += weight * (farthest <= _EDGE)
        cutting[count] = q
        count += (nearest <= _EDGE) & (farthest > _EDGE) & (found[q] < enough[q])
    return cutting[:count]


@kernel
def _scan(
    points: np.ndarray,
    euclidean: bool,
    weights: np.ndarray,
    queries: np.ndarray,
    found: np.ndarray,
    asking: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Add to ``found`` the weight of each query's ball within one leaf, column by column."""
    distance = np.zeros(len(weights))
    for q in asking[start:stop]:
        for c in range(len(points)):
            centre = queries[q, c]
            for i in range(len(distance)):
                distance[i] = _extended(euclidean, distance[i], abs(points[c, i] - centre))
        total = 0
        for i in range(len(distance)):
            total += weights[i] if distance[i] <= _EDGE else 0
            distance[i] = 0
        found[q] += total
