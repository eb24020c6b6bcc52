"""What `lrs reproduce` is asked to do, checked before anything runs or is written."""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import nbformat

from lrs.compendium import verdicts
from lrs.compendium.bench import Bench, algorithm_sources, table_sources
from lrs.compendium.records import Record
from lrs.compendium.settings import LEAST
from lrs.support import paths
from lrs.support.files import new_folder, write

MANIFEST = "lrs-run.json"  # marks a run's folder, and lets `--out` alone resume it
FORMAT = 2  # a manifest of format 1 has no number


def source(notebook: str) -> Path:
    return paths.ROOT / "notebooks" / f"{notebook}.ipynb"


def is_overview(notebook: str) -> bool:
    return notebook.startswith("00")


def pick(wanted: Sequence[str]) -> list[str]:
    """The chapters with these numbers, names or starts of names (default: all), overview last."""
    chapters = sorted(path.stem for path in (paths.ROOT / "notebooks").glob("[0-9]*.ipynb"))
    chosen = set()
    for word in wanted:
        name = Path(word).name.removesuffix(".ipynb")
        start = name.zfill(2) if name.isdigit() else name
        found = [c for c in chapters if c.startswith(start) or c[3:].startswith(start)]
        if len(found) != 1:
            problem = "several notebooks" if found else "no notebook"
            raise ValueError(
                f"{word!r} names {problem}; choose from {', '.join(found or chapters)}"
            )
        chosen.add(found[0])
    return sorted(chosen or chapters, key=lambda name: (is_overview(name), name))


def defaults(path: Path) -> dict[str, Any]:
    """The parameters of a notebook: the names that its cell tagged `parameters` assigns."""
    found: dict[str, Any] = {}
    for cell in nbformat.read(path, as_version=4).cells:
        if "parameters" in cell.metadata.get("tags", []):
            exec(cell.source, {}, found)
    found.pop("__annotations__", None)
    return found


class Plan:
    """The arguments of `lrs reproduce`. An earlier run in `out` supplies those not given."""

    def __init__(
        self,
        notebooks: Sequence[str],
        profile: str | None,
        parameters: dict[str, Any],
        out: Path | None,
        in_place: bool,
    ) -> None:
        parameters = _portable(parameters)
        if out and (out / MANIFEST).is_file():
            earlier = _manifest(out)
            stored = _portable(earlier["parameters"])
            if stored | parameters != stored or profile not in (None, earlier["profile"]):
                raise ValueError(
                    f"{out} holds a run with other settings (profile {earlier['profile']}, "
                    f"parameters {stored}); resume it without any, or choose another folder"
                )
            notebooks = notebooks or [name[:2] for name in earlier["notebooks"]]
            profile, parameters = earlier["profile"], stored
        elif out and (out.is_file() or any(out.glob("*"))):
            raise ValueError(f"{out} is neither an empty folder nor an earlier run's")
        self.notebooks, self.profile = pick(notebooks), profile or "standard"
        self.parameters, self.out, self.in_place = parameters, out, in_place
        if is_overview(self.notebooks[-1]) and not in_place:  # it reads the others' verdicts
            judged = [name for name in pick([]) if verdicts.file(paths.ROOT, name).exists()]
            due = [name for name in judged if not (out and verdicts.file(out, name).exists())]
            self.notebooks = pick(self.notebooks + due)
        self._check_parameters()
        if in_place:
            self._check_in_place()

    def _check_parameters(self) -> None:
        own = {name for notebook in self.notebooks for name in defaults(source(notebook))}
        known = sorted({*own, *LEAST, "tables"} - {"profile", "out"})
        for name in self.parameters:
            if name not in known:
                raise ValueError(
                    f"unknown parameter {name!r}; choose from {', '.join(known)}, "
                    "and give the profile and the folder as --profile and --out"
                )
        common = (*LEAST, "tables", "decision", "algorithms")
        self.bench = Bench(self.profile, **{name: self.parameters.get(name) for name in common})

    def _check_in_place(self) -> None:
        if not paths.IN_CHECKOUT:
            raise ValueError("--in-place works only in a checkout of the repository")
        if self.bench.settings.max_rows or "tables" in self.parameters:
            raise ValueError("--in-place records every table in full, not a sample or a selection")
        for name in self.parameters:
            if self.profile == "recorded" or name not in ("seed", "repeats"):
                raise ValueError(
                    f"--in-place under the profile {self.profile} takes no parameter {name!r}: "
                    "the committed notebooks show the record with their own defaults"
                )

    def tables(self, notebooks: list[str]) -> list[str]:
        """The chosen ones among the papers' tables that these chapters measure."""
        needed = {table for record in records_of(notebooks) for table in record.about["planned"]}
        return [t for t in self.bench.tables if t in needed]

    def lacks_tables(self, notebook: str) -> bool:
        """Whether a chapter measures tables, and `tables` gives it none."""
        measures = any(not record.about["synthetic"] for record in records_of([notebook]))
        takes_files = self.bench.own and "decision" in defaults(source(notebook))
        return measures and not takes_files and not self.tables([notebook])

    def seconds(self) -> float:
        """How long the run would take on whole tables, going by the recorded one."""
        tables, total = self.tables(self.notebooks), 0.0
        for record in records_of(self.notebooks):
            repeats = self.bench.settings.repeats if record.about["repeated"] else 1
            for table, stamp in record.stamps.items():
                if record.about["synthetic"] or table in tables:
                    total += stamp["seconds"] / stamp["settings"]["repeats"] * repeats
        return total

    def open(self) -> Path:
        """Make `out`, or a new folder under runs/, the folder of this run."""
        folder = self.out or new_folder(
            Path("runs", f"{datetime.now():%Y-%m-%d-%H%M%S}-{self.profile}")
        )
        if (folder / MANIFEST).exists() and "format" not in _manifest(folder):
            _upgrade(folder)
        manifest = {key: getattr(self, key) for key in ("notebooks", "profile", "parameters")}
        write(folder / MANIFEST, json.dumps({"format": FORMAT} | manifest, indent=1) + "\n")
        return folder


def records_of(notebooks: list[str], root: Path | None = None) -> list[Record]:
    """These chapters' records in a run's folder, by default the committed ones."""
    records = Record.all(root or paths.ROOT)
    return [record for record in records if set(record.about["notebooks"]) & set(notebooks)]


def _portable(parameters: dict[str, Any]) -> dict[str, Any]:
    """The parameters as a manifest holds them: JSON, with paths that resume from any folder."""
    try:
        parameters = json.loads(json.dumps(parameters))
    except TypeError:
        raise ValueError("a parameter must be a number, a text or a list of them") from None
    if "tables" in parameters:
        parameters["tables"] = list(table_sources(parameters["tables"]).values())
    if "algorithms" in parameters:
        parameters["algorithms"] = algorithm_sources(parameters["algorithms"])
    return parameters


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except ValueError:
        raise ValueError(f"{folder / MANIFEST} is damaged; choose another folder") from None
    if manifest.get("format", 1) > FORMAT:
        raise ValueError(f"{folder} was written by a newer lrs; upgrade to resume it")
    return manifest


def _upgrade(folder: Path) -> None:
    """From format 1: what was fixed then is an option now, and had the value that is recorded."""
    for old in Record.all(folder):
        new = Record(paths.ROOT, old.name)
        options: dict = next((stamp["settings"]["options"] for stamp in new.stamps.values()), {})
        for stamp in old.stamps.values():
            stamp["settings"]["options"] = options | stamp["settings"]["options"]
        old.save()
