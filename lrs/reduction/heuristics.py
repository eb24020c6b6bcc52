"""How well each candidate attribute would separate the labels of a partition.

The formulas stand in ``lrs._engine.scoring``. Here the work is shared out, and ties are settled.
"""

from math import ceil

import numpy as np

from lrs._engine.partition import Partition
from lrs._engine.scoring import formula_of, score
from lrs._engine.threads import each, workers

_LONGEST_TASK = 3 * 10**7  # steps, so that Ctrl-C is soon heard


class Heuristic:
    """Entropy, dependency, consistency or pairs, for the partitions of ``total`` rows."""

    def __init__(self, name: str, total: int) -> None:
        if name == "pairs" and total >= 2**32:
            raise ValueError("pairs can be counted in fewer than 2**32 rows only")
        self._formula = formula_of(name, total.bit_length())
        self.unit = self._formula.unit

    def costs(self, partition: Partition, candidates: np.ndarray) -> np.ndarray:
        """The cost, times ``unit``, after adding each candidate. They come in column order."""
        packed, count = partition.packed, len(candidates)
        fields, work = packed.fields.take(candidates), len(partition) * count // 2 + 1
        share = min(work / workers(work), _LONGEST_TASK)
        tasks, costs = [], np.zeros((len(partition.parts), count), np.int64)
        for part, its_costs in zip(partition.parts, costs, strict=True):
            rows = min(part.words.shape[1], len(partition))
            step = ceil(count / ceil(rows * count / 2 / share))
            for some in (slice(at, at + step) for at in range(0, count, step)):
                tasks.append(
                    (part, fields[some], packed.most_values, self._formula, its_costs[some])
                )
        each(lambda task: score(*task), tasks, work)
        return costs.sum(axis=0)

    def best(self, partition: Partition, candidates: np.ndarray) -> tuple[int, float]:
        """The position of the cheapest candidate, the earliest on ties, and its cost."""
        costs = self.costs(partition, candidates)
        # Each x log x was rounded, and that must not break a true tie.
        rounding = 4 * len(partition) + 2**13 if self.unit > 1 else 0
        best = int(np.argmax(costs <= costs.min() + rounding))
        return best, int(costs[best]) / self.unit
