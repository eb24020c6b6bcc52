"""Where the table lies in a text or a sheet: which line names the columns, and which are rows."""

import re
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow.compute as pc

from lrs.reading.source import Source, clean
from lrs.support.messages import listed

HEAD = 100  # the layout is judged from this many lines
NO_NUMBER = "(?i:na|n/a|#n/a|nan|null)"
is_gap = re.compile(rf"\??|{NO_NUMBER}").fullmatch
is_number = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?").fullmatch
TOTAL = r"(?i)\b(grand |sub-?|zwischen)?(totals?|totale|totaal|sum|summe|gesamt|mean|average)\b:?"
# Orange's two lines under the names, each cell followed by a tab: types, then roles.
ORANGE = (
    r"(([cdst]|continuous|discrete|string|time|)\t)+\n(?=(.*\t)?\t)([cimw]?\t)+"
    r"|.*\n(?=.*(class|meta))((class|meta|ignore|weight|)\t){2,}"
)


def filled(cells: list) -> int:
    return sum(map(bool, map(str.strip, cells)))


class Line:
    """How a line compares with the rows under it."""

    def __init__(self, cells: list, rows: list) -> None:
        self.numbers = list(filter(is_number, cells))
        self.recurring = []  # cells that come again in their column
        self.headings = 0  # words above numbers
        self.labels = 0  # words above a few words, which repeat
        columns = zip_longest(cells, *(row for row in rows if row != cells), fillvalue="")
        for cell, *below in columns:
            values = {value for value in set(below) if not is_gap(value)}
            if cell in values:
                self.recurring.append(cell)
            elif values and not is_gap(cell) and not is_number(cell):
                if all(map(is_number, values)):
                    self.headings += 1
                elif filled(below) >= max(4, 2 * len(values)):
                    self.labels += 1
        self.numeric = len(self.numbers) > self.headings


def find_header(rows: Any, source: Source, uci: bool = False) -> tuple:
    """The line after which the rows begin, and the names of the columns."""
    wanted = ((line, cells) for line, cells in rows if source.wants(line) and filled(cells))
    head = {
        line: list(map(str.strip if "".join(cells).isascii() else clean, cells))  # for speed
        for line, cells in islice(wanted, HEAD)
    }
    if source.header:
        if source.header not in head:
            raise ValueError(
                f"`header` is {source.header!r}, but that {source.unit} holds no column names"
            )
        return source.header, head[source.header]
    if not head:
        raise ValueError("the file is empty: it has no rows")
    line = min(head) if uci or source.header == 0 else _below_titles(head, source)
    names, *body = (cells for at, cells in head.items() if at >= line)
    first, spaces = Line(names, body), source.separator == " "
    # Names that count are pandas' 0, 1, 2, ..., or years.
    numbered = re.match(r"(0|19\d\d|20\d\d)( \d+)+$", " ".join(first.numbers))
    counting = numbered and {*np.diff(list(map(int, first.numbers)))} == {1}
    recurs = not first.headings and 2 * len(first.recurring) > filled(names)
    # Text separated by spaces often has no header, but single letters may well be names.
    data = first.numeric or (recurs and max(map(len, names)) > 1)
    bare = spaces and line == min(head) and data and not counting
    if source.header == 0 or bare or (uci and 2 * first.headings <= len(names)):
        width = max(np.flatnonzero(cells)[-1] for cells in head.values())
        return line - 1, [f"column_{at + 1}" * int(at <= width) for at in range(len(names))]

    unit, roles = source.unit, head.get(line + 2, [""])
    if body[1:] and re.fullmatch(ORANGE, "\t".join([*body[0], "\n"]) + "\t".join([*roles, ""])):
        marked = dict(zip(roles, names, strict=False)).get("class")
        raise ValueError(
            f"{unit} {line + 1} and the next look like Orange's types and roles: add {line + 1}-"
            f"{line + 2} to `skip`{f', and set `decision` to {marked!r}' if marked else ''}; if "
            f"they are rows, set `header` to {line}"
        )
    if body[1:] and body[0] != names:
        second, below = Line(body[0], body[1:]), min(at for at in head if at > line)
        if second.headings + second.labels > 1 and not (second.recurring or second.numeric):
            raise ValueError(
                f"{unit} {line} may be a title, since {unit} {below} looks like a header "
                f"({listed(body[0], 4)}): set `header` to {below} if it is one, add {below} to "
                f"`skip` if it holds units, or set `header` to {line} if it is a row"
            )
    if counting and len(names) > 2 and not spaces and all(map(is_number, first.recurring)):
        source.notes.append(
            f"Took {listed(names, 4)} as names; if they are a row, set `header` to 0."
        )
    elif (first.numeric or recurs) and not set(names) & set(source.types):
        raise ValueError(
            f"{unit} {line} looks like data, not like a header ({listed(names, 4)}): set `header` "
            f"to 0{f' and add 1-{line - 1} to `skip`' * (line > min(head))} if the columns have "
            f"no names, or set `header` to the {unit} of the names, such as {line}"
        )
    return line, names


