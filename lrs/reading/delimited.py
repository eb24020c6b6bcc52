"""Text with one row a line: CSV, TSV, UCI's `.data`, and cells separated by spaces."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from lrs.reading.layout import HEAD, Line, filled, find_header, tidy
from lrs.reading.source import Cells, Row, Source, check, gather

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
    header = find_header(_rows(text, source), source, uci)
    count, width = text.count(b"\n") + (not text.endswith(b"\n")), len(header.cells)
    check(count * width, "cells")
    columns, lines = _regular(text, source.separator, header), np.arange(header.at, count) + 1
    if not columns or len(columns[0]) != len(lines):
        columns, lines = gather(_even(_rows(text, source), header), width)
    source.fill(header.cells, columns, lines)
    tidy(header, source)


def _separator(text: bytes, source: Source, uci: bool) -> str:
    """The sign that occurs in the most lines in a row; in a tie, the most evenly."""
    wanted = (content for line, content in enumerate(io.BytesIO(text), 1) if source.wants(line))
    head = re.sub('"[^"]*"', "x", b"".join(islice(wanted, HEAD)).decode())
    lines = list(filter(str.strip, head.split("\n")))
    if not lines or lines[0] in source.types:
        return ","

    def reach(sign: str) -> tuple[int, int]:
        counts = [line.count(sign) for line in lines]
        runs = [len(list(run)) * found for found, run in groupby(counts, bool)]
        return max(runs), -len(set(counts))

    best, rival, *_ = sorted("\t;,|", key=reach, reverse=True)
    split = sum(best in line for line in lines)
    if " " in lines[0].strip() and " " in lines[-1].strip():
        if 2 * split <= len(lines) or (source.header and best not in lines[0]):
            return " "
        if best not in lines[0] and len({len(line.split()) for line in lines}) == 1:
            raise ValueError(
                f"the first line may be a title above cells separated by {best!r}, or names "
                "separated by spaces: set `header` to the line that names the columns"
            )
    if uci and best == "\t" and "  " in head:  # UCI pads with both
        return " "
    if split and reach(rival) == reach(best):
        doubt = f"{best!r} may be the separator, or {rival!r}: choose in a first line like sep=;"
        if best != "\t" and re.search(r",[^ \d]", lines[0]):  # unlike "1,5" or "weight, kg"
            raise ValueError(doubt)
        source.notes.append(f"Split at {best!r}; {doubt}")
    return best if split else ","


def _regular(text: bytes, separator: str, header: Line) -> list[Cells]:
    """The columns by Arrow's fast parser, or none if the text needs Python's."""
    unclosed = text.count(b'"', text.rfind(b"\n", 0, -1)) % 2  # Arrow would close it
    if separator == " " or unclosed or (b'"' in text and f'{separator} "'.encode() in text):
        return []
    types = {f"f{at}": "string" for at in range(len(header.cells))}
    with suppress(pa.ArrowInvalid):
        return read_csv(
            pa.BufferReader(text),
            ReadOptions(column_names=list(types), skip_rows=header.at, block_size=8_000_000),
            ParseOptions(delimiter=separator, ignore_empty_lines=False),
            ConvertOptions(column_types=types),
        ).columns
    return []


def _rows(text: bytes, source: Source) -> Iterator[Row]:
    """Each row with the number of its first line. One that is not wanted has no cells."""
    taken: list[str] = []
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


def _even(rows: Iterator[Row], header: Line) -> Iterator[Row]:
    """The rows below the header, as long as each has a cell for every name and nothing beyond."""
    least, width = np.flatnonzero(header.cells)[-1] + 1, len(header.cells)
    for line, cells in rows:
        if line <= header.at:
            continue
        if (len(cells) < least or filled(cells[width:])) and filled(cells):
            raise ValueError(
                f"line {line} has {len(cells)} cell(s) where the table has "
                f"{least} columns ({', '.join(cells)[:60]!r}): correct it (an empty cell needs "
                f"its separator, a separator in a cell needs quotes), or add {line} to `skip`; "
                "if the table starts further down, set `header` to its first line"
            )
        yield line, cells + [""] * (width - len(cells))
