"""The granules of a growing set of attributes: what every reduct search works on."""

from dataclasses import dataclass

import numpy as np
from numpy import int64, uint32, uint64

from lrs._engine.granules import first_equal
from lrs._engine.packing import Attributes, Packed
from lrs._engine.runs import Runs, Sizes
from lrs._engine.scoring import TABLE
from lrs._engine.shards import Shard
from lrs._engine.threads import each

SHARD = 2**15  # rows that fit a core's own cache
Part = Runs | Shard
Arranged = tuple[list[Part], Sizes]


@dataclass(eq=False, slots=True)
class Partition:
    """Whole granules in parts: ``Runs`` while their runs are long, and then a ``Shard``."""

    packed: Packed
    drop_pure: bool
    total: int  # the weight of all rows, dropped ones too
    parts: list[Part]
    length: int = 0  # the rows still here
    weight: int = 0  # their weight
    errors: int = 0  # the weight of the rows outside their granule's most frequent label

    @classmethod
    def whole(
        cls, packed: Packed, labels: np.ndarray, weights: np.ndarray, drop_pure: bool = True
    ) -> "Partition":
        """The one granule of no attributes. Labels count from 0, and weights from 1.

        With ``drop_pure``, a granule with a single label leaves the partition as soon as it
        forms, since no further attribute can change it.
        """
        total, run = int(weights.sum()), labels.astype(uint32, copy=False) + 1
        last = np.zeros(int(run.max()) + 1, np.bool_)
        last[-1] = True
        runs = Runs(packed.words, weights, run, last, uint32 if total < 2**32 else int64, total)
        empty = cls(packed, drop_pure, total, [])
        if runs.room() >= empty._shortest(runs):  # a field of no bits only has the runs weighed
            return empty._of([empty._arranged(*runs.split(packed.words[0], 0, 0, drop_pure))])
        return empty._of([empty._arranged(*Shard.of(runs, drop_pure))])

    def __len__(self) -> int:
        return self.length

    def emptied(self) -> "Partition":
        """The partition in which no row is left."""
        return self._of([])

    def refine(self, attributes: Attributes) -> "Partition":
        """Split every granule by the values of more attributes."""
        splits = each(lambda part: self._split(part, attributes), self.parts, 4 * self.length)
        return self._of(splits)

    def _of(self, splits: list[Arranged]) -> "Partition":
        parts: list[Part] = []
        length = weight = errors = 0
        for more, sizes in splits:
            parts += more
            length, weight, errors = length + sizes[0], weight + sizes[1], errors + sizes[2]
        return Partition(self.packed, self.drop_pure, self.total, parts, length, weight, errors)

    def _split(self, part: Part, attributes: Attributes) -> Arranged:
        drop_pure = self.drop_pure
        if len(attributes) == 1:
            word, shift, top, _ = self.packed.fields[attributes[0]].tolist()
            if isinstance(part, Runs) and top >= part.room():
                part = Shard.of(part, drop_pure)[0]
            return self._arranged(*part.split(part.words[word], shift, top, drop_pure))
        masks = self.packed.masks(attributes)
        if isinstance(part, Runs):
            if drop_pure:  # many attributes settle most rows, and those need no sorting
                first, mixed = first_equal(part.words, masks), np.zeros(len(part.run), np.bool_)
                mixed[first[part.run.take(first) != part.run]] = True
                part = part.where(mixed.take(first))
            part = Shard.of(part, drop_pure)[0]
        keys = first_equal(part.words, masks).astype(uint64)
        return self._arranged(*part.split(keys, 0, 2 ** len(keys).bit_length() - 1, drop_pure))

    def _arranged(self, part: Part, sizes: Sizes) -> Arranged:
        """Sort runs that have become short, and cut a long shard into several parts."""
        if sizes[0] == 0:
            return [], sizes
        if isinstance(part, Runs):
            if part.room() >= self._shortest(part):
                return [part], sizes
            part = Shard.of(part, self.drop_pure)[0]
        if sizes[0] <= (longest := max(SHARD, self.packed.most_values)):
            return [part], sizes
        # In a skewed table, some of the pieces are still large granules.
        pieces = part.cut(longest // 2)
        return [piece.as_runs(self._shortest(piece)) or piece for piece in pieces], sizes

    def _shortest(self, part: Part) -> int:
        """The least room with which runs are quicker than a shard."""
        if part.heaviest >= TABLE:  # a shard's quick loops do not apply
            return 8
        if self.packed.most_values > 4:  # a field that has no room needs the rows sorted anyway
            return min(self.packed.most_values, 128)
        # Here a shard is scored at its quickest, and beside many words sorting costs little.
        return 128 * min(len(part.words), 8)
