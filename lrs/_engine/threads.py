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
from typing import TypeVar

from numba import config

Item = TypeVar("Item")
Result = TypeVar("Result")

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


def each(function: Callable[[Item], Result], items: Sequence[Item], work: int) -> list[Result]:
    """``[function(item) for item in items]``, shared among the threads that ``work`` deserves."""
    count = min(workers(work), len(items))
    if count <= 1:
        return [function(item) for item in items]
    waiting = list(enumerate(items))[::-1]
    results: dict[int, Result] = {}

    def drain() -> None:
        while True:
            try:
                position, item = waiting.pop()
            except IndexError:
                return
            results[position] = function(item)

    helpers = [_pool().submit(drain) for _ in range(count - 1)]
    try:
        drain()
    finally:
        waiting.clear()  # after an error or Ctrl-C the helpers stop too
    for helper in helpers:
        if not helper.cancel():  # never wait for one that a busy pool has not started
            helper.result()
    return [results[position] for position in range(len(items))]


def in_slices(function: Callable[[int, int], Result], length: int, work: int) -> list[Result]:
    """Call ``function(start, stop)`` on one slice of ``range(length)`` per thread."""
    count = max(1, min(workers(work), length))
    return each(
        lambda i: function(length * i // count, length * (i + 1) // count), range(count), work
    )
