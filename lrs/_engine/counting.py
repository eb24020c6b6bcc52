"""Counting rows by small numbers, and sorting them by such numbers in linear time."""

import numpy as np
from numpy import int64, uint64

from lrs._engine.compile import kernel

_COUNTER = np.dtype([("current", int64), ("largest", int64)], align=True)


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


def purity(granule: np.ndarray, classes: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of ``length`` granules, one of its classes, and whether it has several."""
    example, mixed = np.full(length, -1, np.int32), np.zeros(length, bool)
    _compare(granule, classes, example, mixed)
    return example, mixed


@kernel
def _compare(granule: np.ndarray, classes: np.ndarray, last: np.ndarray, mixed: np.ndarray) -> None:
    """Mark the granules in which a row's class differs from that of the last one before it."""
    for row in range(len(granule)):
        g = granule[row]
        mixed[g] |= (last[g] >= 0) & (last[g] != classes[row])
        last[g] = classes[row]


@kernel
def outvoted(
    granule: np.ndarray, labels: np.ndarray, weights: np.ndarray, order: np.ndarray
) -> int:
    """The weight of the rows outside their granule's most frequent label.

    This is a summary's ``(sizes - largest).sum()``. A search under a tolerance asks for it once per
    attribute, and would take up to 40% longer with summaries. The rows come in the ``order`` of
    their labels. A granule's count of the label in hand is stored on top of the weight of all
    earlier labels, so it needs no clearing.
    """
    counters = np.zeros(granule.max() + 1, _COUNTER)
    total = earlier = majorities = label = 0
    for row in order:
        if labels[row] != label:
            label, earlier = labels[row], total
        counter, total = counters[granule[row]], total + weights[row]
        counter.current = max(counter.current, earlier) + weights[row]
        gain = max(counter.current - earlier - counter.largest, 0)
        counter.largest, majorities = counter.largest + gain, majorities + gain
    return total - majorities


def order_by(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of small non-negative integers, in linear time."""
    return counting_sort(keys.astype(np.uint32), 0, -1, int(keys.max(initial=0)) + 1)[0]


def counting_sort(
    keys: np.ndarray, shift: int, top: int, values: int
) -> tuple[np.ndarray, np.ndarray]:
    """A stable argsort by ``keys >> shift & top``, and where each of its ``values`` ends."""
    order, places = np.empty(len(keys), np.uint32), np.zeros(values + 1, np.uint32)
    _sort(keys, shift, top, places, order)
    return order, places[:-1]


@kernel
def _sort(keys: np.ndarray, shift: int, top: int, places: np.ndarray, order: np.ndarray) -> None:
    """Count each value, sum the counts into the places where they begin, and deal out the rows."""
    for row in range(len(keys)):
        places[uint64((int64(keys[row]) >> shift & top) + 1)] += 1
    for code in range(1, len(places)):
        places[code] += places[code - 1]
    for row in range(len(keys)):
        value = uint64(int64(keys[row]) >> shift & top)
        place = places[value]
        order[place], places[value] = row, place + 1
