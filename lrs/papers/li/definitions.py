"""Small tables for Li et al. (2020), and the plain sets on which chapter 4 writes its definitions.

A universe is a dict from each row's name to its values by attribute, and a labelling is a dict from
each row's name to a label: the decision `d` is one, and TGran is another.
"""

import pandas as pd

from lrs.table.decision_table import DecisionTable


def from_digits(columns: str, rows: str) -> DecisionTable:
    """A small table with a word of digits for each row x1, x2, ..., and the decision last."""
    values = [[int(digit) for digit in row] for row in rows.split()]
    names = [f"x{number}" for number in range(1, len(values) + 1)]
    return DecisionTable(pd.DataFrame(values, names, columns.split()))


def stand_in() -> DecisionTable:
    """Not the paper's Table 1, but a table on which its three algorithms give its three outputs."""
    return from_digits("a1 a2 a3 d", "0000 1001 1100 1101 1111 1111")


def four_kinds() -> DecisionTable:
    """A table on which each of the four kinds of reduct gives another answer."""
    rows = "11110 10110 00110 01102 00111 11111 01100 10111 01100 10000 11000 11111"
    return from_digits("a b c e d", rows)


def plain(table: DecisionTable) -> tuple[dict, dict]:
    """The universe and the decision of an unweighted table. A missing value is `None`."""
    frame = table.to_frame().astype(object)
    rows = frame.where(frame.notna(), None).to_dict("index")
    d = {x: row.pop(table.decision) for x, row in rows.items()}
    return rows, d
