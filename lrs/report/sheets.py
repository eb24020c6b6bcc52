"""rules.csv and regions.csv, made to be opened in a spreadsheet."""

import codecs
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lrs.approximation.regions import REGIONS
from lrs.report.findings import Findings
from lrs.report.folder import drafted
from lrs.report.source import DRAFT

_FORMULA, _HARMLESS = r"^\s*[-=+@＝＋－＠]|^[\t\r]", r"^\s*[-+][\d., ]*([eE][-+]?\d+)?%?$"


def save(found: Findings, out: str | None) -> None:
    """Write both files into a new or empty folder, or for the command into its draft."""
    if draft := os.environ.get(DRAFT):
        _write_both(found, Path(draft))
    elif out is not None:
        with drafted(Path(str(out))) as folder:
            _write_both(found, folder)


def _write_both(found: Findings, folder: Path) -> None:
    rules = [(n, _as_text(c) if n == "then" else pa.array(c)) for n, c in found.rules.items()]
    _write(folder / "rules.csv", rules)
    labels = found.source.labels
    words = pa.array([*REGIONS, None])
    regions = {"region for own class": found.own_regions(found.alpha, found.beta)}
    regions |= {f"region: {name}": placed.region for name, placed in found.regions.items()}
    columns = [("line in file", pa.array(labels.index))]
    columns += [(name, _as_text(column)) for name, column in labels.items()]
    _write(folder / "regions.csv", columns + [(k, words.take(v)) for k, v in regions.items()])


def _as_text(column: pd.Series) -> pa.Array:
    if column.dtype == object:  # Parquet's bytes, lists and times
        column = column.map(str, na_action="ignore")
    return pa.array(column.astype("str"))


def _write(path: Path, columns: Sequence[tuple[Any, pa.Array]]) -> None:
    names, cells = zip(*columns, strict=True)
    sheet = pa.table([inert(column) for column in cells], names=inert(pa.array(names)).to_pylist())
    with path.open("xb") as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel garbles accents
        pyarrow.csv.write_csv(sheet, file)


def inert(cells: pa.Array) -> pa.Array:
    """Cells that a spreadsheet would run as a formula get the apostrophe that marks text.

    >>> inert(pa.array(["=1+1", "-5", "-A1", "a=b"])).to_pylist()
    ["'=1+1", '-5', "'-A1", 'a=b']
    """
    if cells.type not in (pa.string(), pa.large_string()):
        return cells
    if not pc.any(risky := pc.match_substring_regex(cells, _FORMULA)).as_py():
        return cells
    risky = pc.and_not(risky, pc.match_substring_regex(cells, _HARMLESS))
    return pc.if_else(risky, pc.binary_replace_slice(cells, 0, 0, "'"), cells)
