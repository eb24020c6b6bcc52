"""The discretizers, a reduct and a three-way classifier as scikit-learn estimators.

All take arrays or DataFrames, with text and missing values. Inside, columns go by their names if
they have any, and otherwise by x0, x1, ... The parameters are the fields of dataclasses, which
leave comparing and printing to scikit-learn.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from more_itertools import always_iterable
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from lrs.induction.learning import learn
from lrs.induction.rule_list import RuleList
from lrs.reduction.reducts import reduct
from lrs.support.messages import known
from lrs.table.columns import as_intervals, bins_of, fit_cuts, row_counts
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import arrays
from lrs.thresholds import Threshold, thresholds


def _classes(y: Any) -> tuple:
    """Each row's position in the sorted classes, and those classes."""
    labels, found = pd.factorize(column_or_1d(y, warn=True), sort=True)
    classes = pd.Series(found).infer_objects().to_numpy()
    if (labels < 0).any():
        raise ValueError("Input y contains NaN: leave out the rows that have no class")
    if classes.dtype.kind == "f" and not all(map(float.is_integer, classes.tolist())):
        raise ValueError("Unknown label type: continuous. y must hold classes, not measurements")
    return labels, classes


def _weights(frame: pd.DataFrame, labels: Any, sample_weight: Any, counts: bool = True) -> Any:
    """The weights or None, once all three are known to have one length."""
    check_consistent_length(frame, labels, sample_weight)
    if sample_weight is None:
        return None
    weights = column_or_1d(sample_weight, dtype=float)
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise ValueError("sample_weight counts rows: finite numbers from 0 up, not all zero")
    return row_counts(weights, "sample_weight") if counts else weights


class _OnTables(BaseEstimator):
    """From scikit-learn's X and y to a frame whose columns have names."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.input_tags.categorical = not isinstance(self, _Discretizer)
        tags.target_tags.required = not isinstance(self, EqualFrequencyDiscretizer)
        return tags

    def _frame(self, X: Any, reset: bool = False) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        if isinstance(X, list | tuple):  # NumPy would turn the numbers of a mixed list into text
            X = np.array(X, object)
        elif hasattr(X, "to_pandas"):  # polars, whose way to NumPy turns everything into floats
            X = X.to_pandas(integer_object_nulls=True)
        as_it_is = isinstance(X, pd.DataFrame) and not X.empty
        if hasattr(self, "n_features_in_") or reset:  # a loaded model finds its columns by name
            X = validate_data(
                self, X, reset=reset, skip_check_array=as_it_is, dtype=None, ensure_all_finite=False
            )
        frame = X if as_it_is else pd.DataFrame(X).infer_objects()
        names = [name if isinstance(name, str) else f"x{at}" for at, name in enumerate(frame)]
        return frame.set_axis(getattr(self, "feature_names_in_", names), axis=1)


class _Transformer(TransformerMixin, _OnTables):
    """Gives a frame with its columns' own types where ``set_output`` asks for one.

    scikit-learn would build it from one array, and has no public way to tell what was asked.
    """

    _container: str | None = None

    def set_output(self, *, transform: str | None = None) -> Self:
        """As in scikit-learn."""
        self._container = transform or self._container
        return super().set_output(transform=transform)

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._container)

    def _output(self, frame: pd.DataFrame) -> Any:
        if (self._container or get_config()["transform_output"]) != "default":
            return frame
        array = frame.to_numpy(copy=True)
        if array.dtype.kind in "iu" or array.dtype.kind == "f" and not (abs(array) >= 2**53).any():
            return array  # numbers, and no integer was rounded
        return frame.astype(object).to_numpy(na_value=np.nan, copy=True)


@dataclass(eq=False, repr=False, kw_only=True)
class _Discretizer(OneToOneFeatureMixin, _Transformer):
    """A subclass picks the method by ``_labels_and_bins``, which `fit_cuts` is given."""

    columns: Names = None
    encode: str = "ordinal"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn ``cuts_``."""
        frame = self._frame(X, reset=True)
        labels, bins = self._labels_and_bins(y)
        weights = _weights(frame, labels, sample_weight)
        known(self.encode, ("ordinal", "interval"), "encode")
        asked: Any = self.columns
        if asked is not None:
            asked = list(always_iterable(asked))
            if any(isinstance(column, bool | np.bool_) for column in asked):
                raise ValueError("columns takes names or positions, not a mask")
            at = dict(enumerate(frame))
            asked = [at.get(column, column) for column in asked]
        self.cuts_ = fit_cuts(arrays(frame), asked, labels, bins, weights)
        return self

    def transform(self, X: Any) -> Any:
        """Each value of a column that was cut becomes its bin. Missing values stay missing."""
        frame = self._frame(X)
        for name, cuts in self.cuts_.items():
            bins = bins_of(frame[name].values, name, cuts)
            ordinal = self.encode == "ordinal"
            frame[name] = np.where(bins < 0, np.nan, bins) if ordinal else as_intervals(bins, cuts)
        return self._output(frame)


