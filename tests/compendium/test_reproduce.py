"""`lrs reproduce` on a small checkout. Its cells run in this process, which saves a kernel each."""

import json
import os
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lrs import datasets
from lrs.cli import main
from lrs.compendium import reproduce
from lrs.compendium.execute import NotebookError
from lrs.compendium.plan import pick
from lrs.compendium.records import Record
from lrs.support import paths

PARAMETERS = """
profile = "recorded"
out = None
seed = None
repeats = None
max_rows = None
tables = None
decision = None
"""
SET_UP = """
import matplotlib.pyplot as plt
from lrs.compendium import Run

def count(name, table, random):
    yield {"rows": fault(name) or len(table)}

def chapter(number, name, names, **options):
    given = dict(seed=seed, repeats=repeats, max_rows=max_rows, tables=tables, decision=decision)
    run = Run(number, profile, out, **given)
    run.measure(name, count, names, keys=[], exact=["rows"], options=options, repeated=True)
    run.show(plt.subplots(figsize=(2, 2))[0], name)
    run.claim("There are rows", "all", "holds")
    run.verdicts()
"""
CHAPTERS = {
    "00_overview": ("", ""),
    "01_first_paper": ("bins = 10\nalgorithms = None", "chapter(1, 'first', TABLES, bins=bins)"),
    "02_second_paper": ("", "chapter(2, 'second', ['sonar'])"),
    "your_table": ("", "assert False"),
}


class Checkout:
    def __init__(self, root, capfd):
        self.root, self.capfd = root, capfd
        self.tables, self.faults, self.measured = ["wine", "wdbc"], {}, []
        (root / "notebooks").mkdir(parents=True)
        (root / "README.md").touch()
        for name, (own, work) in CHAPTERS.items():
            cells = [
                new_markdown_cell("[next](02_second_paper.ipynb#top) [home](../README.md)"),
                new_code_cell(PARAMETERS + own, metadata={"tags": ["parameters"]}),
                new_code_cell(SET_UP + work),
            ]
            nbformat.write(new_notebook(cells=cells), root / "notebooks" / f"{name}.ipynb")

    def fault(self, table):
        if table not in self.measured:
            self.measured.append(table)
        if isinstance(fault := self.faults.get(table), BaseException):
            raise fault
        return fault

    def execute(self, path, parameters, env):
        notebook = nbformat.read(path, as_version=4)
        names = {"fault": self.fault, "TABLES": self.tables}
        exec(notebook.cells[1].source, names)
        with patch.dict(os.environ, env):
            try:
                exec(notebook.cells[2].source, names | parameters)
            except Exception as error:
                raise NotebookError(repr(error), notebook) from None
            seen = f"{(names | parameters)['profile']} {datasets.is_present('avila')}"
            notebook.cells[2].outputs = [new_output("stream", text=seen)]
        return notebook

    def lrs(self, arguments, status=0):
        self.measured.clear()
        returned = main(["reproduce", *arguments.split()])
        said = "".join(self.capfd.readouterr())
        assert returned == status, said
        return said

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


@pytest.fixture
def checkout(tmp_path, monkeypatch, capfd):
    made = Checkout(tmp_path / "checkout", capfd)
    monkeypatch.setattr(paths, "ROOT", made.root)
    monkeypatch.setattr(paths, "IN_CHECKOUT", True)
    monkeypatch.setattr(reproduce, "execute", made.execute)
    monkeypatch.chdir(tmp_path)
    return made


@pytest.fixture
def recorded(checkout):
    checkout.lrs("--in-place -p repeats 5")
    return checkout


def test_notebooks_are_picked_by_number_or_name_with_the_overview_last(checkout):
    assert pick([]) == ["01_first_paper", "02_second_paper", "00_overview"]
    assert pick(["0", "second", "2"]) == ["02_second_paper", "00_overview"]
    assert pick(["notebooks/01_first_paper.ipynb"]) == pick(["01_f"]) == ["01_first_paper"]
    (checkout.root / "notebooks/03_first_again.ipynb").touch()
    with pytest.raises(ValueError, match="several notebooks; choose from 01_first_paper, 03_"):
        pick(["first"])


