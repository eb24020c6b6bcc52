"""What the user asks for, and their file read and checked. Every user error is raised here."""

import os
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from pathlib import Path
from typing import Any

import pandas as pd

from lrs.reading import read_frame
from lrs.reading.source import find_name
from lrs.reduction.kinds import KINDS
from lrs.report.screening import all_differ, screen
from lrs.support.messages import listed, no_such_class
from lrs.support.paths import ROOT
from lrs.table.columns import as_intervals, bins_of, numbers
from lrs.table.cuts import equal_frequency
from lrs.thresholds import from_costs, thresholds

EXAMPLE = ROOT / "data" / "uci" / "heart.csv.gz"
DRAFT = "LRS_ANALYZE_DRAFT"  # the folder through which the command and its kernel exchange files
IGNORED = "ignored"
_READING = (
    "categories",
    "ignore",
    "ignore_case",
    "missing",
    "encoding",
    "sheet",
    "header",
    "skip",
    "decimal",
)


@dataclass(frozen=True)
class Request:
    """The notebook's parameters, which are also the command's options; see docs/analyze.md."""

    file: str | None = None
    decision: str | None = None
    decision_bins: int | None = None
    concept: Any = None
    alpha: float | None = None
    beta: float | None = None
    costs: Any = None
    preserve: str = KINDS[0]
    tolerance: float = 0.0
    discretizer: str | None = None
    bins: int | None = None
    ignore: Any = ()
    categories: Any = ()
    keep: Any = ()
    ignore_case: Any = ()
    missing: Any = ()
    skip: Any = ()
    header: int | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @classmethod
    def of(cls, names: Mapping[str, Any]) -> "Request":
        """The request among a notebook's variables or a command's arguments."""
        return cls(**{f.name: names[f.name] for f in fields(cls) if names.get(f.name) is not None})

    def __post_init__(self) -> None:
        self.thresholds()
        if self.preserve not in KINDS:
            raise ValueError(f"`preserve` must be one of {listed(KINDS)}, not {self.preserve!r}")
        if not 0 <= self.tolerance <= 1:
            raise ValueError(f"`tolerance` is a share from 0 to 1, not {self.tolerance}")
        if self.discretizer == "caim" and self.bins is not None:
            raise ValueError("CAIM chooses the number of intervals itself: leave `bins` out")
        for name in ("bins", "decision_bins"):
            if (bins := getattr(self, name)) is not None and bins < 2:
                raise ValueError(f"`{name}` must be 2 or more, not {bins}")

    def thresholds(self) -> tuple[Fraction, Fraction]:
        alpha, beta = self.alpha, self.beta
        if self.costs is None:
            return thresholds(0.7 if alpha is None else alpha, 0.3 if beta is None else beta)
        if alpha is not None or beta is not None:
            raise ValueError("`costs` sets the thresholds: leave `alpha` and `beta` out")
        return from_costs(*self.costs)

    @property
    def method(self) -> str:
        return self.discretizer or ("caim" if self.bins is None else "equal_frequency")


@dataclass(frozen=True, eq=False)
class Source:
    """A file that is fit to be analysed."""

    request: Request
    name: str
    frame: pd.DataFrame  # the attributes, and the decision last
    concept: Any  # one of the decision's values, or None
    aside: dict[str, str]  # columns that are left out, and why
    kept: dict[str, str]  # columns that would have been, but for the user
    doubtful: tuple[str, ...]  # taken as measurements, though they could be codes
    labels: pd.DataFrame  # what tells the rows apart, as typed, with their lines as the index
    notes: tuple[str, ...]


def read(request: Request) -> Source:
    """Read and check the file, unless the command has done so already."""
    if draft := os.environ.get(DRAFT):
        with Path(draft, "source.pickle").open("rb") as file:
            return pickle.load(file)
    path = EXAMPLE if request.file is None else Path(str(request.file))
    options = {key: getattr(request, key) for key in _READING}
    found = read_frame(path, request.decision, **options)
    frame, decision = found.frame, found.decision
    keep, categories = (_columns(names, frame) for names in (request.keep, request.categories))
    if clash := keep & set(found.ignored):
        raise ValueError(f"column {min(clash)!r} is ignored, so it cannot be in `keep`")
    outcome = _classes(frame[decision], request.decision_bins, decision in categories)
    reasons = {
        name: IGNORED if name in found.ignored else screen(frame[name])
        for name in frame.columns.drop(decision)
    }
    suspect = {name: reason for name, reason in reasons.items() if reason}
    wanted = keep | (categories - set(found.ignored))
    aside = {name: reason for name, reason in suspect.items() if name not in wanted}
    attributes = [name for name in reasons if name not in aside]
    if not attributes:
        spare = [name for name in aside if name not in found.ignored]
        raise ValueError(
            f"no column is left to explain {decision!r}, since identifiers, dates and free text "
            f"are set aside: bring back one of {listed(spare, 5)} with `keep`"
        )
    text = dict.fromkeys(suspect, "text")
    typed = read_frame(path, request.decision, types=text, **options).frame if text else frame
    return Source(
        request,
        path.name,
        pd.concat([frame[attributes], outcome], axis=1),
        _concept(request.concept, outcome),
        aside,
        {name: reason for name, reason in suspect.items() if name in wanted},
        tuple(name for name in attributes if name not in wanted and all_differ(frame[name])),
        pd.concat([typed[list(text)], outcome], axis=1).set_axis(found.lines),
        found.notes,
    )


def _columns(names: Any, frame: pd.DataFrame) -> set[str]:
    names = names if pd.api.types.is_list_like(names) else [names]
    return {find_name(name, list(frame), "column") for name in names}


def _classes(column: pd.Series, bins: int | None, as_categories: bool) -> pd.Series:
    """The decision as classes. One that measures or names the rows is refused."""
    name, rows, count = column.name, column.count(), column.nunique()
    if not rows:
        raise ValueError(f"the decision {name!r} is empty: choose another column with `decision`")
    if bins is not None:
        cuts = equal_frequency(numbers(column.array, name), bins).tolist()
        ranges = as_intervals(bins_of(column.array, name, cuts), cuts).rename_categories(_range)
        return pd.Series(ranges, name=name)
    numeric = column.dtype.kind in "iuf"
    fractions = column.dtype.kind == "f" and (column != column.round())[column.notna()].any()
    if not as_categories and ((count > 10 and count > 0.6 * rows) or (count > 32 and fractions)):
        cure = "cut it into ranges with `decision_bins` 3, " if numeric else ""
        raise ValueError(
            f"the decision {name!r} has {count:,} different values in {rows:,} rows, so it holds "
            f"{'measurements' if numeric else 'labels of rows'}, not classes: {cure}choose "
            "another column with `decision`, or list it in `categories`"
        )
    return column


def _range(interval: pd.Interval) -> str:
    low, high = (f"{end:.15g}" for end in (interval.left, interval.right))
    return f"over {low} up to {high}".replace("over -inf ", "").replace(" up to inf", "")


def _concept(given: Any, outcome: pd.Series) -> Any:
    """The class that the user means: a command line has only text, and papermill guesses types."""
    if given is None:
        return None
    classes, text = outcome.dropna().unique().tolist(), str(given).strip()
    number = pd.to_numeric(text, errors="coerce")
    for fits in (
        lambda value: str(value) == text,
        lambda value: str(value).casefold() == text.casefold() or value == number,
    ):
        if len(found := list(filter(fits, classes))) == 1:
            return found[0]
    raise ValueError(no_such_class(given, classes))
