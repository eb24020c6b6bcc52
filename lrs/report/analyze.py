"""`lrs analyze`: the findings on a file, written into a folder whole or not at all."""

import re
import shutil
from pathlib import Path
from typing import Any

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
    out, file = options["out"] and Path(str(options["out"])), Path(options["file"]).name
    if out:
        _check_free(out)
    source = Source(options)
    facts, concept = Facts(source), source.concept
    attributes, labels = source.frame.iloc[:, :-1], facts.table.labels

    model = learn(attributes, labels, facts.table.classes)
    model.alpha, model.beta, model.concept = source.alpha, source.beta, concept
    model.reading = {
        "identifiers": list(source.aside),
        "missing": options["missing"],
        "decimal": options["decimal"],
    }
    rules = model.rules()
    if concept is not None:
        rules[f"estimate: {concept}"] = model.estimate(concept)
    rules = rules.assign(decision=model.decisions(concept), rule=rules.index)

    test = Holdout(attributes, labels, model, source.costs)
    text = Path(__file__).with_name("page.html").read_text("utf-8")
    template = Template(text, autoescape=True, undefined=StrictUndefined)
    findings = {"file": file, "facts": facts, "model": model, "rules": rules, "test": test}
    page: Any = template.make_module(findings | {"printable": printable})

    # Only now is anything made, so that even a run that is killed for its memory leaves nothing.
    # The files are drafted in the nearest folder that exists, and moved once all are whole.
    nearest = next(filter(Path.exists, [out, *out.parents])) if out else Path()
    draft = new_folder(nearest / ".draft")
    try:
        write(draft / "report.html", str(page))
        model.save(draft / "model.json")
        write_sheet(draft / "rules.csv", rules.items())
        columns = [("line in file", source.lines), *source.identifiers.items(), *facts.placed()]
        write_sheet(draft / "regions.csv", columns)
        if not out:
            out = new_folder(_named_after(file))
        elif out != nearest:
            out.mkdir(parents=True)  # this fails if another run has made it meanwhile
        _check_free(out, draft)
        for path in list(draft.iterdir()):
            path.rename(out / path.name)
    finally:
        shutil.rmtree(draft)
    lines = [Markup(part).striptags() for part in re.split("</(?:p|li|h.)>", page.opening)]
    return [*lines, f"The report is {out / 'report.html'}"]


def _check_free(folder: Path, *ours: Path) -> None:
    if folder.is_file() or any(path not in ours for path in folder.glob("*")):
        raise ValueError(f"{folder} is in use already: give `out` a new or empty folder")


def _named_after(file: str) -> Path:
    stem = re.sub(r"(?i)(\.[^.]*?)??(\.gz(ip)?)?$", "", file)
    return Path("lrs-" + re.sub(r"[^\w.-]+", "-", stem)[:60].strip("-."))
