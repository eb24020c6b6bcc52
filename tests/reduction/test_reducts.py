from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrs
from lrs._engine import partition, threads
from lrs._engine.partition import Partition
from lrs._engine.scoring import formula_of
from lrs.reduction.heuristics import cheapest
from lrs.support import progress as _progress
from tests import plain

kinds = st.sampled_from(plain.KINDS)
heuristics = st.sampled_from(["entropy", "dependency", "consistency"])


def digits(rows, names):
    return pd.DataFrame([[int(c) for c in row] for row in rows.split()], columns=list(names))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("positive_region", "c ae"),
        ("generalized_decision", "abc ae ce"),
        ("distribution", "abc abe bce"),
        ("maximum_distribution", "abc be"),
    ],
)
def test_the_four_kinds_differ(kind, expected):
    rows = "11110 10110 00110 01102 00111 11111 01100 10111 01100 10000 11000 11111"
    table = lrs.DecisionTable(digits(rows, "abced"))
    found = plain.minimal_sets("abce", lambda s: lrs.is_reduct(table, list(s), kind).valid)
    assert {"".join(subset) for subset in found} == set(expected.split())


@given(plain.frames(), kinds, heuristics)
def test_reduct_and_core_equal_brute_force(frame, kind, heuristic):
    table, reducts = lrs.DecisionTable(frame), plain.reducts(frame, kind)
    assert lrs.reduct(table, kind, heuristic).attributes in reducts
    assert lrs.core(table, kind) == tuple(a for a in frame if all(a in r for r in reducts))


@given(plain.frames(), kinds, st.data())
def test_is_reduct_says_why(frame, kind, data):
    table = lrs.DecisionTable(frame)
    subset = tuple(a for a in table.attributes if data.draw(st.booleans()))
    check, whole = (
        lrs.is_reduct(table, subset, kind),
        plain.described(frame, table.attributes, kind),
    )
    assert bool(check) == (subset in plain.reducts(frame, kind))
    if not check.valid:
        assert whole[check.rows[0]] != whole[check.rows[1]]
        assert len(plain.granules(frame.iloc[list(check.rows)], subset)) == 1
    elif not check:
        assert plain.described(frame, [a for a in subset if a != check.spare], kind) == whole


@given(plain.frames(), kinds, heuristics, st.randoms(), st.sampled_from([0, 0.2]))
def test_weights_order_and_names_change_nothing(frame, kind, heuristic, random, tolerance):
    counts = [1] + [random.randrange(4) for _ in range(len(frame) - 1)]
    expanded = frame.loc[frame.index.repeat(counts)].sample(
        frac=1, random_state=random.randrange(9)
    )
    renamed = expanded.apply(lambda column: [f"v{-code}" for code in pd.factorize(column)[0]])
    tables = [lrs.DecisionTable(expanded), lrs.DecisionTable(renamed)]
    for scale in (1, 10**12 if tolerance == 0 else 1):
        tables.append(lrs.DecisionTable(frame.assign(n=np.multiply(counts, scale)), weights="n"))
    assert len({lrs.reduct(t, kind, heuristic, tolerance).attributes for t in tables}) == 1


@given(plain.frames(), kinds, st.sampled_from([0.1, 0.25, 1 / 3, 1]))
def test_tolerance_is_minimal_against_the_kinds_label(frame, kind, tolerance):
    table = lrs.DecisionTable(frame)
    labels = plain.described(frame, table.attributes, kind)

    def valid(subset):
        majorities = (Counter(labels[r] for r in g) for g in plain.granules(frame, subset))
        errors = len(frame) - sum(max(counts.values()) for counts in majorities)
        return Fraction(errors, len(frame)) <= Fraction(tolerance).limit_denominator(10)

    found = lrs.reduct(table, kind, tolerance=tolerance).attributes
    assert found in plain.minimal_sets(table.attributes, valid)
    assert lrs.is_reduct(table, found, kind, tolerance)


def test_tolerance_drops_the_noise_columns():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, 4, (100_000, 20)))
    planted = [1, 4, 7, 11, 12, 19]
    frame["d"] = (frame[planted].sum(axis=1) > 9) ^ (random.random(len(frame)) < 0.1)
    table = lrs.DecisionTable(frame)
    assert lrs.reduct(table, tolerance=0.12).attributes == tuple(planted)
    assert len(lrs.reduct(table).attributes) > 10


@given(plain.frames(), st.lists(st.sampled_from([0, 1 / 3, 0.5, 0.7, 1]), min_size=2, max_size=2))
def test_region_reducts_keep_the_regions_and_unlabelled_rows(frame, pair):
    concept, (beta, alpha) = frame["d"] == 0, sorted(pair)
    table = lrs.DecisionTable(frame.assign(d=frame["d"].where(frame["d"] != 1)))
    found = lrs.regions(table, concept, alpha, beta)

    def valid(subset):
        return (lrs.regions(table, concept, alpha, beta, subset).region == found.region).all()

    assert lrs.reduct(table, found).attributes in plain.minimal_sets(table.attributes, valid)


