"""The verdicts that a chapter can give, and how they are shown and stored."""

from pathlib import Path

import pandas as pd

from lrs.compendium.records import RESULTS

VERDICTS = ("holds only when", "holds", "does not hold", "not reproduced", "not tested")
COLUMNS = ["claim", "verdict", "evidence"]


def outcome(verdict: str) -> str:
    """The verdict without its condition or reason.

    >>> outcome("holds only when X is large")
    'holds only when'
    """
    for start in VERDICTS:
        if verdict.startswith(start):
            return start
    raise ValueError(f"the verdict {verdict!r} starts with none of {VERDICTS}")


def bold(verdict: str) -> str:
    return verdict.replace(outcome(verdict), f"**{outcome(verdict)}**", 1)


def markdown(verdicts: pd.DataFrame) -> str:
    """A frame of verdicts as a Markdown table."""
    header = [name.capitalize() for name in verdicts]
    rows = verdicts.assign(verdict=verdicts["verdict"].map(bold)).to_numpy().tolist()
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in [header, [":--"] * len(header), *rows]
    )


def file(root: Path, chapter: str) -> Path:
    """Where the run in the folder `root` keeps a chapter's verdicts."""
    return root / RESULTS / "verdicts" / f"{chapter[:2]}.csv"
