from dataclasses import replace

import numpy as np
import pytest

import lrs
from lrs.compendium import Settings
from lrs.compendium import local_experiments as local
from lrs.compendium.local_claims import choices
from lrs.papers import clrs, example_1, fadllrs
from lrs.papers.xu_zhou.definitions import definition_4, granule, universe


def measured(experiment, table="wilt", **settings):
    wanted = Settings(**{"max_rows": 300} | settings)
    return experiment.measured(table, experiment.settings(table, wanted))


def test_a_wrong_answer_is_never_kept():
    def wrong(*arguments):
        return replace(clrs(*arguments), region=np.zeros(12, np.uint8))

    with pytest.raises(AssertionError, match="Wrong and lrs.regions disagree"):
        list(local.race({"Wrong": wrong}, example_1(), example_1().mask(1), 0.7, 0.3))


def test_methods_take_turns_to_go_first_and_are_reported_in_order():
    calls = []
    methods = {name: lambda *a, name=name: calls.append(name) or clrs(*a) for name in "abc"}
    for turn in range(3):
        runs = local.race(methods, example_1(), example_1().mask(1), 0.7, 0.3, turn)
        assert [run["method"] for run in runs] == ["a", "b", "c", "lrs"]
    assert sorted(calls[::3]) == ["a", "b", "c"]


def test_only_blood_transfusion_is_left_uncut():
    assert local.prepared("blood_transfusion", lrs.load_dataset("blood_transfusion"), 4).cuts == {}
    cuts = local.prepared("wilt", lrs.load_dataset("wilt"), 4).cuts
    assert [len(points) for points in cuts.values()] == [3] * 5


def test_the_facts_of_a_table_are_those_of_the_definitions():
    table = lrs.load_dataset("blood_transfusion")
    U, X = universe(table), set(np.flatnonzero(table.mask(0)))
    overlapping = definition_4(U, X, 0.5, 0.5)
    facts = measured(local.TABLES, "blood_transfusion", max_rows=None)
    assert facts.iloc[0, 1:].to_dict() == {
        "rows": 748,
        "granules": len(set(U.values())),
        "alone": sum(len(granule(U, x, U)) == 1 for x in U),
        "concept": 570,
        "tied": len(overlapping.positive & overlapping.negative),
    }


def test_figure_2_draws_concepts_of_the_stated_sizes_afresh_in_each_repeat():
    once, twice = (measured(local.SIZES, repeats=repeats) for repeats in (1, 2))
    classical = twice[twice["method"] == "CLRS"]
    assert (
        classical["comparisons"].tolist() == [900 * percent for percent in range(10, 100, 10)] * 2
    )
    first, second = (list(own.dropna()) for _, own in twice.groupby("repeat")["comparisons"])
    assert list(once["comparisons"].dropna()) == first != second


def test_figure_3_runs_the_papers_thresholds_on_the_first_class():
    table = lrs.load_dataset("blood_transfusion")
    found = measured(local.THRESHOLDS, "blood_transfusion", max_rows=None)
    fast = found[found["method"] == "FADLLRS"].set_index("alpha")["comparisons"]
    assert fast.to_dict() == {
        percent / 100: fadllrs(table, 0, percent / 100, 1 - percent / 100).comparisons
        for percent in range(50, 100, 5)
    }


def test_the_pick_among_the_variants_is_what_fadllrs_costs():
    variants = measured(local.VARIANTS, max_rows=301, options={"bin_counts": [3]})
    sizes = measured(local.SIZES, max_rows=301, options={"bins": 3})
    expected = sizes.loc[sizes["method"] == "FADLLRS", "comparisons"] / 301**2
    assert choices(variants)["FADLLRS"].tolist() == expected.tolist()
