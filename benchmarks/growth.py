"""The tables on which a quadratic step would show, each at one size and at ten times that size."""

import signal
import threading
import time

import numpy as np
import pandas as pd

import lrs
from benchmarks.timing import seconds


def rules_on_sparse_flags(rows):
    """200 flags, 3% of them set, and random classes."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((rows, 200), np.float32) < 0.03)
    table = lrs.DecisionTable(frame.assign(d=random.integers(0, 2, rows)))
    return lambda: lrs.rules(table)


def caim_on_many_classes(rows):
    """8 columns, and a class for every five rows, each around a centre of its own."""
    random = np.random.default_rng(0)
    classes = np.arange(rows) // 5
    points = 100 * random.normal(size=(rows, 8))[classes] + random.normal(size=(rows, 8))
    table = lrs.DecisionTable(pd.DataFrame(points).assign(d=classes))
    return lambda: table.discretize("caim")


def longest_deafness(call):
    """The longest that a Ctrl-C waits during a call: one is sent every 10 ms, and only noted."""
    heard, done = [time.perf_counter()], threading.Event()

    def press():
        while not done.wait(0.01):
            signal.raise_signal(signal.SIGINT)

    usual = signal.signal(signal.SIGINT, lambda *_: heard.append(time.perf_counter()))
    thread = threading.Thread(target=press)
    thread.start()
    try:
        call()
    finally:
        done.set()
        thread.join()
        signal.signal(signal.SIGINT, usual)
    return np.diff([*heard, time.perf_counter()]).max()


def measure():
    for case, rows in ((rules_on_sparse_flags, 20_000), (caim_on_many_classes, 10_000)):
        small, large = case(rows), case(10 * rows)
        small()  # compiles
        (once, _), (tenfold, _) = seconds(small), seconds(large)
        yield {
            "case": case.__name__.replace("_", " "),
            "rows": rows,
            "seconds": once,
            "tenfold": tenfold,
            "growth": tenfold / once,
            "ctrl_c": longest_deafness(large),
        }