def test_a_run_measures_once_compares_and_leaves_the_checkout_alone(recorded):
    before = recorded.files()
    said = recorded.lrs("")
    assert recorded.measured == ["wine", "wdbc", "sonar"]
    assert "  first: wine (1 of 2)\n  first: wdbc (2 of 2)\n" in said
    assert "first: 2 equal to the record" in said
    assert recorded.files() == before
    folder = Path(said.split()[-1])
    assert folder.parent == Path("runs") and (folder / "figures/first.png").exists()
    assert len(list(folder.glob("notebooks/*.ipynb"))) == 3
    assert Path(recorded.lrs("2").split()[-1]) != folder


def test_the_overview_brings_the_chapters_whose_verdicts_the_folder_lacks(recorded):
    recorded.lrs("1 --out mine")
    said = recorded.lrs("0 --out mine")
    assert "02_second_paper" in said and "01_first_paper" not in said


def test_a_run_on_a_file_resumes_from_another_folder(recorded, monkeypatch):
    Path("clinic.csv").write_text("ill,ward\nyes,A\nno,B\n")
    recorded.lrs("2 -p tables clinic.csv -p decision ill --out mine")
    assert recorded.measured == ["clinic"]
    monkeypatch.chdir("mine")
    recorded.lrs("--out .")
    assert recorded.measured == []


def test_different_results_fail_the_run(recorded):
    recorded.faults["wdbc"] = 7
    said = recorded.lrs("1", status=1)
    assert "first: 1 equal to the record, 1 DIFFERENT" in said
    assert "wdbc, repeat=0: rows is '7', but was recorded as '569'" in said


def test_parameters_reach_every_notebook_and_limit_what_is_compared(recorded):
    said = recorded.lrs("1 --profile quick -p max_rows 300 -p bins 4")
    assert recorded.measured == ["wine", "wdbc"]
    assert "samples of at most 300 rows" in said and "nothing was compared" in said
    said = recorded.lrs("1 --profile quick -p max_rows 300")
    assert "first: 1 equal to the record, 1 not recorded with these settings" in said
    assert "02_second_paper\n  skipped" in recorded.lrs("-p tables wine")
    assert recorded.measured == ["wine"]


def test_a_failing_notebook_does_not_stop_the_others(recorded):
    recorded.faults["wdbc"] = ZeroDivisionError()
    said = recorded.lrs("1 2", status=1)
    assert "failed: ZeroDivisionError" in said and "second: 1 equal" in said


@pytest.mark.parametrize("mode", ["", " --in-place"])
def test_an_interrupted_run_resumes_with_its_own_settings(recorded, mode):
    before = recorded.files()
    recorded.faults["wdbc"] = KeyboardInterrupt()
    said = recorded.lrs(f"1 -p repeats 3 --out mine{mode}", status=130)
    assert f"To resume: lrs reproduce --out mine{mode}\n" in said
    assert recorded.files() == before
    recorded.faults.clear()
    assert "other settings" in recorded.lrs("--out mine -p repeats 4", status=1)
    assert "other settings" in recorded.lrs("--out mine --profile quick", status=1)
    recorded.lrs(f"--out mine{mode}")
    assert recorded.measured == ["wdbc"]
    root = recorded.root if mode else Path("mine")
    assert len(Record(root, "first").frame(["wine", "wdbc"])) == 6


def test_links_lead_to_the_run_or_else_to_the_checkout(recorded):
    def links():
        return nbformat.read("mine/notebooks/01_first_paper.ipynb", as_version=4).cells[0].source

    recorded.lrs("1 --out mine")
    assert "(../../checkout/notebooks/02_second_paper.ipynb#top)" in links()
    recorded.lrs("1 2 --out mine")
    assert links() == "[next](02_second_paper.ipynb#top) [home](../../checkout/README.md)"


def test_in_place_touches_only_the_chosen_notebooks_files(recorded):
    before = recorded.files()
    (recorded.root / "figures/first.png").unlink()
    recorded.lrs("0 1 --in-place")
    assert recorded.measured == ["wine", "wdbc"]
    changed = {path.name for path, content in recorded.files().items() if content != before[path]}
    assert changed == {"first.csv", "first.stamp.json"}
    assert recorded.files().keys() == before.keys()
    committed = nbformat.read(recorded.root / "notebooks/01_first_paper.ipynb", as_version=4)
    assert committed.cells[2].outputs[0].text.startswith("recorded")


