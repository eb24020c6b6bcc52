"""notebooks/your_table.ipynb, with parameters as papermill's command line gives them."""

import re
from pathlib import Path

import numpy as np
import pytest

from lrs.compendium.execute import NotebookError, execute
from lrs.compendium.plan import defaults
from lrs.support.paths import ROOT

NOTEBOOK = ROOT / "notebooks" / "your_table.ipynb"


def test_its_parameters_are_the_commands_options(options):
    assert set(defaults(NOTEBOOK)) == set(options("")) - {"run"}


def test_it_gives_what_the_command_gives(report):
    random = np.random.default_rng(0)
    dose = random.random(300)
    table = {"dose": dose, "d": np.where(random.random(300) < dose**2, "01", "02")}
    found = report(
        table, *["--categories", "d", "--tolerance", "10%", "--alpha", "3/4", "--concept", "01"]
    )
    given = {"categories": "d", "tolerance": "10%", "alpha": "3/4", "concept": 1}  # -p concept 01
    notebook = execute(NOTEBOOK, {"file": "t.csv", "out": "mine", **given}, {})
    assert Path("mine/report.html").read_text(encoding="utf-8") == found.page

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "\n".join(output.data["text/plain"] for output in outputs if "data" in output)
    counts = re.findall(r"^(accept|reject|defer) ([1-9]\d*) rows", found.said, re.MULTILINE)
    assert len(counts) > 1
    for decision, rows in counts:
        assert re.search(rf"^{decision} +{rows} ", shown, re.MULTILINE)


def test_a_mistake_is_one_line_that_says_where_the_file_was_looked_for():
    with pytest.raises(NotebookError) as caught:
        execute(NOTEBOOK, {"file": "gone.csv"}, {})
    outputs = [output for cell in caught.value.notebook.cells for output in cell.get("outputs", [])]
    [error] = [output for output in outputs if output.output_type == "error"]
    assert "".join(error.traceback).strip().count("\n") == 0
    assert Path.cwd().name in error.evalue
