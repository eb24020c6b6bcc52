"""The discretizers, a reduct and a three-way classifier as scikit-learn estimators.

All take arrays or DataFrames, with text and missing values. Inside, columns go by their names if
they have any, and otherwise by x0, x1, ...
"""

from collections.abc import Callable, Hashable
from itertools import compress, islice
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, validate_data

from lrs.induction.exact_rules import describe, induce, ranking
from lrs.induction.matching import Matcher
from lrs.reduction.kinds import relabel
from lrs.reduction.reducts import reduct
from lrs.support.messages import no_such_class
from lrs.table.columns import as_intervals, bins_of, fit_cuts, row_counts
from lrs.table.cuts import equal_frequency
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import Values, arrays
from lrs.thresholds import DEFER, VERDICTS, Threshold, thresholds, verdicts

Columns = dict[Hashable, Values]


def _classes(y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's position in the sorted classes, and those classes."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    if isinstance(y, pd.Series) and isinstance(y.dtype, np.dtype | pd.StringDtype):
        y = y.to_numpy()  # scikit-learn takes far longer to do the same
    if not (isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "iubO"):
        y = column_or_1d(y, warn=True)
    labels, classes = pd.factorize(y, sort=True)
    if labels.min(initial=0) < 0:
        raise ValueError("Input y contains NaN: leave out the rows that have no class")
    if classes.dtype == object:
        classes = pd.Series(classes).infer_objects().to_numpy()
    if classes.dtype.kind == "f" and not all(map(float.is_integer, classes.astype(float))):
        raise ValueError("Unknown label type: continuous. y must hold classes, not measurements")
    return labels, classes


def _weights(columns: Columns, labels: np.ndarray | None, sample_weight: Any) -> np.ndarray | None:
    """The weights as counts, once all three are known to have one length."""
    weights = None if sample_weight is None else column_or_1d(sample_weight, dtype=float)
    check_consistent_length(next(iter(columns.values())), labels, weights)
    if weights is None:
        return None
    if not (weights.any() and (weights >= 0).all() and (weights == weights.round()).all()):
        raise ValueError("sample_weight counts rows: whole numbers from 0 up, not all zero")
    return row_counts(weights, "sample_weight")


class _OnTables(BaseEstimator):
    """From scikit-learn's X and y to a decision table, and back."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.input_tags.categorical = not isinstance(self, _Discretizer)
        tags.target_tags.required = not isinstance(self, EqualFrequencyDiscretizer)
        if tags.transformer_tags:
            tags.transformer_tags.preserves_dtype = ["float64"]
        return tags

    def _names(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return self.feature_names_in_.tolist()
        return [f"x{i}" for i in range(self.n_features_in_)]

    def _columns(self, X: Any, reset: bool = False) -> Columns:
        if not reset:
            check_is_fitted(self)
        if isinstance(X, list | tuple):  # NumPy would turn the numbers of a mixed list into text
            X = np.array(X, object)
        as_it_is = isinstance(X, pd.DataFrame) and not X.empty
        X = validate_data(
            self, X, reset=reset, skip_check_array=as_it_is, dtype=None, ensure_all_finite=False
        )
        if not as_it_is:
            frame = pd.DataFrame(X, copy=False)
            X = frame.infer_objects() if X.dtype == object else frame
        return arrays(X, self._names())

    def _table(self, X: Any, y: Any, sample_weight: Any) -> tuple[DecisionTable, np.ndarray]:
        """The table, whose decision numbers the classes, and those classes."""
        columns = self._columns(X, reset=True)
        labels, classes = _classes(y)
        weights = _weights(columns, labels, sample_weight)
        columns[0] = labels  # every attribute's name is text, so numbers cannot clash with one
        if weights is not None:
            columns[1] = weights
        return DecisionTable._of_arrays(columns, None if weights is None else 1), classes

    def _output(self, columns: Columns, X: Any) -> Any:
        if _get_output_config("transform", self)["dense"] == "pandas":
            # pandas would take bare objects for text or dates.
            kept = {n: pd.Series(v, dtype=object) for n, v in columns.items() if v.dtype == object}
            frame = pd.DataFrame(columns | kept)
            return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame
        parts = list(columns.values())
        if all(isinstance(part, np.ndarray) and part.dtype.kind in "iuf" for part in parts):
            array = np.array(parts)
            cast = (row for row, part in zip(array, parts, strict=True) if row.dtype != part.dtype)
            if array.dtype.kind != "f" or not any((np.abs(row) >= 2**53).any() for row in cast):
                return array.T  # no integer was rounded
        array = np.stack([part.astype(object) for part in parts]).T
        array[pd.isna(array)] = np.nan
        return array


class _Discretizer(OneToOneFeatureMixin, TransformerMixin, _OnTables):
    columns: Names
    encode: str

    def _fit(
        self, columns: Columns, labels: np.ndarray | None, bins: int, sample_weight: Any
    ) -> Self:
        weights = _weights(columns, labels, sample_weight)
        if self.encode not in ("ordinal", "interval"):
            raise ValueError(f"encode must be 'ordinal' or 'interval', not {self.encode!r}")
        asked: Any = self.columns
        if asked is not None:
            asked = list(asked) if pd.api.types.is_list_like(asked) else [asked]
            if any(isinstance(column, bool | np.bool_) for column in asked):
                raise ValueError("columns takes names or positions, not a mask")
            at = dict(enumerate(columns))
            asked = [at.get(column, column) for column in asked]
        self.cuts_ = fit_cuts(columns, asked, labels, bins, weights)
        return self

    def transform(self, X: Any) -> Any:
        """Each value of a column that was cut becomes its bin. Missing values stay missing."""
        columns = self._columns(X)
        for name, cuts in self.cuts_.items():
            bins = bins_of(columns[name], name, cuts)
            if self.encode == "ordinal":
                columns[name] = np.where(bins < 0, np.nan, bins)
            else:
                columns[name] = as_intervals(bins, cuts)
        return self._output(columns, X)


class CAIMDiscretizer(_Discretizer):
    """Cut numbers where the classes change, by CAIM. Other columns pass through.

    ``columns``, names or positions, defaults to the numeric ones with more than 10 distinct
    values. ``encode`` is ``"ordinal"``, for bins numbered from 0, or ``"interval"``.

    >>> CAIMDiscretizer(columns=[0]).fit([[1], [2], [3]], ["a", "a", "b"]).cuts_
    {'x0': (2.5,)}
    """

    def __init__(self, *, columns: Names = None, encode: str = "ordinal") -> None:
        self.columns, self.encode = columns, encode

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn ``cuts_``."""
        return self._fit(self._columns(X, reset=True), _classes(y)[0], 0, sample_weight)


class EqualFrequencyDiscretizer(_Discretizer):
    """Cut numbers into bins as even as the ties allow. The rest is as in ``CAIMDiscretizer``.

    >>> EqualFrequencyDiscretizer(2, columns=[0]).fit_transform([[1], [2], [3], [4]]).tolist()
    [[0.0], [0.0], [1.0], [1.0]]
    """

    def __init__(self, bins: int = 10, *, columns: Names = None, encode: str = "ordinal") -> None:
        self.bins, self.columns, self.encode = bins, columns, encode

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn ``cuts_``."""
        equal_frequency(np.empty(0), self.bins)  # checks bins, even if no column is to be cut
        return self._fit(self._columns(X, reset=True), None, self.bins, sample_weight)


class ReductSelector(SelectorMixin, _OnTables):
    """Keep the columns of ``lrs.reduct``, whose result is ``reduct_``.

    No estimator takes zero columns, so where the reduct is empty the most informative one is kept.

    >>> ReductSelector().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 0, 1]).reduct_
    <Reduct: 'x1'>
    """

    def __init__(
        self,
        preserve: str = "maximum_distribution",
        heuristic: str = "entropy",
        tolerance: float = 0.0,
    ) -> None:
        self.preserve, self.heuristic, self.tolerance = preserve, heuristic, tolerance

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn ``reduct_``."""
        table = self._table(X, y, sample_weight)[0]
        self.reduct_ = reduct(table, self.preserve, self.heuristic, self.tolerance)
        if not (kept := table.positions(self.reduct_.attributes)):
            problem = relabel(table, self.preserve)
            kept = list(islice(ranking(problem.whole, problem.attributes), 1)) or [0]
        self.support_ = np.bincount(kept, minlength=self.n_features_in_) > 0
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def transform(self, X: Any) -> Any:
        """The columns kept."""
        return self._output(dict(compress(self._columns(X).items(), self.support_)), X)


