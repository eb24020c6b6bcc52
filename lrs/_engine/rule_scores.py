"""The inner loops of the search for a rule list.

Row i has the weight ``weights[i]`` and the bins ``codes[i]``. Its class, and the rule that now
decides it, put it in ``cell[i]`` of a flattened table of rules × classes. A column has
``sizes[column]`` bins. Bin 0 holds the missing values, and in a column of categories the last holds
those too rare to be named.
"""

import math

import numpy as np

from lrs._engine.compile import kernel

BINS = 256
LARGEST_SET = 4


@kernel
def code_length(counts: np.ndarray, prior: np.ndarray) -> float:
    """-log P(the classes of a rule's rows), in nats, if its shares come from Dirichlet(prior)."""
    length = math.lgamma(prior.sum() + counts.sum()) - math.lgamma(prior.sum())
    for label, count in enumerate(counts):
        if count > 0:
            length += math.lgamma(prior[label]) - math.lgamma(prior[label] + count)
    return length


@kernel
def best_position(counts: np.ndarray, met: np.ndarray, prior: np.ndarray) -> tuple[float, int]:
    """The most nats that a new rule can save, and where in the list it saves them.

    ``met`` is the part of ``counts`` that meets it. It takes that part from every later rule.
    """
    taken = np.zeros(counts.shape[1])
    relief, best, position = 0.0, 0.0, len(counts) - 1
    for rule in range(len(counts) - 1, -1, -1):
        if met[rule].any():
            taken += met[rule]
            relief += code_length(counts[rule], prior)
            relief -= code_length(counts[rule] - met[rule], prior)
            saved = relief - code_length(taken, prior)
            if saved > best:
                best, position = saved, rule
    return best, position


@kernel
def best_test(
    rows: np.ndarray,
    cell: np.ndarray,
    weights: np.ndarray,
    gains: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    prices: np.ndarray,
    fees: np.ndarray,
) -> tuple[int, np.ndarray, int]:
    """The test that maximises ``sum(gains[cell] * weights) - price`` over its rows.

    It gives the column, which bins meet the test, and how many values it names: 0 if there is no
    test to make. One pass sums the gains by bin, and every test is scored from those sums.
    """
    sums, total = np.zeros((len(sizes), BINS)), 0.0
    for row in rows:
        gain = gains[cell[row]] * weights[row]
        if gain:
            total += gain
            for column in range(len(sizes)):
                sums[column, codes[row, column]] += gain

    best, chosen, bins, named = -np.inf, 0, np.zeros(BINS, np.bool_), 0
    for column, price in enumerate(prices):
        missing = sums[column, 0]
        score = missing - price - fees[column]
        if missing and score > best:
            best, chosen, bins, named = score, column, np.arange(BINS) == 0, 1
        for negated in (False, True):
            # ≤ and = take the first bins in some order. > and ≠ give them up, and keep the others.
            own = sums[column, 1 : sizes[column] - 1] * (-1 if negated else 1)
            order = np.arange(len(own)) if ordered[column] else np.argsort(-own)[:LARGEST_SET]
            scores = own.cumsum() - price if ordered[column] else (own[order] - price).cumsum()
            start = negated * (total - missing) - fees[column]
            if len(own) and start + scores.max() > best:
                best, chosen = start + scores.max(), column
                # Stop at the median, when each stop is as likely as exp(score / 0.8). Unlike the
                # very best cut, that does not hug the last training row on one side.
                chance = np.exp((scores - scores.max()) / 0.8).cumsum()
                taken = (chance < chance[-1] / 2).sum() + 1
                bins[:], bins[0], named = negated, False, 1 if ordered[column] else taken
                bins[order[:taken] + 1] = not negated
    return chosen, bins, named


@kernel
def roundest(values: np.ndarray) -> np.ndarray:
    """For each two neighbours of increasing values, the roundest c with low ≤ c < high."""
    cuts = values[:-1].copy()
    for at, low in enumerate(values[:-1]):
        high = values[at + 1]
        coarsest = -int(math.log10(max(abs(low), abs(high)))) - 2
        for digits in range(coarsest, coarsest + 17):
            middle = round(low / 2 + high / 2, digits)
            if low <= middle < high:
                cuts[at] = middle
                break
            if round(low, digits) == low:
                break
    return cuts
