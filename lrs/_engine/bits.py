"""The few operations on 64-bit words that numba lacks, for use inside kernels."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic
from numpy import uint64

from lrs._engine.compile import kernel

ONE, FULL = uint64(1), ~uint64(0)


@intrinsic
def ones(_context: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


@intrinsic
def product_at_least(_context: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """``a * b >= c * d`` for non-negative integers, in 128 bits so that nothing overflows."""

    def emit(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.zext(value, ir.IntType(128)) for value in arguments)
        return builder.icmp_unsigned(">=", builder.mul(a, b), builder.mul(c, d))

    return types.boolean(*[types.int64] * 4), emit


@kernel
def lowest(word: uint64) -> int:
    """The position of the lowest bit that is set."""
    return ones(~word & (word - ONE))
