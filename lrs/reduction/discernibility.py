"""The discernibility matrix of Skowron and Rauszer, with entries learnt as they are needed.

For each pair of differently labelled rows, its entry is the set of attributes on which they differ.
Attributes suffice exactly when they hit every entry. There are far too many to list, so only pairs
that refute some candidate, or nearly do, are looked at.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from lrs._engine.counting import order_by
from lrs._engine.discerning import count_partners, place_entries
from lrs._engine.granules import first_equal
from lrs._engine.hitting import Family
from lrs.reduction.greedy import deletions, suffices
from lrs.reduction.kinds import Relabelled

# Attributes in column order; or None after a little fruitless work, so that the caller can look at
# the clock, or let another search have a turn.
Search = Iterator[list[int] | None]

_ALL = 2**16  # a table whose entries fit so many words has them all listed at once
_PAIRS = 32  # for each row, the pairs that one refutation may look at
_SHARE = 16  # and the rows for each entry that it may keep
_FEW = 256  # entries that it may keep however short the table
_FULL = 2**21  # words, beyond which the family takes only the entries that it must have


class DiscernibilityMatrix:
    """The entries known so far, as a ``family`` of sets of each attribute's ``element``."""

    def __init__(self, problem: Relabelled) -> None:
        self.problem, packed, order = problem, problem.packed, order_by(problem.labels)
        self.element = {  # the top bit of the attribute's field
            a: int.from_bytes(packed.masks([a]), "little").bit_length() - 1
            for a in packed.varying(problem.attributes)
        }
        self.attribute = {element: a for a, element in self.element.items()}
        self.words, self.labels = packed.words.take(order, axis=1), problem.labels[order]
        self.family = Family(list(self.attribute), len(self.words))
        self.high = self.family.bits(self.family.elements)
        self.low = packed.masks(problem.attributes) & ~self.high
        sizes = np.bincount(self.labels)
        pairs = int(sizes @ (len(order) - sizes)) // 2
        self.budget = max(_PAIRS * len(order), _ALL // len(self.words))
        self.random = np.random.default_rng(0)
        self.complete = pairs * len(self.words) <= _ALL
        if self.complete:
            self._learn([], pairs)

    def candidates(
        self, limit: int | None = None, forced: Sequence[int] = (), banned: Sequence[int] = ()
    ) -> Search:
        """``Family.search``, in attributes. Each candidate is to be put to ``confirms``."""
        elements = ([self.element[a] for a in some] for some in (forced, banned))
        for found in self.family.search(limit, *elements):
            yield found and [self.attribute[element] for element in sorted(found)]

    def confirms(self, attributes: list[int]) -> bool:
        """Whether a candidate suffices. If not, the family gains an entry that it misses."""
        if self.complete or suffices(self.problem, attributes):
            return True
        known = len(self.family)
        if self.family.sets.size < _FULL:
            # The pairs that agree on only a part of the candidate refute many others too. The
            # search's next candidates are much alike, so a random part brings more that is new.
            part = self._random_part(attributes, self._affords)
            most = max(len(self.labels) // _SHARE // len(self.words), _FEW)
            self._learn(part, most, len(self.element) - len(attributes))
        hit = (self.family.sets[known:] & self.problem.packed.masks(attributes)).any(axis=1)
        if hit.all():  # the candidate's own pairs were not among the smallest
            self._learn(attributes, _FEW if self.family.sets.size < _FULL else 1)
        return False

    def pruned(self, attributes: list[int]) -> list[int]:
        """A reduct among attributes that suffice."""
        return sorted(set(attributes) - set(deletions(attributes, partial(suffices, self.problem))))

    def random_reduct(self) -> list[int]:
        """A reduct among the fewest attributes that suffice when taken in a random order."""
        return self.pruned(self._random_part(list(self.element), partial(suffices, self.problem)))

    def _random_part(self, attributes: list[int], enough: Callable[[list[int]], bool]) -> list[int]:
        """The fewest of the attributes, taken in a random order, that are ``enough``."""
        mixed = self.random.permutation(attributes).tolist()
        return mixed[: bisect_left(range(len(mixed)), True, key=lambda n: enough(mixed[:n]))]

    def _affords(self, attributes: list[int]) -> bool:
        """Whether the pairs that agree on the attributes fit the budget, judging by a sample."""
        step = 1 + len(self.labels) // 2**15
        return int(self._partners(attributes, step)[1].sum()) * step**2 <= self.budget

    def _partners(self, attributes: list[int], step: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Each row's granule, and how many rows of that granule have a lower label."""
        words, labels = (np.ascontiguousarray(x[..., ::step]) for x in (self.words, self.labels))
        first = first_equal(words, self.problem.packed.masks(attributes))
        return first, count_partners(first, labels)

    def _learn(self, attributes: list[int], most: int, largest: int | None = None) -> None:
        """Add the ``most`` smallest entries of the rows that agree on the attributes."""
        first, partners = self._partners(attributes)
        if partners.sum() > 2 * self.budget:  # then a few for each row will do
            partners = np.minimum(partners, _PAIRS)
        order = order_by(first)
        rows = self.words.T.take(order, axis=0)
        pairs = rows, first[order], partners[order], self.low, self.high
        counts = np.zeros(len(self.element) + 1, np.int64)
        place_entries(*pairs, counts, rows[:0])
        wanted = counts if largest is None else counts[: largest + 1]
        sets = np.empty((min(most, wanted.sum()), len(self.words)), np.uint64)
        place_entries(*pairs, np.cumsum(counts) - counts, sets)
        self.family.add(sets)
