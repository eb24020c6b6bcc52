"""Chapters 1 to 3 under other settings, other tables, edits and other results.

The cells run in this process, which spares a kernel's start and shows us their variables.
"""

import time
from functools import partial
from itertools import combinations, product
from types import SimpleNamespace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

import lrs
from lrs import papers
from lrs.compendium import Run, look
from lrs.compendium.plan import pick, source
from lrs.compendium.prepare import cut

SMALL = {"profile": "quick", "max_rows": 120, "plain_rows": 120}


@pytest.fixture
def chapter(monkeypatch):
    """Run a chapter, after replacing some of its text. Figures are drawn only if there is `out`."""

    def execute(number, edits=None, results=None, **parameters):
        figures, claims, show, measure = {}, {}, Run.show, Run.measure

        def keep(run, figure, name, *experiment):
            figures[name] = figure
            show(run, figure, name, *experiment) if run.out else plt.close(figure)

        def altered(run, name, *arguments, **options):
            return results(name, measure(run, name, *arguments, **options | {"check": ()}))

        cells = nbformat.read(source(*pick([str(number)])), as_version=4).cells
        first, *rest = [cell.source for cell in cells if cell.cell_type == "code"]
        for old, new in (edits or {}).items():
            assert sum(old in code for code in rest) == 1
            rest = [code.replace(old, new) for code in rest]
        variables = {}
        with monkeypatch.context() as patch, plt.rc_context():
            patch.setattr(look, "apply", lambda: None)
            patch.setattr(Run, "show", keep)
            patch.setattr(Run, "measure", altered if results else measure)
            patch.setattr(Run, "claim", lambda _, claim, *found: claims.update({claim: found}))
            exec(first, variables)
            assert parameters.keys() <= variables.keys()
            variables |= parameters
            for code in rest:
                exec(code, variables)

        def about(words):
            [found] = [found for claim, found in claims.items() if words in claim]
            return found

        shown = {"verdict": lambda w: about(w)[1], "evidence": lambda w: about(w)[0]}
        return SimpleNamespace(**variables | shown | {"figures": figures, "claims": claims})

    return execute


@pytest.mark.parametrize(
    ("costs", "edit", "pair", "title"),
    [
        ("10, 15, 7", 'clinic.loc[9, "cough"] = "yes"', (0.8, 0.2), "α = 0.8, β = 0.2"),
        (
            "100, 500, 20",
            'clinic.loc[21] = "severe", "dry", "no"',
            ("1/2", 0.5),
            "α = 0.5, β = 0.5",
        ),
        ("2.5, 1, 0", 'clinic[["fever", "cough"]] = "yes"', (1, 0), "α = 1, β = 0"),
    ],
)
def test_chapter_1_survives_the_edits_that_it_invites(chapter, costs, edit, pair, title):
    done = chapter(1, {"10, 15, 3": costs, "clinic.T": edit}, alpha=pair[0], beta=pair[1])
    assert [panel.get_title() for panel in done.figures["01_regions"].axes[1:]] == [
        f"Probabilistic: {title}",
        f"Local: {title}",
    ]
    for x, y in combinations(done.U, 2):
        assert np.abs(np.subtract(done.seat(x), done.seat(y))).max() > 0.1
    for x, (fever, cough) in done.values.items():
        assert np.round(done.seat(x)).tolist() == [
            done.FEVERS.index(fever),
            done.COUGHS.index(cough),
        ]
    [panel] = done.figures["01_costs"].axes
    assert max(max(line.get_ydata()) for line in panel.lines[:3]) <= panel.get_ylim()[1]


def test_chapter_2_under_other_settings(chapter):
    settings = {"alpha": 1, "beta": 0, "stop_test": "match", "discretizer": "caim"}
    done = chapter(2, profile="quick", max_rows=160, **settings)
    assert [verdict.split(";")[0] for _, verdict in done.claims.values()] == [
        "holds",
        "holds only when the fixed count is above 0",
        "holds",
        "holds",
        "holds only when β < α",
        "holds only when β > 0 and α < 1",
        "does not hold",
    ]
    cost = done.scaling.set_index(["percent", "method", "rows"])["comparisons"].sort_index()
    assert cost[10, "FADLLRS"].equals(cost[10, "CLRS"])  # at β = 0 Algorithm 1 never stops
    assert done.totals["cases"].tolist() == [125 * 36, 125 * 9, 125 * 21]

    def shape(U, X):
        return sorted({U[x]: tuple(map(len, done.halves(U, X, x))) for x in U}.values())

    kinds = list(product(range(4), [False, True]))
    every = {
        tuple(shape({x: (a,) for x, (a, _) in rows}, {x for x, (_, member) in rows if member}))
        for n in range(1, 5)
        for rows in map(list, map(enumerate, product(kinds, repeat=n)))
    }
    assert sorted(tuple(shape(*case)) for case in done.small_universes(4)) == sorted(every)


