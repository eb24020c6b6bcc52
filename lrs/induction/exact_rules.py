"""If-then rules: each granule's description, shortened as far as it stays true."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.internals import create_dataframe_from_blocks

from lrs._engine import trie
from lrs._engine.counting import tally
from lrs._engine.partition import Partition
from lrs.reduction.greedy import additions
from lrs.reduction.kinds import class_counts, counted, granule_labels
from lrs.table.columns import bins_of
from lrs.table.decision_table import DecisionTable, Names, checked
from lrs.table.encoding import encode, factorize

MISSING, FIRST_VALUE = 1, 2  # codes, after trie.ANY
_HEADINGS = pd.Index(["if", "then", "support", "confidence", "coverage"])
_AND, _STR = pa.scalar(" and ", pa.large_string()), pd.StringDtype("pyarrow", np.nan)


class Counts(NamedTuple):
    """Granule or rule i has the (class, count) pairs ``cells[starts[i] : starts[i + 1]]``."""

    cells: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, owner: np.ndarray, classes: np.ndarray, weights: np.ndarray | None) -> "Counts":
        """Count the classes of each owner."""
        owner, classes, counts = class_counts(owner, classes, weights)
        starts = np.append(0, np.bincount(owner).cumsum())
        return cls(np.array([classes, counts]).T.copy(), starts)


@dataclass(frozen=True, eq=False)
class Induced:
    """A table's granules and rules as sorted rows of codes, with their counts of each class.

    Codes follow the sorted values, so row order changes nothing. Column 0 is the trie's root.
    """

    attributes: list[Hashable]  # the most informative first; the rules use a leading part
    values: list[list[Any]]
    granules: np.ndarray
    granule_counts: Counts
    rules: np.ndarray
    rule_counts: Counts


def ranking(partition: Partition, attributes: list[int]) -> Iterator[int]:
    """The attributes that a greedy search by entropy adds until each granule has one label."""
    search = additions(partition, [a for a in attributes if partition.packed.tops[a]], "entropy")
    while partition.errors:
        attribute, _, _, partition = next(search)
        yield attribute


def induce(table: DecisionTable, attributes: Names = None) -> Induced:
    """Cover the granules with rules, the largest granule first."""
    positions = checked(table).positions(attributes)
    packed, classes, weights, rows = counted(table, table.labels)
    granule, leaders = packed.granules(positions)
    labels, sizes = granule_labels(granule, classes, weights, "maximum_distribution")
    whole = Partition.whole(packed.take(leaders).narrowed(), labels, sizes)
    used = list(ranking(whole, positions))
    names = [table.attributes[a] for a in dict.fromkeys(used + positions)]

    leaders = rows[leaders].astype(np.intp)
    values, columns = [], [np.zeros(len(leaders), np.uint8)]
    for name in names:
        column, distinct = _sorted_codes(table, name, leaders)
        values.append(distinct)
        columns.append((column + FIRST_VALUE).astype(np.min_scalar_type(len(distinct) + 2)))
    order = np.lexsort(columns[::-1])
    granules = np.array(columns).T[order]
    counts = Counts.of(places(order)[granule], classes, weights)

    seeds = np.argsort(-sizes[order], kind="stable")
    made, triples = trie.cover(granules[:, : len(used) + 1], labels[order], seeds, *counts)
    made, (rule, label, count) = made.astype(granules.dtype), triples.T
    order = np.lexsort(made.T[::-1])
    matched = Counts.of(places(order)[rule], label, count)
    return Induced(names, values, granules, counts, made[order], matched)


def _sorted_codes(
    table: DecisionTable, name: Hashable, rows: np.ndarray
) -> tuple[np.ndarray, list[Any]]:
    """Each row's place among the sorted values of these rows (-1 if missing), and those values."""
    values = table.arrays[name]
    values = values if len(rows) == len(values) else values.take(rows)  # rows are increasing
    if name in table.cuts:
        bins = bins_of(values, name, table.cuts[name])
        codes, used = factorize(bins, encode(bins, name), sort=True)
        edges, gaps = (-np.inf, *table.cuts[name], np.inf), int(used[0] < 0)
        return codes - gaps, [pd.Interval(edges[at], edges[at + 1]) for at in used[gaps:]]
    codes, distinct = factorize(values, encode(values, name), sort=values.dtype != object)
    if values.dtype == object:  # a number and a date have no order, but their texts do
        order = np.argsort(
            np.array([repr(v) if isinstance(v, str) else _spell(v) for v in distinct], object)
        )
        return np.append(places(order), -1)[codes], [distinct[at] for at in order]
    # As a Python float, a float32 0.1 would print as 0.10000000149011612.
    return codes, list(np.array(distinct, np.float32)) if values.dtype == np.float32 else distinct


