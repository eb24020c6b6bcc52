"""From raw columns to a rule list: bin, search, count, and check the shares out of fold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lrs._engine.rule_scores import BINS, roundest
from lrs.induction.conditions import Attribute, Condition
from lrs.induction.list_search import Search
from lrs.induction.rule_list import RuleList, first_met
from lrs.support.progress import progress

SAMPLE = 30_000  # distinct rows that the search sees at most; all rows are counted
FOLDS = 5
HELD_OUT = 600  # rows that are enough to check the shares, so that a large table needs one fold
DOUBTS = 2 * 1.3 ** np.arange(25)  # the numbers of imagined rows to choose from


def learn(
    frame: pd.DataFrame,
    labels: np.ndarray,
    classes: Sequence,
    weights: np.ndarray | None = None,
) -> RuleList:
    """The rule list of a frame of attributes, whose row i has the class ``classes[labels[i]]``.

    Rows with the label -1 or the weight 0 are left out.

    >>> frame = pd.DataFrame({"dose": np.arange(3, 120, 2.3)})
    >>> learn(frame, np.where(frame["dose"] < 60, 0, 1), ["safe", "toxic"]).rules()
              if   then  support  confidence  coverage  estimate
    1  dose ≤ 60   safe       25         1.0       1.0     0.883
    2  otherwise  toxic       26         1.0       1.0     0.891
    """
    weights = np.ones(len(frame)) if weights is None else weights.astype(float)
    if not (kept := (labels >= 0) & (weights > 0)).any() or frame.empty:
        raise ValueError("learning rules takes an attribute, and a row with a class")
    frame, labels, weights = frame[kept], labels[kept], weights[kept]

    with progress("Learning rules") as report:
        attributes = [Attribute.of(frame[name]) for name in frame]
        keys = {each.name: each.read(frame[each.name]) for each in attributes}
        order, rows, mass = _sample(keys, labels, weights)
        codes, cuts = zip(*(_binned(a, keys[a.name][rows], mass) for a in attributes), strict=True)
        sizes = np.array([len(each) + 2 for each in cuts])
        ordered = np.array([each.kind != "category" for each in attributes])
        search = Search(np.array(codes), sizes, ordered, labels[rows], len(classes), report)
        doubt = _doubt(search, mass)
        found = [*search.finish(mass), []]

    premises = [[_stated(t.bins, attributes[t.column], cuts[t.column]) for t in f] for f in found]
    first = first_met(premises, keys, len(frame))
    counts = np.zeros((len(premises), len(classes)))
    np.add.at(counts, (first[order], labels[order]), weights[order])
    # A rule that decides no row goes, and the last that does becomes "otherwise".
    deciding = np.flatnonzero(counts.any(axis=1))
    premises, counts = [*(premises[at] for at in deciding[:-1]), []], counts[deciding]
    counts = counts if (counts % 1).any() else counts.astype(np.int64)
    scale = max(1, mass.sum() / weights.sum())  # as `_sample` scaled small weights
    # The doubt errs high. That may defer a rule's rows, but should not change its class.
    cautious, bolder = (_estimates(scale * counts, each) for each in (doubt, doubt / 2))
    alike = cautious.argmax(axis=1, keepdims=True) == bolder.argmax(axis=1, keepdims=True)
    return RuleList(list(classes), premises, counts, np.where(alike, cautious, bolder))


def _sample(keys: dict, labels: np.ndarray, weights: np.ndarray) -> tuple:
    """An order of the rows that depends only on their content, and the rows to search, weighed.

    Equal rows merge, so a weight of 2 and a repeated row are the same.
    """
    marks = labels.astype(np.uint64)
    for column in keys.values():
        marks = pd.util.hash_array(marks) ^ (column + 0).view(np.uint64)  # -0 becomes 0
    order = np.lexsort((weights, pd.util.hash_array(marks), labels))
    starts = np.flatnonzero(np.append(True, np.diff(marks[order])))
    rows, mass = order[starts], np.add.reduceat(weights[order], starts)
    mass *= max(1, len(rows) / mass.sum())  # weights that sum to 1 still stand for these rows
    if len(rows) > SAMPLE:
        # Every so-manyth row. A tenth of the sample is set aside for the classes in equal parts.
        sizes = np.bincount(labels[rows], mass)
        rate = np.clip(SAMPLE / 10 / len(sizes) / sizes[labels[rows]], SAMPLE / mass.sum(), 1)
        mass = np.diff(np.floor((mass * rate).cumsum()), prepend=0)
    return order, rows[mass > 0], mass[mass > 0]


def _binned(attribute: Attribute, keys: np.ndarray, mass: np.ndarray) -> tuple:
    """Each row's bin, and the cuts between the bins or the levels in them."""
    if attribute.kind == "category":
        cuts = np.sort(pd.Series(mass).groupby(keys).sum().nlargest(BINS - 2).index)
        bins = pd.Index(cuts).get_indexer(keys) % (len(cuts) + 1)
    else:
        known = np.sort(keys[np.isfinite(keys)])
        values = np.unique(known)
        if len(values) >= BINS:
            values = np.unique(known[np.linspace(0, len(known) - 1, BINS - 1, dtype=int)])
        cuts = values[:-1] if attribute.levels else roundest(values)
        bins = np.searchsorted(cuts, keys)
    return np.where(np.isnan(keys), 0, bins + 1).astype(np.uint8), cuts


def _stated(bins: np.ndarray, attribute: Attribute, cuts: np.ndarray) -> Condition:
    """The condition that these bins meet, in the column's own terms."""
    if bins[0]:
        return Condition(attribute, "is missing", [])
    named = cuts[bins[1 : len(cuts) + 1] != bins[-1]].tolist()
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
    # A few rows tell little, and too much doubt only defers. So lean to 12, and take the most
    # doubt that these rows do not rule out. With half that margin, α = 0.9 broke on Heart.
    likelihood -= np.log(DOUBTS / 12) ** 2 / 2
    return DOUBTS[likelihood >= likelihood.max() - 3].max()
