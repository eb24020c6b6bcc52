"""The greedy search, the deletion pass and the core, on a relabelled table."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lrs.granules import conflict
from lrs.heuristics import Heuristic
from lrs.partition import Partition
from lrs.relabel import Relabelled


class Addition(NamedTuple):
    """One step of a greedy search."""

    attribute: int
    cost: float  # the heuristic's, once the attribute is added
    examined: int  # rows × candidates
    partition: Partition  # the granules afterwards


def additions(
    partition: Partition, candidates: Sequence[int], heuristic: str
) -> Iterator[Addition]:
    """Add the best attribute, again and again. The caller decides when to stop."""
    measure, left = Heuristic(heuristic, partition.total), np.array(candidates, np.intp)
    for count in range(len(left), 0, -1):
        best, cost = measure.best(partition, left[:count])
        attribute, examined = int(left[best]), partition.length * count
        left[best:-1] = left[best + 1 :]
        # At no cost every granule is pure, and none need be formed.
        partition = partition.refine([attribute]) if cost else partition.emptied()
        yield Addition(attribute, cost, examined, partition)


def suffices(problem: Relabelled, attributes: Sequence[int], allowed: int = 0) -> bool:
    """Whether at most ``allowed`` rows lie outside the majority label of their granule."""
    if allowed:
        return problem.errors(attributes) <= allowed
    return not conflict(problem.packed.words, problem.packed.masks(attributes), problem.labels)


def deletions(attributes: Sequence[int], enough: Callable[[list[int]], bool]) -> Iterator[int]:
    """Drop, last first, each attribute without which the remaining ones are still ``enough``.

    One pass will do: fewer attributes never make fewer errors, so one that is needed now stays
    needed.
    """
    kept = list(attributes)
    for attribute in kept[::-1]:
        if enough(others := [other for other in kept if other != attribute]):
            kept = others
            yield attribute


def indispensable(partition: Partition, attributes: Sequence[int]) -> list[int]:
    """The attributes without which the others leave two labels in one granule: the core.

    All attributes of one half are tested on top of the other half, so that work is shared, and
    the rows that it settles are gone for the rest of the recursion.
    """
    if partition.errors == 0:
        return []
    if len(attributes) <= 1:
        return list(attributes)
    left, right = attributes[: len(attributes) // 2], attributes[len(attributes) // 2 :]
    return indispensable(partition.refine(right), left) + indispensable(
        partition.refine(left), right
    )
