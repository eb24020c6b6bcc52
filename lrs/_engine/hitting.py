"""Hitting sets of a family of sets that may grow while it is searched.

A set is a row of 64-bit words, and an element is the position of a bit.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy import uint64

from lrs._engine.bits import FULL, ONE, lowest, ones
from lrs._engine.compile import kernel

_STEPS = 2**22  # word operations between two returns to Python, where Ctrl-C is heard
_FOUND, _PAUSED, _DONE = range(3)
_ALL_HIT, _DEAD_END = -1, -2


class Family:
    """Sets over some elements, held both by set and by element."""

    def __init__(self, elements: Sequence[int], width: int) -> None:
        self.elements, self.sets = np.array(elements, np.intp), np.zeros((0, width), uint64)
        self.missed = np.zeros((64 * width, 0), uint64)  # for each element, the sets without it

    def __len__(self) -> int:
        return len(self.sets)

    def bits(self, elements: Sequence[int] | np.ndarray) -> np.ndarray:
        """The elements as a set."""
        present = np.zeros(len(self.missed), bool)
        present[np.asarray(elements, np.intp)] = True
        return np.packbits(present, bitorder="little").view("<u8")

    def add(self, sets: np.ndarray) -> None:
        """Add, in order, each set that contains no earlier one. The others demand nothing new."""
        count, grown = len(self), np.concatenate([self.sets, sets])
        missed = np.zeros((len(self.missed), (len(grown) + 63) // 64), uint64)
        missed[:, : self.missed.shape[1]] = self.missed
        done = count
        while done < len(grown):
            count, done = _add(grown, missed, self.elements, count, done)
        self.sets, self.missed = grown[:count], missed[:, : (count + 63) // 64].copy()

    def search(
        self, limit: int | None = None, forced: Sequence[int] = (), banned: Sequence[int] = ()
    ) -> Iterator[list[int] | None]:
        """Hitting sets, each once, and None every few milliseconds while there is none to give.

        With no ``limit`` these are the minimal ones. Otherwise none has more than ``limit``
        elements, and every such hitting set with all of ``forced`` and none of ``banned``
        contains one of them. If the caller adds a set that the last one misses, the search
        carries on from there.
        """
        deepest = len(self.elements) if limit is None else limit
        chosen = np.zeros(deepest + 1, np.intp)
        allowed, untried = np.zeros((2, deepest + 2, self.sets.shape[1]), uint64)
        root = depth = len(forced)
        chosen[:root], allowed[root] = forced, self.bits(self.elements) & ~self.bits(banned)
        state = _PAUSED
        while state != _DONE:
            path = chosen, allowed, untried, root, depth
            state, depth = _search(self.sets, self.missed, *path, state == _FOUND, limit is None)
            if state != _DONE:
                yield chosen[:depth].tolist() if state == _FOUND else None


@kernel
def _add(
    sets: np.ndarray, missed: np.ndarray, elements: np.ndarray, count: int, done: int
) -> tuple[int, int]:
    """Append to ``sets[:count]`` each of ``sets[done:]`` that contains none of them.

    One set contains another if that misses all that it misses, which is tested for 64 sets at a
    time. Gives ``count`` and ``done`` after a few milliseconds.
    """
    absent, steps = np.empty(len(elements), np.intp), 0
    while done < len(sets) and steps < _STEPS:
        length = 0
        for element in elements:  # absent[:length] becomes the elements that the set lacks
            absent[length] = element
            length += sets[done, element >> 6] >> uint64(element & 63) & ONE == 0
        contained, w = uint64(length == 0 and count > 0), 0
        while not contained and 64 * w < count:
            contained = FULL
            for i in range(length):
                contained &= missed[uint64(absent[i]), uint64(w)]
                if i % 16 == 15 and not contained:
                    break
            w += 1
        if not contained:
            for i in range(length):
                missed[absent[i], count >> 6] |= ONE << uint64(count & 63)
            for i in range(sets.shape[1]):
                sets[count, i] = sets[done, i]
            count += 1
        done += 1
        steps += len(elements) + w
    return count, done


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
