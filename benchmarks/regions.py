"""lrs.regions against polars, DuckDB and pandas."""

from functools import partial

import numpy as np

import lrs
from benchmarks.engines import ENGINES
from benchmarks.shapes import Real, Shape, described
from benchmarks.timing import peak_bytes, seconds

K, M = 10**3, 10**6
SERIES = {
    "rows, 20 columns": [Shape(10**power, 20) for power in range(2, 8)],
    "rows, 5 columns": [Shape(10**power, 5, 10) for power in range(2, 8)],
    "columns": [Shape(10 * K, columns, 3) for columns in (5, 50, 500, 5000)],
    "": [
        *(Real(name) for name in ("wilt", "satimage", "magic", "shuttle")),
        Shape(100 * K, 5, 2, "category"),
        Shape(100 * K, 8, 30, "str"),
        Shape(100 * K, 5, 3, "long"),
        Shape(100 * K, 300, 3, granules=20 * K),
        Shape(M, 5, 2),
        Shape(M, 5, 100 * K),
        Shape(M, 6, 7, "sparse"),
        Shape(M, 20, 10, granules=K),
        Shape(M, 20, 10, granules=200 * K),
        Shape(M, 10, missing=0.1),
        Shape(M, 10, 100, skew=True),
        Shape(M, 9, 5, classes=1000),
        Shape(M, 9, 5, concept=0.001),
        Shape(M, 9, 5, concept=0.99),
        Shape(M, 60, 2),
        Shape(M, 5, 4, "category"),
        Shape(M, 20, 12, "category", missing=0.05, skew=True),
        Shape(M, 5, 4, "str"),
        Shape(M, 20, 6, "str", missing=0.05),
        Shape(M, 5, 100 * K, "str"),
        Shape(M, 5, 50, "long"),
        Shape(M, 5, 4, "object"),
        Shape(5 * M, 12),
    ],
}


def _three_regions(table):
    found = lrs.regions(table, 1, 0.7, 0.3)
    return found.positive, found.boundary, found.negative


def _plain_pass(frame):
    """Reading as many bytes as the frame holds, once, on one core."""
    words = np.ones(frame.memory_usage(index=False).sum() // 8, np.uint64)
    return seconds(partial(np.bitwise_or.reduce, words), budget=0.1)[0]


def _fastest_forms(frame, expected, beaten):
    """For each peer its fastest form. Only forms that come close to the best are timed again.

    A form that took over half a second, and twice as long as another of the same peer, joins
    ``beaten``, and is not tried on the larger tables of a series.
    """
    best, found = np.inf, {}
    for peer, forms in ENGINES.items():
        times = {}
        for form, call in forms(frame, list(frame)[:-1], 1).items():
            if (peer, form) in beaten:
                continue
            times[form], region = seconds(call, most=0)
            assert np.array_equal(region, expected), f"{peer} ({form}) gives other regions"
            if times[form] < 0.05 or times[form] < min(2 * best, 1):
                times[form] = min(times[form], seconds(call, budget=0.1, most=30)[0])
            best = min(best, times[form])
        form = min(times, key=times.get)
        found |= {peer: times[form], f"{peer}_form": form}
        beaten |= {(peer, slow) for slow in times if times[slow] > max(0.5, 2 * times[form])}
    return found


def measure():
    for series, shapes in SERIES.items():
        beaten = set()
        for shape in shapes:
            frame = shape.frame()
            build = partial(lrs.DecisionTable, frame)

            def from_pandas(build=build):
                return _three_regions(build())

            positive, boundary, _ = from_pandas()  # compiles what this shape needs
            built, _ = seconds(_three_regions, lambda b=build: [b()], 0.5)
            yield described(shape, series) | {
                "built": built,
                "from_pandas": seconds(from_pandas, budget=0.5)[0],
                "peak_bytes": peak_bytes(from_pandas),
                "plain_pass": _plain_pass(frame),
                **_fastest_forms(frame, 2 * positive + boundary, beaten if series else set()),
            }
