"""Reducts: minimal sets of attributes that keep what all attributes say about the decision."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from lrs.approximation.relations import Relation
from lrs.reduction.conflicts import Conflicts
from lrs.reduction.greedy import deletions
from lrs.reduction.relabelled import Preserve, Relabelled
from lrs.support.messages import known, listed
from lrs.support.progress import progress
from lrs.table.decision_table import DecisionTable
from lrs.thresholds import exact

HEURISTICS = ("entropy", "dependency", "consistency")


class Step(NamedTuple):
    """One step of a search. The last three are shares or bits per row, after an addition."""

    action: str  # "add" or "drop"
    attribute: Hashable
    cost: float | None = None  # conditional entropy, 1 - dependency or 1 - consistency
    undecided: float | None = None  # rows in granules with several labels
    errors: float | None = None  # rows outside the majority label of their granule


@dataclass(frozen=True)
class Reduct:
    """A reduct in column order, the search's trace, and how many rows had no decision."""

    attributes: tuple[Hashable, ...]
    steps: tuple[Step, ...]
    unlabelled: int

    def to_frame(self) -> pd.DataFrame:
        """The steps, one to a row."""
        return pd.DataFrame(self.steps, pd.RangeIndex(1, len(self.steps) + 1), Step._fields)

    def __repr__(self) -> str:
        return f"<Reduct: {listed(self.attributes) or 'no attributes'}{left_out(self.unlabelled)}>"


@dataclass(frozen=True)
class Check:
    """True for a reduct. Otherwise ``rows`` (two positions) or ``spare`` shows why not."""

    valid: bool
    minimal: bool
    reason: str
    rows: tuple[int, ...] | None = None
    spare: Hashable = None

    def __bool__(self) -> bool:
        return self.valid and self.minimal

    def __repr__(self) -> str:
        return f"<{'A reduct' if self else 'Not a reduct'}: {self.reason}>"


def left_out(unlabelled: int) -> str:
    """The remark that results make on rows with no decision."""
    return f"; rows left out for having no decision: {unlabelled:,}" if unlabelled else ""


def reduct(
    table: DecisionTable,
    preserve: Preserve = "maximum_distribution",
    heuristic: str = "entropy",
    tolerance: float = 0.0,
    relation: Relation | None = None,
) -> Reduct:
    """A valid and minimal reduct: a greedy search, then a deletion pass.

    ``tolerance`` is the share of rows that may lie outside the majority label of their granule.
    The search looks one attribute ahead, so it can miss a small reduct, such as a parity, whose
    attributes say nothing one at a time. ``minimum_reduct`` cannot.

    Under a ``relation`` a reduct keeps the consistent rows, but for the share ``tolerance``.

    >>> frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "d": [0, 1, 0, 1]})
    >>> reduct(DecisionTable(frame))
    <Reduct: 'b'>
    """
    known(heuristic, HEURISTICS, "heuristic")
    with progress("reduct") as report:
        problem = _problem(table, preserve, tolerance, relation, report)
        added = problem.additions(heuristic, report)

        def enough(others: list[int]) -> bool:
            report(f"trying without each of {len(added)} attributes")
            return problem.suffices(others)

        return pruned(table.attributes, added, enough, problem.unlabelled)


def pruned(
    names: Sequence[Hashable],
    added: Mapping[int, Sequence[float]],
    enough: Callable[[list[int]], bool],
    unlabelled: int,
) -> Reduct:
    """The reduct that the deletion pass leaves of a search's additions, with the trace of both.

    ``added`` maps positions in ``names``, in the order of the search, to their steps' figures.
    """
    # The last one added is needed, or the search would have stopped sooner.
    earlier, last = list(added)[:-1], list(added)[-1:]
    dropped = list(deletions(earlier, lambda others: enough(others + last)))
    steps = [Step("add", names[a], *figures) for a, figures in added.items()]
    steps += [Step("drop", names[a]) for a in dropped]
    return Reduct(tuple(names[a] for a in sorted(added.keys() - dropped)), tuple(steps), unlabelled)


def core(
    table: DecisionTable,
    preserve: Preserve = "maximum_distribution",
    relation: Relation | None = None,
) -> tuple[Hashable, ...]:
    """The attributes that every reduct holds.

    >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 0], "c": [0, 1, 0], "d": [0, 1, 1]})
    >>> core(DecisionTable(frame))
    ('a',)
    """
    with progress("core") as report:
        problem = _problem(table, preserve, 0, relation, report)
        return tuple(table.attributes[a] for a in problem.core())


def is_reduct(
    table: DecisionTable,
    attributes: Iterable[Hashable],
    preserve: Preserve = "maximum_distribution",
    tolerance: float = 0.0,
    relation: Relation | None = None,
) -> Check:
    """Whether the attributes are a reduct, and if not, why.

    >>> frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "d": [0, 1, 0, 1]})
    >>> is_reduct(DecisionTable(frame), ["a", "b"])
    <Not a reduct: 'a' can be spared>
    """
    with progress("is_reduct") as report:
        problem = _problem(table, preserve, tolerance, relation, report)
        chosen = table.positions(attributes, uncut=relation is not None)
        if foreign := [table.attributes[a] for a in sorted(set(chosen) - set(problem.attributes))]:
            raise ValueError(f"the regions to preserve were computed without {listed(foreign)}")
        remark = left_out(problem.unlabelled)
        if not problem.suffices(chosen):
            rows, how = problem.refutation(chosen)
            one, other = table.raw.index[rows].tolist()
            return Check(False, False, f"rows {one!r} and {other!r} {how}{remark}", tuple(rows))
        for attribute in deletions(chosen, problem.suffices):
            spare = table.attributes[attribute]
            return Check(True, False, f"{spare!r} can be spared{remark}", spare=spare)
    return Check(True, True, f"the attributes suffice and none can be spared{remark}")


def _problem(
    table: DecisionTable,
    preserve: Preserve,
    tolerance: float,
    relation: Relation | None,
    report: Callable,
) -> Relabelled | Conflicts:
    """What a reduct must keep. Both kinds of problem answer the same questions."""
    share = exact(tolerance, "tolerance")
    if not 0 <= share <= 1:
        raise ValueError(f"tolerance is a share of the rows, from 0 to 1, not {tolerance}")
    if relation is None:
        return Relabelled(table, preserve, share)
    if preserve != "positive_region":
        raise ValueError(f"with a relation, preserve must be 'positive_region', not {preserve!r}")
    return Conflicts(table, relation, share, report)
