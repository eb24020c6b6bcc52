"""Covering sorted rows of codes with rules that have no needless condition.

A rule is a row, its *seed*, and the columns in which other rows must equal it. It starts with as
many leading columns as fix the label. Each is then dropped, last first, unless that lets in a row
with another label. The rows are sorted, so those that agree on the columns before the dropped one
form a range. The work is to find the rows of that range that meet the later conditions.

Bitmaps do that 64 rows at a time, and skip the blocks that lack a value. They tell only 32 values
apart, so a *wide* column, with more, also has *rings*: lists of the rows that agree on it. On a
million noisy rows with a thousand values a column, they make the whole call five times as fast.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import uint64

from lrs._engine.bits import FULL, ONE, lowest
from lrs._engine.compile import kernel
from lrs._engine.granules import first_equal

_VALUES = 32  # bitmaps for a column, at most: a row is in that of its code modulo this
_BLOCK = 16  # words of a bitmap
_BLOCK_ROWS = 64 * _BLOCK
_RINGED = 5  # wide columns with rings. Each subset of them costs a pass, and four bytes a row
_STEPS = 2**23  # rows and words looked at between two returns to Python, where Ctrl-C is heard


class _Index(NamedTuple):
    codes: np.ndarray  # columns × rows
    labels: np.ndarray
    bitmaps: np.ndarray  # for each value of each column, a bit for each row that has it
    blocks: np.ndarray  # and a bit for each block in which some row has it
    rings: np.ndarray  # for each subset of the wide columns, the next row that agrees on them
    widest: int  # the largest code


def cover(
    codes: np.ndarray, labels: np.ndarray, counts: np.ndarray, report: Callable[[str], None]
) -> tuple[np.ndarray, np.ndarray]:
    """Shorten into a rule each row that no earlier rule matches, the largest first.

    ``codes`` is columns × rows, from 1, with the rows sorted. Equal rows must have equal labels.
    ``counts`` has each row's size and support. Gives each seed's rule, as its codes with 0 for no
    condition, and the sums of the counts of the rows that it matches. Other rows have zeros.
    """
    width, length = codes.shape
    tops = codes.max(axis=1).astype(np.int64)
    first_bitmap = np.append(0, np.minimum(tops + 1, _VALUES).cumsum())
    blocks = length // _BLOCK_ROWS + 1
    bitmaps = np.zeros((first_bitmap[-1], blocks * _BLOCK), uint64)
    for column, (start, stop) in zip(codes, pairwise(first_bitmap), strict=True):
        values = np.arange(stop - start, dtype=np.uint8)[:, None]
        bitmaps[start:stop] = _as_words(column % _VALUES == values, blocks * _BLOCK)
    occupied = _as_words(bitmaps.reshape(-1, blocks, _BLOCK).max(axis=2) > 0, blocks // 64 + 1)

    wide, ring_bit = np.flatnonzero(tops >= _VALUES)[:_RINGED], np.zeros(width, np.int64)
    ring_bit[wide], keys = 2 ** np.arange(len(wide)), codes[wide].astype(uint64)
    rings = np.zeros((2 ** len(wide), length), np.uint32)
    for subset in range(1, len(rings)):
        _link(first_equal(keys, FULL * (subset & ring_bit[wide] > 0)), rings[subset])

    index = _Index(codes, labels, bitmaps, occupied, rings, tops.max(initial=0))
    run = np.cumsum(np.diff(labels, prepend=0) != 0)  # constant for as long as the label is
    rules, sums, covered = np.zeros_like(codes), np.zeros_like(counts), np.zeros(length, bool)
    seeds = np.argsort(-counts[:, 0], kind="stable")
    while len(seeds):
        done = _shorten(seeds, index, run, first_bitmap, ring_bit, counts, covered, rules, sums)
        seeds = seeds[done:]
        report(f"{length - len(seeds):,} of {length:,} granules covered")
    return rules, sums


def _as_words(truths: np.ndarray, width: int) -> np.ndarray:
    packed = np.packbits(truths, axis=1, bitorder="little")
    return np.pad(packed, [(0, 0), (0, 8 * width - packed.shape[1])]).view("<u8")


@kernel
def _link(first: np.ndarray, ring: np.ndarray) -> None:
    """Link the rows that have the same ``first`` row in a circle."""
    for row in range(len(first)):
        ring[row] = ring[first[row]]
        ring[first[row]] = row


@kernel
def _shorten(
    seeds: np.ndarray,
    index: _Index,
    run: np.ndarray,
    first_bitmap: np.ndarray,
    ring_bit: np.ndarray,
    counts: np.ndarray,
    covered: np.ndarray,
    rules: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Make the rules of the first few seeds, and say how many seeds are done.

    Column c has the bitmaps from ``first_bitmap[c]`` on, and the bit ``ring_bit[c]`` in a subset.
    """
    codes, steps = index.codes, 0
    # The rule in the making has conditions on ``columns``, whose bitmaps have these ``numbers``.
    # The rows from starts[c] up to stops[c] equal its seed before column c.
    columns, numbers, starts, stops = np.zeros((4, len(codes) + 1), np.int64)
    matched, words = np.empty(len(run), np.int64), np.empty(_BLOCK, uint64)
    stops[0] = len(run)
    for done, seed in enumerate(seeds):
        if steps > _STEPS:
            return done
        if covered[seed]:
            continue
        # Take conditions until the rows that meet them have one label.
        depth = subset = kept = np.int64(0)
        while run[starts[depth]] != run[stops[depth] - 1]:
            code = np.int64(codes[depth, seed])
            starts[depth + 1] = _bisect(codes[depth], code, starts[depth], seed)
            stops[depth + 1] = _bisect(codes[depth], code + 1, seed, stops[depth])
            subset += ring_bit[depth]
            depth += 1
        count = stops[depth] - starts[depth]
        for i in range(count):
            matched[i] = starts[depth] + i

        # Drop those that are needless.
        for c in range(depth - 1, -1, -1):
            steps += 16 + (stops[c] - starts[c]) // 64
            ranges = (starts[c], starts[c + 1]), (stops[c + 1], stops[c])
            rule = seed, columns, numbers, kept, subset - ring_bit[c]
            # The last condition is needed, or the depth would be less.
            grown = _widen(index, rule, ranges, words, matched, count) if kept else 0
            if grown:
                count, subset = grown, subset - ring_bit[c]
                continue
            rules[c, seed] = codes[c, seed]
            columns[kept], numbers[kept] = c, first_bitmap[c] + codes[c, seed] % _VALUES
            kept += 1

        for row in matched[:count]:
            covered[row] = True
            for i in range(2):
                sums[seed, i] += counts[row, i]
        steps += count
    return len(seeds)


