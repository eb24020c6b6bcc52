"""The one way in which loops are compiled.

numba's cache does not see a change in another file. After editing a compiled function that
other modules call, delete the ``__pycache__`` folders.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pickle import UnpicklingError
from typing import Any

import numba
from numba.extending import overload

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
