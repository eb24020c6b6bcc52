"""The smallest reduct and all reducts of the twelve tables of Li et al. (2020), cut by CAIM."""

from collections import Counter
from collections.abc import Hashable
from functools import partial
from itertools import islice
from timeit import timeit

import pandas as pd

from lrs.approximation.regions import regions
from lrs.compendium.distribution_experiments import NAMES, RIVALS, prepared
from lrs.compendium.experiment import Experiment, Settings
from lrs.reduction.exact import all_reducts, minimum_reduct
from lrs.reduction.greedy import deletions, suffices
from lrs.reduction.kinds import Preserve, relabel
from lrs.reduction.reducts import is_reduct, reduct
from lrs.table.decision_table import DecisionTable


def proved(
    table: DecisionTable, preserve: Preserve = "maximum_distribution"
) -> tuple[Hashable, ...]:
    """A smallest reduct, checked. It has no time limit, so a slow machine finds the same."""
    found = minimum_reduct(table, preserve, time_limit=None)
    if not (found.optimal and is_reduct(table, found.attributes, preserve)):
        raise AssertionError(f"{found} is not a proved smallest reduct")
    return found.attributes


def _sizes(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(raw), []
    problem = relabel(table, "maximum_distribution")
    answers = {method: run(table).attributes for method, run in {**RIVALS, "lrs": reduct}.items()}
    for method, attributes in (answers | {"minimum": proved(table)}).items():
        chosen = [table.attributes.index(attribute) for attribute in attributes]
        spare = len(list(deletions(chosen, partial(suffices, problem))))
        valid = is_reduct(table, attributes).valid
        rows.append({"method": method, "size": len(chosen), "spare": spare, "consistent": valid})
    times: list[float] = []
    while sum(times) < 0.02:  # the best of several calls, where one is too short to time well
        times.append(timeit(lambda: minimum_reduct(table, time_limit=None), number=1))
    return pd.DataFrame([*rows[:-1], rows[-1] | {"seconds": float(f"{min(times):.2g}")}])


def _census(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, most = prepared(raw), settings.options["most_reducts"]
    found = list(islice(all_reducts(table), most + 1))
    holding = Counter(attribute for some in found for attribute in some)
    frame = pd.DataFrame({"attribute": table.attributes, "reducts": len(found)})
    frame["holding"] = pd.array([holding[attribute] for attribute in table.attributes], "Int64")
    frame["largest"] = pd.array([max(map(len, found))] * len(frame), "Int64")
    if len(found) > most:  # the first reducts of a search are no fair sample
        frame.loc[:, ["holding", "largest"]] = pd.NA
    return frame


def _regions(name: str, raw: DecisionTable, settings: Settings) -> pd.DataFrame:
    table, rows = prepared(raw), []
    sizes: dict[bytes, int] = {}  # thresholds that give the same regions pose the same problem
    for percent in range(50, 101, 5):
        found = regions(table, table.classes[0], percent / 100, 1 - percent / 100)
        if (key := found.region.tobytes()) not in sizes:
            sizes[key] = len(proved(table, found))
        rows.append({"alpha": percent / 100, "size": sizes[key], **found.sizes})
    return pd.DataFrame(rows)


SIZES = Experiment(
    "exact_sizes", NAMES, _sizes, ["method"], ["size", "spare", "consistent"], repeated=False
)
CENSUS = Experiment(
    "exact_census",
    NAMES,
    _census,
    ["attribute"],
    ["reducts", "holding", "largest"],
    options={"most_reducts": 10_000},
    repeated=False,
)
REGIONS = Experiment(
    "exact_regions",
    NAMES,
    _regions,
    ["alpha"],
    ["size", "positive", "boundary", "negative"],
    repeated=False,
)
