"""The loops that sum a heuristic's cost over one part of a partition.

``_on_runs`` takes large granules. On a shard, ``_any`` takes any attribute, and ``_narrow`` those
with few values, at several times the speed. The tests hold all to ``heuristics``' formulas.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint64

from lrs._engine.compile import ZERO, kernel
from lrs._engine.runs import Runs
from lrs._engine.shards import Shard

TABLE = 2**15  # a heuristic's table has its term for each count below this
_NARROW = 8  # values
_FOURS = 128  # of values, counted at a time


class Formula(NamedTuple):
    """A heuristic, as the loops take it. numba compiles no branch that a None rules out."""

    table: np.ndarray
    unit: float  # of x log x, or 1 for pairs
    majority: bool | None  # True for consistency, False for dependency, None for sums of terms


def score(
    part: Runs | Shard, fields: np.ndarray, values: int, formula: Formula, costs: np.ndarray
) -> None:
    """Add to ``costs`` that of each field on these rows. None has more than so many values."""
    (table, unit, majority), done = formula, 0
    if isinstance(part, Runs):
        words, weights, run, last, counter, _ = part
        # Its cells must be few beside the rows, and fit the nearest cache.
        window = 2 ** (min(len(run) // 16, 2**12) // len(last)).bit_length()
        done = max(window, min(part.room(), values))
        cells = np.empty(3 * done * len(last), counter)
        _on_runs(words, weights, run, last, fields, done, window, *formula, costs, cells)
        if done >= values or fields[:, 2].max() < done:
            return
        part = Shard.of(part, drop_pure=True)[0]  # for the fields with too many values
    words, rows, heaviest = part
    if (light := heaviest < TABLE) and not done:
        _narrow(words, rows, fields, table, majority, costs, np.zeros(8 * _FOURS, int64))
        done = _NARROW
    if done < values:
        counters = np.empty(3 * values, int64)
        _any(words, rows, fields, done, table, None if light else unit, majority, costs, counters)


@kernel
def _on_runs(
    words: np.ndarray,
    weights: np.ndarray,
    run: np.ndarray,
    last: np.ndarray,
    fields: np.ndarray,
    values: int,
    window: int,
    table: np.ndarray,
    unit: float,
    majority: bool | None,
    costs: np.ndarray,
    cells: np.ndarray,
) -> None:
    """Weigh each run × value, for the fields with at most so many values.

    A pass over the rows counts two windows on one word. Where runs are very few a window takes in
    several fields, whose own tables are then its margins.
    """
    width, stop, count = len(last), ZERO, len(fields)
    while stop < count:
        first = other = stop
        span, stop = max(window, fields[first, 2] + 1), stop + 1
        if span > values:
            continue
        word = fields[first, 0]
        while stop < count and (fields[stop, 0] == word) & (fields[stop, 2] < span):
            if fields[stop, 2] >= span >> fields[stop, 1] - fields[other, 1]:
                if other > first:
                    break
                other = stop
            stop += 1
        shift, other_shift, both = fields[first, 1], fields[other, 1], 2 * span
        for j in range(both * width):
            cells[j] = 0
        for i in range(len(run)):
            key, weight, at = int64(words[word, i]), weights[i], run[i] * both
            cells[uint64(at + (key >> shift & span - 1))] += weight
            cells[uint64(at + span + (key >> other_shift & span - 1))] += weight
        for c in range(first, stop):
            top, start, step = fields[c, 2], span * (c >= other), both
            if span > top + 1:
                reach, step = fields[c, 1] - (other_shift if start else shift), top + 1
                for j in range(both * width, (both + step) * width):
                    cells[uint64(j)] = 0
                for joint in range(span):
                    into = both * width + (joint >> reach & top)
                    for r in range(1, width):
                        cells[uint64(into + r * step)] += cells[uint64(start + joint + r * both)]
                start = both * width
            cost = size = largest = ZERO
            for value in range(start, start + fields[c, 3] + 1):
                for r in range(1, width):
                    share = int64(cells[uint64(value + r * step)])
                    size += share
                    whole = size & -int64(last[uint64(r)])  # 0 until the granule ends
                    if majority is not None:
                        largest = max(largest, share)
                        if whole:
                            cost += size - largest if majority else size * (size > largest)
                            largest = 0
                    elif size < len(table):
                        cost += table[uint64(whole)] - table[uint64(share)]
                    else:
                        cost += _term(whole, table, unit) - _term(share, table, unit)
                    size -= whole
            costs[c] += cost


@kernel
def _narrow(
    words: np.ndarray,
    rows: np.ndarray,
    fields: np.ndarray,
    table: np.ndarray,
    majority: bool | None,
    costs: np.ndarray,
    space: np.ndarray,
) -> None:
    """Count four values in the 16-bit lanes of one integer: a row is a few SIMD additions."""
    n = _FOURS  # each of these has an entry per four, and fixed distances let the loops vectorize
    shift, top, low, owner = space, space[n:], space[2 * n :], space[3 * n :]
    run, granule, largest, cost = space[4 * n :], space[5 * n :], space[6 * n :], space[7 * n :]
    c, value, count, final = ZERO, ZERO, len(fields), len(rows) - 1
    while c < count:
        word, fours = fields[c, 0], ZERO  # the fields of one word are counted together
        while c < count and (fields[c, 0] == word) & (fours < _FOURS):
            most = fields[c, 2]
            shift[fours], top[fours], low[fours], owner[fours] = fields[c, 1], most, value, c
            granule[fours] = largest[fours] = cost[fours] = 0
            fours, more = fours + (most < _NARROW), value + 4 <= most < _NARROW
            c, value = c + (not more), (value + 4) * more
        padded = (fours + 3) & -4  # to whole vectors
        for i in range(len(rows) * (fours > 0)):
            key, row, following = int64(words[word, i]), rows[i], rows[min(i + 1, final)]
            weight = int64(row.weight)
            for f in range(padded):
                lane = (int64(uint64(key) >> uint64(shift[f])) & top[f]) - low[f]
                run[f] += weight << (lane << 4) if uint64(lane) < 4 else 0
            if (i == final) | (following.run != row.run):
                if majority is None:  # a run of weight 1 adds nothing
                    for f in range(fours * (following.run != row.run + 1)):
                        cost[f] -= _terms(run[f], table)
                else:
                    for f in range(padded):
                        larger = _above(run[f], largest[f])
                        largest[f] = (run[f] & larger) | (largest[f] & ~larger)
                for f in range(padded):
                    granule[f], run[f] = granule[f] + run[f], 0
                for f in range(fours * ((i == final) | (following.granule != row.granule))):
                    lanes, granule[f] = granule[f], 0
                    if majority is not None:  # leave in each lane the rows at fault
                        mixed = lanes & _above(lanes, largest[f])
                        lanes, largest[f] = lanes - largest[f] if majority else mixed, 0
                    cost[f] += _terms(lanes, table)
        for f in range(fours):
            costs[owner[f]] += cost[f]


@kernel
def _above(lanes: int, others: int) -> int:
    """All ones in each lane that exceeds the other's. Counts are under 2¹⁵, so none borrows."""
    return (~((others | ~0x7FFF7FFF7FFF7FFF) - lanes) >> 15 & 0x0001000100010001) * 0xFFFF


