import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from lrs import datasets
from lrs.estimators import CAIMDiscretizer, ReductSelector, ThreeWayClassifier
from lrs.report import holdout, sections
from lrs.report.answer import advice, verdict


def random_table(rows, columns, values=4):
    cells = np.random.default_rng(0).integers(0, values, (rows, columns))
    return pd.DataFrame(cells).add_prefix("a")


def coin(rows, heads=0.5):
    return np.random.default_rng(1).random(rows) < heads


def test_each_fold_equals_the_scikit_learn_pipeline_fitted_on_the_others(findings):
    frame = datasets.read_frame("pima")
    test = findings(frame, concept=1, tolerance=0.02).holdout
    X, y, outcome = frame.drop(columns="class"), frame["class"], test.outcomes[0.02]
    for held in (test.fold == k for k in range(5)):
        steps = make_pipeline(CAIMDiscretizer(), ReductSelector(tolerance=0.02))
        model = ThreeWayClassifier().fit(steps.fit_transform(X[~held], y[~held]), y[~held])
        rows = steps.transform(X[held])
        decided, truth = model.decide(rows, 1), np.where(y[held] == 1, "accept", "reject")
        assert outcome[held].to_dict("list") == {
            "right": (model.predict(rows) == y[held]).tolist(),
            "answered": (decided != "defer").tolist(),
            "answered_right": (decided == truth).tolist(),
        }


@pytest.mark.parametrize("times", [1, 3])
def test_random_labels_are_called_memorised_however_often_the_rows_are_copied(findings, times):
    found = findings(pd.concat([random_table(300, 10).assign(d=coin(300))] * times))
    assert found.holdout.copies == 300 * (times - 1)
    assert found.holdout.accuracy(0) < 0.6
    assert "only memorises" in verdict(found) and not advice(found)


def test_rows_that_recur_by_chance_are_no_copies_and_a_sorted_file_does_no_harm(findings):
    table = random_table(300, 5, values=2)
    found = findings(table.assign(d=table.sum(axis=1) % 2).sort_values("d"))
    assert (found.holdout.copies, found.holdout.accuracy(0)) == (0, 1)
    assert verdict(found).startswith("Yes")


def test_noise_leads_to_a_tolerance_that_finds_the_true_columns(findings):
    table = random_table(1500, 10)
    table["d"] = (table.a2 + table.a7 > 3) ^ coin(1500, 0.1)
    found = findings(table)
    assert len(found.reduct.attributes) > 6 and found.reducts[0.15] == ("a2", "a7")
    assert found.holdout.accuracy(0.15) == pytest.approx(1 - coin(1500, 0.1).mean())
    assert verdict(found).startswith("In part")
    assert "keeps 2 columns: “a2” and “a7”" in advice(found)


def test_a_tolerance_that_keeps_no_column_is_never_advised(findings):
    found = findings(random_table(200, 2).assign(d=lambda table: table.a0 > 2))
    found.reducts[0.1] = ()  # as when only the folds, or the sample, lie above the tolerance
    assert advice(found) == ""


def test_a_sample_is_owned_up_to(findings, monkeypatch):
    monkeypatch.setattr(holdout, "MOST_ROWS", 1000)
    found = findings(random_table(1200, 3).assign(d=lambda table: table.a0 > 1))
    assert "sample of 1,000 of the 1,200 rows" in sections.accuracy(found)
    assert "sample of 1,000" in verdict(found)
    assert found.rules["support"].sum() == 1200