class ThreeWayClassifier(ClassifierMixin, _OnTables):
    """Predict from the class counts of a row's granule, and defer where they are unclear.

    A row whose combination of values was never seen takes the summed counts of the rules that
    match it. If none does, ``predict`` falls back on the class frequencies and ``decide`` defers.

    >>> model = ThreeWayClassifier().fit([["a"], ["b"], ["b"], ["c"]], ["no", "no", "yes", "yes"])
    >>> model.decide([["a"], ["b"], ["c"], ["new"]], "yes").tolist()
    ['reject', 'defer', 'accept', 'defer']
    """

    def __init__(self, alpha: Threshold = 0.7, beta: Threshold = 0.3) -> None:
        self.alpha, self.beta = alpha, beta

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Count the classes in each granule, and induce the rules."""
        thresholds(self.alpha, self.beta)
        table, self.classes_ = self._table(X, y, sample_weight)
        self.matcher_ = Matcher(induce(table), len(self.classes_))
        self.class_count_ = np.bincount(table.labels, table.weights).astype(np.int64)
        return self

    def rules(self, min_support: int = 1) -> pd.DataFrame:
        """The rules that were learnt, as ``lrs.rules`` gives them."""
        check_is_fitted(self)
        return describe(self.matcher_.induced, self._names(), self.classes_, min_support)

    def _answer(self, X: Any, from_counts: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        columns = self._columns(X)
        return np.concatenate([from_counts(block) for block in self.matcher_.evidence(columns)])

    def evidence(self, X: Any) -> np.ndarray:
        """The counts behind every answer, as rows × ``classes_``; zeros where nothing matches."""
        return self._answer(X, np.asarray)

    def _shares(self, counts: np.ndarray) -> np.ndarray:
        counts[~counts.any(axis=1)] = self.class_count_
        return counts / counts.sum(axis=1, keepdims=True)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the counts, in the order of ``classes_``."""
        return self._answer(X, self._shares)

    def predict(self, X: Any) -> np.ndarray:
        """The class with the largest share; the first of them on a tie."""
        return self._answer(X, lambda counts: self.classes_[self._shares(counts).argmax(axis=1)])

    def decide(self, X: Any, concept: Any) -> np.ndarray:
        """For each row, "accept", "defer" or "reject" that it has the class ``concept``."""
        check_is_fitted(self)
        classes, cuts = self.classes_.tolist(), thresholds(self.alpha, self.beta)
        if not isinstance(concept, Hashable) or concept not in classes:
            raise ValueError(no_such_class(concept, classes))

        def judge(counts: np.ndarray) -> np.ndarray:
            inside, size = counts[:, classes.index(concept)].copy(), counts.sum(axis=1)
            return np.where(size > 0, verdicts(inside, size, *cuts), DEFER)

        return np.array(VERDICTS)[self._answer(X, judge)]
