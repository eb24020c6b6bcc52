"""The rule list against its printed rules, its promises, and its file."""

import json
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrs._engine import rule_scores
from lrs.induction import learning
from lrs.induction.learning import learn
from lrs.induction.rule_list import RuleList

GRADES = ["low", "middle", "high"]


def clinic(rows, seed=0):
    """A noisy table with every kind of column, and gaps."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": np.where(random.random(rows) < 0.1, np.nan, random.normal(50, 9, rows)),
            "job": random.choice(np.array([*"abcdefg", None]), rows),
            "grade": pd.Categorical(random.choice(GRADES, rows), GRADES, ordered=True),
            "smokes": random.random(rows) < 0.5,
        }
    )
    odds = 3 * (X["age"] > 55) + 3 * X["job"].isin(["a", "b"]) * X["smokes"]
    odds += 4 * X["age"].isna() - 2 * (X["grade"] > "low") - 1
    return X, (odds > random.logistic(size=rows)).to_numpy(int)


def fit(X, y, weights=None):
    return learn(pd.DataFrame(X), np.asarray(y, int), ["no", "yes"], weights)


def printed(X, y):
    return fit(X, y).rules()["if"].tolist()[:-1]


@pytest.fixture(scope="module")
def model():
    return fit(*clinic(3000))


def holds(condition, row):
    """A printed condition, read as a person would."""
    name, test, value = condition.replace("not in", "∉").split(" ", 2)
    if pd.isna(row[name]) or test == "is":
        return pd.isna(row[name]) and test == "is"
    if test in "≤>":
        rank = GRADES.index if name == "grade" else float
        return (rank(row[name]) <= rank(value)) == (test == "≤")
    return (str(row[name]) in value.strip("{}").split(", ")) == (test in ("=", "in"))


@settings(max_examples=10)
@given(st.integers(0, 99), st.sampled_from([1, 30, 300, 1500]))
def test_what_is_printed_is_what_scores(seed, rows):
    X, y = clinic(rows, seed)
    model = fit(X, y)
    rules = model.rules()
    premises = [text.split(" and ") for text in rules["if"].iloc[:-1]] + [[]]
    first = [
        next(at for at, premise in enumerate(premises) if all(holds(c, row) for c in premise))
        for row in X.to_dict("records")
    ]
    assert model.match(X).tolist() == first and rules["if"].iloc[-1] == "otherwise"
    for at, rule in enumerate(rules.itertuples()):
        mine, named = np.equal(first, at), y == model.classes.index(rule.then)
        assert rule.support == (mine & named).sum()
        assert (rule.confidence, rule.coverage) == (named[mine].mean(), mine[named].mean())
    np.testing.assert_allclose(model.estimates.sum(axis=1), 1)


@pytest.mark.parametrize("sample", [500, 10**6])
def test_row_order_changes_nothing(monkeypatch, sample):
    monkeypatch.setattr(learning, "SAMPLE", sample)
    X, y = clinic(2000)
    random = np.random.default_rng(0)
    weights, order = 2 * random.random(2000), random.permutation(2000)
    one, other = fit(X, y, weights), fit(X.iloc[order], y[order], weights[order])
    assert len(one.premises) > 2 and one.premises == other.premises
    assert (one.estimates == other.estimates).all()
    assert one.counts.sum() == pytest.approx(weights.sum())


def test_a_weight_is_a_repeat_and_unlabelled_rows_are_left_out():
    X, y = clinic(400)
    times = np.random.default_rng(0).integers(0, 4, 400)
    rows = np.arange(400).repeat(times)
    repeated = fit(X.iloc[rows], y[rows]).rules()
    pd.testing.assert_frame_equal(fit(X, y, times).rules(), repeated)
    halves = fit(pd.concat([X, X]), np.tile(y, 2), np.tile(times, 2) / 2)
    pd.testing.assert_frame_equal(halves.rules(), repeated)
    pd.testing.assert_frame_equal(fit(X, np.where(times, y, -1), times.clip(1)).rules(), repeated)


def test_weights_that_sum_to_one_still_give_the_rules_and_their_estimates():
    X, y = clinic(512)
    scaled, plain = fit(X, y, np.full(512, 1 / 512)), fit(X, y)
    assert len(plain.premises) > 1 and scaled.counts.sum() == 1
    ours, theirs = (model.estimate("yes")[model.match(X)] for model in (scaled, plain))
    assert np.abs(ours - theirs).mean() < 0.05


def test_a_sample_keeps_a_very_rare_class(monkeypatch):
    monkeypatch.setattr(learning, "SAMPLE", 500)
    X = pd.DataFrame({"id": np.arange(50_000), "flag": np.arange(50_000) % 2500 == 0})
    assert fit(X, X["flag"]).rules()["confidence"].tolist() == [1, 1]


def test_estimates_hold_on_new_rows():
    promised, delivered = [], []
    X, y = clinic(20_000, seed=99)
    for seed in range(8):
        model = fit(*clinic(300, seed))
        first = model.match(X)
        promised.append(model.estimate()[first].mean())
        delivered.append((model.estimates.argmax(axis=1)[first] == y).mean())
    assert abs(np.mean(promised) - np.mean(delivered)) < 0.03


def test_noise_stays_out():
    entered = rules = 0
    for seed in range(10):
        (X, y), random = clinic(500, seed), np.random.default_rng([1, seed])
        X = X.assign(number=random.random(500), code=random.integers(30, size=500).astype(str))
        entered += len({"number", "code"} & {each.name for each in fit(X, y).attributes})
        rules += len(printed(X, random.permutation(y)))
    assert entered <= 1 and rules == 0


def test_a_rule_that_only_changes_the_shares_is_found():
    random = np.random.default_rng(0)
    group = random.random(4000) < 0.2
    model = fit({"group": group}, random.random(4000) < np.where(group, 0.17, 0.04))
    assert model.rules()["then"].tolist() == ["no", "no"]
    np.testing.assert_allclose(sorted(model.estimate("yes")), [0.04, 0.17], atol=0.025)


def test_thin_evidence_is_deferred():
    assert fit({"a": [1, 2, 3, 4]}, [1, 1, 1, 0]).decisions("yes").tolist() == ["defer"]


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (58.7, 61.2, "60"),
        (0.3, 0.4, "0.3"),
        (-3.5, 0.2, "0"),
        (1234.5, 2765.0, "2000"),
        (1.23e-9, 1.37e-9, "1.3e-09"),
        (2.0, np.nextafter(2, 3), "2"),
        (pd.Timestamp("2024-01-01 07:00"), pd.Timestamp("2024-01-02 19:00"), "2024-01-02"),
        (pd.Timedelta(hours=30), pd.Timedelta(hours=50), "2 days"),
        (pd.Interval(0, 2.5), pd.Interval(2.5, 10), "2.5"),
    ],
    ids=str,
)
def test_cuts_are_the_roundest(low, high, cut):
    assert printed({"x": [low, high] * 30}, [0, 1] * 30) in ([f"x ≤ {cut}"], [f"x > {cut}"])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, unique=True))
def test_a_cut_lies_between_its_neighbours(values):
    values = np.sort(values)
    cuts = rule_scores.roundest(values)
    assert (values[:-1] <= cuts).all() and (cuts < values[1:]).all()


@given(st.integers(0, 999))
def test_the_best_position_is_the_one_that_saves_most(seed):
    random, prior = np.random.default_rng(seed), np.array([0.3, 0.5, 0.7])
    counts = random.integers(0, 30, (4, 3))
    met = random.binomial(counts, random.random((4, 3)) ** 3)

    def length(rules):
        """Each row in turn is predicted from the rows before it."""
        total = 0
        for rule in rules:
            seen = prior.copy()
            for label in np.arange(3).repeat(rule):
                total -= np.log(seen[label] / seen.sum())
                seen[label] += 1
        return total

    lists = [[*counts[:at], met[at:].sum(axis=0), *(counts - met)[at:]] for at in range(4)]
    savings = [length(counts) - length(rules) for rules in lists]
    saved, position = rule_scores.best_position(counts.astype(float), met.astype(float), prior)
    assert saved == pytest.approx(max(0, *savings), abs=1e-9)
    assert saved < 1e-9 or saved == pytest.approx(savings[position])


def test_sets_and_awkward_text_are_printed_clearly():
    jobs = pd.Series([*"abcdefgh", "x and y", "p, q"] * 40)
    assert printed({"job": jobs}, jobs.isin(["x and y", "p, q"])) in (
        ["job in {'p, q', 'x and y'}"],
        ["job not in {'p, q', 'x and y'}"],
    )


def test_a_column_of_many_categories_can_name_its_common_ones():
    codes = pd.Series([f"c{at}" for at in range(1000)] + ["usual"] * 200)
    assert printed({"code": codes}, codes == "usual") in (["code = usual"], ["code ≠ usual"])


def test_infinities_and_empty_or_constant_columns_do_no_harm():
    X = {"x": [-np.inf, 1, 2, np.inf] * 20, "empty": None, "gaps": np.nan, "same": "a", "one": 1}
    X |= {"none": pd.array([None] * 80, "Int64"), "never": pd.NaT}
    assert printed(X, [0, 0, 1, 1] * 20) in (["x ≤ 1"], ["x > 1"])


@pytest.mark.parametrize(
    "values",
    [
        pd.Series([date(2020, 1, 1), date(9999, 12, 31), None]),
        pd.Series(pd.to_datetime(["2020-01-01", "2021-01-01", None]).tz_localize("Asia/Tokyo")),
        pd.Series([Decimal("1.5"), Decimal("2.5"), None]),
        pd.Series([-(2**60), -(2**60) - 1, None], dtype="Int64"),
        pd.Series([2**70, 2**70 + 1, None]),
        pd.Series([0.1, 0.2, None], dtype="float32").astype("category"),
        pd.Series([1.5, 2.5, None], dtype="float64[pyarrow]"),
        pd.Series([True, False, None], dtype="boolean"),
        pd.Series([2, "more", None]),
        pd.Series(pd.PeriodIndex(["2020-01", "2020-02", None], freq="M")),
    ],
    ids=lambda values: f"{values.dtype} {values[0]}",
)
def test_any_type_of_column_is_learnt_saved_and_matched(values, tmp_path):
    X, y = pd.DataFrame({"x": values.repeat(30)}), np.arange(3).repeat(30)
    learn(X, y, list("abc")).save(tmp_path / "model.json")
    assert "".join(RuleList.load(tmp_path / "model.json").explain(X)["then"].iloc[::30]) == "abc"


def test_an_unseen_value_meets_no_condition(model):
    X, _ = clinic(500, seed=1)
    for name in ("job", "grade"):
        new = X.assign(**{name: "new"})
        assert model.unseen(new) == 500 and not model.explain(new)["if"].str.contains(name).any()
        assert model.explain(X)["if"].str.contains(name).any()
    assert model.unseen(X) == 0


def test_columns_may_arrive_in_other_types(model):
    X, _ = clinic(500, seed=1)
    for other in (X.astype("str"), X.astype(object), X.astype({"smokes": int, "job": "category"})):
        assert (model.match(other) == model.match(X)).all()
    assert model.match(X.iloc[:0]).shape == (0,)


def test_words_among_numbers_and_absent_columns_are_named(model):
    X, _ = clinic(2)
    with pytest.raises(ValueError, match="'age' held numbers in training, not 'old'"):
        model.match(X.assign(age=["3", "old"]))
    with pytest.raises(ValueError, match="lacks: 'age'"):
        model.match(X.drop(columns="age"))


def test_decisions_follow_the_thresholds(model):
    shares = np.array([0.1, 0.3, 0.5, 0.7])
    model = replace(model, estimates=np.stack([1 - shares, shares], axis=1))
    assert model.decisions("yes").tolist() == ["reject", "reject", "defer", "accept"]
    assert model.decisions().tolist() == ["accept", "accept", "defer", "accept"]
    assert replace(model, alpha=0.5, beta=0.5).decisions("yes")[2] == "accept"


def test_the_file_keeps_the_model_and_the_choices(model, tmp_path):
    model = replace(model, alpha=Fraction(3, 4), concept="yes", reading={"missing": ["?"]})
    model.save(path := tmp_path / "model.json")
    loaded = RuleList.load(path)
    pd.testing.assert_frame_equal(loaded.rules(), model.rules())
    assert loaded.premises == model.premises
    assert (loaded.alpha, loaded.concept, loaded.reading) == (0.75, "yes", {"missing": ["?"]})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "[1, 2]", "damaged"),
        (lambda text: "[" * 10**5, "damaged"),
        (lambda text: "{}", "not a model"),
        (lambda text: text.replace('"age"', '"aged"'), "edited"),
        (lambda text: text.replace('"alpha": 0.7', '"alpha": 7'), "edited"),
        (lambda text: json.dumps({"format": 2}), "format 2.*upgrade"),
    ],
)
def test_a_bad_file_is_one_clear_line(model, tmp_path, change, message):
    model.save(path := tmp_path / "model.json")
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(ValueError, match=f"model.json.*{message}[^\n]*$"):
        RuleList.load(path)


def test_learning_needs_no_scikit_learn():
    code = "import sys, lrs.induction.learning; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
