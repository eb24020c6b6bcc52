"""The worked example of Xu and Zhou (2023). Chapter 2 has their definitions, on plain sets."""

import pandas as pd

from lrs.table.decision_table import DecisionTable


def example_1() -> DecisionTable:
    """Table 1 of the paper. Its concept is class 1: the rows x1, x2 and x3."""
    a = "red black black red red red black black black blue blue blue"
    b = "big average average big big big average small small big big average"
    columns = {"a": a.split(), "b": b.split(), "d": [1] * 3 + [2] * 9}
    return DecisionTable(pd.DataFrame(columns, [f"x{number}" for number in range(1, 13)]))
