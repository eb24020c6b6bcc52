"""Results on disk: a tidy NAME.csv, and NAME.stamp.json to say how each table's rows were made."""

import io
import json
import os
import platform
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from math import isclose
from pathlib import Path
from typing import Any

import pandas as pd

import lrs
from lrs.compendium.settings import Settings
from lrs.support.files import write

RESULTS = Path("data", "results")
GUESTS = "guests"  # the option that names a researcher's own algorithms


@cache
def machine() -> dict[str, str]:
    """The versions and the processor that a measurement is made with."""
    info = Path("/proc/cpuinfo")  # platform.processor() is empty on Linux
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    processor = model[1] if model else platform.processor() or platform.machine()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "numba"))
    return {
        "versions": f"lrs {lrs.__version__}, Python {platform.python_version()}, {libraries}",
        "processor": f"{processor}, {os.cpu_count()} cores",
    }


class Record:
    """One experiment's results under the folder `root`, or only in memory if that is None.

    Cells are held as the text of the CSV file, so fresh and stored results come out alike.
    A table whose rows or stamp are missing or cut short counts as not measured.
    """

    def __init__(self, root: Path | None, name: str) -> None:
        self.root, self.name = root, name
        self.about: dict[str, Any] = {"notebooks": [], "planned": [], "text": [], "tables": {}}
        self.cells = pd.DataFrame({"table": []}, dtype=str)
        if root:
            with suppress(FileNotFoundError, ValueError, LookupError):
                self._load(root / RESULTS)

    def _load(self, folder: Path) -> None:
        about = json.loads((folder / f"{self.name}.stamp.json").read_bytes())
        whole, _, torn = (folder / f"{self.name}.csv").read_bytes().decode().rpartition("\n")
        cells = _as_text(whole)
        found = cells["table"].value_counts()
        for table, stamp in list(about["tables"].items()):
            rows = found.get(table, 0)
            # Stamps of format 1 do not count their rows, so a torn line condemns its neighbours.
            if rows != stamp.get("rows", rows or 1) or torn and table == cells["table"].iloc[-1]:
                del about["tables"][table]
        self.about, self.cells = about, cells

    @classmethod
    def all(cls, root: Path) -> list["Record"]:
        paths = sorted((root / RESULTS).glob("*.stamp.json"))
        return [cls(root, path.name.removesuffix(".stamp.json")) for path in paths]

    @property
    def stamps(self) -> dict[str, dict[str, Any]]:
        """For each finished table: its settings, rows, seconds, versions and processor."""
        return self.about["tables"]

    @property
    def missing(self) -> list[str]:
        return [table for table in self.about["planned"] if table not in self.stamps]

    def settings(self, table: str) -> Settings | None:
        """The settings of a table's rows, or None if it has none."""
        return Settings(**self.stamps[table]["settings"]) if table in self.stamps else None

    def frame(self, tables: Iterable[str]) -> pd.DataFrame:
        """The rows of these tables, in this order."""
        parts = [self._rows(table) for table in tables]
        text = ["table", *self.about["text"]]
        frame = pd.read_csv(
            io.StringIO(pd.concat(parts or [self.cells]).to_csv(index=False)),
            dtype=dict.fromkeys(text, str),
            keep_default_na=False,  # "None" and "NA" are names of classes
            na_values={column: [""] for column in self.cells if column not in text},
        )
        return frame if parts else frame.iloc[:0]

    def add(self, table: str, settings: Settings, frame: pd.DataFrame, seconds: float = 0) -> None:
        """Store a table's rows, in place of any that it had."""
        if self.stamps.pop(table, None):
            self.save()  # so that the old stamp is never found beside the new rows
        kept = self.cells[self.cells["table"].isin(list(self.stamps))]
        rows = _as_text(frame.to_csv(index=False))
        self.cells = pd.concat([kept, rows], ignore_index=True).fillna("") if len(kept) else rows
        text = [name for name in frame if any(isinstance(cell, str) for cell in frame[name])]
        self.about["text"] = sorted({*self.about["text"], *text} - {"table"})
        stamp = {"settings": asdict(settings), "rows": len(rows), "seconds": round(seconds, 3)}
        self.stamps[table] = stamp | machine()
        self.save()

    def save(self) -> None:
        """Write the rows and then the stamps: rows without a stamp count as not there."""
        if self.root:
            path = self.root / RESULTS / self.name
            write(path.with_suffix(".csv"), self.cells.to_csv(index=False, lineterminator="\n"))
            write(path.with_suffix(".stamp.json"), json.dumps(self.about, indent=1) + "\n")

    def comparable(self, other: "Record") -> list[str]:
        """The tables that both have under the same settings, repeats and guests aside."""

        def decisive(stamp: dict) -> dict:
            settings = stamp["settings"]
            return settings | {"repeats": None, "options": settings["options"] | {GUESTS: None}}

        shared = [table for table in self.stamps if table in other.stamps]
        return [t for t in shared if decisive(self.stamps[t]) == decisive(other.stamps[t])]

    def difference(self, recorded: "Record", table: str) -> str | None:
        """The first deterministic result on a table that is not as recorded, if there is one."""
        ours, theirs = (record.stamps[table]["settings"] for record in (self, recorded))
        repeats, guests = min(ours["repeats"], theirs["repeats"]), ours["options"].get(GUESTS, ())
        keys = self.about["keys"]

        def results(record: Record) -> dict[str, dict]:
            return {
                ", ".join([table, *(f"{key}={row.get(key)}" for key in keys)]): row
                for row in record._rows(table).to_dict("records")
                if int(row.get("repeat", 0)) < repeats
                if not any(row.get(key) in guests for key in keys)
            }

        new, old = results(self), results(recorded)
        for where in new | old:
            if where not in new or where not in old:
                return f"{where}: this row is only in the {'rerun' if where in new else 'record'}"
            for column in self.about["exact"]:
                now, then = new[where][column], old[where].get(column, "nothing")
                if now != then and (column in self.about["text"] or not _close(now, then)):
                    return f"{where}: {column} is {now!r}, but was recorded as {then!r}"
        return None

    def _rows(self, table: str) -> pd.DataFrame:
        return self.cells[self.cells["table"] == table]


def _as_text(csv: str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(csv), dtype=str, keep_default_na=False)


def _close(ours: str, theirs: str) -> bool:
    """Counts must be equal, but the last digits of a float vary with the processor."""
    with suppress(ValueError):
        close = isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-12)
        return close and not re.fullmatch(r"[-\d]+", ours + theirs)
    return False
