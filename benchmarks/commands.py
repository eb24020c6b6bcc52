"""What a user waits for in a new process: imports, first calls and the commands."""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import time

from benchmarks.shapes import Shape
from benchmarks.timing import seconds

IMPORT = "import time; t = time.time(); from lrs import regions; print(time.time() - t)"
FIRST_CALL = """
import time, numpy as np, pandas as pd
from lrs import DecisionTable, reduct, regions
frame = pd.DataFrame(np.random.default_rng(0).integers(0, {values}, (10**5, 20))){typed}
t = time.time()
table = DecisionTable(frame)
{call}
print(time.time() - t)
"""
TABLES = {  # other types and more values need more loops
    "integers": {"values": 4, "typed": ""},
    "mixed": {
        "values": [2, 3, 10, 30, 4] * 4,
        "typed": ".astype({0: str, 1: float, 2: 'category'})",
    },
}


def measure():
    with TemporaryDirectory() as folder:

        def run(*arguments, **variables):
            command, environment = [sys.executable, *arguments], os.environ | variables
            return subprocess.run(
                command, cwd=folder, env=environment, check=True, capture_output=True
            )

        def cold(*arguments):
            with TemporaryDirectory() as cache:
                return run(*arguments, NUMBA_CACHE_DIR=cache)

        def predict(path):  # by the model of the job before, which analysed this file
            Path(folder, "decisions.csv").unlink(missing_ok=True)
            return run("-m", "lrs", "predict", f"lrs-{path.stem}/model.json", path)

        jobs = {
            "import pandas, numba (for scale)": (run, "-c", "import pandas, numba"),
            "lrs --help": (run, "-m", "lrs", "--help"),
            "lrs datasets": (run, "-m", "lrs", "datasets"),
        }
        timed_inside = {"from lrs import regions": (run, IMPORT, 7)}
        for call, kind in product(("regions(table, 1)", "reduct(table)"), TABLES):
            name, code = call.partition("(")[0], FIRST_CALL.format(call=call, **TABLES[kind])
            for job, start in {"ever, compiling": cold, "in a process": run}.items():
                timed_inside[f"first {name} {job}, {kind}"] = start, code, 1 if start is cold else 3
        for shape in (
            Shape(10**4, 20, dtype="float", planted=True),
            Shape(10**6, 20, dtype="float", planted=True),
            Shape(10**6, 20),
        ):
            path = Path(folder, f"table{len(jobs)}.csv")
            shape.frame().round(4).to_csv(path, index=False)
            jobs[f"lrs analyze, {shape}"] = run, "-m", "lrs", "analyze", path
            if shape.planted:
                jobs[f"lrs predict, {shape}"] = predict, path
            if shape.rows == 10**4:
                jobs[f"lrs analyze, {shape}, compiling"] = cold, "-m", "lrs", "analyze", path
        for name, (start, code, repeats) in timed_inside.items():
            times = [(time(), float(start("-c", code).stdout), time()) for _ in range(repeats)]
            process = median(after - before for before, _, after in times)
            yield {"job": name, "seconds": process, "alone": median(t[1] for t in times)}
        for name, (call, *arguments) in jobs.items():
            yield {"job": name, "seconds": seconds(call, lambda a=arguments: a, budget=3)[0]}
