"""What regions and reducts share: checks over all partitions, and rows fit to be shuffled."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from lrs.support.messages import measurements
from lrs.table.decision_table import DecisionTable, Names
from lrs.table.encoding import MOST_FRACTIONAL_VALUES, holds_numbers, measured


class Schema(NamedTuple):
    """Which columns play which part."""

    attributes: list[Hashable]
    decision: Hashable
    weights: Hashable
    known: dict[Hashable, pd.CategoricalDtype]  # the categories that all partitions share

    @property
    def columns(self) -> list[Hashable]:
        return [*self.attributes, self.decision, *[self.weights] * (self.weights is not None)]

    @property
    def keys(self) -> list[str]:
        """The attributes' names in transit, where they cannot clash with anything."""
        return [f"a{position}" for position in range(len(self.attributes))]

    def table(self, part: pd.DataFrame) -> DecisionTable:
        """A partition as a table."""
        return DecisionTable(part[self.columns], self.decision, self.weights)

    def in_transit(self, part: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
        """The attributes of some rows, in types that mean the same in every partition."""
        columns = {}
        for key, name in zip(self.keys, self.attributes, strict=True):
            values = part[name].array.take(rows)
            if name in self.known:
                values = values.set_categories(self.known[name].categories).codes
            elif isinstance(values, pd.Categorical):
                words = pd.array([_spelt(value) for value in values.categories], "str")
                values = words.take(values.codes, allow_fill=True)
            columns[key] = values
        return pd.DataFrame(columns, pd.RangeIndex(len(rows)), copy=False)


def _spelt(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def schema_of(
    frame: Any, decision: Hashable, weights: Hashable, attributes: Names = None
) -> Schema:
    """Check the names, without computing anything."""
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"expected a Dask DataFrame, not {type(frame)}")
    empty = DecisionTable(dd.utils.make_meta(frame), decision, weights)
    names = [empty.attributes[position] for position in empty.positions(attributes)]
    known = {
        n: frame[n].dtype for n in names if frame[n].dtype == "category" and frame[n].cat.known
    }
    return Schema(names, empty.decision, weights, known)


def classes_of(frame: Any, schema: Schema) -> Any:
    """Lazily, the sorted classes. Measurements are refused, even if no one partition shows them."""
    floats = [name for name in schema.attributes if frame[name].dtype.kind == "f"]

    def distinct(part: pd.DataFrame) -> dict[Hashable, pd.Series]:
        found = {name: part[name].dropna().drop_duplicates() for name in part}
        for name, values in found.items():
            if holds_numbers(values) and measured(values.to_numpy(float)):
                raise ValueError(measurements([name]))
            if name != schema.decision:
                found[name] = values[: MOST_FRACTIONAL_VALUES + 1]
        return found

    def together(parts: Sequence[dict[Hashable, pd.Series]]) -> tuple[Any, ...]:
        for name in floats:
            distinct(pd.concat([part[name] for part in parts]).to_frame())
        decisions = pd.concat([part[schema.decision] for part in parts]).to_frame()
        return DecisionTable(decisions.astype("category") if categorical else decisions).classes

    categorical = frame[schema.decision].dtype == "category"
    parts = frame[[*floats, schema.decision]].to_delayed()
    return dask.delayed(together)([dask.delayed(distinct)(part) for part in parts])


def table_of(rows: pd.DataFrame, keys: Sequence[str], **more: Any) -> DecisionTable:
    """Rows in transit as a table. ``more`` holds its decision, ``label``, and maybe ``weight``."""
    floats = {key: "category" for key in keys if rows[key].dtype.kind == "f"}  # checked before
    frame = rows[list(keys)].astype(floats).assign(**{"label": np.int8(0)} | more)
    return DecisionTable(frame, "label", "weight" if "weight" in more else None)


def granules_of(table: DecisionTable) -> tuple[np.ndarray, np.ndarray]:
    """Each row's granule, and each granule's first row."""
    return table.packed.granules(table.positions())


def route(rows: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """A hash that equal rows share, whatever their types. It only ever says where a row goes."""
    hashes = np.zeros(len(rows), np.uint64)
    for key in keys:
        codes, values = pd.factorize(rows[key])
        numeric = holds_numbers(values) or values.inferred_type == "boolean"
        plain = values.to_numpy(float) + 0.0 if numeric else values.astype(str).to_numpy(object)
        hashes *= np.uint64(0x9E3779B97F4A7C15)
        hashes += np.append(pd.util.hash_array(plain), np.uint64(1))[codes]
    return (pd.util.hash_array(hashes) >> np.uint64(11)).astype(np.int64)  # exact as a float too


def mapped(frame: Any, function: Any, *arguments: Any) -> Any:
    """``map_partitions``, with the types that the function gives an empty partition."""
    meta = function(dd.utils.make_meta(frame), *arguments)
    return frame.map_partitions(function, *arguments, meta=meta, clear_divisions=True)
