"""Cross-validation: each row is decided by rules that were learnt without it."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from lrs.induction.learning import learn
from lrs.induction.rule_list import RuleList
from lrs.report.screening import giveaways

FOLDS, FEWEST_ROWS = 5, 10
# A large table is sampled: within these limits, so that the rarest class has so many rows.
SAMPLE, RAREST = (20_000, 200_000), 500


def folds(frame: pd.DataFrame, labels: np.ndarray) -> pd.DataFrame:
    """The rows to test, by position and shuffled, each with its `case` and its `fold`.

    Copies of a row are one case, so that none is tested on its twin. Equal rows are no copies
    where the columns allow so few combinations that they recur by chance.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))
    rows = rows[: np.clip(RAREST * len(rows) // np.bincount(labels[rows]).min(), *SAMPLE)]
    frame = frame.iloc[rows]
    case, distinct = pd.factorize(pd.util.hash_pandas_object(frame, index=False))
    shares = (frame[name].value_counts(normalize=True, dropna=False) for name in frame)
    chance = np.prod([share @ share for share in shares])  # that two rows agree
    if len(distinct) * chance > 0.25 or len(rows) > 20 * len(distinct):
        case = np.arange(len(rows))
    # The cases are dealt out class by class, so each fold has a like share of each class.
    leaders = rows[~pd.Index(case).duplicated()]
    turn = labels[leaders].argsort(kind="stable").argsort()
    return pd.DataFrame({"case": case, "fold": turn[case] % FOLDS}, rows)


class Holdout:
    """How the rules fare on rows that chose nothing about them.

    ``model`` lends only its classes, concept and thresholds. With too few ``cases``, no more is
    worked out.
    """

    def __init__(
        self, frame: pd.DataFrame, labels: np.ndarray, model: RuleList, costs: list
    ) -> None:
        dealt = folds(frame, labels)
        self.tested, self.cases = len(dealt), dealt.case.nunique()
        if self.cases < FEWEST_ROWS:
            return
        frame, labels = frame.iloc[dealt.index], labels[dealt.index]
        self.agreement: Counter = Counter()  # in how many folds the rules use each column
        parts = []
        for fold in range(FOLDS):
            held = dealt.fold == fold
            learnt = learn(frame, np.where(held, -1, labels), model.classes)
            learnt.alpha, learnt.beta = model.alpha, model.beta
            self.agreement.update(attribute.name for attribute in learnt.attributes)
            parts.append(_judged(learnt, model.concept, frame[held], labels[held]))
        if model.concept is not None:
            labels = labels == model.classes.index(model.concept)
        self.giveaways = giveaways(frame, labels)

        rows = pd.concat(parts)
        self.mean = mean = rows.mean()
        self.telling = mean.gain > 2 * rows.gain.std() / self.cases**0.5
        self.sums = rows.groupby(level=0).sum().reindex(["accept", "reject", "defer"], fill_value=0)
        if costs:  # for a row: by the rules, and by each decision if it were taken for all
            self.cost = self.sums.charged @ costs / self.tested
            self.flat_costs = np.multiply(costs, [1 - mean.base, mean.base, 1])


def _judged(model: RuleList, concept: Any, frame: pd.DataFrame, labels: np.ndarray) -> pd.DataFrame:
    """How each row fares, under the name of its decision."""
    first, sizes = model.match(frame), model.counts.sum(axis=0) + 1
    decision = model.decisions(concept)[first]
    inside = predicted = model.estimates.argmax(axis=1)[first] == labels
    base = guessed = sizes.argmax() == labels
    if concept is not None:
        inside = base = labels == model.classes.index(concept)
    deferred = decision == "defer"
    right = np.where(deferred, predicted, inside == (decision == "accept"))
    figures = {
        "rows": 1,
        "right": right,  # a deferral counts by its prediction
        "charged": deferred | ~right,
        "predicted": predicted,  # whether the most likely class is right
        "guessed": guessed,  # whether the most frequent class is
        "inside": inside,  # whether to accept would be right
        "base": base,  # whether it would be with no rules
        # A rule for a rare class may change no prediction, but it shows in the log-likelihood.
        "gain": np.log(model.estimates[first, labels] * sizes.sum() / sizes[labels]),
    }
    return pd.DataFrame(figures, decision)
