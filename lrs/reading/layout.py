"""Where the table lies in a text or a sheet: which line names the columns, and which are rows."""

import re
from collections.abc import Iterable
from itertools import filterfalse, islice, zip_longest

import numpy as np
import pyarrow.compute as pc

from lrs.reading.source import Row, Source, clean
from lrs.support.messages import listed

HEAD = 100  # the layout is judged from this many lines
NO_NUMBER = "(?i:na|n/a|#n/a|nan|null)"
is_gap = re.compile(rf"\??|{NO_NUMBER}").fullmatch
is_number = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?").fullmatch
is_letter = re.compile(r"\D?").fullmatch
ORANGE_TYPES = {*"cdst", "continuous", "discrete", "string", "time"}
ORANGE_ROLES = {*"cimw", "", "class", "meta", "ignore", "weight"}
TOTAL = r"(?i)\b(grand |sub-?|zwischen)?(totals?|totale|totaal|sum|summe|gesamt|mean|average)\b:?"

Head = dict[int, list[str]]  # the first lines' cells


def filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


class Line:
    """A line, with its cells counted by how they compare with the rows under it."""

    def __init__(self, at: int, head: Head) -> None:
        self.at, self.cells = at, head[at]
        self.below = {line: row for line, row in head.items() if line > at and row != self.cells}
        self.values = 0  # numbers, and words that come again in their column
        self.headings = 0  # other words, above numbers
        self.labels = 0  # other words, above a few words that repeat
        for cell, *column in zip_longest(self.cells, *self.below.values(), fillvalue=""):
            if is_number(cell) or (cell in column and not is_gap(cell)):
                self.values += 1
            elif not is_gap(cell) and (others := set(filterfalse(is_gap, set(column)))):
                if all(map(is_number, others)):
                    self.headings += 1
                elif filled(column) >= max(4, 2 * len(others)):
                    self.labels += 1


def find_header(rows: Iterable[Row], source: Source, uci: bool = False) -> Line:
    """The line that names the columns; for a table without one, a line of numbered names."""
    wanted = ((line, cells) for line, cells in rows if source.wants(line) and filled(cells))
    head = {line: list(map(clean, cells)) for line, cells in islice(wanted, HEAD)}
    if source.header:
        if source.header not in head:
            raise ValueError(f"`header` is {source.header}, which holds no column names")
        return Line(source.header, head)
    if not head:
        raise ValueError("the file is empty: it has no rows")
    first = Line(min(head) if uci or source.header == 0 else _below_titles(head, source), head)
    width, spaces = len(first.cells), source.separator == " " and first.at == min(head)

    numbers = list(filter(is_number, first.cells))
    data = len(numbers) > first.headings or (not first.headings and 2 * first.values > width)
    # Text separated by spaces often has no header, but single letters may well be names.
    bare = spaces and data and not (_count(numbers) or all(map(is_letter, first.cells)))
    if bare or source.header == 0 or (uci and 2 * first.headings <= width):
        last = max(np.flatnonzero(cells)[-1] for cells in head.values())
        names = [f"column_{at + 1}" if at <= last else "" for at in range(width)]
        return Line(first.at - 1, {first.at - 1: names})

    if len(first.below) > 1:
        _refuse_second_header(first, source.unit)
    shown = listed(first.cells, 4)
    if _count(numbers) and width > 2 and not spaces and first.values == len(numbers):
        source.notes.append(f"Took {shown} as names; if they are a row, set `header` to 0.")
    elif data and not source.types.keys() & first.cells:
        raise ValueError(
            f"{source.unit} {first.at} looks like data, not like a header ({shown}): set `header` "
            "to 0 and add any title to `skip` if the columns have no names, or set `header` to "
            f"the {source.unit} of the names, such as {first.at}"
        )
    return first


def _count(numbers: list[str]) -> bool:
    """Whether numbers count as names may: like pandas' 0, 1, 2, ..., or like years."""
    if not re.fullmatch(r"(0|19\d\d|20\d\d)( \d+)+", " ".join(numbers)):
        return False
    return set(np.diff(list(map(int, numbers)))) == {1}


