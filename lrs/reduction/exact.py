"""A provably smallest reduct, and all reducts, as hitting sets of the discernibility matrix."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from numbers import Real
from time import monotonic

from lrs.reduction.discernibility import DiscernibilityMatrix
from lrs.reduction.reducts import left_out, reduct
from lrs.reduction.relabelled import Preserve, Relabelled
from lrs.support.messages import listed
from lrs.support.progress import progress
from lrs.table.decision_table import DecisionTable


@dataclass(frozen=True)
class Minimum:
    """A reduct in column order, a size that no reduct is below, and the rows with no decision."""

    attributes: tuple[Hashable, ...]
    lower_bound: int
    unlabelled: int

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no reduct is smaller."""
        return len(self.attributes) == self.lower_bound

    def __repr__(self) -> str:
        names = listed(self.attributes) or "no attributes"
        if self.optimal:
            return f"<Smallest reduct: {names}{left_out(self.unlabelled)}>"
        bounds = f"the smallest has {self.lower_bound} to {len(self.attributes)} attributes"
        return f"<Reduct at the time limit: {names}; {bounds}{left_out(self.unlabelled)}>"


def minimum_reduct(
    table: DecisionTable,
    preserve: Preserve = "maximum_distribution",
    time_limit: float | None = 60,
) -> Minimum:
    """A reduct with the fewest attributes, and the proof that none has fewer.

    The problem is NP-hard. After ``time_limit`` seconds (None for no limit) the result is the
    best reduct so far, valid and minimal, with ``optimal`` false and a true ``lower_bound``.
    The search starts from ``lrs.reduct``, which always runs to its end.

    Of several smallest reducts it returns that of ``lrs.reduct`` if it is one, and otherwise the
    first in column order. Only a search that the limit cuts short can vary between calls.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "d": [0, 1, 1, 0]})
    >>> found = minimum_reduct(DecisionTable(frame, "d"))
    >>> found, found.optimal, found.lower_bound
    (<Smallest reduct: 'a', 'b'>, True, 2)
    """
    if isinstance(time_limit, bool) or not isinstance(time_limit, Real | None):
        raise TypeError(f"time_limit is a number of seconds or None, not {time_limit!r}")
    if time_limit is not None and not time_limit >= 0:
        raise ValueError(f"time_limit is a number of seconds from 0 up, not {time_limit}")
    start, greedy = monotonic(), reduct(table, preserve)
    matrix = DiscernibilityMatrix(Relabelled(table, preserve))
    with progress("minimum_reduct") as report:
        for best, lower in _narrow(matrix, table.positions(greedy.attributes)):
            if time_limit is not None and monotonic() - start >= time_limit:
                break
            report(f"the smallest has {lower} to {len(best)} attributes")
    return Minimum(tuple(table.attributes[a] for a in best), lower, greedy.unlabelled)


def _narrow(matrix: DiscernibilityMatrix, greedy: list[int]) -> Iterator[tuple[list[int], int]]:
    """The best reduct and the lower bound, after every short step."""
    best, lower = greedy, min(len(greedy), 1)
    search, raising = cache(matrix.reducts), True  # a search goes on where it was
    yield best, lower
    while lower < len(best):
        # Two searches take turns: one raises the bound, the other looks for any smaller reduct.
        limit, raising = lower if raising else len(best) - 1, not raising
        found = next(search(limit), [])  # a reduct, None for none yet, or [] for none at all
        best = found or best
        if found == []:
            lower = limit + 1
        yield best, lower
    # Which reduct turned up first depends on the order of rows, so the columns settle the tie.
    for attribute in matrix.attributes:
        if best is not greedy and attribute < best[-1] and attribute not in best:
            for found in matrix.reducts(lower, [a for a in best if a < attribute] + [attribute]):
                best = found or best
                yield best, lower
                if found:
                    break


def all_reducts(
    table: DecisionTable, preserve: Preserve = "maximum_distribution"
) -> Iterator[tuple[Hashable, ...]]:
    """Every reduct, once each and lazily, as a tuple of names in column order.

    There may be millions, so take what you need with ``itertools.islice``. They come in no
    promised order, and the first ones are not a fair sample. Rows with no decision are left out.
    Each reduct costs a pass over the table and is remembered.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 0], "c": [0, 1, 0], "d": [0, 1, 1]})
    >>> sorted(all_reducts(DecisionTable(frame)))
    [('a', 'b'), ('a', 'c')]
    """
    # This function itself is no generator, so that bad arguments fail at once.
    return _every(DiscernibilityMatrix(Relabelled(table, preserve)), table.attributes)


def _every(matrix: DiscernibilityMatrix, names: tuple) -> Iterator[tuple[Hashable, ...]]:
    """Every reduct once, though the matrix lacks entries."""
    given, known = set[tuple](), -1
    with progress("all_reducts") as report:
        # An attribute can look spare until the entry that needs it is learnt, so a round may pass
        # over some reducts. One that learns nothing has passed over none.
        while known < len(matrix.family):
            known = len(matrix.family)
            for found in matrix.family.search():
                report(f"{len(given):,} found")
                if found is None:  # on a wide, sparse table the search can take long to get going
                    found = matrix.pruned(matrix.random.permutation(matrix.attributes).tolist())
                if tuple(found) not in given and matrix.confirms(found):
                    given.add(tuple(found))
                    yield tuple([names[a] for a in found])
