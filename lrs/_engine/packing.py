"""Rows as 64-bit words, with one field of bits per attribute.

A set of attributes is then a mask, and two rows agree on it when their masked words are equal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrs._engine.codes import Column, from_integers
from lrs._engine.compile import kernel
from lrs._engine.granules import first_equal, number
from lrs._engine.threads import in_slices

Attributes = Sequence[int]  # positions of columns
_FIELD = np.dtype([(name, np.int64) for name in ("word", "shift", "top", "largest")], align=True)


@dataclass(frozen=True, eq=False)
class Packed:
    """An attribute's field holds the codes ``words[word] >> shift & top``, up to ``largest``."""

    words: np.ndarray
    fields: np.ndarray

    def __len__(self) -> int:
        return self.words.shape[1]

    def __sizeof__(self) -> int:
        """Dask's workers decide by this what to spill."""
        return self.words.nbytes

    @property
    def tops(self) -> np.ndarray:
        """The largest code that each field has room for: 0 if the attribute is constant."""
        return self.fields["top"].view(np.uint64)

    @cached_property
    def most_values(self) -> int:
        """The most codes that any field has room for."""
        return int(self.tops.max(initial=0)) + 1

    def varying(self, attributes: Attributes) -> list[int]:
        """Those of the attributes that are not constant."""
        tops = self.tops
        return [a for a in attributes if tops[a]]

    def masks(self, attributes: Attributes) -> np.ndarray:
        """For each word, the bits that belong to the attributes."""
        masks = np.zeros(len(self.words), np.int64)
        fields = self.fields.take(np.array(attributes, np.intp))
        np.bitwise_or.at(masks, fields["word"], fields["top"] << fields["shift"])
        return masks.view(np.uint64)

    def first(self, attributes: Attributes) -> np.ndarray:
        """For each row, the first row of its granule."""
        return first_equal(self.words, self.masks(attributes))

    def granules(self, attributes: Attributes) -> tuple[np.ndarray, np.ndarray]:
        """Each row's granule, numbered from 0, and each granule's first row."""
        return number(self.first(attributes))

    def codes(self, attribute: int) -> np.ndarray:
        """The codes of one attribute."""
        word, shift, _, _ = self.fields[attribute].tolist()
        return self.words[word] >> shift & self.tops[attribute]

    def take(self, rows: np.ndarray) -> "Packed":
        """The given rows."""
        return Packed(self.words.take(rows, 1), self.fields)

    def narrowed(self) -> "Packed":
        """The same granules, with codes small enough to index an array as long as the table."""
        if self.most_values <= max(2 * len(self), 256):
            return self
        columns = [from_integers(self.granules([at])[0]) for at in range(len(self.fields))]
        return pack(columns, len(self))


def pack(columns: Sequence[Column], length: int) -> Packed:
    """Lay the columns side by side. No field straddles two words."""
    fields, word, shift = [], 0, 0
    for _, _, largest in columns:
        bits = largest.bit_length()
        if shift + bits > 64:
            word, shift = word + 1, 0
        fields.append((word, min(shift, 63), (1 << bits) - 1, largest))
        shift += bits
    words = np.zeros((word + 1, length), np.uint64)

    def fill(rows: slice) -> None:
        for (values, low, largest), (word, shift, _, _) in zip(columns, fields, strict=True):
            if largest:
                _fill(words[word, rows], values[rows], low, shift)

    in_slices(fill, length, length)
    return Packed(words, np.array(fields, np.uint64).ravel().view(_FIELD))


@kernel
def _fill(words: np.ndarray, values: np.ndarray, low: int, shift: int) -> None:
    """``words |= (values - low) << shift``."""
    for row in range(len(words)):
        words[row] |= np.uint64(values[row] - low) << np.uint64(shift)