def _below_titles(head: Head, source: Source) -> int:
    """The first line that is full enough to be the header."""
    width = sorted(map(filled, head.values()))[-2:][0]  # the widest line may be ragged
    for line, cells in head.items():
        remark = re.fullmatch("#.*|.*:", cells[0]) or line + 1 not in head
        if filled(cells) + (not cells[0]) >= width or (2 * filled(cells) > width and not remark):
            break
        text = " ".join(filter(None, cells))
        source.notes.append(f"Skipped {source.unit} {line}, above the header: {text[:80]!r}.")
    return line


def _refuse_second_header(first: Line, unit: str) -> None:
    second = Line(min(first.below), first.below)
    roles = set(first.below.get(second.at + 1, [""]))
    if roles <= ORANGE_ROLES and (roles & {"class", "meta"} or set(second.cells) <= ORANGE_TYPES):
        raise ValueError(
            f"{unit} {second.at} and the next look like Orange's types and roles: add "
            f"{second.at}-{second.at + 1} to `skip`, and set `decision` to the column marked as "
            f"the class; if they are rows, set `header` to {first.at}"
        )
    if second.headings + second.labels > 1 and not second.values:
        raise ValueError(
            f"{unit} {first.at} may be a title, since {unit} {second.at} looks like a header "
            f"({listed(second.cells, 4)}): set `header` to {second.at} if it is one, add "
            f"{second.at} to `skip` if it holds units, or set `header` to {first.at} if it is a row"
        )


def tidy(header: Line, source: Source) -> None:
    """Drop the rows and columns that are empty, and refuse those that may be no data."""
    source.drop(_rows_like([""] * len(header.cells), source), "as empty")
    repeats = source.lines[_rows_like(header.cells, source)].tolist()
    if repeats and not (header.values or source.header):
        raise ValueError(
            f"the header comes again in {source.unit} {repeats[0]}: add {listed(repeats, HEAD)} "
            f"to `skip`, or set `header` to {header.at} to keep such rows"
        )
    for name, cell in zip(list(source.columns), header.cells, strict=True):
        if not cell and name not in [*source.spoken_for, *source.types]:
            _settle_unnamed(name, source)
    _refuse_totals(source)


def _rows_like(cells: list[str], source: Source) -> np.ndarray:
    """Which rows hold just these cells."""
    alike = np.full(len(source.lines), True)
    for cell, column in zip(cells, source.columns.values(), strict=True):
        if alike.any():
            alike[alike] = pc.equal(pc.utf8_trim_whitespace(column.filter(alike)), cell)
    return alike


def _settle_unnamed(name: str, source: Source) -> None:
    values = set(pc.utf8_trim_whitespace(source.columns[name]).unique().to_pylist())
    if values == {""}:
        source.notes.append(f"Skipped {name!r}, which has no name and no values.")
        del source.columns[name]
    elif name == "column_1" and len(values) == len(source.lines):
        source.notes.append(f"Took the unnamed first column, {name!r}, as row labels.")
        source.ignore.append(name)
    else:
        raise ValueError(
            f"a column has no name, but holds {max(values)[:80]!r}: name it in the file, or list "
            f"{name!r} in `ignore` or `categories`, or set `header` to the {source.unit} that "
            "names the columns"
        )


def _refuse_totals(source: Source) -> None:
    """Refuse rows labelled as totals, and footnotes. A row's label is its first filled cell."""
    names, found = list(source.columns), {}
    marked = np.flatnonzero(pc.match_substring(source.columns[names[0]], "total", ignore_case=True))
    for row in [*marked[:HEAD], *range(len(source.lines))[-3:]]:
        cells = [clean(column[row]) for column in source.columns.values()]
        label, *rest = list(filter(None, cells)) or [""]
        name = names[cells.index(label)]
        total = (re.search if "" in cells else re.fullmatch)(TOTAL, label)
        if any(map(str.isalpha, rest)):  # beside other words, "average" is likely a grade
            total = re.fullmatch("(?i)total", label)
        footnote = not rest and len(cells) > 2 and re.search("[ :]", cells[0])
        if not (total or footnote) or len(cells) == 1 or name in source.spoken_for:
            continue
        # A label that other rows share is one like any other, unless it is a subtotal's.
        if "sub" in label.lower() or np.sum(pc.equal(source.columns[name], label)) < 2:
            found[int(source.lines[row])] = label, name
    for line, (label, name) in found.items():
        raise ValueError(
            f"{source.unit} {line} looks like a total or a footnote ({label[:80]!r}): add "
            f"{listed(found, HEAD)} to `skip`, or list {name!r} in `categories` to keep such rows"
        )
