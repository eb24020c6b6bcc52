"""Rules against plain pandas filtering, and how they read."""

import pickle
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrs
from lrs import DecisionTable
from lrs._engine import covering
from lrs.support import progress
from tests.plain import described, frames


def matching(frame, conditions):
    """The rows that meet conditions such as "a0 = 2.5", read back from their text."""
    rows = np.ones(len(frame), bool)
    for condition in conditions:
        name, _, value = condition.split(" ")
        column = frame[name]
        if value == "missing":
            rows &= column.isna().to_numpy()
        else:
            number = {"i": int, "f": float}.get(column.dtype.kind, str)
            rows &= (column == number(value)).to_numpy()
    return rows


def assert_true_of(frame, attributes, found):
    best = pd.Series(described(frame, attributes, "maximum_distribution"))
    covered = np.zeros(len(frame), bool)
    assert not found.duplicated(["if", "then"]).any()
    assert found["support"].is_monotonic_decreasing
    for text, group in found.groupby("if"):
        conditions = [] if text == "always" else text.split(" and ")
        assert {condition.split(" ")[0] for condition in conditions} <= set(attributes)
        rows = matching(frame, conditions)
        covered |= rows
        assert set(best[rows]) == {frozenset(group["then"])}
        for spare in conditions:
            assert best[matching(frame, set(conditions) - {spare})].nunique() > 1
        for _, then, support, confidence, coverage in group.itertuples(index=False):
            in_class = (frame["d"] == then).to_numpy()
            assert support == (rows & in_class).sum()
            assert (confidence, coverage) == (support / rows.sum(), support / in_class.sum())
    assert covered.all()


@given(frames(max_rows=25), st.data())
def test_rules_are_true_minimal_and_cover_the_table(frame, data):
    attributes = data.draw(st.none() | st.lists(st.sampled_from(list(frame)[:-1]), unique=True))
    found = lrs.rules(DecisionTable(frame), attributes)
    assert_true_of(frame, list(frame)[:-1] if attributes is None else attributes, found)


@pytest.mark.parametrize(
    ("rows", "values", "noise"),
    [(200, [2] * 8, 0.1), (200, [3] * 6, 0), (200, [70, 60, 2], 0.3), (250, [80] * 7, 0.4)],
)
def test_deeper_rules_and_columns_of_many_values(rows, values, noise):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, values, (rows, len(values)))).add_prefix("a")
    total = frame.iloc[:, :4].sum(axis=1)
    frame["d"] = (total > total.median()) ^ (random.random(rows) < noise)
    assert_true_of(frame, list(frame)[:-1], lrs.rules(DecisionTable(frame)))


def test_rules_on_more_columns_than_a_word_holds():
    random = np.random.default_rng(0)
    ones = np.vstack([np.eye(40, dtype=int), random.random((12, 40)) < 0.05, [[0] * 40]])
    frame = pd.DataFrame(ones).add_prefix("a").assign(d=ones.sum(axis=1) % 2)
    assert_true_of(frame, list(frame)[:-1], lrs.rules(DecisionTable(frame)))


@pytest.mark.parametrize("values", [[2] * 24, [5, 300, 40, 3, 3], [3, 9000, 5000]])
def test_rules_on_more_rows_than_a_word_of_blocks_holds(values):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(0, values, (80_000, len(values)))).add_prefix("a")
    frame = frame.drop_duplicates()
    frame["d"] = (frame["a0"] == frame.iloc[:, -1]) ^ (random.random(len(frame)) < 0.02)
    found = lrs.rules(DecisionTable(frame))
    for text, then, support in found.sample(40, random_state=0).to_numpy()[:, :3]:
        conditions = set(text.split(" and "))
        assert frame["d"][matching(frame, conditions)].tolist() == [then] * support
        assert all(frame["d"][matching(frame, conditions - {c})].nunique() > 1 for c in conditions)


def test_ten_bins_give_two_rules_where_one_cut_decides():
    frame = pd.DataFrame({"dose": np.arange(100) + 0.5, "sex": ["f", "m"] * 50})
    table = DecisionTable(frame.assign(d=frame["dose"] < 60), cuts={"dose": range(10, 100, 10)})
    expected = [["dose ≤ 60", True, 60, 1.0, 1.0], ["dose > 60", False, 40, 1.0, 1.0]]
    assert lrs.rules(table).to_numpy().tolist() == expected
    assert lrs.rules(table, min_support=50).to_numpy().tolist() == expected[:1]
    for dtype in ("category", "interval", object):
        as_values = DecisionTable(table.to_frame().astype({"dose": dtype}))
        assert lrs.rules(as_values).to_numpy().tolist() == expected


