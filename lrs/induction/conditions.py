"""Conditions on raw columns: which rows meet them, and how they read."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

_DAY, _EPOCH = pd.Timedelta(days=1), pd.Timestamp("1970-01-01", tz="UTC")
_KINDS = {  # by what pandas infers that a column holds
    "integer": "number",
    "floating": "number",
    "mixed-integer-float": "number",
    "decimal": "number",
    "datetime64": "date",
    "datetime": "date",
    "date": "date",
    "timedelta64": "duration",
    "interval": "ordered",
}


def spelt(value: Any) -> str:
    """A value as text. Whole numbers print as such, also where a gap made their column float."""
    fraction = isinstance(value, float | np.floating)
    return str(value + 0).removesuffix(".0") if fraction else str(value)


def _text(value: Any) -> str:
    """A category as it is printed, matched and saved. A bin is its top."""
    is_bin = isinstance(value, pd.Interval) and value.closed == "right"
    return spelt(value.right if is_bin else value)


class Attribute(NamedTuple):
    """A column as it was in training.

    ``kind`` is "number", "date", "duration", "ordered" or "category". The last two have
    ``levels``: the values seen, as text and in order.
    """

    name: Any
    kind: str
    levels: list[str]

    @classmethod
    def of(cls, column: pd.Series) -> "Attribute":
        """The kind of a training column, and its levels."""
        kind = _KINDS.get(pd.api.types.infer_dtype(column), "category")
        if getattr(column.dtype, "ordered", False):
            kind = "ordered"
        # Floats would merge such integers. They are codes, not quantities.
        if kind == "number" and (abs(column.dropna().to_numpy()) > 2**53).any():
            kind = "category" if column.nunique() > column.astype("Float64").nunique() else kind
        if kind not in ("ordered", "category"):
            return cls(column.name, kind, [])
        levels = list(map(_text, pd.factorize(column, sort=kind == "ordered")[1]))
        return cls(column.name, kind, levels if kind == "ordered" else sorted(set(levels)))

    def read(self, column: pd.Series) -> np.ndarray:
        """Floats that conditions can test: numbers, days, or positions among the levels.

        A missing value is NaN, and a level that training never saw is -1.
        """
        if self.kind in ("ordered", "category"):
            codes, values = pd.factorize(column)
            place = {level: at for at, level in enumerate(self.levels)}
            # As in Python, 0 and 1 may stand for the truth values.
            place = {"0": place.get("False", -1), "1": place.get("True", -1)} | place
            return np.array([*(place.get(_text(value), -1) for value in values), np.nan])[codes]
        if self.kind == "number":
            read = pd.to_numeric(column, errors="coerce")
        elif self.kind == "date":
            dates = pd.to_datetime(column, errors="coerce", utc=True, format="ISO8601")
            read = (dates - _EPOCH) / _DAY
        else:
            read = pd.to_timedelta(column, errors="coerce") / _DAY
        if read.count() < column.count():
            wrong = column[read.isna()].dropna().iloc[0]
            raise ValueError(f"column {self.name!r} held {self.kind}s in training, not '{wrong}'")
        return read.to_numpy(float, na_value=np.nan)

    def spell(self, key: float) -> str:
        """The value that `read` turns into this float. Text that could be misread is quoted."""
        if self.kind == "date":
            return str(pd.Timestamp(round(key * 86_400), unit="s")).removesuffix(" 00:00:00")
        if not self.levels:
            return _text(key) + (" days" if self.kind == "duration" else "")
        text = self.levels[int(key)]
        unclear = re.search(r"^$|^ | $|,| and ", text) or not text.isprintable()
        return repr(text) if unclear else text


class Condition(NamedTuple):
    """``test`` is "≤" or ">" with one key, "=" or "≠" with a few, or "is missing" with none.

    The keys are values as `Attribute.read` gives them.
    """

    attribute: Attribute
    test: str
    keys: list[float]

    def met(self, keys: np.ndarray) -> np.ndarray:
        """Which rows meet it. A missing value meets only "is missing", and an unseen one none."""
        if self.test == "is missing":
            return np.isnan(keys)
        if self.test in "=≠":
            met = np.isin(keys, self.keys, invert=self.test == "≠")
        else:
            met = keys <= self.keys[0] if self.test == "≤" else keys > self.keys[0]
        return met & (keys >= 0) if self.attribute.levels else met

    def __str__(self) -> str:
        """Such as ``age ≤ 40`` or ``job in {cook, nurse}``."""
        name, values = self.attribute.name, ", ".join(map(self.attribute.spell, self.keys))
        if len(self.keys) > 1:
            return f"{name} {'in' if self.test == '=' else 'not in'} {{{values}}}"
        return f"{name} {self.test} {values}".rstrip()
