"""Count the points within a unit distance of each query, down SciPy's KD-tree.

All queries descend together, each to the sides of a split that its ball reaches. In a leaf they
meet all its points at once, which the processor does several to an instruction.
"""

from functools import partial

import numpy as np

from lrs._engine.compile import kernel
from lrs._engine.threads import each, workers
from lrs.support.progress import progress

_EDGE = 1 + 1e-9  # so that rounding cannot push out a point that lies exactly at the radius
_GAP = -1e300  # where the tree keeps a missing value


def count_balls(
    euclidean: bool,
    queries: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    enough: np.ndarray,
) -> np.ndarray:
    """``weights[distance(points, q) <= 1].sum()`` for each query q, or at least its ``enough``.

    Both are columns × rows. NaN adds no distance, which is Chebyshev's unless ``euclidean``.
    """
    from scipy.spatial import cKDTree  # slow to load, and no other call needs it

    # Splitting at midpoints, the tree sets the far-off gaps apart before it splits any values.
    tree = cKDTree(np.fmax(points.T, _GAP), leafsize=256, balanced_tree=False)
    found, waiting = np.zeros(len(enough), np.int64), [(tree.tree, np.arange(len(enough)))]
    with progress("neighbourhoods") as report:
        while waiting:
            node, asking = waiting.pop()
            if node.lesser is None:
                report(f"{node.start_idx:,} of {len(weights):,} rows")
                asking, rows = asking[found[asking] < enough[asking]], node.indices
                held = points.take(rows, axis=1)
                leaf = held, np.fmin.reduce(held, 1), np.fmax.reduce(held, 1), weights[rows]
                work = len(asking) * len(rows)
                batches = np.array_split(asking, workers(work))
                each(partial(_scan, euclidean, *leaf, queries, found), batches, work)
            elif len(asking):
                # A gap, in the query or on the lesser side, lets the query go both ways.
                split = node.split if node.split > _GAP / 4 else np.nan
                beyond = queries[node.split_dim][asking] - split
                waiting.append((node.greater, asking.compress(~(beyond < -_EDGE))))
                waiting.append((node.lesser, asking.compress(~(beyond > _EDGE))))
    return found


@kernel
def _extended(euclidean: bool, squared: float, gap: float) -> float:
    """A squared distance with one more column. NaN adds nothing, since it is not above 0."""
    term = gap * gap if gap * gap > 0 else 0.0
    return squared + term if euclidean else max(squared, term)


@kernel
def _scan(
    euclidean: bool,
    points: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    weights: np.ndarray,
    queries: np.ndarray,
    found: np.ndarray,
    asking: np.ndarray,
) -> None:
    """Add to ``found`` the weight of each query's ball within one leaf, column by column."""
    squared, weight = np.zeros(len(weights)), weights.sum()
    for q in asking:
        farthest = 0.0
        for c in range(len(points)):
            gap = max(queries[c, q] - low[c], high[c] - queries[c, q])
            farthest = _extended(euclidean, farthest, gap)
        if farthest <= _EDGE:  # the ball holds the whole leaf
            found[q] += weight
            continue
        for c in range(len(points)):
            centre = queries[c, q]
            for i in range(len(weights)):
                squared[i] = _extended(euclidean, squared[i], points[c, i] - centre)
        total = 0
        for i in range(len(weights)):
            total += weights[i] if squared[i] <= _EDGE else 0
            squared[i] = 0
        found[q] += total
