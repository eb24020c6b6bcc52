"""The bits of a 64-bit word, for use inside kernels."""

from typing import Any

from numba.core import types
from numba.extending import intrinsic
from numpy import uint64

from lrs._engine.compile import kernel

ONE, FULL = uint64(1), ~uint64(0)


@intrinsic
def ones(_context: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@kernel
def lowest(word: uint64) -> int:
    """The position of the lowest bit that is set."""
    return ones(~word & (word - ONE))
