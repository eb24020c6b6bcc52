"""The heuristics' formulas, and the loops that sum them over one part of a partition.

Every heuristic is a cost, summed over the granules E that a candidate attribute would give, where
E_k is the part of E with label k:

===========  ===================================  =====================================
entropy      |E| log |E| - Σ |E_k| log |E_k|      |U| times the conditional entropy
pairs        C(|E|, 2) - Σ C(|E_k|, 2)            the pairs not yet separated
consistency  |E| - max |E_k|                      the rows outside their majority
dependency   |E| if max |E_k| < |E|, else 0       the rows outside the positive region
===========  ===================================  =====================================

The first two are term(|E|) - Σ term(|E_k|), with ``_formula_term``. The others are ``_at_fault``.
Costs are summed in integers, so neither row order nor threads can change them.

The three loops differ only in how they count: ``_score_runs`` takes large granules, and on a shard
``_score_narrow`` takes the attributes with few values and ``_score_wide`` the others.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy import int64, uint32, uint64

from lrs._engine.compile import kernel
from lrs._engine.runs import Runs
from lrs._engine.shards import Shard

LIGHT = 2**15  # counts below this are looked up in a table, and fit a lane of 16 bits
_NARROW = 8  # values
_MOST_QUADS = 128
_QUAD_FIELDS = "field", "shift", "top", "low", "run", "size", "largest", "cost"
# One record of arrays, since their fixed distances let the loops over them vectorize.
_QUADS = np.dtype([(name, int64, _MOST_QUADS) for name in _QUAD_FIELDS], align=True)
_COUNTER = np.dtype([("size", int64), ("alike", int64), ("largest", int64)], align=True)


class Formula(NamedTuple):
    """A heuristic, as the loops take it. The compiler drops the branches that a None rules out."""

    terms: np.ndarray  # of the light counts
    unit: float  # of x log x, or 1 for the others
    majority: bool | None  # True for consistency, False for dependency, None for sums of terms


@cache
def formula_of(name: str, bits: int) -> Formula:
    """A heuristic, for a table whose total weight has so many bits."""
    if name == "pairs" and bits > 32:
        raise ValueError("pairs can be counted in fewer than 2**32 rows only")
    # x log x is kept in fixed point, with all the digits that the largest sum allows.
    unit = 2.0 ** (62 - bits - bits.bit_length()) if name == "entropy" else 1.0
    terms = _tabulate(min(LIGHT, 2**bits), unit)
    return Formula(terms, unit, {"consistency": True, "dependency": False}.get(name))


@kernel
def _formula_term(x: int, unit: float) -> int:
    """x log x for entropy, or x (x - 1) / 2 for pairs, halved first so that it cannot overflow."""
    return int64(x * np.log2(max(x, 1)) * unit) if unit > 1 else (x >> 1) * (x - 1 | 1)


@kernel
def _at_fault(size: int, largest: int, majority: bool | None) -> int:
    """The rows of a granule that count against consistency, or against dependency."""
    if majority:
        return size - largest
    return size if size > largest else 0


@kernel
def _tabulate(count: int, unit: float) -> np.ndarray:
    """The terms of the first so many counts."""
    return np.array([_formula_term(x, unit) for x in range(count)])


@kernel
def _difference(x: int, y: int, terms: np.ndarray, unit: float | None) -> int:
    """``_formula_term(x) - _formula_term(y)``, looked up if both are light.

    With no ``unit`` they must be, which saves 8% of a reduct's time.
    """
    if unit is None or x | y < len(terms):
        return terms[uint64(x)] - terms[uint64(y)]
    return _formula_term(x, unit) - _formula_term(y, unit)


def score(
    formula: Formula, values: int, part: Runs | Shard, fields: np.ndarray, costs: np.ndarray
) -> None:
    """Add to ``costs`` that of each field on these rows. None has more than so many values."""
    done = 0  # the fields with up to so many values are scored
    if isinstance(part, Runs):
        # A window's cells must be few beside the rows, and fit the nearest cache.
        window = 2 ** (min(len(part.run) // 16, 2**13) // len(part.last)).bit_length()
        done = max(window, min(part.room(), values))
        _score_runs(part, fields, done, window, formula, costs)
        if fields["top"].max() < done:
            return
        part = Shard.of(part, drop_pure=True)
    if (light := part.heaviest < LIGHT) and not done:
        _score_narrow(part, fields, formula, np.zeros(1, _QUADS)[0], costs)
        done = _NARROW
    if done < values:
        _score_wide(part, fields, done, formula, None if light else formula.unit, costs)


@kernel
def _score_runs(
    runs: Runs, fields: np.ndarray, values: int, window: int, formula: Formula, costs: np.ndarray
) -> None:
    """Add the cost of each field with at most so many values, from its table of values × runs.

    Where runs are very few, a ``window`` of so many values takes in several neighbouring fields,
    whose own tables are then its margins; that saves up to a quarter of a reduct's time.
    """
    word, shift, joint = -1, 0, np.zeros((0, 0), runs.weights.dtype)
    for c, field in enumerate(fields):
        if field.top >= values:
            continue
        if field.word != word or field.top >= len(joint) >> field.shift - shift:  # a new window
            word, shift = field.word, field.shift
            joint = _weigh(runs, runs.words[word], shift, max(window, field.top + 1))
        table = _margin(joint, field.shift - shift, field.top)[: field.largest + 1]
        costs[c] += _table_cost(table, runs.last, formula)


@kernel
def _weigh(runs: Runs, keys: np.ndarray, shift: int, span: int) -> np.ndarray:
    """``np.add.at(table, (keys >> shift & span - 1, run), weights)``.

    Finding the cells of a block of rows first lets that loop vectorize, and saves 30%.
    """
    width, cells = uint32(len(runs.last)), np.empty(1024, uint32)
    table = np.zeros(span * width, runs.weights.dtype)
    for start in range(0, len(keys), len(cells)):
        block, run, weights = keys[start:][: len(cells)], runs.run[start:], runs.weights[start:]
        for i in range(len(block)):
            cells[i] = uint32(int64(block[i]) >> shift & span - 1) * width + run[i]
        for i in range(len(block)):
            table[cells[i]] += weights[i]
    return table.reshape(span, -1)


@kernel
def _margin(joint: np.ndarray, shift: int, top: int) -> np.ndarray:
    """Sum the rows j of a table that agree in ``j >> shift & top``."""
    table = np.zeros((top + 1, joint.shape[1]), joint.dtype)
    for value in range(len(joint)):
        for run in range(joint.shape[1]):
            table[value >> shift & top, run] += joint[value, run]
    return table


@kernel
def _table_cost(table: np.ndarray, last: np.ndarray, formula: Formula) -> int:
    """The cost of a table of values × runs."""
    cost = size = largest = 0
    for value in range(len(table)):
        for run in range(1, len(last)):
            count, ends = int64(table[value, uint64(run)]), last[uint64(run)]
            size, largest = size + count, max(largest, count)
            if formula.majority is None:
                whole = size if ends else 0  # and the term of 0 is 0
                cost += _difference(whole, count, formula.terms, formula.unit)
                size -= whole
            elif ends:
                cost += _at_fault(size, largest, formula.majority)
                size = largest = 0
    return cost


@kernel
def _score_narrow(
    shard: Shard, fields: np.ndarray, formula: Formula, quads: Any, costs: np.ndarray
) -> None:
    """Add the cost of each field with at most _NARROW values, a word's fields at a time.

    A quad is four values of one field, from ``low`` up. Their counts lie in the four 16-bit lanes
    of one integer, so that a row is counted for all fields by a few vector additions. With
    ``_score_wide`` alone a reduct takes 1.4 times as long on 20 columns, and 3.6 times on 500.
    """
    count = 0
    for c, field in enumerate(fields):
        if field.top < _NARROW:
            for low in range(0, field.top + 1, 4):
                quads.field[count], quads.low[count] = c, low
                quads.shift[count], quads.top[count] = field.shift, field.top
                quads.size[count] = quads.largest[count] = quads.cost[count] = 0
                count += 1
        word_ends = c + 1 == len(fields) or fields[c + 1].word != field.word
        if count and (word_ends or count + 2 > _MOST_QUADS):
            _count_quads(shard.words[field.word], shard.rows, quads, count, formula)
            for q in range(count):
                costs[quads.field[q]] += quads.cost[q]
            count = 0


@kernel
def _count_quads(
    keys: np.ndarray, rows: np.ndarray, quads: Any, count: int, formula: Formula
) -> None:
    """Add to ``quads.cost`` the cost of the granules that each quad's four values would give."""
    terms, _, majority = formula
    padded = (count + 3) // 4 * 4  # to whole vectors
    for i in range(len(rows)):
        key, row, final = keys[i], rows[i], i + 1 == len(rows)
        weight, following = int64(row.weight), rows[uint64(i if final else i + 1)]
        for q in range(padded):
            lane = (int64(key >> uint64(quads.shift[q])) & quads.top[q]) - quads.low[q]
            quads.run[q] += weight << 16 * lane if uint64(lane) < 4 else 0
        if not final and following.run == row.run:
            continue

        # The run ends.
        if majority is not None:
            for q in range(padded):
                quads.largest[q] = _lane_max(quads.run[q], quads.largest[q])
        elif following.run != row.run + 1:  # the term of a run of weight 1 is 0
            for q in range(count):
                quads.cost[q] -= _lane_terms(quads.run[q], terms)
        for q in range(padded):
            quads.size[q], quads.run[q] = quads.size[q] + quads.run[q], 0
        if not final and following.granule == row.granule:
            continue

        # The granule ends.
        for q in range(count):
            size, largest = quads.size[q], quads.largest[q]
            if majority is None:
                quads.cost[q] += _lane_terms(size, terms)
            else:
                for at in range(0, 64, 16):
                    quads.cost[q] += _at_fault(
                        size >> at & 0xFFFF, largest >> at & 0xFFFF, majority
                    )
            quads.size[q] = quads.largest[q] = 0


