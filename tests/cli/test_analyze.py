"""The commands' errors and folders, and the examples of docs/analyze.md."""

import doctest
import re
import shlex
import signal
import sys
from pathlib import Path

import pytest

from lrs import cli
from lrs.cli import main
from lrs.report import analyze
from lrs.support.paths import ROOT

PAGE = (ROOT / "docs" / "analyze.md").read_text(encoding="utf-8")
SESSIONS = re.findall(r"^\$ lrs (.*)\n((?:(?!\$|```).*\n)*)", PAGE, re.MULTILINE)
TABLE = "id,a,d\n" + "".join(f"{n},{n % 2},{'xy'[n % 2]}\n" for n in range(20))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text(TABLE)
    Path("data/uci").mkdir(parents=True)
    Path("data/uci/heart.csv.gz").write_bytes((ROOT / "data/uci/heart.csv.gz").read_bytes())


def tree():
    return sorted(Path().rglob("*"))


def test_the_sessions_print_what_the_manual_shows(capsys):
    assert len(SESSIONS) > 2
    for line, shown in SESSIONS:
        status = main(shlex.split(line))
        said = "".join(capsys.readouterr()).replace("\\", "/")
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, said, flags), said
        assert status == said.startswith("lrs: error")


@pytest.mark.parametrize("line", re.findall("^lrs (analyze .*)", PAGE, re.MULTILINE))
def test_the_other_examples_run(line):
    assert main(shlex.split(line)) == 0


@pytest.mark.parametrize("command", ["analyze", "predict"])
def test_the_manual_has_every_option(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    assert "--ignore-case" in options
    assert [option for option in options if f"`{option}" not in PAGE] == []


def test_the_folder_is_named_after_the_file_and_is_new():
    Path(file := "é {x} $y 'z'.v2.csv").write_text(TABLE)
    (earlier := Path("lrs-é-x-y-z-.v2")).mkdir()
    assert main(["analyze", file]) == 0
    assert not list(earlier.iterdir())
    names = ["model.json", "regions.csv", "report.html", "rules.csv"]
    assert sorted(path.name for path in Path(f"{earlier}-2").iterdir()) == names


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.csv", "No such file"),
        ("\x1b[2J.csv", r"\x1b[2J.csv"),
        ("data", "data"),
        ("t.csv --decision dd", "did you mean 'd'"),
        ("t.csv --decision id", "--decision-bins"),
        ("t.csv --decision-bins 3", "does not hold numbers"),
        ("t.csv --concept z", "'x', 'y'"),
        ("t.csv --alpha 0.2", "beta <= alpha"),
        ("t.csv --alpha 1/0", "'1/0' is not a number"),
        ("t.csv --costs 0 1 1", "must cost more than 0"),
        ("t.csv --costs 5 5 1 --beta 0.1", "leave --alpha and --beta out"),
        ("t.csv --tolerance 12", "tolerance is a share"),
        ("data/uci/heart.csv.gz --bins 0", "bins"),
        ("t.csv --bins 3 --discretizer caim", "leave bins out"),
        ("t.csv --discretizer even", "'equal_frequency'"),
        ("t.csv --ignore a", "'id', 'a']: bring one back with --keep"),
        ("t.csv --keep idd", "did you mean 'id'"),
        ("t.csv --out data", "in use already"),
        ("t.csv --out t.csv", "in use already"),
        ("t.csv --out t.csv/inside", "t.csv"),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing(arguments, cause, capsys):
    before = tree()
    assert main(["analyze", *arguments.split()]) == 1
    out, error = capsys.readouterr()
    assert cause in error and error.count("\n") == 1 and not out
    assert tree() == before


@pytest.mark.parametrize(
    ("content", "way_out"),
    [
        ("g,d\n" + "AA,1\naa,2\n" * 9, "--ignore-case g"),
        ("g,d\n" + "AA,1\naa,2\n" * 9, "--categories g"),
        ("a,d\n" + "1,x\n2,y\n" * 9 + "oops,x\n", "--missing oops"),
        ("a,d\n" + "1,x\n2,y\n" * 9 + "oops,x\n", "--skip 20"),
        ("a;d\n" + "1.234;x\n2.345;y\n" * 9, "--decimal ,"),
        ("a,d\n" + "é,1\nu,2\n" * 9, "--encoding cp1252"),
        ("a,a\n" + "u,x\nv,y\n" * 9, "--header 0"),
        ("< a d >\n[ a d ]\n" + "u x\nv y\n" * 9, "--skip 1-2 --header 0"),
    ],
)
def test_a_way_out_is_named_as_an_option_and_works(content, way_out, capsys):
    Path("t.csv").write_text(content, encoding="cp1252")
    assert main(["analyze", "t.csv"]) == 1
    error = capsys.readouterr().err
    assert way_out.split()[0] in error and "`" not in error
    assert main(["analyze", "t.csv", *way_out.split()]) == 0


@pytest.mark.parametrize("out", [[], ["--out", "new/deep"]])
def test_running_out_of_memory_is_one_line_and_leaves_nothing(out, monkeypatch, capsys):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(analyze, "write_sheet", fail)
    before = tree()
    assert main(["analyze", "t.csv", *out]) == 1
    assert capsys.readouterr().err.count("\n") == 1 and tree() == before


@pytest.mark.parametrize("stop", [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP")])
def test_a_signal_leaves_no_copy_of_the_data(stop, monkeypatch):
    def interrupt(*_):
        assert list(Path().rglob("model.json"))
        signal.raise_signal(stop)

    monkeypatch.setattr(analyze, "write_sheet", interrupt)
    monkeypatch.setattr(sys, "argv", ["lrs", "analyze", "t.csv"])
    before, handlers = tree(), {each: signal.getsignal(each) for each in signal.Signals}
    signal.signal(stop, signal.SIG_DFL)
    try:
        with pytest.raises(SystemExit, match="130"):
            cli.command()
    finally:
        for each, handler in handlers.items():
            if signal.getsignal(each) != handler:
                signal.signal(each, handler)
    assert tree() == before


def test_two_runs_cannot_share_a_folder(monkeypatch):
    statuses, real = [], analyze.Holdout

    def meanwhile(*arguments):
        monkeypatch.setattr(analyze, "Holdout", real)
        statuses.append(main(["analyze", "t.csv", "--out", "out"]))
        return real(*arguments)

    monkeypatch.setattr(analyze, "Holdout", meanwhile)
    assert main(["analyze", "t.csv", "--out", "out"]) == 1
    assert statuses == [0] and len(list(Path("out").iterdir())) == 4