class CAIMDiscretizer(_Discretizer):
    """Cut numbers where the classes change, by CAIM. Other columns pass through.

    ``columns``, names or positions, defaults to the numeric ones with more than 10 distinct
    values. ``encode`` is ``"ordinal"``, for bins numbered from 0, or ``"interval"``.

    >>> CAIMDiscretizer(columns=[0]).fit([[1], [2], [3]], ["a", "a", "b"]).cuts_
    {'x0': (2.5,)}
    """

    def _labels_and_bins(self, y: Any) -> tuple:
        return _classes(y)[0], 1


@dataclass(eq=False, repr=False)
class EqualFrequencyDiscretizer(_Discretizer):
    """Cut numbers into bins as even as the ties allow. The rest is as in ``CAIMDiscretizer``.

    >>> EqualFrequencyDiscretizer(2, columns=[0]).fit_transform([[1], [2], [3], [4]]).tolist()
    [[0.0], [0.0], [1.0], [1.0]]
    """

    bins: int = 10

    def _labels_and_bins(self, y: Any) -> tuple:
        return None, self.bins


@dataclass(eq=False, repr=False)
class ReductSelector(SelectorMixin, _Transformer):
    """Keep the columns of ``lrs.reduct``, whose result is ``reduct_``.

    No estimator takes zero columns, so where the reduct is empty the most informative one is kept.

    >>> ReductSelector().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 0, 1]).reduct_
    <Reduct: 'x1'>
    """

    preserve: str = "maximum_distribution"
    heuristic: str = "entropy"
    tolerance: float = 0.0

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn ``reduct_``."""
        frame, labels = self._frame(X, reset=True), _classes(y)[0]
        weights = _weights(frame, labels, sample_weight)
        # Every attribute's name is text, so numbers cannot clash with one.
        extra = {0: labels} if weights is None else {0: labels, 1: weights}
        table = DecisionTable(pd.concat([frame, pd.DataFrame(extra, frame.index)], axis=1), *extra)
        self.reduct_ = reduct(table, self.preserve, self.heuristic, self.tolerance)
        # If it is empty, the first attribute that a search with no tolerance would add.
        kept = self.reduct_.attributes or [
            step.attribute for step in reduct(table, self.preserve).steps[:1]
        ]
        self.support_ = frame.columns.isin(kept or frame.columns[:1])
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """The columns kept."""
        return self._output(self._frame(X).loc[:, self.support_])


@dataclass(eq=False, repr=False)
class ThreeWayClassifier(ClassifierMixin, _OnTables):
    """A short list of rules, learnt from raw columns. The first rule that a row meets decides.

    >>> dose = pd.DataFrame({"dose": range(5, 120, 2)})
    >>> model = ThreeWayClassifier().fit(dose, np.where(dose["dose"] < 60, "safe", "toxic"))
    >>> model.decide(pd.DataFrame({"dose": [20, 90]}), "toxic").tolist()
    ['reject', 'accept']
    """

    alpha: Threshold = 0.7
    beta: Threshold = 0.3

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the rules and their estimates, which do not depend on α and β."""
        thresholds(self.alpha, self.beta)
        frame, (labels, self.classes_) = self._frame(X, reset=True), _classes(y)
        weights = _weights(frame, labels, sample_weight, counts=False)
        self.rule_list_ = learn(frame, labels, self.classes_.tolist(), weights)
        self.class_count_ = self.rule_list_.counts.sum(axis=0)
        return self

    @property
    def _model(self) -> RuleList:
        check_is_fitted(self)
        return replace(self.rule_list_, alpha=self.alpha, beta=self.beta)

    def _match(self, X: Any) -> np.ndarray:
        return self._model.match(self._frame(X))

    def rules(self, min_support: int = 0) -> pd.DataFrame:
        """The rules in order, numbered from 1. ``min_support`` hides some, but they still apply."""
        return self._model.rules().query("support >= @min_support")

    def evidence(self, X: Any) -> np.ndarray:
        """The training counts of each row's rule, as rows × ``classes_``."""
        return self._model.counts[self._match(X)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The estimates of each row's rule, as rows × ``classes_``."""
        return self._model.estimates[self._match(X)]

    def predict(self, X: Any) -> np.ndarray:
        """The class with the largest estimate; the first of them on a tie."""
        best = self._model.estimates.argmax(axis=1)[self._match(X)]
        return self.classes_[best]

    def decide(self, X: Any, concept: Any = None) -> np.ndarray:
        """For each row, "accept", "defer" or "reject" that it has the class ``concept``.

        With no concept the predicted class is accepted or deferred.
        """
        return self._model.decisions(concept)[self._match(X)]

    def explain(self, X: Any) -> pd.DataFrame:
        """Each row's rule, by number and in words, with its class and its estimate."""
        return self._model.explain(self._frame(X))

    def save(self, path: str | Path) -> None:
        """Write the model as JSON, which `load` and ``lrs predict`` read."""
        self._model.save(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """The model that `save` or ``lrs analyze`` wrote. It finds its columns by name."""
        learnt = RuleList.load(path)
        model = cls(learnt.alpha, learnt.beta)
        model.rule_list_, model.class_count_ = learnt, learnt.counts.sum(axis=0)
        model.classes_ = pd.Series(learnt.classes).to_numpy()
        return model
