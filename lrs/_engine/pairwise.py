"""Rows compared pair by pair: the one loop that every method of Xu and Zhou (2023) runs in.

A comparison is one test of two rows for equality. All methods call `_scan_row`, so their times
differ by their comparisons alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrs._engine.compile import kernel

NEVER = 2**62  # a count that no table reaches
_WORDS_A_CALL = 2**26  # compiled code is deaf to Ctrl-C, so it returns after this much work


class Rows(NamedTuple):
    """Some rows of a table: their values, from `as_words`, and how many rows each stands for."""

    words: np.ndarray
    weights: np.ndarray

    def where(self, mask: np.ndarray) -> "Rows":
        return Rows(self.words[mask], self.weights[mask])


class Scan(NamedTuple):
    """What `scan` found."""

    equals: np.ndarray  # for each row, the weight of the equals that it met before it stopped
    met_by: np.ndarray  # for each of the others, the last row that met it as an equal, or -1
    comparisons: int


def as_words(codes: np.ndarray) -> np.ndarray:
    """Each row's codes as one or more 64-bit words, padded with zeros.

    Comparing a word at a time is twice as fast as a code at a time on MAGIC in ten bins, and five
    times in two bins.
    """
    rows, columns = codes.shape
    a_word = 8 // codes.itemsize
    padded = np.zeros((rows, max(1, -(-columns // a_word)) * a_word), codes.dtype)
    padded[:, :columns] = codes
    return padded.view(np.uint64)


def scan(rows: Rows, others: Rows, enough: np.ndarray | None = None) -> Scan:
    """Compare each row with the others in order, until it has met `enough` equals."""
    count = len(rows.words)
    enough = np.full(count, NEVER) if enough is None else enough
    equals, met_by = np.empty(count, np.int64), np.full(len(others.words), -1)
    comparisons = sum(
        _scan_rows(rows.words, start, stop, others, enough, equals, met_by)
        for start, stop in _chunks(count, others.words.size)
    )
    return Scan(equals, met_by, comparisons)


def match(words: np.ndarray, leading: int) -> tuple[np.ndarray, int]:
    """Each row's granule and the comparisons made, by matching one representative a granule.

    One of the `leading` rows that has no match starts a granule. A later one gets -1.
    """
    granule = np.empty(len(words), np.int64)
    representatives = Rows(np.empty_like(words[:leading]), np.ones(leading, np.int64))
    known = comparisons = 0
    for start, stop in _chunks(len(words), representatives.words.size):
        known, spent = _match_rows(words, start, stop, representatives, known, granule)
        comparisons += spent
    return granule, comparisons


def _chunks(rows: int, words_a_row: int) -> Iterator[tuple[int, int]]:
    step = 1 + _WORDS_A_CALL // (1 + words_a_row)
    return ((start, min(start + step, rows)) for start in range(0, rows, step))


@kernel
def _scan_row(
    row: np.ndarray, x: int, others: Rows, enough: int, met_by: np.ndarray
) -> tuple[int, int]:
    """The weight of the others equal to `row`, up to `enough`, and how many were compared."""
    words, weights = others
    equals = 0
    for y in range(len(words)):
        if row[0] == words[y, 0]:  # most pairs end here, which saves a third of the time
            for word in range(1, len(row)):
                if row[word] != words[y, word]:
                    break
            else:
                equals += weights[y]
                met_by[y] = x
        if equals >= enough:
            return equals, y + 1
    return equals, len(words)


@kernel
def _scan_rows(
    words: np.ndarray,
    start: int,
    stop: int,
    others: Rows,
    enough: np.ndarray,
    equals: np.ndarray,
    met_by: np.ndarray,
) -> int:
    """`equals[x]` by `_scan_row` for x from start to stop. Returns the comparisons made."""
    comparisons = 0
    for x in range(start, stop):
        equals[x], spent = _scan_row(words[x], x, others, enough[x], met_by)
        comparisons += spent
    return comparisons


@kernel
def _match_rows(
    words: np.ndarray, start: int, stop: int, representatives: Rows, known: int, granule: np.ndarray
) -> tuple[int, int]:
    """`granule[x]` = the first of the `known` representatives equal to x, for x from start to stop.

    Returns how many are known by then, and the comparisons made.
    """
    comparisons, unread = 0, np.empty_like(representatives.weights)
    for x in range(start, stop):
        so_far = Rows(representatives.words[:known], representatives.weights)
        found, spent = _scan_row(words[x], x, so_far, np.int64(1), unread)
        comparisons += spent
        if found:
            granule[x] = spent - 1
        elif x < len(representatives.words):
            for word in range(words.shape[1]):  # compiles seconds faster than assigning a slice
                representatives.words[known, word] = words[x, word]
            granule[x] = known
            known += 1
        else:
            granule[x] = -1
    return known, comparisons
