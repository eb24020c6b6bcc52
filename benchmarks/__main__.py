"""Run the benchmarks and record them: ``make benchmark``, or ``make benchmark ARGS=regions``."""

import argparse
import json
from importlib import import_module
from pathlib import Path

import pandas as pd

from benchmarks import peers
from lrs.compendium.records import machine
from lrs.support.files import write

SUITES = (
    *("regions", "reducts", "caim", "relations", "rule_lists", "rule_list_speed"),
    *("interfaces", "growth", "updates", "commands", "cluster"),
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suites", nargs="*", help=f"default: {' '.join(SUITES)}")
parser.add_argument("--out", type=Path, default=peers.ROOT / "data" / "results" / "speed")


def main():
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()!r}; choose from {', '.join(SUITES)}")
    peers.install()
    for suite in arguments.suites or SUITES:
        rows = []
        for row in import_module(f"benchmarks.{suite}").measure():
            rows.append(row)
            print(
                suite,
                *(f"{v:.3g}" if isinstance(v, float) else v for v in row.values()),
                sep=" | ",
                flush=True,
            )
        table = pd.DataFrame(rows).to_csv(index=False, float_format="%.4g")
        stamp = json.dumps(machine() | {"peers": peers.versions()}, indent=1)
        write(arguments.out / f"{suite}.csv", table)
        write(arguments.out / f"{suite}.stamp.json", stamp + "\n")


if __name__ == "__main__":  # Dask's workers import this module again
    main()
