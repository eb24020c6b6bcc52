"""The thresholds α and β as exact fractions, and the one rule that applies them."""

import math
from bisect import bisect_left
from fractions import Fraction
from functools import lru_cache
from numbers import Real

import numpy as np

from lrs._engine.threads import in_slices
from lrs._engine.verdicts import judge

Threshold = float | Fraction
_SLACK = Fraction(1, 10**14)


def exact(value: Threshold, name: str) -> Fraction:
    """The fraction with the smallest denominator within 10⁻¹⁴ of a number.

    >>> exact(1 - 0.8, "beta"), exact(2 / 3, "alpha")
    (Fraction(1, 5), Fraction(2, 3))
    """
    if isinstance(value, Fraction) and value.denominator < 2**63:
        return value
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value}")
    # A float32 0.8 is off by 10⁻⁸, but prints as what was meant.
    return _nearby(float(str(value)) if isinstance(value, np.floating) else float(value))


@lru_cache(maxsize=256)
def _nearby(value: float) -> Fraction:
    best = Fraction(value).limit_denominator  # the closest with a denominator up to its argument
    least = bisect_left(
        range(10**14), True, 1, key=lambda most: abs(best(most) - Fraction(value)) <= _SLACK
    )
    return best(least)


def thresholds(alpha: Threshold, beta: Threshold) -> tuple[Fraction, Fraction]:
    """α and β as fractions, checked to satisfy 0 ≤ β ≤ α ≤ 1."""
    high, low = exact(alpha, "alpha"), exact(beta, "beta")
    if not 0 <= low <= high <= 1:
        raise ValueError(f"thresholds need 0 <= beta <= alpha <= 1, not {alpha=}, {beta=}")
    return high, low


def from_costs(wrong_accept: float, wrong_reject: float, defer: float) -> tuple[Fraction, Fraction]:
    """The α and β of least expected cost. They are equal where deferring never pays.

    >>> from_costs(wrong_accept=10, wrong_reject=4, defer=1)
    (Fraction(9, 10), Fraction(1, 4))
    >>> from_costs(wrong_accept=3, wrong_reject=1, defer=2)
    (Fraction(3, 4), Fraction(3, 4))
    """
    if not (0 < wrong_accept < math.inf and 0 < wrong_reject < math.inf and 0 <= defer < math.inf):
        raise ValueError(
            "a wrong accept and a wrong reject must cost more than 0 and a deferral at least 0, "
            f"not {wrong_accept}, {wrong_reject} and {defer}"
        )
    alpha, beta = exact(1 - defer / wrong_accept, "alpha"), exact(defer / wrong_reject, "beta")
    if beta > alpha:
        alpha = beta = exact(wrong_accept / (wrong_accept + wrong_reject), "alpha")
    return alpha, beta


def verdicts(inside: np.ndarray, size: np.ndarray, alpha: Fraction, beta: Fraction) -> np.ndarray:
    """The verdict of each granule.

    >>> verdicts(np.array([4, 2, 1]), np.array([5, 5, 5]), *thresholds(0.8, 0.2)).tolist()
    [2, 1, 0]
    """
    found = np.empty(len(size), np.uint8)
    ratios = alpha.as_integer_ratio(), beta.as_integer_ratio()
    if int(size.max(initial=0)) * max(alpha.denominator, beta.denominator) >= 2**63:
        # The products might overflow 64 bits, so the same loop runs on Python's integers.
        judge.__wrapped__(inside.tolist(), size.tolist(), *ratios, found)
    else:
        in_slices(lambda at: judge(inside[at], size[at], *ratios, found[at]), len(size), len(size))
    return found
