"""How the benchmarks repeat a timing, and measure memory."""

import gc
import statistics
import time
import tracemalloc
from functools import partial

from lrs.support.timing import timed


def seconds(call, prepare=tuple, budget=1.0, most=200):
    """The median time of ``call(*prepare())``, and its last result. ``prepare`` is not timed.

    A first call warms up and is discarded, unless it is very slow: so compile beforehand.
    """
    times, spent = [], 0.0
    gc.collect()
    while len(times) <= most and (spent < budget or (len(times) < 4 and spent < 3 * budget)):
        start = time.perf_counter()
        took, result = timed(partial(call, *prepare()), clock=time.perf_counter)
        times.append(took)
        spent += time.perf_counter() - start
    return statistics.median(times[1:] or times), result


def peak_bytes(call):
    """The most memory that Python, NumPy and numba hold at once during a call, beyond its input."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
