"""Rerun the notebooks, compare the results with the record, or replace the record."""

import os
import re
import shlex
import sys
import time
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode

from lrs import datasets
from lrs.compendium import verdicts
from lrs.compendium.execute import NotebookError, execute, tidy
from lrs.compendium.plan import Plan, defaults, is_overview, records_of, source
from lrs.compendium.records import Record
from lrs.support import paths
from lrs.support.files import write

say = partial(print, flush=True)
_LINK = re.compile(r"(?<=\]\()[\w./-]+(?=[)#])")  # the path in [text](path#anchor)


def reproduce(plan: Plan) -> bool:
    """Do what `lrs reproduce` does. True unless a notebook failed or the results differ."""
    in_place = plan.in_place
    if in_place and plan.profile == "recorded":
        return all([_redraw(name) for name in plan.notebooks])  # noqa: C419, even after a failure
    if plan.profile != "recorded":
        _prepare(plan)
    folder = plan.open()
    resume = f"lrs reproduce --out {shlex.quote(str(folder))}" + " --in-place" * in_place
    say(f"Writing to {folder}")
    try:
        # In place, the overview is only redrawn, since it needs all chapters' verdicts.
        rerun = [name for name in plan.notebooks if not (in_place and is_overview(name))]
        failed = [name for name in rerun if not _rerun(name, plan, folder)]
        equal = _compare(folder)
        if in_place and not failed:
            failed = _publish(plan, folder)
    except KeyboardInterrupt:
        say(f"\nFinished tables are kept. To resume: {resume}", file=sys.stderr)
        raise
    finally:
        _relink(folder)
    if failed:
        say(f"Failed: {', '.join(failed)}. Finished tables are kept. To resume: {resume}")
    elif not in_place:
        say(f"The executed notebooks, their figures and results are in {folder}")
    return not failed and (equal or in_place)


def _prepare(plan: Plan) -> None:
    """Say what will be measured, and download the tables for it."""
    settings = plan.bench.settings
    cap = settings.max_rows
    rows = f"seeded samples of at most {cap:,} rows" if cap else "whole tables"
    say(f"Profile {plan.profile}: seed {settings.seed}, repeats {settings.repeats}, {rows}")
    if plan.profile == "paper":
        say(f"Estimate: {plan.seconds() / 3600:.1f} hours for whole tables on the record's machine")
    missing = datasets.ensure(plan.tables(plan.notebooks))
    for reason, names in groupby(missing, missing.get):
        say(f"Missing: {', '.join(names)} ({reason})")
    if plan.in_place:
        _refuse_missing(list(missing))


def _refuse_missing(tables: list[str]) -> None:
    if tables:
        raise ValueError(
            f"--in-place needs every table, and lacks {', '.join(dict.fromkeys(tables))}; "
            "run `lrs datasets fetch`, or set LRS_DATA_DIR"
        )


def _execute(name: str, given: dict[str, Any], **env: str) -> NotebookNode:
    """Execute a chapter with those of the parameters that it takes."""
    own, start = defaults(source(name)), time.perf_counter()
    say(name)
    taken = {key: value for key, value in given.items() if key in own}
    notebook = execute(source(name), taken, {"LRS_OFFLINE": "1"} | env)  # downloads came before
    say(f"  done in {time.perf_counter() - start:.0f} s")
    return notebook


def _rerun(name: str, plan: Plan, folder: Path) -> bool:
    target = folder / "notebooks" / f"{name}.ipynb"
    if plan.lacks_tables(name):
        say(f"{name}\n  skipped: it measures none of the chosen tables")
        return True
    verdicts.file(folder, name).unlink(missing_ok=True)  # they must not outlive a failure
    try:
        given = {"profile": plan.profile, "out": str(folder.resolve())} | plan.parameters
        _save(_execute(name, given), target)
    except NotebookError as error:
        say(f"  failed: {error}")
        if error.notebook:
            _save(error.notebook, target)
            say(f"  the traceback is in {target}")
        return False
    return True


def _compare(folder: Path) -> bool:
    """Say whether each experiment's deterministic results equal the recorded ones."""
    compared, differing, missing = 0, 0, []
    for record in Record.all(folder):
        recorded = Record(paths.ROOT, record.name)
        tables = record.comparable(recorded)
        differences = [found for table in tables if (found := record.difference(recorded, table))]
        counts = {
            "equal to the record": len(tables) - len(differences),
            "DIFFERENT": len(differences),
            "not recorded with these settings": len(record.stamps) - len(tables),
        }
        facts = ", ".join(f"{count} {fact}" for fact, count in counts.items() if count)
        say(f"{record.name}: {facts or 'no tables'}", *differences, sep="\n  ")
        compared, differing = compared + len(tables), differing + len(differences)
        missing += record.missing
    if missing:
        say(f"Missing from this run: {', '.join(dict.fromkeys(missing))}")
    if differing:
        say(f"The deterministic results DIFFER from the record in {differing} of {compared} cases.")
    elif compared:
        say("The deterministic results equal the record wherever the settings are the same.")
    else:
        say("Nothing was measured with the settings of the record, so nothing was compared.")
    return not differing


def _publish(plan: Plan, folder: Path) -> list[str]:
    """Make the run the record, and redraw its notebooks from it. Return those that fail."""
    records = records_of(plan.notebooks, folder)
    _refuse_missing([table for record in records for table in record.missing])
    for record in records:
        record.root = paths.ROOT
        record.save()
    say("Redrawing from the new record")
    return [name for name in plan.notebooks if not _redraw(name)]


def _redraw(name: str) -> bool:
    """Replace a committed notebook's outputs and figures by those that the record gives."""
    before = source(name).read_bytes()
    with TemporaryDirectory() as scratch:
        try:
            notebook = _execute(name, {"out": scratch}, LRS_DATA_DIR=scratch)  # as under nbval
            if stale := ", ".join(record.name for record in Record.all(Path(scratch))):
                raise NotebookError(f"there is no record with its options for {stale}")
            if source(name).read_bytes() != before:
                raise NotebookError("it was edited meanwhile")
        except NotebookError as error:
            say(f"  failed, and left as it was: {error}")
            return False
        for made in [*Path(scratch).glob("figures/*.png"), *Path(scratch).glob("data/**/*.csv")]:
            write(paths.ROOT / made.relative_to(scratch), made.read_bytes())
    cells = notebook.cells
    notebook.cells = [c for c in cells if "injected-parameters" not in c.metadata.get("tags", [])]
    _save(tidy(notebook), source(name))
    return True


def _save(notebook: NotebookNode, path: Path) -> None:
    write(path, nbformat.writes(notebook) + "\n")


def _relink(folder: Path) -> None:
    """Point the links to files that this run did not make at the originals."""
    here = (folder / "notebooks").resolve()

    def mended(link: re.Match[str]) -> str:
        original = (paths.ROOT / "notebooks" / link[0]).resolve()
        made = (here / link[0]).resolve()
        if (made.exists() and made.is_relative_to(here.parent)) or not original.exists():
            return link[0]
        if original.drive != here.drive:  # on Windows no relative path leads there
            return original.as_uri()
        return quote(Path(os.path.relpath(original, here)).as_posix())

    for path in here.glob("*.ipynb"):
        if source(path.stem).exists():
            write(path, _LINK.sub(mended, path.read_text("utf-8")))
