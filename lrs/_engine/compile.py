"""The one way in which loops are compiled, and the few machine operations that numba lacks.

numba's cache does not see a change in another file. After editing a compiled function that
other modules call, delete the ``__pycache__`` folders.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pickle import UnpicklingError
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

_OPTIONS = {"nogil": True, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use. Kernels release the GIL, so plain threads run them in parallel.

    The cache on disk only saves time: where it fails, the function is compiled without it.
    """
    cached, uncached = numba.jit(cache=True, **_OPTIONS), numba.jit(**_OPTIONS)
    try:
        compiled = cached(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        compiled = uncached(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*arguments)
        except (EOFError, UnpicklingError, OSError):  # a file cut short, or a full disk
            with suppress(OSError, RuntimeError):
                cached(function).recompile()  # empties its cache, which the next process refills
            compiled = uncached(function)
            return compiled(*arguments)

    # Kernels that call this one compile the function itself.
    overload(call, jit_options=_OPTIONS, strict=False)(lambda *_: function)
    return call


@intrinsic
def product_at_least(_context: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """``a * b >= c * d`` for non-negative integers, in 128 bits so that nothing overflows."""

    def emit(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.zext(value, ir.IntType(128)) for value in arguments)
        return builder.icmp_unsigned(">=", builder.mul(a, b), builder.mul(c, d))

    return types.boolean(*[types.int64] * 4), emit


@intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading ``array[index]`` into the processor's cache, without waiting for it."""

    def emit(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = target.make_array(signature.args[0])(target, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        hint = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        builder.call(hint, [address, flag(0), flag(3), flag(1)])
        return target.get_dummy_value()

    return types.void(array, types.int64), emit
