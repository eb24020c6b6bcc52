"""The examples of `lrs reproduce` and `lrs datasets` in docs/commands.md."""

import doctest
import re
import shlex

import pytest

from lrs import datasets
from lrs.cli import main
from lrs.compendium import reproduce
from lrs.support.paths import ROOT

PAGE = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
COMMAND = r"lrs ((?:reproduce|datasets).*)"
SESSIONS = dict(re.findall(rf"^\$ {COMMAND}\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE))


@pytest.mark.parametrize("command", SESSIONS)
def test_a_session_prints_what_the_page_shows(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    status = main(shlex.split(command))
    said, shown = "".join(capsys.readouterr()), SESSIONS[command]
    assert doctest.OutputChecker().check_output(shown, said, doctest.ELLIPSIS), said
    assert status == shown.startswith("lrs: error")


@pytest.mark.parametrize("command", re.findall(f"^{COMMAND}", PAGE, re.MULTILINE))
def test_a_command_too_long_to_run_here_is_accepted(command, monkeypatch):
    monkeypatch.setattr(reproduce, "reproduce", lambda plan: plan.notebooks)
    monkeypatch.setattr(datasets, "ensure", lambda names: {})
    assert main(shlex.split(command)) == 0
