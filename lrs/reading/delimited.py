"""Text with one row a line: CSV, TSV, UCI's `.data`, and cells separated by spaces."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from lrs.reading.layout import HEAD, filled, find_header, tidy
from lrs.reading.source import Source, check, gather

# Rseslib's two forms, and that of LERS.
DECLARATIONS = (
    rb"(?ms)^(\\beginheader.*?\\endheader|ATTRIBUTES \d+.*?^OBJECTS \d+|<[adx\s]+>\s*\[.*?\])"
)


def read_delimited(text: bytes, source: Source, uci: bool) -> None:
    """The cells of UTF-8 text whose lines end in LF."""
    if source.header is None and (block := re.search(DECLARATIONS, text[:100_000])):
        span = f"1-{len(text[: block.end()].splitlines())}"
        raise ValueError(
            f"lines {span} are declarations: add {span} to `skip`, and set `header` to 0"
        )
    if declared := re.match(rb'"?sep=([ -~\t])"?[,;]*(?=\n)', text):  # Excel's first line
        source.separator, text = declared[1].decode(), text[declared.end() :]
    else:
        source.separator = _separator(text, source, uci)
    last, header = find_header(_rows(text, source), source, uci)
    count = text.count(b"\n") + (not text.endswith(b"\n"))
    check(count * len(header), "cells")
    columns = _regular(text, source.separator, last, len(header))
    lines: Any = np.arange(last, count) + 1
    if not columns or len(columns[0]) != len(lines):
        columns, lines = gather(_even(_rows(text, source), last, header), len(header))
    tidy(source, dict(enumerate(header, 1)), columns, lines)


def _separator(text: bytes, source: Source, uci: bool) -> str:
    """The separator that splits every line from the header on, and most evenly."""
    wanted = (content for line, content in enumerate(io.BytesIO(text), 1) if source.wants(line))
    head = re.sub('"[^"]*"', "x", b"".join(islice(wanted, HEAD)).decode())
    lines = re.findall(r".*\S.*", head)
    if not lines or lines[0] in source.types:
        return ","
    counts = pd.DataFrame({sign: [line.count(sign) for line in lines] for sign in "\t;,|"})
    split = (counts > 0).sum()
    if 2 * split.max() <= len(lines) and " " in lines[0].strip() and " " in lines[-1].strip():
        return " "
    likely = counts.loc[:, 2 * split > split.max()]
    # The lines that a sign splits into as many cells as it does the next.
    steady = (likely > 0) & (likely == likely.shift(-1))

    def score(sign: str) -> tuple:
        first = (likely[sign] > 0).idxmax()
        late = first and steady.loc[first - 1].any()  # as a decimal comma is, under the header
        return not late, split[sign] + first, split[sign], steady[sign].sum()

    best = max(likely, key=score, default=",")
    return " " if uci and best == "\t" and "  " in head else best  # UCI pads with both


def _regular(text: bytes, separator: str, skip: int, width: int) -> list:
    """The columns by Arrow's fast parser, or none if the text needs Python's."""
    unclosed = text.count(b'"', text.rfind(b"\n", 0, -1)) % 2  # Arrow would close it
    if separator == " " or unclosed or (b'"' in text and f'{separator} "'.encode() in text):
        return []
    types = {f"f{at}": "string" for at in range(width)}
    with suppress(pa.ArrowInvalid):
        return read_csv(
            pa.BufferReader(text),
            ReadOptions(column_names=list(types), skip_rows=skip, block_size=8_000_000),
            ParseOptions(delimiter=separator, ignore_empty_lines=False),
            ConvertOptions(column_types=types),
        ).columns
    return []


def _rows(text: bytes, source: Source) -> Iterator:
    """Each row with the number of its first line. One that is not wanted has no cells."""
    taken: list = []
    line, separator = 1, source.separator

    def lines() -> Iterator[str]:
        for content in map(bytes.decode, io.BytesIO(text)):
            if separator == " ":
                content = content.replace("\t", " ").strip() + "\n"
            taken.append(content)
            yield content
        taken.append("")  # so that a quote left open in the last line counts as spanning lines

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:  # a stray quote would swallow the rows that follow it
                next(csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=True))
            yield line, cells * source.wants(line)
            line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quote that is not closed, or a cell that is too long ({error}): "
            "correct it in the file"
        ) from None


def _even(rows: Iterator, last: int, header: list) -> Iterator:
    """The rows below the header, as long as each has a cell for every name and nothing beyond."""
    least = np.flatnonzero(header)[-1] + 1
    for line, cells in rows:
        if line <= last:
            continue
        if (len(cells) < least or filled(cells[len(header) :])) and filled(cells):
            raise ValueError(
                f"line {line} has {len(cells)} cell(s) where the table has "
                f"{least} columns ({', '.join(cells)[:60]!r}): correct it (an empty cell needs "
                f"its separator, a separator in a cell needs quotes), or add {line} to `skip`; "
                "if the table starts further down, set `header` to its first line"
            )
        yield line, cells
