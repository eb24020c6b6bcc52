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

    DLLRS gathers its others as it goes. It passes so many `blank` ones, which are written to: each
    of the first `blank` rows that meets no equal is copied into the next.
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
def _scan_rows(
    some: np.ndarray,
    words: np.ndarray,
    others: Rows,
    known: int,
    blank: int,
    enough: np.ndarray,
    found: Scan,
) -> int:
    """`scan` for some rows, among the others that are `known`. Gives how many are by then."""
    equals, met_by, spent = found
    for x in some:
        leading, wanted, met, spent[x] = words[x, 0], enough[x], 0, known
        for y in range(known):
            if leading == others.words[y, 0]:  # most pairs end here, which saves a third
                for word in range(1, words.shape[1]):
                    if words[x, word] != others.words[y, word]:
                        break
                else:
                    met += others.weights[y]
                    met_by[y] = x
            if met >= wanted:
                spent[x] = y + 1
                break
        equals[x] = met
        if x < blank and not met:
            for word in range(words.shape[1]):  # compiles seconds faster than assigning a slice
                others.words[known, word] = words[x, word]
            known += 1
    return known
