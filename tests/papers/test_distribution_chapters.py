"""Chapters 5 and 6 under other settings, with a researcher's own table and algorithms."""

import re
from math import inf

import nbformat
import numpy as np
import pandas as pd
import pytest

import lrs
from lrs.cli import main
from lrs.compendium.prepare import cut
from lrs.support.paths import ROOT
from lrs.table.summary import summarize
from tests.papers.chapter import definitions

PAGE = (ROOT / "docs" / "bench.md").read_text(encoding="utf-8")
FAULTY = """
def lazy(table):
    return []

def broken(table):
    raise RuntimeError("out of ideas")

def misspelt(table):
    return ["nothing"]
"""
# Computed independently of this package, with CAIM on every column and missing as a value.
GAMMA = {
    ("wpbc", "caim"): 0.9141,
    ("wine", "caim"): 1,
    ("sonar", "caim"): 1,
    ("satimage", "caim"): 0.9661,
    ("segment", "caim"): 0.9931,
    ("wdbc", "caim"): 0.9596,
    ("vehicle", "caim"): 0.9326,
    ("ionosphere", "caim"): 0.6182,
    ("glass", "caim"): 0.9579,
    ("heart", "caim"): 0.9630,
    ("pima", "caim"): 0.0911,
    ("satimage", "caim+1"): 0.9984,
    ("wdbc", "caim+1"): 1,
}


def results(name, folder=ROOT):
    return pd.read_csv(folder / "data" / "results" / f"{name}.csv")


def verdict(folder, start, chapter="05"):
    found = results(f"verdicts/{chapter}", folder)
    [row] = found[found["claim"].str.contains(start, regex=False)].itertuples()
    return row.verdict


def reproduce(chapters, folder, **parameters):
    given = [word for name, value in parameters.items() for word in ("-p", name, str(value))]
    assert main(["reproduce", *chapters, "--profile", "quick", "--out", str(folder), *given]) == 0
    return folder


def printed(folder, chapter):
    [path] = folder.glob(f"notebooks/{chapter}*.ipynb")
    cells = nbformat.read(path, as_version=4).cells
    return "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Text, numbers and gaps, under a name that neither LaTeX nor matplotlib takes as it is."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"outcome": "well", "dose": random.normal(size=90).round(2)})
    frame["ward"] = random.choice(["north", "south", None], 90)
    frame["smokes"] = random.choice(["yes", "no"], 90)
    frame.loc[(frame["dose"] > 0) ^ (frame["ward"] == "north"), "outcome"] = "ill"
    frame.loc[3, "outcome"] = frame.loc[5, "dose"] = None
    path = tmp_path_factory.mktemp("own") / "R&D_$^$.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def bench(clinic):
    """Both chapters with every choice changed, and four algorithms: the manual's, and bad ones."""
    mine = clinic.with_name("mine.py")
    mine.write_text(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1] + FAULTY)
    functions = ",".join(f"{mine}:{name}" for name in ("backward", "lazy", "broken", "misspelt"))
    own = {"tables": f"{clinic},wine", "decision": "outcome", "algorithms": functions}
    settings = {"discretizer": "equal_frequency", "bins": 4, "stop": "target", "max_rows": 200}
    return reproduce(["05", "06"], clinic.parent / "run", alpha="3/4", beta=0.2, **own, **settings)


def test_an_own_algorithm_is_judged_and_timed_in_every_race(bench, clinic):
    for name in ("outputs", "cuts", "plain", "plain_cuts", "times", "growth"):
        found = results(f"distribution_{name}", bench)
        backward = found[found["method"] == "backward"]
        assert set(backward["table"]) == set(found["table"])
        assert backward["minimal"].all()
        assert name == "growth" or clinic.stem in set(found["table"])
    for name in ("validity", "validity_by_cut", "times_plain", "times_compiled", "race_by_cut"):
        assert "backward" in (bench / "tables" / f"05_{name}.tex").read_text(encoding="utf-8")


def test_a_wrong_answer_wins_no_race_however_quick(bench):
    times = results("distribution_plain", bench).query("table == 'wine' and way == 'refined'")
    times = times.set_index("method")
    assert times["seconds"]["lazy"] < times["seconds"]["MDRAUDD"]
    assert "lazy & none & none & none" in (bench / "tables" / "05_winners.tex").read_text("utf-8")


def test_a_failing_algorithm_gets_a_line(bench):
    said = printed(bench, "05")
    assert said.count("broken failed on wine: RuntimeError: out of ideas\n") == 1
    assert re.search("misspelt failed on wine: .*'nothing'", said)


def test_the_files_that_the_manual_names_are_written_with_names_escaped(bench):
    for file in re.findall(r"(?:figures|tables|data/results/verdicts)/\w+\.\w+", PAGE):
        assert (bench / file).is_file()
    for name in ("05_validity", "06_sizes"):
        assert r"R\&D\_\$" in (bench / "tables" / f"{name}.tex").read_text(encoding="utf-8")


