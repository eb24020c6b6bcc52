"""The greedy search, the deletion pass and the core, on a relabelled table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lrs._engine.counting import outvoted
from lrs._engine.granules import conflict, first_equal
from lrs._engine.partition import Partition
from lrs.reduction.heuristics import Heuristic
from lrs.reduction.kinds import Relabelled

State = TypeVar("State")


class Addition(NamedTuple):
    """One step of a greedy search."""

    attribute: int
    cost: float  # once the attribute is added
    examined: int  # rows × candidates, or candidates alone where a search has no rows
    after: Any  # the search's state afterwards, such as a partition


def forward(
    state: State,
    candidates: Iterable[int],
    step: Callable[[State, list[int]], Addition],
    done: Callable[[State], bool],
) -> Iterator[Addition]:
    """Add the attribute that ``step`` picks among those left, again and again, until ``done``."""
    left = list(candidates)
    while left and not done(state):
        addition = step(state, left)
        yield addition
        left.remove(addition.attribute)
        state = addition.after


def additions(
    partition: Partition, candidates: Iterable[int], heuristic: str, allowed: int = 0
) -> Iterator[Addition]:
    """Refine a partition by the best attribute, until at most ``allowed`` rows are outvoted."""
    measure = Heuristic(heuristic, partition.total)

    def step(partition: Partition, left: list[int]) -> Addition:
        best, cost = measure.best(partition, np.array(left))
        # At no cost every granule is pure, and none need be formed.
        after = partition.refine([left[best]]) if cost else partition.emptied()
        return Addition(left[best], cost, len(partition) * len(left), after)

    return forward(partition, candidates, step, lambda partition: partition.errors <= allowed)


def suffices(problem: Relabelled, attributes: Sequence[int], allowed: int = 0) -> bool:
    """Whether at most ``allowed`` rows lie outside the majority label of their granule."""
    if allowed:
        return errors(problem, attributes) <= allowed
    return not conflict(problem.packed.words, problem.packed.masks(attributes), problem.labels)


def errors(problem: Relabelled, attributes: Sequence[int]) -> int:
    """The weight of the rows outside the most frequent label of their granule."""
    first = first_equal(problem.packed.words, problem.packed.masks(attributes))
    return outvoted(first, problem.labels, problem.weights, problem.by_label)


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
