"""Run kernels on several cores.

A plain thread pool is used because numba's own parallel loops kill forked children or abort
when called from two threads.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

from numba import config

# numba's setting, which follows NUMBA_NUM_THREADS and which joblib lowers in its workers.
THREADS = min(config.NUMBA_NUM_THREADS, 16)  # type: ignore[attr-defined]
GRAIN = 60_000  # steps of about a nanosecond that pay for waking a thread


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="lrs")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork


_alone = ContextVar("alone", default=False)


@contextmanager
def one_thread() -> Iterator[None]:
    """Within this block the engine works on the calling thread alone, as a fair race needs."""
    token = _alone.set(True)
    try:
        yield
    finally:
        _alone.reset(token)


def workers(work: int) -> int:
    """How many threads ``work`` small steps deserve."""
    return 1 if _alone.get() else max(1, min(THREADS, work // GRAIN))


def each(function: Callable, items: Sequence, work: int) -> list:
    """``[function(item) for item in items]``, shared among the threads that ``work`` deserves."""
    count = min(workers(work), len(items))
    if count <= 1:
        return [function(item) for item in items]
    waiting, results = iter(range(len(items))), [None] * len(items)

    def drain() -> None:
        for position in waiting:
            results[position] = function(items[position])

    helpers = [_pool().submit(drain) for _ in range(count - 1)]
    try:
        drain()
    finally:
        list(waiting)  # after an error or Ctrl-C the helpers stop too
    for helper in helpers:
        if not helper.cancel():  # never wait for one that a busy pool has not started
            helper.result()
    return results


def in_slices(function: Callable[[slice], Any], length: int, work: int) -> None:
    """Call ``function`` on slices of ``range(length)``: one per thread, or of 2¹⁷ items.

    That many rows stay in the cache while a table's columns stream past, which saves 7%.
    """
    step = min(length // workers(work) + 1, 2**17)
    each(function, [slice(at, at + step) for at in range(0, length, step)], work)