def test_the_settings_reach_the_experiments(bench, clinic):
    table = cut(lrs.load_dataset("wine"), "equal_frequency", 4)
    sizes = results("exact_sizes", bench).set_index(["table", "method"])["size"]
    assert sizes["wine", "minimum"] == len(lrs.minimum_reduct(table).attributes)
    assert sizes[clinic.stem, "minimum"] <= sizes[clinic.stem, "lrs"]
    assert "4 bins" in set(results("exact_cuts", bench)["discretizer"])
    assert "α = 3/4, β = 1/5" in printed(bench, "06")
    evidence = results("verdicts/05", bench)["evidence"]
    assert evidence.str.startswith("Under 4 bins, with Q-MDRA going on").any()


def test_a_claim_that_names_an_absent_table_is_not_tested(bench):
    for claim in ("= 1 for Wpbc, Wine, Sonar", "fastest on 11", "large tables", "halves", "mean"):
        assert verdict(bench, claim).startswith("not tested: this run lacks")
    assert "lacks" not in verdict(bench, "on Wine")
    assert verdict(bench, "smallest reduct", "06").startswith("not tested")
    assert verdict(bench, "return maximum") == "holds only when a deletion pass follows"


def test_a_sample_tests_nothing_and_no_proof_is_claimed_without_time(tmp_path):
    settings = {"tables": "wine", "max_rows": 60, "discretizer": "caim+1", "time_limit": 0}
    folder = reproduce(["05", "06"], tmp_path, **settings)
    assert verdict(folder, "on Wine") == "not tested: this run lacks or samples Wine"
    assert re.search(r"& 1 to \d+ &", (folder / "tables" / "06_sizes.tex").read_text("utf-8"))
    assert results("exact_census", folder)["holding"].isna().all()
    assert "Left out, as a proof ran out of time: Wine" in printed(folder, "06")


@pytest.fixture(scope="module")
def rules():
    return definitions("05")


@pytest.mark.parametrize(
    "ratios, by_time_alone, share, expected",
    [
        ([0.9, 0.9, 2], [0.9, 0.9, 2], 1, "holds"),
        ([0.9, 1.02, 2], [0.9, 1.02, 2], 1, "not tested: too close to call"),
        ([0.9, 1.1, 2], [0.9, 1.1, 2], 1, "not reproduced"),
        ([0.9, 0, 2], [0.9, 3, 2], 1, "holds only when Q-MDRA's wrong answers are left out"),
        ([0.9, inf, 2], [0.9, 0.1, 2], 1, "not reproduced"),
        ([0.6, 0.6], [0.6, 0.6], 0.5, "not reproduced"),
        ([0.4, 0.4], [0.4, 0.4], 0.5, "holds"),
    ],
)
def test_a_verdict_on_time_follows_the_ratios(rules, ratios, by_time_alone, share, expected):
    assert rules.ruling(np.array(ratios), np.array(by_time_alone), 2, share) == expected


@pytest.mark.parametrize(
    "refined, afresh, failing, expected",
    [
        ("holds", "holds", [], "holds"),
        ("not reproduced", "not reproduced", [], "not reproduced"),
        ("not reproduced", "not tested: close", [], "not tested: close"),
        ("holds", "not reproduced", [("afresh", "2 bins")], "holds only when R"),
        ("holds", "not tested: close", [], "holds only when R (otherwise too close to call)"),
        ("holds only when Q", "holds only when Q", [], "holds only when Q"),
        ("holds", "holds", [("afresh", "2 bins")], "holds only when the cut is not 2 bins"),
        ("not reproduced", "holds only when Q", [], "holds only when A, and Q"),
    ],
)
def test_a_verdict_names_the_ways_and_cuts_it_needs(rules, refined, afresh, failing, expected):
    rules.over_ways.__globals__["WAYS"] = {"refined": "R", "afresh": "A"}
    assert rules.over_ways({"refined": refined, "afresh": afresh}, failing) == expected


def test_a_claim_is_as_good_as_its_worst_clause(rules):
    assert rules.weakest("holds", "not reproduced", "not tested") == "not reproduced"
    assert rules.weakest("holds", "holds only when x") == "holds only when x"


@pytest.mark.parametrize("name, discretizer", GAMMA)
def test_the_dependencies_equal_independent_values(name, discretizer):
    table = cut(lrs.load_dataset(name), discretizer)
    _, granules = summarize(table)
    recorded = results("distribution_tables").set_index(["table", "discretizer"])["gamma"]
    label = {"caim": "CAIM", "caim+1": "CAIM + 1"}[discretizer]
    for gamma in (granules.sizes[granules.pure].sum() / len(table), recorded[name, label]):
        assert round(gamma, 4) == GAMMA[name, discretizer]


def test_the_recorded_verdicts_that_need_no_clock():
    assert verdict(ROOT, "= 1 for Wpbc, Wine, Sonar") == "not reproduced"
    assert verdict(ROOT, "< 0.981 for Vehicle") == "holds only when the cut is CAIM or 2 bins"
    assert verdict(ROOT, "smallest reduct", "06") == "holds only when the cut is CAIM"
