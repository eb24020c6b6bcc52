"""Hitting sets of a family of sets that may grow while it is searched.

A set is a row of 64-bit words, and an element is the position of a bit.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic
from numpy import uint64

from lrs._engine.compile import kernel

_STEPS = 2**22  # word operations between two returns to Python, where Ctrl-C is heard
_FOUND, _PAUSED, _DONE = range(3)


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
        absent, done = np.empty_like(self.elements), count
        while done < len(grown):
            count, done = _add(grown, missed, self.elements, absent, count, done)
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
        state, known = _PAUSED, -1
        while state != _DONE:
            if known != len(self):
                known = len(self)
                unhit, once = np.empty((2, deepest + 1, (known + 63) // 64), uint64)
            stack = chosen, allowed, untried, unhit, once
            given, minimal = state == _FOUND, limit is None
            state, depth = _search(self.sets, self.missed, *stack, root, depth, given, minimal)
            if state != _DONE:
                yield chosen[:depth].tolist() if state == _FOUND else None


@intrinsic
def ones(_context: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@kernel
def _lowest(word: uint64) -> int:
    return ones(~word & (word - uint64(1)))


@kernel
def _add(
    sets: np.ndarray,
    missed: np.ndarray,
    elements: np.ndarray,
    absent: np.ndarray,
    count: int,
    done: int,
) -> tuple[int, int]:
    steps = 0
    while done < len(sets) and steps < _STEPS:
        length = 0
        for element in elements:
            absent[length] = element
            length += sets[done, element >> 6] >> uint64(element & 63) & uint64(1) == 0
        inside, w = uint64(length == 0 and count > 0), 0  # the known sets within this one
        while inside == 0 and 64 * w < count:
            inside = ~uint64(0)
            for i in range(length):
                inside &= missed[uint64(absent[i]), uint64(w)]
                if i & 15 == 15 and inside == 0:
                    break
            w += 1
        if inside == 0:
            for i in range(length):
                missed[absent[i], count >> 6] |= uint64(1) << uint64(count & 63)
            for i in range(sets.shape[1]):
                sets[count, i] = sets[done, i]
            count += 1
        done, steps = done + 1, steps + len(elements) + w
    return count, done


@kernel
def _search(
    sets: np.ndarray,
    missed: np.ndarray,
    chosen: np.ndarray,
    allowed: np.ndarray,
    untried: np.ndarray,
    unhit: np.ndarray,
    once: np.ndarray,
    root: int,
    depth: int,
    given: bool,
    minimal: bool,
) -> tuple[int, int]:
    """Go on with a depth-first search from the node ``chosen[:depth]``.

    A node branches on the unhit set with the fewest allowed elements, and an element once tried
    is not allowed in later branches. Minimality is kept as by Murakami and Uno (2014): every
    chosen element must be the only one in some set. Row d of each array belongs to depth d.
    """
    width, blocks, limit, steps = sets.shape[1], unhit.shape[1], len(chosen) - 1, 0
    for w in range(blocks):
        unhit[0, w], once[0, w] = ~uint64(0) >> uint64(max(0, 64 * w + 64 - len(sets))), 0
    fresh = 0  # the rows down to this one are up to date
    while steps < _STEPS:
        for d in range(fresh, depth):
            element = uint64(chosen[d])
            for w in range(blocks):
                unhit[d + 1, w] = unhit[d, w] & missed[element, w]
            for w in range(blocks if minimal else 0):
                once[d + 1, w] = once[d, w] & missed[element, w] | unhit[d, w] & ~missed[element, w]
        alive, steps = True, steps + blocks + depth + width
        for d in range(depth if minimal else 0):
            w = 0
            while w < blocks and once[depth, w] & ~missed[chosen[d], w] == 0:
                w += 1
            if w == blocks:
                alive = False
                break

        # Disjoint sets need an element each, and a last element must lie in all that are unhit.
        room, fewest, smallest, disjoint, w = limit - depth, 2**62, -1, 0, 0
        for i in range(width):
            untried[depth, i], untried[depth + 1, i] = allowed[depth, i], 0
        while alive and w < blocks:
            left = unhit[depth, w]
            while alive and left:
                s, size, shared = 64 * w + _lowest(left), 0, uint64(0)
                left, steps = left & (left - uint64(1)), steps + width
                for i in range(width):
                    options = sets[uint64(s), i] & untried[depth, i]
                    size, shared = size + ones(options), shared | options & untried[depth + 1, i]
                    if room == 1:
                        untried[depth, i] = options
                if size < fewest:
                    fewest, smallest = size, s
                if room != 1 and shared == 0:
                    disjoint += 1
                    for i in range(width):
                        untried[depth + 1, i] |= sets[s, i] & allowed[depth, i]
                alive = size > 0 and disjoint <= room
            w += 1
        if alive and smallest < 0 and not given:
            return _FOUND, depth
        for i in range(width):
            untried[depth, i] &= sets[smallest, i] if alive and smallest >= 0 else uint64(0)

        given, i = False, 0
        while untried[depth, i] == 0:
            i += 1
            if i == width:
                if depth == root:
                    return _DONE, depth
                depth, i = depth - 1, 0
        bit = _lowest(untried[depth, i])
        untried[depth, i] ^= uint64(1) << uint64(bit)
        allowed[depth, i] ^= uint64(1) << uint64(bit)
        chosen[depth] = 64 * i + bit
        for i in range(width):
            allowed[depth + 1, i] = allowed[depth, i]
        fresh, depth = depth, depth + 1
    return _PAUSED, depth
