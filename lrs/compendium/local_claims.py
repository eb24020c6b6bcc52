"""Verdicts on the experiments of Xu and Zhou (2023), and with them on the whole paper.

Verdicts rest on comparisons, which are the same on every machine; the times stand beside them.
"""

from collections.abc import Callable

from pandas import DataFrame, Series

from lrs.compendium.claims import UNTESTED, Claim, verdict
from lrs.compendium.local_experiments import EXTREMES, PRINTED, SCALING, SIZES, THRESHOLDS, VARIANTS
from lrs.compendium.local_theory import PAPER, theory_claims
from lrs.compendium.run import Run
from lrs.datasets import REGISTRY

CLEAR = 0.9  # one cost is clearly below another when it is at most this share of it


def medians(results: DataFrame, by: str, measure: str = "comparisons") -> DataFrame:
    """The median over the repeats: a row for each table and value of `by`, a column a method."""
    return results.groupby(["table", by, "method"])[measure].median().unstack().astype(float)


def choices(variants: DataFrame) -> DataFrame:
    """Comparisons / |U|² of each algorithm, and of FADLLRS under both stop rules."""
    cost = variants.assign(cost=variants["comparisons"] / variants["rows"] ** 2)
    wide = cost.pivot(index=["table", "bins", "percent"], columns="method", values="cost")
    small = wide.index.get_level_values("percent") <= 50
    for rule in ("", " (match)"):
        wide[f"FADLLRS{rule}"] = wide["Algorithm 1"].where(small, wide[f"Algorithm 2{rule}"])
    return wide


def _count(cases: Series) -> str:
    return f"{cases.sum()} of {len(cases)}"


def _against_clrs(results: DataFrame, by: str, measure: str = "comparisons") -> Series:
    cost = medians(results, by, measure)
    return (cost["FADLLRS"] / cost["CLRS"]).fillna(1)


def _table_2() -> tuple[str, str]:
    wrong = []
    for table, shape in PRINTED.items():
        entry = REGISTRY[table]
        ours = {"rows": entry.rows, "attributes": entry.attributes, "classes": len(entry.classes)}
        for (what, actual), printed in zip(ours.items(), shape, strict=True):
            if actual != printed:
                wrong.append(f"{entry.title} has {actual:,} {what}, not {printed:,}")
    name = "The table called Parkinsons Telemonitoring has the shape of Wall-Following"
    return ". ".join([*wrong, name]), f"holds only when {len(wrong)} figures and a name are amended"


def _faster_by_size(sizes: DataFrame) -> tuple[str, str]:
    sizes = sizes[sizes["percent"] != 50]  # there the paper allows either algorithm
    work, time = _against_clrs(sizes, "percent"), _against_clrs(sizes, "percent", "seconds")
    small = work.index.get_level_values("percent") <= 50
    parts = [
        f"{side}: a tenth or more of the comparisons saved in {_count(work[rows] <= CLEAR)} cases, "
        f"and a median {time[rows].median():.0%} of CLRS's time"
        for side, rows in (("Under half of the rows in $X$", small), ("Above half", ~small))
    ]
    return ". ".join([*parts, f"More comparisons in {_count(work > 1)}"]), verdict(
        (work <= CLEAR).mean() >= 0.75,
        (work[~small] <= CLEAR).mean() >= 0.75,
        "$X$ has over half of the rows; otherwise they are about level",
    )


def _faster_by_threshold(thresholds: DataFrame) -> tuple[str, str]:
    work, time = (_against_clrs(thresholds, "alpha", m) for m in ("comparisons", "seconds"))
    clear = (work <= CLEAR).groupby("table").all()
    larger = Series({t: 2 * REGISTRY[t].counts[0] > REGISTRY[t].rows for t in clear.index})
    evidence = f"A tenth or more of the comparisons saved throughout on {_count(clear)} tables"
    for which, tables in (("those", clear.index[clear]), ("the others", clear.index[~clear])):
        if len(tables):
            evidence += f"; on {which}, a median {time.loc[tables].median():.0%} of CLRS's time"
    when = "the first class has over half of the rows; otherwise they are level"
    return evidence, verdict(clear.all(), clear.any() and clear.equals(larger), when)


def _rises_and_falls(sizes: DataFrame, variants: DataFrame) -> tuple[str, str]:
    def humped(cost: Series) -> Series:
        curve = cost.unstack("percent")
        return (curve[10] < curve[50]) & (curve[90] < curve[60])

    work, time = (
        humped(medians(sizes, "percent", m)["FADLLRS"]) for m in ("comparisons", "seconds")
    )
    early, late = (humped(choices(variants)[name]) for name in ("FADLLRS", "FADLLRS (match)"))
    return (
        f"Up from 10% to 50% and down from 60% to 90% on {_count(work)} tables in comparisons, and "
        f"{time.sum()} in time. Across bin counts on {_count(early)} curves, but on {late.sum()} "
        "if the stop is tested only after a match",
        verdict(
            work.all() and late.all(),
            work.mean() >= 0.75,
            "the stop is tested after every comparison or granules are large",
        ),
    )


