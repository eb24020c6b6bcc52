"""The positive, boundary and negative regions of a concept, in linear time."""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from lrs._engine.counting import class_table, tally
from lrs._engine.threads import in_slices
from lrs._engine.verdicts import place
from lrs.approximation.relations import Relation, Space
from lrs.table.decision_table import DecisionTable, Names, checked
from lrs.thresholds import Threshold, thresholds, verdicts

NEGATIVE, BOUNDARY, POSITIVE = 0, 1, 2
REGIONS = ("negative", "boundary", "positive")


@dataclass(frozen=True, eq=False)
class Regions:
    """A partition of the rows. Each array has one entry per row, in the table's order."""

    region: np.ndarray
    concept: np.ndarray
    alpha: Fraction
    beta: Fraction
    attributes: tuple[Hashable, ...]
    index: pd.Index
    weights: np.ndarray | None
    relation: Relation | None

    def __post_init__(self) -> None:
        self.region.flags.writeable = self.concept.flags.writeable = False

    @property
    def positive(self) -> np.ndarray:
        """Rows of the concept in granules whose share of it is at least α."""
        return self.region == POSITIVE

    @property
    def boundary(self) -> np.ndarray:
        """Rows of the upper approximation that are not positive."""
        return self.region == BOUNDARY

    @property
    def negative(self) -> np.ndarray:
        """Rows outside the upper approximation."""
        return self.region == NEGATIVE

    lower = positive  # the lower approximation

    @property
    def upper(self) -> np.ndarray:
        """The upper approximation: the positive and boundary regions."""
        return self.region != NEGATIVE

    @property
    def sizes(self) -> dict[str, int]:
        """How many rows each region holds, counted with their weights."""
        sizes = tally(self.region, 3, self.weights).tolist()
        return {REGIONS[code]: sizes[code] for code in (POSITIVE, BOUNDARY, NEGATIVE)}

    def to_frame(self) -> pd.DataFrame:
        """Whether each row is in the concept, and its region."""
        region = pd.Categorical.from_codes(self.region, REGIONS)
        return pd.DataFrame({"in_concept": self.concept, "region": region}, self.index.view())

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,} {name}" for name, size in self.sizes.items())
        return f"<Regions at α = {self.alpha}, β = {self.beta}: {sizes}>"


def regions(
    table: DecisionTable,
    concept: Any,
    alpha: Threshold = 0.7,
    beta: Threshold = 0.3,
    attributes: Names = None,
    relation: Relation | None = None,
) -> Regions:
    """The regions of a concept X, given as a class or as a boolean mask.

    A granule with no row of X is negative. If its share of X is at least α, its rows of X are
    positive and the others boundary. Otherwise it is boundary above β and negative at or below.
    A ``relation``, `Dominance` or `Neighbourhood`, makes the granules in place of equality.

    >>> table = DecisionTable(pd.DataFrame({"a": [0, 0, 1, 1, 2], "d": list("yyynn")}))
    >>> regions(table, "y", alpha=0.7, beta=0.3)
    <Regions at α = 7/10, β = 3/10: 2 positive, 2 boundary, 1 negative>
    """
    alpha, beta = thresholds(alpha, beta)
    positions = checked(table).positions(attributes, uncut=relation is not None)
    names, mask = tuple(table.attributes[position] for position in positions), table.mask(concept)
    if relation is None:
        region = row_regions(table.packed.first(positions), mask, table.weights, alpha, beta)
    else:
        region = Space(table, relation, names).regions(mask, alpha, beta)
    return Regions(region, mask, alpha, beta, names, table.raw.index, table.weights, relation)


def row_regions(
    granule: np.ndarray,
    mask: np.ndarray,
    weights: np.ndarray | None,
    alpha: Fraction,
    beta: Fraction,
) -> np.ndarray:
    """NEGATIVE, BOUNDARY or POSITIVE for each row, given each row's granule."""
    # The granule × class table has two classes here, so it is held whole.
    size, inside = class_table(granule, mask, weights, int(granule.max(initial=0)) + 1, 2).T
    size += inside
    verdict = verdicts(inside, size, alpha, beta)
    region, length = np.empty(len(granule), np.uint8), len(granule)
    in_slices(lambda rows: place(verdict, granule[rows], mask[rows], region[rows]), length, length)
    return region
