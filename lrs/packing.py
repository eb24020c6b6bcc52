"""Rows as 64-bit words, with one field of bits per attribute.

A set of attributes is then a mask, and two rows agree on it when their masked words are equal.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lrs._compile import kernel
from lrs._threads import in_slices
from lrs.encoding import Column, from_integers
from lrs.granules import first_equal, number

Attributes = Sequence[int] | np.ndarray  # positions of columns
_CHUNK = 2**17  # rows whose words stay in cache while their columns stream past


@dataclass(frozen=True, eq=False)
class Packed:
    """Attribute a of row i is ``(words[word[a], i] & mask[a]) >> shift[a]``."""

    words: np.ndarray
    word: np.ndarray
    shift: np.ndarray
    mask: np.ndarray
    most_values: int  # that any field has room for

    def __len__(self) -> int:
        return self.words.shape[1]

    def masks(self, attributes: Attributes) -> np.ndarray:
        """For each word, the bits that belong to the attributes."""
        masks = np.zeros(len(self.words), np.uint64)
        _combine(self.word, self.mask, np.array(attributes, np.intp), masks)
        return masks

    def granules(self, attributes: Attributes) -> tuple[np.ndarray, np.ndarray]:
        """Each row's granule, numbered from 0, and each granule's first row."""
        return number(first_equal(self.words, self.masks(attributes)))

    def codes(self, attribute: int) -> np.ndarray:
        """The codes of one attribute."""
        return (self.words[self.word[attribute]] & self.mask[attribute]) >> self.shift[attribute]

    def take(self, rows: np.ndarray) -> "Packed":
        """The given rows."""
        return replace(self, words=self.words.take(rows, axis=1))

    def narrowed(self) -> "Packed":
        """The same granules, with codes small enough to index an array as long as the table."""
        if self.most_values <= (limit := max(2 * len(self), 256)):
            return self
        columns = []
        for attribute, renumber in enumerate((self.mask >> self.shift) >= limit):
            codes = self.codes(attribute)
            codes = np.unique(codes, return_inverse=True)[1] if renumber else codes
            columns.append(from_integers(codes.astype(np.int32)))
        return pack(columns, len(self))


def pack(columns: Sequence[Column], length: int) -> Packed:
    """Lay the columns side by side. No field straddles two words."""
    fields, word, shift = [], 0, 0
    for _, _, bits in columns:
        if shift + bits > 64:
            word, shift = word + 1, 0
        fields.append((word, shift % 64, ((1 << bits) - 1) << shift))
        shift += bits
    words = np.zeros((word + 1, length), np.uint64)

    def fill(start: int, stop: int) -> None:
        for first in range(start, stop, _CHUNK):
            rows = slice(first, min(first + _CHUNK, stop))
            chunk = list(words[:, rows])
            for (values, low, bits), (word, shift, _) in zip(columns, fields, strict=True):
                if bits:
                    _fill(chunk[word], values[rows], low, shift)

    in_slices(fill, length, length)
    places = np.array(fields, np.uint64).reshape(-1, 3).T.copy()
    most_values = 2 ** max((column.bits for column in columns), default=0)
    return Packed(words, places[0].astype(np.intp), places[1], places[2], most_values)


@kernel
def _combine(word: np.ndarray, mask: np.ndarray, chosen: np.ndarray, masks: np.ndarray) -> None:
    for attribute in chosen:
        masks[word[attribute]] |= mask[attribute]


@kernel
def _fill(words: np.ndarray, values: np.ndarray, low: int, shift: int) -> None:
    for i in range(len(words)):
        code = np.int64(values[i]) - low if values[i] == values[i] else 0
        words[i] |= np.uint64(code) << np.uint64(shift)