def _picks_the_cheaper(variants: DataFrame) -> tuple[str, str]:
    cost = choices(variants[variants["percent"] != 50])  # there the paper allows either
    right = cost["FADLLRS"] <= cost[["Algorithm 1", "Algorithm 2"]].min(axis=1)
    small = right.index.get_level_values("percent") <= 50
    mostly = right[small].groupby("bins").mean() >= 0.75
    coarse = f", or mostly at up to {mostly[mostly].index.max()} bins" if mostly.any() else ""
    by_bins = [f"{_count(r)} at {bins} bins" for bins, r in right[small].groupby("bins")]
    return (
        f"Above half of the rows in {_count(right[~small])} cases. Under half in "
        + ", ".join(by_bins),
        verdict(right.all(), right[~small].all(), f"$X$ has over half of the rows{coarse}"),
    )


def _grows_with_alpha(thresholds: DataFrame, extremes: DataFrame) -> tuple[str, str]:
    work = medians(thresholds, "alpha")["FADLLRS"].unstack("alpha")
    rising = (work.diff(axis=1).iloc[:, 1:] >= 0).all(axis=1)
    growth = work[0.95] / work[0.5]
    fewest = extremes["bins"].min()
    coarse = medians(extremes[extremes["bins"] == fewest], "alpha")["FADLLRS"].unstack("alpha")
    return (
        f"Comparisons never fall on {_count(rising)} tables. From α = 0.5 to 0.95 they grow by a "
        f"median {growth.median() - 1:.1%}, at most {growth.max() - 1:.0%}; with {fewest} bins by "
        f"a median {(coarse[0.95] / coarse[0.5]).median() - 1:.0%}",
        verdict(
            rising.all() and (growth * CLEAR >= 1).all(),
            rising.all(),
            "many granules straddle $X$; otherwise it is all but level",
        ),
    )


def _grows_and_is_level(sizes: DataFrame, thresholds: DataFrame, method: str) -> tuple[str, bool]:
    grows = medians(sizes, "percent")[method].groupby("table").is_monotonic_increasing
    level = medians(thresholds, "alpha")[method].groupby("table").nunique() == 1
    text = f"comparisons grow with $X$ on {_count(grows)} tables, and ignore α and β on "
    return text + _count(level), grows.all() and level.all()


def _clrs(sizes: DataFrame, thresholds: DataFrame) -> tuple[str, str]:
    evidence, holds = _grows_and_is_level(sizes, thresholds, "CLRS")
    return f"Its {evidence}", verdict(holds)


def _dllrs(sizes: DataFrame, thresholds: DataFrame) -> tuple[str, str]:
    costs = medians(sizes, "percent"), medians(thresholds, "alpha")
    two, three = (_count(cost["FADLLRS"] < cost["DLLRS"]) for cost in costs)
    return (
        f"FADLLRS makes fewer comparisons than our reconstruction in {two} cases of Figure 2 and "
        f"{three} of Figure 3. The reconstruction's "
        + _grows_and_is_level(sizes, thresholds, "DLLRS")[0],
        "not tested: we have only a reconstruction of DLLRS",
    )


def experiment_claims(
    sizes: DataFrame, thresholds: DataFrame, variants: DataFrame, extremes: DataFrame
) -> list[Claim]:
    """The verdicts of the chapter on the experiments."""

    def judged(claim: str, judge: Callable[..., tuple[str, str]], *needed: DataFrame) -> Claim:
        lacking = any(results.empty for results in needed)
        found = UNTESTED if lacking else judge(*needed)
        return Claim(PAPER, claim, *found, "03_double_local_experiments")

    return [
        judged("Table 2 describes the nine tables", _table_2),
        judged("Figure 2: FADLLRS is generally faster than CLRS", _faster_by_size, sizes),
        judged("Figure 2: its time rises, then falls with $X$", _rises_and_falls, sizes, variants),
        judged("Algorithm 3 picks the cheaper of Algorithms 1 and 2", _picks_the_cheaper, variants),
        judged("Figure 3: FADLLRS is always well ahead of CLRS", _faster_by_threshold, thresholds),
        judged("Figure 3: its time grows with α", _grows_with_alpha, thresholds, extremes),
        judged("CLRS's time grows with $X$ and ignores the thresholds", _clrs, sizes, thresholds),
        judged("DLLRS's does too, and FADLLRS is faster than DLLRS", _dllrs, sizes, thresholds),
    ]


def claims(run: Run) -> list[Claim]:
    """Every claim of the paper that we test, in the order of the chapters."""
    scaling, *others = map(run.results, (SCALING, SIZES, THRESHOLDS, VARIANTS, EXTREMES))
    return theory_claims(scaling) + experiment_claims(*others)
