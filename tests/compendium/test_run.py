import matplotlib.pyplot as plt
import pandas as pd
import pytest

from lrs import datasets
from lrs.compendium import Run
from lrs.compendium.prepare import cut
from lrs.compendium.records import Record
from lrs.support import paths

SEEN = []


def count(name, table, random):
    SEEN.append((name, table))
    yield {"draw": random.integers(10**9), "rows": 0 if table is None else len(table)}


def sizes(run, experiment=count, tables=("wine", "wdbc"), name="sizes", **changes):
    usual = {"keys": [], "exact": ["draw", "rows"], "options": {"bins": 10}, "repeated": True}
    return run.measure(name, experiment, tables, **usual | changes)


def measured():
    names = list(dict.fromkeys(name for name, _ in SEEN))
    SEEN.clear()
    return names


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch, capsys):
    """A checkout with one chapter, and three repeats of its experiment on record."""
    monkeypatch.setattr(paths, "ROOT", tmp_path / "checkout")
    monkeypatch.chdir(tmp_path)
    (paths.ROOT / "notebooks").mkdir(parents=True)
    (paths.ROOT / "notebooks/01_first.ipynb").touch()
    sizes(Run(1, "standard", "first", repeats=3))
    (tmp_path / "first/data").rename(paths.ROOT / "data")
    SEEN.clear()
    capsys.readouterr()


def test_recorded_shows_the_record_and_measures_nothing(capsys):
    run = Run(1)
    frame = sizes(run)
    assert list(frame) == ["table", "repeat", "draw", "rows"]
    assert frame["rows"].tolist() == [178] * 3 + [569] * 3
    assert measured() == []
    run.describe()
    first, second = capsys.readouterr().out.splitlines()
    assert first == "sizes: recorded run, seed 0, repeats 3."
    assert f"pandas {pd.__version__}" in second


def test_a_rerun_gives_the_same_frame_as_the_record():
    pd.testing.assert_frame_equal(sizes(Run(1, repeats=3)), sizes(Run(1)))
    assert measured() == ["wine", "wdbc"]


def test_another_option_reruns_and_says_so(capsys):
    sizes(Run(1), options={"bins": 5})
    assert measured() == ["wine", "wdbc"]
    assert capsys.readouterr().out.startswith("sizes: rerun")


def test_results_in_out_are_reused_only_under_the_same_settings():
    def remeasured(bins=10, **settings):
        sizes(Run(1, "standard", "out", **settings), options={"bins": bins})
        return measured()

    assert remeasured(tables="wine") == ["wine"]
    assert remeasured() == ["wdbc"]
    assert remeasured() == []
    assert remeasured(max_rows=200) == ["wdbc"]  # Wine fits, so it is the same table
    for change in ({"seed": 1}, {"seed": 1, "repeats": 1}, {"seed": 1, "repeats": 1, "bins": 2}):
        assert remeasured(max_rows=200, **change) == ["wine", "wdbc"]


def test_a_record_cut_anywhere_is_measured_again(tmp_path):
    whole = sizes(Run(1, "standard", "out"))
    for file in (tmp_path / "out/data/results").iterdir():
        for share in (None, 0, 0.1, 0.35, 0.5, 0.8, 0.97):
            content = file.read_bytes()
            file.unlink()
            if share is not None:
                file.write_bytes(content[: int(share * len(content))])
            SEEN.clear()
            pd.testing.assert_frame_equal(sizes(Run(1, "standard", "out")), whole)
            assert measured()


def test_samples_are_seeded_and_keep_the_order_of_rows():
    for seed in (0, 0, 1):
        sizes(Run(1, "quick", seed=seed, max_rows=50, tables=["wine"]))
    first, again, other = (table.to_frame().to_numpy().tolist() for _, table in SEEN)
    assert first == again != other
    whole = datasets.read_frame("wine").to_numpy().tolist()
    assert len(first) == 50 and first == [row for row in whole if row in first]


def test_a_study_has_its_own_cap_and_one_repeat():
    study = {"max_rows": 300, "repeated": False}
    assert sizes(Run(1, "paper"), **study)["rows"].tolist() == [178, 300]
    assert sizes(Run(1, "paper", max_rows=200), **study)["rows"].tolist() == [178, 200]


def test_synthetic_cases_have_no_table_and_ignore_the_choice_of_tables():
    sizes(Run(1, "quick", tables="wine"), tables=["small"], synthetic=True)
    assert SEEN == [("small", None)]


def test_downloads_are_tried_once_and_never_under_recorded(monkeypatch):
    tried = []
    monkeypatch.setattr(datasets, "ensure", lambda names: tried.append(names) or {"avila": "no"})
    sizes(Run(1, seed=1), tables=["wine", "avila"])
    assert tried == []
    run = Run(1, "quick")
    for name in ("sizes", "other"):
        assert sizes(run, tables=["wine", "avila"], name=name)["table"].tolist() == ["wine"]
    assert len(tried) == 1


