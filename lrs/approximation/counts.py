"""Counts per granule and class, kept up to date batch by batch: the inside of a LiveTable."""

from collections.abc import Hashable, Iterable, Iterator

import numpy as np


def change(counts: dict, key: Hashable, amount: int) -> None:
    """Add to a count. One that comes to 0 leaves, so that memory follows what is there now."""
    counts[key] = total = counts.get(key, 0) + amount
    if total == 0:
        del counts[key]


class LiveCounts:
    """Each granule's count per class, and their profile.

    A granule is named by its values. The profile says how many granules have each (class, count,
    size). Regions depend on nothing else, and it is far shorter than the table.
    """

    def __init__(self) -> None:
        self.granules: dict[tuple, dict[Hashable, int]] = {}
        self._profile: dict[tuple, int] = {}

    def add(self, granules: list[tuple], labels: list, weights: list[int]) -> None:
        """Count rows in, or out where their weights are negative."""
        touched = {granule: self.granules.setdefault(granule, {}) for granule in granules}
        for shape in _shapes(touched.values()):
            change(self._profile, shape, -1)
        for granule, label, weight in zip(granules, labels, weights, strict=True):
            change(touched[granule], label, weight)
        for shape in _shapes(touched.values()):
            change(self._profile, shape, 1)
        for granule, counts in touched.items():
            if not counts:
                del self.granules[granule]

    def profile(self, label: Hashable) -> np.ndarray:
        """Each count and size among a class's granules, and how many granules have them."""
        found = [(*shape[1:], n) for shape, n in self._profile.items() if shape[0] == label]
        return np.array(found).T.copy()


def _shapes(granules: Iterable[dict]) -> Iterator[tuple]:
    for counts in granules:
        size = sum(counts.values())
        for label, count in counts.items():
            yield label, count, size
