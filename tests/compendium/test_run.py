from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from lrs import datasets
from lrs.compendium import Experiment, Run
from lrs.compendium.records import Record
from lrs.support import paths

SEEN = []


def measure(name, table, settings):
    SEEN.append((name, table, settings))
    draws = [settings.rng(repeat).integers(10**9) for repeat in range(settings.repeats)]
    rows = 0 if table is None else len(table)
    return pd.DataFrame({"repeat": range(settings.repeats), "draw": draws, "rows": rows})


SIZES = Experiment("sizes", ["wine", "wdbc"], measure, ["repeat"], ["draw", "rows"], {"bins": 10})


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    """A checkout with three repeats of SIZES on record."""
    monkeypatch.setattr(paths, "ROOT", tmp_path / "checkout")
    Run("standard", tmp_path / "first", repeats=3).results(SIZES)
    Record(tmp_path / "first", "sizes").save(paths.ROOT)
    SEEN.clear()


def measured():
    return [name for name, _, _ in SEEN]


def test_recorded_shows_the_record_and_measures_nothing(capsys):
    run = Run()
    frame = run.results(SIZES, bins=10)
    assert list(frame) == ["table", "repeat", "draw", "rows"]
    assert frame["rows"].tolist() == [178] * 3 + [569] * 3
    assert measured() == []
    run.describe()
    first, second = capsys.readouterr().out.splitlines()
    assert first == "sizes: recorded run, 2 tables, seed 0, 3 repeats, bins = 10."
    assert f"pandas {pd.__version__}" in second


def test_a_rerun_gives_the_same_frame_as_the_record():
    pd.testing.assert_frame_equal(Run(repeats=3).results(SIZES), Run().results(SIZES))
    assert measured() == ["wine", "wdbc"]


def test_another_option_reruns_and_says_so(capsys):
    run = Run()
    run.results(SIZES, bins=5)
    run.describe()
    assert [settings.options for _, _, settings in SEEN] == [{"bins": 5}] * 2
    assert capsys.readouterr().out.startswith("sizes: rerun")


def test_results_in_out_are_reused_only_under_the_same_settings(tmp_path):
    def remeasured(bins=None, **settings):
        SEEN.clear()
        Run("standard", tmp_path / "out", **settings).results(SIZES, bins=bins)
        return measured()

    assert remeasured(tables="wine") == ["wine"]
    assert remeasured() == ["wdbc"]
    assert remeasured() == []
    assert remeasured(max_rows=200) == ["wdbc"]  # Wine fits, so it is the same table
    for change in ({"seed": 1}, {"seed": 1, "repeats": 1}, {"seed": 1, "repeats": 1, "bins": 2}):
        assert remeasured(max_rows=200, **change) == ["wine", "wdbc"]


def test_samples_are_seeded_and_keep_the_order_of_rows():
    for seed in (0, 0, 1):
        Run("quick", seed=seed, max_rows=50, tables=["wine"]).results(SIZES)
    first, again, other = (table.to_frame().to_numpy().tolist() for _, table, _ in SEEN)
    assert first == again != other
    whole = datasets.read_frame("wine").to_numpy().tolist()
    assert len(first) == 50 and first == [row for row in whole if row in first]


def test_a_study_has_its_own_cap_and_one_repeat():
    study = replace(SIZES, max_rows=300, repeated=False)
    assert Run("paper").results(study)["rows"].tolist() == [178, 300]
    assert Run("paper", max_rows=200).results(study)["rows"].tolist() == [178, 200]


def test_synthetic_cases_have_no_table_and_ignore_the_choice_of_tables():
    Run("quick", tables="wine").results(replace(SIZES, tables=["small"], synthetic=True))
    [(name, table, settings)] = SEEN
    assert (name, table, settings.max_rows) == ("small", None, 3000)


def test_downloads_are_tried_once_and_never_under_recorded(monkeypatch):
    tried = []
    monkeypatch.setattr(datasets, "ensure", lambda names: tried.append(names) or {"avila": "no"})
    wider = replace(SIZES, tables=["wine", "avila"])
    Run(seed=1).results(wider)
    assert tried == []
    run = Run("quick")
    assert run.results(wider)["table"].tolist() == ["wine"]
    run.results(replace(wider, name="other"))
    assert len(tried) == 1


def test_with_no_table_the_frame_is_empty_but_has_its_columns():
    frame = Run("quick", tables="sonar").results(SIZES)
    pd.testing.assert_frame_equal(frame, Run().results(SIZES).iloc[:0])


def test_check_recomputes_one_repeat_and_fails_a_stale_record():
    Run().check(SIZES, ["wine"])
    assert [(name, settings.repeats) for name, _, settings in SEEN] == [("wine", 1)]
    changed = replace(SIZES, measure=lambda *given: measure(*given).assign(rows=177))
    with pytest.raises(AssertionError, match="rows is '177', but was recorded as '178'"):
        Run().check(changed, ["wine"])
    with pytest.raises(AssertionError, match="no results on sonar"):
        Run().check(replace(SIZES, tables=["sonar"]), ["sonar"])


def test_figures_name_what_they_lack_and_are_written_only_under_out(tmp_path):
    def footnotes(run, experiment=None):
        figure = plt.figure(figsize=(9, 1))
        run.show(figure, "picture", experiment)
        assert not plt.fignum_exists(figure.number)
        return [text.get_text() for text in figure.texts]

    run, study = Run("standard"), replace(SIZES, max_rows=300)
    assert footnotes(run, study) == ["Sampled to 300 rows: wdbc."]
    assert not list(tmp_path.rglob("*.png"))

    run = Run("quick", tmp_path / "out", max_rows=200)
    wider = replace(SIZES, tables=["wine", "wdbc", "avila"])
    assert footnotes(run, wider) == ["Sampled to 200 rows: wdbc. Missing from this run: avila."]
    assert footnotes(run) == []  # a worked example has nothing to do with the samples
    assert (tmp_path / "out/figures/picture.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Run("fast"), "profile must be one of"),
        (lambda: Run(repeats=0), "repeats must be a whole number from 1"),
        (lambda: Run(seed="one"), "seed must be a whole number"),
        (lambda: Run(tables="wine,vine"), "no table is called 'vine'"),
        (lambda: Run("quick", paths.ROOT), "overwrite the record"),
        (lambda: Run().results(SIZES, bin=3), "no option bin"),
        (lambda: Run().results(replace(SIZES, name="new")), "new has no record"),
        (lambda: Run("standard").results(replace(SIZES, keys=[])), "do not identify"),
        (lambda: Run("standard").results(replace(SIZES, exact=["size"])), "no column"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises((ValueError, OSError), match=message):
        mistake()