def _below_titles(head: dict, source: Source) -> int:
    """The first line that is full enough to be the header."""
    width = sorted(map(filled, head.values()))[-2:][0]  # the widest line may be ragged
    for line, cells in head.items():
        remark = re.fullmatch("#.*|.*:", cells[0]) or line + 1 not in head
        if filled(cells) + (not cells[0]) >= width or (2 * filled(cells) > width and not remark):
            break
        text = " ".join(filter(None, cells))
        source.notes.append(f"Skipped {source.unit} {line}, above the header: {text[:80]!r}.")
    return line


def tidy(source: Source, header: dict, columns: list, lines: Any) -> dict:
    """Fill the source, drop what is no data, and refuse what may not be.

    `header` has the names as typed, and the result the names as given, by position.
    """
    names = {at: name or f"column_{at}" for at, name in header.items()}
    source.fill(names.values(), columns, lines)
    columns.clear()  # so that each can be freed once it has its type
    source.drop(_rows_like(source, [""] * len(names)), "as empty")
    repeats = _rows_like(source, list(header.values()))
    if len(repeats):  # they are headers only where they put words among numbers
        first = Line(
            list(header.values()), [_row(source, at) for at in range(len(source.lines))[:HEAD]]
        )
        if first.headings and not first.recurring:
            source.drop(repeats, "as a header")
        elif not (first.recurring or first.numeric or source.header is not None):
            again = listed(source.lines[repeats].tolist(), HEAD)
            raise ValueError(
                f"the header comes again in {source.unit} {again}: add {again} to `skip`, or set "
                f"`header` to the {source.unit} of the names to keep such rows"
            )
    for at, name in names.items():
        if not header[at] and name not in [*source.spoken_for, *source.types]:
            _settle_unnamed(source, name)
    _refuse_totals(source)
    return names


def _rows_like(source: Source, cells: list) -> np.ndarray:
    """The positions of the rows that hold just these cells."""
    rows = np.arange(len(source.lines))
    for cell, column in zip(cells, source.columns.values(), strict=True):
        if len(rows):
            left = column if len(rows) == len(column) else column.take(rows)
            rows = rows[pc.equal(pc.utf8_trim_whitespace(left), cell)]
    return rows


def _row(source: Source, at: int) -> list:
    return [clean(column[at]) for column in source.columns.values()]


def _settle_unnamed(source: Source, name: str) -> None:
    cells = pc.utf8_trim_whitespace(source.columns[name])
    row = pc.index(pc.not_equal(cells, ""), True).as_py()
    if row < 0:
        source.notes.append(f"Skipped {name!r}, which has no name and no values.")
        del source.columns[name]
    elif name == "column_1" and len(cells.unique()) == len(cells):
        source.notes.append(f"Took the unnamed first column, {name!r}, as row labels.")
        source.ignore.append(name)
    else:
        raise ValueError(
            f"a column has no name, but {source.unit} {source.lines[row]} has "
            f"{cells[row].as_py()!r} in it: name it in the file, or list {name!r} in `ignore` or "
            f"`categories`, or set `header` to the {source.unit} that names the columns"
        )


def _refuse_totals(source: Source) -> None:
    """Refuse a row that is labelled as a total, and a footnote."""
    names, last, found = list(source.columns), range(len(source.lines))[-3:], {}
    marked = pc.match_substring(source.columns[names[0]], "total", ignore_case=True)
    for row in [*np.flatnonzero(marked)[:HEAD], *last]:
        cells = _row(source, row)
        label, *rest = list(filter(None, cells)) or [""]
        name = names[cells.index(label)]
        total: Any = (re.search if "" in cells else re.fullmatch)(TOTAL, label)
        if any(map(str.isalpha, rest)):  # a total has no labels but its own
            total = row in last and re.fullmatch("(?i)total", label)
        footnote = not rest and len(cells) > 2 and re.search("[ :]", cells[0])
        if (total or footnote) and len(cells) > 1 and name not in source.spoken_for:
            column = source.columns[name]
            # A label that other rows share is one like any other.
            if "sub" in label.lower() or pc.equal(column, column[row]).to_numpy().sum() == 1:
                found[int(source.lines[row])] = label, name
    for line, (label, name) in found.items():
        raise ValueError(
            f"{source.unit} {line} looks like a total or a footnote ({label[:80]!r}): add "
            f"{listed(found, HEAD)} to `skip`, or list {name!r} in `categories` to keep it as a row"
        )
