"""The inner loops of the search for a rule list.

Row i has the class ``labels[i]``, the weight ``weights[i]`` and the bins ``codes[i]``, and the
rule that now decides it is ``first[i]``. Bin 0 holds the missing values. In a column of categories
the last bin holds those too rare to be named.
"""

import math

import numpy as np

from lrs._engine.compile import kernel

BINS = 256
LARGEST_SET = 4


@kernel
def class_counts(
    rows: np.ndarray, first: np.ndarray, labels: np.ndarray, weights: np.ndarray, shape: tuple
) -> np.ndarray:
    """Rules × classes: the weight of these rows."""
    counts = np.zeros(shape)
    for row in rows:
        counts[first[row], labels[row]] += weights[row]
    return counts


@kernel
def code_length(counts: np.ndarray, prior: float) -> float:
    """-log P(a rule's classes), in nats, when its shares are drawn from Dirichlet(prior)."""
    length, size = 0.0, 0.0
    for count in counts:
        if count > 0:
            length += math.lgamma(prior) - math.lgamma(count + prior)
            size += count
    return length + math.lgamma(size + prior * len(counts)) - math.lgamma(prior * len(counts))


@kernel
def best_position(counts: np.ndarray, met: np.ndarray, prior: float) -> tuple[float, int]:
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
def best_condition(
    rows: np.ndarray,
    first: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    gains: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    prices: np.ndarray,
) -> tuple[int, np.ndarray, float]:
    """The condition with the most gain among the rows that meet it, less its price.

    A row gains ``gains[first, label] * weight``. The result is the column, which of its bins meet
    the condition, and the price. The column is -1 if no condition beats keeping every row.
    """
    sums = np.zeros((len(sizes), BINS))
    best = 0.0
    for row in rows:
        gain = gains[first[row], labels[row]] * weights[row]
        if gain:
            best += gain
            for column in range(len(sizes)):
                sums[column, codes[row, column]] += gain

    total, chosen, paid = best, -1, 0.0
    meets = np.zeros(BINS, np.bool_)
    best -= prices.max()
    for column, price in enumerate(prices):
        own = sums[column]
        if own[0] and own[0] - price > best:
            best, chosen, paid = own[0] - price, column, price
            meets[:] = False
            meets[0] = True
        for negated in (False, True):
            # A negated condition starts from all known values, and gives some up.
            gain, sign = (total - own[0], -1) if negated else (0.0, 1)
            if ordered[column]:
                most, low, high = _best_cut(own[: sizes[column]], sign)
                if gain + most - price > best:
                    best, chosen, paid = gain + most - price, column, price
                    meets[:] = negated
                    meets[0], meets[1 : (low + high) // 2 + 1] = False, not negated
                continue
            left = sign * own[: min(sizes[column], BINS - 1)]
            left[0] = 0
            for size in range(1, LARGEST_SET + 1):
                level = left.argmax()
                if left[level] <= 0:
                    break
                gain += left[level] - price
                left[level] = -np.inf
                if gain > best:
                    best, chosen, paid = gain, column, size * price
                    meets[:] = negated
                    meets[: len(left)] = (left == -np.inf) != negated
                    meets[0] = False
    return chosen, meets, paid


@kernel
def _best_cut(sums: np.ndarray, sign: int) -> tuple[float, int, int]:
    """The largest of ``sign * cumsum(sums[1:-1])``, and the first and last bin that reach it."""
    most, low, high, running = -np.inf, 0, 0, 0.0
    for at in range(1, len(sums) - 1):
        running += sign * sums[at]
        if running > most:
            most, low = running, at
        if running == most:
            high = at
    return most, low, high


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
