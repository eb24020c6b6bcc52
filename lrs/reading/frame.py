"""From a file's columns to a typed frame."""

import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrs.reading.columns import COMMA, POINT, Column
from lrs.reading.layout import HEAD
from lrs.reading.source import Cells, Source

FRACTION = r"(?m)^ *-?(?![1-9]\d{0,2}[.,]\d{3} *$)\d+([.,])\d+ *$"  # but not 1.234
NUMBER = rf"^\s*({POINT}|{COMMA})\s*$"
NULLABLE = {
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def typed_frame(source: Source) -> pd.DataFrame:
    """The source gives up its columns one by one, so that the table is not held twice."""
    names, noted = list(source.columns), len(source.notes)
    kinds = source.declared | dict.fromkeys(names if source.types else source.ignore, "text")
    kinds |= dict.fromkeys(source.categories, "category") | source.types
    if not source.declared:
        source.missing += ["", "?"]
    if source.unit == "line" and not source.decimal:
        source.decimal = _shown_mark(
            source.columns[name] for name in names if kinds.get(name, "number") == "number"
        )

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each = pool.map if len(source.lines) > 10_000 else map
        typed = each(lambda name: _typed(name, kinds.get(name), source), names)
        table = pa.table(list(typed), names)
    source.notes[noted:] = sorted(source.notes[noted:])  # whichever thread came first

    frame = table.to_pandas(date_as_object=False)
    for name, cells in zip(names, table, strict=True):
        if cells.null_count and cells.type in NULLABLE:  # or pandas would make them floats
            frame[name] = cells.to_pandas(types_mapper=NULLABLE.get)
        if kinds.get(name) == "category":
            frame[name] = frame[name].astype("category")
    return frame


def _shown_mark(columns: Iterable[Cells]) -> str | None:
    """The decimal mark, if the first rows leave no doubt of it."""
    heads = ("\n".join(filter(None, cells[:HEAD].to_pylist())) for cells in columns)
    marks = {found[1] for head in heads if (found := re.search(FRACTION, head))}
    return marks.pop() if len(marks) == 1 else None


def _typed(name: str, kind: str | None, source: Source) -> Cells:
    cells = source.columns.pop(name)
    if source.types.get(name) == "text" or cells.type == pa.string_view():
        cells = cells.cast("string")
    if cells.type not in (pa.string(), pa.large_string()):  # it was stored with its type
        return cells
    # `Column` looks at each distinct value in Python, so spare it columns that have many.
    head = cells[: HEAD + len(cells) // 100]
    if kind in (None, "number") and len(head.unique()) > len(head) / 10:
        if source.unit != "row" and (numbers := _plain_numbers(cells, source)):
            return numbers
        free = len(cells.unique()) > max(100, len(cells) / 2) and name not in source.ignore_case
        if free and not kind and not pc.any(pc.match_substring_regex(cells, NUMBER)).as_py():
            kind = "text"  # identifiers and remarks, whose spellings are not merged
    if kind == "text":
        return _without(
            cells if source.declared else pc.utf8_trim_whitespace(cells), source.missing
        )
    return Column(name, cells, source).typed(kind)


def _plain_numbers(cells: Cells, source: Source) -> Cells | None:
    """A short cut for numbers such as -12 or 1.5, of which no two are spellings of one.

    Where most values differ, Arrow is tens of times faster than `Column`.
    """
    text = _without(pc.ascii_trim_whitespace(cells), [*source.missing, "NA"])
    sample = " ".join(filter(None, text[:HEAD].to_pylist())) + " "
    whole = re.fullmatch(r"(-?\d+ )+", sample)
    plain = rf"(-?\d{{1,15}}([{source.decimal}]\d+)?(e-?\d+)? )+"
    if not (whole or (source.decimal and re.fullmatch(plain, sample))):
        return None
    if source.decimal == ",":  # a point becomes what is no number
        text = pc.replace_substring(pc.replace_substring(text, ".", ";"), ",", ".")
    try:
        numbers = text.cast("int64" if whole else "double")
        after_zero = text.filter(pc.starts_with(text, "0")).cast("double")  # fails on 0x10
    except pa.ArrowInvalid:
        return None
    # 007 may meet 7 anywhere. 1.10 beside 1.1 is only worth a note, so the first rows will do.
    rows = None if after_zero.to_numpy().max(initial=0) >= 1 else 1000
    return numbers if len(text[:rows].unique()) == len(numbers[:rows].unique()) else None


def _without(text: Cells, gaps: list[str]) -> Cells:
    return pc.if_else(pc.is_in(text, pa.array(gaps, text.type)), None, text)