def test_what_is_joined_and_what_is_not():
    assert dict(said({"x": [0, 5, None]}, "wwx", cuts={"x": [1, 2, 3]})) == {
        "x is not missing": "w",  # no row lies between the two intervals
        "x is missing": "x",
    }
    assert len(said({"x": [None, 0, 5]}, "wwx", cuts={"x": [1]})) == 3
    assert len(said({"x": [0, 1, 2]}, "wwx")) == 3
    overlapping = pd.IntervalIndex.from_tuples([(0, 2), (1, 3), (5, 6)])
    assert len(said({"x": overlapping}, "wwx")) == 3


def box(text):
    """Each condition of a rule on the cuts 0, 1, 2, as its least and greatest value."""
    found = {}
    for condition in [] if text == "always" else text.split(" and "):
        low, name, sign, number = re.fullmatch(r"(?:(\d) < )?(\w) (\S+) (.*)", condition).groups()
        if sign == "is":
            found[name] = (0, 3) if number == "not missing" else (-9, -9)
        else:
            least = 0 if low is None else int(low) + 1
            found[name] = (int(number) + 1, 3) if sign == ">" else (least, int(number))
    return found


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 3, None])] * 3, st.booleans()), min_size=1))
def test_joined_rules_are_true_minimal_and_leave_no_neighbours(rows):
    frame = pd.DataFrame(rows, columns=list("abcd")).astype(dict.fromkeys("abc", float))
    found = lrs.rules(DecisionTable(frame, cuts=dict.fromkeys("abc", (0, 1, 2))))
    frame = frame.fillna(-9)
    best = pd.Series(described(frame, list("abc"), "maximum_distribution"))

    def inside(conditions):
        meets = [frame[name].between(*ends) for name, ends in conditions.items()]
        return np.all([np.ones(len(frame), bool), *meets], axis=0)

    boxes = [(box(text), frozenset(group["then"])) for text, group in found.groupby("if")]
    assert np.any([inside(conditions) for conditions, _ in boxes], axis=0).all()
    for conditions, classes in boxes:
        assert set(best[inside(conditions)]) == {classes}
        for name, (_, high) in conditions.items():
            rest = {other: ends for other, ends in conditions.items() if other != name}
            assert best[inside(rest)].nunique() > 1
            assert not any((rest | {name: (high + 1, top)}, classes) in boxes for top in range(4))
    for text, then, support, confidence, _ in found.itertuples(index=False):
        matched = frame["d"][inside(box(text))]
        assert (support, confidence) == ((matched == then).sum(), (matched == then).mean())


def test_intervals_that_overlap_beyond_an_empty_one_are_not_joined():
    spans = pd.IntervalIndex.from_tuples([(0, 5), (1, 1), (2, 3), (6, 7)])
    assert len(lrs.rules(lrs.DecisionTable(pd.DataFrame({"a": spans, "d": [0, 0, 1, 2]})))) == 4


