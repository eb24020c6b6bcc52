"""How well each candidate attribute would separate the labels of a partition.

The formulas stand in ``lrs._engine.scoring``. Here the work is shared out, and ties are settled.
"""

from math import ceil

import numpy as np

from lrs._engine.partition import Partition
from lrs._engine.scoring import Formula, score
from lrs._engine.threads import each, workers

_LONGEST_TASK = 3 * 10**7  # steps, so that Ctrl-C is soon heard


def costs(partition: Partition, candidates: list[int], formula: Formula) -> np.ndarray:
    """The cost, times the formula's unit, after adding each candidate. They are in column order."""
    fields, count = partition.packed.fields.take(candidates), len(candidates)
    work = len(partition) * count // 2 + 1
    share = min(work / workers(work), _LONGEST_TASK)
    tasks, found = [], np.zeros((len(partition.parts), count), np.int64)
    for part, its_costs in zip(partition.parts, found, strict=True):
        rows = min(part.words.shape[1], len(partition))
        step = ceil(count / ceil(rows * count / 2 / share))
        for at in range(0, count, step):
            tasks.append((part, fields[at : at + step], its_costs[at:]))
    each(lambda task: score(formula, partition.packed.most_values, *task), tasks, work)
    return found.sum(axis=0)


def cheapest(partition: Partition, candidates: list[int], formula: Formula) -> tuple[int, float]:
    """The cheapest candidate, the earliest on ties, and its cost."""
    found = costs(partition, candidates, formula)
    # Each x log x was rounded, and that must not break a true tie.
    rounding = 4 * len(partition) + 2**13 if formula.unit > 1 else 0
    best = (found <= found.min() + rounding).argmax()
    return candidates[best], int(found[best]) / formula.unit
