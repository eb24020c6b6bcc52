"""What nbval cannot see in the committed notebooks: it passes cells that were never run."""

import base64
import re
from functools import cache

import nbformat
import pytest

from lrs.compendium.plan import defaults
from lrs.compendium.records import Record
from lrs.support.paths import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if path.name[0].isdigit()]
PATH = r"(?<![\w./<])/(home|Users|tmp|var|usr|opt|root|work)/|\b[A-Z]:\\+Users"
TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d"

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@cache
def read(path):
    return nbformat.read(path, as_version=4)


def cells(path, kind):
    return [cell for cell in read(path).cells if cell.cell_type == kind]


def outputs(path):
    return [output for cell in cells(path, "code") for output in cell.outputs]


@each_notebook
def test_every_cell_was_run_in_order_and_quietly(path):
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not [o for o in outputs(path) if o.output_type == "error" or o.get("name") == "stderr"]


@each_notebook
def test_the_first_code_cell_and_no_other_holds_the_parameters(path):
    tags = [cell.metadata.get("tags", []) for cell in cells(path, "code")]
    assert "parameters" in tags[0]
    assert not [tag for later in tags[1:] for tag in later if tag.endswith("parameters")]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_shows_the_record_and_writes_nothing_by_default(path):
    given = defaults(path)
    assert [given[name] for name in ("profile", "out")] == ["recorded", None]


@each_notebook
def test_no_paths_timestamps_or_random_ids(path):
    notebook = read(path)
    assert [cell.id for cell in notebook.cells] == [f"cell-{n}" for n in range(len(notebook.cells))]
    assert not [part for part in (notebook, *notebook.cells) if "papermill" in part.metadata]
    text = re.sub(r'"image/png": ".*"', "", path.read_text(encoding="utf-8"))
    assert not re.search(f"{PATH}|{TIME}", text)


@each_notebook
def test_links_lead_somewhere(path):
    texts = [cell.source for cell in cells(path, "markdown")]
    texts += [output.get("data", {}).get("text/markdown", "") for output in outputs(path)]
    links = re.findall(r"\]\(([\w./-]*[./][\w-]*)[)#]", "\n".join(texts))
    assert [link for link in links if not (path.parent / link).exists()] == []


def test_each_figure_file_is_one_that_a_notebook_shows():
    data = [output.get("data", {}) for path in NOTEBOOKS for output in outputs(path)]
    shown = {base64.b64decode(item["image/png"]) for item in data if "image/png" in item}
    files = list((ROOT / "figures").glob("*.png"))
    assert files and [file.name for file in files if file.read_bytes() not in shown] == []


def test_each_record_is_complete_and_belongs_to_a_chapter():
    records = Record.all(ROOT)
    assert records
    for record in records:
        assert record.missing == [], record.name
        assert set(record.cells["table"]) <= record.stamps.keys(), record.name
        assert record.about["notebooks"], record.name
        assert set(record.about["notebooks"]) <= {path.stem for path in CHAPTERS}, record.name
