"""Passes over packed rows for ``lrs.distributed``.

NumPy could do each in a line. But Dask's workers hand freed memory straight back to the system, so
its temporary arrays are costly: their page faults took half of a reduct's time.
"""

import numpy as np
from numpy import uint64

from lrs._engine.compile import kernel


@kernel
def find_examples(words: np.ndarray, shift: int, top: int, example: np.ndarray) -> None:
    """``example[words >> shift & top] = arange(len(words))``."""
    for row in range(len(words)):
        example[words[row] >> uint64(shift) & uint64(top)] = row


@kernel
def recode(words: np.ndarray, shift: int, top: int, lookup: np.ndarray, codes: np.ndarray) -> None:
    """``codes[:] = lookup[words >> shift & top]``."""
    for row in range(len(words)):
        codes[row] = lookup[words[row] >> uint64(shift) & uint64(top)]


@kernel
def mix(words: np.ndarray, mask: uint64, hashes: np.ndarray) -> None:
    """Stir ``words & mask`` into the hashes."""
    for row in range(len(words)):
        hashed = hashes[row] ^ (words[row] & mask)
        for _ in range(2):
            hashed = (hashed ^ hashed >> uint64(32)) * uint64(0x9E3779B97F4A7C15)
        hashes[row] = hashed ^ hashed >> uint64(32)
