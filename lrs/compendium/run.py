"""A chapter's link to its results: the recorded ones, or those of a rerun."""

import json
import sys
import textwrap
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from lrs import datasets
from lrs.compendium import export, verdicts
from lrs.compendium.bench import Bench
from lrs.compendium.plan import pick
from lrs.compendium.records import GUESTS, Record
from lrs.compendium.settings import LEAST, Settings
from lrs.support import paths
from lrs.support.files import write

Experiment = Callable[[str, Any, np.random.Generator], Iterable[dict[str, Any]]]


class Run(Bench):
    """Where a chapter gets its results, and puts its figures, tables and verdicts.

    The profile "recorded" shows `data/results/`, and never downloads. Any other profile, any
    overridden setting and any other option reruns. Files are written only under `out`.
    The other parameters are those of `Bench`. `settings` has the seed for work outside an
    experiment.
    """

    def __init__(
        self, chapter: int, profile: str = "recorded", out: str | Path | None = None, **given: Any
    ) -> None:
        super().__init__(profile, **given)
        [self.chapter] = pick([str(chapter)])
        self.recorded = profile == "recorded" and all(given.get(name) is None for name in LEAST)
        self.out = None if out is None else Path(out).expanduser().resolve()
        if self.out == paths.ROOT:
            raise ValueError("out would overwrite the record; use `lrs reproduce --in-place`")
        self._notes: dict[str, str] = {}
        self._machines: set[str] = set()
        self._claims: dict[str, tuple[str, str, str]] = {}
        self._downloads = profile != "recorded"
        self._load = cache(datasets.load_dataset)

    def measure(
        self,
        name: str,
        experiment: Experiment,
        tables: Sequence[str],
        *,
        keys: Sequence[str],
        exact: Sequence[str],
        options: Mapping[str, Any] | None = None,
        check: Sequence[str] = (),
        max_rows: int | None = None,
        repeated: bool = False,
        own: bool = True,
        synthetic: bool = False,
        guests: bool = False,
    ) -> pd.DataFrame:
        """The rows that `experiment(table_name, raw_table, random)` yields on each table at hand.

        - `keys` identify a row within a table. `exact` are the columns that every rerun must
          reproduce, so no times. `options` are all the parameters that the rows depend on.
        - `check` names small bundled tables. Where the record is shown, one repeat is computed
          again on them and must equal it, so that a stale record fails.
        - `max_rows` caps the rows in every profile, by a seeded sample that keeps their order.
        - If `repeated`, it is called once a repeat, and the column `repeat` is added.
        - The researcher's files join the tables, unless `own` is false.
        - If `synthetic`, `tables` are the names of cases, and `raw_table` is None.
        - `guests` says that it also runs `self.algorithms`. Rows with one of their names as a key
          are not compared with the record.
        """
        options = json.loads(json.dumps(options or {}))  # as a stamp gives them back
        if guests and self.algorithms:
            options[GUESTS] = self.digests
        planned = [t for t in tables if synthetic or t in self.tables]
        planned += list(self.own) if own and not synthetic else []
        keys = ["repeat", *keys] if repeated else list(keys)
        committed = Record(paths.ROOT, name)
        shown = self.recorded and all(
            stored and stored.options == options for stored in map(committed.settings, planned)
        )
        record = Record(None if shown else self.out, name)
        record.about |= {"keys": keys, "exact": exact, "planned": planned}
        record.about |= {"repeated": repeated, "synthetic": synthetic, "notebooks": [self.chapter]}
        record.save()

        if shown:
            checked = [table for table in check if table in planned]
            for table in checked:
                once = Settings(**committed.stamps[table]["settings"] | {"repeats": 1})
                self._measure(experiment, record, table, once)
                if difference := record.difference(committed, table):
                    raise AssertionError(f"{name} is not as recorded. {difference}")
            frame = self._describe(committed, "recorded run", planned, tables)
            if checked:
                print(f"Computed again on {', '.join(checked)}, with equal {', '.join(exact)}.")
            return frame

        repeats = self.settings.repeats if repeated else 1
        cap = min(filter(None, (self.settings.max_rows, max_rows)), default=None)
        wanted = Settings(self.settings.seed, repeats, cap, options)
        if self._downloads and not synthetic:  # after a failure they are not tried again
            absent = (t for t in planned if t not in self.own and not datasets.is_present(t))
            self._downloads = not datasets.ensure(absent)
        for place, table in enumerate(planned, 1):
            settings = wanted if synthetic else self._settings(table, wanted)
            if record.settings(table) == settings:
                continue
            if synthetic or table in self.own or datasets.is_present(table):
                self.say(f"{name}: {table} ({place} of {len(planned)})")
                self._measure(experiment, record, table, settings)
            else:
                record.stamps.pop(table, None)
        present = [table for table in planned if table in record.stamps]
        # With no table at all, only the committed record has the columns.
        return self._describe(
            record if present else committed, f"rerun ({self.profile})", present, tables
        )

    def describe(self) -> None:
        """Print what the results so far were measured with."""
        print(*sorted(self._machines), sep="\n")

    def show(self, figure: Figure, name: str, experiment: str = "") -> None:
        """Display and close a figure. Under `out`, write `figures/NAME.png` and `.pdf`.

        If it draws an `experiment`, a footnote names the sampled and the missing tables.
        """
        if experiment and self._notes[experiment]:
            footnote = textwrap.fill(self._notes[experiment], int(16 * figure.get_figwidth()))
            figure.text(0.01, -0.01, footnote, va="top", size=8, color="#555555", parse_math=False)
        png = export.picture(figure, "png")
        if self.out:
            write(self.out / "figures" / f"{name}.png", png)
            write(self.out / "figures" / f"{name}.pdf", export.picture(figure, "pdf"))
        plt.close(figure)
        display(Image(png))

    def table(self, frame: pd.DataFrame, name: str) -> None:
        """Display a frame. Under `out`, write `tables/NAME.tex`."""
        if self.out:
            write(self.out / "tables" / f"{name}.tex", export.latex(frame))
        display(frame)

    def claim(self, claim: str, evidence: str, verdict: str) -> None:
        """Display a verdict, which starts with one of `verdicts.VERDICTS`, and keep it."""
        display(Markdown(f"> {claim}\n>\n> Verdict: {verdicts.bold(verdict)}.\n>\n> {evidence}"))
        self._claims[claim] = claim, verdict, evidence

    def verdicts(self) -> None:
        """Display the chapter's verdicts. Under `out`, write them for the overview to read."""
        frame = pd.DataFrame(self._claims.values(), columns=verdicts.COLUMNS)
        if self.out:
            text = frame.to_csv(index=False, lineterminator="\n")
            write(verdicts.file(self.out, self.chapter), text)
        display(Markdown(verdicts.markdown(frame[["claim", "verdict"]])))

    def say(self, line: str) -> None:
        """Write to the terminal of `lrs reproduce`. What a cell prints goes into its notebook."""
        if self.out:
            print(f"  {line}", file=sys.__stdout__, flush=True)

    def _settings(self, table: str, wanted: Settings) -> Settings:
        """What `wanted` comes to on one table. A cap that the table fits under is no cap."""
        if table in self.own:  # with a digest, so that an edited file is measured anew
            own = self.own[table]
            rows, text = len(own), own.raw.to_csv() + str(own.decision)
            wanted = replace(wanted, options=wanted.options | {"file": zlib.crc32(text.encode())})
        else:
            rows = datasets.REGISTRY[table].rows
        return wanted if rows > (wanted.max_rows or 0) else replace(wanted, max_rows=None)

    def _measure(
        self, experiment: Experiment, record: Record, table: str, settings: Settings
    ) -> None:
        """Run an experiment on one table, and add its rows to the record."""
        start, raw, keys = time.perf_counter(), None, ["table", *record.about["keys"]]
        if not record.about["synthetic"]:
            raw = self.own[table] if table in self.own else self._load(table)
            if settings.max_rows:
                random = np.random.default_rng(settings.seed)
                raw = raw.take(np.sort(random.choice(len(raw), settings.max_rows, replace=False)))
        rows = [
            {"table": table} | ({"repeat": repeat} if record.about["repeated"] else {}) | row
            for repeat in range(settings.repeats)
            for row in experiment(table, raw, np.random.default_rng([settings.seed, repeat]))
        ]
        # As objects, so that a count stays whole beside a gap.
        frame = pd.DataFrame(rows, columns=None if rows else keys, dtype=object)
        if frame.duplicated(keys).any():
            raise ValueError(f"the keys of {record.name} do not identify its rows on {table}")
        record.add(table, settings, frame, time.perf_counter() - start)

    def _describe(
        self, record: Record, source: str, present: list, asked: Sequence
    ) -> pd.DataFrame:
        """Print how the rows of the tables that are present were made, and give those rows."""
        facts, sampled = [source], []
        for table in present:
            stamp = record.stamps[table]
            settings = stamp["settings"]
            self._machines.add(f"Measured on {stamp['processor']}; {stamp['versions']}.")
            facts += [f"seed {settings['seed']}", f"repeats {settings['repeats']}"]
            if settings["max_rows"] and not record.about["synthetic"]:
                sampled.append(table)
                cap = settings["max_rows"]
        absent = [table for table in asked if table not in present]
        notes = [f"Sampled to {cap:,} rows: {', '.join(sampled)}."] if sampled else []
        notes += [f"Missing from this run: {', '.join(absent)}."] if absent else []
        self._notes[record.name] = " ".join(notes)
        print(f"{record.name}: {', '.join(dict.fromkeys(facts))}.", *notes)
        return record.frame(present)
