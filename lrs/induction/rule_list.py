"""A learnt rule list: what it says about new rows, and its file. `learning.learn` makes one."""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from lrs.induction.conditions import Attribute, Condition
from lrs.induction.exact_rules import Rules
from lrs.support.files import write
from lrs.support.messages import listed, no_such_class
from lrs.thresholds import Threshold, thresholds

FORMAT = 1


@dataclass(eq=False)
class RuleList:
    """Rules in order, of which the first that a row meets decides. The last has no conditions.

    ``counts`` (in training) and ``estimates`` (to expect on new rows) are rules × classes.
    The remaining fields are not learnt: they are the user's choices, and ``reading`` is any JSON
    that says how the table's file was read.
    """

    classes: list
    premises: list[list[Condition]]
    counts: np.ndarray
    estimates: np.ndarray
    alpha: Threshold = 0.7
    beta: Threshold = 0.3
    concept: Any = None
    reading: dict = field(default_factory=dict)

    @property
    def attributes(self) -> list[Attribute]:
        """The columns that the rules use, in order of first use."""
        used = (condition.attribute for premise in self.premises for condition in premise)
        return list({attribute.name: attribute for attribute in used}.values())

    def match(self, frame: pd.DataFrame) -> np.ndarray:
        """The position of the first rule that each row meets. Columns are found by name."""
        if absent := [each.name for each in self.attributes if each.name not in frame]:
            raise ValueError(f"the rules use columns that the table lacks: {listed(absent)}")
        keys = {each.name: each.read(frame[each.name]) for each in self.attributes}
        return first_met(self.premises, keys, len(frame))

    def unseen(self, frame: pd.DataFrame) -> int:
        """How many rows have, in a column that the rules use, a category not seen in training."""
        new = [each.read(frame[each.name]) < 0 for each in self.attributes if each.levels]
        return np.any(new, axis=0).sum()

    def estimate(self, concept: Any = None) -> np.ndarray:
        """Each rule's estimate for the concept, or with none for its own most likely class."""
        if concept is None:
            return self.estimates.max(axis=1)
        if concept not in self.classes:
            raise ValueError(no_such_class(concept, self.classes))
        return self.estimates[:, self.classes.index(concept)]

    def decisions(self, concept: Any = None) -> np.ndarray:
        """Each rule's "accept", "defer" or "reject". With no concept, nothing is rejected."""
        alpha, beta = map(float, thresholds(self.alpha, self.beta))
        estimate = self.estimate(concept)
        rejected = (estimate <= beta) & (concept is not None)
        return np.select([estimate >= alpha, rejected], ["accept", "reject"], "defer")

    def rules(self) -> pd.DataFrame:
        """The rules in words, numbered from 1. Each counts only the rows that it decides."""
        best = self.estimates.argmax(axis=1)
        support = self.counts[range(len(best)), best]
        columns = {
            "if": [" and ".join(map(str, premise)) or "otherwise" for premise in self.premises],
            "then": [self.classes[at] for at in best],
            "support": support,
            "confidence": support / self.counts.sum(axis=1),
            "coverage": support / self.counts.sum(axis=0)[best],
            "estimate": self.estimate(),
        }
        return Rules(columns, range(1, len(best) + 1))

    def explain(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Each row's rule, by number and in words, with its class and that class's estimate."""
        rules = self.rules()[["if", "then", "estimate"]].reset_index(names="rule")
        return rules.take(self.match(frame)).set_axis(frame.index)

    def save(self, path: str | Path) -> None:
        """Write the model as JSON."""
        content = {"format": FORMAT, "checksum": _checksum(vars(self)), "model": vars(self)}
        write(Path(path), json.dumps(content, indent=1, ensure_ascii=False, default=_plain))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote. A damaged or newer file is a ValueError of one line."""
        try:
            content = json.loads(Path(path).read_bytes())
            if content["format"] > FORMAT:
                problem = f"has format {content['format']}, which is newer: upgrade lrs"
            elif content["checksum"] != _checksum(content["model"]):
                problem = "is damaged, or was edited after it was saved"
            else:
                model = cls(**content["model"])
                model.counts, model.estimates = np.array(model.counts), np.array(model.estimates)
                model.premises = [
                    [Condition(Attribute(*attribute), *rest) for attribute, *rest in premise]
                    for premise in content["model"]["premises"]
                ]
                return model
        except (KeyError, TypeError, ValueError, RecursionError):
            problem = "is damaged, or is not a model of lrs"
        raise ValueError(f"{path} {problem}")


def first_met(premises: list[list[Condition]], keys: dict, rows: int) -> np.ndarray:
    """For each row, the position of the first premise whose conditions its keys all meet."""
    first = np.zeros(rows, np.intp)
    for position, premise in reversed(list(enumerate(premises))):
        met = [condition.met(keys[condition.attribute.name]) for condition in premise]
        first[np.all(met, axis=0)] = position
    return first


def _plain(value: Any) -> Any:
    """What JSON has no type for: arrays become lists, fractions floats, and dates text."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return float(value) if isinstance(value, Threshold) else str(value)


def _checksum(model: dict) -> int:
    return zlib.crc32(json.dumps(model, sort_keys=True, default=_plain).encode())
