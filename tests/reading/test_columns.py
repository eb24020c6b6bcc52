import math

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def column(read):
    """The values that a column of these cells gives; None stands for missing."""

    def column(cells, separator=",", **options):
        text = f"x{separator}d\n" + "".join(f'"{cell}"{separator}k\n' for cell in cells)
        values = read(text, **options).frame["x"].tolist()
        return [None if pd.isna(value) else value for value in values]

    return column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "?", "NA", "n/a", "#N/A", "NaN"], [1, *[None] * 6]),
        (["1.5", " ? ", "NA", "null"], [1.5, None, None, None]),
        (["None", "NA", "some", "?", ""], ["None", "NA", "some", None, None]),
        (["", "?"], [None, None]),
        (["007", "7", "NA"], ["007", "7", None]),
        (["00140", "00840", "01200"], [140, 840, 1200]),
        (["007", "7", "12.25"], ["007", "7", "12.25"]),
        (["038.9", "250.01", "38.9"], ["038.9", "250.01", "38.9"]),
        (["2E1", "20", "3E4"], ["2E1", "20", "3E4"]),
        (["0x10", "0x11"], ["0x10", "0x11"]),
        (["+4912345678", "4912345678"], ["+4912345678", "4912345678"]),
        (["+1", "-1", "−2"], [1, -1, -2]),
        ([2**53, 2**53 + 1, ""], [2**53, 2**53 + 1, None]),
        ([10**20, 10**20 + 1], [str(10**20), str(10**20 + 1)]),
        ([2**53, 2**53 + 1, 1.5], [str(2**53), str(2**53 + 1), "1.5"]),
        (["1e3", ".5", "2.", "-inf", "Infinity"], [1000.0, 0.5, 2.0, -math.inf, math.inf]),
        (["inf", "sup", "inf"], ["inf", "sup", "inf"]),
        (["1.5", "1.50", "2.25"], [1.5, 1.5, 2.25]),
        (["1.1", "1.10", "1.05"], [1.1, 1.1, 1.05]),
        (["36.1", "36.10", "36.60", "37"], [36.1, 36.1, 36.6, 37.0]),
        (["2", "2.0", "2.00", "2.1"], [2.0, 2.0, 2.0, 2.1]),
        (["1.10", "1.20", "1.3"], [1.1, 1.2, 1.3]),
        (["07.5", "12.5", "1e3", "1000"], [7.5, 12.5, 1000.0, 1000.0]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234.5", "1,000", "3"], [1234.5, 1000.0, 3.0]),
        (["1.234,5", "1.000"], [1234.5, 1000.0]),
        (["1\u202f234,5", "2,25"], [1234.5, 2.25]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["12%", "7.5 %"], [12.0, 7.5]),
        (["$1,200.50", "-$3"], [1200.5, -3.0]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["é", "e\u0301", "a\xa0b", "a b "], ["é", "é", "a b", "a b"]),
        (["31.01.2024", "2024-02-01"], ["31.01.2024", "2024-02-01"]),
        (["2", "4", "more"] * 10, ["2", "4", "more"] * 10),
        (["a", "b", "c", "1"], ["a", "b", "c", "1"]),
    ],
)
def test_values_and_their_types(column, cells, values):
    assert repr(column(cells)) == repr(values)


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        (["Yes", "no", "yes", "yes"], ["yes", "no", "yes", "yes"], "'Yes', read as 'yes'"),
        (["No", "NO", "no", "No"], ["No"] * 4, "'no', 'NO', read as 'No'"),
        (["well.", "ｗｅｌｌ", "well", "ill"], ["well"] * 3 + ["ill"], "'well.', 'ｗｅｌｌ'"),
        (["1.1", "1.2", "1.10"], [1.1, 1.2, 1.1], "equal numbers in 'x': '1.1', '1.10'"),
        (["1,10", "1,1", "2"], [1.1, 1.1, 2], "'1,1', '1,10'"),
        (["$2", "$3"], [2, 3], "without the sign $"),
    ],
)
def test_what_is_merged_is_said_and_can_be_kept_apart(read, column, cells, values, note):
    assert column(cells) == values
    (said,) = read("x;d\n" + "".join(f"{cell};k\n" for cell in cells)).notes
    assert note in said
    assert column(cells, categories="x") == cells


@pytest.mark.parametrize(
    "cells", [["AA", "Aa", "aa"], ["A", "a"], ["AaBb", "aabb"], ["mW", "MW"], ["a1", "A1"]]
)
def test_where_case_can_mean_something_the_user_chooses(column, cells):
    with pytest.raises(ValueError, match="letter case.*`categories`.*`ignore_case`"):
        column(cells)
    assert column(cells, categories="x") == cells
    assert len(set(column(cells, ignore_case="x"))) == 1


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1", "2", "two"], "holds numbers, but also 'two' in line 4"),
        (["1.5", "None"], "'None' in line 3"),
        ([*map(str, range(20)), *["unknown"] * 50], "'unknown' in line 22"),
        (["$5", "€5"], "mixes units"),
        (["5%", "0.05"], "mixes units"),
        (["1.5", "2,5"], "mixes decimal marks"),
        (["2,5", "1.5"], "mixes decimal marks"),
        (["12", "1,234"], "'1,234' in line 3, which is ambiguous"),
    ],
)
def test_doubtful_columns_are_refused_unless_named(column, cells, cause):
    with pytest.raises(ValueError, match=cause):
        column(cells)
    assert column(cells, categories="x") == cells


