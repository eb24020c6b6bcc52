"""The command from end to end, and the examples of docs/analyze.md. Two tests start a kernel."""

import doctest
import re
import shlex
import signal
from dataclasses import fields
from pathlib import Path

import nbformat
import pytest

from lrs.cli import main
from lrs.compendium import execute
from lrs.report import command, folder
from lrs.report.source import Request
from lrs.support.paths import ROOT

PAGE = (ROOT / "docs" / "analyze.md").read_text(encoding="utf-8")
SESSIONS = dict(re.findall(r"^\$ lrs (.*)\n((?:(?!\$|```).*\n)*)", PAGE, re.MULTILINE))
TABLE = "id,a,d\n" + "".join(f"{n},{n % 2},{'xy'[n % 2]}\n" for n in range(20))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)
    Path("data/uci").mkdir(parents=True)
    Path("data/uci/heart.csv.gz").write_bytes((ROOT / "data/uci/heart.csv.gz").read_bytes())


def tree():
    return sorted(Path().rglob("*"))


@pytest.mark.parametrize("line", SESSIONS)
def test_a_session_prints_what_the_manual_shows(line, capsys):
    status = main(shlex.split(line))
    said = "".join(capsys.readouterr())
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(SESSIONS[line], said, flags), said
    assert status == said.startswith("lrs: error")


@pytest.mark.parametrize("line", re.findall("^lrs (analyze .*)", PAGE, re.MULTILINE))
def test_the_other_examples_pass_every_check(line, monkeypatch):
    monkeypatch.setattr(command, "_run", lambda source, draft: "")
    assert main(shlex.split(line)) == 0


def test_options_parameters_and_the_manual_agree():
    names = [field.name for field in fields(Request)] + ["out"]
    assert list(execute.defaults(command.NOTEBOOK)) == names
    assert [name for name in names[1:] if f"`--{name.replace('_', '-')}" not in PAGE] == []


def test_odd_names_go_through_to_a_page_that_needs_nothing(capsys):
    file, script = "é {x} $y 'z'.csv", '<script>"\\{0}\x1b'
    quoted = script.replace('"', '""')
    Path(file).write_text(TABLE.replace("x", f'"{quoted}"').replace(",a,", ",007,"), "utf-8")
    (earlier := Path("lrs-é-x-y-z")).mkdir()
    assert main(["analyze", file, "--concept", script, "--keep", "007", "--alpha", "2/3"]) == 0
    said, out = capsys.readouterr().out, Path(f"{earlier}-2")
    assert "10 can be accepted" in " ".join(said.split()) and "\x1b" not in said
    assert not list(earlier.iterdir())
    names = ["regions.csv", "report.html", "rules.csv", "your_table.ipynb"]
    assert sorted(path.name for path in out.iterdir()) == names

    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and page.count('src="data:image/png') == 2
    assert not re.search(r"<script|<link|https?:|url\(|import |found\.", page)
    given = {}
    exec(nbformat.read(out / "your_table.ipynb", 4).cells[2].source, given)
    assert (given["concept"], given["keep"], given["alpha"]) == (script, ["007"], 2 / 3)
    assert Path(given["file"]).samefile(file)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.csv", "gone.csv: No such file"),
        ("\x1b[2J.csv", r"\x1b[2J.csv"),
        ("data", "data"),
        ("t.csv --decision dd", "did you mean 'd'"),
        ("t.csv --decision id", "--decision-bins"),
        ("t.csv --decision-bins 3", "does not hold numbers"),
        ("t.csv --concept z", "'x', 'y'"),
        ("t.csv --alpha 0.2", "beta <= alpha"),
        ("t.csv --costs 0 1 1", "must cost more than 0"),
        ("t.csv --costs 5 5 1 --beta 0.1", "leave --alpha and --beta out"),
        ("t.csv --tolerance 12", "--tolerance is a share"),
        ("t.csv --bins 1", "--bins must be 2 or more"),
        ("t.csv --bins 3 --discretizer caim", "leave --bins out"),
        ("t.csv --ignore a", "'id' with --keep"),
        ("t.csv --keep idd", "did you mean 'id'"),
        ("t.csv --keep id --ignore id", "is ignored"),
        ("t.csv --out data", "in use already"),
        ("t.csv --out t.csv", "in use already"),
        ("t.csv --out t.csv/inside", "t.csv"),
    ],
)
def test_an_error_is_one_line_before_the_kernel_starts(arguments, cause, capsys, monkeypatch):
    monkeypatch.setattr(execute, "execute", lambda *_, **__: pytest.fail("a kernel started"))
    before = tree()
    assert main(["analyze", *arguments.split()]) == 1
    out, error = capsys.readouterr()
    assert cause in error and error.count("\n") == 1 and not out
    assert tree() == before


@pytest.mark.parametrize("out", [[], ["--out", "new/deep"]])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, execute.NotebookError("the kernel died")])
def test_a_failed_run_leaves_nothing(failure, out, monkeypatch):
    def fail(*_, **__):
        raise failure

    monkeypatch.setattr(execute, "execute", fail)
    before = tree()
    assert main(["analyze", "t.csv", *out]) != 0
    assert tree() == before


def test_a_terminated_run_leaves_nothing(monkeypatch):
    monkeypatch.setattr(execute, "execute", lambda *_, **__: signal.raise_signal(signal.SIGTERM))
    before = tree()
    assert main(["analyze", "t.csv"]) == 130
    assert tree() == before


def test_two_runs_cannot_share_a_folder():
    with folder.drafted(Path("out")) as draft:
        (draft / "first").touch()
        with pytest.raises(FileExistsError), folder.drafted(Path("out")):
            pass
    assert [path.name for path in Path("out").iterdir()] == ["first"]