def test_chapter_2_without_magic_and_with_other_statements(chapter):
    edits = {
        "return Fraction(i, i + o)": "return Fraction(o, i + o)",
        "slow, fast = papers.clrs(distinct, 0), papers.fadllrs(distinct, 0)": (
            "slow, fast = papers.clrs(distinct, 0), papers.clrs(distinct, np.arange(rows) < 1)"
        ),
    }
    done = chapter(2, edits, tables="wilt")
    assert done.scaling.empty
    assert done.verdict("Property 1") == done.verdict("Theorems") == "does not hold"
    assert done.verdict("lower order") == "holds"  # as it would for a linear method
    assert done.unless(pd.Series([True, True]), pd.Series([True, False]), "") == "does not hold"


def own_table(path, rows, **columns):
    random = np.random.default_rng(rows)
    columns = {"outcome": ["ill", "well"], "ward": ["a", "b", "c", None], **columns}
    pd.DataFrame({name: random.choice(v, rows) for name, v in columns.items()}).to_csv(
        path, index=False
    )
    return str(path)


def test_chapter_3_on_own_tables_beside_a_bundled_one(chapter, tmp_path):
    mixed = own_table(tmp_path / "R&D $_$.csv", 110, dose=np.linspace(0, 9, 200))
    tiny = own_table(tmp_path / "Wilt.csv", 6)
    settings = {"alpha": 0.8, "beta": "1/5", "bins": 3, "bin_counts": 2, "decision": "outcome"}
    done = chapter(3, tables=[mixed, tiny, "wilt"], out=tmp_path / "out", **SMALL, **settings)
    assert set(done.facts.index) == set(done.sizes["table"]) == {"R&D $_$", "Wilt", "wilt"}
    assert set(done.timeable["table"]) == {"R&D $_$", "wilt"}
    assert list(done.CUTS) == ["2 bins", "CAIM", "3 bins"]
    assert r"R\&D \$\_\$" in (tmp_path / "out/tables/03_size_time.tex").read_text(encoding="utf-8")
    assert done.verdict("Table 2").startswith("not tested: this run lacks Blood")
    assert done.verdict("all nine").startswith("not tested: this run has no times for Blood")
    assert done.evidence("generally").startswith("At 3 bins")

    table = cut(lrs.read_table(mixed, "outcome"), "equal_frequency", 3)
    X = np.random.default_rng([0, 0]).permutation(110) < 11
    cost = done.sizes.set_index(["table", "percent", "method"])["comparisons"]
    assert cost["R&D $_$", 10, "FADLLRS"] == papers.fadllrs(table, X, 0.8, 0.2).comparisons
    assert cost["R&D $_$", 10, "FADLLRS"] != papers.fadllrs(table, X, 0.7, 0.3).comparisons