def test_regions_bound_the_attributes_and_belong_to_their_table():
    table = lrs.DecisionTable(digits("000 011 100 111", "abd"))
    coarse = lrs.regions(table, 1, attributes=["a"])
    assert lrs.reduct(table, coarse).attributes == ()
    with pytest.raises(ValueError, match="computed without 'b'"):
        lrs.is_reduct(table, ["b"], coarse)
    with pytest.raises(ValueError, match="another table"):
        lrs.reduct(lrs.DecisionTable(digits("000 001 100 101", "abd")), lrs.regions(table, 1))


@pytest.mark.parametrize("scale", [1, 7, 1000, 12345])
def test_rounding_does_not_break_a_true_tie(scale):
    # One granule of 3 + 6 rows costs exactly what three of 1 + 2 do, by other terms.
    frame = digits("0001 0012 0101 0112 0201 0212", "abdn")
    frame["n"] *= scale
    frame = pd.concat([frame, digits("1301", "abdn")])
    for columns in ("abdn", "badn"):
        table = lrs.DecisionTable(frame[list(columns)], weights="n")
        whole = Partition.whole(table.packed, table.labels, table.weights)
        assert cheapest(whole, [0, 1], formula_of("entropy", whole.total.bit_length()))[0] == 0


@pytest.mark.parametrize("kind", plain.KINDS)
def test_thread_count_changes_nothing(monkeypatch, kind):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 3, (2000, 40))).sample(
        5000, replace=True, random_state=0
    )
    frame["d"] = random.integers(0, 3, len(frame))
    monkeypatch.setattr(threads, "GRAIN", 50)
    monkeypatch.setattr(partition, "SHARD", 100)
    results = set()
    for count in (1, 2, 5):
        monkeypatch.setattr(threads, "THREADS", count)
        table = lrs.DecisionTable(frame)
        results.add((lrs.reduct(table, kind), lrs.core(table, kind)))
    assert len(results) == 1
    whole = plain.described(frame, range(40), kind)
    assert plain.described(frame, results.pop()[0].attributes, kind) == whole


@pytest.mark.parametrize("kind", plain.KINDS)
def test_thousands_of_classes(kind):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.integers(0, 2, (4000, 9))).assign(copy=lambda f: f[0])
    frame["d"] = random.integers(0, 3000, 4000)
    frame = pd.concat([frame.assign(twin=0), frame.assign(twin=1)])
    found = lrs.reduct(lrs.DecisionTable(frame, "d"), kind).attributes
    assert "twin" not in found
    assert plain.described(frame, found, kind) == plain.described(frame, range(9), kind)


def test_xor_among_five_thousand_columns():
    frame = pd.DataFrame(np.zeros((4, 5000), int)).assign(x=[0, 0, 1, 1], y=[0, 1, 0, 1])
    table = lrs.DecisionTable(frame.assign(d=[0, 1, 1, 0]))
    assert lrs.reduct(table).attributes == lrs.core(table) == ("x", "y")


def test_the_trace_shows_additions_then_deletions():
    table = lrs.DecisionTable(digits("0000 0011 0101 0110 1000 1011 1101 1110", "cabd"))
    steps = lrs.reduct(table).to_frame()
    assert list(steps["attribute"]) == ["c", "a", "b", "c"]
    assert list(steps["action"]) == ["add", "add", "add", "drop"]
    assert list(steps["cost"][:3]) == pytest.approx([1, 1, 0])


def test_unlabelled_rows_are_left_out_and_counted():
    frame = pd.DataFrame({"a": [0, 1, 1], "b": [0, 0, 1], "d": ["x", "y", None]})
    found = lrs.reduct(lrs.DecisionTable(frame))
    assert (found.attributes, found.unlabelled) == (("a",), 1)
    assert "no decision: 1" in repr(found)
    with pytest.raises(ValueError, match="no row has a decision"):
        lrs.reduct(lrs.DecisionTable(frame[2:]))


@pytest.mark.parametrize(
    "wrong", [{"preserve": "all"}, {"heuristic": "gini"}, {"tolerance": 12}, {"tolerance": np.nan}]
)
def test_bad_arguments_are_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        lrs.reduct(lrs.DecisionTable(digits("00 11", "ad")), **wrong)


@pytest.mark.parametrize("watched", [True, False])
def test_a_long_search_shows_progress_to_a_person_only(monkeypatch, capsys, watched):
    monkeypatch.setattr(_progress, "DELAY", 0)
    monkeypatch.setattr(_progress, "_watched", lambda: watched)
    lrs.reduct(lrs.DecisionTable(digits("00 11", "ad")))
    assert ("reduct" in capsys.readouterr().err) == watched