def test_missing_tables_are_named_and_stop_in_place(recorded):
    before = recorded.files()
    recorded.tables.append("avila")
    assert "Missing from this run: avila" in recorded.lrs("1")
    assert "needs every table, and lacks avila" in recorded.lrs("1 --in-place", status=1)
    assert recorded.files() == before

    record = Record(recorded.root, "first")
    record.about["planned"].append("avila")  # now the runner knows beforehand
    record.save()
    assert "lacks avila" in recorded.lrs("1 --in-place", status=1)
    assert recorded.measured == []
    assert "Missing" not in recorded.lrs("2 --in-place")


def test_committed_outputs_never_depend_on_downloads(recorded, monkeypatch):
    monkeypatch.setenv("LRS_DATA_DIR", ".")
    Path("avila.csv.gz").touch()
    recorded.lrs("2 --in-place --out mine")
    for folder, sees_it in ((Path("mine"), True), (recorded.root, False)):
        notebook = nbformat.read(folder / "notebooks/02_second_paper.ipynb", as_version=4)
        assert notebook.cells[2].outputs[0].text.endswith(str(sees_it))


def test_redrawing_keeps_edits_made_meanwhile(recorded, monkeypatch):
    def execute_and_edit(path, *arguments, **options):
        notebook = recorded.execute(path, *arguments, **options)
        path.write_text("edited")
        return notebook

    monkeypatch.setattr(reproduce, "execute", execute_and_edit)
    assert "edited meanwhile" in recorded.lrs("2 --in-place --profile recorded", status=1)
    assert (recorded.root / "notebooks/02_second_paper.ipynb").read_text() == "edited"


def test_redrawing_refuses_a_record_made_with_other_options(recorded):
    path = recorded.root / "notebooks/01_first_paper.ipynb"
    path.write_text(path.read_text().replace("bins = 10", "bins = 5"))
    before = recorded.files()
    assert "no record with its options" in recorded.lrs("1 --in-place --profile recorded", status=1)
    assert recorded.files() == before


def test_the_paper_profile_starts_with_an_estimate(recorded):
    path = recorded.root / "data/results/second.stamp.json"
    about = json.loads(path.read_text())
    about["tables"]["sonar"]["seconds"] = 540  # for 5 repeats
    path.write_text(json.dumps(about))
    assert recorded.lrs("2 --profile paper").splitlines()[1].startswith("Estimate: 3.0 hours")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("7", "'7' names no notebook"),
        ("your_table", "names no notebook"),
        ("-p repeat 5", "unknown parameter 'repeat'; choose from algorithms, bins, decision"),
        ("2 -p bins 5", "unknown parameter 'bins'"),
        ("-p profile quick", "as --profile"),
        ("-p repeats 0", "repeats must be a whole number"),
        ("-p repeats True", "repeats must be a whole number"),
        ("-p seed -1", "seed must be a whole number"),
        ("-p max_rows 1.5", "max_rows must be a whole number"),
        ("-p tables vine", "no table 'vine'; did you mean 'wine'"),
        ("-p tables ,", "tables must be names"),
        ("-p tables mine.csv", "there is no file"),
        ("-p tables checkout/README.md", "README.md: "),
        ("-p algorithms mine.py", "FILE.py:FUNCTION"),
        ("-p algorithms mine.py:f", "does not load: FileNotFoundError"),
        ("-p algorithms checkout/README.md:f", "has no function 'f'"),
        ("-p bins {1}", "a number, a text or a list"),
        ("--out checkout", "neither an empty folder nor an earlier run's"),
        ("--out checkout/README.md", "neither an empty folder"),
        ("--in-place --profile quick", "not a sample"),
        ("--in-place -p tables wine", "not a sample or a selection"),
        ("--in-place -p bins 5", "takes no parameter 'bins'"),
        ("--in-place --profile recorded -p seed 1", "takes no parameter 'seed'"),
    ],
)
def test_a_mistake_is_one_line_before_anything_is_written(checkout, arguments, message):
    before = checkout.files()
    [line] = checkout.lrs(arguments, status=1).splitlines()
    assert line.startswith("lrs: error: ") and message in line
    assert checkout.files() == before and not Path("runs").exists()


def test_an_installed_copy_is_never_replaced(checkout, monkeypatch):
    monkeypatch.setattr(paths, "IN_CHECKOUT", False)
    assert "only in a checkout" in checkout.lrs("--in-place", status=1)
