"""Adding 1,000 rows to a LiveTable and asking for region sizes, against building anew."""

import itertools
from dataclasses import replace

import pandas as pd

import lrs
from benchmarks.shapes import Shape, described
from benchmarks.timing import seconds


def measure():
    for columns, values in ((20, 4), (8, 6)):
        for rows in (10**4, 10**5, 10**6, 3 * 10**6):
            shape, seeds, batches = Shape(rows, columns, values), itertools.count(1), []
            frame = shape.frame()
            live = lrs.LiveTable(lrs.DecisionTable(frame))

            def batch(shape=shape, seeds=seeds, batches=batches, live=live):
                if batches:  # so that the table keeps its size
                    live.remove(batches.pop())
                batches.append(replace(shape, rows=1000).frame(next(seeds)))
                return batches

            def update(rows, live=live):
                live.add(rows)
                return live.region_sizes(1)

            added, sizes = seconds(update, batch)
            whole = pd.concat([frame, *batches])
            rebuilt, expected = seconds(lambda f=whole: lrs.regions(lrs.DecisionTable(f), 1).sizes)
            assert sizes == expected
            yield described(shape, f"{columns} columns") | {"update": added, "rebuild": rebuilt}