@kernel
def _terms(lanes: int, table: np.ndarray) -> int:
    low = table[lanes & 0xFFFF] + table[lanes >> 16 & 0xFFFF]
    return low + table[lanes >> 32 & 0xFFFF] + table[lanes >> 48 & 0xFFFF]


@kernel
def _any(
    words: np.ndarray,
    rows: np.ndarray,
    fields: np.ndarray,
    done: int,
    table: np.ndarray,
    unit: float | None,
    majority: bool | None,
    costs: np.ndarray,
    counters: np.ndarray,
) -> None:
    """Feed the rows to three counters per value of each field that has more than ``done``.

    The counters hold the weight that a value has so far in this granule, in this run, and that
    the cost has accounted for. Each is stored on top of the weight that precedes the granule or
    run, so what an earlier one left behind reads as zero, and memory follows the number of values
    alone. ``unit`` is None if the table has every term.
    """
    for c in range(len(fields)):
        keys, shift, top, cost = words[fields[c, 0]], fields[c, 1], fields[c, 2], ZERO
        for j in range(3 * top + 3):
            counters[j] = 0
        for i in range(len(rows) * (top >= done)):
            at, row = 3 * (int64(keys[i]) >> shift & top), rows[i]
            weight, granule, run = int64(row.weight), int64(row.granule), int64(row.run)
            size, alike = max(counters[uint64(at)], granule), max(counters[uint64(at + 1)], run)
            counters[uint64(at)], counters[uint64(at + 1)] = size + weight, alike + weight
            size, alike = size - granule, alike - run  # |E| and |E_k| before this row
            if majority is not None:
                before = max(counters[uint64(at + 2)] - granule, 0)
                if majority:  # the largest run is accounted for
                    after = max(before, alike + weight)
                    cost += weight - (after - before)
                else:  # all of E is, once a second label turns up
                    after = max(before, (size + weight) * (size > alike))
                    cost += after - before
                counters[uint64(at + 2)] = granule + after
            elif unit is None:
                cost += table[uint64(size + weight)] - table[uint64(size)]
                cost -= table[uint64(alike + weight)] - table[uint64(alike)]
            else:
                cost += _term(size + weight, table, unit) - _term(size, table, unit)
                cost -= _term(alike + weight, table, unit) - _term(alike, table, unit)
        costs[c] += cost


@kernel
def _term(x: int, table: np.ndarray, unit: float) -> int:
    if x < len(table):
        return table[uint64(x)]
    return int64(x * np.log2(x) * unit) if unit > 1 else (x >> 1) * (x - 1 | 1)
