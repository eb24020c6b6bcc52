import itertools
import time

import pytest

from lrs.support.timing import fair_clock, timed

TICK = 1 / 64  # Windows counts a thread's time in steps of 15.6 ms


def test_a_coarse_processor_clock_gives_way_to_the_wall_clock(monkeypatch):
    monkeypatch.setattr(time, "thread_time", lambda: time.perf_counter() // TICK * TICK)
    assert fair_clock() is time.perf_counter
    monkeypatch.setattr(time, "thread_time", itertools.count().__next__)
    assert fair_clock() is time.thread_time


@pytest.mark.parametrize(("least", "error"), [(0, 1), (1, 0.02)])
def test_a_call_shorter_than_a_tick_never_takes_no_time(least, error):
    now = [0.01]

    def call():
        now[0] += 1e-4

    seconds, _ = timed(call, least, clock=lambda: now[0] // TICK * TICK)
    assert seconds > 0
    assert 1e-4 / seconds == pytest.approx(1, abs=error)
