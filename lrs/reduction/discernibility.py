"""The discernibility matrix of Skowron and Rauszer, with entries learnt as they are needed.

For each pair of differently labelled rows, its entry is the set of attributes on which they differ.
Attributes suffice exactly when they hit every entry. There are far too many to list, so only pairs
that refute some candidate, or nearly do, are looked at.
"""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from lrs._engine.hitting import Family, Search
from lrs.reduction.greedy import deletions
from lrs.reduction.relabelled import Relabelled

_ALL = 2**17  # rows² × words of an entry, up to which all entries are listed at once
_NEAR = 2**18  # rows × attributes among which one refutation looks for pairs
_KEPT = 256  # entries that it keeps of those, and of the candidate's own
_FULL = 2**21  # words, beyond which the family takes only the entries that it must have


class DiscernibilityMatrix:
    """The entries known so far, as a ``family`` of sets of attributes."""

    def __init__(self, problem: Relabelled) -> None:
        packed, self.labels = problem.packed, problem.labels
        self.attributes, width = sorted(packed.varying(problem.attributes)), len(packed.tops)
        self.suffices, self.confused = problem.suffices, problem.confused
        self.codes = np.zeros((width, len(packed)), np.min_scalar_type(packed.most_values - 1))
        for attribute in self.attributes:
            self.codes[attribute] = packed.codes(attribute)
        self.family, self.random = Family(width), np.random.default_rng(0)
        self.complete = len(packed) ** 2 * (width // 64 + 1) <= _ALL
        if self.complete:
            rows, others = np.nonzero(self.labels[:, None] < self.labels)
            self._learn(rows, others, len(rows))

    def reducts(self, limit: int, prefix: Sequence[int] = ()) -> Search:
        """A reduct within each candidate of ``Family.search`` that suffices."""
        for found in self.family.search(limit, prefix):
            yield self._pruned(found) if found is not None and self.confirms(found) else None

    def random_reduct(self) -> list[int]:
        """A reduct among the fewest attributes that suffice when taken in a random order."""
        mixed = self.random.permutation(self.attributes).tolist()
        enough = bisect_left(range(len(mixed)), True, key=lambda n: self.suffices(mixed[:n]))
        return self._pruned(mixed[:enough])

    def confirms(self, candidate: list[int]) -> bool:
        """Whether a candidate suffices. If not, the family gains an entry that it misses."""
        if self.complete or self.suffices(candidate):
            return True
        first, refuting = self.confused(candidate)[:, :_KEPT]
        if room := self.family.sets.size < _FULL:
            # Pairs that nearly refute this candidate refute many of the next ones.
            self._learn(*self._near_pairs(candidate, self.random.choice(refuting)), _KEPT)
        self._learn(refuting, first, _KEPT if room else 1)
        return False

    def _near_pairs(self, candidate: list[int], row: int) -> tuple[np.ndarray, np.ndarray]:
        """Differently labelled rows that agree on much, above all on the candidate.

        They are neighbours when the rows are sorted by the candidate, and then by the rest, each in
        a random order. Of a long table, only the stretch around the given row is sorted.
        """
        keys = sorted(self.random.permutation(self.attributes), key=set(candidate).__contains__)
        rows = np.arange(len(self.labels))
        for attribute in reversed(keys):  # for lexsort, the last key counts most
            if len(rows) * len(self.codes) > _NEAR:
                rows = rows[self.codes[attribute, rows] == self.codes[attribute, row]]
        rows = rows[np.lexsort(self.codes.take(rows, axis=1)[keys])]
        changes = np.flatnonzero(np.diff(self.labels[rows]))
        return rows[changes], rows[changes + 1]

    def _learn(self, rows: np.ndarray, others: np.ndarray, most: int) -> None:
        """Add the ``most`` smallest entries of some pairs of rows."""
        entries = self.codes.take(rows, axis=1) != self.codes.take(others, axis=1)
        self.family.add(entries.T[entries.sum(axis=0).argsort()[:most]])

    def _pruned(self, attributes: list[int]) -> list[int]:
        return sorted(set(attributes) - set(deletions(attributes, self.suffices)))
