"""A sheet of a workbook, as the text of its cells."""

import re
import warnings
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from lrs.reading.layout import HEAD, find_header, tidy
from lrs.reading.source import Source, check, gather
from lrs.support.messages import known

# openpyxl's streaming mode reports none of these, and its other mode holds every cell.
MERGED = r'<(?:\w+:)?mergeCell ref="(\w+:\w+)"'
HIDDEN = r'<(?:\w+:)?col (?=[^>]*hidden="[1t])(?=[^>]*min="(\d+))(?=[^>]*max="(\d+))'
FORMULA = r'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>]*><f[^>]*?(?:/>|>([^<]*)</f>)(?:<v>([^<]*))?'

Sheet = list[dict[int, str]]  # each row's filled cells, by column


def read_workbook(path: Path, source: Source) -> None:
    source.unit = "row"
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
        rows, xml = (_xlsx if path.suffix.lower() in (".xlsx", ".xlsm") else _other)(file, source)
    used = sorted(set().union(*rows))  # one stray cell may lie thousands of columns out
    check(len(rows) * len(used), "cells")
    lines = [(line, [cells.get(at, "") for at in used]) for line, cells in enumerate(rows, 1)]
    header = find_header(lines, source)
    names = [cell or f"column_{at}" for cell, at in zip(header.cells, used, strict=True)]
    source.fill(names, *gather(iter(lines[header.at :]), len(used)))
    tidy(header, source)
    for low, high in re.findall(HIDDEN, xml):
        source.inputs += [
            name for at, name in zip(used, names, strict=True) if int(low) <= at <= int(high)
        ]
    source.notes += [f"Read the hidden column {name!r} too." for name in source.inputs]


def _xlsx(file: BinaryIO, source: Source) -> tuple[Sheet, str]:
    """The rows of the sheet, and its XML.

    Calamine is faster, but holds the whole rectangle out to the farthest cell, which can take
    gigabytes, and does not show formulas.
    """
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils import range_boundaries

    book = ExcelReader(file, read_only=True, data_only=True)
    check(sum(part.file_size for part in book.archive.infolist()), "bytes of unpacked workbook")
    book.read()
    sheets = {}
    for sheet in book.wb.worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
        sheets[sheet.title] = sheet.sheet_state == "visible"
    title, rows = _choose(sheets, lambda title: book.wb[title].values, source)
    parts = {entry.name: link.target for entry, link in book.parser.find_sheets()}
    xml = book.archive.read(parts[title]).decode()

    # XlsxWriter stores 0 for every formula, and asks for them to be computed on opening.
    stale = b"fullCalcOnLoad" in book.archive.read(book.parser.workbook_part_name)
    formulas = re.findall(FORMULA, xml)
    computed = {column for column, *_, value in formulas if value != "0" or not stale}
    for column, row, formula, value in formulas:
        if (not value or column not in computed) and source.wants(int(row)):
            raise ValueError(
                f"cell {column}{row} holds a formula that was never computed (={formula[:80]}): "
                "open the file in a spreadsheet program, recalculate it and save it"
            )

    # A merged cell repeats downwards, and across too unless it is a title or a remark.
    header = rows.index(max(rows, key=len)) + 1 if rows else 0
    for left, top, right, bottom in map(range_boundaries, re.findall(MERGED, xml)):
        if top <= len(rows) and left in (first := rows[top - 1]):
            end = right if top > header and len(first) > 1 else left
            for cells in filter(None, rows[top - 1 : bottom]):
                cells |= dict.fromkeys(range(left, end + 1), first[left])
    return rows, xml


def _other(file: BinaryIO, source: Source) -> tuple[Sheet, str]:
    """The rows of an xls, xlsb or ods sheet."""
    from python_calamine import SheetVisibleEnum, load_workbook

    book = load_workbook(file)

    def rows(title: str) -> list:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        return sheet.to_python(skip_empty_area=False, preserve_errors=True)

    sheets = {s.name: s.visible == SheetVisibleEnum.Visible for s in book.sheets_metadata}
    return _choose(sheets, rows, source)[1], ""


def _choose(visible: dict[str, bool], rows: Callable, source: Source) -> tuple[str, Sheet]:
    """The sheet that was asked for, or else the one visible sheet that holds a table."""
    tables = [
        title
        for title in filter(visible.get, visible)
        if sum(len(_cells(row, source)) > 1 for row in islice(rows(title), HEAD)) > 1
    ]
    if len(tables) > 1 and not source.sheet:
        raise ValueError(f"several sheets hold a table: set `sheet` to one of {tables}")
    title = str(known(source.sheet or [*tables, *visible][0], visible, "sheet"))
    if len(visible) > 1:
        source.notes.append(f"Read the sheet {title!r}.")
    cells = [_cells(row, source) for row in rows(title)]
    while cells and not cells[-1]:
        cells.pop()
    return title, cells


def _cells(row: Iterable[object], source: Source) -> dict[int, str]:
    """A row's filled cells by their column, counted from 1."""
    cells = {}
    for at, value in enumerate(row, 1):
        if isinstance(value, float) and abs(value) < 1e15:  # Excel's 15 digits: 0.1 + 0.2 is 0.3
            value = f"{value:.15g}".replace(".", source.decimal or ".")
        elif hasattr(value, "date"):
            value = str(value).removesuffix(" 00:00:00")
        if value is not None and (text := str(getattr(value, "value", value)).strip()):  # #DIV/0!
            cells[at] = text
    return cells
