"""Rows that add up their neighbours, told from chance by the bits of evidence in their sums."""

from collections.abc import Iterator
from math import log2
from typing import Any

import numpy as np
import pandas as pd

from lrs.reading.grid import Grid
from lrs.reading.layout import TOTAL
from lrs.support.messages import listed

EDGE = 1000  # so many rows at each end are tried, and as many that have an empty cell
ROUNDING = 1e-3  # a sum may be off by this share
MOST = 200  # totals that one message lists


def refuse_totals(grid: Grid, typed: list[Any]) -> None:
    """Refuse totals and subtotals, with or without a label, above or below what they add up."""
    typed = typed[:12] + typed[12:][-12:]
    numbers = [np.asarray(column) for column in typed if column.dtype.kind in "iuf"]
    texts = [column for column in typed if column.dtype.kind not in "iuf"]
    if not numbers:
        return
    marked = np.zeros(len(grid.lines), bool)  # has an empty cell in a column that is mostly filled
    for gaps in map(pd.isna, typed):
        if 0 < 2 * np.count_nonzero(gaps) <= len(gaps):
            marked |= gaps
    tried = np.zeros_like(marked)
    tried[:EDGE] = tried[-EDGE:] = tried[np.flatnonzero(marked)[:EDGE]] = True
    rows = np.flatnonzero(tried | np.roll(tried, 1))  # each run of the others is summed into one
    with np.errstate(all="ignore"):
        table = np.array([np.add.reduceat(column, rows) for column in numbers], float)
    table[~(abs(table) < 1e15)] = 0

    def weigh(at: int, run: np.ndarray, whole: bool) -> float:
        """The evidence, less what the freedom to choose the row and the run explains.

        The word "total" speaks for a row, and other text against it. The weights are rough ones,
        with which random tables are hardly ever refused.
        """
        row = rows[at]
        if np.count_nonzero(run.any(axis=0)) < 3 - marked[row] - whole:  # too few terms
            return -1
        words = [TOTAL.search(str(column[row])) for column in texts if not pd.isna(column[row])]
        bits = _bits(table[:, at], run) + sum(3 if w else -3 if marked[row] else -6 for w in words)
        if marked[row]:
            return bits - 6 * (not whole)
        return bits - 4 - (0 if whole and at in (0, len(rows) - 1) else log2(len(rows)))

    found: dict[int, float] = {}
    while len(found) <= MOST:
        sums = _sums(table, marked[rows], tried[rows])
        bits, at = max(((weigh(*match), match[0]) for match in sums), default=(-1, 0))
        if bits < 0:
            break
        found[rows[at]], table[:, at], tried[rows[at]] = bits, 0, False
    # An empty cell points to a total only as far as other rows have none.
    spent = log2(1 + marked.sum() - marked[list(found)].sum())
    net = {row: bits - spent * marked[row] for row, bits in found.items()}
    totals = sorted(row for row in net if net[row] >= 0)
    if sum(map(net.__getitem__, totals)) >= (3 if marked.any() and not spent else 8):
        raise ValueError(
            f"found a total of the neighbouring rows in {grid.unit} "
            f"{listed(grid.lines[totals].tolist(), MOST)}: add each such {grid.unit} to `skip`, "
            "or move it elsewhere if it is data"
        )


def _sums(
    table: np.ndarray, marked: np.ndarray, tried: np.ndarray
) -> Iterator[tuple[int, np.ndarray, bool]]:
    """The likeliest totals, the run that each adds up, and whether a mark or an end bounds it."""
    size = (abs(table) / (abs(table).max(axis=1, keepdims=True) + 1e-9)).sum(axis=0) / len(table)
    before = np.concatenate([np.zeros((len(table), 1)), table.cumsum(axis=1)], axis=1)
    for at in {0, len(size) - 1, *np.argsort((size + marked) * tried)[-4:].tolist()}:
        total = table[:, at, None]
        runs = before - before[:, at + 1, None]
        runs[:, : at + 1] = -total - runs[:, : at + 1]
        hits = (abs(runs - total) < ROUNDING * abs(total)).sum(axis=0)
        if 3 * hits.max() >= np.count_nonzero(total) > 0:
            whole = np.concatenate([[True], marked[:at], marked[at + 1 :], [True]])
            end = int((2 * hits + whole).argmax())
            yield at, table[:, end:at] if end <= at else table[:, at + 1 : end], whole[end]


def _bits(total: np.ndarray, run: np.ndarray) -> float:
    """A sum tells the more, the more steps and terms it has; proportional columns count once.

    A number that is neither the sum nor the mean counts against.
    """
    error, terms = abs(run.sum(axis=1) - total), abs(np.sign(run).sum(axis=1)).clip(1)
    step = np.gcd.reduce(np.rint(run * 1000).astype(np.int64), axis=1).clip(1) / 1000
    rest = abs(abs(total) - abs(run).max(axis=1))  # 1001 is near 1000 with or without the 1
    adds = error < ROUNDING * abs(total)
    second, first = np.sort(np.pad(abs(run), [(0, 0), (0, 1)]))[:, -2:].T
    rest[abs(abs(total) * second - first**2) < 0.01 * first**2] = 0  # it continues 1, 2, 4, 8
    bits = np.log2((2 * rest * terms / np.maximum(step, 4 * error))[adds].clip(1))
    other = ~adds & (abs(run.mean(axis=1) - total) > 0.01 * abs(total))
    return float(sum(set(bits.round(2))) - 4 * np.count_nonzero(total[other]))