@kernel
def _lane_max(lanes: int, others: int) -> int:
    """The larger count in each lane. Counts are under 2¹⁵, so the subtraction never borrows."""
    larger = (~((others | ~0x7FFF7FFF7FFF7FFF) - lanes) >> 15 & 0x0001000100010001) * 0xFFFF
    return lanes & larger | others & ~larger


@kernel
def _lane_terms(lanes: int, terms: np.ndarray) -> int:
    """The sum of the terms of the four counts."""
    total = 0
    for at in range(0, 64, 16):
        total += terms[lanes >> at & 0xFFFF]
    return total


@kernel
def _score_wide(
    shard: Shard,
    fields: np.ndarray,
    done: int,
    formula: Formula,
    unit: float | None,
    costs: np.ndarray,
) -> None:
    """Add the cost of each field with more than ``done`` values, as the sum of what each row adds.

    Each value has a counter of its weight so far in this granule (``size``), in this run
    (``alike``), and in its ``largest`` run. They are stored on top of the weight that precedes the
    granule or run, so what an earlier one left behind reads as zero and needs no clearing.
    """
    terms, _, majority = formula
    for c, field in enumerate(fields):
        keys, shift, top, cost = shard.words[field.word], field.shift, field.top, 0
        if top < done:
            continue
        counters = np.zeros(field.largest + 1, _COUNTER)
        for i in range(len(keys)):
            counter, row = counters[uint64(int64(keys[i]) >> shift & top)], shard.rows[i]
            weight, granule, run = int64(row.weight), int64(row.granule), int64(row.run)
            size, alike = max(counter.size - granule, 0), max(counter.alike - run, 0)
            counter.size, counter.alike = granule + size + weight, run + alike + weight
            if majority is None:
                cost += _difference(size + weight, size, terms, unit)
                cost -= _difference(alike + weight, alike, terms, unit)
            else:
                before = max(counter.largest - granule, 0)
                after = max(before, alike + weight)
                counter.largest = granule + after
                cost += _at_fault(size + weight, after, majority)
                cost -= _at_fault(size, before, majority)
        costs[c] += cost
