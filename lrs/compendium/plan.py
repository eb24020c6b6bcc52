"""What `lrs reproduce` is asked to do, checked before anything runs or is written."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from lrs.compendium.execute import defaults
from lrs.compendium.experiment import Settings, settings_of, table_names
from lrs.compendium.records import Record, write
from lrs.support import paths

SETTINGS = ("seed", "repeats", "max_rows")
MANIFEST = "lrs-run.json"  # marks a run's folder, and lets `--out` alone resume it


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


@dataclass(frozen=True)
class Plan:
    notebooks: list[str]
    profile: str
    parameters: dict[str, Any]
    in_place: bool

    @classmethod
    def of(
        cls,
        notebooks: Sequence[str],
        profile: str | None,
        parameters: dict[str, Any],
        out: Path | None,
        in_place: bool,
    ) -> Plan:
        """The plan for these arguments. An earlier run in `out` supplies those not given."""
        try:
            parameters = json.loads(json.dumps(parameters))
        except TypeError:
            raise ValueError("a parameter must be a number, a text or a list of them") from None
        if out and (out / MANIFEST).is_file():
            earlier = cls(**json.loads((out / MANIFEST).read_bytes()))
            changed = earlier.parameters | parameters != earlier.parameters
            if changed or profile not in (None, earlier.profile):
                raise ValueError(
                    f"{out} holds a run with other settings (profile {earlier.profile}, parameters "
                    f"{earlier.parameters}); resume it without any, or choose another folder"
                )
            notebooks = notebooks or earlier.notebooks
            profile, parameters = earlier.profile, earlier.parameters
        elif out and out.exists() and (out.is_file() or any(out.iterdir())):
            raise ValueError(f"{out} is neither an empty folder nor an earlier run's")
        return cls(pick(notebooks), profile or "standard", parameters, in_place)

    def __post_init__(self) -> None:
        own = {name for notebook in self.notebooks for name in defaults(source(notebook))}
        known = sorted({*own, *SETTINGS, "tables"} - {"profile", "out"})
        for name in self.parameters:
            if name in ("profile", "out"):
                raise ValueError(f"give {name} as --{name}, not with -p")
            if name not in known:
                raise ValueError(f"unknown parameter {name!r}; choose from {', '.join(known)}")
        sampled = self.settings.max_rows  # this and the next line also check the values
        table_names(self.parameters.get("tables"))
        if not self.in_place:
            return
        if not paths.IN_CHECKOUT:
            raise ValueError("--in-place works only in a checkout of the repository")
        if sampled or "tables" in self.parameters:
            raise ValueError("--in-place records every table in full, not a sample or a selection")
        allowed = () if self.profile == "recorded" else ("seed", "repeats")
        for name in self.parameters:
            if name not in allowed:
                raise ValueError(
                    f"--in-place under the profile {self.profile} takes no parameter {name!r}: "
                    "the committed notebooks show the record with their own defaults"
                )

    @property
    def settings(self) -> Settings:
        return settings_of(self.profile, **{name: self.parameters.get(name) for name in SETTINGS})

    def records(self) -> list[Record]:
        """The committed records of the experiments that this plan reruns."""
        everything = not self.in_place and any(map(is_overview, self.notebooks))
        return [
            record
            for record in Record.all(paths.ROOT)
            if everything or set(record.about["notebooks"]) & set(self.notebooks)
        ]

    def tables(self) -> list[str]:
        """The UCI tables that those experiments need."""
        needed = {table for record in self.records() for table in record.about["planned"]}
        return [table for table in table_names(self.parameters.get("tables")) if table in needed]

    def lacks_tables(self, notebook: str) -> bool:
        """Whether a chapter measures UCI tables, and `tables` picks none of them."""
        own = [record for record in self.records() if notebook in record.about["notebooks"]]
        needed = {t for r in own if not r.about["synthetic"] for t in r.about["planned"]}
        return bool(needed) and needed.isdisjoint(self.tables())

    def seconds(self) -> float:
        """How long they would take on whole tables, going by the recorded run."""
        tables, total = self.tables(), 0.0
        for record in self.records():
            repeats = self.settings.repeats if record.about["repeated"] else 1
            for table, stamp in record.stamps.items():
                if record.about["synthetic"] or table in tables:
                    total += stamp["seconds"] / stamp["settings"]["repeats"] * repeats
        return total

    def open(self, out: Path | None) -> Path:
        """Make `out`, or a new folder under runs/, the folder of this run."""
        name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{self.profile}"
        for attempt in count(1):
            folder = out or Path("runs", name if attempt == 1 else f"{name}-{attempt}")
            try:
                folder.mkdir(parents=True, exist_ok=out is not None)
                break
            except FileExistsError:
                if out or not folder.exists():
                    raise
        write(folder / MANIFEST, json.dumps(vars(self), indent=1) + "\n")
        return folder
