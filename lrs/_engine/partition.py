"""The granules of a growing set of attributes: what every reduct search works on."""

from dataclasses import dataclass

import numpy as np
from numpy import int64, uint32

from lrs._engine.counting import purity
from lrs._engine.granules import first_equal
from lrs._engine.packing import Attributes, Packed
from lrs._engine.runs import Runs, Sizes
from lrs._engine.scoring import LIGHT
from lrs._engine.shards import Shard
from lrs._engine.threads import each

SHARD = 2**15  # rows that fit a core's own cache
Part = Runs | Shard
Arranged = tuple[list[Part], Sizes]


@dataclass(eq=False)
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
        runs = Runs(
            packed.words, weights.astype(uint32 if total < 2**32 else int64), run, last, total
        )
        empty = cls(packed, drop_pure, total, [])
        # Splitting by no bits leaves the granule as it is, but weighs it and tidies its runs.
        return empty.holding([empty._arranged(*runs.split(packed.words[0], 0, 0, drop_pure))])

    def __len__(self) -> int:
        return self.length

    def refine(self, attributes: Attributes) -> "Partition":
        """Split every granule by the values of more attributes."""
        splits = each(lambda part: self._split(part, attributes), self.parts, 4 * len(self))
        return self.holding(splits)

    def holding(self, splits: list[Arranged]) -> "Partition":
        """Like this one, but with these parts."""
        parts = [part for pieces, _ in splits for part in pieces]
        totals = map(sum, zip(*(sizes for _, sizes in splits), strict=True))
        return Partition(self.packed, self.drop_pure, self.total, parts, *totals)

    def _split(self, part: Part, attributes: Attributes) -> Arranged:
        if len(attributes) == 1:
            word, shift, top, _ = self.packed.fields[attributes[0]].tolist()
            if isinstance(part, Runs) and top >= part.room():
                part = self._sorted(part)
            keys = part.words[word]
        else:
            masks = self.packed.masks(attributes)
            if isinstance(part, Runs) and self.drop_pure:
                # Many attributes settle most rows. Not sorting those saves a fifth of `core`.
                first = first_equal(part.words, masks)
                part = part.where(purity(first, part.run, len(first))[1].take(first))
            part = self._sorted(part)
            keys = first_equal(part.words, masks)
            shift, top = 0, 2 ** len(keys).bit_length() - 1
        return self._arranged(*part.split(keys, shift, top, self.drop_pure))

    def _sorted(self, part: Part) -> Shard:
        return Shard.of(part, self.drop_pure) if isinstance(part, Runs) else part

    def _arranged(self, part: Part, sizes: Sizes) -> Arranged:
        """Sort runs that have become short, and cut a long shard into several parts."""
        if sizes.length == 0:
            return [], sizes
        if isinstance(part, Runs) and part.room() >= self._least_room(part):
            return [part], sizes
        part = self._sorted(part)
        if sizes.length <= (longest := max(SHARD, self.packed.most_values)):
            return [part], sizes
        return list(part.cut(longest // 2)), sizes

    def _least_room(self, part: Part) -> int:
        """The least room with which runs are quicker than a shard."""
        if part.heaviest >= LIGHT:  # a shard's quick loops do not apply
            return 8
        if self.packed.most_values > 4:  # a field that has no room needs the rows sorted anyway
            return min(self.packed.most_values, 128)
        # Here a shard is scored at its quickest, and beside many words sorting costs little.
        return 128 * min(len(part.words), 8)
