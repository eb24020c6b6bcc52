"""Counting rows by small numbers, and sorting them by such numbers in linear time."""

import numpy as np
from numpy import int64, uint64

from lrs._engine.compile import kernel


def tally(group: np.ndarray, length: int, weights: np.ndarray | None = None) -> np.ndarray:
    """The weight of each of ``length`` groups."""
    # Floats are exact here, since a table's weights sum to less than 2⁵³.
    return np.bincount(group, weights, length).astype(np.int64, copy=False)


def class_table(
    granule: np.ndarray, classes: np.ndarray, weights: np.ndarray | None, length: int, width: int
) -> np.ndarray:
    """The weight of each of ``width`` classes in each of ``length`` granules."""
    counts = np.zeros((length, width), np.uint32 if weights is None else np.int64)
    _count(granule, classes, weights, counts)
    return counts


@kernel
def _count(
    granule: np.ndarray, classes: np.ndarray, weights: np.ndarray | None, counts: np.ndarray
) -> None:
    """``np.add.at(counts, (granule, classes), weights)``."""
    for row in range(len(granule)):
        counts[granule[row], np.uint32(classes[row])] += 1 if weights is None else weights[row]


@kernel
def purity(granule: np.ndarray, classes: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of ``length`` granules, one of its classes, and whether it has several."""
    last, mixed = np.full(length, -1, np.int32), np.zeros(length, np.bool_)
    for row, g in enumerate(granule):
        mixed[g] |= (last[g] >= 0) & (last[g] != classes[row])
        last[g] = classes[row]
    return last, mixed


@kernel
def majorities(
    granule: np.ndarray, weights: np.ndarray, order: np.ndarray, ends: np.ndarray
) -> int:
    """A summary's ``largest.sum()``, given the ``order`` of the rows by label and where each ends.

    A search under a tolerance asks for it once per attribute, and takes twice as long with
    summaries.
    """
    count = np.zeros(granule.max() + 1, np.int64)
    largest, start = np.zeros_like(count), 0
    for end in ends:
        for row in order[start:end]:
            g = granule[row]
            count[g] += weights[row]
            largest[g] = max(largest[g], count[g])
        for row in order[start:end]:
            count[granule[row]] = 0
        start = end
    return largest.sum()


@kernel
def counting_sort(
    keys: np.ndarray, shift: int, top: int, values: int
) -> tuple[np.ndarray, np.ndarray]:
    """A stable argsort by ``keys >> shift & top``, and where each of its ``values`` ends.

    Count each value, sum the counts into the places where they begin, and deal out the rows.
    """
    order, places = np.empty(len(keys), np.uint32), np.zeros(values + 1, np.uint32)
    for key in keys:
        places[uint64((int64(key) >> shift & top) + 1)] += 1
    for code in range(1, len(places)):
        places[code] += places[code - 1]
    for row, key in enumerate(keys):
        value = uint64(int64(key) >> shift & top)
        place = places[value]
        order[place], places[value] = row, place + 1
    return order, places[:-1]
