"""Granules made by orders and by distances, in place of equality.

A relation turns each attribute into coordinates, in which a granule is a cone or a unit ball.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd

from lrs._engine.balls import count_balls
from lrs._engine.cones import count_cones
from lrs.support.messages import known
from lrs.table.decision_table import DecisionTable
from lrs.table.encoding import floats, holds_numbers
from lrs.thresholds import ACCEPT, REJECT, verdicts


@dataclass(frozen=True)
class Dominance:
    """A row's granule is the rows that are at least as good on every criterion.

    Numbers, truth values and ordered categories are criteria, and more is better unless the column
    is in ``cost``. Other columns must be equal. A missing value matches anything. With
    ``downward``, the granule is the rows that are at most as good.
    """

    cost: Iterable[Hashable] = ()
    downward: bool = False

    def __post_init__(self) -> None:
        cost = [self.cost] if isinstance(self.cost, str) else self.cost
        object.__setattr__(self, "cost", tuple(cost))


@dataclass(frozen=True)
class Neighbourhood:
    """A row's granule is the rows within ``radius`` of it, the edge included.

    Each numeric column is scaled to 0–1 by its range, and other columns must be equal. A missing
    value matches anything. ``metric`` is ``"euclidean"`` or ``"chebyshev"``.
    """

    radius: float
    metric: str = "euclidean"

    def __post_init__(self) -> None:
        if not self.radius >= 0:
            raise ValueError(f"the radius must be 0 or more, not {self.radius}")
        known(self.metric, ("euclidean", "chebyshev"), "metric")


Relation = Dominance | Neighbourhood


class Space:
    """A table's rows as points. ``axes`` holds the coordinates of each attribute in ``names``."""

    def __init__(self, table: DecisionTable, relation: Relation, names: Sequence[Hashable]) -> None:
        frame, self.relation = table.to_frame(), relation
        self.weights = np.ones(len(table), np.int64) if table.weights is None else table.weights
        if isinstance(relation, Dominance):
            for name in relation.cost:
                if not ordered(frame[known(name, table.attributes, "attribute")]):
                    raise ValueError(f"{name!r} cannot be a cost, since its values have no order")
            self.axes = [_ranked(frame[name], name in relation.cost) for name in names]
        elif isinstance(relation, Neighbourhood):
            self.axes = [[_scaled(frame[name], relation.radius, self.weights)] for name in names]
        else:
            raise TypeError(
                f"expected lrs.Dominance(...) or lrs.Neighbourhood(...), not {relation!r}"
            )

    def count(
        self,
        attributes: Iterable[int],
        rows: np.ndarray,
        others: np.ndarray,
        enough: np.ndarray | float = np.inf,
        downward: bool = False,
    ) -> np.ndarray:
        """The weight of the ``others`` in each row's granule. A count may stop at ``enough``."""
        axes, weights = [axis for a in attributes for axis in self.axes[a]], self.weights[others]
        if not (axes and len(rows) and len(others)):
            return np.full(len(rows), weights.sum())
        enough = np.full(len(rows), enough, float)
        if isinstance(self.relation, Neighbourhood):
            queries, points = (np.array([axis[part] for axis in axes]) for part in (rows, others))
            return count_balls(
                queries, points, weights, enough, self.relation.metric == "euclidean"
            )
        queries = np.array([-best[rows] if downward else worst[rows] for worst, best in axes])
        points = np.array([-worst[others] if downward else best[others] for worst, best in axes])
        return count_cones(queries, points, weights, enough)

    def approximations(
        self, concept: np.ndarray, alpha: Fraction, beta: Fraction
    ) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper approximation, as masks, by Xu and Zhou's double-local method.

        Only the concept's rows need their granules. Each is counted in full on the smaller side of
        the concept, and on the larger side only until its verdict is certain.
        """
        count = partial(self.count, range(len(self.axes)))
        downward = isinstance(self.relation, Dominance) and self.relation.downward
        members, others = np.flatnonzero(concept), np.flatnonzero(~concept)
        own = self.weights[members]

        def counts(first: np.ndarray, second: np.ndarray, share: Fraction) -> tuple:
            """The second count stops once the first is less than ``share`` of their sum.

            It goes on beyond any rounding, and until it shows whether the row is alone.
            """
            full = count(members, first, downward=downward)
            enough = full * float(1 / (share or 1) - 1) * (1 + 1e-9) + own + 1
            return full, count(members, second, enough, downward)

        if len(members) <= len(others):
            inside, outside = counts(members, others, beta or alpha)
        else:
            outside, inside = counts(others, members, 1 - alpha or 1 - beta)
        verdict = verdicts(inside, inside + outside, alpha, beta)
        lower, upper = concept.copy(), concept.copy()
        lower[members], upper[members] = verdict == ACCEPT, verdict != REJECT

        alone = (inside + outside == own) & self.weights.all()  # rows of no weight go uncounted
        # Each row that is left looks the other way for one kept row whose granule holds it.
        left, kept = np.flatnonzero(~upper), members[upper[members] & ~alone]
        upper[left] = count(left, kept, 1, not downward) > 0
        return lower, upper


def ordered(column: pd.Series) -> bool:
    """Whether a column holds numbers, truth values or ordered categories."""
    if column.dtype == "category":
        return column.cat.ordered
    return holds_numbers(column) or pd.api.types.infer_dtype(column) in ("boolean", "empty")


def _ranked(column: pd.Series, cost: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """A criterion's ranks, twice: with every gap at its worst, and at its best.

    To be equal is to be at least as high and at least as low, so other columns make two criteria.
    """
    codes, levels = pd.factorize(column, sort=ordered(column))
    signs = [-1] if cost else [1] if ordered(column) else [1, -1]
    return [
        tuple(
            np.where(codes < 0, gap, sign * codes).astype(np.int32)
            for gap in (-len(levels), len(levels))
        )
        for sign in signs
    ]


def _scaled(column: pd.Series, radius: float, weights: np.ndarray) -> np.ndarray:
    """Numbers in units of the radius. Values that must be equal lie two radii apart."""
    if not (holds_numbers(column) and radius):
        codes, _ = pd.factorize(column)
        return np.where(codes < 0, np.nan, 2 * codes)
    values = floats(column)
    if np.isinf(values).any():
        raise ValueError(f"column {column.name!r} holds an infinite value, so it cannot be scaled")
    counted = pd.Series(values[weights > 0])
    return (values - counted.min()) / (counted.max() - counted.min() or np.inf) / radius
