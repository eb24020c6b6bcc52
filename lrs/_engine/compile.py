"""The one way in which loops are compiled, and the few machine operations that numba lacks.

numba's cache does not see a change in another file. After editing a compiled function that
other modules call, delete the ``__pycache__`` folders.

A first call waits for the compiler, so kernels take their working space from the caller.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

ZERO: Any = np.int64(0)  # a counter that starts at a plain 0 costs more rounds of type inference


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use. Kernels release the GIL, so plain threads run them in parallel."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled = numba.jit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        compiled = numba.jit(**options)(function)
    compiled.compile = _uncollected()(compiled.compile)
    return compiled


@contextmanager
def _uncollected() -> Iterator[None]:
    """Compiling makes so many objects that the garbage collector would take a tenth of its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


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


@intrinsic
def eight_bytes(_context: Any, data: Any, index: Any) -> Any:
    """``data[index : index + 8]`` as one integer, in a single unaligned load."""

    def emit(target: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = target.make_array(signature.args[0])(target, builder, arguments[0]).data
        address = builder.gep(start, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), emit
