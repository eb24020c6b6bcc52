"""`run_format_1/` holds the manifest and results of a run folder that lrs 0.1.0 wrote."""

import json
import shutil
from pathlib import Path

import pytest

from lrs.cli import main
from lrs.compendium.plan import Plan, pick
from lrs.compendium.records import Record
from lrs.support.paths import ROOT


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("run_format_1"), tmp_path / "run"))


def results(folder):
    return {path.name: path.read_bytes() for path in folder.glob("data/results/*.csv")}


def test_it_opens_whole_with_the_options_and_columns_of_today(folder):
    before = results(folder)
    plan = Plan([], None, {}, folder, False)
    assert plan.notebooks == pick(["3", "5", "6", "7"])
    plan.open()
    assert results(folder) == before
    for old in Record.all(folder):
        assert old.missing == []
        current = Record(ROOT, old.name)
        for table in old.stamps.keys() & current.stamps.keys():
            assert old.settings(table).options == current.settings(table).options, old.name
            assert set(old.cells) >= {*current.about["keys"], *current.about["exact"]}, old.name


def test_it_resumes_and_keeps_its_results(folder, capfd):
    before = results(folder)
    assert main(["reproduce", "03", "05", "06", "--out", str(folder)]) == 0
    said = capfd.readouterr().out
    assert "exact_sizes: 1 equal to the record" in said
    assert not [name for name in before if f"  {Path(name).stem}: wine" in said]
    after = results(folder)
    assert [name for name in before if after[name] != before[name]] == []


def test_a_newer_format_is_refused(folder):
    (folder / "lrs-run.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(ValueError, match="newer lrs"):
        Plan([], None, {}, folder, False)
