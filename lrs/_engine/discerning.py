"""Entries of the discernibility matrix: for a pair of rows, the attributes on which they differ.

An entry is a set in the form of ``hitting``. An attribute's element is the top bit of its field.
"""

import numpy as np
from numpy import uint64

from lrs._engine.bits import ones
from lrs._engine.compile import kernel


@kernel
def count_partners(first: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, how many rows of its granule have a lower label. The labels are sorted."""
    partners = np.empty(len(first), np.uint32)
    size, previous = np.zeros((2, len(first)), np.uint32)  # of each granule so far; its last row
    for row, granule in enumerate(first):
        if size[granule] and labels[previous[granule]] == labels[row]:
            partners[row] = partners[previous[granule]]
        else:
            partners[row] = size[granule]
        size[granule] += 1
        previous[granule] = row
    return partners


@kernel
def place_entries(
    rows: np.ndarray,
    first: np.ndarray,
    partners: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    place: np.ndarray,
    entries: np.ndarray,
) -> None:
    """Put each pair's entry at ``entries[place[its size]]``, if that exists, and move the place on.

    The rows are sorted by granule, and row i pairs with the first ``partners[i]`` of its own.
    ``high`` masks the top bit of each field, and ``low`` the others. With no ``entries`` this
    counts the sizes, so two passes find the smallest entries without storing the rest.
    """

    def differing(i: int, j: int, w: int) -> uint64:
        bits = rows[i, w] ^ rows[uint64(j), w]
        return ((bits & low[w]) + low[w] | bits) & high[w]  # a low bit carries into the top one

    start = 0
    for i in range(len(rows)):
        if first[i] != first[start]:
            start = i
        for j in range(start, start + partners[i]):
            size = 0
            for w in range(len(low)):
                size += ones(differing(i, j, w))
            at = place[uint64(size)]
            place[uint64(size)] = at + 1
            if at < len(entries):
                for w in range(len(low)):
                    entries[at, w] = differing(i, j, w)
