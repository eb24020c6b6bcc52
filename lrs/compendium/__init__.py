"""The runner, the records and the look of the chapters. Experiments and claims are in the chapters.

A chapter starts a `Run`, and hands it each experiment to loop over the tables.
"""

from typing import Any


def __getattr__(name: str) -> Any:
    """`Run` loads on first use, so that `lrs reproduce` does not wait for matplotlib."""
    if name != "Run":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from lrs.compendium.run import Run

    return Run
