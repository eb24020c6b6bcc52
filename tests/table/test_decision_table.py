from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import lrs
from tests import plain

COLUMNS = {
    "int64": np.array([-(2**63), 2**63 - 1, 0, -1]),
    "uint64": np.array([0, 2**64 - 1, 2**63, 1], np.uint64),
    "uint8": np.array([0, 255, 128, 127], np.uint8),
    "bool": np.array([True, False]),
    "big-endian": np.array([1, 256, 2], ">i4"),
    "whole floats": np.array([0.0, -0.0, np.nan, -1, 5]),
    "floats": np.array([0.0, -0.0, np.nan, np.inf, -np.inf, 0.5, 2.0**60, 2.0**31]),
    "float32": np.array([0.1, 0.2, np.nan], np.float32),
    "Int64": pd.array([2**62, 2**62 + 1, None, 0]),
    "Float64": pd.array([0.5, None, 0]),
    "boolean": pd.array([True, None, False]),
    "str": pd.array(["", None, "a", "a\0", "é", "eight ch", "eight cH", "x" * 40, "x" * 41], "str"),
    "object": np.array(["1", 1, None, np.nan, (1, 2)], object),
    "category": pd.Categorical(["a", None, "b"], ["unused", "b", "a"]),
    "dates": pd.to_datetime(["2020-01-01", None, "2021-01-01"]).array,
    "arrow": pd.array([1, None, 2], "int64[pyarrow]"),
}


@pytest.mark.parametrize("kind", COLUMNS)
@pytest.mark.parametrize("length", [40, 3000])
def test_codes_are_equal_exactly_where_values_are(kind, length):
    values = COLUMNS[kind][np.random.default_rng(0).integers(0, len(COLUMNS[kind]), length)]
    frame = pd.DataFrame({"before": np.arange(length) % 2, "a": values, "d": 0})
    for part in (frame, frame[7:], frame[::2], pd.concat([frame[:9], frame[20:]])):
        coded = pd.DataFrame(lrs.DecisionTable(part).codes(), columns=["before", "a"])
        assert plain.granules(coded, ["a"]) == plain.granules(part, ["a"])
        assert plain.granules(coded, ["before"]) == plain.granules(part, ["before"])


@pytest.mark.parametrize("dtype", [float, "Float64", object, Decimal])
def test_measurements_are_refused_until_cut_or_made_categories(dtype):
    values = pd.Series([0.5] * 300 + list(range(32)))
    values = values.map(Decimal) if dtype is Decimal else values.astype(dtype)
    frame = pd.DataFrame({"dose": values, "b": 0, "d": 0})
    table = lrs.DecisionTable(frame)
    for call in (lambda: lrs.regions(table, 0), lambda: lrs.reduct(table)):
        with pytest.raises(ValueError, match="'dose'.*discretize.*category"):
            call()
    with pytest.raises(ValueError, match="'dose'"):
        lrs.regions(lrs.DecisionTable(frame, "dose"), 0.5)
    fine = [frame[:-1], frame[300:], frame.astype({"dose": "category"})]
    for accepted in (table.discretize("equal_frequency"), *map(lrs.DecisionTable, fine)):
        assert lrs.regions(accepted, 0).positive.all()
    assert lrs.regions(table, 0, attributes=["b"]).positive.all()


def test_the_table_and_the_frame_do_not_see_each_others_edits():
    frame = pd.DataFrame({"a": [0, 1], "d": ["x", "y"]})
    table, original = lrs.DecisionTable(frame), frame.copy()
    frame.loc[0, "d"] = "z"
    given = table.to_frame()
    given.loc[1, "a"] = 9
    pd.testing.assert_frame_equal(table.to_frame(), original)
    assert table.classes == ("x", "y")


