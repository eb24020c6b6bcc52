"""`lrs analyze`: the findings on a file, written into a folder whole or not at all."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import StrictUndefined, Template
from markupsafe import Markup

from lrs.induction.learning import learn
from lrs.report.facts import Facts
from lrs.report.holdout import Holdout
from lrs.report.source import Source
from lrs.report.text import printable, write_sheet
from lrs.support.files import new_folder, write


def analyze(options: dict) -> list[str]:
    """Write the report on a file, and return its opening as lines of text."""
    file = Path(options["file"]).name
    with _drafted(options["out"], file) as draft:
        source = Source(options)
        facts = Facts(source)
        attributes, labels = source.frame.iloc[:, :-1], facts.table.labels
        model = learn(attributes, labels, facts.table.classes)
        model.alpha, model.beta, model.concept = source.alpha, source.beta, source.concept
        model.reading = {
            "identifiers": list(source.aside),
            "missing": pd.Series(options["missing"]).tolist(),
            "decimal": options["decimal"],
        }
        model.save(draft / "model.json")

        rules = model.rules()
        if source.concept is not None:
            rules[f"estimate: {source.concept}"] = model.estimate(source.concept)
        rules = rules.assign(decision=model.decisions(source.concept), rule=rules.index)
        write_sheet(draft / "rules.csv", rules.items())
        columns = [("line in file", source.lines), *source.identifiers.items(), *facts.placed()]
        write_sheet(draft / "regions.csv", columns)

        test = Holdout(attributes, labels, model, source.costs)
        text = Path(__file__).with_name("page.html").read_text("utf-8")
        page: Any = Template(text, autoescape=True, undefined=StrictUndefined).make_module(
            {
                "file": file,
                "facts": facts,
                "model": model,
                "rules": rules,
                "test": test,
                "printable": printable,
            }
        )
        write(draft / "report.html", str(page))
    lines = [Markup(part).striptags() for part in re.split("</(?:p|li|h.)>", page.opening)]
    return [*lines, f"The report is {draft.with_name('report.html')}"]


@contextmanager
def _drafted(out: Any, file: str) -> Iterator[Path]:
    """A draft folder, whose files move up into `out` if all goes well. Else nothing is left."""
    stem = re.sub(r"(?i)(\.[^.]*?)??(\.gz(ip)?)?$", "", file)
    folder = Path(str(out or "lrs-" + re.sub(r"[^\w.-]+", "-", stem)[:60].strip("-.")))
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    if not out:
        new = [folder := new_folder(folder)]
    if folder.is_file() or any(folder.glob("*")):
        raise ValueError(f"{folder} is in use already: give `out` a new or empty folder")
    (draft := folder / ".draft").mkdir(parents=True)  # this fails for a second run at once
    try:
        yield draft
        for path in list(draft.iterdir()):
            path.rename(folder / path.name)
    finally:
        shutil.rmtree(draft)
        for path in new:
            with suppress(OSError):  # it is not empty
                path.rmdir()
