"""Counts per granule and class, kept up to date batch by batch: the inside of a LiveTable."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

Codes = list[np.ndarray]  # int32, for each attribute and then for the class


class LiveCounts:
    """Each granule's count per class, and their profile.

    A granule is named by the bytes of its codes. The profile says how many granules have each
    (class, count, size). Regions depend on nothing else, and it is far shorter than the table.
    """

    def __init__(self) -> None:
        self._granules: dict[bytes, dict[int, int]] = {}
        self._profile = Counter[tuple[int, int, int]]()

    def add(self, codes: Codes, weights: np.ndarray) -> None:
        """Count rows in, or out where their weights are negative."""
        granules, names = self._granules, _names(codes)
        touched = dict.fromkeys(names)
        for shape in self._shapes(touched):
            self._profile[shape] -= 1
            if self._profile[shape] == 0:
                del self._profile[shape]
        for name, label, weight in zip(names, codes[-1].tolist(), weights.tolist(), strict=True):
            counts = granules.setdefault(name, {})
            counts[label] = counts.get(label, 0) + weight
            if counts[label] == 0:
                del counts[label]
                if not counts:
                    del granules[name]
        self._profile.update(self._shapes(touched))

    def first_lacking(self, codes: Codes, weights: np.ndarray) -> int | None:
        """The position of the first row that is here less often than among the given ones."""
        wanted = Counter[tuple[bytes, int]]()
        for row, (name, label) in enumerate(zip(_names(codes), codes[-1].tolist(), strict=True)):
            wanted[name, label] += weights[row]
            if wanted[name, label] > self._granules.get(name, {}).get(label, 0):
                return row
        return None

    def profile(self, label: int) -> np.ndarray:
        """Each count and size among a class's granules, and how many granules have them."""
        found = [(*shape[1:], n) for shape, n in self._profile.items() if shape[0] == label]
        return np.array(found).T.copy()

    def contents(self, width: int) -> tuple[Codes, list[int]]:
        """Every distinct row that is here, once, and its count."""
        granules = self._granules.values()
        rows = np.frombuffer(b"".join(self._granules), np.int32).reshape(-1, width)
        rows = rows.repeat(list(map(len, granules)), axis=0)
        rows[:, -1] = [label for counts in granules for label in counts]
        return list(rows.T), [count for counts in granules for count in counts.values()]

    def _shapes(self, names: Iterable[bytes]) -> Iterator[tuple[int, int, int]]:
        for counts in filter(None, map(self._granules.get, names)):
            size = sum(counts.values())
            for label, count in counts.items():
                yield label, count, size


def _names(codes: Codes) -> list[bytes]:
    """The granule of each row. Its class is blanked, so that even with no attribute it has one."""
    rows = np.column_stack(codes)
    rows[:, -1] = 0
    return rows.view(f"V{4 * len(codes)}").ravel().tolist()
