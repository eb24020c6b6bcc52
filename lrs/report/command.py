"""`lrs analyze`: check everything, run the notebook, and make a page of its outputs."""

import pickle
import re
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, fields
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from lrs.report import folder
from lrs.report.markup import printable
from lrs.report.source import DRAFT, Request, Source, read
from lrs.support.paths import ROOT

NOTEBOOK = ROOT / "notebooks" / "your_table.ipynb"
_OPTION = re.compile(f"`({'|'.join(field.name for field in fields(Request))}|out)`")


def analyze(arguments: Mapping[str, Any], out: Path | None) -> None:
    """Write the report on a file, and print its opening. Errors name the command's options."""
    try:
        request = Request.of(arguments)
        if out:
            folder.check(out)
        source = read(request)
        target = out or folder.unused(source.name)
        with folder.drafted(target, made=not out) as draft:
            summary = _run(source, draft)
    except (ValueError, OSError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        cause = _OPTION.sub(lambda name: "--" + name[1].replace("_", "-"), cause)
        raise ValueError(printable(cause)) from error
    lines = [textwrap.fill(line, 100, break_on_hyphens=False) for line in summary.splitlines()]
    lines.append(printable(f"The report is {target / 'report.html'}"))
    encoding = sys.stdout.encoding or "utf-8"
    print("\n\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))


def _run(source: Source, draft: Path) -> str:
    """Fill the draft folder, and return the summary."""
    import nbformat  # not before the checks, so that an error comes quickly

    from lrs.compendium.execute import execute

    if sys.stderr.isatty():
        print(f"Analysing {len(source.frame):,} rows...", file=sys.stderr)
    with (handed := draft / "source.pickle").open("wb") as file:
        pickle.dump(source, file, pickle.HIGHEST_PROTOCOL)
    parameters = {name: value for name, value in asdict(source.request).items() if value != ()}
    file_name = bytes(Path(parameters["file"]).expanduser().absolute())  # to run it again there
    parameters["file"] = file_name.decode(errors="replace")  # a notebook holds only Unicode
    notebook = execute(NOTEBOOK, parameters, env={DRAFT: str(draft)})
    handed.unlink()
    nbformat.write(notebook, draft / NOTEBOOK.name)
    (draft / "report.html").write_text(page(notebook, source.name), encoding="utf-8")
    opening = next(cell for cell in notebook.cells if "answer" in cell.metadata.get("tags", []))
    return opening.outputs[-1].data["text/plain"]


def page(notebook: Any, title: str) -> str:
    """The prose and the outputs of an executed notebook, as one file with no code and no script."""
    import mistune

    parts = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "notebook-only" not in cell.metadata.get("tags", []):
            parts.append(str(mistune.html(cell.source)))
        for output in cell.get("outputs", []):
            if picture := output.get("data", {}).get("image/png"):
                alt = escape(output.metadata["image/png"]["alt"])
                parts.append(f'<img alt="{alt}" src="data:image/png;base64,{picture.strip()}">')
            elif markup := output.get("data", {}).get("text/html"):
                parts.append(markup)
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(title=escape(printable(title)), body="\n".join(parts))
