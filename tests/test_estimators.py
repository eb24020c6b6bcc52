"""The estimators against scikit-learn's checks, the library, and faults known from other tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, config_context
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks as checks

import lrs
from lrs.estimators import (
    CAIMDiscretizer,
    EqualFrequencyDiscretizer,
    ReductSelector,
    ThreeWayClassifier,
)

TRANSFORMERS = [CAIMDiscretizer(), EqualFrequencyDiscretizer(), ReductSelector()]
DISCRETIZERS = [CAIMDiscretizer(columns=[0]), EqualFrequencyDiscretizer(2, columns=[0])]


@checks.parametrize_with_checks([*TRANSFORMERS, ThreeWayClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [*TRANSFORMERS, ThreeWayClassifier()], ids=str)
def test_scikit_learns_checks_of_names(estimator):
    checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
    if hasattr(estimator, "transform"):
        checks.check_transformer_get_feature_names_out(type(estimator).__name__, estimator)
        checks.check_transformer_get_feature_names_out_pandas(type(estimator).__name__, estimator)


def column(*values):
    return np.array(values, float)[:, None]


def pipeline(**options):
    return make_pipeline(CAIMDiscretizer(**options), ReductSelector(), ThreeWayClassifier())


@pytest.fixture(scope="module")
def wine():
    X = lrs.load_dataset("wine").to_frame()
    return X, X.pop("class")


def test_the_pipeline_predicts_wine(wine):
    assert cross_val_score(pipeline(), *wine).mean() >= 0.85


def test_the_pipeline_is_the_library(wine):
    model = pipeline(encode="interval").set_output(transform="pandas").fit(*wine)
    table = lrs.load_dataset("wine").discretize("caim")
    assert model[0].cuts_ == table.cuts
    assert tuple(model[:2].get_feature_names_out()) == lrs.reduct(table).attributes
    for premise in model[2].rules()["if"].iloc[:-1]:
        for name, _, cut in map(str.split, premise.split(" and ")):
            assert float(cut) in table.cuts[name]


def test_bins_do_not_collapse_under_ties():
    bins = EqualFrequencyDiscretizer(3, columns=[0]).fit_transform(column(*[0] * 8, 1, 2))
    assert bins.ravel().tolist() == [0] * 8 + [1, 2]


@pytest.mark.parametrize("model", DISCRETIZERS, ids=str)
class TestDiscretizers:
    def test_values_beyond_the_training_range_get_the_outer_bins(self, model):
        model.fit(column(1, 2, 3, 4), list("aabb"))
        assert model.transform(column(-np.inf, -99, 99, np.inf)).ravel().tolist() == [0, 0, 1, 1]

    def test_fit_and_transform_close_bins_on_the_right(self, model):
        above = np.nextafter(2, 3)  # no float lies between, so the cut is a training value
        X = column(1, 2, above, 4)
        assert model.fit_transform(X, list("aabb")).ravel().tolist() == [0, 0, 1, 1]
        assert model.cuts_ == {"x0": (2.0,)}
        assert model.transform(column(2, above)).ravel().tolist() == [0, 1]

    def test_a_missing_value_shifts_nothing(self, model):
        bins = model.fit_transform(column(np.nan, 1, 2, 3, 4), list("baabb"))
        np.testing.assert_array_equal(bins, column(np.nan, 0, 0, 1, 1))

    def test_cuts_ignore_row_order(self, model):
        random = np.random.default_rng(0)
        X, y = random.integers(0, 8, (24, 1)), random.integers(0, 3, 24)
        orders = [random.permutation(24) for _ in range(20)]
        assert len({model.fit(X[order], y[order]).cuts_["x0"] for order in orders}) == 1


def test_values_with_spaces_do_not_merge():
    X = [["x y", "z"], ["x", "y z"]]
    assert ThreeWayClassifier().fit(X, [0, 1], [20, 20]).predict(X).tolist() == [0, 1]
    assert len(ReductSelector().fit(X, [0, 1]).reduct_.attributes) == 1


@pytest.fixture(scope="module")
def mixed():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": np.where(random.random(400) < 0.1, np.nan, random.normal(50, 9, 400)),
            "colour": random.choice(np.array(["red", "blue", None]), 400),
            "children": pd.array(random.choice(np.array([0, 1, None]), 400), "Int64"),
            "town": pd.Categorical(random.choice(["1", "01"], 400)),
            "smokes": random.random(400) < 0.5,
        },
        index=np.arange(400)[::-1],
    )
    ill = (X["age"] > 50) | X["colour"].isna() & X["smokes"] | X["children"].isna() & X["smokes"]
    return X, ill.map({True: "ill", False: "well"})


@pytest.mark.parametrize("encode", ["ordinal", "interval"])
@pytest.mark.parametrize("output", ["default", "pandas"])
def test_mixed_frames_pass_through_a_pipeline(mixed, output, encode):
    (X, y), before = mixed, mixed[0].copy()
    model = pipeline(encode=encode).set_output(transform=output).fit(X, y)
    model = pickle.loads(pickle.dumps(model))
    assert list(model[0].cuts_) == ["age"]
    assert list(model[:2].get_feature_names_out()) == ["age", "colour", "children", "smokes"]
    assert model.predict(X).tolist() == y.tolist()
    assert [model.predict(X.iloc[[i]])[0] for i in range(12)] == y.tolist()[:12]
    assert model.predict(X.astype({"children": float, "smokes": int})).tolist() == y.tolist()
    pd.testing.assert_frame_equal(X, before)


def test_pandas_output_keeps_the_index_and_the_other_columns(mixed):
    cut = CAIMDiscretizer().set_output(transform="pandas").fit_transform(*mixed)
    pd.testing.assert_frame_equal(cut.drop(columns="age"), mixed[0].drop(columns="age"))


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_the_output_does_not_follow_later_edits(mixed, output):
    X = mixed[0].assign(note=mixed[0]["colour"].astype(object))
    cut = CAIMDiscretizer().set_output(transform=output).fit_transform(X, mixed[1])
    before = pd.DataFrame(cut).copy()
    X.iloc[:] = X.iloc[::-1].to_numpy()
    pd.testing.assert_frame_equal(pd.DataFrame(cut), before)


def test_numpy_output_rounds_no_integer():
    X = pd.DataFrame({"code": [2**60, 2**60 + 1], "t": [0.5, 0.5]})
    model = pipeline(columns="t").fit(pd.concat([X] * 20), [0, 1] * 20)
    assert model.predict(X).tolist() == [0, 1]


def test_the_numbers_of_a_mixed_list_stay_numbers():
    model = CAIMDiscretizer().fit([[i, "a"] for i in range(12)], [0] * 6 + [1] * 6)
    assert model.transform([[9, "b"]]).tolist() == [[1, "b"]]


def test_tolerance_leaves_the_noise_columns_out():
    random = np.random.default_rng(0)
    X = random.integers(0, 4, (3000, 10))
    y = (X[:, :3].sum(axis=1) > 4) ^ (random.random(3000) < 0.1)
    assert ReductSelector().fit(X, y).get_support().sum() > 6
    assert ReductSelector(tolerance=0.12).fit(X, y).get_support(indices=True).tolist() == [0, 1, 2]


def test_an_empty_reduct_still_feeds_the_next_step():
    X, y = [[0, 0], [1, 0], [0, 0], [1, 1]], [0, 0, 0, 1]
    model = make_pipeline(ReductSelector(tolerance=0.5), ThreeWayClassifier()).fit(X, y)
    assert model[0].reduct_.attributes == () and model[0].get_support().tolist() == [False, True]
    assert pipeline().fit(X, [7] * 4).predict(X).tolist() == [7] * 4


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (ReductSelector(), np.arange(40)[:, None] / 7, [0, 1] * 20, "'x0'.*discretize"),
        (ThreeWayClassifier(0.2, 0.8), [[0]], [0], "beta <= alpha"),
        (ThreeWayClassifier(), [[0], [1]], ["a", None], "no class"),
        (ThreeWayClassifier(), [[0], [1]], [0.5, 1], "continuous"),
        (ReductSelector(tolerance=2), [[0]], [0], "tolerance"),
        (CAIMDiscretizer(columns=[0]), [["a"]], [0], "does not hold numbers"),
        (CAIMDiscretizer(columns=["aeg"]), pd.DataFrame({"age": [1]}), [0], "did you mean 'age'"),
        (CAIMDiscretizer(columns=[False, True]), [[1, 2]], [0], "names or positions"),
        (CAIMDiscretizer(encode="onehot"), [[0]], [0], "'ordinal', 'interval'"),
        (EqualFrequencyDiscretizer(0), [[0]], None, "bins"),
    ],
)
def test_bad_input_is_named(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_an_unknown_concept_lists_the_classes():
    with pytest.raises(ValueError, match="the classes are 'no', 'yes'"):
        ThreeWayClassifier().fit([[0], [1]], ["no", "yes"]).decide([[0]], "Yes")


def test_a_wide_frame_built_column_by_column_raises_no_warning():
    X = pd.concat([pd.Series([0, i], [7, 7], name=f"c{i}") for i in range(120)], axis=1)
    assert ReductSelector().fit(X, [0, 1]).reduct_.attributes == ("c1",)


def test_a_clone_and_the_global_setting_keep_the_types_of_columns(mixed):
    cloned = clone(CAIMDiscretizer().set_output(transform="pandas")).fit_transform(*mixed)
    with config_context(transform_output="pandas"):
        configured = CAIMDiscretizer().fit_transform(*mixed)
    for cut in (cloned, configured):
        assert cut.dtypes.drop("age").equals(mixed[0].dtypes.drop("age"))


@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
def test_polars_frames_behave_as_pandas_frames(output):
    polars = pytest.importorskip("polars")
    X = pd.DataFrame(
        {
            "day": pd.to_datetime(["2024-01-01", "2024-03-01"] * 60).as_unit("ms"),
            "code": [2**60, 2**60, 2**60 + 1, 2**60 + 1] * 30,
            "t": np.arange(120) // 4 / 7,
        }
    )
    y = (X["day"] > "2024-02-01") & (X["code"] > 2**60)
    theirs = polars.from_pandas(X).with_columns(polars.col("day").cast(polars.Date))
    for make in (ThreeWayClassifier, lambda: pipeline().set_output(transform=output)):
        model = make().fit(theirs, polars.Series(y))
        assert model.predict(theirs).tolist() == model.predict(X).tolist() == y.tolist()
        assert (model.predict_proba(X) == make().fit(X, y).predict_proba(X)).all()
    assert "day > 2024-0" in ThreeWayClassifier().fit(theirs, y).rules()["if"][1]


def test_a_loaded_classifier_needs_only_the_columns_of_its_rules(mixed, tmp_path):
    X, y = mixed
    model = ThreeWayClassifier(0.9, 0.2).fit(X, y)
    model.save(tmp_path / "model.json")
    loaded = ThreeWayClassifier.load(tmp_path / "model.json")
    fewer = X.drop(columns="town").iloc[:, ::-1]
    assert loaded.get_params() == {"alpha": 0.9, "beta": 0.2}
    pd.testing.assert_frame_equal(loaded.explain(fewer), model.explain(X))
    for method in ("predict", "predict_proba", "evidence", "decide"):
        np.testing.assert_array_equal(getattr(loaded, method)(fewer), getattr(model, method)(X))


def test_the_answers_are_those_of_the_rule_that_explains_the_row(wine):
    X, y = wine
    model = ThreeWayClassifier().fit(X, y)
    why, rules = model.explain(X), model.rules()
    assert (why["then"] == model.predict(X)).all()
    assert (why["estimate"] == model.predict_proba(X).max(axis=1)).all()
    assert (model.evidence(X) == pd.crosstab(why["rule"], y).loc[why["rule"]]).all(axis=None)
    assert (why["if"].to_numpy() == rules["if"][why["rule"]]).all()
    assert (model.set_params(alpha=1, beta=0).decide(X, 1) == "defer").all()
    assert len(model.rules(min_support=rules["support"].max())) < len(rules)


@pytest.mark.parametrize("weights", [[-1, 2], [0, 0], [np.nan, 1], [np.inf, 1]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="sample_weight|NaN|infinity"):
        ThreeWayClassifier().fit([[0], [1]], [0, 1], weights)
