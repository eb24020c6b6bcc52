"""lrs.reduct against scikit-rough's greedy entropy reduct."""

from functools import partial

import lrs
from benchmarks.peers import time_outside
from benchmarks.shapes import Real, Shape, described
from benchmarks.timing import peak_bytes, seconds

K = 10**3
SERIES = {
    "rows, random classes": [Shape(10**power, 20) for power in range(2, 7)],
    "rows, planted classes": [Shape(10**power, 20, planted=True) for power in range(2, 7)],
    "columns": [Shape(5 * K, columns) for columns in (5, 50, 500, 5000)],
    "": [
        *(Real(name) for name in ("sonar", "satimage", "magic", "shuttle")),
        Shape(5 * K, 500, planted=True),
        Shape(10 * K, 5),
        Shape(10 * K, 40, 10, classes=10),
        Shape(30 * K, 12, 3, classes=100),
        Shape(100 * K, 5),
        Shape(100 * K, 30, 2),
        Shape(100 * K, 20, 10, planted=True),
        Shape(100 * K, 15, 20, skew=True),
        Shape(100 * K, 20, granules=5 * K, classes=3),
        Shape(100 * K, 20, concept=0.001),
        Shape(300 * K, 10, 6, classes=5, planted=True),
    ],
}
briefly = partial(seconds, budget=0.5)


def measure():
    for series, shapes in SERIES.items():
        frames = [shape.frame() for shape in shapes]
        outside = time_outside("scikit-rough", frames)
        for shape, frame, (peer, theirs) in zip(shapes, frames, outside, strict=True):
            table = lrs.DecisionTable(frame)
            found = lrs.reduct(table)  # compiles what this shape needs
            built, _ = briefly(lrs.reduct, lambda f=frame: [lrs.DecisionTable(f)])
            theirs = [table.attributes[position] for position in theirs]
            assert lrs.is_reduct(table, found.attributes)
            yield described(shape, series) | {
                "built": built,
                "from_pandas": briefly(lambda f=frame: lrs.reduct(lrs.DecisionTable(f)))[0],
                # What a greedy entropy reduct keeps is the whole distribution.
                "distribution": briefly(partial(lrs.reduct, table, "distribution"))[0],
                "peak_bytes": peak_bytes(partial(lrs.reduct, table)),
                "size": len(found.attributes),
                "peer": peer,
                "peer_size": len(theirs),
                "peer_valid": lrs.is_reduct(table, theirs, "distribution").valid,
            }
