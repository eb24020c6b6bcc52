"""Every public function and estimator, as the table grows tenfold at a time."""

from collections import deque
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import lrs
from benchmarks.shapes import Real, Shape, described
from benchmarks.timing import peak_bytes, seconds
from lrs import estimators

ROWS = [10**power for power in range(3, 7)]
SERIES = {
    "rows": [Shape(rows, 12, planted=True) for rows in ROWS],
    "rows, noisy text": [Shape(rows, 12, 9, "str", 0.05, True, classes=20) for rows in ROWS],
    "columns": [Shape(2000, columns, planted=True) for columns in (5, 50, 500, 5000)],
    "": [Real("wine"), Real("satimage"), Real("shuttle"), Shape(10**5, 6, 10**5, classes=1000)],
}
SLOW = 2.0  # seconds, after which a call is not tried on the next size of its series


def calls(frame, folder):
    """Name and call, one at a time, since some need another's result."""
    table, x, y = lrs.DecisionTable(frame), frame.iloc[:, :-1], frame["class"]
    best = lrs.reduct(table).attributes
    yield "DecisionTable", lambda: lrs.DecisionTable(frame)
    yield "regions", lambda: lrs.regions(table, y.iloc[0])
    yield "reduct", lambda: lrs.reduct(table)
    yield "reduct, tolerance", lambda: lrs.reduct(table, tolerance=0.05)
    yield "core", lambda: lrs.core(table)
    yield "is_reduct", lambda: lrs.is_reduct(table, best)
    yield "minimum_reduct", lambda: lrs.minimum_reduct(table, time_limit=SLOW)
    yield "all_reducts, first", lambda: deque(islice(lrs.all_reducts(table), 1))
    yield "rules", lambda: lrs.rules(table, best)
    yield "LiveTable", lambda: lrs.LiveTable(table)
    yield "ReductSelector", lambda: estimators.ReductSelector().fit_transform(x, y)
    model = estimators.ThreeWayClassifier()
    yield "classifier, fit", lambda: model.fit(x, y)
    if hasattr(model, "classes_"):  # unless fitting had become too slow to try
        yield "classifier, predict", lambda: model.predict(x)
        yield "classifier, explain", lambda: model.explain(x)
    if frame.size <= 2 * 10**7:
        frame.to_csv(path := Path(folder, "table.csv"), index=False)
        yield "read_table, CSV", lambda: lrs.read_table(path)
    if x.dtypes.iloc[0] == "int64":
        x = x + Shape(*x.shape, values=1, dtype="float").frame().iloc[:, :-1]
        raw = lrs.DecisionTable(pd.concat([x, y], axis=1))
        if frame.size <= 2 * 10**6:  # these are quadratic, and the suite `relations` goes on
            for relation in (lrs.Dominance(), lrs.Neighbourhood(0.15)):
                name, call = type(relation).__name__, partial(lrs.regions, raw, y.iloc[0])
                yield f"regions, {name}", partial(call, relation=relation)
                if frame.size <= 2 * 10**5 and raw.attributes[50:] == ():
                    call = partial(lrs.reduct, raw, "positive_region", relation=relation)
                    yield f"reduct, {name}", call
        yield "discretize, CAIM", lambda: raw.discretize("caim")
        yield "discretize, equal frequency", lambda: raw.discretize("equal_frequency")
        for cutter in (estimators.CAIMDiscretizer, estimators.EqualFrequencyDiscretizer):
            yield cutter.__name__, lambda cutter=cutter: cutter().fit_transform(x, y)


def measure():
    with TemporaryDirectory() as folder:
        for _, call in calls(Shape(3000, 5, planted=True).frame(), folder):
            call()  # compiles
        for series, shapes in SERIES.items():
            too_slow = set()
            for shape in shapes:
                for name, call in calls(shape.frame(), folder):
                    if name in too_slow:
                        continue
                    time = seconds(call, budget=0.15)[0]
                    if 1 < time < 2 * SLOW:  # its one call may have met a loop to compile
                        time = seconds(call, budget=0.15)[0]
                    too_slow |= {name} if series and time >= SLOW else set()
                    peak = peak_bytes(call) if series == "rows" and time < 0.5 else None
                    yield described(shape, series) | {
                        "call": name,
                        "seconds": time,
                        "peak_bytes": peak,
                    }
