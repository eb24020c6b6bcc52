"""Text with one row a line: CSV, TSV and UCI's `.data`."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from lrs.reading.grid import Grid, Options, Row, gather
from lrs.reading.layout import HEAD, filled, find_header, wanted
from lrs.reading.limits import check_shape


def read_delimited(text: bytes, options: Options, has_header: bool) -> Grid:
    """The cells of UTF-8 text whose lines end in LF."""
    if b"\0" in text[:2]:
        raise ValueError(
            "the file starts with a NUL character: set `encoding`, perhaps to utf-16-le"
        )
    if declared := re.match(rb'"?sep=([ -~\t])"?[,;]*(?=\n)', text):  # Excel's first line
        separator, text = declared[1].decode(), text[declared.end() :]
    else:
        separator = _separator(text, options, spaces=not has_header)
    if separator == " ":
        text = text.replace(b"\t", b" ")
    last, names, notes = find_header(_rows(text, separator), options, "line", has_header)
    if len(names) < 2:
        raise ValueError(
            f"found only one column, {names[0][:80]!r}: separate the columns by commas, "
            "semicolons, tabs or |, or set `header` to the line that names them"
        )
    count = text.count(b"\n") + (not text.endswith(b"\n"))
    check_shape(count, len(names))
    columns = _regular(text, separator, last, count - last, len(names))
    lines = np.arange(last + 1, count + 1)
    if columns is None:
        rows = (r for r in _rows(text, separator) if r[0] > last)
        columns, lines = gather(_even(rows, names, options.skip), len(names))
    return Grid(names, columns, lines, notes, separator=separator)


def _separator(text: bytes, options: Options, spaces: bool) -> str:
    """The separator that splits every line from the header on, and most evenly."""
    head = b"".join(
        line for _, line in islice(wanted(enumerate(io.BytesIO(text), 1), options), HEAD)
    )
    lines = [line for line in re.sub(rb'"[^"]*"', b"x", head).split(b"\n") if line.strip()]
    signs = [sign for sign in "\t;,|" + " " * spaces if ord(sign) in head]
    counts = {sign: [line.count(ord(sign)) for line in lines] for sign in signs}
    split = {sign: np.flatnonzero(found) for sign, found in counts.items()}
    most = max(map(len, split.values()), default=0)
    likely = [sign for sign in counts if 2 * len(split[sign]) > most]

    def score(sign: str) -> tuple[bool, bool, int, int, int]:
        first = split[sign][0]
        late = first and any(
            counts[s][first - 1] == counts[s][first] > 0 for s in likely if s != " "
        )
        left_whole = counts[sign][first:].count(0)
        even = max(Counter(counts[sign]).values())
        return sign != " ", not late, -left_whole, len(split[sign]), even

    best = max(likely, key=score, default=",")
    return " " if spaces and best == "\t" and b"  " in head else best  # UCI pads with both


def _regular(
    text: bytes, separator: str, skip: int, rows: int, width: int
) -> list[pa.ChunkedArray] | None:
    """The columns, by Arrow's fast parser, if each line is one row of that width."""
    if separator == " " or (b'"' in text and f"{separator} ".encode() + b'"' in text):
        return None
    names = [str(at) for at in range(width)]
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip, block_size=1 << 23),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if len(table) == rows:
            return list(table.columns)
    return None


def _rows(text: bytes, separator: str) -> Iterator[Row]:
    """Each row with the number of its first line."""
    taken: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.BytesIO(text):
            taken.append((line.strip() if separator == " " else line).decode())
            yield taken[-1]

    line = 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:  # a stray quote would swallow the rows that follow it
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield line, cells
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quote that is not closed, or a cell that is too long ({error}): "
            "correct it in the file"
        ) from None


def _even(rows: Iterable[Row], names: list[str], skip: frozenset[int]) -> Iterator[Row]:
    """The rows, as long as each has a cell for every name and nothing beyond."""
    least = max(at for at, name in enumerate(names) if name) + 1
    for line, cells in rows:
        ragged = len(cells) < least or filled(cells[len(names) :])
        if ragged and filled(cells) and line not in skip:
            raise ValueError(
                f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)} where the table has "
                f"{least} columns ({', '.join(cells)[:60]!r}): correct it (an empty cell needs "
                f"its separator, a separator in a cell needs quotes), or add {line} to `skip`"
            )
        yield line, cells
