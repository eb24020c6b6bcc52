import argparse
import html
import re
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from lrs.cli import analyze, main


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save():
    """Write columns, or the text of a file."""

    def write(content, name="t.csv"):
        text = content if isinstance(content, str) else pd.DataFrame(content).to_csv(index=False)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def options(save):
    """The options of `lrs analyze` for a table, with these changes."""
    parser = argparse.ArgumentParser()
    analyze.add(parser.add_subparsers())
    return lambda content, **given: vars(parser.parse_args(["analyze", save(content)])) | given


@pytest.fixture
def report(save, capsys):
    """Run `lrs analyze` on a table, and gather what it printed and wrote."""

    def run(content, *arguments):
        assert main(["analyze", save(content), *arguments]) == 0, capsys.readouterr().err
        said = capsys.readouterr().out
        folder = Path(said.splitlines()[-1].removeprefix("The report is ")).parent
        page = (folder / "report.html").read_text(encoding="utf-8")
        return SimpleNamespace(
            said=said,
            page=page,
            text=" ".join(html.unescape(re.sub("<[^>]*>", "", page)).split()),
            model=str(folder / "model.json"),
            rules=pd.read_csv(folder / "rules.csv"),
            regions=pd.read_csv(folder / "regions.csv", dtype=str),
        )

    return run
