"""The greedy search, the deletion pass and the core."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from lrs._engine.partition import Partition
from lrs._engine.scoring import formula_of
from lrs.reduction.heuristics import cheapest


class Addition(NamedTuple):
    """One step of a greedy search."""

    attribute: int
    cost: float  # once the attribute is added
    after: Any  # the search's state afterwards, such as a partition


def forward(
    state: Any,
    candidates: Iterable[int],
    step: Callable[[Any, list[int]], Addition],
    done: Callable[[Any], bool],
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
    formula = formula_of(heuristic, partition.total.bit_length())

    def step(partition: Partition, left: list[int]) -> Addition:
        best, cost = cheapest(partition, left, formula)
        # At no cost every granule is pure, and none need be formed.
        after = partition.refine([best]) if cost else partition.holding([])
        return Addition(best, cost, after)

    return forward(partition, candidates, step, lambda partition: partition.errors <= allowed)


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


def indispensable(
    partition: Partition, attributes: Sequence[int], refine: Callable = Partition.refine
) -> list[int]:
    """The attributes without which the others leave two labels in one granule: the core.

    All attributes of one half are tested on top of the other half, so that work is shared, and
    the rows that it settles are gone for the rest of the recursion.
    """
    if partition.errors == 0:
        return []
    if len(attributes) <= 1:
        return list(attributes)
    left, right = attributes[: len(attributes) // 2], attributes[len(attributes) // 2 :]
    needed = indispensable(refine(partition, right), left, refine)
    return needed + indispensable(refine(partition, left), right, refine)
