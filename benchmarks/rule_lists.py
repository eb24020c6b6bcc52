"""The rule list beside JRip and trees, by five stratified folds. Nothing here is timed.

A row of the record is one learner on one table. Shares are percentages of held-out rows. At each
α, with β = 1 - α, there are three kinds of decision, each with how many rows it takes and how
many of those are right: accepting the predicted class, and accepting and rejecting the rarest.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from benchmarks import learners, tables
from lrs.estimators import ThreeWayClassifier

ALPHAS = (0.7, 0.9)


def conditions(model):
    """A set counts once for each of its values, as JRip would have to write it."""
    return sum(max(len(each.keys), 1) for rule in model.rule_list_.premises for each in rule)


def scores(y, folds, answers):
    """What a learner's shares and sizes, one pair a fold, come to."""
    truth = np.concatenate([y[test] for _, test in folds])
    shares = np.concatenate([shares for shares, _ in answers])
    rare, right = np.bincount(y).argmin(), shares.argmax(axis=1) == truth
    areas = [
        roc_auc_score(y[test] == rare, shares[:, rare])
        for (_, test), (shares, _) in zip(folds, answers, strict=True)
    ]
    found = {
        "right": 100 * right.mean(),
        "conditions": np.mean([size for _, size in answers]),
        "AUC": 100 * np.mean(areas),
    }
    for alpha in ALPHAS:
        kinds = {
            "accept": right[shares.max(axis=1) >= alpha],
            "accept rarest": truth[shares[:, rare] >= alpha] == rare,
            "reject rarest": truth[shares[:, rare] <= round(1 - alpha, 9)] != rare,
        }
        for kind, outcomes in kinds.items():
            found[f"{kind} {alpha}: rows"] = 100 * len(outcomes) / len(y)
            found[f"{kind} {alpha}: right"] = 100 * outcomes.mean() if len(outcomes) else np.nan
    return found


def noise(X, y, folds):
    """The share of fits that use an added random column, or find a rule in shuffled classes."""
    random, trials = np.random.default_rng(0), []
    for train, _ in folds:
        added = {
            "random numbers": random.normal(size=len(train)),
            "random categories": pd.Categorical(random.integers(30, size=len(train))),
        }
        model = ThreeWayClassifier().fit(X.iloc[train].assign(**added), y[train])
        used = [attribute.name for attribute in model.rule_list_.attributes]
        shuffled = ThreeWayClassifier().fit(X.iloc[train], random.permutation(y[train]))
        trials.append({n: n in used for n in added} | {"shuffled": conditions(shuffled) > 0})
    return dict(100 * pd.DataFrame(trials).mean())


def on_table(X, y):
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    ours = []
    for train, test in folds:
        model = ThreeWayClassifier().fit(X.iloc[train], y[train])
        ours.append((model.predict_proba(X.iloc[test]), conditions(model)))
    yield {"learner": "rule list"} | scores(y, folds, ours) | noise(X, y, folds)

    right, sizes = zip(*(learners.jrip(X, y, *fold) for fold in folds), strict=True)
    yield {"learner": "JRip", "right": 100 * sum(right) / len(y), "conditions": np.mean(sizes)}

    trees = [learners.trees(X, y, *fold) for fold in folds]
    for learner in trees[0]:
        yield {"learner": learner} | scores(y, folds, [fold[learner] for fold in trees])


def measure():
    tables.install()
    warnings.filterwarnings("ignore", "The least populated class")
    for name, group in tables.groups().items():
        X, y = tables.load(name)
        facts = {"table": name, "group": group, "rows": len(y), "classes": y.max() + 1}
        facts["rarest"] = 100 * np.bincount(y).min() / len(y)
        for row in on_table(X, y):
            yield facts | row
