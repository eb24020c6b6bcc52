"""The discernibility matrix of Skowron and Rauszer, with entries learnt as they are needed.

For each pair of differently labelled rows, its entry is the set of attributes on which they differ.
Attributes suffice exactly when they hit every entry. There are far too many to list, so only pairs
that refute some candidate, or nearly do, are looked at.
"""

from collections.abc import Sequence

import numpy as np

from lrs._engine.hitting import Family, Search
from lrs.reduction.greedy import deletions
from lrs.reduction.relabelled import Relabelled

_NEAR = 2**18  # pairs × attributes that one refutation looks at
_KEPT = 256  # entries that it keeps of those, and of the candidate's own
_FULL = 2**21  # words, beyond which the family takes only the entries that it must have


class DiscernibilityMatrix:
    """The entries known so far, as a ``family`` of sets of attributes."""

    def __init__(self, problem: Relabelled) -> None:
        packed = problem.packed
        self.attributes, width = packed.varying(problem.attributes), len(packed.tops)
        self.suffices, self.confused = problem.suffices, problem.confused
        self.codes = np.zeros((width, len(packed)), np.min_scalar_type(packed.most_values - 1))
        for attribute in self.attributes:
            self.codes[attribute] = packed.codes(attribute)
        self.family, self.random = Family(width), np.random.default_rng(0)

    def reducts(self, limit: int, prefix: Sequence[int] = ()) -> Search:
        """A reduct within each candidate of ``Family.search`` that suffices."""
        for found in self.family.search(limit, prefix):
            yield self.pruned(found) if found is not None and self.confirms(found) else None

    def pruned(self, attributes: Sequence[int]) -> list[int]:
        """A reduct within attributes that suffice."""
        return sorted(set(attributes) - set(deletions(attributes, self.suffices)))

    def confirms(self, candidate: list[int]) -> bool:
        """Whether a candidate suffices. If not, the family gains an entry that it misses."""
        if self.suffices(candidate):
            return True
        room = self.family.sets.size < _FULL
        self._learn(self.confused(candidate)[:, :_KEPT], _KEPT if room else 1)
        if room:
            # Pairs that nearly refute this candidate refute many of the next ones. Learning them
            # lists the reducts of a long table up to five times as fast.
            fewer = self.random.permutation(candidate)[4:].tolist()
            self._learn(self.confused(fewer)[:, : _NEAR // len(self.codes) + 1], _KEPT)
        return False

    def _learn(self, pairs: np.ndarray, most: int) -> None:
        """Add the ``most`` smallest entries of some pairs of rows, given as 2 × pairs."""
        entries = self.codes.take(pairs[0], axis=1) != self.codes.take(pairs[1], axis=1)
        self.family.add(entries.T[entries.sum(axis=0).argsort()[:most]])
