"""The chapters' one way to cut a table, under the parameters `discretizer` and `bins`."""

from lrs.table import cuts
from lrs.table.columns import numbers
from lrs.table.decision_table import DecisionTable
from lrs.table.encoding import holds_numbers

DISCRETIZERS = ("caim", "caim+1", "equal_frequency")


def cut(raw: DecisionTable, discretizer: str, bins: int = 10) -> DecisionTable:
    """The table with every column of numbers cut, as both papers do. Other columns stay.

    "caim+1" is CAIM with one more interval. Only "equal_frequency" looks at `bins`.
    """
    if discretizer not in DISCRETIZERS:
        raise ValueError(f"discretizer must be one of {DISCRETIZERS}, not {discretizer!r}")
    frame = raw.to_frame()
    names = [name for name in raw.attributes if holds_numbers(frame[name].array)]
    if discretizer == "equal_frequency":
        return raw.discretize(discretizer, bins, names)
    extra = int(discretizer == "caim+1")
    points = {
        name: cuts.caim(numbers(frame[name].array, name), raw.labels, extra=extra).tolist()
        for name in names
    }
    return DecisionTable(frame, raw.decision, cuts=points)
