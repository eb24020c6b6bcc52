"""What the user asks for, and their file read and checked.

The options have the names that `lrs.cli.analyze` gives them, and None for what was not given.
Their values may be text, as on a command line, or whatever papermill has made of that text.
"""

import re
from fractions import Fraction
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from lrs.reading import Reading, read_frame
from lrs.reading.columns import label_key
from lrs.reading.source import find_name
from lrs.report.screening import screen
from lrs.support.messages import listed, no_such_class
from lrs.table.columns import numbers
from lrs.table.cuts import equal_frequency
from lrs.thresholds import from_costs, thresholds

READING = "decision categories ignore ignore_case missing skip header decimal encoding sheet"


class Source:
    """A file that is fit to be analysed, and the question to put to it.

    ``frame`` has the attributes, and the decision last. ``identifiers`` has the other columns as
    typed, and ``aside`` says why each is left out. Both frames are numbered from 0, and ``lines``
    gives each row's line in the file. ``notes`` say what the reader skipped or merged.
    """

    def __init__(self, options: dict) -> None:
        self.alpha, self.beta, self.costs = _thresholds(options)
        self.tolerance = number(options["tolerance"], 0)
        self.preserve = options["preserve"] or "maximum_distribution"
        self.bins = options["bins"]
        self.discretizer = options["discretizer"] or (
            "caim" if self.bins is None else "equal_frequency"
        )

        frame, decision, ignored, self.lines, self.notes = read_file(options)
        keep, categories = (
            [find_name(name, list(frame), "column") for name in pd.Series(options[option])]
            for option in ("keep", "categories")
        )
        outcome = _classes(frame.pop(decision), options["decision_bins"], decision in categories)
        self.concept = find_class(options["concept"], outcome.dropna().unique().tolist())
        self.aside = {
            name: reason
            for name in frame
            if name not in (*keep, *categories, *ignored) and (reason := screen(frame[name]))
        } | dict.fromkeys(ignored, "ignored")
        self.frame = frame.drop(columns=list(self.aside)).join(outcome)
        if self.frame.shape[1] == 1:
            raise ValueError(
                f"no column is left to explain {decision!r}; those set aside or ignored are "
                f"[{listed(self.aside, 5)}]: bring one back with `keep`, or `ignore` fewer"
            )
        if numeric := list(frame.filter(self.aside).select_dtypes("number")):
            frame = read_file(options, dict.fromkeys(numeric, "text")).frame  # 00140, not 140
        self.identifiers = frame.filter(self.aside)


def read_file(options: dict, types: dict | None = None) -> Reading:
    """The reader's result. The path is made absolute, so that an error says where it looked."""
    path = Path(options["file"]).expanduser().absolute()
    return read_frame(path, types=types, **{name: options.get(name) for name in READING.split()})


def _thresholds(options: dict) -> tuple:
    """α, β, and the costs of a wrong accept, a wrong reject and a deferral, if there are any."""
    alpha, beta, costs = options["alpha"], options["beta"], options["costs"]
    if not costs:
        return *thresholds(number(alpha, 0.7), number(beta, 0.3)), []
    costs = list(map(number, re.findall(r"[^][()\s,']+", str(costs))))  # from a list, or from text
    if len(costs) != 3 or (alpha, beta) != (None, None):
        raise ValueError("`costs` are three, and set the thresholds: leave `alpha` and `beta` out")
    return *from_costs(*costs), costs


def number(given: Any, default: Any = None) -> float:
    """A decimal, a fraction or a percentage.

    >>> number(0.8), number("3/4"), number("5%")
    (0.8, 0.75, 0.05)
    """
    text = str(default if given is None else given)
    try:
        return float(Fraction(text.replace("%", "e-2")))
    except (ArithmeticError, ValueError):
        raise ValueError(f"{text!r} is not a number such as 0.75, 3/4 or 75%") from None


def find_class(given: Any, classes: list) -> Any:
    """The class that the user means: a command line has only text, and papermill guesses types.

    >>> find_class("Yes", ["no", "yes"]), find_class("2", [1.5, 2.0]), find_class(1, ["01", "02"])
    ('yes', 2.0, '01')
    """
    if given is None:
        return None
    found = [each for each in classes if str(each) == given]
    found = found or [each for each in classes if _plain(each) == _plain(given)]
    if len(found) != 1:
        raise ValueError(no_such_class(given, classes))
    return found[0]


def _plain(value: Any) -> str:
    """A label without letter case, or a number without its needless zeros."""
    return re.sub(r"^0+(?=\d)|\.0+$|(\.\d+?)0+$", r"\1", label_key(str(value)))


def _classes(column: pd.Series, bins: int | None, as_categories: bool) -> pd.Series:
    """The decision as classes. One that measures or names the rows is refused."""
    if bins is not None:
        edges = [-inf, *equal_frequency(numbers(column.array, column.name), bins), inf]
        names = [
            re.sub("over -inf | up to inf", "", f"over {low:.15g} up to {high:.15g}")
            for low, high in pairwise(edges)
        ]
        return pd.cut(column, edges, labels=names, include_lowest=True)
    rows, count = column.count(), column.nunique()
    fractions = column.dtype.kind == "f" and (column % 1).any()
    if not as_categories and (count > max(10, 0.6 * rows) or (count > 32 and fractions)):
        raise ValueError(
            f"the decision {column.name!r} has {count:,} different values in {rows:,} rows, too "
            "many for classes: choose another column with `decision`, cut numbers into ranges with "
            "`decision_bins` 3, or list it in `categories`"
        )
    return column