def test_chapter_3_on_a_categorical_table_alone_and_a_coarse_clock(chapter, tmp_path, monkeypatch):
    monkeypatch.setattr(time, "thread_time", lambda: time.perf_counter() // 0.0156 * 0.0156)
    file = own_table(tmp_path / "wards.csv", 100, bed=list("pqrstuvwxyz"))
    settings = {"alpha": 1, "beta": 0, "stop_test": "match", "discretizer": "caim"}
    done = chapter(3, tables=file, decision="outcome", **SMALL, **settings)
    assert (done.times > 0).all(axis=None) and (done.sizes["seconds"] > 0).all()
    assert not [verdict for _, verdict in done.claims.values() if "the cut is" in verdict]
    assert done.times.groupby(["figure", "stop", "at"])["FADLLRS"].nunique().max() == 1
    assert done.evidence("generally").startswith("At CAIM, with the stop tested only after a match")
    table = lrs.read_table(file, "outcome")
    fast = done.pairs[done.pairs["method"] == "FADLLRS"].set_index("alpha")["comparisons"]
    assert fast.to_dict() == {
        alpha: papers.fadllrs(table, "ill", alpha, 1 - alpha, "match").comparisons
        for alpha in done.ALPHAS
    }
    assert (done.saved[[10, 20, 30, 40, 50]] == 0).all(axis=None)  # at β = 0 there is no stop


def test_chapter_3_with_no_table_tests_nothing_and_its_race_is_fair(chapter):
    done = chapter(3, tables="wine")
    assert len(done.claims) == 9
    assert all(verdict.startswith("not tested") for _, verdict in done.claims.values())

    right, calls = lrs.regions(papers.example_1(), 1), []
    with pytest.raises(AssertionError, match="Wrong and lrs.regions disagree"):
        done.race({"Right": lambda: right, "Wrong": lambda: [0] * 12}, right)
    entrants = {name: partial(lambda name: calls.append(name) or right, name) for name in "abc"}
    firsts = set()
    for _ in range(3):
        assert list(done.race(entrants, right)) == ["a", "b", "c"]
        firsts.add(calls[0])
        calls.clear()
    assert firsts == {"a", "b", "c"}

    blood = lrs.load_dataset("blood_transfusion")
    [facts] = done.granules("blood_transfusion", blood, None)
    granules = blood.to_frame().assign(X=blood.mask(0)).groupby(list(blood.attributes))["X"]
    assert facts["granules"] == granules.ngroups
    assert facts["tied"] == granules.sum()[granules.mean() == 0.5].sum() == 18


def with_times(frame, clrs, after_comparison, after_match):
    fast = {"FADLLRS (comparison)": after_comparison, "FADLLRS (match)": after_match}
    return frame.assign(CLRS=clrs, **fast)


def test_results_against_the_paper_turn_the_verdicts(chapter):
    def results(name, frame):
        if name == "local_plain":
            return with_times(frame, 1.0, 1.0, 1.0)
        if name.startswith("local_variants"):  # Algorithm 2 is dear, and is picked
            dear = frame["method"] != "Algorithm 1"
            return frame.assign(comparisons=frame["comparisons"].mask(dear, 10**9))
        return frame

    done = chapter(3, results=results)
    for words in ("generally", "then falls", "all nine", "grows as", "CLRS's time rises"):
        assert done.verdict(words) == "not reproduced"
    for words in ("Table 2", "never makes more", "Algorithm 3"):
        assert done.verdict(words) == "does not hold"
    assert done.verdict("faster than DLLRS").startswith("not tested")


def test_a_verdict_names_the_settings_under_which_a_claim_stands(chapter):
    def results(name, frame):
        if name == "local_shapes":
            return frame.replace({4839: 4889}).assign(classes=[2, 2, 4, 5, 7, 2, 2, 12, 5])
        if name != "local_plain":
            return frame
        at, by_size, coarse = frame["at"], frame["figure"] == 2, frame["cut"] == "2 bins"
        clrs = at.where(by_size, 1.0)
        growing = (at / 2).where(coarse, 0.5)
        humped = (at * (100 - at) / 200).where(by_size, growing)
        return with_times(frame, clrs, humped, humped.where(coarse | ~by_size, at))

    done = chapter(3, results=results)
    for words in ("Table 2", "all nine", "CLRS's time rises", "never makes more"):
        assert done.verdict(words) == "holds"
    assert done.verdict("grows as") == "holds only when the cut is 2 bins"
    assert done.verdict("generally") == done.verdict("then falls")
    assert done.verdict("generally") == (
        "holds only when the stop is tested after every comparison, "
        "or the stop is tested only after a match and the cut is 2 bins"
    )
    assert done.verdict("Algorithm 3") == (
        "holds only when the concept has over half of the rows, or the cut is 2 bins"
    )
    assert done.saved.loc[["2 bins", "10 bins"], 10].round(2).tolist() == [0.54, 0.01]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"stop_test": "never"}, "stop_test must be"), ({"alpha": 0.2}, "beta <= alpha")],
)
def test_a_bad_parameter_is_named_before_anything_is_measured(chapter, parameters, message):
    with pytest.raises(ValueError, match=message):
        chapter(3, **parameters)
