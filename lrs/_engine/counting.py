"""Counting rows by small numbers, and sorting them by such numbers in linear time."""

import numpy as np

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


def order_by(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of small non-negative integers, in linear time."""
    order = np.empty(len(keys), np.uint32)
    counts = np.bincount(keys)
    _scatter(keys.astype(np.uint32), np.cumsum(counts) - counts, order)
    return order


@kernel
def _scatter(keys: np.ndarray, place: np.ndarray, order: np.ndarray) -> None:
    for i in range(len(keys)):
        order[place[keys[i]]] = i
        place[keys[i]] += 1
