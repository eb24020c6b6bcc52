"""The one timer of the chapters and the benchmarks."""

import time
from collections.abc import Callable
from typing import Any

Clock = Callable[[], float]


def fair_clock() -> Clock:
    """This thread's processor time, which other programs do not disturb, if it is fine enough.

    On Windows it ticks only every 15.6 ms, whatever resolution it states. There the wall clock
    serves.
    """
    steps_at_once = len({time.thread_time() for _ in range(100)}) > 2
    return time.thread_time if steps_at_once else time.perf_counter


def timed(call: Callable, least: float = 0.0, clock: Clock | None = None) -> tuple[float, Any]:
    """The seconds that one call takes, to three digits, and its result.

    The call is repeated until the clock has moved on by more than ``least``, so the time is
    never zero. The default clock sees only the calling thread: hold the engine to `one_thread`.

    >>> seconds, total = timed(lambda: sum(range(100)))
    >>> seconds > 0, total
    (True, 4950)
    """
    clock = clock or fair_clock()
    calls, start = 0, clock()
    while True:
        result = call()
        calls += 1
        if (spent := clock() - start) > least:
            return float(f"{spent / calls:.3g}"), result