def test_with_no_table_the_frame_is_empty_but_has_its_columns():
    pd.testing.assert_frame_equal(sizes(Run(1, "quick", tables="sonar")), sizes(Run(1)).iloc[:0])


def test_one_repeat_is_computed_again_and_a_stale_record_fails():
    sizes(Run(1), check=["wine"])
    assert [name for name, _ in SEEN] == ["wine"]
    with pytest.raises(AssertionError, match="rows is '177', but was recorded as '178'"):
        sizes(Run(1), lambda *given: [next(count(*given)) | {"rows": 177}], check=["wine"])


def test_a_file_joins_the_tables_and_is_measured_again_once_edited(tmp_path):
    def run():
        return Run(1, "quick", "out", tables="my clinic.csv, wine,wine.csv", decision="ill")

    for name in ("my clinic.csv", "wine.csv"):
        (tmp_path / name).write_text("ill,ward,age\nyes,A,1.5\nno,B,2\n,B,3\n")
    frame = sizes(run())
    assert frame["table"].tolist() == ["wine", "my clinic", "wine (own)"]
    assert frame["rows"].tolist() == [178, 2, 2]
    assert list(cut(SEEN[-1][1], "caim").cuts) == ["age"]
    SEEN.clear()
    (tmp_path / "my clinic.csv").write_text("ill,ward,age\nyes,A,1.5\nno,A,2\n")
    sizes(run())
    assert measured() == ["my clinic"]
    assert sizes(run(), own=False)["table"].tolist() == ["wine"]


def test_the_rows_of_guests_are_no_difference_from_the_record(tmp_path):
    def race(run):
        def entries(name, table, random):
            return ({"method": method, "size": 1} for method in ["ours", *run.algorithms])

        sizes(run, entries, name="race", keys=["method"], exact=["size"], guests=True)
        return Record(run.out, "race")

    (tmp_path / "mine.py").write_text("def backward(table): return []")
    alone, joined = (
        race(Run(1, "quick", "a")),
        race(Run(1, "quick", "b", algorithms="mine.py:backward")),
    )
    assert list(joined.frame(["wine"])["method"]) == ["ours", "backward"]
    assert joined.comparable(alone) == ["wine", "wdbc"]
    assert joined.difference(alone, "wine") is None


def test_figures_name_what_they_lack_and_are_written_only_under_out(tmp_path):
    def footnotes(run, experiment=""):
        figure = plt.subplots(figsize=(9, 2))[0]
        run.show(figure, "picture", experiment)
        assert not plt.fignum_exists(figure.number)
        return [text.get_text() for text in figure.texts]

    run = Run(1, "standard")
    sizes(run, max_rows=300)
    assert footnotes(run, "sizes") == ["Sampled to 300 rows: wdbc."]
    assert not list(tmp_path.rglob("*.png"))

    run = Run(1, "quick", "out", max_rows=200)
    sizes(run, tables=["wine", "wdbc", "avila"])
    assert footnotes(run, "sizes") == ["Sampled to 200 rows: wdbc. Missing from this run: avila."]
    assert footnotes(run) == []  # a worked example has nothing to do with the samples
    assert (tmp_path / "out/figures/picture.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "out/figures/picture.pdf").read_bytes().startswith(b"%PDF")


def test_a_chapter_records_its_verdicts_and_tables(tmp_path):
    run = Run(1, "quick", "out")
    run.claim("A is faster", "on 1 of 2", "does not hold")
    run.claim("A is faster", "on 2 of 2", "holds")  # the cell was edited, and run again
    run.verdicts()
    run.table(pd.DataFrame({"n": [1]}), "counts")
    written = (tmp_path / "out/data/results/verdicts/01.csv").read_text()
    assert written == "claim,verdict,evidence\nA is faster,holds,on 2 of 2\n"
    assert "\\toprule\nn \\\\" in (tmp_path / "out/tables/counts.tex").read_text()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Run(1, "fast"), "no profile 'fast'"),
        (lambda: Run(1, repeats=0), "repeats must be a whole number from 1"),
        (lambda: Run(1, seed="one"), "seed must be a whole number"),
        (lambda: Run(1, tables="wine,vine"), "no table 'vine'; did you mean 'wine'"),
        (lambda: Run(1, "quick", paths.ROOT), "overwrite the record"),
        (lambda: Run(1).claim("A", "B", "true"), "starts with none of"),
        (lambda: sizes(Run(1, "quick"), lambda *_: [{"n": 1}] * 2), "do not identify"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()
