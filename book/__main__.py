"""Build the book into build/book/: ``make book``, or ``make book RUN=FOLDER`` for a run's."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import nbformat
from sphinx.cmd.build import build_main

ROOT = Path(__file__).resolve().parents[1]
# The pages, and the files that they link to.
SOURCES = ["*.md", "LICENSE", "CITATION.cff", "docs/*.md", "data/README.md", "figures/*.png"]
SOURCES += ["lrs/**/*.py", "lrs/**/*.toml", "benchmarks/*.py", "data/results/**/*.csv"]
LINK = re.compile(r"(?<=\]\()([\w./%-]+\.(?:ipynb|md|py|toml|csv|png))(?:#([^)\s]+))?(?=\))")
RECORDED = "> This run did not include this page. It is shown as recorded in the repository."


def relinked(text: str) -> str:
    """Markdown with its links as the book needs them.

    A run's notebooks link back into the checkout that made it, and Jupyter spells the anchor of a
    heading with its capitals and punctuation.
    """

    def link(match: re.Match[str]) -> str:
        path, anchor = match.groups()
        if path.startswith("../../"):
            parts = Path(path).parts
            tails = (Path(*parts[n:]) for n in range(len(parts)) if ".." not in parts[n:])
            inside = next((tail for tail in tails if (ROOT / tail).is_file()), None)
            path = f"../{inside.as_posix()}" if inside else path
        if anchor:
            path += "#" + re.sub(r"[^\w-]", "", unquote(anchor).lower())
        return path

    return LINK.sub(link, text)


def page(path: Path, run: Path | None) -> str:
    """A notebook as a page of the book: the run's own, if it has one."""
    own = run and run / "notebooks" / path.name
    notebook = nbformat.read(own if own and own.exists() else path, as_version=4)
    if own and not own.exists():
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(RECORDED))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relinked(cell.source)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in data:
                data["text/markdown"] = relinked(data["text/markdown"])
        tags = cell.metadata.get("tags", [])
        if "parameters" in tags:
            tags.append("hide-input")
        if "injected-parameters" in tags:  # its paths are those of the machine that ran it
            cell.source = re.sub(r'(?<=")[^"]*[/\\](?=[^"]*")', "", cell.source)
    return nbformat.writes(notebook)


def stage(folder: Path, run: Path | None) -> None:
    """Lay the book's sources out in `folder`, as they are in the repository."""
    for path in (path for pattern in SOURCES for path in ROOT.glob(pattern)):
        copy = folder / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".md":
            copy.write_text(relinked(path.read_text("utf-8")), "utf-8")
        else:
            shutil.copy(path, copy)
    (folder / "notebooks").mkdir()
    contents = []
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        (folder / "notebooks" / path.name).write_text(page(path, run), "utf-8")
        title = nbformat.read(path, as_version=4).cells[0].source.splitlines()[0].lstrip("# ")
        number = re.match(r"0?([1-9]\d*)_", path.name)
        contents.append(f"{number[1] + '. ' if number else ''}{title} <notebooks/{path.stem}>")
    index = (ROOT / "book" / "index.md").read_text("utf-8")
    (folder / "index.md").write_text(index.replace("notebooks/*", "\n".join(contents)), "utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m book", description=__doc__)
    parser.add_argument("run", nargs="?", type=Path, help="a folder that `lrs reproduce` wrote")
    run = parser.parse_args().run
    if run and not any(run.glob("notebooks/*.ipynb")):
        parser.error(f"{run} holds no notebooks of a run")
    out = ROOT / "build" / "book"
    with TemporaryDirectory() as scratch:
        source, site = Path(scratch, "source"), Path(scratch, "site")
        stage(source, run)
        options = ["--quiet", "--fail-on-warning", "--conf-dir", ROOT / "book"]
        options += ["--doctree-dir", Path(scratch, "doctrees")]
        if failed := build_main([*map(str, options), str(source), str(site)]):
            return failed  # and the last good book stays
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(site, out)
    print(f"Open {os.path.relpath(out / 'index.html')}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
