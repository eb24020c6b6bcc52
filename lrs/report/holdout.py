"""Cross-validation: the cuts, the reduct and the rules are learnt without the rows they judge."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lrs.induction.exact_rules import induce
from lrs.induction.matching import Matcher
from lrs.reduction.reducts import reduct
from lrs.report.source import Request
from lrs.table.decision_table import DecisionTable
from lrs.table.encoding import arrays
from lrs.thresholds import ACCEPT, DEFER, verdicts

FOLDS, FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 5, 10, 50_000, 2_000_000


@dataclass(frozen=True, eq=False)
class Holdout:
    """How each tested row fared while it was held out."""

    fold: np.ndarray
    copies: int  # repeats of a row that went into its fold with it
    guessed: np.ndarray  # whether the most frequent class was right
    outcomes: dict[float, pd.DataFrame]  # by tolerance: right, answered, answered_right

    def accuracy(self, tolerance: float) -> float:
        return float(self.outcomes[tolerance]["right"].mean())

    def beats(self, right: np.ndarray, rival: np.ndarray) -> bool:
        """Whether one is right more often than the other, by over two standard errors."""
        gain = np.asarray(right, float) - np.asarray(rival, float)
        return bool(gain.mean() > 2 * gain.std(ddof=1) / np.sqrt(len(gain) - self.copies))


def cross_validate(
    table: DecisionTable, request: Request, concept: int | None, tolerances: Sequence[float]
) -> Holdout | None:
    """Test each tolerance, or return None for too few rows. `concept` is a place in the classes."""
    rng, rows = np.random.default_rng(0), np.flatnonzero(table.labels >= 0)
    most = np.clip(MOST_CELLS // len(table.attributes), 1_000, MOST_ROWS)
    if len(rows) > most:
        rows = np.sort(rng.choice(rows, most, replace=False))
    labels, frame = table.labels[rows], table.raw.iloc[rows].reset_index(drop=True)
    frame[table.decision] = labels
    case = cases(frame[list(table.attributes)])
    leaders = np.unique(case, return_index=True)[1]
    if len(leaders) < FEWEST_ROWS:
        return None
    # Deal the cases out class by class, shuffled, so that the file's order plays no part.
    fold = np.lexsort((rng.random(len(leaders)), labels[leaders])).argsort()[case] % FOLDS
    guessed = np.zeros(len(rows), bool)
    parts: dict[float, list[pd.DataFrame]] = {tolerance: [] for tolerance in tolerances}
    for held in (fold == k for k in range(FOLDS)):
        guessed[held] = labels[held] == np.bincount(labels[~held]).argmax()
        learnt, test, scored = DecisionTable(frame[~held]), frame[held], {}
        if table.cuts:
            learnt = learnt.discretize(request.method, request.bins, table.cuts)
        for tolerance in tolerances:
            chosen = reduct(learnt, request.preserve, tolerance=tolerance).attributes
            if chosen not in scored:
                scored[chosen] = _score(learnt, chosen, test, request, concept)
            parts[tolerance].append(scored[chosen])
    outcomes = {tolerance: pd.concat(found).sort_index() for tolerance, found in parts.items()}
    return Holdout(fold, len(rows) - len(leaders), guessed, outcomes)


def cases(frame: pd.DataFrame) -> np.ndarray:
    """Number the rows from 0, and give copies one number, so that none is tested on its twin.

    Equal rows are no copies where the columns allow so few combinations that they recur by chance.
    """
    columns = [pd.factorize(column, use_na_sentinel=False)[0] for _, column in frame.items()]
    codes = np.ascontiguousarray(np.transpose(columns), np.int32)
    distinct, case = np.unique(codes.view(f"V{4 * len(columns)}").ravel(), return_inverse=True)
    chance = np.prod([np.sum((np.bincount(column) / len(frame)) ** 2) for column in columns])
    copied = len(distinct) * chance < 0.25 and len(frame) <= 20 * len(distinct)
    return case if copied else np.arange(len(frame))


def only(
    table: DecisionTable, attributes: Sequence[Hashable], rows: pd.DataFrame | None = None
) -> DecisionTable:
    """The table with just these attributes, or other rows cut as it is."""
    frame = (table.raw if rows is None else rows)[[*attributes, table.decision]]
    return DecisionTable(frame, cuts={a: table.cuts[a] for a in attributes if a in table.cuts})


def _score(
    learnt: DecisionTable,
    attributes: Sequence[Hashable],
    test: pd.DataFrame,
    request: Request,
    concept: int | None,
) -> pd.DataFrame:
    """Judge rows as ThreeWayClassifier does, without the wait for scikit-learn to load."""
    classes, usual = np.array(learnt.classes), np.bincount(learnt.labels).argmax()
    matcher = Matcher(induce(only(learnt, attributes)), len(classes))
    blocks = [
        (counts.argmax(1), counts.max(1), counts[:, classes == concept].sum(1), counts.sum(1))
        for counts in matcher.evidence(arrays(only(learnt, attributes, test).to_frame()))
    ]
    best, most, inside, size = map(np.concatenate, zip(*blocks, strict=True))
    truth = test[learnt.decision]
    right = truth == classes[np.where(size > 0, best, usual)]
    verdict = verdicts(most if concept is None else inside, size, *request.thresholds())
    if concept is None:
        answered, sound = verdict == ACCEPT, right
    else:
        answered, sound = (verdict != DEFER) & (size > 0), (verdict == ACCEPT) == (truth == concept)
    return pd.DataFrame({"right": right, "answered": answered, "answered_right": answered & sound})
