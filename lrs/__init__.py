"""Rough sets: approximation regions, reducts and rules of decision tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lrs import distributed as distributed
    from lrs import estimators as estimators
    from lrs import papers as papers
    from lrs.approximation.live import LiveTable as LiveTable
    from lrs.approximation.regions import regions as regions
    from lrs.approximation.relations import Dominance as Dominance
    from lrs.approximation.relations import Neighbourhood as Neighbourhood
    from lrs.datasets import load_dataset as load_dataset
    from lrs.induction.exact_rules import rules as rules
    from lrs.reading import read_table as read_table
    from lrs.reduction.exact import all_reducts as all_reducts
    from lrs.reduction.exact import minimum_reduct as minimum_reduct
    from lrs.reduction.reducts import core as core
    from lrs.reduction.reducts import is_reduct as is_reduct
    from lrs.reduction.reducts import reduct as reduct
    from lrs.table.decision_table import DecisionTable as DecisionTable

__version__ = "0.1.0"

# Names load on first use, so that `lrs --help` does not wait for pandas and numba.
_HOME = {
    "DecisionTable": "table.decision_table",
    "Dominance": "approximation.relations",
    "LiveTable": "approximation.live",
    "Neighbourhood": "approximation.relations",
    "all_reducts": "reduction.exact",
    "core": "reduction.reducts",
    "is_reduct": "reduction.reducts",
    "load_dataset": "datasets",
    "minimum_reduct": "reduction.exact",
    "read_table": "reading",
    "reduct": "reduction.reducts",
    "regions": "approximation.regions",
    "rules": "induction.exact_rules",
}
__all__ = list(_HOME)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOME})


if not TYPE_CHECKING:  # so that a type checker still catches a misspelt name

    def __getattr__(name: str) -> Any:
        if name in ("distributed", "estimators", "papers"):
            return import_module(f"lrs.{name}")
        if name not in _HOME:
            raise AttributeError(f"module 'lrs' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"lrs.{_HOME[name]}"), name)
        return globals()[name]
