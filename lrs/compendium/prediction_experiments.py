"""Whether reducts predict: repeated cross-validation, with all learning inside the folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from lrs import datasets
from lrs.compendium.experiment import Experiment, Settings
from lrs.estimators import CAIMDiscretizer, ReductSelector, ThreeWayClassifier
from lrs.table.decision_table import DecisionTable
from lrs.thresholds import ACCEPT, thresholds, verdicts

FOLDS = 5
TOLERANCES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2)
ALPHAS = (0.6, 0.7, 0.8, 0.9, 1.0)  # above a half, so at most one class is accepted
THREE_WAY = (0.0, 0.05)  # the tolerances at which α is swept
LEAKS = {"wpbc": ["Time"]}  # the time to recurrence, or without one, is known only afterwards


def most_informative(bins: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The columns by falling mutual information with the class, each taken on its own.

    >>> most_informative(np.array([[0, 0], [1, 0], [0, 1], [1, 1]]), np.array([0, 0, 1, 1]))
    array([1, 0])
    """
    scores = []
    for column in bins.T:
        codes, values = pd.factorize(column, use_na_sentinel=False)
        counts = np.zeros((len(values), y.max() + 1), np.int64)
        np.add.at(counts, (codes, y), 1)
        scores.append(mutual_info_score(None, None, contingency=counts))
    return np.argsort(-np.round(scores, 12), kind="stable")


def accepted(model: ThreeWayClassifier, X: np.ndarray, y: np.ndarray) -> Iterator[dict[str, Any]]:
    """For each α, the rows for which ``decide`` accepts some class, and the right class."""
    counts = model.evidence(X)
    right = model.classes_[counts.argmax(axis=1)] == y
    for alpha in ALPHAS:
        taken = verdicts(counts.max(axis=1), counts.sum(axis=1), *thresholds(alpha, 0)) == ACCEPT
        yield {"alpha": alpha, "answered": taken.sum(), "correct": (taken & right).sum()}


def one_fold(
    X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray, random: np.random.Generator
) -> Iterator[dict[str, Any]]:
    """Learn from the ``train`` rows alone, and count the right answers on the ``test`` rows.

    ``alpha`` is 0 where every row gets an answer.
    """
    bins = CAIMDiscretizer().fit(X[train], y[train]).transform(X)
    scaled = np.nan_to_num(StandardScaler().fit(X[train]).transform(X))  # missing: the mean
    chosen = {
        ("reduct", t): ReductSelector(tolerance=t).fit(bins[train], y[train]).get_support(True)
        for t in TOLERANCES
    }
    size = len(chosen["reduct", 0])
    chosen["all", 0] = np.arange(X.shape[1])
    chosen["mutual information", 0] = np.sort(most_informative(bins[train], y[train])[:size])
    chosen["random", 0] = np.sort(random.permutation(X.shape[1])[:size])

    common = {"tolerance": 0.0, "alpha": 0.0, "tested": len(test), "answered": len(test)}
    correct = (y[test] == np.bincount(y[train]).argmax()).sum()
    yield {"selection": "none", "classifier": "majority", **common, "size": 0, "correct": correct}
    for (selection, tolerance), columns in chosen.items():
        facts = {"selection": selection, **common, "tolerance": tolerance, "size": len(columns)}
        models = {"rules": (ThreeWayClassifier(), bins[:, columns])}
        if tolerance == 0:
            models["neighbours"] = KNeighborsClassifier(), scaled[:, columns]
        for classifier, (model, values) in models.items():
            correct = (model.fit(values[train], y[train]).predict(values[test]) == y[test]).sum()
            yield facts | {"classifier": classifier, "correct": correct}
            if (selection, classifier) == ("reduct", "rules") and tolerance in THREE_WAY:
                for counts in accepted(model, values[test], y[test]):
                    yield facts | {"classifier": classifier} | counts


def _cross_validate(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    X = raw.to_frame().drop(columns=[raw.decision, *LEAKS.get(name, [])]).to_numpy(float)
    rows = []
    for repeat in range(settings.repeats):
        random = settings.rng(repeat)
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=random.integers(2**32))
        for fold, (train, test) in enumerate(folds.split(X, raw.labels)):
            found = one_fold(X, raw.labels, train, test, random)
            rows += [{"repeat": repeat, "fold": fold} | row for row in found]
    return pd.DataFrame(rows)


def margin(scores: pd.Series, overlap: float = 1 / (FOLDS - 1)) -> float:
    """Half the 95% interval for the mean of the folds' scores, after Nadeau and Bengio (2003).

    Folds share training rows, so their mean has the variance s²(1/n + ``overlap``), where
    ``overlap`` is test rows ÷ training rows. With 0 this is Student's interval.

    >>> round(margin(pd.Series([1, 2, 3, 4, 5]), overlap=0), 3)
    1.963
    """
    count = scores.count()  # a fold with no answers has no accuracy
    return float(stats.t.ppf(0.975, count - 1) * scores.std() * np.sqrt(1 / count + overlap))


PREDICTION = Experiment(
    "prediction",
    datasets.names(paper=2),
    _cross_validate,
    keys=["repeat", "fold", "selection", "tolerance", "classifier", "alpha"],
    exact=["size", "tested", "answered", "correct"],
)