def test_the_user_names_missing_values(column):
    assert column(["1", "two"], missing="two") == [1, None]
    assert column(["1", "*", "2"], missing=["*"]) == [1, None, 2]
    assert column(["a", "*"], missing=["*"]) == ["a", None]
    assert column(["1", "-999"], missing=-999) == [1, None]
    assert column(["1.5", " -999"], missing=[-999]) == [1.5, None]


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize(("sign", "other"), [".,", ",."])
def test_thousands_or_decimals(read, column, separator, sign, other):
    cells = [f"1{sign}234", "12"]
    with pytest.raises(ValueError, match="ambiguous.*`decimal`"):
        column(cells, separator)
    for mark, values in ((sign, [1.234, 12]), (other, [1234, 12])):
        assert column(cells, separator, decimal=mark) == values
        text = f"x;y\n{cells[0]};0{mark}5\n12;1\n".replace(";", separator)
        assert read(text).frame["x"].tolist() == values  # the other column tells


def test_categories_keep_whole_numbers_and_their_gaps(read, column):
    assert column(["10", "2", "NA"], categories="x") == [10, 2, None]
    assert column(["1.10", "1.1"], categories="x") == ["1.10", "1.1"]
    assert read("x,d\n1.5,a\n", categories="x").frame["x"].dtype == "category"


def test_ignored_columns_stay_as_typed(read):
    frame = read("x,y,d\n1.0,1,a\n+2,2,b\nthree,3,a\n", ignore="x").frame
    assert frame["x"].tolist() == ["1.0", "+2", "three"]


def test_identifiers_may_differ_in_case_alone(column):
    cells = [f"{letter}{n}" for letter in "aA" for n in range(60)]
    assert column(cells) == cells


def test_a_late_cell_counts_like_an_early_one(column):
    cells = [f"{n}.5" for n in range(12_000)]
    assert column([*cells, "1,234.5"])[-2:] == [11_999.5, 1234.5]
    with pytest.raises(ValueError, match="'oops' in line 12002"):
        column([*cells, "oops"])
    assert column([*cells, "07.5"]) == [*cells, "07.5"]


def test_columns_that_share_values_are_judged_apart(read):
    text = "a,b,c,e,f,d\n1,NA,007,1.10,$2,Yes\nNA,yes,7,2.5,$3,1\n7,no,1,1.5,$2,no\n"
    frame = read(text, categories="f").frame.astype(object).fillna("")
    assert frame.to_dict("list") == {
        "a": [1, "", 7],
        "b": ["NA", "yes", "no"],
        "c": ["007", "7", "1"],
        "e": [1.1, 2.5, 1.5],
        "f": ["$2", "$3", "$2"],
        "d": ["Yes", "1", "no"],
    }


def test_a_wide_table_keeps_its_order(read):
    frame = pd.DataFrame(
        {f"c{n}": [[n, 1], [n + 0.5, 1], ["x", f"y{n}"]][n % 3] for n in range(450)}
    )
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False)).frame, frame)


def test_codes_of_which_many_have_letters_are_text(column):
    cells = [f"PC {n}" if n % 4 == 0 else str(n) for n in range(100)]
    assert column(cells) == cells


def test_floats_are_read_exactly(column):
    numbers = (np.random.default_rng(0).random(500) * 10.0 ** np.arange(-250, 250)).tolist()
    for some in (numbers, numbers[245:260]):  # the long way, and the short cut
        assert column(map(repr, some)) == some


def test_new_rows_get_the_types_that_they_are_given(read):
    types = {"code": "text", "dose": "number", "ok": "number", "gap": "number"}
    frame = read("id,code,dose,ok,gap,rest\n007,12,007,TRUE,NA,1.50\n", types=types).frame
    assert frame.fillna({"gap": -1}).iloc[0].tolist() == ["007", "12", 7, True, -1, "1.50"]
    with pytest.raises(ValueError, match="'dose' holds numbers, but also 'high' in line 2"):
        read("dose,x\nhigh,a\n", types={"dose": "number"})
    with pytest.raises(ValueError, match="no column 'dose'; did you mean 'Dose'"):
        read("Dose,x\n1,a\n", types={"dose": "number"})


@pytest.mark.parametrize(
    ("name", "kind", "values"),
    [
        ("home city", "text", ["New York", "Los Angeles"]),
        ("2019", "number", [5]),
        ("a", "text", ["a"]),
    ],
)
def test_new_rows_may_have_one_column(read, name, kind, values):
    options = {"header": 1} if name in values else {}
    frame = read("\n".join(map(str, [name, *values])), types={name: kind}, **options).frame
    assert frame.to_dict("list") == {name: values}


def test_stored_columns_take_given_types_too(read):
    stored = pd.DataFrame({"code": [7, 12], "dose": ["1.5", "2"], "d": pd.Categorical(["x", "y"])})
    types = {"code": "text", "dose": "number", "d": "text"}
    frame = read(stored.to_parquet(), "t.parquet", types=types).frame
    assert frame.to_dict("list") == {"code": ["7", "12"], "dose": [1.5, 2], "d": ["x", "y"]}


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "form", ["{}", "-{}", "{:06}", "{}.25", "{},50", " {}.5e-3", "{}" + "0" * 15]
)
def test_the_short_cut_for_many_numbers_changes_nothing(column, monkeypatch, separator, form):
    cells = [*map(form.format, range(1, 200)), "NA", "?", ""]
    quick = column(cells, separator)
    monkeypatch.setattr("lrs.reading.frame._plain_numbers", lambda *_: None)
    assert repr(column(cells, separator)) == repr(quick)


def test_a_late_code_meets_its_twin(column):
    cells = [*map(str, range(2000)), "007"]
    assert column(cells) == cells
    with pytest.raises(ValueError, match="'0x1000' in line 2002"):
        column([*cells[:-1], "0x1000"])


def test_titles_of_which_some_are_numbers_are_text(column):
    cells = [*map(str, range(1984, 2000)), *(f"Film {letter}" for letter in "abcdefghijklmnopq")]
    assert column(cells) == cells
