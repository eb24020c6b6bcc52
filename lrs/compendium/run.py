"""A notebook's link to its results: the recorded ones, or those of a rerun."""

import json
import os
import textwrap
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, display
from matplotlib.figure import Figure

from lrs import datasets
from lrs.compendium import look
from lrs.compendium.experiment import Experiment, Settings, settings_of, table_names
from lrs.compendium.records import Record, write
from lrs.support import paths


class _Shown(NamedTuple):
    """An experiment's results in this run: where they are, and on which tables."""

    experiment: Experiment
    record: Record
    tables: list[str]

    def notes(self) -> list[str]:
        """A sentence on the tables that were sampled, and one on those that are missing."""
        sampled: dict[int, list[str]] = {}
        for table in self.tables:
            cap = self.record.stamps[table]["settings"]["max_rows"]
            if cap and not self.experiment.synthetic:
                sampled.setdefault(cap, []).append(table)
        notes = [f"Sampled to {cap:,} rows: {', '.join(names)}." for cap, names in sampled.items()]
        if missing := [table for table in self.experiment.tables if table not in self.tables]:
            notes.append(f"Missing from this run: {', '.join(missing)}.")
        return notes


class Run:
    """Where a notebook gets its results and puts its figures. It also sets the look.

        run = Run(profile, out, seed=seed, repeats=repeats, max_rows=max_rows, tables=tables)
        frame = run.results(EXPERIMENT, bins=bins)
        run.describe()
        run.check(EXPERIMENT, ["wine"])
        run.show(figure, "03_times", EXPERIMENT)

    The profile "recorded" shows `data/results/`, and never downloads. Any other profile, or any
    overridden setting, reruns. `tables` narrows either. Files are written only under `out`.
    `run.settings` has the seed for work that a notebook does outside any experiment.
    """

    def __init__(
        self,
        profile: str = "recorded",
        out: str | Path | None = None,
        *,
        seed: int | None = None,
        repeats: int | None = None,
        max_rows: int | None = None,
        tables: str | Sequence[str] | None = None,
    ) -> None:
        self._runner = json.loads(os.environ.get("LRS_RUNNER", "{}"))  # set by `lrs reproduce`
        given = self._given(seed=seed, repeats=repeats, max_rows=max_rows, tables=tables)
        self.profile = profile
        self.tables = table_names(given.pop("tables", None))
        self.settings = settings_of(profile, **given)
        self.recorded = profile == "recorded" and not given
        self.out = None if out is None else Path(out).expanduser().resolve()
        if self.out == paths.ROOT:
            raise ValueError("out would overwrite the record; use `lrs reproduce --in-place`")
        self._fresh: dict[str, Record] = {}
        self._shown: dict[str, _Shown] = {}
        self._unavailable: dict[str, str] | None = None
        look.apply()

    def results(self, experiment: Experiment, **options: Any) -> pd.DataFrame:
        """The experiment's tidy results on the tables at hand, with the column `table` first.

        `options` override the experiment's own, unless None. One name holds one set of options:
        to compare several values, loop inside `measure`.
        """
        wanted = replace(self.settings, options=self._options(experiment, options))
        planned = self._planned(experiment)
        record = Record(paths.ROOT, experiment.name)
        if self.recorded and not record.stamps:
            raise FileNotFoundError(
                f"{experiment.name} has no record; `lrs reproduce NOTEBOOK --in-place` makes one"
            )
        as_recorded = all(
            s["settings"]["options"] == wanted.options for s in record.stamps.values()
        )
        if self.recorded and as_recorded:
            tables = [table for table in planned if table in record.stamps]
        else:
            fresh, tables = self._rerun(experiment, wanted)
            record = fresh if tables else record  # with no rows to give, the record has the columns
        self._shown[experiment.name] = _Shown(experiment, record, tables)
        return record.frame(tables)

    def check(self, experiment: Experiment, tables: Iterable[str]) -> None:
        """Recompute one repeat on these tables, and assert that it equals the results shown.

        Name small bundled tables: this is what fails a stale record under nbval.
        """
        _, shown, present = self._about(experiment)
        again = Record(None, experiment.name)
        for table in tables:
            if table not in experiment.tables:
                raise ValueError(f"{experiment.name} has no table {table!r}")
            if table in present and (settings := shown.settings(table)):
                settings = replace(settings, repeats=1)
                again.add(experiment, table, settings, experiment.measured(table, settings))
                if difference := again.difference(shown, table):
                    raise AssertionError(f"{experiment.name} is not as recorded. {difference}")
            elif table in self._planned(experiment):
                raise AssertionError(f"{experiment.name} has no results on {table}")
        if again.stamps:
            columns, names = ", ".join(experiment.exact), ", ".join(again.stamps)
            print(f"Recomputed on {names}, and equal to the results shown: {columns}.")
        else:
            print("Not recomputed: this run leaves those tables out.")

    def describe(self) -> None:
        """Print which run is shown, for every experiment asked for so far."""
        lines: list[str] = []
        machines: dict[str, None] = {}
        for shown in self._shown.values():
            experiment, record, tables = shown
            stamps = [record.stamps[table] for table in tables]
            machines |= {f"Measured on {s['processor']}; {s['versions']}.": None for s in stamps}
            source = "recorded run" if record.root == paths.ROOT else f"rerun ({self.profile})"
            facts = [source, _count(len(tables), "case" if experiment.synthetic else "table")]
            for settings in (stamp["settings"] for stamp in stamps):
                facts += [f"seed {settings['seed']}", _count(settings["repeats"], "repeat")]
                facts += [f"{name} = {value}" for name, value in settings["options"].items()]
            summary = f"{experiment.name}: {', '.join(dict.fromkeys(facts))}."
            lines.append(" ".join([summary, *shown.notes()]))
        print("\n".join([*lines, *machines]) or f"Profile {self.profile}: no experiments so far.")

    def show(self, figure: Figure, name: str, experiment: Experiment | None = None) -> None:
        """Display and close a figure; under `out`, also write it as `figures/NAME.png`.

        If it draws an `experiment`, a footnote names the sampled and the missing tables.
        """
        if experiment and (notes := self._about(experiment).notes()):
            footnote = textwrap.fill(" ".join(notes), int(16 * figure.get_figwidth()))
            figure.text(0.01, -0.01, footnote, va="top", fontsize=8, color="#555555")
        picture = look.png(figure)
        plt.close(figure)
        if self.out:
            write(self.out / "figures" / f"{name}.png", picture)
        display(Image(picture))

    def _given(self, **values: Any) -> dict[str, Any]:
        """The values that the notebook or else `-p` sets: the overview must see every `-p` too."""
        outer = self._runner.get("parameters", {})
        values = {name: outer.get(name) if own is None else own for name, own in values.items()}
        return {name: value for name, value in values.items() if value is not None}

    def _options(self, experiment: Experiment, given: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(given.keys() - experiment.options.keys()):
            raise ValueError(
                f"{experiment.name} has no option {unknown[0]}; see Experiment.options"
            )
        options = {**experiment.options, **self._given(**dict.fromkeys(experiment.options) | given)}
        return json.loads(json.dumps(options))  # as a stamp gives them back

    def _planned(self, experiment: Experiment) -> list[str]:
        return [t for t in experiment.tables if experiment.synthetic or t in self.tables]

    def _rerun(self, experiment: Experiment, wanted: Settings) -> tuple[Record, list[str]]:
        """Measure each available table that `out` does not hold under the same settings."""
        record = self._fresh.get(experiment.name) or Record(self.out, experiment.name)
        self._fresh[experiment.name] = record
        planned = record.about["planned"] = self._planned(experiment)
        if notebook := self._runner.get("notebook"):
            record.about["notebooks"] = sorted({*record.about["notebooks"], notebook})
        record.save()
        settings = {table: experiment.settings(table, wanted) for table in planned}
        due = [table for table in planned if record.settings(table) != settings[table]]
        for place, table in enumerate(due if experiment.synthetic else self._available(due), 1):
            self._progress(f"{experiment.name}: {table} ({place} of {len(due)})")
            start = time.perf_counter()
            frame = experiment.measured(table, settings[table])
            record.add(experiment, table, settings[table], frame, time.perf_counter() - start)
        return record, [table for table in planned if record.settings(table) == settings[table]]

    def _available(self, tables: list[str]) -> list[str]:
        if self.profile != "recorded" and not self._unavailable:  # one failure is enough
            self._unavailable = datasets.ensure(tables)
        return [table for table in tables if datasets.is_present(table)]

    def _progress(self, line: str) -> None:
        if log := self._runner.get("progress"):
            with Path(log).open("a", encoding="utf-8") as file:
                print(line, file=file)

    def _about(self, experiment: Experiment) -> _Shown:
        if experiment.name not in self._shown:
            self.results(experiment)
        return self._shown[experiment.name]


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
