"""The decision table: a frame in the user's terms, with its rows packed for the engine."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import copy
from operator import lt
from typing import Any

import numpy as np
import pandas as pd
from more_itertools import always_iterable

from lrs._engine.codes import Column, from_integers
from lrs._engine.packing import pack
from lrs._engine.threads import each
from lrs.support.messages import known, measurements, no_such_class
from lrs.table.columns import as_intervals, bins_of, fit_cuts, row_counts
from lrs.table.encoding import arrays, classify, encode

Names = Iterable[Hashable] | None
Cuts = Mapping[Hashable, Sequence[float]]
_NOTHING = Column(np.empty(0, np.int8), 0, 0)


class DecisionTable:
    """Rows described by condition attributes, each with a decision.

    ``decision`` names a column, by default the last. ``weights`` names a column of row counts.
    ``cuts`` maps columns of numbers to the points at which they are cut into intervals.

    >>> frame = pd.DataFrame({"fever": [36.6, 39.1, 38.5], "flu": ["no", "yes", "yes"]})
    >>> DecisionTable(frame).discretize("caim", columns=["fever"]).cuts
    {'fever': (37.55,)}
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        decision: Hashable = None,
        weights: Hashable = None,
        *,
        cuts: Cuts | None = None,
    ) -> None:
        # While this copy lives, pandas copies on write, so later edits stay out of the arrays.
        self.raw = frame.copy(deep=False) if isinstance(frame, pd.DataFrame) else frame
        self.arrays = columns = arrays(self.raw)  # which refuses all but frames
        names = [name for name in columns if weights is None or name != weights]
        if not names:
            raise ValueError("a table needs a decision column")
        self.decision = names[-1] if decision is None else known(decision, names, "column")
        if len(self) >= 2**30:
            raise ValueError("a table holds under 2**30 rows; use weights or lrs.distributed")
        self.weight_column = weights if weights is None else known(weights, columns, "column")
        self.weights = None if weights is None else row_counts(columns[weights], weights)
        self.attributes = tuple(name for name in names if name != self.decision)
        self._position = {name: position for position, name in enumerate(self.attributes)}
        self._decisions = classify(columns[self.decision], self.decision)
        self._cut_and_pack(cuts or {})

    def _cut_and_pack(self, cuts: Cuts) -> None:
        self.cuts = {
            known(name, self._position, "attribute"): _increasing(name, points)
            for name, points in cuts.items()
        }
        columns = each(self._encode, self.attributes, 2 * len(self))
        self._measured = {n for n, c in zip(self.attributes, columns, strict=True) if c is None}
        self.packed = pack([column or _NOTHING for column in columns], len(self))

    def _encode(self, name: Hashable) -> Column | None:
        if name in self.cuts:
            return from_integers(self._bins(name))
        return encode(self.arrays[name], name)

    def _bins(self, name: Hashable) -> np.ndarray:
        return bins_of(self.arrays[name], name, self.cuts[name])

    def __len__(self) -> int:
        return len(self.arrays[self.decision])

    def __repr__(self) -> str:
        rows = f"{len(self):,} rows"
        if self.weights is not None:
            rows += f" standing for {self.weights.sum():,}"
        cut = f" ({len(self.cuts)} cut into intervals)" if self.cuts else ""
        blank = f", missing in {self.unlabelled:,} rows" if self.unlabelled else ""
        return (
            f"<DecisionTable: {rows}, {len(self.attributes):,} attributes{cut}, "
            f"decision {self.decision!r}{blank}>"
        )

    def to_frame(self, *, text: bool = False) -> pd.DataFrame:
        """The table as a new frame, with intervals in the columns that were cut.

        With ``text`` they are ordered labels such as ``"(-inf, 37.5]"``, which Parquet can hold.
        """
        frame = self.raw.copy(deep=False)
        for name, cuts in self.cuts.items():
            frame[name] = as_intervals(self._bins(name), cuts, text)
        return frame

    def take(self, rows: Sequence[int] | np.ndarray) -> "DecisionTable":
        """The table of the rows at these positions, with the same cuts."""
        return DecisionTable(self.raw.iloc[rows], self.decision, self.weight_column, cuts=self.cuts)

    def discretize(
        self, method: str, bins: int | None = None, columns: Names = None
    ) -> "DecisionTable":
        """A table with numbers cut into intervals, by ``"caim"`` or ``"equal_frequency"``.

        ``columns`` defaults to the uncut numeric ones with more than 10 distinct values, and
        ``bins``, which only equal frequency takes, to 10. CAIM leaves unlabelled rows out.
        """
        known(method, ("caim", "equal_frequency"), "method")
        if method == "caim" and bins is not None:
            raise ValueError("CAIM chooses the number of bins itself: leave bins out")
        labels = self.labels if method == "caim" else None
        skipped = self.cuts if columns is None else ()
        offered = {name: self.arrays[name] for name in self.attributes if name not in skipped}
        cuts = fit_cuts(offered, columns, labels, 10 if bins is None else bins, self.weights)
        coarse = copy(self)
        coarse._cut_and_pack({**self.cuts, **cuts})
        return coarse

    @property
    def classes(self) -> tuple[Any, ...]:
        """The decision's values, sorted."""
        return self._classified()[1]

    @property
    def labels(self) -> np.ndarray:
        """Each row's position in ``classes``, or -1 if it has no decision."""
        return self._classified()[0]

    @property
    def unlabelled(self) -> int:
        """How many rows have no decision."""
        found = self._decisions
        blank = found[0] < 0 if found else pd.isna(self.arrays[self.decision])
        return int(np.count_nonzero(blank) if self.weights is None else self.weights[blank].sum())

    @property
    def counts(self) -> np.ndarray:
        """How many rows each row stands for: its weight, or else 1."""
        return np.ones(len(self), np.int64) if self.weights is None else self.weights

    def _classified(self) -> tuple[np.ndarray, tuple[Any, ...]]:
        if self._decisions is None:
            raise ValueError(measurements([self.decision]))
        return self._decisions

    def mask(self, concept: Any) -> np.ndarray:
        """Which rows are in a concept, given as a class or as a boolean mask."""
        if isinstance(concept, Hashable):
            if pd.isna(concept) or concept not in self.classes:
                raise ValueError(no_such_class(concept, self.classes))
            return self.labels == self.classes.index(concept)
        if isinstance(concept, pd.Series) and not concept.index.equals(self.raw.index):
            raise ValueError("a mask given as a Series must carry the table's index")
        mask = np.array(concept)
        if mask.dtype != bool and mask.size:
            raise ValueError("a concept is one class, or a mask of True and False with no gaps")
        if mask.shape != (len(self),):
            raise ValueError(f"the mask has shape {mask.shape}, the table {len(self):,} rows")
        return mask.astype(bool, copy=False)

    def positions(self, attributes: Names = None, uncut: bool = False) -> list[int]:
        """Where the attributes stand, in column order. Measurements need ``uncut``."""
        if attributes is None:
            found = list(range(len(self.attributes)))
        else:
            names = always_iterable(attributes)
            found = sorted({self._position[known(n, self._position, "attribute")] for n in names})
        measured = [self.attributes[p] for p in found if self.attributes[p] in self._measured]
        if measured and not uncut:
            raise ValueError(measurements(measured))
        return found

    def codes(self, attributes: Names = None) -> np.ndarray:
        """Rows × attributes of small integers, equal exactly where the values are."""
        positions, packed = self.positions(attributes), self.packed.narrowed()
        codes = np.empty((len(self), len(positions)), np.uint32)
        for column, position in enumerate(positions):
            codes[:, column] = packed.codes(position)
        return codes


def checked(table: Any) -> DecisionTable:
    """The table itself, or an error that says how to make one."""
    if not isinstance(table, DecisionTable):
        raise TypeError(f"expected lrs.DecisionTable(frame, decision=...), not {type(table)}")
    return table


def _increasing(name: Hashable, points: Sequence[float]) -> tuple[float, ...]:
    cuts = tuple(map(float, points))
    if not all(map(lt, (-np.inf, *cuts), (*cuts, np.inf))):
        raise ValueError(f"the cuts of {name!r} must be finite and increasing, not {list(cuts)}")
    return cuts