@kernel
def _bisect(codes: np.ndarray, code: int, start: int, stop: int) -> int:
    """``bisect.bisect_left(codes, code, start, stop)``."""
    while start < stop:
        middle = (start + stop) // 2
        if codes[middle] < code:
            start = middle + 1
        else:
            stop = middle
    return start


@kernel
def _widen(
    index: _Index, rule: Any, ranges: Any, words: np.ndarray, matched: np.ndarray, count: int
) -> int:
    """Append to ``matched[:count]`` the rows of two ranges that meet a rule's ``kept`` conditions.

    Gives the new count, or 0 as soon as one of them has another label than the seed. All such
    rows agree with the seed on the ``subset`` of wide columns.
    """
    codes, labels, bitmaps, blocks, rings, widest = index
    seed, columns, numbers, kept, subset = rule
    before, after = ranges
    if subset:
        row, grown = seed, count
        for _ in range(min(widest, (after[1] - before[0]) // 64)):  # or else bitmaps are quicker
            row = np.int64(rings[subset, row])
            if row == seed:
                return grown
            gained = before[0] <= row < before[1] or after[0] <= row < after[1]
            if gained and _equal(codes, row, seed, columns, kept):
                if labels[row] != labels[seed]:
                    return 0
                matched[grown] = row
                grown += 1

    for start, stop in ranges:
        while start < stop:
            block = start // _BLOCK_ROWS
            present = FULL << uint64(block % 64)  # which of 64 blocks have all the values
            for i in range(kept):
                present &= blocks[numbers[i], block // 64]
            while present:
                offset = (block - block % 64 + lowest(present)) * _BLOCK_ROWS
                present &= present - ONE
                if offset >= stop:
                    break
                low, high = max(start, offset) // 64, (min(stop, offset + _BLOCK_ROWS) + 63) // 64
                if not _intersect(bitmaps, numbers, kept, low, high, words):
                    continue
                for w in range(low, high):
                    while words[w - low]:
                        row = 64 * w + lowest(words[w - low])
                        words[w - low] &= words[w - low] - ONE
                        exact = widest < _VALUES or _equal(codes, row, seed, columns, kept)
                        if exact and start <= row < stop:
                            if labels[row] != labels[seed]:
                                return 0
                            matched[count] = row
                            count += 1
            start = (block // 64 + 1) * 64 * _BLOCK_ROWS
    return count


@kernel
def _intersect(
    bitmaps: np.ndarray, numbers: np.ndarray, kept: int, low: int, high: int, words: np.ndarray
) -> bool:
    """``words = np.bitwise_and.reduce(bitmaps[numbers[:kept], low:high])``; False if all are 0."""
    for w in range(high - low):
        words[w] = FULL
    for i in range(kept):
        left, number = uint64(0), numbers[i]
        for w in range(high - low):
            words[w] &= bitmaps[number, uint64(low + w)]
            left |= words[w]
        if not left:
            return False
    return True


@kernel
def _equal(codes: np.ndarray, row: int, seed: int, columns: np.ndarray, kept: int) -> bool:
    """Whether a row equals the seed in ``columns[:kept]``."""
    for i in range(kept):  # noqa: SIM110, as numba cannot compile all()
        if codes[columns[i], row] != codes[columns[i], seed]:
            return False
    return True
