"""Counts per granule and class, kept up to date batch by batch: the inside of a LiveTable."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lrs._engine.codes import Column
from lrs._engine.counting import tally
from lrs._engine.granules import Registry, number_columns
from lrs._engine.packing import Packed, pack

Codes = list[np.ndarray]  # int32 from 0, for each attribute and then for the class
_FOLLOWED = 8  # so many classes are followed from the start, and others from their first query


class LiveCounts:
    """Each granule's size, each cell's count (a cell is one class in one granule), and a profile.

    The profile says how many granules have each (class, count, size). Regions depend on nothing
    else, and it is far shorter than the table.
    """

    def __init__(self, codes: Codes, weights: np.ndarray) -> None:
        self._build(codes, weights)

    def _build(self, codes: Codes, weights: np.ndarray) -> None:
        # Each attribute gets room for four times its values, and for 256 at least.
        self._room = [max(256, 4 * int(column.max(initial=0))) for column in codes[:-1]]
        self._layout = self._pack([column[:0] for column in codes])
        self._granules, self._cells = Registry(len(self._layout.words)), Registry(1)
        self._size, self._count = np.zeros((2, 1), np.int64)
        self._followed: list[int] = []  # the classes in the profile
        self._profile, self._alike = np.empty((3, 0), np.uint64), np.empty(0, np.int64)
        self._enter(codes, weights)
        self._most_cells = 2 * self._cells.keys.shape[1] + 4096
        for code in range(1, min(codes[-1].max(initial=0), _FOLLOWED) + 1):
            self._follow(code)

    def add(self, codes: Codes, weights: np.ndarray) -> None:
        """Count rows in, or out where their weights are negative."""
        too_wide = any(c.max(initial=0) > room for c, room in zip(codes, self._room, strict=False))
        if too_wide or self._cells.keys.shape[1] > self._most_cells:
            # Building anew sheds the emptied cells. As when a list doubles, it is rare enough
            # that the cost per row stays constant.
            held, counts = self.contents()
            self._build(list(map(np.append, held, codes)), np.append(counts, weights))
        else:
            self._enter(codes, weights)

    def _enter(self, codes: Codes, weights: np.ndarray) -> None:
        granule = self._granules.enter(self._pack(codes).words)
        cell = self._cells.enter(_cell_keys(granule, codes[-1]))
        self._size = _grown(self._size, self._granules.keys.shape[1])
        self._count = _grown(self._count, self._cells.keys.shape[1])

        # A granule's new size changes the profile of every followed class that it holds.
        followed = np.array(self._followed, np.int64)[:, None]
        touched = pd.unique(granule) if self._followed else granule[:0]
        affected = self._cells.find(_cell_keys(touched, followed))
        affected = affected[affected >= 0]
        self._update_profile(affected, -1)
        np.add.at(self._size, granule, weights)
        np.add.at(self._count, cell, weights)
        self._update_profile(affected, 1)

    def lacks(self, codes: Codes, weights: np.ndarray) -> np.ndarray:
        """Which rows are here less often than among the given ones."""
        cell = self._cells.find(_cell_keys(self._granules.find(self._pack(codes).words), codes[-1]))
        same, cells = pd.factorize(cell)
        return (cell < 0) | (tally(same, len(cells), weights)[same] > self._count[cell])

    def profile(self, code: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each (count, size) among a class's granules, and how many granules have it."""
        if code not in self._followed:
            self._follow(code)
        mine = self._profile[0] == code
        return *self._profile[1:, mine].astype(np.int64), self._alike[mine]

    def contents(self) -> tuple[Codes, np.ndarray]:
        """Every distinct row that is here, once, and its count."""
        cells = np.flatnonzero(self._count)
        granules, classes = self._owners(cells)
        rows = replace(self._layout, words=self._granules.keys.take(granules, axis=1))
        codes = [rows.codes(attribute).astype(np.int32) for attribute in range(len(self._room))]
        return [*codes, classes.astype(np.int32)], self._count[cells]

    def _pack(self, codes: Codes) -> Packed:
        columns = [Column(c, 0, room) for c, room in zip(codes, self._room, strict=False)]
        return pack(columns, len(codes[-1]))

    def _owners(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The granule and the class of each cell."""
        keys = self._cells.keys[0].view(np.int64)[cells]
        return keys >> 32, keys & (2**32 - 1)

    def _follow(self, code: int) -> None:
        cells = np.flatnonzero(self._count)
        self._update_profile(cells[self._owners(cells)[1] == code], 1)
        self._followed.append(code)

    def _update_profile(self, cells: np.ndarray, sign: int) -> None:
        """Put the cells that hold rows into the profile, or with a sign of -1 take them out."""
        cells = cells[self._count[cells] > 0]
        granules, classes = self._owners(cells)
        entries = np.array([classes, self._count[cells], self._size[granules]], np.uint64)
        entries = np.concatenate([self._profile, entries], axis=1)
        same, leaders = number_columns(entries)
        alike = tally(same, len(leaders), np.append(self._alike, np.full(len(cells), sign)))
        self._profile, self._alike = entries.take(leaders[alike > 0], axis=1), alike[alike > 0]


def _cell_keys(granules: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """One word each. A granule of -1, which was not found, gives a key that is not found either."""
    return (granules << 32 | classes).view(np.uint64).reshape(1, -1)


def _grown(counts: np.ndarray, length: int) -> np.ndarray:
    return counts if length <= len(counts) else np.pad(counts, (0, 2 * length - len(counts)))
