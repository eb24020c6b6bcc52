"""The experiments of Xu and Zhou (2023), and two studies of what the paper leaves unstated.

Every result of a pairwise method is checked against `lrs.regions` before it is kept.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lrs import datasets
from lrs._engine.granules import first_equal
from lrs.approximation.regions import regions
from lrs.compendium.experiment import Experiment, Settings
from lrs.papers import algorithm_1, algorithm_2, clrs, dllrs, fadllrs, global_method
from lrs.table.decision_table import DecisionTable

Methods = Mapping[str, Callable[..., Any]]

NAMES = datasets.names(paper=1)
UNCUT = "blood_transfusion"  # the paper takes its numbers as categories
PERCENTS = range(10, 100, 10)
ALPHA, BETA = 0.7, 0.3
PAIRS = [(percent / 100, (100 - percent) / 100) for percent in range(50, 100, 5)]

RIVALS: Methods = {"CLRS": clrs, "DLLRS": dllrs, "FADLLRS": fadllrs}
COSTS: Methods = {"Global": global_method, "CLRS": clrs, "FADLLRS": fadllrs}
HALVES: Methods = {
    "Algorithm 1": algorithm_1,
    "Algorithm 2": algorithm_2,
    "Algorithm 2 (match)": partial(algorithm_2, stop="match"),
}

# Rows, attributes and classes as the paper's Table 2 prints them.
PRINTED = {
    "blood_transfusion": (748, 4, 2),
    "wilt": (4889, 5, 2),
    "wall_following": (5456, 24, 4),
    "page_blocks": (5473, 10, 5),
    "dry_bean": (13611, 16, 7),
    "htru2": (17898, 8, 2),
    "magic": (19020, 10, 2),
    "avila": (20867, 10, 12),
    "shuttle": (58000, 9, 5),
}


def prepared(name: str, raw: DecisionTable, bins: int) -> DecisionTable:
    """The table with every attribute cut by equal frequency, unless the paper leaves it uncut."""
    return raw if name == UNCUT else raw.discretize("equal_frequency", bins, raw.attributes)


def random_concepts(rows: int, random: np.random.Generator) -> Iterator[tuple[int, np.ndarray]]:
    """Figure 2's concepts: 10%, 20%, ..., 90% of the rows, rounded down and drawn afresh."""
    return ((percent, random.permutation(rows) < rows * percent // 100) for percent in PERCENTS)


def race(
    methods: Methods, table: DecisionTable, X: np.ndarray, alpha: float, beta: float, turn: int = 0
) -> Iterator[dict[str, Any]]:
    """Each method's comparisons and seconds, and then the seconds of `lrs.regions`.

    The methods take turns to go first, and are timed by the processor time of their one thread.
    `lrs.regions` may use several threads, so it is timed by the wall clock.
    """
    start = time.perf_counter()
    expected = regions(table, X, alpha, beta).region
    engine, names, rows = time.perf_counter() - start, list(methods), {}
    for name in np.roll(names, turn).tolist():
        start = time.thread_time()
        found = methods[name](table, X, alpha, beta)
        seconds = time.thread_time() - start
        if not np.array_equal(found.region, expected):
            raise AssertionError(f"{name} and lrs.regions disagree at {alpha=}, {beta=}")
        rows[name] = {"method": name, "comparisons": found.comparisons, "seconds": seconds}
    yield from (rows[name] for name in names)
    yield {"method": "lrs", "comparisons": None, "seconds": engine}


def _warm_up(methods: Methods, table: DecisionTable) -> None:
    """Compile and load everything that a race needs, on both of FADLLRS's branches."""
    few = table.take(np.arange(min(len(table), 20)))
    for _, X in random_concepts(len(few), np.random.default_rng(0)):
        list(race(methods, few, X, ALPHA, BETA))
    list(race({"CLRS": clrs, "FADLLRS": fadllrs}, table, np.arange(len(table)) < 1, ALPHA, BETA))


def _timed(rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows).astype({"comparisons": "Int64"})
    return frame.assign(seconds=[float(f"{seconds:.3g}") for seconds in frame["seconds"]])


def _counted(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return _timed(rows).dropna().drop(columns="seconds")


def _describe(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table = prepared(name, raw, settings.options["bins"])
    X = table.mask(table.classes[0])
    granule = first_equal(table.packed.words, table.packed.masks(table.positions()))
    size = np.bincount(granule)
    tied = regions(table, X, 0.5, 0.5).positive & regions(table, X, 1, 0.5).negative
    facts = {
        "rows": len(table),
        "granules": np.count_nonzero(size),
        "alone": np.count_nonzero(size == 1),
        "concept": np.count_nonzero(X),
        "tied": np.count_nonzero(tied),
    }
    return pd.DataFrame([facts])


def _scaling(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(name, raw, settings.options["bins"]), []
    _warm_up(COSTS, table)
    for repeat in range(settings.repeats):
        random = settings.rng(repeat)
        for count in sorted({max(1, len(table) >> halvings) for halvings in range(5)}):
            sample = table.take(np.sort(random.permutation(len(table))[:count]))
            concepts = dict(random_concepts(count, random))
            for percent in (10, 80):
                about = {"repeat": repeat, "rows": count, "percent": percent}
                runs = race(COSTS, sample, concepts[percent], ALPHA, BETA, repeat)
                rows += [about | run for run in runs]
    return _timed(rows)


def _sizes(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(name, raw, settings.options["bins"]), []
    _warm_up(RIVALS, table)
    for repeat in range(settings.repeats):
        for turn, (percent, X) in enumerate(random_concepts(len(table), settings.rng(repeat))):
            runs = race(RIVALS, table, X, ALPHA, BETA, repeat + turn)
            rows += [{"repeat": repeat, "percent": percent} | run for run in runs]
    return _timed(rows)


def _thresholds(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(name, raw, settings.options["bins"]), []
    X = table.mask(table.classes[0])
    _warm_up(RIVALS, table)
    for repeat in range(settings.repeats):
        # Shuffled, so that a machine which slows down does not pass for an effect of alpha.
        for turn, pair in enumerate(settings.rng(repeat).permutation(len(PAIRS)).tolist()):
            alpha, beta = PAIRS[pair]
            runs = race(RIVALS, table, X, alpha, beta, repeat + turn)
            rows += [{"repeat": repeat, "alpha": alpha} | run for run in runs]
    return _timed(rows).sort_values(["repeat", "alpha"], kind="stable")


def _variants(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    rows = []
    for bins in settings.options["bin_counts"]:
        table = prepared(name, raw, bins)
        for percent, X in random_concepts(len(table), settings.rng()):
            about = {"bins": bins, "percent": percent, "rows": len(table)}
            rows += [about | run for run in race(HALVES, table, X, ALPHA, BETA)]
    return _counted(rows)


def _extremes(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    rows = []
    for bins in settings.options["bin_counts"]:
        table = prepared(name, raw, bins)
        X = table.mask(table.classes[0])
        for alpha, beta in (PAIRS[0], PAIRS[-1]):
            about = {"bins": bins, "alpha": alpha, "rows": len(table), "concept": X.sum()}
            rows += [about | run for run in race({"FADLLRS": fadllrs}, table, X, alpha, beta)]
    return _counted(rows)


_timing = partial(Experiment, exact=["comparisons"], options={"bins": 10})
_study = partial(
    Experiment,
    tables=[name for name in NAMES if name != UNCUT],
    exact=["rows", "comparisons"],
    options={"bin_counts": [2, 5, 10, 20]},
    max_rows=10_000,
    repeated=False,
)

TABLES = Experiment(
    "local_tables",
    NAMES,
    _describe,
    keys=[],
    exact=["rows", "granules", "alone", "concept", "tied"],
    options={"bins": 10},
    repeated=False,
)
SCALING = _timing("local_scaling", ["magic"], _scaling, ["repeat", "rows", "percent", "method"])
SIZES = _timing("local_sizes", NAMES, _sizes, ["repeat", "percent", "method"])
THRESHOLDS = _timing("local_thresholds", NAMES, _thresholds, ["repeat", "alpha", "method"])
VARIANTS = _study("local_variants", measure=_variants, keys=["bins", "percent", "method"])
EXTREMES = _study("local_extremes", measure=_extremes, keys=["bins", "alpha", "method"])