@pytest.mark.parametrize("kind", [kind for kind in COLUMNS if kind != "object"])
@pytest.mark.parametrize("length", [0, 40, 40_000])
def test_classes_are_the_sorted_values(kind, length):
    rows = np.sort(np.random.default_rng(0).integers(0, len(COLUMNS[kind]), length))
    decision = pd.Series(COLUMNS[kind][rows])
    table = lrs.DecisionTable(decision.to_frame())
    labels, classes = pd.factorize(decision.astype(int) if kind == "big-endian" else decision, True)
    assert (table.labels.tolist(), list(table.classes)) == (labels.tolist(), classes.tolist())


@pytest.mark.parametrize("kind", [kind for kind in COLUMNS if kind != "big-endian"])
def test_an_edit_in_place_does_not_reach_the_arrays_of_a_table(kind):
    frame = pd.DataFrame({name: COLUMNS[kind].copy() for name in "ab"} | {"d": 0}, copy=False)
    table = lrs.DecisionTable(frame)
    table.take([0]), table.to_frame().copy(), table.raw.to_numpy(), repr(table.raw)
    frame.iat[0, 0] = frame.iat[-1, 0]
    pd.testing.assert_series_equal(pd.Series(table.arrays["a"]), pd.Series(COLUMNS[kind]))


def test_the_decision_defaults_to_the_last_column_that_is_not_the_weights():
    table = lrs.DecisionTable(pd.DataFrame({"a": [0], "d": [1], "n": [2.0]}), weights="n")
    assert (table.attributes, table.decision, table.weights.tolist()) == (("a",), "d", [2])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"decision": "Outcome"}, "did you mean 'outcome'"),
        ({"weights": "half"}, "'half' holds 0.5"),
        ({"weights": "negative"}, "'negative' holds -1"),
        ({"weights": "outcome"}, "'outcome' holds 'x'"),
        ({"cuts": {"half": [2, 1]}}, "increasing"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    frame = pd.DataFrame({"half": [0.5], "negative": [-1], "outcome": ["x"]})
    with pytest.raises(ValueError, match=cause):
        lrs.DecisionTable(frame, **arguments)


def test_bad_frames_are_named():
    with pytest.raises(ValueError, match="repeat: 'a'"):
        lrs.DecisionTable(pd.DataFrame([[0, 1, 2]], columns=list("aad")))
    with pytest.raises(TypeError, match="column 'a'"):
        lrs.DecisionTable(pd.DataFrame({"a": [[1]], "d": [0]}))
    with pytest.raises(TypeError, match="classes in 'd'"):
        lrs.DecisionTable(pd.DataFrame({"d": [1, pd.Timestamp(0)]}))
    with pytest.raises(TypeError, match="DecisionTable"):
        lrs.reduct(pd.DataFrame({"a": [1], "d": [0]}))


@pytest.mark.parametrize("cuts", [None, {"a": [1.5]}])
def test_naming_the_axes_of_a_frame_leaves_its_table_alone(cuts):
    table = lrs.DecisionTable(pd.DataFrame({"a": [1, 2], "d": [0, 1]}), cuts=cuts)
    frame = table.to_frame()
    frame.index.name = frame.columns.name = "mine"
    lrs.regions(table, 1).to_frame().index.name = "mine"
    assert (table.to_frame().index.name, table.to_frame().columns.name) == (None, None)


def test_bins_as_text_go_through_parquet_and_back(tmp_path):
    frame = pd.DataFrame({"a": [0.1, 0.3, np.nan, 1e20], "d": list("xyxy")})
    table = lrs.DecisionTable(frame, cuts={"a": [0.1 + 0.2, 1e-7 + 5]})
    table.to_frame(text=True).to_parquet(tmp_path / "cut.parquet")
    read = pd.read_parquet(tmp_path / "cut.parquet")
    assert read["a"][0] == "(-inf, 0.30000000000000004]"
    again = lrs.DecisionTable(read, cuts=table.cuts)
    pd.testing.assert_frame_equal(again.to_frame(), table.to_frame())
    with pytest.raises(ValueError, match="not those of its cuts"):
        lrs.DecisionTable(read, cuts={"a": [0.3]})
