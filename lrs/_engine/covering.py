"""Covering rows of codes with rules that have no needless condition.

A rule is a row, its *seed*, and the columns in which other rows must equal it. It starts with as
many leading columns as fix the label. Each is then dropped, last first, unless that lets in a row
with another label. The rows are sorted first, so those that agree on the columns before the dropped
one form a range. The work is to find the rows of that range that meet the later conditions.

Bitmaps do that at two scales. The coarse ones say which *blocks* of 64 rows hold each value, and
the fine ones which rows of a block do.
"""

from collections.abc import Callable

import numpy as np
from numpy import uint64

from lrs._engine.bits import FULL, ONE, lowest
from lrs._engine.compile import kernel

# A column has at most so many bitmaps, or eight bytes a row at each scale. A code is in the bitmap
# of its remainder, so a row that the bitmaps let through must still be compared with the seed.
_FINE, _COARSE = 64, 64 * 64
_WORK = 2**29  # seeds × rows between two returns to Python, where Ctrl-C is heard


def cover(
    columns: list[np.ndarray], labels: np.ndarray, counts: np.ndarray, report: Callable[[str], None]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shorten into a rule each row that no earlier rule matches, the largest first.

    The ``columns`` hold codes from 1, and equal rows must have equal labels. ``counts`` has each
    row's size and support. Gives, for the rules in the order of their codes: their seeds; those
    codes as columns × rules, with 0 for no condition; and the summed counts of the rows they match.
    """
    length = len(labels)
    columns = columns or [np.ones(length, np.uint8)]  # gives the rule with no condition
    order = np.lexsort(columns[::-1])
    codes, labels, counts = np.take(columns, order, axis=1), labels[order], counts[order]

    index = *_bitmaps(codes, _FINE, 1), *_bitmaps(codes, _COARSE, 64)
    rules, sums, covered = np.zeros_like(codes), np.zeros_like(counts), np.zeros(length, bool)
    run = np.cumsum(np.diff(labels, prepend=0) != 0)  # constant for as long as the label is
    seeds, step = np.argsort(-counts[:, 0], kind="stable"), _WORK // length + 1
    for done in range(0, length, step):
        _shorten(seeds[done : done + step], codes, labels, run, index, counts, covered, rules, sums)
        report(f"{done:,} of {length:,} granules covered")
    seeds = np.flatnonzero(sums[:, 0])
    seeds = seeds[np.lexsort(rules[::-1, seeds])]
    return order[seeds], rules[:, seeds], sums[seeds]


@kernel
def _bitmaps(codes: np.ndarray, most: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Bitmaps with a bit for every so many ``rows``, and where each column's begin.

    A code has its column's bitmap number ``code % most``, where ``most`` is a power of two.
    """
    first = [0]
    for column in codes:
        first.append(first[-1] + min(column.max() + 1, most))
    bitmaps = np.zeros((first[-1], codes.shape[1] // rows // 64 + 1), uint64)
    for c, start in enumerate(first[:-1]):
        for row, code in enumerate(codes[c]):
            bit = row // rows
            bitmaps[start + (code & most - 1), bit // 64] |= ONE << uint64(bit % 64)
    return bitmaps, np.array(first)


@kernel
def _shorten(
    seeds: np.ndarray,
    codes: np.ndarray,
    labels: np.ndarray,
    run: np.ndarray,
    index: tuple[np.ndarray, ...],
    counts: np.ndarray,
    covered: np.ndarray,
    rules: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Make the rule of each seed that is not yet covered."""
    fine, first_fine, coarse, first_coarse = index
    # The rule in the making has conditions on columns[:kept], whose values have these bitmaps.
    # The rows from starts[c] up to stops[c] equal its seed before column c.
    columns, in_fine, in_coarse, starts, stops = np.zeros((5, len(codes) + 1), np.int64)
    matched, candidates = np.empty(len(run), np.int64), np.empty_like(coarse[0])
    stops[0] = len(run)

    def widen(seed: int, kept: int, start: int, stop: int, count: int) -> int:
        """Append to ``matched[:count]`` the rows of a range that meet the conditions.

        Gives the new count. It is 0, and stays so, once a row has another label than the seed.
        """
        if count == 0 or start == stop:
            return count
        # The blocks that hold all the values. One value at a time, so that the loop vectorizes.
        low, high = start // 64**2, (stop - 1) // 64**2 + 1
        candidates[low:high] = FULL
        candidates[low] <<= uint64(start // 64 % 64)
        for i in range(kept):
            number = uint64(in_coarse[i])
            for w in range(low, high):
                candidates[uint64(w)] &= coarse[number, uint64(w)]
        # And the rows in them that do.
        for w in range(low, high):
            blocks = candidates[w]
            while blocks:
                block, rows = 64 * w + lowest(blocks), FULL
                blocks &= blocks - ONE
                if 64 * block >= stop:
                    break
                for i in range(kept):
                    rows &= fine[uint64(in_fine[i]), uint64(block)]
                    if not rows:
                        break
                while rows:
                    row = 64 * block + lowest(rows)
                    rows &= rows - ONE
                    meets = start <= row < stop
                    for i in range(kept):
                        meets = meets and codes[columns[i], row] == codes[columns[i], seed]
                    if meets:
                        if labels[row] != labels[seed]:
                            return 0
                        matched[count] = row
                        count += 1
        return count

    for seed in seeds:
        if covered[seed]:
            continue
        # Take conditions until the rows that meet them have one label.
        depth = kept = 0
        while run[starts[depth]] != run[stops[depth] - 1]:
            among, code = codes[depth, starts[depth] : stops[depth]], codes[depth, seed]
            starts[depth + 1] = starts[depth] + np.searchsorted(among, code)
            stops[depth + 1] = starts[depth] + np.searchsorted(among, code, "right")
            depth += 1
        count = stops[depth] - starts[depth]
        for i in range(count):
            matched[i] = starts[depth] + i

        # Drop those that are needless. The last one is needed, or the depth would be less.
        for c in range(depth - 1, -1, -1):
            grown = widen(seed, kept, starts[c], starts[c + 1], count if kept else 0)
            grown = widen(seed, kept, stops[c + 1], stops[c], grown)
            if grown:
                count = grown
            else:
                rules[c, seed] = code = codes[c, seed]
                in_fine[kept] = first_fine[c] + code % _FINE
                in_coarse[kept] = first_coarse[c] + code % _COARSE
                columns[kept] = c
                kept += 1

        for row in matched[:count]:
            covered[row] = True
            for i in range(2):
                sums[seed, i] += counts[row, i]
