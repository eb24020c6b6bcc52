"""The one loop that every method of Xu and Zhou (2023) spends its time in.

A comparison tests two rows for equality, attribute by attribute, and ends at the first
difference. All methods call `_scan_row`, so their times differ by their comparisons alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrs._engine.compile import kernel

_NEVER = 2**62  # a count that no table reaches
_CELLS_A_CALL = 2**26  # compiled code is deaf to Ctrl-C, so it returns after this much work


class Part(NamedTuple):
    """Some rows of a table: their values as codes, and how many rows each stands for."""

    codes: np.ndarray
    weights: np.ndarray


class Scan(NamedTuple):
    equals: np.ndarray  # for each row, how many equals it met before it stopped
    met_by: np.ndarray  # for each of the others, the last row that met it as an equal, or -1
    comparisons: int


def scan(rows: Part, others: Part, enough: np.ndarray | None = None) -> Scan:
    """Compare each row with the others in order, until it has met `enough` equals."""
    count = len(rows.codes)
    enough = np.full(count, _NEVER) if enough is None else enough
    equals, met_by = np.empty(count, np.int64), np.full(len(others.codes), -1)
    comparisons = sum(
        _scan_rows(rows.codes, start, stop, *others, enough, equals, met_by)
        for start, stop in _chunks(count, others.codes.size)
    )
    return Scan(equals, met_by, comparisons)


def match(codes: np.ndarray, founders: int) -> tuple[np.ndarray, int]:
    """Each row's granule and the comparisons made, by matching one representative a granule.

    One of the first `founders` rows that has no match starts a granule. A later one gets -1.
    """
    granule, representatives = np.empty(len(codes), np.int64), np.empty_like(codes[:founders])
    ones, unused = np.ones(founders, np.int64), np.empty(founders, np.int64)
    known = comparisons = 0
    for start, stop in _chunks(len(codes), representatives.size):
        known, spent = _match_rows(
            codes, start, stop, representatives, known, ones, unused, granule
        )
        comparisons += spent
    return granule, comparisons


def _chunks(rows: int, cells_a_row: int) -> Iterator[tuple[int, int]]:
    step = 1 + _CELLS_A_CALL // (1 + cells_a_row)
    return ((start, min(start + step, rows)) for start in range(0, rows, step))


@kernel
def _scan_row(
    codes: np.ndarray,
    x: int,
    others: np.ndarray,
    weights: np.ndarray,
    enough: int,
    met_by: np.ndarray,
) -> tuple[int, int]:
    equals = 0
    for y in range(len(others)):
        for a in range(others.shape[1]):
            if codes[x, a] != others[y, a]:
                break
        else:
            equals += weights[y]
            met_by[y] = x
        if equals >= enough:
            return equals, y + 1
    return equals, len(others)


@kernel
def _scan_rows(
    codes: np.ndarray,
    start: int,
    stop: int,
    others: np.ndarray,
    weights: np.ndarray,
    enough: np.ndarray,
    equals: np.ndarray,
    met_by: np.ndarray,
) -> int:
    comparisons = 0
    for x in range(start, stop):
        equals[x], spent = _scan_row(codes, x, others, weights, enough[x], met_by)
        comparisons += spent
    return comparisons


@kernel
def _match_rows(
    codes: np.ndarray,
    start: int,
    stop: int,
    representatives: np.ndarray,
    known: int,
    ones: np.ndarray,
    unused: np.ndarray,
    granule: np.ndarray,
) -> tuple[int, int]:
    comparisons = 0
    for x in range(start, stop):
        found, spent = _scan_row(codes, x, representatives[:known], ones, np.int64(1), unused)
        comparisons += spent
        granule[x] = spent - 1 if found else -1
        if not found and x < len(representatives):
            for a in range(codes.shape[1]):  # compiles seconds faster than assigning a slice
                representatives[known, a] = codes[x, a]
            granule[x] = known
            known += 1
    return known, comparisons
