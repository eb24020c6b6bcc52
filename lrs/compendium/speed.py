"""The recorded benchmarks, which `make benchmark` writes and the notebooks draw."""

import json

import pandas as pd

from lrs.support import paths

FOLDER = paths.ROOT / "data" / "results" / "speed"


def results(suite: str) -> pd.DataFrame:
    """One suite's record. Times are in seconds."""
    return pd.read_csv(FOLDER / f"{suite}.csv")


def stamp(suite: str) -> str:
    """The processor and the versions that a suite was measured with."""
    facts = json.loads((FOLDER / f"{suite}.stamp.json").read_text(encoding="utf-8"))
    return f"Measured on {facts['processor']}; {facts['versions']}; {facts['peers']}."