def test_progress_is_shown(monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(progress, "_watched", lambda: True)
    said({"a": [0, 1]}, "xy")
    assert "rules" in capsys.readouterr().err


@settings(max_examples=50)
@given(frames(), st.randoms(use_true_random=False))
def test_weights_and_row_order_change_nothing(frame, random):
    counts = [1] + [random.randrange(4) for _ in range(len(frame) - 1)]
    expanded = frame.loc[frame.index.repeat(counts)].sample(frac=1, random_state=0)
    weighted = DecisionTable(frame.assign(n=counts), "d", "n")
    pd.testing.assert_frame_equal(lrs.rules(weighted), lrs.rules(DecisionTable(expanded)))


def test_rules_made_a_few_at_a_time_are_the_same(monkeypatch):
    table = lrs.load_dataset("wine").discretize("caim")
    expected = lrs.rules(table)
    monkeypatch.setattr(covering, "_WORK", 1)
    pd.testing.assert_frame_equal(lrs.rules(table), expected)


def test_a_result_can_be_edited_without_touching_the_next():
    table = DecisionTable(pd.DataFrame({"a": [0, 1], "d": [0, 1]}))
    expected, found = lrs.rules(table).copy(), lrs.rules(table)
    found.columns.name, found.iloc[0] = "measure", ["never", 5, 0, 0.5, 0.5]
    pd.testing.assert_frame_equal(lrs.rules(table), expected)


def said(columns, decision, **options):
    found = lrs.rules(DecisionTable(pd.DataFrame(columns | {"d": list(decision)}), **options))
    return list(zip(found["if"], found["then"], strict=True))


def test_intervals_and_missing_values_read_as_such():
    assert dict(said({"age": [30, 50, 70, None]}, "wxyz", cuts={"age": [42.5, 60]})) == {
        "age ≤ 42.5": "w",
        "42.5 < age ≤ 60": "x",
        "age > 60": "y",
        "age is missing": "z",
    }
    assert ("age is not missing", "w") in said({"age": [30, None]}, "wx", cuts={"age": []})
    left_closed = pd.cut([1, 5], [0, 2, np.inf], right=False)
    assert said({"n": left_closed}, "wx") == [("0 ≤ n < 2", "w"), ("n ≥ 2", "x")]


def test_a_cut_keeps_every_digit():
    assert said({"t": [0, 1]}, "wx", cuts={"t": [0.123456789012]})[0][0] == "t ≤ 0.123456789012"


def test_text_that_could_be_misread_is_quoted():
    values = [1, "1", "", "black and white", "a\nb", "missing"]
    expected = ["1", "'1'", "''", "'black and white'", "'a\\nb'", "missing"]
    assert dict(said({"c": values}, "uvwxyz")) == {
        f"c = {text}": then for text, then in zip(expected, "uvwxyz", strict=True)
    }


def test_conditions_follow_the_order_of_the_columns():
    assert ("a = 1 and b = 1", "y") in said({"a": [0, 1, 0, 1, 1], "b": [0, 0, 1, 1, 0]}, "nnnyn")


def test_a_tie_gives_a_rule_for_each_class():
    found = lrs.rules(DecisionTable(pd.DataFrame({"a": [0, 0, 1], "d": ["n", "y", "y"]})))
    assert found.to_numpy().tolist() == [
        ["a = 1", "y", 1, 1.0, 0.5],
        ["a = 0", "n", 1, 0.5, 1.0],
        ["a = 0", "y", 1, 0.5, 0.5],
    ]


def test_unlabelled_rows_are_left_out_and_counted():
    found = lrs.rules(DecisionTable(pd.DataFrame({"a": [0, 0, 1], "d": ["y", None, None]})))
    assert found.to_numpy().tolist() == [["always", "y", 1, 1.0, 1.0]]
    assert found.attrs["unlabelled"] == 2
    assert repr(found).endswith("no decision: 2")


def test_none_and_thousands_print_well():
    name = "a name so long that pandas would cut every condition short <b>"
    table = DecisionTable(pd.DataFrame({name: range(3000), "d": range(3000)}))
    found = lrs.rules(table)
    with pd.option_context("display.max_rows", 60, "display.max_colwidth", 50):
        assert len(found) == 3000 and len(repr(found).splitlines()) < 20
        for shown in (found, found.head(), pickle.loads(pickle.dumps(found))):
            assert f"{name} = 0" in repr(shown)
            assert "short &lt;b&gt; = 0" in shown._repr_html_()
    none = lrs.rules(table, min_support=2)
    assert repr(none) == "No rules" and list(none) == list(found)


def test_min_support_only_filters():
    table = lrs.load_dataset("wine").discretize("caim")
    every = lrs.rules(table)
    pd.testing.assert_frame_equal(lrs.rules(table, min_support=12), every[every["support"] >= 12])
    assert Counter(every["support"] >= 12).keys() == {True, False}


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        ({"age": [1], "d": [0]}, {"attributes": ["aeg"]}, "did you mean 'age'"),
        ({"age": [1], "d": [0]}, {"min_support": "3"}, "min_support"),
        ({"age": [1], "d": [0]}, {"min_support": 0.05}, "min_support"),
        ({"age": [1], "d": [None]}, {}, "no row has a decision"),
        ({"age": np.arange(50) / 7, "d": 0}, {}, "discretize"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(ValueError, match=message):
        lrs.rules(DecisionTable(pd.DataFrame(frame)), **options)


def test_values_of_any_kind_are_spelt_as_the_user_would():
    day = pd.Timestamp("2020-01-02").date()
    assert said({"v": [1, day]}, "xy") == [("v = 1", "x"), ("v = 2020-01-02", "y")]
    assert said({"v": np.float32([-0.0, 0.1])}, "xy") == [("v = 0", "x"), ("v = 0.1", "y")]
