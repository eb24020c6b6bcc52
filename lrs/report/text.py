"""Users' text stays text: on a page, in a terminal and in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

_UNSEEN = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_FORMULA = r"(\s*[=@＝＋－＠]|[\t\r]|\s*[-+][\d., ]*([^\d., %]|%[\s\S]))"  # -5 is none


def printable(value: Any) -> str:
    r"""Text with its control characters spelt out.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return re.sub(_UNSEEN, lambda found: ascii(found[0])[1:-1], str(value))


def write_sheet(path: Path, columns: Iterable) -> None:
    """Write named columns as a CSV file that is safe to open in a spreadsheet."""
    names, cells = zip(*columns, strict=True)
    with path.open("wb") as file:
        file.write(b"\xef\xbb\xbf")  # without this mark, Excel garbles accents
        csv.write_csv(pa.table(list(map(_inert, cells)), list(_inert(names))), file)


def _inert(values: Any) -> pd.Series:
    """Cells that a spreadsheet would run as a formula get the apostrophe that marks text.

    >>> _inert(["=1+1", "-5", "-A1", "a=b"]).tolist()
    ["'=1+1", '-5', "'-A1", 'a=b']
    """
    column = pd.Series(values)
    if column.dtype.kind in "iuf":
        return column
    if column.dtype == object:  # Parquet's bytes and lists
        column = column.map(str, na_action="ignore")
    text = column.astype("str")
    if not text.drop_duplicates().str.match(_FORMULA).any():  # this spares most of the time
        return text
    return text.mask(text.str.match(_FORMULA), "'" + text)
