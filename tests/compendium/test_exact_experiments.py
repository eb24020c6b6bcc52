import pytest

import lrs
from lrs.compendium import Settings, exact_experiments
from lrs.compendium.distribution_experiments import prepared
from lrs.compendium.exact_experiments import CENSUS, REGIONS, SIZES, proved
from lrs.reduction.exact import Minimum


def measured(experiment, table, **options):
    return experiment.measured(table, experiment.settings(table, Settings(options=options)))


def test_sizes_tell_spare_attributes_from_inconsistent_answers():
    sizes = measured(SIZES, "wdbc").set_index("method")
    assert sizes.loc["minimum", ["size", "spare"]].tolist() == [11, 0]
    assert sizes.loc["MDRAUDD", ["size", "spare"]].tolist() == [13, 2]
    assert list(sizes.index[~sizes["consistent"]]) == ["Q-MDRA"]
    assert list(sizes["seconds"].dropna().index) == ["minimum"]


def test_the_attributes_in_every_reduct_are_the_core():
    census = measured(CENSUS, "wdbc")
    always = census["attribute"][census["holding"] == census["reducts"]]
    assert tuple(always) == lrs.core(prepared(lrs.load_dataset("wdbc")))


def test_a_census_that_is_cut_short_counts_no_attributes():
    whole, short = (measured(CENSUS, "wine", most_reducts=most) for most in (135, 134))
    assert whole["holding"].notna().all() and set(whole["reducts"]) == {135}
    assert short[["holding", "largest"]].isna().all(axis=None)


def test_pawlaks_regions_of_one_class_in_two_need_the_generalized_decision():
    table = prepared(lrs.load_dataset("ionosphere"))
    sweep = measured(REGIONS, "ionosphere").set_index("alpha")
    assert sweep.loc[1.0, "size"] == len(proved(table, "generalized_decision"))
    assert set(sweep[["positive", "boundary", "negative"]].sum(axis=1)) == {len(table)}


def test_a_false_minimum_is_not_recorded(monkeypatch):
    table = prepared(lrs.load_dataset("wine"))
    false = Minimum(table.attributes[:1], 1, 0)
    monkeypatch.setattr(exact_experiments, "minimum_reduct", lambda *_, **__: false)
    with pytest.raises(AssertionError, match="not a proved smallest reduct"):
        proved(table)
