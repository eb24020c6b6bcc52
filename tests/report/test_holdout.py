import numpy as np
import pandas as pd
import pytest

from lrs.induction.learning import learn
from lrs.report import holdout
from lrs.report.holdout import Holdout, folds

CLASSES = ["no", "yes"]


def table(rows, low, high):
    """The share of "yes" is `high` where x > 0.8, and else `low`."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((rows, 2)), columns=["x", "noise"])
    return frame, (random.random(rows) < np.where(frame["x"] > 0.8, high, low)).astype(int)


def held_out(frame, labels, concept=None, costs=()):
    model = learn(frame, labels, CLASSES)
    model.concept = concept
    return Holdout(frame, labels, model, costs)


@pytest.mark.parametrize("concept", ["yes", None])
def test_the_figures_are_those_of_a_plain_loop(concept):
    frame, labels = table(600, 0.1, 0.55)
    labels[frame["x"] > 0.92] = 1
    labels[:30] = -1
    test, dealt, outcomes = held_out(frame, labels, concept, [7, 5, 1]), folds(frame, labels), []
    for fold in range(5):
        train, held = dealt.index[dealt["fold"] != fold], dealt.index[dealt["fold"] == fold]
        model = learn(frame.iloc[train], labels[train], CLASSES)
        for rule, label in zip(model.match(frame.iloc[held]), labels[held], strict=True):
            decision, likeliest = model.decisions(concept)[rule], model.estimates[rule].argmax()
            meant = likeliest if not concept or decision == "defer" else decision == "accept"
            outcomes.append((decision, meant == label))
    assert len(outcomes) == test.tested == 570
    assert {decision for decision, _ in outcomes} >= {"accept", "defer"}
    for decision, found in test.sums.iterrows():
        right, wrong = outcomes.count((decision, True)), outcomes.count((decision, False))
        assert (found["rows"], found["right"]) == (right + wrong, right)
    cost = 7 * outcomes.count(("accept", False)) + 5 * outcomes.count(("reject", False))
    assert test.cost == pytest.approx((cost + test.sums["rows"]["defer"]) / 570)
    share = np.mean(labels[30:] == (1 if concept else 0))
    assert test.flat_costs == pytest.approx([7 * (1 - share), 5 * share, 1])
    assert test.agreement["x"] == 5


def test_no_row_is_in_the_training_of_the_rules_that_decide_it(monkeypatch):
    frame, labels = table(100, 0.1, 0.9)
    seen = []

    def spy(frame, labels, classes):
        seen.extend(frame["x"][labels >= 0])
        return learn(frame, labels, classes)

    monkeypatch.setattr(holdout, "learn", spy)
    held_out(frame, labels)
    assert sorted(seen) == sorted(list(frame["x"]) * 4)


def test_a_rule_for_a_rare_class_tells_though_it_changes_no_prediction():
    test = held_out(*table(3000, 0.02, 0.2), "yes")
    assert test.telling and test.mean["predicted"] == pytest.approx(test.mean["guessed"], abs=0.002)
    assert not held_out(*table(3000, 0.06, 0.06), "yes").telling


def test_copies_share_a_fold_so_noise_stays_noise():
    frame, labels = table(60, 0.5, 0.5)
    frame, labels = pd.concat([frame] * 10, ignore_index=True), np.tile(labels, 10)
    dealt = folds(frame, labels)
    assert (dealt.groupby(dealt.index % 60)["fold"].nunique() == 1).all()
    assert not held_out(frame, labels).telling


def test_rows_that_agree_by_chance_are_no_copies_and_folds_are_stratified():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (200, 3)))
    labels = (np.arange(200) < 10).astype(int)
    dealt = folds(frame, labels)
    assert dealt["case"].nunique() == 200
    assert pd.crosstab(dealt["fold"], labels[dealt.index]).to_numpy().tolist() == [[38, 2]] * 5


def test_a_large_table_is_sampled_and_the_report_says_so(report, monkeypatch):
    monkeypatch.setattr(holdout, "SAMPLE", (50, 50))
    frame, labels = table(200, 0, 1)
    assert "a random 50 of the rows" in report(frame.assign(d=labels)).said


@pytest.mark.parametrize(("rare", "sampled"), [(25_000, 20_000), (1000, 25_000), (50, 50_000)])
def test_the_sample_grows_for_a_rare_class(rare, sampled):
    rows = np.arange(50_000)
    assert len(folds(pd.DataFrame(rows), (rows < rare).astype(int))) == sampled
