"""The chapters' one way to cut a table, under the parameters `discretizer` and `bins`."""

from lrs.support.messages import known
from lrs.table.cuts import caim
from lrs.table.decision_table import DecisionTable
from lrs.table.encoding import floats, holds_numbers


def cut(raw: DecisionTable, discretizer: str, bins: int = 10) -> DecisionTable:
    """The table with every column of numbers cut, as both papers do. Other columns stay.

    "caim+1" is CAIM with one more interval. Only "equal_frequency" looks at `bins`.
    """
    known(discretizer, ("caim", "caim+1", "equal_frequency"), "discretizer")
    names = [name for name in raw.attributes if holds_numbers(raw.arrays[name])]
    if discretizer == "equal_frequency":
        return raw.discretize(discretizer, bins, names)
    extra = int(discretizer == "caim+1")
    cuts = {name: caim(floats(raw.arrays[name]), raw.labels, extra=extra) for name in names}
    return DecisionTable(raw.raw, raw.decision, cuts=cuts)
