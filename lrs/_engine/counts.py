"""Counts per granule and class, kept up to date batch by batch: the inside of a LiveTable."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrs._engine.counting import tally
from lrs._engine.granules import Registry, number_columns
from lrs._engine.packing import Packed, pack
from lrs.table.encoding import MOST_FRACTIONAL_VALUES, Column, read_only

_FOLLOWED = 8  # so many classes are followed from the start, and others from their first query


class Batch(NamedTuple):
    """For each column, the decision last: codes (-1 for missing) and the values they stand for."""

    columns: list[tuple[np.ndarray, list[Hashable]]]
    weights: np.ndarray


class Counts:
    """Each granule's size, each cell's count (a cell is one class in one granule), and a profile.

    The profile says how many granules have each (class, count, size). Regions depend on nothing
    else, and it is far shorter than the table. Values keep their codes from batch to batch, with
    0 for missing. An instance starts empty, with room for the values of ``batches`` and more.
    """

    def __init__(self, batches: Sequence[Batch], categorical: Sequence[bool]) -> None:
        self.values: list[dict[Hashable, int]] = [{} for _ in categorical]
        self._categorical, self._fractional, self._bits = categorical, set[int](), []
        for batch in batches:
            self._learn(batch)
        self._bits = [max(8, (4 * len(values)).bit_length()) for values in self.values]
        self._layout = self._pack([np.empty(0, np.int32)] * len(self.values))
        self._granules, self._cells = Registry(len(self._layout.words)), Registry(1)
        self._size, self._count, self.per_class = (np.zeros(1, np.int64) for _ in range(3))
        self._live, self._followed = 0, list(range(1, min(len(self.values[-1]), _FOLLOWED) + 1))
        self._profile, self._alike = np.empty((3, 0), np.uint64), np.empty(0, np.int64)

    @property
    def measured(self) -> list[int]:
        """The columns that have come to hold measurements."""
        return [c for c in sorted(self._fractional) if len(self.values[c]) > MOST_FRACTIONAL_VALUES]

    def worn_out(self) -> bool:
        """Whether most of the memory is held by rows that have left."""
        return self._cells.keys.shape[1] > 2 * self._live + 4096

    def add(self, batch: Batch) -> bool:
        """Count a batch in. False, and no count changed, if there is no room for its values."""
        self._learn(batch)
        self.per_class = _grown(self.per_class, len(self.values[-1]) + 1)
        if self.measured or any(len(v) >> b for v, b in zip(self.values, self._bits, strict=True)):
            return False
        words, classes = self._encode(batch)
        granule = self._granules.enter(words)
        cell = self._cells.enter(_cell_keys(granule, classes))
        self._size = _grown(self._size, self._granules.keys.shape[1])
        self._count = _grown(self._count, self._cells.keys.shape[1])
        self._apply(granule, cell, classes, batch.weights)
        return True

    def remove(self, batch: Batch) -> int | None:
        """Count a batch out, or change nothing and give the position of a row that is not there."""
        words, classes = self._encode(batch)
        granule = self._granules.find(words)
        cell = self._cells.find(_cell_keys(granule, classes))
        for (codes, values), known in zip(batch.columns, self.values, strict=True):
            if unknown := [code for code, value in enumerate(values) if value not in known]:
                cell[np.isin(codes, unknown)] = -1
        same, cells = pd.factorize(cell)
        wanted = tally(same, len(cells), batch.weights)[same]
        absent = (wanted > np.where(cell < 0, 0, self._count[cell])) & (batch.weights > 0)
        if absent.any():
            return int(absent.argmax())
        rows = cell >= 0
        self._apply(granule[rows], cell[rows], classes[rows], -batch.weights[rows])
        return None

    def profile(self, code: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each (count, size) among a class's granules, and how many granules have it."""
        if code not in self._followed:
            cells = np.flatnonzero(self._count)
            self._merge([self._describe(cells[self._owners(cells)[1] == code])], [1])
            self._followed.append(code)
        mine = self._profile[0] == code
        return *self._profile[1:, mine].astype(np.int64), self._alike[mine]

    def contents(self) -> Batch:
        """Every distinct row that is there, once, with its count."""
        cells = np.flatnonzero(self._count)
        owners, classes = self._owners(cells)
        rows = replace(self._layout, words=self._granules.keys.take(owners, axis=1))
        columns = []
        for column, known in enumerate(self.values):
            codes = classes if known is self.values[-1] else rows.codes(column).astype(np.intp)
            used = np.bincount(codes, minlength=len(known) + 1)[1:] > 0
            renumbered = np.append(-1, np.cumsum(used) - 1).astype(np.int32)
            columns.append((renumbered[codes], list(compress(known, used))))
        return Batch(columns, self._count[cells])

    def _learn(self, batch: Batch) -> None:
        for column, (_, values) in enumerate(batch.columns):
            known = self.values[column]
            for value in values:
                if value not in known:
                    known[value] = len(known) + 1
                    if isinstance(value, float) and value % 1 > 0 and not self._categorical[column]:
                        self._fractional.add(column)

    def _encode(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        codes = [
            np.array([*(known.get(value, 0) for value in values), 0], np.int32).take(local)
            for (local, values), known in zip(batch.columns, self.values, strict=True)
        ]
        return self._pack(codes).words, codes[-1]

    def _pack(self, codes: Sequence[np.ndarray]) -> Packed:
        pairs = zip(codes[:-1], self._bits, strict=False)
        return pack(
            [Column(read_only(values), 0, 2**bits - 1) for values, bits in pairs], len(codes[-1])
        )

    def _apply(
        self, granule: np.ndarray, cell: np.ndarray, classes: np.ndarray, weights: np.ndarray
    ) -> None:
        # A granule's new size changes the profile of every followed class that it holds.
        touched = _distinct(granule[self._size[granule] > 0])
        held = self._cells.find(_cell_keys(touched, np.array(self._followed, np.int64)[:, None]))
        held = held[(held >= 0) & (self._count[held] > 0)]
        before, empty = self._describe(held), self._count[cell] == 0
        np.add.at(self._size, granule, weights)
        np.add.at(self._count, cell, weights)
        np.add.at(self.per_class, classes, weights)
        now = self._count[cell] > 0
        filled, emptied = _distinct(cell[empty & now]), _distinct(cell[~empty & ~now])
        self._live += len(filled) - len(emptied)
        followed = np.bincount(self._followed, minlength=len(self.per_class)) > 0
        held = np.append(held[self._count[held] > 0], filled[followed[self._owners(filled)[1]]])
        self._merge([before, self._describe(held)], [-1, 1])

    def _owners(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The granule and the class of each cell."""
        keys = self._cells.keys[0].view(np.int64)[cells]
        return keys >> 32, keys & (2**32 - 1)

    def _describe(self, cells: np.ndarray) -> np.ndarray:
        """(class, count, size) for each cell."""
        granules, classes = self._owners(cells)
        return np.array([classes, self._count[cells], self._size[granules]]).view(np.uint64)

    def _merge(self, parts: Sequence[np.ndarray], signs: Sequence[int]) -> None:
        keys = np.concatenate([self._profile, *parts], axis=1)
        change = np.concatenate([self._alike, np.repeat(signs, [part.shape[1] for part in parts])])
        same, leaders = number_columns(keys)
        alike = tally(same, len(leaders), change)
        self._profile, self._alike = keys.take(leaders[alike > 0], axis=1), alike[alike > 0]


def _cell_keys(granules: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """One word each. A granule of -1, which was not found, gives a key that is not found either."""
    return (granules << 32 | classes).view(np.uint64).reshape(1, -1)


def _distinct(numbers: np.ndarray) -> np.ndarray:
    # Sorting is several times as fast as the hashing of np.unique and pd.unique.
    numbers = np.sort(numbers)
    return np.append(numbers[:1], numbers[1:][numbers[1:] != numbers[:-1]])


def _grown(counts: np.ndarray, length: int) -> np.ndarray:
    if length <= len(counts):
        return counts
    grown = np.zeros(2 * length, np.int64)
    grown[: len(counts)] = counts
    return grown
