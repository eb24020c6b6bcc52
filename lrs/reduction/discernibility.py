"""The sets of attributes that separate differently labelled rows, learnt as they are needed.

Attributes suffice exactly when they hit every such set. There is one for each pair of rows, far
too many to list, so only pairs that refute some candidate, or nearly do, are looked at.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy import uint32, uint64

from lrs._engine.compile import kernel
from lrs._engine.counting import order_by
from lrs._engine.granules import first_equal
from lrs._engine.hitting import Family, ones
from lrs.reduction.greedy import deletions, suffices
from lrs.reduction.kinds import Relabelled

Spells = Iterator[list[int] | None]  # attributes in column order, or None after fruitless work

_ALL = 2**16  # a table whose separating sets fit so many words has them all listed at once
_PAIRS = 32  # for each row, the pairs that one refutation may look at
_SHARE = 16  # and the rows for each set that it may keep
_FEW = 256  # sets that it may keep however short the table
_FULL = 2**21  # words, beyond which the family takes only the sets that it cannot do without


class Separation:
    """A growing family of separating sets. An attribute's element is the top bit of its field."""

    def __init__(self, problem: Relabelled) -> None:
        self.problem, packed, order = problem, problem.packed, problem.by_label
        fields = zip(
            problem.attributes, packed.fields[problem.attributes, :3].tolist(), strict=True
        )
        tops = {a: 64 * w + shift + top.bit_length() - 1 for a, (w, shift, top) in fields if top}
        self.element, self.attribute = tops, {element: a for a, element in tops.items()}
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
    ) -> Spells:
        """``Family.search``, in attributes. Each candidate is to be put to ``confirms``."""
        elements = ([self.element[a] for a in some] for some in (forced, banned))
        for found in self.family.search(limit, *elements):
            yield found and [self.attribute[element] for element in sorted(found)]

    def confirms(self, attributes: list[int]) -> bool:
        """Whether a candidate suffices. If not, the family gains a set that it misses."""
        if self.complete or suffices(self.problem, attributes):
            return True
        known = len(self.family)
        if self.family.sets.size < _FULL:
            # The pairs that agree on only a part of the candidate refute many others too. The
            # search's next candidates are much alike, so a random part brings more that is new.
            mixed = self.random.permutation(attributes).tolist()
            length = bisect_left(range(len(mixed)), True, key=lambda n: self._affords(mixed[:n]))
            most = max(len(self.labels) // _SHARE // len(self.words), _FEW)
            self._learn(mixed[:length], most, len(self.element) - len(mixed))
        hit = (self.family.sets[known:] & self.problem.packed.masks(attributes)).any(axis=1)
        if hit.all():  # the candidate's own pairs were not among the smallest
            self._learn(attributes, _FEW if self.family.sets.size < _FULL else 1)
        return False

    def pruned(self, attributes: list[int]) -> list[int]:
        """A reduct among attributes that suffice."""
        return sorted(set(attributes) - set(deletions(attributes, partial(suffices, self.problem))))

    def random_reduct(self) -> list[int]:
        """A reduct among the fewest attributes that suffice when taken in a random order."""
        mixed = self.random.permutation(list(self.element)).tolist()
        length = bisect_left(
            range(len(mixed)), True, key=lambda n: suffices(self.problem, mixed[:n])
        )
        return self.pruned(mixed[:length])

    def _affords(self, attributes: list[int]) -> bool:
        """Whether the pairs that agree on the attributes fit the budget, judging by a sample."""
        step = 1 + len(self.labels) // 2**15
        return int(self._partners(attributes, step)[1].sum()) * step**2 <= self.budget

    def _partners(self, attributes: list[int], step: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Each row's granule, and how many rows of that granule have a lower label."""
        words, labels = (np.ascontiguousarray(x[..., ::step]) for x in (self.words, self.labels))
        first = first_equal(words, self.problem.packed.masks(attributes))
        partners = np.empty_like(first)
        _count_lower(first, labels, np.zeros((len(first), 3), uint32), partners)
        return first, partners

    def _learn(self, attributes: list[int], most: int, largest: int | None = None) -> None:
        """Add the smallest sets that separate rows which agree on the attributes."""
        first, partners = self._partners(attributes)
        if partners.sum() > 2 * self.budget:  # then a few for each row will do
            partners = np.minimum(partners, _PAIRS)
        order = order_by(first)
        rows = self.words.T.take(order, axis=0)
        pairs = rows, first[order], partners[order], self.low, self.high
        counts = np.zeros(len(self.element) + 1, np.int64)
        _separate(*pairs, counts, rows[:0])
        wanted = counts if largest is None else counts[: largest + 1]
        sets = np.empty((min(most, wanted.sum()), len(self.words)), uint64)
        _separate(*pairs, np.cumsum(counts) - counts, sets)
        self.family.add(sets)


@kernel
def _count_lower(
    first: np.ndarray, labels: np.ndarray, granules: np.ndarray, partners: np.ndarray
) -> None:
    for i in range(len(first)):  # the rows come sorted by label
        g = first[i]
        size, label, lower = granules[g, 0], granules[g, 1], granules[g, 2]
        partners[i] = lower if label == labels[i] else size
        granules[g, 0], granules[g, 1], granules[g, 2] = size + 1, labels[i], partners[i]


@kernel
def _separate(
    rows: np.ndarray,
    first: np.ndarray,
    partners: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    place: np.ndarray,
    sets: np.ndarray,
) -> None:
    """One pass of a counting sort of the pairs' separating sets by size, while there is room."""
    start = 0
    for i in range(len(rows)):
        start = start if first[i] == first[start] else i
        for j in range(start, start + partners[i]):
            size = 0
            for w in range(len(low)):
                x = rows[i, w] ^ rows[uint64(j), w]
                size += ones(((x & low[w]) + low[w] | x) & high[w])  # a difference carries upwards
            at = place[uint64(size)]
            place[uint64(size)] = at + 1
            for w in range(len(low) if at < len(sets) else 0):
                x = rows[i, w] ^ rows[j, w]
                sets[at, w] = ((x & low[w]) + low[w] | x) & high[w]
