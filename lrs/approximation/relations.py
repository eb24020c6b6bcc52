"""Granules made by orders and by distances, in place of equality.

A relation turns each attribute into coordinates, in which a granule is a cone or a unit ball.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
from more_itertools import always_iterable

from lrs._engine.balls import count_balls
from lrs._engine.cones import count_cones
from lrs.support.messages import known
from lrs.table.decision_table import DecisionTable
from lrs.table.encoding import floats, holds_numbers
from lrs.thresholds import verdicts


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
        object.__setattr__(self, "cost", tuple(always_iterable(self.cost)))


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
    """A table's rows as points, with one or two ``axes`` for each attribute in ``names``.

    An axis is 2 × rows: where a row stands when it is asked about, and where when it is counted.
    The two differ only for a gap under dominance, which is first the worst and then the best.
    """

    def __init__(self, table: DecisionTable, relation: Relation, names: Sequence[Hashable]) -> None:
        frame = table.to_frame()
        self.weights = table.counts
        match relation:
            case Dominance(cost, downward):
                for name in cost:
                    if not ordered(frame[known(name, table.attributes, "attribute")]):
                        raise ValueError(f"{name!r} cannot be a cost: its values have no order")
                self.axes = [_ranked(frame[name], name in cost) for name in names]
                self.counter: Callable = count_cones
                self.downward = downward
            case Neighbourhood(radius, metric):
                self.axes = [[_scaled(frame[name], radius, self.weights)] for name in names]
                self.counter, self.downward = partial(count_balls, metric == "euclidean"), False
            case _:
                raise TypeError(
                    f"expected lrs.Dominance(...) or lrs.Neighbourhood(...), not {relation!r}"
                )

    def count(
        self,
        attributes: Iterable[int],
        rows: np.ndarray,
        others: np.ndarray,
        enough: np.ndarray | float,
        downward: bool,
    ) -> np.ndarray:
        """The weight of the ``others`` in each row's granule. A count may stop at ``enough``."""
        axes = [-axis[::-1] if downward else axis for a in attributes for axis in self.axes[a]]
        weights = self.weights[others]
        if not (axes and len(rows) and len(others)):
            return np.full(len(rows), weights.sum())
        queries = np.array([asked[rows] for asked, _ in axes])
        points = np.array([counted[others] for _, counted in axes])
        return self.counter(queries, points, weights, np.full(len(rows), enough))

    def regions(self, concept: np.ndarray, alpha: Fraction, beta: Fraction) -> np.ndarray:
        """0, 1 or 2 for each negative, boundary or positive row, by Xu and Zhou's Algorithm 1.

        Only the concept's rows need their granules. Each is counted in full inside the concept,
        and outside it only until the share is below the last threshold that could matter.
        """
        count, members = partial(self.count, range(len(self.axes))), np.flatnonzero(concept)
        inside = count(members, members, np.inf, self.downward)
        enough = inside * float(1 / (beta or alpha or 1) - 1) * (1 + 1e-9) + 1  # beyond rounding
        outside = count(members, np.flatnonzero(~concept), enough, self.downward)
        region = np.zeros(len(concept), np.uint8)
        region[members] = verdicts(inside, inside + outside, alpha, beta)
        # Each row that is left looks the other way for one kept row whose granule holds it.
        left = np.flatnonzero(region == 0)
        region[left] = count(left, np.flatnonzero(region), 1, not self.downward) > 0
        return region


def ordered(column: pd.Series) -> bool:
    """Whether a column holds numbers, truth values or ordered categories."""
    if column.dtype == "category":
        return column.cat.ordered
    return holds_numbers(column) or pd.api.types.infer_dtype(column) in ("boolean", "empty")


def _ranked(column: pd.Series, cost: bool) -> list[np.ndarray]:
    """A criterion's ranks. To be equal is to be at least as high and at least as low: two axes."""
    codes, levels = pd.factorize(column, sort=ordered(column))
    signs = [-1] if cost else [1] if ordered(column) else [1, -1]
    gaps = [[-len(levels)], [len(levels)]]
    return [np.where(codes < 0, gaps, sign * codes).astype(np.int32) for sign in signs]


def _scaled(column: pd.Series, radius: float, weights: np.ndarray) -> np.ndarray:
    """Numbers in units of the radius. Values that must be equal lie three radii apart."""
    if not (holds_numbers(column) and radius):
        codes, _ = pd.factorize(column)
        values = np.where(codes < 0, np.nan, 3 * codes)
    elif np.isinf(values := floats(column)).any():
        raise ValueError(f"column {column.name!r} holds an infinite value, so it cannot be scaled")
    else:
        counted = pd.Series(values[weights > 0])
        values = (values - counted.min()) / (counted.max() - counted.min() or np.inf) / radius
    return np.broadcast_to(values, (2, len(values)))
