"""If-then rules: each granule's description, shortened as far as it stays true."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from lrs._engine.covering import cover
from lrs._engine.granules import number_columns
from lrs.induction.conditions import spelt
from lrs.reduction.relabelled import Relabelled
from lrs.support.messages import whole
from lrs.support.progress import progress
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import Values, arrays
from lrs.table.summary import Summary

ANY, MISSING, FIRST_VALUE = range(3)  # a rule's codes: no condition, "is missing", and the values


class Rules(pd.DataFrame):
    """A DataFrame that prints its conditions in full, and how many rows had no decision."""

    @property
    def _constructor(self) -> type:
        return Rules

    def _note(self) -> str:
        count = self.attrs.get("unlabelled")
        return f"\nRows left out for having no decision: {count:,}" if count else ""

    def __repr__(self) -> str:
        with pd.option_context(_IN_FULL):
            return (super().__repr__() if len(self) else "No rules") + self._note()

    def _repr_html_(self) -> str | None:
        with pd.option_context(_IN_FULL):
            html = super()._repr_html_() if len(self) else None
        return html and html + self._note()


_IN_FULL = {
    "display.max_colwidth": None,
    "display.max_columns": 20,
    "display.expand_frame_repr": False,
    "display.precision": 3,
    "display.html.use_mathjax": False,
}


def rules(table: DecisionTable, attributes: Names = None, min_support: int = 1) -> pd.DataFrame:
    """Rules that give every granule its most frequent class, the best supported first.

    A condition is dropped when the rule without it still matches only granules with the same most
    frequent classes. Where those are tied, the rule stands once for each. Rules that differ only
    in neighbouring intervals are joined.

    ``support`` counts the rows that match and have the class, ``confidence`` is their share of the
    rows that match, and ``coverage`` their share of the class. ``attrs["unlabelled"]`` counts rows
    with no decision.

    >>> frame = pd.DataFrame({"age": [30, 35, 50], "sex": list("fmf"), "ill": [0, 0, 1]})
    >>> rules(DecisionTable(frame, cuts={"age": [42.5]}))
               if  then  support  confidence  coverage
    0  age ≤ 42.5     0        2         1.0       1.0
    1  age > 42.5     1        1         1.0       1.0
    """
    whole(min_support, "min_support", 0)
    problem = Relabelled(table, "maximum_distribution", names=attributes)
    summary = Summary.of(*problem.counted)
    shown = arrays(table.to_frame())

    with progress("rules") as report:
        columns, values = [], {}  # the most informative attribute first
        for attribute in problem.additions("entropy", report):
            name = table.attributes[attribute]
            column, values[name] = _sorted_codes(shown[name].take(problem.rows))
            columns.append(column)
        counts = np.column_stack([problem.weights, summary.largest])
        seeds, made, counts = cover(columns, problem.labels, counts, report)
        codes, labels = dict(zip(values, made, strict=False)), problem.labels[seeds].astype(int)
        for name, bins in values.items():
            if _are_bins(bins):
                _join(codes, name, bins, labels, counts)
                report(f"intervals of {name!r} joined")

    # Each rule's conditions as one text, in the order of the attributes.
    premises = np.full(len(seeds), "", object)
    for name in filter(codes.__contains__, table.attributes):
        texts = np.array([f" and {text}" for text in _conditions(name, values[name])], object)
        stated = codes[name] != ANY
        premises[stated] += texts[codes[name][stated] - MISSING]
    worded = pd.Series(premises, dtype="str").str.removeprefix(" and ").replace("", "always")

    # A rule stands once for each leading cell of its seed: that is, for each most frequent class.
    stays = np.flatnonzero((labels >= 0) & (counts[:, 1] >= min_support))
    stays = stays[np.lexsort((counts[stays, 0], -counts[stays, 1]))]
    rank = pd.Index(seeds[stays]).get_indexer(summary.granule)
    cells = np.flatnonzero(summary.leading & (rank >= 0))
    cells = cells[rank[cells].argsort(kind="stable")]
    rule, label = stays[rank[cells]], summary.label[cells]
    size, support = counts[rule].T
    found = Rules(
        {
            "if": worded.array[rule],
            "then": pd.Index(list(table.classes), tupleize_cols=False).take(label),
            "support": support,
            "confidence": support / size,
            "coverage": support / np.bincount(summary.label, summary.count)[label],
        }
    )
    found.attrs["unlabelled"] = table.unlabelled
    return found


def _sorted_codes(values: Values) -> tuple[np.ndarray, list[Any]]:
    """The codes of a column, and their values. These are sorted, so row order is no matter."""
    codes, distinct = pd.factorize(values, sort=values.dtype != object)
    ordered = distinct = list(distinct)
    if _are_bins(distinct):
        ordered = sorted(distinct)
    elif values.dtype == object:  # a number and a date have no order, but their texts do
        ordered = sorted(distinct, key=lambda v: repr(v) if isinstance(v, str) else spelt(v))
    code = {value: at for at, value in enumerate(ordered, FIRST_VALUE)}
    recoded = [*map(code.get, distinct), MISSING]
    return np.array(recoded, np.min_scalar_type(len(code) + 1))[codes], ordered


def _are_bins(values: list[Any]) -> bool:
    """Whether the values are intervals that do not overlap."""
    intervals = pd.api.types.infer_dtype(values) == "interval"
    return intervals and not pd.IntervalIndex(values).is_overlapping


def _join(
    codes: dict, name: Hashable, bins: list[Any], labels: np.ndarray, counts: np.ndarray
) -> None:
    """Join, in place, the rules that differ only in neighbouring intervals of one attribute.

    The first of them takes over their counts, which add up as they match no row in common, and
    the others get the label -1. One pass over the attributes will do: were two joined rules
    neighbours in an earlier attribute, then so had been their parts.
    """
    own = codes[name].astype(np.int64)
    others = [labels + 1, *(codes[other] for other in codes if other != name)]
    alike, _ = number_columns(np.array(others, np.uint64))
    key = alike * (own.max() + 1) + own  # neighbours have consecutive keys
    follows = np.isin(key - 1, key) & (own > FIRST_VALUE)
    labels[follows] = -1
    order = key.argsort()
    starts = np.flatnonzero(~follows[order])
    first = order[starts]
    counts[first] = np.add.reduceat(counts[order], starts)

    # Each span of several bins becomes one more value.
    low, high = own[first], np.maximum.reduceat(own[order], starts)
    wide = low < high
    spans, span = np.unique([low[wide], high[wide]], axis=1, return_inverse=True)
    own[first[wide]] = FIRST_VALUE + len(bins) + span
    for a, b in spans.T - FIRST_VALUE:
        bins.append(pd.Interval(bins[a].left, bins[b].right, bins[a].closed))
    codes[name] = own


def _conditions(name: Hashable, values: list[Any]) -> Iterator[str]:
    """The condition of each code from MISSING on."""
    yield f"{name} is missing"
    spellings = Counter(texts := [spelt(value) for value in values])
    for value, text in zip(values, texts, strict=True):
        if isinstance(value, pd.Interval):
            yield _within(name, value)
            continue
        unclear = spellings[text] > 1 or " and " in text or not text or text != text.strip()
        quote = isinstance(value, str) and (unclear or not text.isprintable())
        yield f"{name} = {value!r}" if quote else f"{name} = {text}"


def _within(name: Hashable, interval: pd.Interval) -> str:
    low, high = spelt(interval.left), spelt(interval.right)
    above, below = (
        "≤" if closed else "<" for closed in (interval.closed_left, interval.closed_right)
    )
    if low == "-inf":
        return f"{name} is not missing" if high == "inf" else f"{name} {below} {high}"
    if high == "inf":
        return f"{name} {'≥' if interval.closed_left else '>'} {low}"
    return f"{low} {above} {name} {below} {high}"
