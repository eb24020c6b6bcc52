"""The experiments of Li et al. (2020), with studies of row dropping, growth and the discretizer.

The census at the end tries the paper's theorems on small tables, by the plain definitions.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from lrs import datasets
from lrs._engine import threads
from lrs.compendium.experiment import Experiment, Settings
from lrs.papers.li import definitions as plainly
from lrs.papers.li.algorithms import mdrauce, mdraudd, q_mdra, qgara_fs
from lrs.reduction.kinds import class_counts
from lrs.reduction.reducts import is_reduct, reduct
from lrs.table import cuts as discretize
from lrs.table.columns import numbers
from lrs.table.decision_table import DecisionTable

NAMES = datasets.names(paper=2)
DISCRETIZERS = ("CAIM", "CAIM + 1", "2 bins", "3 bins", "5 bins", "10 bins")
ROUNDS = 5  # in each repeat, so that even one repeat has a spread
SPELL = 0.002  # a measurement goes on calling for at least this many seconds

Methods = Mapping[str, Callable[[DecisionTable], Any]]
RIVALS: Methods = {"Q-MDRA": q_mdra, "MDRAUCE": mdrauce, "MDRAUDD": mdraudd, "QGARA-FS": qgara_fs}
VARIANTS: Methods = {
    "Q-MDRA (dropping)": partial(q_mdra, drop_pure=True),
    "MDRAUCE (keeping)": partial(mdrauce, drop_pure=False),
    "MDRAUDD (keeping)": partial(mdraudd, drop_pure=False),
    "QGARA-FS (dropping)": partial(qgara_fs, drop_pure=True),
    "QGARA-FS (plain core)": partial(qgara_fs, plain_core=True),
}


def prepared(raw: DecisionTable, discretizer: str = "CAIM") -> DecisionTable:
    """Every attribute cut by CAIM, by CAIM with one more interval, or by equal frequency."""
    if discretizer.endswith(" bins"):
        return raw.discretize("equal_frequency", int(discretizer.split()[0]), raw.attributes)
    cut = partial(discretize.caim, labels=raw.labels, extra=DISCRETIZERS.index(discretizer))
    cuts = {name: cut(numbers(raw.raw[name], name)).tolist() for name in raw.attributes}
    return DecisionTable(raw.raw, raw.decision, cuts=cuts)


def race(
    calls: Mapping[str, Callable[[], Any]], rounds: int, random: np.random.Generator
) -> Iterator[dict]:
    """The seconds that one call of each takes, in rounds of shuffled order.

    The engine is held to one thread and timed by that thread's processor time, so that neither
    the number of cores nor another program decides the race. Every answer must equal the first.
    """
    with patch.object(threads, "THREADS", 1):
        expected = {name: call() for name, call in calls.items()}  # this also compiles
        for turn in range(rounds):
            seconds = {}
            for name in random.permutation(list(calls)).tolist():
                answers: list[Any] = []
                start = time.thread_time()
                while (spent := time.thread_time() - start) < SPELL or not answers:
                    answers.append(calls[name]())
                if any(answer != expected[name] for answer in answers):
                    raise AssertionError(f"{name} gave two different answers on one table")
                seconds[name] = float(f"{spent / len(answers):.3g}")
            for name, found in expected.items():
                work = {"size": len(found.attributes), "examined": getattr(found, "examined", None)}
                yield {"round": turn, "method": name, **work, "seconds": seconds[name]}


def staircase(steps: int, attributes: int) -> DecisionTable:
    """The fewest rows on which a search needs so many steps: its time is all fixed cost.

    >>> len(mdraudd(staircase(5, attributes=9)).steps)
    5
    """
    frame = pd.DataFrame(np.eye(steps + 1, attributes, -1, np.int8))
    return DecisionTable(frame.assign(d=frame.index > 0))


def noisy_sum(rows: int, attributes: int, random: np.random.Generator) -> DecisionTable:
    """A synthetic, inconsistent table of four-valued attributes, drawn from rows / 2 patterns.

    The class is whether the first six attributes sum to more than 9, flipped in a tenth of rows.
    """
    patterns = random.integers(0, 4, (rows // 2 + 1, attributes), np.int8)
    values = patterns[random.integers(0, len(patterns), rows)]
    decision = (values[:, :6].sum(axis=1) > 9) ^ (random.random(rows) < 0.1)
    return DecisionTable(pd.DataFrame(values).assign(d=decision))


def _describe(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    rows = []
    for discretizer in DISCRETIZERS:
        table = prepared(raw, discretizer)
        granule, _ = table.packed.granules(table.positions())
        owner, _, counts = class_counts(granule, table.labels, None)
        by_granule = pd.Series(counts).groupby(owner)
        size, winners = by_granule.sum(), np.bincount(owner, counts == by_granule.transform("max"))
        facts = {"discretizer": discretizer, "rows": len(table), "granules": len(size)}
        gamma = size[by_granule.size() == 1].sum() / len(table)
        rows.append(facts | {"gamma": gamma, "tied": size[winners > 1].sum()})
    return pd.DataFrame(rows)


def _outputs(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(raw), []
    methods: Methods = {
        **RIVALS,
        "Q-MDRA (going on)": partial(q_mdra, stop="target"),
        "lrs": reduct,
    }
    for method, search in methods.items():
        found = search(table)
        check = is_reduct(table, found.attributes)
        facts = {"method": method, "size": len(found.attributes), "consistent": check.valid}
        core = sum(step.action == "core" for step in found.steps)
        rows.append(facts | {"minimal": check.minimal, "core": core})
    return pd.DataFrame(rows)


def _times(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(raw), []
    for method, search in VARIANTS.items():
        if search(table).attributes != RIVALS[method.split()[0]](table).attributes:
            raise AssertionError(f"{method} should change only the cost, but not so on {name}")
    methods: Methods = {**RIVALS, **VARIANTS}
    calls = {method: partial(search, table) for method, search in methods.items()}
    calls["idle"] = partial(mdraudd, staircase(len(mdraudd(table).steps), len(table.attributes)))
    for repeat in range(settings.repeats):
        rows += [{"repeat": repeat} | run for run in race(calls, ROUNDS, settings.rng(repeat))]
    return pd.DataFrame(rows).astype({"examined": "Int64"})


def _growth(case: str, raw: None, settings: Settings) -> pd.DataFrame:
    shapes = {
        "rows": [(10**power, 20) for power in range(2, 7)],
        "attributes": [(2_000, 10 * 3**power) for power in range(5)],
    }[case]
    capped, rows = dict.fromkeys((min(n, settings.max_rows or n), m) for n, m in shapes), []
    for length, width in capped:
        table = noisy_sum(length, width, settings.rng())
        calls = {method: partial(search, table) for method, search in RIVALS.items()}
        runs = race(calls, settings.repeats, settings.rng())
        rows += [{"rows": length, "attributes": width} | run for run in runs]
    return pd.DataFrame(rows).rename(columns={"round": "repeat"})


TABLES = Experiment(
    "distribution_tables",
    NAMES,
    _describe,
    keys=["discretizer"],
    exact=["rows", "granules", "gamma", "tied"],
    repeated=False,
)
OUTPUTS = Experiment(
    "distribution_outputs",
    NAMES,
    _outputs,
    keys=["method"],
    exact=["size", "consistent", "minimal", "core"],
    repeated=False,
)
_timing = partial(Experiment, exact=["size", "examined"])
TIMES = _timing("distribution_times", NAMES, _times, ["repeat", "round", "method"])
GROWTH = _timing(
    "distribution_growth",
    ["rows", "attributes"],
    _growth,
    ["repeat", "rows", "attributes", "method"],
    synthetic=True,
)


def criteria(U: plainly.Universe, d: plainly.Labels) -> Iterator[dict[str, Any]]:
    """For every set B of attributes: is it consistent, and what does each theorem's test say?"""
    C, T = plainly.attributes_of(U), plainly.tgran(U, d)
    best, pairs = plainly.consistency(U, d, C), plainly.separated(U, T, C)
    for B in plainly.subsets(C):
        m = plainly.most_frequent(U, d, B)
        yield {
            "B": B,
            "consistent": m == T,
            "Theorem 1": plainly.consistency(U, d, B) == best,
            "Theorem 2": plainly.separated(U, T, B) == pairs,
            "Theorem 3": plainly.entropy(U, T, B) == 0,
            "Theorem 4": plainly.dependency(U, T, B) == 1,
            "δ = 1": plainly.consistency(U, T, B) == 1,
            "within": all(m[x] <= T[x] for x in U),
            "tied": any(len(T[x]) > 1 for x in U),
        }


@cache
def census(seed: int) -> pd.DataFrame:
    """`criteria` on all binary tables of 2 attributes and up to 5 rows, and on 100 random ones.

    Those have 12 rows, 4 binary attributes and 3 classes.
    """
    tables = [table for rows in range(1, 6) for table in plainly.small_tables(rows, "ab")]
    for values in np.random.default_rng(seed).integers(0, [2, 2, 2, 2, 3], (100, 12, 5)).tolist():
        tables.append(plainly.from_rows("abce", values))
    return pd.DataFrame(
        {"table": serial, "rows": len(U)} | tests
        for serial, (U, d) in enumerate(tables)
        for tests in criteria(U, d)
    )
