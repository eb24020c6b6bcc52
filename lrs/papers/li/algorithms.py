"""The four algorithms that Li et al. (2020) compare, reconstructed from their prose.

Each returns what the published algorithm returns, which need not be a reduct: none has a deletion
pass, and Q-MDRA can lose a most frequent class. All run on the engine's one greedy search and on
the table's rows as they stand, so they differ only in labels, heuristic, start, stop, and whether
they drop the rows of pure granules. `drop_pure` changes the work and never the answer.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lrs._engine.counting import tally
from lrs._engine.partition import Partition
from lrs.reduction.greedy import additions, indispensable
from lrs.reduction.kinds import granule_labels
from lrs.reduction.reducts import left_out
from lrs.reduction.relabelled import counted
from lrs.support.messages import known, listed
from lrs.table.decision_table import DecisionTable, checked


class Step(NamedTuple):
    """One attribute joins the selection."""

    action: str  # "add", or "core" for an attribute that QGARA-FS starts from
    attribute: Hashable
    value: float | None = None  # of the algorithm's own heuristic, with the attribute added
    rows: int | None = None  # how many rows the candidates were scored on
    examined: int | None = None  # those rows × the candidates


@dataclass(frozen=True)
class Selection:
    """The attributes in the order chosen, the steps, and the work: rows × attributes examined.

    Besides the steps, `examined` counts the pass that forms the granules of all attributes, the
    search for a core, and a last round that adds nothing. A row counts once, whatever its weight.
    """

    attributes: tuple[Hashable, ...]
    steps: tuple[Step, ...]
    examined: int
    unlabelled: int

    def to_frame(self) -> pd.DataFrame:
        """The steps, one to a row."""
        frame = pd.DataFrame(self.steps, pd.RangeIndex(1, len(self.steps) + 1), Step._fields)
        return frame.astype({"value": float, "rows": "Int64", "examined": "Int64"})

    def __repr__(self) -> str:
        names = listed(self.attributes) or "no attributes"
        return f"<Selection: {names}; {self.examined:,} cells examined{left_out(self.unlabelled)}>"


def q_mdra(table: DecisionTable, stop: str = "stall", *, drop_pure: bool = False) -> Selection:
    """Q-MDRA (Li et al., 2014): add the attribute with the largest consistency γᴹᴰ on the decision.

    It stops at the "target", the γᴹᴰ of all attributes, and by default also at a "stall", where
    no one attribute raises γᴹᴰ.

    >>> xor = DecisionTable(pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "d": [0, 1, 1, 0]}))
    >>> q_mdra(xor).attributes, q_mdra(xor, stop="target").attributes
    ((), ('a', 'b'))
    """
    known(stop, ("stall", "target"), "stop")
    task = _Task(table, drop_pure)
    start = task.partition(task.classes)
    target = start.refine(task.candidates).errors
    return task.add(start, "consistency", task.share_without, target, stall=stop == "stall")


def mdrauce(table: DecisionTable, *, drop_pure: bool = True) -> Selection:
    """MDRAUCE: add the attribute with the least H(TGran | B), in bits, until no rows are left.

    >>> from lrs.papers.li.definitions import stand_in
    >>> mdrauce(stand_in()).attributes
    ('a1', 'a3', 'a2')
    """
    task = _Task(table, drop_pure)
    return task.add(task.partition(task.tgran()), "entropy", lambda cost: cost / task.total)


def mdraudd(table: DecisionTable, *, drop_pure: bool = True) -> Selection:
    """MDRAUDD: add the attribute with the largest dependency γ_B(TGran), until no rows are left.

    >>> from lrs.papers.li.definitions import stand_in
    >>> mdraudd(stand_in()).attributes
    ('a3', 'a2', 'a1')
    """
    task = _Task(table, drop_pure)
    return task.add(task.partition(task.tgran()), "dependency", task.share_without)


def qgara_fs(
    table: DecisionTable, *, drop_pure: bool = False, plain_core: bool = False
) -> Selection:
    """QGARA-FS (Ge et al., 2017): from the core, add the attribute with the largest W.

    W counts the ordered pairs of rows that both the attributes and TGran separate. The core comes
    from the engine, which halves the attributes; `plain_core` leaves out each one in turn instead.

    >>> frame = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 0], "c": [0, 1, 0], "d": [0, 1, 1]})
    >>> [(step.action, step.attribute) for step in qgara_fs(DecisionTable(frame)).steps]
    [('core', 'a'), ('add', 'b')]
    """
    task = _Task(table, drop_pure)
    labels = task.tgran()
    start, C = task.partition(labels), task.candidates
    if plain_core:
        core = [a for a in C if task.refine(start, C[:a] + C[a + 1 :]).errors]
    else:
        core = indispensable(start, C, task.refine)
    pairs = task.total**2 - sum(size**2 for size in tally(labels, 0, task.weights).tolist())
    return task.add(task.refine(start, core), "pairs", lambda cost: pairs - 2 * cost, core=core)


class _Task:
    """What all four share: the rows that count, the greedy loop, and the tally of work."""

    def __init__(self, table: DecisionTable, drop_pure: bool) -> None:
        self.table, self.drop_pure, self.candidates = checked(table), drop_pure, table.positions()
        packed, self.classes, _, rows = counted(table, table.labels)
        self.weights = table.counts[rows]
        self.packed, self.total = packed.narrowed(), int(self.weights.sum())
        self.examined = len(packed) * len(self.candidates)  # each begins with the granules of C

    def tgran(self) -> np.ndarray:
        """A number for each row's set of most frequent classes under all attributes."""
        granule, _ = self.packed.granules(self.candidates)
        labels, _ = granule_labels(granule, self.classes, self.weights, "maximum_distribution")
        return labels[granule]

    def partition(self, labels: np.ndarray) -> Partition:
        return Partition.whole(self.packed, labels, self.weights, self.drop_pure)

    def refine(self, partition: Partition, attributes: Sequence[int]) -> Partition:
        """Refine, and count that as work."""
        self.examined += len(partition) * len(attributes)
        return partition.refine(attributes)

    def share_without(self, rows: float) -> float:
        return (self.total - rows) / self.total

    def add(
        self,
        partition: Partition,
        heuristic: str,
        value: Callable[[float], float],
        target: int = 0,
        stall: bool = False,
        core: Sequence[int] = (),
    ) -> Selection:
        """Add attributes until only `target` rows lie outside their granule's majority."""
        names = self.table.attributes
        steps = [Step("core", names[attribute]) for attribute in core]
        others = sorted({*self.candidates} - {*core})
        for attribute, cost, finer in additions(partition, others, heuristic, target):
            examined = len(partition) * (len(names) - len(steps))
            self.examined += examined
            if stall and finer.errors == partition.errors:
                break
            steps.append(Step("add", names[attribute], value(cost), len(partition), examined))
            partition = finer
        chosen = tuple(step.attribute for step in steps)
        return Selection(chosen, tuple(steps), self.examined, self.table.unlabelled)
