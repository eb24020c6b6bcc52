"""What the report says and writes."""

import re

import numpy as np
import pandas as pd
import pytest

import lrs
from lrs import datasets
from lrs.cli import main
from lrs.estimators import ThreeWayClassifier

ROWS = np.arange(120)
DOSES = {"dose": ROWS % 60 + 0.5, "d": np.where(ROWS % 60 < 40, "safe", "toxic")}


def test_pima_shows_every_rule_and_they_are_the_classifiers(report):
    frame = datasets.read_frame("pima")
    found = report(frame, "--concept", "1", "--costs", "4", "4", "1")
    model = ThreeWayClassifier(0.75, 0.25).fit(frame.iloc[:, :-1], frame["class"])
    assert found.rules["if"].tolist() == model.rules()["if"].tolist()
    assert list(found.rules)[:5] == ["if", "then", "support", "confidence", "coverage"]
    for rule in found.rules.to_dict("records"):
        assert f"{rule['if']} → {rule['decision']} 1," in found.text
    assert "Glucose 5/5" in found.text and "Check" not in found.text
    assert re.search(r"Cost: 0\.\d+ a row\. .* 2\.604 to accept all, 1\.396 to reject", found.said)
    assert "the most frequent class, was 65.1% right" in found.said
    loaded = ThreeWayClassifier.load(found.model)
    assert (loaded.decide(frame, 1) == model.decide(frame.iloc[:, :-1], 1)).all()


def test_the_same_file_gives_the_same_page(report):
    assert report(DOSES).page == report(DOSES).page


def test_a_decision_that_no_fold_takes_is_called_untested(report):
    surest = report(DOSES).rules["estimate"].max()  # a fold has fewer rows, so it is less sure
    assert "rules that accept are untested" in report(DOSES, "--alpha", str(surest - 1e-6)).said
    assert "untested" not in report(DOSES).said


def test_noise_gives_no_rule(report):
    random = np.random.default_rng(0)
    found = report({"a": random.random(300), "d": random.integers(0, 2, 300)})
    assert "No rule was found" in found.said and "1. always" in found.said


def test_a_leak_is_pointed_out_but_the_order_of_the_file_is_none(report):
    gone = ROWS < 20
    found = report({"flat": 1, "a": ROWS % 3, "refund": np.where(gone, 9.5, None), "gone": gone})
    assert "Check refund: it alone all but gives the outcome away" in found.said


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a,d\n1,x\n", "it is always x"),
        ("a,d\n" + "1,x\n2,x\n" * 20, "it is always x"),
        ("a,d\n1,x\n2,y\n1,y\n", "A test needs two classes, and 10"),
        ("a,d\n" + "1,x\n2,x\n" * 20 + "3,y\n", "No rule"),
        ("a,b,d\n" + ",1,x\n,2,y\n" * 20 + ",2,\n", "The class is missing in 1 row,"),
        ("Ward 3\n\na,d\n" + "1,yes\n2,no\n" * 9 + "1,Yes\n", "Skipped line 1.*Merged spellings"),
    ],
)
def test_small_and_untidy_tables(report, content, said):
    assert re.search(said, report(content).text)


@pytest.mark.parametrize("tolerance", [0, 0.2])
def test_the_exact_facts_are_the_librarys(report, tolerance):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 3, (150, 3)), columns=list("abc"))
    frame["d"] = np.where(random.random(150) < 0.7, frame["a"], frame["b"]).astype(object)
    frame.loc[:9, "d"] = None
    frame.insert(0, "id", [f"{n:05}" for n in range(150)])
    found = report(frame, "--concept", "2", "--alpha", "60%", "--tolerance", str(tolerance))

    table = lrs.DecisionTable(frame.drop(columns="id"))
    reduct = lrs.reduct(table, tolerance=tolerance).attributes
    assert f"One reduct is {', '.join(reduct)}." in found.text
    assert f"holds: {', '.join(lrs.core(table))}." in found.text
    mixed = (frame.groupby(list("abc"))["d"].nunique() > 1).sum()
    assert f"with several classes: {mixed}," in found.text

    sheet = found.regions
    names = ["line in file", "id", "d", "region for own class"]
    assert list(sheet) == [*names, "region: 2", "region: 0", "region: 1"]
    assert sheet["id"].tolist() == frame["id"].tolist()
    assert sheet["line in file"].tolist() == [str(line) for line in range(2, 152)]
    assert sheet["region for own class"].isna().tolist() == frame["d"].isna().tolist()
    for name in range(3):
        placed = lrs.regions(table, name, 0.6, 0.3, reduct if tolerance else None).to_frame()
        own = sheet["region for own class"][placed["in_concept"]]
        assert sheet[f"region: {name}"].tolist() == placed["region"].tolist()
        assert own.tolist() == placed["region"][placed["in_concept"]].tolist()


def test_the_regions_are_of_the_largest_classes_and_the_concept(report):
    classes = np.repeat(np.arange(25), np.arange(25) + 1)
    found = report({"a": classes % 4, "d": classes}, "--concept", "0")
    assert list(found.regions)[3:] == [f"region: {name}" for name in [0, *range(5, 25)]]


def test_users_text_stays_text(report):
    column, value, label = "<img src=x>{{ 7*7 }}", "</li><script>\x1b[2J\u202e", "=1+1<b>"
    table = {
        "id": [f"@row{n}" for n in ROWS],
        column: [value, "plain"] * 60,
        "+d": [label, "-5"] * 60,
    }
    found = report(table, "--concept", label)
    assert not re.search("<script|<img|<link|https?:|url\\(|[\x1b\u202e]", found.page)
    assert column in found.text and column in found.said and "\x1b" not in found.said
    assert found.regions.iloc[0, 1:3].tolist() == ["'@row0", f"'{label}"]
    assert found.regions["'+d"][1] == "-5"
    assert set(found.rules["then"]) == {f"'{label}", "-5"}


def test_the_types_that_only_parquet_has(capsys):
    days = pd.date_range("2020-01-01", periods=120, tz="UTC")
    frame = pd.DataFrame(
        {
            "day": days,
            "clock": days.time,
            "wait": pd.to_timedelta(ROWS % 7, "h"),
            "tags": [[1, 2]] * 120,
            "blob": [b"\xff", b"a", None] * 40,
            "size": pd.Categorical(["S", "M", "L"] * 40, ["S", "M", "L"], ordered=True),
            "id": pd.array([None, *range(119)], "Int64"),
            "d": pd.Categorical(np.where(ROWS < 60, "old", "new"), ["old", "new", "unused"]),
        }
    )
    frame.to_parquet("t.parquet")
    assert (
        main(["analyze", "t.parquet", "--ignore", "tags", "--ignore", "blob", "--keep", "day"]) == 0
    )
    assert re.search("if day [≤>] 2020-0[23]", capsys.readouterr().out)
    assert main(["predict", "lrs-t/model.json", "t.parquet"]) == 0
    assert pd.read_csv("decisions.csv")["predicted"].tolist() == frame["d"].tolist()
