"""Rows compared pair by pair: the one loop that every method of Xu and Zhou (2023) runs in.

A comparison is one test of two rows for equality. All methods call `scan`, so their times
differ by their comparisons alone.
"""

from typing import NamedTuple

import numpy as np

from lrs._engine.compile import kernel

NEVER = 2**62  # a count that no table reaches
_WORDS_A_CALL = 2**26  # compiled code is deaf to Ctrl-C, so it returns after this much work


class Rows(NamedTuple):
    """Some rows of a table: their packed values as rows × words, and their weights."""

    words: np.ndarray
    weights: np.ndarray

    def where(self, mask: np.ndarray) -> "Rows":
        return Rows(self.words[mask], self.weights[mask])


class Scan(NamedTuple):
    """What `scan` found."""

    equals: np.ndarray  # for each row, the weight of the equals that it met before it stopped
    met_by: np.ndarray  # for each of the others, the last row that met it as an equal, or -1
    spent: np.ndarray  # for each row, the comparisons that it made


def scan(rows: Rows, others: Rows, enough: np.ndarray | int = NEVER, blank: int = 0) -> Scan:
    """Compare each row with the others in order, until it has met `enough` equals.

    The last so many others are `blank`. As many leading rows each fill one, if they meet no equal.
    """
    count, known = len(rows.words), len(others.words) - blank
    found = Scan(
        np.empty(count, np.int64), np.full(len(others.words), -1), np.empty(count, np.int64)
    )
    enough, calls = np.full(count, enough), 1 + count * others.words.size // _WORDS_A_CALL
    for some in np.array_split(np.arange(count), calls):
        known = _scan_rows(some, rows.words, others, known, blank, enough, found)
    return found


@kernel
def _scan_row(
    row: np.ndarray, x: int, others: Rows, known: int, enough: int, met_by: np.ndarray
) -> tuple[int, int]:
    """The weight of the `known` others equal to `row`, up to `enough`, and the comparisons."""
    words, weights = others
    equals = 0
    for y in range(known):
        if row[0] == words[y, 0]:  # most pairs end here, which saves a third of the time
            for word in range(1, len(row)):
                if row[word] != words[y, word]:
                    break
            else:
                equals += weights[y]
                met_by[y] = x
        if equals >= enough:
            return equals, y + 1
    return equals, known


@kernel
def _scan_rows(
    some: np.ndarray,
    words: np.ndarray,
    others: Rows,
    known: int,
    blank: int,
    enough: np.ndarray,
    found: Scan,
) -> int:
    """`_scan_row` for some rows. Returns how many others are known by then."""
    equals, met_by, spent = found
    for x in some:
        equals[x], spent[x] = _scan_row(words[x], x, others, known, enough[x], met_by)
        if x < blank and not equals[x]:
            for word in range(words.shape[1]):  # compiles seconds faster than assigning a slice
                others.words[known, word] = words[x, word]
            known += 1
    return known
