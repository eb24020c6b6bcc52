"""The granule × class table: how many rows of each class each granule holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrs._engine.counting import class_table, tally
from lrs.table.decision_table import DecisionTable, Names


@dataclass(frozen=True, eq=False)
class Summary:
    """The cells that are not zero, sorted by granule and then by class.

    Cell i says that granule ``granule[i]`` holds ``count[i]`` rows of class ``label[i]``. Memory
    follows the rows, however many classes there are. A granule may be empty: its size is then 0,
    and it is neither pure nor tied.

    >>> summary = Summary.of(np.array([0, 0, 0, 1, 1, 2]), np.array([1, 0, 1, 0, 1, 1]))
    >>> summary.sizes.tolist(), summary.largest.tolist()
    ([3, 2, 1], [2, 1, 1])
    >>> summary.tied.tolist(), summary.pure.tolist()
    ([False, True, False], [False, False, True])
    """

    granule: np.ndarray
    label: np.ndarray
    count: np.ndarray
    length: int  # how many granules there are

    @classmethod
    def of(
        cls, granule: np.ndarray, classes: np.ndarray, weights: np.ndarray | None = None
    ) -> "Summary":
        """Count rows, given the granule and the class of each, both numbered from 0.

        Weights are whole numbers, and rows of weight 0 are left out.
        """
        length, width = int(granule.max()) + 1, int(classes.max()) + 1
        if length * width <= 4 * len(granule):  # the whole table is no larger than the rows
            cells = np.arange(length * width)
            counts = class_table(granule, classes, weights, length, width).ravel()
        else:
            cells, cell = np.unique(granule * np.int64(width) + classes, return_inverse=True)
            counts = tally(cell, len(cells), weights)
        filled = np.flatnonzero(counts > 0)
        cells, counts = cells[filled], counts[filled].astype(np.int64)
        granule = cells // width
        return cls(granule, cells - granule * width, counts, length)

    @cached_property
    def starts(self) -> np.ndarray:
        """Granule g has the cells from ``starts[g]`` up to ``starts[g + 1]``."""
        return np.append(0, tally(self.granule, self.length).cumsum())

    @cached_property
    def sizes(self) -> np.ndarray:
        """The rows of each granule."""
        return tally(self.granule, self.length, self.count)

    @cached_property
    def largest(self) -> np.ndarray:
        """The rows of each granule's most frequent class."""
        largest = np.zeros(self.length, np.int64)
        np.maximum.at(largest, self.granule, self.count)
        return largest

    @cached_property
    def leading(self) -> np.ndarray:
        """For each cell, whether its class is a most frequent one in its granule."""
        return self.count == self.largest[self.granule]

    @property
    def tied(self) -> np.ndarray:
        """Whether each granule has several most frequent classes."""
        return tally(self.granule[self.leading], self.length) > 1

    @property
    def pure(self) -> np.ndarray:
        """Whether each granule holds exactly one class."""
        return np.diff(self.starts) == 1


def summarize(table: DecisionTable, attributes: Names = None) -> tuple[np.ndarray, Summary]:
    """Each row's granule under the attributes, and the summary of the rows with a decision."""
    granule, _ = table.packed.granules(table.positions(attributes))
    return granule, Summary.of(granule, table.labels.clip(0), table.counts * (table.labels >= 0))