def places(order: np.ndarray) -> np.ndarray:
    """Where each row stands once they are put in this order."""
    found = np.empty_like(order)
    found[order] = np.arange(len(order))
    return found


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
    frequent classes. Where those are tied, the rule stands once for each. ``support`` counts the
    rows that match and have the class, ``confidence`` is their share of the rows that match, and
    ``coverage`` their share of the class. ``attrs["unlabelled"]`` counts rows with no decision.

    >>> frame = pd.DataFrame({"age": [30, 35, 50], "sex": list("fmf"), "ill": [0, 0, 1]})
    >>> rules(DecisionTable(frame, cuts={"age": [42.5]}))
               if  then  support  confidence  coverage
    0  age ≤ 42.5     0        2         1.0       1.0
    1  age > 42.5     1        1         1.0       1.0
    """
    found = describe(induce(table, attributes), table.attributes, table.classes, min_support)
    found.attrs["unlabelled"] = table.unlabelled
    return found


def describe(induced: Induced, order: Any, classes: Any, min_support: int = 1) -> pd.DataFrame:
    """The rules in words, with their conditions in the ``order`` of the attributes."""
    if not isinstance(min_support, Integral) or min_support < 0:
        raise ValueError(f"min_support is a whole number of rows, not {min_support!r}")
    cells, starts = induced.rule_counts
    rule, (label, count) = np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1]), cells.T
    matches, most = (f.reduceat(count, starts[:-1]) for f in (np.add, np.maximum))
    keep = np.flatnonzero((count == most[rule]) & (count >= min_support))
    keep = keep[np.lexsort((matches[rule[keep]], -count[keep]))]
    rule, label, support = rule[keep], label[keep], count[keep]

    in_class = induced.granule_counts.cells
    sizes = tally(in_class[:, 0], len(classes), in_class[:, 1])
    then = pd.Index(list(classes), tupleize_cols=False)
    blocks = (
        (_premises(induced, order, rule), [0]),
        (then.values[None, label] if isinstance(then.dtype, np.dtype) else then.array[label], [1]),
        (support[None], [2]),
        (support / np.array([matches[rule], sizes[label]]), [3, 4]),
    )
    # The usual constructor would take longer than the rules of a small table.
    placed = [(block, np.array(at)) for block, at in blocks]
    return Rules(create_dataframe_from_blocks(placed, pd.RangeIndex(len(rule)), _HEADINGS.copy()))


def _premises(induced: Induced, order: Any, rules: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """The conditions of each of these rules, joined into one text."""
    used = induced.attributes[: induced.rules.shape[1] - 1]
    level = {name: level for level, name in enumerate(used, 1)}
    texts, first, levels = ["always"], [-MISSING], [0]
    for name in filter(level.__contains__, order):
        first.append(len(texts) - MISSING)
        levels.append(level[name])
        texts += _conditions(name, induced.values[level[name] - 1])
    codes = induced.rules[rules][:, levels]
    codes[:, 0] = ~codes.any(axis=1)  # with no condition, the root's column picks "always"
    stated = codes != trie.ANY
    conditions = pa.array(texts, _AND.type).take((codes + np.array(first, np.int32))[stated])
    lists = pa.LargeListArray.from_arrays(np.append(0, stated.sum(axis=1).cumsum()), conditions)
    return pd.arrays.ArrowStringArray(pc.binary_join(lists, _AND), dtype=_STR)


def _conditions(name: Hashable, values: list[Any]) -> Iterator[str]:
    """The condition of each code from MISSING on."""
    yield f"{name} is missing"
    spellings = Counter(texts := [_spell(value) for value in values])
    for value, text in zip(values, texts, strict=True):
        if isinstance(value, pd.Interval):
            yield _within(name, value)
            continue
        unclear = spellings[text] > 1 or " and " in text or not text or text != text.strip()
        quote = isinstance(value, str) and (unclear or not text.isprintable())
        yield f"{name} = {value!r}" if quote else f"{name} = {text}"


def _within(name: Hashable, interval: pd.Interval) -> str:
    low, high = _spell(interval.left), _spell(interval.right)
    above, below = (
        "≤" if closed else "<" for closed in (interval.closed_left, interval.closed_right)
    )
    if low == "-inf":
        return f"{name} is not missing" if high == "inf" else f"{name} {below} {high}"
    if high == "inf":
        return f"{name} {'≥' if interval.closed_left else '>'} {low}"
    return f"{low} {above} {name} {below} {high}"


def _spell(value: Any) -> str:
    """Whole numbers print as such, also where a missing value made their column float."""
    fraction = isinstance(value, (float, np.floating))
    return str(value + 0).removesuffix(".0") if fraction else str(value)
