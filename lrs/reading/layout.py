"""Where the table lies in a file: which line names the columns, and which lines are rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import TypeVar

import numpy as np
import pyarrow.compute as pc

from lrs.reading.grid import Grid, Options, Row, clean, numbered
from lrs.support.messages import listed

T = TypeVar("T")

HEAD = 100  # the layout is judged from this many lines
NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
NO_NUMBER = "(?i:na|n/a|#n/a|nan|null)"
GAP = re.compile(rf"\??|{NO_NUMBER}")
PROSE = re.compile(r" .+ |\b(19|20)\d\d\b")  # three words, or a year
TOTAL = re.compile(
    r"(?i)\b(grand |sub-?|zwischen)?(totals?|totale|totaal|sum|summe|gesamt|mean|average)\b"
)


def filled(cells: Sequence[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def wanted(lines: Iterable[tuple[int, T]], options: Options) -> Iterator[tuple[int, T]]:
    return (x for x in lines if x[0] >= (options.header or 0) and x[0] not in options.skip)


def find_header(
    rows: Iterable[Row], options: Options, unit: str, expected: bool = True
) -> tuple[int, list[str], list[str]]:
    """The line after which the rows begin, the column names, and a note on any title."""
    start = options.header or 0
    tidied = (
        (line, list(map(str.strip if "".join(cells).isascii() else clean, cells)))
        for line, cells in wanted(rows, options)
    )
    head: list[Row] = list(islice((row for row in tidied if any(row[1])), HEAD))
    if start:
        if not head or head[0][0] != start:
            raise ValueError(f"`header` is {start}, but that {unit} holds no column names")
        return start, list(head[0][1]), []
    if not head:
        raise ValueError("the file is empty: it has no rows")
    at = _title_length(head) if options.header is None and expected else 0
    if at and filled(head[at - 1][1]) > 1 and _is_data(head[at:]):
        at -= 1  # not a title after all, but a header that lacks names
    line, names = head[at][0], list(head[at][1])
    if options.header == 0 or (not expected and 2 * _headings(_beneath(head)) <= len(names)):
        named = max(at for _, cells in head for at, cell in enumerate(cells) if cell) + 1
        return line - 1, [numbered(at) * (at < named) for at in range(len(names))], []
    if _is_title(head[at:]):
        below, cells = head[at + 1]
        raise ValueError(
            f"{unit} {line} may be a title, since {unit} {below} looks like a header "
            f"({listed(cells, 4)}): set `header` to the {unit} that names the columns, and add "
            "any other to `skip`"
        )
    if _is_data(head[at:]):
        raise ValueError(
            f"{unit} {line} looks like data, not like a header ({listed(names, 4)}): set "
            f"`header` to 0 if the columns have no names, or to {line} if these are their names"
        )
    titles = [
        f"Skipped {unit} {above}, above the header: {' '.join(filter(None, cells))[:80]!r}."
        for above, cells in head[:at]
    ]
    return line, names, titles


def _title_length(head: list[Row]) -> int:
    """How many lines at the top are too bare to be the header."""
    width = sorted(len(cells) - cells.count("") for _, cells in head)[-2:][0]  # one may be ragged
    for at, (_, cells) in enumerate(head[:-1]):
        count = filled(cells)
        if not cells[0] and count == width - 1:
            return at  # an unnamed index
        if count >= width or (2 * count > width and not _is_remark(head[at:])):
            return at
    return len(head) - 1


def _is_remark(head: list[Row]) -> bool:
    (line, cells), (below, _) = head[:2]
    return cells[0].startswith("#") or cells[0].endswith(":") or below > line + 1


def _is_title(head: list[Row]) -> bool:
    """Whether the second line is too unlike the rows under it to be one of them."""
    if len(head) < 3 or len({*head[1][1]} - {"", *head[0][1]}) < max(filled(head[0][1]) - 1, 1):
        return False  # too few new names for a header
    prose = [bool(PROSE.search(cell)) for cell in head[0][1]]  # a survey has it in every name
    signs = int(_is_remark(head) or (any(prose) and not all(prose)))  # one alone may be chance
    chance = 0.2 if signs or any(prose) else 1.0
    for name, values in _beneath(head[1:]):
        if name in values:
            return False
        if name[0].isdigit() or NUMBER.fullmatch(name):
            continue
        if _headings([(name, values)]):
            odds, signs = 0.1 / len(values), signs + 1
        else:  # Good and Turing: new words are as likely as those seen once. Dates are one word.
            seen = Counter("0" if value[:1].isdigit() else value for value in values)
            odds = (list(seen.values()).count(1) + 1) / (len(values) + 1)
        chance, signs = chance * odds, signs + (odds <= 0.5)
    return chance < 0.05 and signs > 1 and not _is_data(head[1:])


def _beneath(head: list[Row]) -> list[tuple[str, Sequence[str]]]:
    """Each cell of the first line, with the values under it."""
    (_, first), *rest = head
    rows = (cells for _, cells in rest if cells != first)
    columns = islice(zip_longest(first, *rows, fillvalue=""), len(first))
    return [(column[0], column[1:]) for column in columns if not GAP.fullmatch(column[0])]


def _headings(columns: list[tuple[str, Sequence[str]]]) -> int:
    """How many columns have a word above numbers."""
    return sum(
        not NUMBER.fullmatch(name)
        and all(NUMBER.fullmatch(value) or GAP.fullmatch(value) for value in values)
        and any(map(NUMBER.fullmatch, values))
        for name, values in columns
    )


def _is_data(head: list[Row]) -> bool:
    columns = _beneath(head)
    numbers = [name for name, _ in columns if NUMBER.fullmatch(name)]
    recurring = [name for name, values in columns if name in values]
    if not numbers:
        return 2 * len(recurring) > len(columns) and not _headings(columns)
    first = int(numbers[0]) if re.fullmatch(r"0|(19|20)\d\d", numbers[0]) else -1
    if first >= 0 and len(numbers) > 2 and numbers == [str(first + k) for k in range(len(numbers))]:
        return bool(set(recurring) - set(numbers))  # years, or pandas' names 0, 1, 2, ...
    headings = _headings(columns)
    return len(numbers) > headings or (not headings and 2 * len(recurring) > len(columns))


def tidy(grid: Grid, skip: frozenset[int], named: set[str]) -> list[str]:
    """Drop what is no data, refuse what may not be, and return any column of row labels.

    The columns in `named` are those that the user has spoken for.
    """
    grid.drop(np.flatnonzero(np.isin(grid.lines, list(skip))), "on request")
    labels = []
    if grid.by_hand:
        grid.drop(_rows_where(grid, lambda name: ""), "as empty")
        grid.drop(_rows_where(grid, lambda name: name * (name not in grid.unnamed)), "as a header")
        labels = _settle_unnamed(grid, named)
        _refuse_footer(grid, named)
    if not len(grid.lines):
        raise ValueError("the file names its columns, but has no rows")
    return labels


def _rows_where(grid: Grid, cell: Callable[[str], str]) -> np.ndarray:
    """The rows in which every column holds `cell(its name)`."""
    rows = np.arange(len(grid.lines))
    for name, column in zip(grid.names, grid.columns, strict=True):
        if not len(rows):
            break
        left = column if len(rows) == len(column) else column.take(rows)
        rows = rows[pc.equal(pc.utf8_trim_whitespace(left), cell(name)).to_numpy()]
    return rows


def _settle_unnamed(grid: Grid, named: set[str]) -> list[str]:
    labels = []
    for name in (name for name in grid.unnamed if name not in named):
        at = grid.names.index(name)
        cells = pc.utf8_trim_whitespace(grid.columns[at])
        row = pc.index(pc.not_equal(cells, ""), True).as_py()
        if row < 0:
            del grid.names[at], grid.columns[at]
        elif at == 0 and len(cells.unique()) == len(cells):
            grid.notes.append(f"Took the unnamed first column, {name!r}, as row labels.")
            labels.append(name)
        else:
            raise ValueError(
                f"a column has no name, but {grid.place(row)} has {cells[row].as_py()!r} in it: "
                f"name it in the file, or list {name!r} in `ignore` or `categories`, or set "
                f"`header` to the {grid.unit} that names the columns"
            )
    return labels


def _refuse_footer(grid: Grid, named: set[str]) -> None:
    for row in range(len(grid.lines))[-3:]:
        cells = [clean(column[row].as_py()) for column in grid.columns]
        at = next((at for at, cell in enumerate(cells) if cell), 0)
        text, rest = cells[at], [cell for cell in cells[at + 1 :] if cell]
        total = TOTAL.match(text) and (
            text.casefold() == "total" or not any(map(str.isalpha, rest))
        )
        remark = not rest and len(cells) > 2 and at == 0 and re.search("[ :]", text)
        if (total or remark) and grid.names[at] not in named:
            if pc.sum(pc.equal(grid.columns[at], grid.columns[at][row])).as_py() > 1:
                continue  # a label like any other
            raise ValueError(
                f"{grid.place(row)} looks like a total or a footnote ({text[:80]!r}): add "
                f"{grid.lines[row]} to `skip`, or list {grid.names[at]!r} in `categories` to "
                "keep it as a row"
            )
