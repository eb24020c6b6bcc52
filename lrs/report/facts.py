"""The exact facts of the table in hand: its conflicts, core, reduct and regions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lrs.approximation.regions import REGIONS, regions
from lrs.reduction.reducts import core, reduct
from lrs.report.source import Source
from lrs.table.decision_table import DecisionTable
from lrs.table.summary import summarize
from lrs.thresholds import verdicts

MOST_CLASSES = 20  # so many get a line in the report and a column in regions.csv


class Facts:
    """What holds of the table once its numbers are cut, with no claim about other rows."""

    def __init__(self, source: Source) -> None:
        table = DecisionTable(source.frame).discretize(source.discretizer, source.bins)
        self.source, self.table = source, table
        self.reduct = reduct(table, source.preserve, tolerance=source.tolerance)
        self.core = core(table, source.preserve)
        self.granule, summary = summarize(table)
        groups = {"rows": summary.sizes, "largest": summary.largest, "tied": summary.tied}
        self.groups = pd.DataFrame(groups).query("rows > 0")
        self.conflicts = self.groups.query("largest < rows")

        # A reduct need not keep the shares that regions rest on, so they take every attribute.
        # Under a tolerance the others are noise, and would only make each row a certain case.
        self.basis = self.reduct.attributes if source.tolerance else None
        self.outcome = source.frame[table.decision]
        shown = [source.concept, *self.outcome.value_counts().index[:MOST_CLASSES]]
        self.regions = {
            name: regions(table, name, source.alpha, source.beta, self.basis)
            for name in sorted(table.classes, key=lambda name: name != source.concept)
            if name in shown
        }

    def members(self, granule: int) -> pd.Series:
        """The classes in a granule, by the line of each row in the file."""
        return self.outcome.set_axis(self.source.lines)[self.granule == granule].dropna()

    def placed(self) -> Iterator:
        """The decision and each row's regions, as named columns."""
        table = self.table
        granule, _ = summarize(table, self.basis)
        cell, _ = pd.factorize(table.labels * np.int64(len(table)) + granule)
        inside, size = np.bincount(cell)[cell], np.bincount(granule)[granule]
        own = verdicts(inside, size, self.source.alpha, self.source.beta)
        words = pd.Series(REGIONS)
        yield table.decision, self.outcome
        yield "region for own class", words.take(own).mask(table.labels < 0)
        for name, found in self.regions.items():
            yield f"region: {name}", words.take(found.region)
