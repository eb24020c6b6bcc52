from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

import lrs
from lrs._engine import threads
from lrs.compendium import Settings
from lrs.compendium import distribution_experiments as experiments
from lrs.compendium.distribution_experiments import GROWTH, OUTPUTS, TABLES, TIMES, prepared
from lrs.papers.li import definitions as plainly
from tests.plain import frames

# Computed independently of this package, with CAIM on every column and missing as a value.
GAMMA = {
    "wpbc": 0.9141,
    "wine": 1,
    "sonar": 1,
    "satimage": 0.9661,
    "segment": 0.9931,
    "wdbc": 0.9596,
    "vehicle": 0.9326,
    "ionosphere": 0.6182,
    "glass": 0.9579,
    "heart": 0.9630,
    "pima": 0.0911,
}
ONE_MORE = {"satimage": 0.9984, "wdbc": 1}


@pytest.mark.parametrize("name", GAMMA)
def test_dependency_equals_the_independent_values(name):
    gamma = TABLES.measured(name, Settings()).set_index("discretizer")["gamma"].round(4)
    assert gamma["CAIM"] == GAMMA[name]
    if name in ONE_MORE:
        assert gamma["CAIM + 1"] == ONE_MORE[name]


def test_table_2_follows_the_definitions():
    table = prepared(lrs.load_dataset("pima"))
    (U, d), facts = plainly.plain(table), TABLES.measured("pima", Settings()).iloc[0]
    assert facts["granules"] == len(plainly.granules(U, table.attributes))
    assert facts["tied"] == sum(len(best) > 1 for best in plainly.tgran(U, d).values()) > 0


def test_ties_defeat_q_mdra_on_wdbc_even_when_it_goes_on():
    found = OUTPUTS.measured("wdbc", Settings()).set_index("method")
    assert list(found.index[~found["consistent"]]) == ["Q-MDRA", "Q-MDRA (going on)"]
    assert found.loc["lrs", "minimal"] and not found.loc["MDRAUDD", "minimal"]


def test_dropping_rows_saves_work_and_the_idle_table_takes_as_many_steps():
    runs = TIMES.measured("wine", Settings())
    first = runs[runs["round"] == 0].set_index("method")
    assert first["examined"]["MDRAUDD"] < first["examined"]["MDRAUDD (keeping)"]
    assert first["examined"]["Q-MDRA (dropping)"] < first["examined"]["Q-MDRA"]
    assert first["size"]["idle"] == first["size"]["MDRAUDD"]


def test_growth_heeds_the_cap_on_rows():
    assert set(GROWTH.measured("rows", Settings(max_rows=500))["rows"]) == {100, 500}


def test_a_race_refuses_a_changed_answer_and_gives_the_threads_back():
    before, calls = threads.THREADS, count()
    fickle = {"fickle": lambda: SimpleNamespace(attributes=[next(calls)])}
    with pytest.raises(AssertionError, match="fickle gave two different answers"):
        list(experiments.race(fickle, 1, np.random.default_rng(0)))
    assert before == threads.THREADS


@given(frames(max_rows=10, max_columns=3))
def test_the_theorems_on_any_table(frame):
    for row in experiments.criteria(*plainly.plain(lrs.DecisionTable(frame))):
        tests = {row[name] for name in ("Theorem 2", "Theorem 3", "Theorem 4", "δ = 1")}
        assert tests == {row["consistent"]}
        assert row["Theorem 1"] == row["within"]
        assert row["tied"] or row["Theorem 1"] == row["consistent"]
