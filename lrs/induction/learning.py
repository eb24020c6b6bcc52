"""From raw columns to a rule list: bin, search, count, and check the shares out of fold."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lrs._engine.rule_scores import BINS, class_counts, roundest
from lrs.induction.conditions import Attribute, Condition
from lrs.induction.list_search import Binned, Search, T, Test
from lrs.induction.rule_list import RuleList, first_met
from lrs.support.progress import progress

SAMPLE = 50_000
FOLDS = 5
ENOUGH = 1000
DOUBTS = 2 * 1.3 ** np.arange(25)


def learn(
    frame: pd.DataFrame,
    labels: np.ndarray,
    classes: Sequence[Any],
    weights: np.ndarray | None = None,
) -> RuleList:
    """Row i has the class ``classes[labels[i]]``. A label of -1 or no weight leaves it out."""
    weights = np.ones(len(frame), np.int64) if weights is None else weights
    if not (kept := (labels >= 0) & (weights > 0)).any():
        raise ValueError("there is no row with a class to learn from")
    frame, labels, weights = frame[kept], labels[kept].astype(np.intp), weights[kept]
    attributes = [Attribute.of(column) for _, column in frame.items()]
    keys = [attribute.read(frame[attribute.name]) for attribute in attributes]

    order, rows, mass = _sample(keys, labels, weights)
    cuts, codes = zip(
        *(_binned(a, k[rows]) for a, k in zip(attributes, keys, strict=False)), strict=False
    )
    ordered = np.array([a.kind != "category" for a in attributes])
    table = Binned(
        np.stack(codes, axis=1), np.array([len(c) + 2 for c in cuts]) - ~ordered, ordered
    )
    with progress("Learning rules") as report:
        found = Search(table, labels[rows], mass, len(classes)).run(report)
        doubt = (
            _doubt(table, labels[rows], mass, len(classes), report)
            if found and T.get("oof", 1)
            else DOUBTS[0]
        )

    used = sorted({test.column for tests in found for test in tests})
    premises = [
        sorted(
            Condition(used.index(t.column), *_stated(t, cuts[t.column], ordered[t.column]))
            for t in tests
        )
        for tests in [*found, []]
    ]
    attributes, keys = [attributes[at] for at in used], [keys[at] for at in used]
    first = first_met(premises, attributes, keys, len(frame))
    counts = class_counts(
        order, first, labels, weights.astype(float), (len(premises), len(classes))
    )
    alive = counts.any(axis=1)
    alive[-1] = True
    premises, counts = [p for p, a in zip(premises, alive, strict=False) if a], counts[alive]
    whole = counts.astype(np.int64) if (counts % 1 == 0).all() else counts
    return RuleList(list(classes), attributes, premises, whole, _shrunk(counts, doubt))


def _sample(keys, labels, weights):
    mark = np.zeros(len(labels), np.uint64)
    for column in keys:
        mark = pd.util.hash_array(mark ^ (column + 0).view(np.uint64))
    order = np.lexsort((weights, mark, labels))
    mark, sorted_labels = mark[order], labels[order]
    starts = np.flatnonzero(
        np.append(True, (mark[1:] != mark[:-1]) | (sorted_labels[1:] != sorted_labels[:-1]))
    )
    rows, mass = order[starts], np.add.reduceat(weights[order], starts).astype(float)
    mass *= max(1, len(rows) / mass.sum())
    if len(rows) > SAMPLE:
        sizes = np.bincount(labels[rows], mass)
        rate = np.clip(SAMPLE / (10 * len(sizes)) / sizes[labels[rows]], SAMPLE / mass.sum(), 1)
        mass = np.diff(np.floor((mass * rate).cumsum()), prepend=0)
    return order, rows[mass > 0], mass[mass > 0]


def _binned(attribute, keys):
    known = ~np.isnan(keys)
    if attribute.kind == "category":
        _, bins, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        named = np.sort(
            pd.Series(keys).value_counts().sort_index().nlargest(BINS - 2).index.to_numpy()
        )
        bins = pd.Index(named).get_indexer(keys) % (BINS - 1)
        return named, np.where(known, bins + 1, 0).astype(np.uint8)
    finite = np.sort(keys[np.isfinite(keys)])
    values = np.unique(finite)
    if len(values) >= BINS:
        values = np.unique(finite[np.linspace(0, len(finite) - 1, BINS - 1).astype(int)])
    cuts = values[:-1] if attribute.levels else roundest(values)
    return cuts, np.where(known, np.searchsorted(cuts, keys) + 1, 0).astype(np.uint8)


def _stated(test: Test, cuts: np.ndarray, ordered: bool):
    bins = test.bins[1:]
    if test.bins[0]:
        return "is missing", []
    if ordered:
        return "≤" if bins[0] else ">", [cuts.item((bins == bins[0]).sum() - 1)]
    return "≠" if bins[-1] else "=", cuts[bins[: len(cuts)] != bins[-1]].tolist()


def _shrunk(counts, doubt):
    base = counts.sum(axis=0) + 1
    return (counts + doubt * base / base.sum()) / (counts.sum(axis=1, keepdims=True) + doubt)


def _doubt(table, labels, mass, classes, report):
    ends, fit = np.append(0, mass.cumsum()), np.zeros(len(DOUBTS))
    for fold in range(min(FOLDS, int(ENOUGH * FOLDS / ends[-1]) + 1)):
        held = np.diff(ends // FOLDS + np.clip(ends % FOLDS - fold, 0, 1))
        search = Search(table, labels, np.maximum(mass - held, 0), classes)
        search.run(report)
        tested = class_counts(search.everything, search.first, labels, held, search.counts.shape)
        fit += [(tested * np.log(_shrunk(search.counts, doubt))).sum() for doubt in DOUBTS]
    return DOUBTS[fit.argmax()]
