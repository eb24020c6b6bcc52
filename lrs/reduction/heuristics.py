"""How well each candidate attribute would separate the labels of a partition.

Every heuristic is a cost, summed over the granules E that the candidate would give, where E_k is
the part of E with label k:

===========  ===================================  =====================================
entropy      |E| log |E| - Σ |E_k| log |E_k|      |U| times the conditional entropy
dependency   |E| if E has several labels, else 0  the rows outside the positive region
consistency  |E| - max |E_k|                      the rows outside their majority
pairs        (|E|² - Σ |E_k|²) / 2                the pairs not yet separated
===========  ===================================  =====================================

Costs are summed in integers, so neither row order nor threads can change them.
"""

import math
from functools import lru_cache

import numpy as np
from numpy import int64

from lrs._engine.partition import Part, Partition
from lrs._engine.scoring import TABLE, Formula, score
from lrs._engine.threads import GRAIN, each, workers

_MAJORITY = {"entropy": None, "dependency": False, "consistency": True, "pairs": None}


class Heuristic:
    """One of the costs, ready for the partitions of a table of ``total`` rows."""

    def __init__(self, name: str, total: int) -> None:
        if name == "pairs" and total >= 2**32:
            raise ValueError("pairs can be counted in fewer than 2**32 rows only")
        # x log x is kept in fixed point, with all the digits that the largest sum allows.
        bits = total.bit_length()
        self.unit = 2.0 ** (62 - bits - bits.bit_length()) if name == "entropy" else 1.0
        self._formula = Formula(_table(name, bits, self.unit), self.unit, _MAJORITY[name])

    def costs(self, partition: Partition, candidates: np.ndarray) -> np.ndarray:
        """The cost, times ``unit``, after adding each candidate. They come in column order."""
        packed, parts, count = partition.packed, partition.parts, len(candidates)
        fields, work = packed.fields.take(candidates, 0), partition.length * count // 2 + 1
        if work < 2 * GRAIN:  # spare the planning
            found = np.zeros(count, int64)
            for part in parts:
                score(part, fields, packed.most_values, self._formula, found)
            return found
        # A task is no more than one thread's share, and so short that Ctrl-C is soon heard.
        share, tasks = min(work / workers(work), 3 * 10**7), list[tuple[Part, slice, np.ndarray]]()
        costs = np.zeros((len(parts), count), int64)
        for part, its_costs in zip(parts, costs, strict=True):
            rows = min(part.words.shape[1], partition.length)
            step = math.ceil(count / math.ceil(rows * count / 2 / share))
            tasks += [(part, slice(a, a + step), its_costs) for a in range(0, count, step)]

        def run(task: tuple[Part, slice, np.ndarray]) -> None:
            part, some, its_costs = task
            score(part, fields[some], packed.most_values, self._formula, its_costs[some])

        each(run, tasks, work)
        return costs[0] if len(costs) == 1 else costs.sum(axis=0)

    def best(self, partition: Partition, candidates: np.ndarray) -> tuple[int, float]:
        """The position of the cheapest candidate, the earliest on ties, and its cost."""
        costs = self.costs(partition, candidates).tolist()
        # Each x log x was rounded, and that must not break a true tie.
        limit, best = min(costs) + (4 * partition.length + 2**13) * (self.unit > 1), 0
        while costs[best] > limit:
            best += 1
        return best, costs[best] / self.unit


@lru_cache(maxsize=16)
def _table(name: str, bits: int, unit: float) -> np.ndarray:
    """What a count x, of at most so many bits, adds to the sum."""
    x = np.arange(min(TABLE, 2**bits), dtype=np.float64)
    terms = {"entropy": x * np.log2(np.maximum(x, 1)) * unit, "pairs": x * (x - 1) / 2}
    return terms.get(name, x).astype(int64)
