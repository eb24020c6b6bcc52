"""A sheet of an Excel workbook, as the text of its cells."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from lrs.reading.grid import Grid, Options, clean, find_name, gather
from lrs.reading.layout import HEAD, filled, find_header
from lrs.reading.limits import check, check_shape

# openpyxl's streaming mode reports neither of these, and its other mode holds every cell.
MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="(\w+:\w+)"')
UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(path: Path, options: Options) -> Grid:
    with zipfile.ZipFile(path) as archive:
        check(sum(part.file_size for part in archive.infolist()), "bytes of unpacked workbook")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would not save
        book = ExcelReader(file, read_only=True, data_only=True)
        book.read()
        sheet = _choose(book.wb.worksheets, options.sheet)
        parts = {entry.name: link.target for entry, link in book.parser.find_sheets()}
        xml = book.archive.read(parts[sheet.title])
        if formula := UNCOMPUTED.search(xml):
            raise ValueError(
                f"cell {formula[1].decode()} holds a formula that was never computed: "
                "open the file in a spreadsheet program and save it"
            )
        rows = list(_rows(sheet, options.decimal))
    while rows and not rows[-1]:
        rows.pop()
    width = max(map(len, rows), default=0)
    check_shape(len(rows), width)
    merged = [range_boundaries(cells.decode()) for cells in MERGED.findall(xml)]
    _unmerge(rows, merged, across_from=len(rows))
    last, names, notes = find_header(enumerate(rows, 1), options, "row")
    _unmerge(rows, merged, across_from=last)
    if len(book.wb.worksheets) > 1:
        notes.insert(0, f"Read the sheet {sheet.title!r}.")
    columns, lines = gather(enumerate(rows[last:], last + 1), width)
    return Grid([*names, *[""] * width][:width], columns, lines, notes, unit="row")


def _choose(sheets: list[Any], name: str | None) -> Any:
    titles = {clean(sheet.title): sheet for sheet in sheets}
    if name is not None:
        return titles[find_name(name, list(titles), "sheet")]
    tables = [
        title
        for title, sheet in titles.items()
        if sheet.sheet_state == "visible"
        and sum(filled(cells) > 1 for cells in islice(_rows(sheet, None), HEAD)) > 1
    ]
    if len(tables) > 1:
        raise ValueError(f"several sheets hold a table: set `sheet` to one of {tables}")
    return titles[tables[0]] if tables else sheets[0]


def _rows(sheet: Any, decimal: str | None) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
    for values in sheet.iter_rows(values_only=True):
        end = len(values)
        while end and values[end - 1] is None:
            end -= 1
        yield [_text(value, decimal or ".") for value in values[:end]]


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float) and abs(value) < 1e15:  # Excel's 15 digits: 0.1 + 0.2 is 0.3
        return f"{value:.15g}".replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _unmerge(rows: list[list[str]], merged: list[Any], across_from: int) -> None:
    """Repeat a merged cell's value downwards, and across too unless it is a title or a remark."""
    for left, top, right, bottom in merged:
        if top <= len(rows) and left <= len(rows[top - 1]):
            first = rows[top - 1]
            end = right if top > across_from and filled(first) > 1 else left
            for cells in rows[top - 1 : bottom]:
                if cells:
                    cells += [""] * (end - len(cells))
                    cells[left - 1 : end] = [first[left - 1]] * (end - left + 1)
