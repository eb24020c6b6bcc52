"""Every kind of reduct is one problem after each granule gets a label from its class counts.

A set of attributes keeps what the kind asks for exactly when it never puts two granules with
different labels together.
"""

import numpy as np
import pyarrow as pa

from lrs._engine.counting import purity, tally
from lrs.table.summary import Summary

KINDS = ("maximum_distribution", "positive_region", "generalized_decision", "distribution")


def kept(summary: Summary, kind: str) -> pa.DictionaryArray:
    """What a kind keeps of each granule, as the bytes of a list, which Arrow then numbers.

    Besides the ``KINDS`` that users name, there is "best" for preserving a result of `regions`.
    """
    facts, cells = summary.label, np.full(len(summary.label), True)  # all of its classes
    if kind == "maximum_distribution":  # the most frequent ones
        cells = summary.leading
    elif kind == "positive_region":  # the one class, or none
        cells = summary.pure[summary.granule]
    elif kind == "best":  # where the classes are regions, the best gives the granule's verdict
        cells = np.diff(summary.granule, append=-1) != 0
    elif kind == "distribution":  # each class with its proportion, in lowest terms
        divisor = np.gcd.reduceat(summary.count, summary.starts[:-1])
        facts = np.column_stack([facts, summary.count // divisor[summary.granule]])
    offsets = np.append(0, cells.cumsum())[summary.starts] * facts[0].nbytes
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(facts.compress(cells, axis=0))]
    return pa.Array.from_buffers(pa.large_binary(), summary.length, buffers).dictionary_encode()


def granule_labels(
    granule: np.ndarray, classes: np.ndarray, weights: np.ndarray | None, kind: str
) -> tuple[np.ndarray, np.ndarray]:
    """The label and the size of each granule, given each row's granule (from 0) and class."""
    length = int(granule.max()) + 1
    if 8 * length < len(granule):
        summary = Summary.of(granule, classes, weights)
        return kept(summary, kind).indices.to_numpy(), summary.sizes
    # Small granules are mostly pure. Their label is their class, and leaving them out of the
    # summary saves 10 to 30% of a reduct's time. One granule of each class stands in for them, and
    # comes first, so that it is numbered as its class is.
    labels, mixed = purity(granule, classes, length)
    if mixed.any():
        rows, pure = np.flatnonzero(mixed.take(granule)), np.arange(classes.max() + 1)
        summary = Summary.of(
            np.append(pure, len(pure) + mixed.cumsum()[granule[rows]] - 1),
            np.append(pure, classes[rows]),
            None if weights is None else np.append(pure + 1, weights[rows]),
        )
        labels[mixed] = kept(summary, kind).indices[len(pure) :]
    return labels, tally(granule, length, weights)
