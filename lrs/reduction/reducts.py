"""Reducts: minimal sets of attributes that keep what all attributes say about the decision."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import pandas as pd

from lrs._engine.granules import first_equal
from lrs.approximation.relations import Relation
from lrs.reduction.conflicts import Conflicts
from lrs.reduction.greedy import additions, deletions, errors, indispensable, suffices
from lrs.reduction.kinds import Preserve, relabel
from lrs.support.messages import listed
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


@dataclass(frozen=True, repr=False)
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


@dataclass(frozen=True, repr=False)
class Check:
    """True for a reduct. Otherwise ``rows`` (two positions) or ``spare`` shows why not."""

    valid: bool
    minimal: bool
    reason: str
    rows: tuple[int, int] | None = None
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
    if heuristic not in HEURISTICS:
        raise ValueError(f"heuristic must be one of {listed(HEURISTICS)}, not {heuristic!r}")
    if relation is not None:
        with progress("reduct") as report:
            conflicts = Conflicts(table, preserve, relation, report, _share(tolerance))
            return pruned(
                table.attributes, conflicts.additions(), conflicts.suffices, table.unlabelled
            )
    problem = relabel(table, preserve)
    allowed, names = int(_share(tolerance) * problem.whole.total), table.attributes
    whole, added = problem.whole, {}
    with progress("reduct") as report:
        candidates = problem.packed.varying(problem.attributes)
        for attribute, cost, _, after in additions(whole, candidates, heuristic, allowed):
            added[attribute] = [
                amount / whole.total for amount in (cost, after.weight, after.errors)
            ]
            report(f"{len(added)} attributes, {after.weight:,} rows undecided")

        def enough(others: list[int]) -> bool:
            report(f"trying without each of {len(added)} attributes")
            # Without the last one added, the search would have stopped sooner.
            return attribute in others and suffices(problem, others, allowed)

        return pruned(names, added, enough, problem.unlabelled)


def pruned(
    names: Sequence[Hashable],
    added: Mapping[int, Sequence[float]],
    enough: Callable[[list[int]], bool],
    unlabelled: int,
) -> Reduct:
    """The reduct that the deletion pass leaves of a search's additions, with the trace of both.

    ``added`` maps positions in ``names``, in the order of the search, to their steps' figures.
    """
    dropped = list(deletions(list(added), enough))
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
    if relation is not None:
        with progress("core") as report:
            conflicts = Conflicts(table, preserve, relation, report)
            every = conflicts.attributes
            return tuple(
                table.attributes[a]
                for a in every
                if not conflicts.suffices([b for b in every if b != a])
            )
    problem = relabel(table, preserve)
    return tuple(table.attributes[a] for a in indispensable(problem.whole, problem.attributes))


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
    if relation is not None:
        with progress("is_reduct") as report:
            conflicts = Conflicts(table, preserve, relation, report, _share(tolerance))
            chosen, remark = table.positions(attributes, uncut=True), left_out(table.unlabelled)
            if conflicts.suffices(chosen):
                return _minimality(table, chosen, conflicts.suffices, remark)
            return _invalidity(table, conflicts.witnesses(chosen), "conflict", remark)
    problem = relabel(table, preserve)
    allowed, chosen = int(_share(tolerance) * problem.whole.total), table.positions(attributes)
    if foreign := [table.attributes[a] for a in sorted(set(chosen) - set(problem.attributes))]:
        raise ValueError(f"the regions to preserve were computed without {listed(foreign)}")
    remark = left_out(problem.unlabelled)
    if not suffices(problem, chosen, allowed):
        first = first_equal(problem.packed.words, problem.packed.masks(chosen))
        later = (problem.labels != problem.labels[first]).argmax()
        one, other = problem.rows[[first[later], later]].tolist()
        if allowed:
            outvoted = errors(problem, chosen)
            remark = f"; {outvoted:,} rows are outvoted where {allowed:,} may be{remark}"
        return _invalidity(table, (one, other), "agree", remark)
    return _minimality(table, chosen, partial(suffices, problem, allowed=allowed), remark)


def _invalidity(table: DecisionTable, rows: tuple[int, int], verb: str, remark: str) -> Check:
    labels = " and ".join(map(repr, table.raw.index[list(rows)].tolist()))
    reason = f"rows {labels} {verb} on these attributes but must be told apart{remark}"
    return Check(False, False, reason, rows=rows)


def _minimality(table: DecisionTable, chosen: list[int], enough: Callable, remark: str) -> Check:
    for attribute in deletions(chosen, enough):
        spare = table.attributes[attribute]
        return Check(True, False, f"{spare!r} can be spared{remark}", spare=spare)
    return Check(True, True, f"the attributes suffice and none can be spared{remark}")


def _share(tolerance: float) -> Fraction:
    share = exact(tolerance, "tolerance")
    if not 0 <= share <= 1:
        raise ValueError(f"tolerance is a share of the rows, from 0 to 1, not {tolerance}")
    return share
