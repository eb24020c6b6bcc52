from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lrs.cli import main
from lrs.estimators import ThreeWayClassifier

RANDOM = np.random.default_rng(0)
OLD = pd.DataFrame(
    {
        "id": [f"{n:05}" for n in range(400)],
        "dose": RANDOM.integers(0, 100, 400),
        "ward": RANDOM.choice(["007", "7", "East"], 400),
        "insured": RANDOM.random(400) < 0.8,
        "noise": RANDOM.random(400),
    }
)
OLD["ill"] = np.where(((OLD.dose > 50) & OLD.insured) | (OLD.ward == "007"), "=yes", "no")


@pytest.fixture
def model(report):
    return report(OLD, "--concept", "=yes", "--missing", "-999").model


@pytest.fixture
def predict(save, capsys):
    def run(model, content, *arguments):
        assert main(["predict", model, save(content, "new.csv"), *arguments]) == 0
        return pd.read_csv("decisions.csv", dtype={"id": str}), capsys.readouterr().out

    return run


def test_the_command_decides_as_the_classifier_does(model, predict):
    found, said = predict(model, OLD[["insured", "ward", "id", "dose"]])
    loaded = ThreeWayClassifier.load(model)
    assert list(found) == ["line in file", "id", "predicted", "estimate", "decision", "rule"]
    assert found["id"].tolist() == OLD["id"].tolist()
    assert found["predicted"].tolist() == OLD["ill"].replace("=yes", "'=yes").tolist()
    assert found["estimate"].tolist() == pytest.approx(loaded.predict_proba(OLD)[:, 0])
    assert found["decision"].tolist() == list(loaded.decide(OLD, "=yes"))
    assert found["rule"].tolist() == loaded.explain(OLD)["rule"].tolist()
    assert f"400 rows, for '=yes': {(OLD.ill == '=yes').sum()} accept" in said


@pytest.mark.parametrize(
    ("row", "decision", "unseen"),
    [
        ("007,10,true", "accept", 0),  # alone, 007 would pass for a number
        ("7,10,true", "reject", 0),
        ("EAST.,90,TRUE", "accept", 0),
        ("East,90,0", "reject", 0),
        ("007,-999,NA", "accept", 0),
        ("007,n.a.,true", "accept", 0),
        ("West,10,true", None, 1),
    ],
)
def test_one_row_is_read_as_in_training(model, predict, row, decision, unseen):
    found, said = predict(model, f"ward,dose,insured\n{row}\n", "--missing", "n.a.")
    assert decision in (None, found["decision"].item())
    assert f"never saw: {unseen}" in said


def test_a_model_from_python_and_a_parquet_file(predict):
    ThreeWayClassifier().fit(OLD[["dose", "ward", "insured"]], OLD["ill"]).save("m.json")
    found, said = predict("m.json", OLD)
    assert found["id"].tolist() == OLD["id"].tolist() and "noise" not in found
    assert "for their predicted class: 400 accept" in said
    OLD.to_parquet("new.parquet")
    assert main(["predict", "m.json", "new.parquet", "--out", "again.csv"]) == 0
    assert pd.read_csv("again.csv")["rule"].equals(found["rule"])


@pytest.mark.parametrize(
    ("new", "change", "arguments", "cause"),
    [
        (OLD.drop(columns="dose"), str, "", "no column 'dose'"),
        (OLD.assign(dose="high"), str, "", "'high' in line 2"),
        (OLD, lambda text: text[:200], "", "damaged"),
        (OLD, lambda text: text.replace('"East"', '"West"'), "", "damaged"),
        (OLD, lambda text: text.replace('"format": 1', '"format": 99'), "", "upgrade lrs"),
        (OLD, str, "--out new.csv", "exists already: remove it, or give --out"),
    ],
)
def test_an_error_is_one_line_and_nothing_is_written(
    model, save, capsys, new, change, arguments, cause
):
    save(change(Path(model).read_text(encoding="utf-8")), "m.json")
    save(new, "new.csv")
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert main(["predict", "m.json", "new.csv", *arguments.split()]) == 1
    out, error = capsys.readouterr()
    assert cause in error and error.count("\n") == 1 and not out
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before
