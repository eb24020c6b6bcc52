"""Hitting sets of a family of sets that may grow while it is searched.

A set is a row of 64-bit words, and an element is the position of a bit.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy import uint64

from lrs._engine.bits import FULL, ONE, lowest, ones
from lrs._engine.compile import kernel

# Elements in rising order; or None after a few milliseconds with nothing to give, so that the
# caller can look at the clock, or let another search have a turn.
Search = Iterator[list[int] | None]

_STEPS = 2**22  # word operations between two returns to Python, where Ctrl-C is heard
_FOUND, _PAUSED, _DONE = range(3)
_ALL_HIT, _DEAD_END = -1, -2


class Family:
    """Sets of the elements from 0 up to ``size``, held both by set and by element."""

    def __init__(self, size: int) -> None:
        self.sets = _as_words(np.zeros((0, size), bool))
        self.missed = np.zeros((size, 0), uint64)  # for each element, the sets without it

    def __len__(self) -> int:
        return len(self.sets)

    def add(self, members: np.ndarray) -> None:
        """Add each row of truths that contains no earlier set. The others demand nothing new."""
        missed = np.pad(self.missed, [(0, 0), (0, len(members) // 64 + 1)])
        added = _add(members, missed, len(self))
        self.sets = np.vstack([self.sets, _as_words(members[added])])
        self.missed = missed[:, : (len(self) + 63) // 64].copy()

    def search(self, limit: int | None = None, prefix: Sequence[int] = ()) -> Search:
        """Hitting sets, each once.

        With no ``limit`` these are the minimal ones. Otherwise none has more than ``limit``
        elements, and every such hitting set whose lowest elements are the ``prefix`` contains one
        of them. If the caller adds a set that the last one misses, the search carries on from
        there.
        """
        size = len(self.missed)
        chosen = np.zeros(1 + (size if limit is None else limit), np.intp)
        allowed, untried = np.zeros((2, len(chosen) + 1, self.sets.shape[1]), uint64)
        root = depth = len(prefix)
        chosen[:root] = prefix
        allowed[root] = _as_words(np.arange(size)[None] > max(prefix, default=-1))
        state = _PAUSED
        while state != _DONE:
            path = chosen, allowed, untried, root, depth
            state, depth = _search(self.sets, self.missed, *path, state == _FOUND, limit is None)
            yield sorted(chosen[:depth].tolist()) if state == _FOUND else None


def _as_words(truths: np.ndarray) -> np.ndarray:
    padded = np.pad(truths, [(0, 0), (0, 64 - truths.shape[1] % 64)])
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


@kernel
def _add(members: np.ndarray, missed: np.ndarray, count: int) -> np.ndarray:
    """Enter each row that contains none of the ``count`` sets so far, and say which those are.

    A row contains a set if that misses all that it misses, which is tested for 64 sets at a time.
    """
    added = np.zeros(len(members), np.bool_)
    for row, member in enumerate(members):
        absent = np.flatnonzero(~member)
        for w in range((count + 63) // 64):
            contained = FULL
            for element in absent:
                contained &= missed[element, w]
                if not contained:
                    break
            if contained:
                break
        else:
            for element in absent:
                missed[element, count // 64] |= ONE << uint64(count % 64)
            added[row] = True
            count += 1
    return added


@kernel
def _search(
    sets: np.ndarray,
    missed: np.ndarray,
    chosen: np.ndarray,
    allowed: np.ndarray,
    untried: np.ndarray,
    root: int,
    depth: int,
    reported: bool,
    minimal: bool,
) -> tuple[int, int]:
    """Go on with a depth-first search from the node ``chosen[:depth]``, to the next hitting set.

    A node branches on the unhit set with the fewest ``allowed`` elements, and an element once
    tried is not allowed in later branches. Row d of each array belongs to depth d. If the node
    was ``reported`` last time, it is not reported again.
    """
    width, blocks, limit = sets.shape[1], missed.shape[1], len(chosen) - 1
    # A bit for each set: whether no chosen element hits it, and whether exactly one does.
    unhit, once = np.empty((2, limit + 1, blocks), uint64)
    for w in range(blocks):
        unhit[0, w], once[0, w] = FULL >> uint64(max(0, 64 * w + 64 - len(sets))), 0

    def apply_choice(d: int) -> None:
        element = uint64(chosen[d])
        for w in range(blocks):
            unhit[d + 1, w] = unhit[d, w] & missed[element, w]
        if minimal:
            for w in range(blocks):
                once[d + 1, w] = once[d, w] & missed[element, w] | unhit[d, w] & ~missed[element, w]

    def is_minimal(depth: int) -> bool:
        """Whether each chosen element is the only one in some set (Murakami and Uno, 2014)."""
        for d in range(depth):
            w = 0
            while w < blocks and once[depth, w] & ~missed[chosen[d], w] == 0:
                w += 1
            if w == blocks:
                return False
        return True

    def smallest_unhit(depth: int) -> tuple[int, int]:
        """The set to branch on, or _ALL_HIT or _DEAD_END; and how many sets were looked at.

        Disjoint sets need an element each, and a last element must lie in all that are unhit.
        """
        room, fewest, smallest, disjoint, seen = limit - depth, 2**62, _ALL_HIT, 0, 0
        for i in range(width):  # the next row is free, and holds the union of the disjoint sets
            untried[depth, i], untried[depth + 1, i] = allowed[depth, i], 0
        for w in range(blocks):
            left = unhit[depth, w]
            while left:
                s, size, shared = 64 * w + lowest(left), 0, uint64(0)
                left &= left - ONE
                seen += 1
                for i in range(width):
                    options = sets[uint64(s), i] & untried[depth, i]
                    size += ones(options)
                    shared |= options & untried[depth + 1, i]
                    if room == 1:
                        untried[depth, i] = options
                if size < fewest:
                    fewest, smallest = size, s
                if room != 1 and not shared:
                    disjoint += 1
                    for i in range(width):
                        untried[depth + 1, i] |= sets[s, i] & allowed[depth, i]
                if size == 0 or disjoint > room:
                    return _DEAD_END, seen
        return smallest, seen

    steps = applied = 0
    while steps < _STEPS:
        for d in range(applied, depth):
            apply_choice(d)
        smallest, seen = _DEAD_END, 0
        if not minimal or is_minimal(depth):
            smallest, seen = smallest_unhit(depth)
        if smallest == _ALL_HIT and not reported:
            return _FOUND, depth
        reported = False
        steps += blocks + depth + width * (seen + 1)
        for i in range(width):
            untried[depth, i] &= sets[smallest, i] if smallest >= 0 else uint64(0)

        # Back up to the deepest node with an element left to try, and choose that element.
        i = 0
        while untried[depth, i] == 0:
            i += 1
            if i == width:
                if depth == root:
                    return _DONE, depth
                depth, i = depth - 1, 0
        bit = lowest(untried[depth, i])
        untried[depth, i] ^= ONE << uint64(bit)
        allowed[depth, i] ^= ONE << uint64(bit)
        chosen[depth] = 64 * i + bit
        for i in range(width):
            allowed[depth + 1, i] = allowed[depth, i]
        applied, depth = depth, depth + 1
    return _PAUSED, depth
