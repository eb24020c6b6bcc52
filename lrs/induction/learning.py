"""From raw columns to a rule list: bin, search, count, and check the shares out of fold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lrs._engine.rule_scores import BINS, class_counts, roundest
from lrs.induction.conditions import Attribute, Condition
from lrs.induction.list_search import Binned, BinTest, Search
from lrs.induction.rule_list import RuleList, first_met
from lrs.support.progress import progress

SAMPLE = 30_000  # distinct rows that the search sees at most; all rows are counted
FOLDS = 5
HELD_OUT = 600  # rows that are enough to check the shares, so that a large table needs one fold
DOUBTS = 2 * 1.3 ** np.arange(25)  # the numbers of imagined rows to choose from


def learn(
    frame: pd.DataFrame,
    labels: np.ndarray,
    classes: Sequence[Any],
    weights: np.ndarray | None = None,
) -> RuleList:
    """The rule list of a frame of attributes, whose row i has the class ``classes[labels[i]]``.

    Rows with the label -1 or the weight 0 are left out.

    >>> frame = pd.DataFrame({"dose": np.arange(3, 120, 2.3)})
    >>> learn(frame, np.where(frame["dose"] < 60, 0, 1), ["safe", "toxic"]).rules()
              if   then  support  confidence  coverage  estimate
    1  dose ≤ 60   safe       25         1.0       1.0     0.939
    2  otherwise  toxic       26         1.0       1.0     0.944
    """
    weights = np.ones(len(frame)) if weights is None else weights.astype(float)
    if not (kept := (labels >= 0) & (weights > 0)).any():
        raise ValueError("there is no row with a class to learn from")
    frame, labels, weights = frame[kept], labels[kept].astype(np.intp), weights[kept]

    with progress("Learning rules") as report:
        attributes, keys = [], {}
        for name, column in frame.items():
            report(f"reading {name}")
            attributes.append(Attribute.of(column))
            keys[name] = attributes[-1].read(column)
        order, rows, mass = _sample(keys, labels, weights)
        table, cuts = _binned(attributes, [column[rows] for column in keys.values()], mass)
        search = Search(table, labels[rows], len(classes), report)
        doubt = _doubt(search, mass)
        found = search.finish(mass)

    premises = [[_condition(test, attributes, cuts) for test in tests] for tests in [*found, []]]
    first = first_met(premises, keys, len(frame))
    counts = class_counts(order, first, labels, weights, (len(premises), len(classes)))
    # A rule that decides no row goes, and the last that does becomes "otherwise".
    deciding = np.flatnonzero(counts.any(axis=1))
    premises, counts = [*(premises[at] for at in deciding[:-1]), []], counts[deciding]
    counts = counts if (counts % 1).any() else counts.astype(np.int64)
    scale = max(1, mass.sum() / weights.sum())  # as `_sample` scaled small weights
    return RuleList(list(classes), premises, counts, _estimates(scale * counts, doubt))


def _sample(
    keys: dict[Any, np.ndarray], labels: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An order of the rows that depends only on their content, and the rows to search, weighed.

    Equal rows merge, so a weight of 2 and a repeated row are the same.
    """
    marks = np.zeros(len(labels), np.uint64)
    for column in keys.values():
        marks = pd.util.hash_array(marks ^ (column + 0.0).view(np.uint64))  # -0 becomes 0
    order = np.lexsort((weights, marks, labels))
    differs = np.diff(marks[order]).astype(bool) | np.diff(labels[order]).astype(bool)
    starts = np.flatnonzero(np.append(True, differs))
    rows, mass = order[starts], np.add.reduceat(weights[order], starts)
    mass *= max(1, len(rows) / mass.sum())  # weights that sum to 1 still stand for these rows
    if len(rows) > SAMPLE:
        # Every so-manyth row. A tenth of the sample is set aside for the classes in equal parts.
        sizes = np.bincount(labels[rows], mass)
        rate = np.clip(SAMPLE / 10 / len(sizes) / sizes[labels[rows]], SAMPLE / mass.sum(), 1)
        mass = np.diff(np.floor((mass * rate).cumsum()), prepend=0)
    return order, rows[mass > 0], mass[mass > 0]


def _binned(
    attributes: list[Attribute], keys: list[np.ndarray], mass: np.ndarray
) -> tuple[Binned, list[np.ndarray]]:
    """The columns as bins, and for each the cuts between its bins or the levels in them."""
    codes, cuts = np.zeros((len(keys[0]), len(keys)), np.uint8), []
    ordered = np.array([attribute.kind != "category" for attribute in attributes])
    for at, column in enumerate(keys):
        if ordered[at]:
            known = np.sort(column[np.isfinite(column)])
            values = np.unique(known)
            if len(values) >= BINS:
                values = np.unique(known[np.linspace(0, len(known) - 1, BINS - 1, dtype=int)])
            cuts.append(values[:-1] if attributes[at].levels else roundest(values))
            bins = np.searchsorted(cuts[at], column)
        else:
            commonest = pd.Series(mass).groupby(column).sum().nlargest(BINS - 2)
            cuts.append(np.sort(commonest.index))
            bins = pd.Index(cuts[at]).get_indexer(column) % (len(cuts[at]) + 1)
        codes[:, at] = np.where(np.isnan(column), 0, bins + 1)
    return Binned(codes, np.array([len(each) + 2 for each in cuts]), ordered), cuts


def _condition(test: BinTest, attributes: list[Attribute], cuts: list[np.ndarray]) -> Condition:
    """A test of bins in the column's own terms."""
    attribute, values, bins = attributes[test.column], cuts[test.column], test.bins[1:]
    if test.bins[0]:
        return Condition(attribute, "is missing", [])
    named = values[bins[: len(values)] != bins[-1]].tolist()
    if attribute.kind == "category":
        return Condition(attribute, "≠" if bins[-1] else "=", named)
    return Condition(attribute, ">" if bins[-1] else "≤", named[-1:])


def _estimates(counts: np.ndarray, doubt: float) -> np.ndarray:
    """Each rule's shares, once ``doubt`` imagined rows with the whole table's shares join it."""
    whole = counts.sum(axis=0) + 1
    return (counts + doubt * whole / whole.sum()) / (counts.sum(axis=1, keepdims=True) + doubt)


def _doubt(search: Search, mass: np.ndarray) -> float:
    """How many imagined rows offset the flattery of the search, as rows held out from it show."""
    ends, likelihood = np.append(0, mass.cumsum()), np.zeros(len(DOUBTS))
    for fold in range(min(FOLDS, int(HELD_OUT * FOLDS / ends[-1]) + 1)):
        # The units of weight are dealt round, so the folds have like shares of the classes.
        held = np.diff(ends // FOLDS + np.clip(ends % FOLDS - fold, 0, 1))
        search.start(np.maximum(mass - held, 0))
        tested = search.count(search.everything, held)
        likelihood += [(tested * np.log(_estimates(search.counts, d))).sum() for d in DOUBTS]
    # A few rows tell little. So lean to 8, and take the most doubt within a standard error.
    likelihood -= np.log(DOUBTS / 8) ** 2 / 2
    return DOUBTS[likelihood >= likelihood.max() - 0.5].max()
