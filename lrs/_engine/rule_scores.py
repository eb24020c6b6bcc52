"""The inner loops of the search for a rule list.

Row i has the class ``labels[i]``, the weight ``weights[i]`` and the bins ``codes[i]``, and the
rule that now decides it is ``first[i]``. A column has ``sizes[column]`` bins. Bin 0 holds the
missing values, and in a column of categories the last holds those too rare to be named.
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
    first: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    gains: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    prices: np.ndarray,
    fees: np.ndarray,
) -> tuple[int, np.ndarray, int]:
    """The test that maximises ``sum(gains[first, labels] * weights) - price`` over its rows.

    It gives the column, which bins meet the test, and how many values it names: 0 if there is no
    test to make. One pass sums the gains by bin, and every test is scored from those sums.
    """
    sums = np.zeros((len(sizes), BINS))
    total = 0.0
    for row in rows:
        gain = gains[first[row], labels[row]] * weights[row]
        if gain:
            total += gain
            for column in range(len(sizes)):
                sums[column, codes[row, column]] += gain

    # The sign is 1 for ≤ and =, 0 for missing, and -1 for > and ≠, which keep the other values.
    best, chosen, sign, named = -np.inf, 0, 0, 0
    for column, price in enumerate(prices):
        own = sums[column, : sizes[column]]
        if own[0] and own[0] - price - fees[column] > best:
            best, chosen, sign, named = own[0] - price - fees[column], column, 0, 1
        for side in (1, -1):
            if ordered[column]:
                gain, count = _best_cut(own, side) - price, 1
            else:
                gain, count = _best_set(own, side, price, np.zeros(BINS, np.bool_))
            gain += (total - own[0] if side < 0 else 0) - fees[column]
            if gain > best:
                best, chosen, sign, named = gain, column, side, count

    own, bins = sums[chosen, : sizes[chosen]], np.zeros(BINS, np.bool_)
    if sign and ordered[chosen]:
        bins[: _middle_cut(own, sign) + 1] = True
    elif sign:
        _best_set(own, sign, prices[chosen], bins)
    bins ^= sign < 0
    bins[0] = sign == 0
    return chosen, bins, named


@kernel
def _best_cut(sums: np.ndarray, sign: int) -> float:
    """``max(sign * cumsum(sums[1:-1]))``: the gain of the bins below the best cut."""
    most, below = -np.inf, 0.0
    for value in sums[1:-1]:
        below += sign * value
        if below > most:
            most = below
    return most


@kernel
def _middle_cut(sums: np.ndarray, sign: int) -> int:
    """The last bin below the median cut, when each cut is as likely as exp(its gain / 0.8).

    Unlike the very best cut, it does not hug the last training row on either side.
    """
    chance = np.exp((sign * sums[1:-1].cumsum() - _best_cut(sums, sign)) / 0.8).cumsum()
    return (chance < chance[-1] / 2).sum() + 1


@kernel
def _best_set(sums: np.ndarray, sign: int, price: float, bins: np.ndarray) -> tuple[float, int]:
    """Mark the few bins with the largest ``sign * sums``. Gives their net gain and their number."""
    gain, count = 0.0, 0
    while count < LARGEST_SET:
        most, level = 0.0, 0
        for at in range(1, len(sums) - 1):
            if sign * sums[at] > most and not bins[at]:
                most, level = sign * sums[at], at
        if not level or (count and most <= price):
            break
        gain, count, bins[level] = gain + most - price, count + 1, True
    return gain if count else -np.inf, count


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
