"""Everything that the report says, computed. All but the cross-validation is of the whole table."""

from collections.abc import Hashable, Sequence
from fractions import Fraction

import numpy as np
import pandas as pd

from lrs.approximation.regions import regions
from lrs.induction.exact_rules import rules
from lrs.reduction.kinds import relabel
from lrs.reduction.reducts import core, reduct
from lrs.report.holdout import cross_validate, only
from lrs.report.source import Source
from lrs.table.decision_table import DecisionTable
from lrs.table.summary import Summary
from lrs.thresholds import verdicts

TOLERANCES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
MOST_CLASSES = 20  # so many get their own line in the report and their own column of regions
UNLABELLED = 3  # beside the three regions


class Findings:
    """The cut `table`, its `reduct`, `core`, `rules` and `regions`, and how well they hold."""

    def __init__(self, source: Source) -> None:
        self.source, self.request, self.concept = source, source.request, source.concept
        self.alpha, self.beta = self.request.thresholds()
        self.table = table = DecisionTable(source.frame).discretize(
            self.request.method, self.request.bins
        )
        preserve, self.tolerance = self.request.preserve, float(self.request.tolerance)
        self.labelled = table.labels >= 0
        self.class_sizes = np.bincount(table.labels[self.labelled])

        self.reduct = reduct(table, preserve, tolerance=self.tolerance)
        self.core = core(table, preserve)
        self.rules = rules(only(table, self.reduct.attributes))
        whole = relabel(table, preserve).whole
        self.confused = whole.errors / whole.total  # before the search's first step
        self.granule = self._granules(table.attributes)
        self.groups = self._groups(self.granule)
        chosen = self._granules(self.reduct.attributes)
        self.fit = self._groups(chosen)["most"].sum() / self.labelled.sum()

        # A reduct need not keep the shares that regions rest on, so they take every attribute.
        # Under a tolerance the others are noise, and would only make each row a certain case.
        self.basis = self.reduct.attributes if self.tolerance else table.attributes
        granule = chosen if self.tolerance else self.granule
        cell = pd.factorize(granule * np.int64(len(table.classes) + 1) + table.labels + 1)[0]
        self.inside, self.size = np.bincount(cell)[cell], np.bincount(granule)[granule]
        self.labelled_size = np.bincount(granule, self.labelled).astype(np.int64)[granule]
        largest = np.argsort(-self.class_sizes, kind="stable")[:MOST_CLASSES]
        shown = [table.classes[label] for label in sorted(largest)]
        if self.concept is not None:
            shown = list(dict.fromkeys([self.concept, *shown]))
        self.regions = {c: regions(table, c, self.alpha, self.beta, self.basis) for c in shown}

        self.reducts = {self.tolerance: self.reduct.attributes}
        for tolerance in TOLERANCES:
            if tolerance not in self.reducts:
                self.reducts[tolerance] = reduct(table, preserve, tolerance=tolerance).attributes
            if not self.reducts[tolerance]:
                break
        self.reducts = dict(sorted(self.reducts.items()))
        place = None if self.concept is None else table.classes.index(self.concept)
        self.holdout = cross_validate(table, self.request, place, list(self.reducts))

    def _granules(self, attributes: Sequence[Hashable]) -> np.ndarray:
        return self.table.packed.granules(self.table.positions(attributes))[0]

    def _groups(self, granule: np.ndarray) -> pd.DataFrame:
        """Each granule's labelled rows, those of its largest class, and whether that is tied."""
        summary = Summary.of(granule, self.table.labels)
        groups = {"rows": summary.sizes, "most": summary.largest, "tied": summary.tied}
        return pd.DataFrame(groups)[summary.sizes > 0]

    def own_regions(self, alpha: Fraction, beta: Fraction) -> np.ndarray:
        """Each row's region for its own class. For a row of the concept, that is the verdict."""
        return np.where(self.labelled, verdicts(self.inside, self.size, alpha, beta), UNLABELLED)

    def split(self, alpha: Fraction, beta: Fraction, labelled_only: bool = False) -> list[int]:
        """The positive, boundary and negative rows: of the concept, or else of their own class.

        With `labelled_only`, they are those of the file without its rows that have no class.
        """
        if self.concept is None:
            size = self.labelled_size if labelled_only else self.size
            own = verdicts(self.inside[self.labelled], size[self.labelled], alpha, beta)
            return np.bincount(own, minlength=3)[::-1].tolist()
        table = self.table
        if labelled_only and table.unlabelled:
            table = table.take(np.flatnonzero(self.labelled))
        return list(regions(table, self.concept, alpha, beta, self.basis).sizes.values())
