"""How long the rule list takes to learn: beside JRip from 5,000 rows, and alone up to 10⁶ × 20.

Both learn from a whole table that is already in memory, on one thread. JRip gets its best time
in a warm JVM, and the rule list its median. Timing JRip needs a JDK, to run TimeJRip.java.
"""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import learners, tables
from benchmarks.timing import seconds
from lrs import datasets
from lrs.estimators import ThreeWayClassifier


def synthetic(rows):
    """15 columns of numbers and 5 of text. Five decide the odds, along a curved boundary."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 15))).add_prefix("number ")
    for at in range(5):
        X[f"text {at}"] = random.choice(list("abcdefgh"), rows)
    a, b, c, d = X.iloc[:, :4].to_numpy().T
    odds = 2 * a + b * c - d**2 + 2 * X["text 0"].isin(["a", "b"])
    return X, odds > random.logistic(size=rows)


def jrip_seconds(loaded):
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.arff") for name in loaded]
        for path, (X, y) in zip(paths, loaded.values(), strict=True):
            learners.write_arff(path, X, y, slice(None))
        program = Path(__file__).with_name("TimeJRip.java")
        times = subprocess.check_output(["java", "-cp", learners.WEKA, program, *paths], text=True)
    return dict(zip(loaded, map(float, times.split()), strict=True))


def timed(name, X, y):
    fit, model = seconds(partial(ThreeWayClassifier().fit, X, y))
    predict, _ = seconds(partial(model.predict, X), budget=0.2)
    facts = {"table": name, "rows": len(X), "columns": X.shape[1], "rules": len(model.rules())}
    return facts | {"fit": fit, "predict": predict}


def measure():
    ThreeWayClassifier().fit(*synthetic(1000))  # compiles
    loaded = {n: tables.load(n) for n, table in datasets.REGISTRY.items() if table.rows >= 5000}
    for name, peer in jrip_seconds(loaded).items():
        yield timed(name, *loaded[name]) | {"JRip": peer}
    for rows in (10**3, 10**4, 10**5, 10**6):
        yield timed("synthetic", *synthetic(rows))
