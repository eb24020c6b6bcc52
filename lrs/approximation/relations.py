"""Granules made by orders and by distances, in place of equality.

A relation turns each attribute into coordinates, in which a granule is a cone, a ball or a box.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

from lrs._engine.related import BALL, BOX, CONE, EDGE, count_related
from lrs.support.messages import known, listed
from lrs.table.decision_table import DecisionTable
from lrs.table.encoding import floats, holds_numbers
from lrs.thresholds import ACCEPT, REJECT, verdicts

Coordinates = list[np.ndarray]
_METRICS = {"euclidean": BALL, "chebyshev": BOX}


@dataclass(frozen=True)
class Dominance:
    """A row's granule is the rows that are at least as good on every criterion.

    Numbers, truth values and ordered categories are criteria, and more is better unless the column
    is in ``cost``. Other columns must be equal. A missing value matches anything. With
    ``downward``, the granule is the rows that are at most as good.
    """

    cost: Iterable[Hashable] = ()
    downward: bool = False
    shape = CONE

    def __post_init__(self) -> None:
        cost = [self.cost] if isinstance(self.cost, str) else self.cost
        object.__setattr__(self, "cost", tuple(cost))

    def coordinates(self, column: pd.Series, counted: np.ndarray) -> Coordinates:
        """A criterion is its ranks. To be equal is to be at least as high and at least as low."""
        rank = ranks(column)
        if not ordered(column):
            return [rank, -rank]
        return [-rank if column.name in self.cost else rank]


@dataclass(frozen=True)
class Neighbourhood:
    """A row's granule is the rows within ``radius`` of it, the edge included.

    Each numeric column is scaled to 0–1 by its range, and other columns must be equal. A missing
    value matches anything. ``metric`` is ``"euclidean"`` or ``"chebyshev"``.
    """

    radius: float
    metric: str = "euclidean"
    cost = ()
    downward = False

    def __post_init__(self) -> None:
        if not self.radius >= 0:
            raise ValueError(f"the radius must be 0 or more, not {self.radius}")
        known(self.metric, _METRICS, "metric")

    @property
    def shape(self) -> int:
        """The granule's form, as the engine names it."""
        return _METRICS[self.metric]

    def coordinates(self, column: pd.Series, counted: np.ndarray) -> Coordinates:
        """Numbers in units of the radius. Other values lie more than a radius apart."""
        if not holds_numbers(column):
            return [ranks(column)]
        values = floats(column)
        if np.isinf(values).any():
            raise ValueError(f"column {column.name!r} holds an infinite value, so it has no range")
        if not self.radius:
            return [ranks(column)]
        seen = pd.Series(values[counted])
        low = seen.min()
        return [(values - low) / (seen.max() - low or np.inf) / self.radius]


Relation = Dominance | Neighbourhood


def ordered(column: pd.Series) -> bool:
    """Whether a column holds numbers, truth values or ordered categories."""
    if column.dtype == "category":
        return column.cat.ordered
    return holds_numbers(column) or pd.api.types.infer_dtype(column) in ("boolean", "empty")


def ranks(column: pd.Series) -> np.ndarray:
    """Numbers in the order of the values, at least 2 apart, with NaN for missing.

    All columns get the same span, since the tree splits the widest.
    """
    codes, distinct = pd.factorize(column, sort=True)
    return np.append(np.linspace(0, 2 * len(codes), len(distinct)), np.nan)[codes]


def placed(
    table: DecisionTable, relation: Relation, names: Sequence[Hashable]
) -> list[Coordinates]:
    """The coordinates of each named attribute."""
    if not isinstance(relation, Relation):
        raise TypeError(
            f"relation is lrs.Dominance(...) or lrs.Neighbourhood(...), not {relation!r}"
        )
    frame = table.to_frame()
    if wrong := [
        n for n in relation.cost if not ordered(frame[known(n, table.attributes, "attribute")])
    ]:
        raise ValueError(f"a cost must hold numbers or ordered categories, unlike {listed(wrong)}")
    counted = row_weights(table) > 0
    return [relation.coordinates(frame[name], counted) for name in names]


def row_weights(table: DecisionTable) -> np.ndarray:
    """How many rows each row stands for."""
    return np.ones(len(table), np.int64) if table.weights is None else table.weights


def as_points(attributes: Iterable[Coordinates], length: int) -> np.ndarray:
    """Rows × coordinates. With no attribute, all rows are one point."""
    return np.array([axis for axes in attributes for axis in axes] or [np.zeros(length)]).T.copy()


def approximations(
    table: DecisionTable,
    relation: Relation,
    names: Sequence[Hashable],
    concept: np.ndarray,
    alpha: Fraction,
    beta: Fraction,
) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the upper approximation, as masks, by Xu and Zhou's double-local method.

    Only the concept's rows need their granules. Each is counted in full on the smaller side of
    the concept, and on the larger side only until its verdict is certain.
    """
    points, weights = as_points(placed(table, relation, names), len(table)), row_weights(table)
    if relation.downward:
        points = -points
    members, own = points[concept], weights[concept]
    inner, outer = (members, own), (points[~concept], weights[~concept])

    def both(first: tuple, second: tuple, least: Fraction) -> tuple[np.ndarray, np.ndarray]:
        """The two counts. The second stops once the first's share is below ``least``."""
        full = count_related(relation.shape, members, *first, np.inf)
        enough = full * float(1 / (least or 1) - 1) * EDGE + own + 1
        return full, count_related(relation.shape, members, *second, enough)

    if concept.sum() <= len(concept) / 2:
        inside, outside = both(inner, outer, beta or alpha)
    else:
        outside, inside = both(outer, inner, 1 - alpha or 1 - beta)
    verdict = verdicts(inside, inside + outside, alpha, beta)
    lower, upper = concept.copy(), concept.copy()
    lower[concept], upper[concept] = verdict == ACCEPT, verdict != REJECT

    # y lies in the granule of x exactly when -x lies in that of -y, and one such x will do.
    spreading = (verdict != REJECT) & (inside + outside > own)
    sources = -members[spreading], own[spreading]
    upper[~upper] = count_related(relation.shape, -points[~upper], *sources, 1) > 0
    return lower, upper
