"""What a table's granules and rules say about rows that it may never have held."""

from collections.abc import Hashable, Iterator, Mapping

import numpy as np

from lrs._engine import trie
from lrs.induction.exact_rules import FIRST_VALUE, MISSING, Induced, places
from lrs.table.encoding import Values, encode, factorize

_CELLS = 2**22  # rows × classes at a time, so that thousands of classes need little memory


class Matcher:
    """Counts the classes in a row's granule or, if it has none, in all the rules that match it."""

    def __init__(self, induced: Induced, classes: int) -> None:
        self.induced, self.classes = induced, classes
        self.codes = [{v: i for i, v in enumerate(vs, FIRST_VALUE)} for vs in induced.values]
        self.keys = self._keys(induced.granules)
        self.nodes = trie.build(induced.rules, np.zeros(len(induced.rules), np.int8))

    def _keys(self, codes: np.ndarray) -> np.ndarray:
        """Each row as bytes, which sort as its codes do."""
        codes = np.ascontiguousarray(codes, self.induced.granules.dtype.newbyteorder(">"))
        return codes.view(f"S{codes.itemsize * codes.shape[1]}").ravel()

    def _encode(self, columns: Mapping[Hashable, Values]) -> np.ndarray:
        length = len(next(iter(columns.values())))
        codes = np.zeros((len(self.codes) + 1, length), self.induced.granules.dtype)
        for row, name, known in zip(codes[1:], self.induced.attributes, self.codes, strict=True):
            # Python's equality decides, so that 1 and 1.0 are one value.
            found, distinct = factorize(columns[name], encode(columns[name], name), sort=False)
            unseen = FIRST_VALUE + len(known)
            row[:] = np.array([*(known.get(v, unseen) for v in distinct), MISSING])[found]
        return codes.T

    def evidence(self, columns: Mapping[Hashable, Values]) -> Iterator[np.ndarray]:
        """Rows × classes of counts, a block of rows at a time. A row with no match has zeros."""
        induced, everything = self.induced, self._encode(columns)
        cells, starts = induced.granule_counts
        step = max(_CELLS // self.classes, 1)
        for at in range(0, len(everything), step):
            block = everything[at : at + step]
            # Sorted rows walk the same parts of memory one after another: several times as fast.
            order = np.lexsort(block.T[::-1])
            codes = block[order]
            keys = self._keys(codes)
            granule = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
            seen = self.keys[granule] == keys
            sums = np.zeros((len(codes), self.classes), np.int64)
            lengths = (starts[granule + 1] - starts[granule]) * seen
            row = np.repeat(np.arange(len(codes)), lengths)
            cell = np.arange(len(row)) + (starts[granule] - np.cumsum(lengths) + lengths)[row]
            sums[row, cells[cell, 0]] = cells[cell, 1]
            if len(unseen := np.flatnonzero(~seen)):
                codes = codes[:, : induced.rules.shape[1]].astype(np.int32, order="C")
                stack = np.empty((codes.shape[1] + 1, 2), np.int64)
                trie.pool(self.nodes, codes, unseen, *induced.rule_counts, sums, stack)
            yield sums[places(order)]
