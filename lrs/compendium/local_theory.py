"""Verdicts on the theory of Xu and Zhou (2023), from every small case and from Figure 1's costs."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd

from lrs.compendium.claims import Claim, Finding, verdict
from lrs.compendium.local_experiments import PAIRS
from lrs.papers import clrs, example_1, fadllrs
from lrs.papers.xu_zhou import definitions as plainly
from lrs.thresholds import exact

PAPER = "Xu and Zhou (2023)"
MOST_ROWS = 5
INNER, EQUAL, OUTER = "0 < β < α < 1", "0 < β = α < 1", "β = 0 or α = 1"


@cache
def survey() -> pd.DataFrame:
    """How Definitions 4, 7 and 8 fare on every small universe, at every share as a threshold."""
    shares = sorted({Fraction(k, n) for n in range(1, MOST_ROWS + 1) for k in range(n + 1)})
    rows = []
    for (U, X), (beta, alpha) in product(
        plainly.small_universes(MOST_ROWS), combinations_with_replacement(shares, 2)
    ):
        kind = OUTER if beta == 0 or alpha == 1 else EQUAL if alpha == beta else INNER
        four = plainly.definition_4(U, X, alpha, beta)
        overlap = bool(four.positive & four.negative)
        try:
            same = plainly.definition_7(U, X, alpha, beta) == four
            same &= plainly.definition_8(U, X, alpha, beta) == four
            outcome = same, not same, False
        except ZeroDivisionError:
            outcome = False, False, True
        rows.append((kind, 1, *outcome, overlap, overlap and beta < alpha))
    names = ["thresholds", "cases", "agree", "differ", "undefined", "overlap", "overlap, β < α"]
    return pd.DataFrame(rows, columns=names).groupby("thresholds").sum().loc[[INNER, EQUAL, OUTER]]


def misplaced_ties(most_inside: int = 100) -> pd.DataFrame:
    """Granules whose share is one of Figure 3's alphas, and whether floats find them positive."""
    rows = [
        (alpha, inside, int(outside), outside <= inside * (1 - alpha) / alpha)
        for (alpha, _), inside in product(PAIRS, range(1, most_inside + 1))
        if (outside := inside / exact(alpha, "alpha") - inside).denominator == 1
    ]
    return pd.DataFrame(rows, columns=["alpha", "inside", "outside", "positive in floats"])


def exponents(scaling: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The k of cost ∝ rows^k, fitted to the medians, by method and by the concept's percentage."""
    medians = scaling.groupby(["method", "percent", "rows"])[measure].median()
    curves = medians[medians > 0].astype(float).groupby(["method", "percent"])
    slopes = {
        key: np.polyfit(np.log(curve.index.get_level_values("rows")), np.log(curve), 1)[0]
        for key, curve in curves
        if len(curve) > 1
    }
    return pd.Series(slopes).unstack() if slopes else pd.DataFrame()


def _probabilities() -> Iterator[Finding]:
    share = plainly.double_local_probability
    same = [
        plainly.probability(U, X, x) == share(*map(len, plainly.halves(U, X, x)))
        for U, X in plainly.small_universes(MOST_ROWS)
        for x in U
    ]
    yield (
        "Property 1: the double-local probability is the conditional probability",
        f"Equal on {sum(same)} of {len(same)} rows of all universes of up to {MOST_ROWS} rows",
        verdict(all(same)),
    )
    steps = [
        (fixed, change)
        for fixed, other in product(range(31), range(1, 31))
        for change in (
            share(fixed, other) - share(fixed, other + 1),
            share(other + 1, fixed) - share(other, fixed),
        )
    ]
    failing = [(fixed, change) for fixed, change in steps if change <= 0]
    yield (
        "Theorems 1 and 2: it falls with the count outside $X$ and rises with the count inside",
        f"Strictly so in {len(steps) - len(failing):,} of {len(steps):,} steps from counts up to "
        f"30, and level in {sum(change == 0 for _, change in failing)}",
        verdict(
            not failing,
            set(failing) == {(0, 0)},
            "the fixed count is above 0; at 0 it is level, which the algorithms allow",
        ),
    )


def _definitions() -> Iterator[Finding]:
    found, ties = survey(), misplaced_ties()["positive in floats"]
    inner, equal, outer, total = *(found.loc[kind] for kind in found.index), found.sum()
    yield (
        "Definitions 7 and 8 give the regions of Definition 4",
        f"Equal in {inner.agree:,} of {inner.cases:,} small cases with {INNER}; "
        f"different in {equal.differ:,} of {equal.cases:,} with α = β",
        verdict(total.agree == total.cases, inner.agree == inner.cases, INNER),
    )
    yield (
        "The three regions are disjoint",
        f"A row is both positive and negative in {total.overlap:,} of {total.cases:,} small cases, "
        f"{total['overlap, β < α']} of them with β < α. Algorithms 1 and 2 then place it "
        "differently. Figure 3 starts at α = β",
        verdict(total.overlap == 0, total["overlap, β < α"] == 0, "β < α"),
    )
    yield (
        "The stop bounds apply to all 0 ≤ β ≤ α ≤ 1",
        f"They divide by zero in {outer.undefined:,} of {outer.cases:,} cases with {OUTER}. In "
        f"floats they misplace {(~ties).sum()} of {len(ties)} granules whose share is exactly α",
        verdict(
            total.undefined == 0 and ties.all(),
            total.undefined == outer.undefined,
            "β > 0, α < 1 and the arithmetic is exact",
        ),
    )


def _costs(scaling: pd.DataFrame) -> Iterator[Finding]:
    fast, slow = fadllrs(example_1(), 1), clrs(example_1(), 1)
    boundary = list(fast.index[fast.boundary])
    printed = (fast.comparisons, slow.comparisons, boundary) == (30, 36, ["x2", "x3", "x7"])
    yield (
        "Example 1: FADLLRS makes 30 comparisons where CLRS makes 36",
        f"{fast.comparisons} against {slow.comparisons}, with the boundary {', '.join(boundary)}",
        verdict(printed and not fast.positive.any()),
    )
    claim = "Figure 1: FADLLRS has a lower order of complexity than CLRS"
    k = exponents(scaling, "comparisons")
    if k.empty:
        yield claim, "None", "not tested: this run lacks MAGIC"
        return
    yield (
        claim,
        r"The stated bound is at least $\lvert X\rvert\lvert U\rvert/2$. On MAGIC comparisons grow "
        f"as rows to the power {k.loc['FADLLRS'].mean():.2f}, and CLRS's as "
        f"{k.loc['CLRS'].mean():.2f}: the gain is a factor, not an order",
        verdict((k.loc["FADLLRS"] < k.loc["CLRS"] - 0.25).all()),
    )


def theory_claims(scaling: pd.DataFrame) -> list[Claim]:
    """The verdicts of the chapter on the theory."""
    findings = [*_probabilities(), *_definitions(), *_costs(scaling)]
    return [Claim(PAPER, *finding, "02_double_local_theory") for finding in findings]
