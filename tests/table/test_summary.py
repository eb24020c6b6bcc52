from collections import Counter

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import lrs
from lrs.table.summary import Summary, summarize

rows = st.tuples(st.integers(0, 4), st.integers(0, 2), st.integers(0, 3))


@given(st.lists(rows, min_size=1, max_size=30), st.sampled_from([1, 1000]), st.booleans())
def test_a_summary_equals_a_counter_per_granule(rows, spread, weighted):
    granule, classes, weights = np.array(rows, np.int64).reshape(-1, 3).T
    classes = classes * spread  # far apart, the table is not held whole
    counters = [Counter() for _ in range(granule.max(initial=-1) + 1)]
    for g, label, weight in zip(granule, classes, weights, strict=True):
        counters[g] += {label: weight if weighted else 1}
    leading = [sorted(k for k in c if c[k] == max(c.values())) for c in counters]

    summary = Summary.of(granule.copy(), classes, weights.copy() if weighted else None)
    cells = [(g, k, c[k]) for g, c in enumerate(counters) for k in sorted(c)]
    assert list(zip(summary.granule, summary.label, summary.count, strict=True)) == cells
    assert summary.sizes.tolist() == [c.total() for c in counters]
    assert summary.largest.tolist() == [max(c.values(), default=0) for c in counters]
    assert summary.tied.tolist() == [len(labels) > 1 for labels in leading]
    assert summary.pure.tolist() == [len(c) == 1 for c in counters]


def test_rows_with_no_decision_have_a_granule_but_are_not_counted():
    frame = pd.DataFrame({"a": [5, 5, 7], "b": [0, 1, 2], "d": ["x", "y", None]})
    granule, summary = summarize(lrs.DecisionTable(frame), ["a"])
    assert (granule.tolist(), summary.sizes.tolist()) == ([0, 0, 1], [2, 0])
