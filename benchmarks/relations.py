"""Regions under dominance against blockwise NumPy, and in neighbourhoods against SciPy's KD-tree.

Every side runs on one thread. The baselines ask only about the concept's rows, as lrs does. They
are timed on a sample of those rows and scaled up; `baseline_share` records the share.
"""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

import lrs
from lrs._engine.threads import one_thread
from lrs.support.timing import timed

K, M = 10**3, 10**6
COLUMNS, FEW, MANY = (2, 5, 10, 20, 50), 5, 10**6


def synthetic(rows, columns, levels, data):
    """Half of the rows are in the concept.

    "random": independent columns and a coin's class, so that stopping early saves nothing.
    "graded": the columns and the class share one factor, so that any two correlate by about 1/2.
    """
    random = np.random.default_rng(0)
    factor = random.normal(size=rows) * (data == "graded")
    frame = pd.DataFrame(index=range(rows))
    for column in range(columns):
        logistic = 1 / (1 + np.exp(-1.2 * (factor + random.normal(size=rows))))
        frame[column] = (levels * (logistic if data == "graded" else random.random(rows))) // 1
    return frame.assign(concept=factor + random.normal(size=rows) > 0)


def blockwise(values, concept):
    """Prepares to compare blocks of rows that fit the cache, as the narrowest integers."""
    order, members = np.argsort(~concept, kind="stable"), concept.sum()
    ranks = [pd.factorize(column, sort=True)[0] for column in values.T]
    ranks = np.array(ranks, np.min_scalar_type(np.max(ranks)))
    columns, block = ranks.take(order, axis=1), max(1, 2**18 // len(concept))

    def lower(asked):
        found, upper = [], np.zeros(len(concept), bool)
        for start in range(0, len(asked), block):
            queries = ranks[:, asked[start : start + block], None]
            cones = columns[0] >= queries[0]
            for column, query in zip(columns[1:], queries[1:], strict=True):
                cones &= column >= query
            for cone in cones:  # far quicker than counting along an axis
                inside = np.count_nonzero(cone[:members])
                size = inside + np.count_nonzero(cone[members:])
                found.append(10 * inside >= 7 * size)
                if 10 * inside > 3 * size:
                    upper |= cone
        return found

    return lower


def kd_tree(values, concept, radius, p):
    """Prepares plain counting, inside the concept and outside. It forms no upper approximation."""
    points = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    trees = cKDTree(points[concept]), cKDTree(points[~concept])

    def lower(asked):
        inside, outside = (
            tree.query_ball_point(points[asked], radius, p, return_length=True) for tree in trees
        )
        return 3 * inside >= 7 * outside

    return lower


def radius_for(values, neighbours, p):
    """A radius whose ball holds about so many rows, or more where rows tie."""
    points = (values - values.min(axis=0)) / np.ptp(values, axis=0)
    reach = [np.partition(np.linalg.norm(points - x, p, axis=1), neighbours) for x in points[:9]]
    return float(f"{1.01 * np.median([r[neighbours] for r in reach]):.3g}")  # off any tie


def race(frame, about, radius=None, metric="euclidean"):
    values, concept = frame.iloc[:, :-1].to_numpy(float), frame.iloc[:, -1].to_numpy()
    if radius is None:
        relation, prepare = lrs.Dominance(), partial(blockwise, values, concept)
    else:
        relation = lrs.Neighbourhood(radius, metric)
        prepare = partial(kd_tree, values, concept, radius, 2 if metric == "euclidean" else np.inf)
    table, members = lrs.DecisionTable(frame), np.flatnonzero(concept)
    with one_thread():
        lrs.regions(table.take(range(2000)), concept[:2000], relation=relation)  # compiles
        seconds, found = timed(partial(lrs.regions, table, concept, relation=relation), 0.1)
    preparing, lower = timed(prepare)
    for step in (1024, 256, 64, 16, 4, 1):  # ever more rows, until they take long enough to time
        asked = members[::step]
        asking, accepted = timed(partial(lower, asked))
        if asking > 0.1:
            break
    assert np.array_equal(accepted, found.lower[asked]), "the baseline gives other regions"
    share = len(asked) / len(members)
    return {
        "relation": "dominance" if radius is None else metric,
        **about,
        "rows": len(frame),
        "columns": values.shape[1],
        "radius": radius,
        "lrs": seconds,
        "baseline": preparing + asking / share,
        "baseline_share": share,
    }


def case(series, rows, columns, levels, data, neighbours=None, metric="euclidean"):
    frame = synthetic(rows, columns, levels, data)
    about = {"series": series, "data": data, "levels": levels, "neighbours": neighbours}
    p = 2 if metric == "euclidean" else np.inf
    radius = neighbours and radius_for(frame.iloc[:, :-1].to_numpy(), neighbours, p)
    return race(frame, about, radius, metric)


def measure():
    for data, levels, columns in product(("random", "graded"), (FEW, MANY), COLUMNS):
        yield case("columns", 50 * K, columns, levels, data)
    for neighbours, levels, columns in product((10, 1000), (FEW, MANY), COLUMNS):
        yield case("columns", 20 * K, columns, levels, "graded", neighbours)
    for columns in COLUMNS:
        yield case("columns", 20 * K, columns, MANY, "graded", 10, "chebyshev")
    for rows in (10 * K, 100 * K, M):
        for columns in (2, 5, 10):
            yield case("rows", rows, columns, MANY, "graded")
        for columns in (2, 5):
            yield case("rows", rows, columns, MANY, "graded", rows // (10 * K))
    for name, radius in product(("magic", "shuttle"), (None, 0.01, 0.05, 0.15)):
        table = lrs.load_dataset(name)
        frame = table.to_frame()[list(table.attributes)].assign(concept=table.labels == 0)
        about = {"series": "real", "data": name, "levels": None, "neighbours": None}
        yield race(frame, about, radius)
