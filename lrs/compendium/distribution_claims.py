"""The claims of Li et al. (2020), each with a verdict computed from a run's results."""

from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

from lrs.compendium.claims import UNTESTED, Claim, Finding, verdict
from lrs.compendium.distribution_experiments import NAMES, OUTPUTS, TABLES, TIMES, census
from lrs.compendium.run import Run
from lrs.datasets import REGISTRY
from lrs.papers.li import definitions as plainly
from lrs.papers.li.algorithms import mdrauce, mdraudd, q_mdra

PAPER = "Li et al. (2020)"
NEW, OLD = ["MDRAUCE", "MDRAUDD"], ["Q-MDRA", "QGARA-FS"]
LARGE = ["satimage", "segment", "waveform"]  # our reading of "larger": over 1,000 rows
# What the paper's prose says of its Table 2: the tables, and the range of their dependency.
STATED = {
    "= 1": (["wpbc", "wine", "sonar"], pd.Interval(1.0, 1.0, "both")),
    "≥ 0.981": (["satimage", "segment", "wdbc", "waveform"], pd.Interval(0.981, 1.0, "both")),
    "< 0.981": (["vehicle", "ionosphere", "glass", "heart", "pima"], pd.Interval(0, 0.981, "left")),
}
PLAIN_CORE = "QGARA-FS (plain core)"


def claims(run: Run) -> list[Claim]:
    """Every claim of the paper."""
    return theory_claims(run) + experiment_claims(run)


def theory_claims(run: Run) -> list[Claim]:
    """The claims that need no UCI table."""
    found = _theory(census(run.settings.seed))
    return [Claim(PAPER, *finding, "04_maximum_distribution_theory") for finding in found]


def experiment_claims(run: Run) -> list[Claim]:
    """The claims about the twelve tables."""
    tables, outputs, times = map(run.results, (TABLES, OUTPUTS, TIMES))
    found = [*_dependencies(tables), *_answers(outputs), *_speeds(times)]
    return [Claim(PAPER, *finding, "05_maximum_distribution_experiments") for finding in found]


def titles(names: Iterable[str]) -> str:
    """The tables' names as they are printed."""
    return ", ".join(REGISTRY[name].title for name in names) or "none"


def _theory(sets: pd.DataFrame) -> Iterator[Finding]:
    wrong = sets[sets["Theorem 1"] != sets["consistent"]]
    yield (
        "Q-MDRA's first defect: its test of consistency (Theorem 1) is blind to ties",
        f"It passes {len(wrong):,} inconsistent sets among {len(sets):,}, the first in a table of "
        f"{wrong['rows'].min()} rows; {(~wrong['tied']).sum()} of them in tables with no tie",
        verdict(len(wrong) and wrong["tied"].all()),
    )
    xor = plainly.from_digits("a b d", "000 011 101 110")
    chosen, gamma = q_mdra(xor).attributes, partial(plainly.consistency, *plainly.plain(xor))
    yield (
        r"Q-MDRA's second defect: it can stop short of $\gamma^{MD}_C$",
        f"On XOR it stops with {len(chosen)} attributes, at {gamma(chosen)} against {gamma('ab')}",
        verdict(gamma(chosen) < gamma("ab")),
    )
    for name, test, statement in [
        ("Theorem 2", "Theorem 2", "it separates every pair that TGran separates"),
        ("Theorem 3", "Theorem 3", r"$H(\mathrm{TGran} \mid B) = 0$"),
        ("Theorem 4", "Theorem 4", r"$\gamma_B(\mathrm{TGran}) = 1$"),
        ("Remark on Theorem 4", "δ = 1", r"$\delta_B(\mathrm{TGran}) = 1$"),
    ]:
        agree = sets[test] == sets["consistent"]
        evidence = f"True of {agree.sum():,} of {len(sets):,} attribute sets"
        evidence += f", in {sets['table'].nunique():,} tables"
        yield f"{name}: $B$ is consistent exactly when {statement}", evidence, verdict(agree.all())
    example = plainly.stand_in()
    chosen_by = [search(example).attributes for search in (q_mdra, mdrauce, mdraudd)]
    reducts = [plainly.is_reduct(*plainly.plain(example), B) for B in chosen_by]
    yield (
        "The worked example: Q-MDRA misses the reduct, and MDRAUCE and MDRAUDD find it",
        "On a stand-in for Table 1 they choose "
        + "; ".join(" ".join(map(str, B)) for B in chosen_by),
        "not tested: we lack Table 1, and chose the stand-in to give these answers"
        if reducts == [False, True, True]
        else "does not hold",
    )


def _dependencies(tables: pd.DataFrame) -> Iterator[Finding]:
    whole = tables[tables["rows"] == [REGISTRY[name].rows for name in tables["table"]]]
    for stated, (names, interval) in STATED.items():
        claim = rf"Table 2: $\gamma_C$ {stated} for {titles(names)}"
        gamma = whole[whole["table"].isin(names)].set_index(["discretizer", "table"])["gamma"]
        if gamma.empty:
            yield claim, *UNTESTED
            continue
        misses, parts = [], []
        for discretizer, label in (("CAIM", "CAIM"), ("CAIM + 1", "with one more interval")):
            outside = {name: g for name, g in gamma[discretizer].items() if g not in interval}
            others = ", ".join(f"{titles([name])} {g:.4f}" for name, g in outside.items())
            tried = len(gamma[discretizer])
            parts.append(
                f"{label}: {tried - len(outside)} of {tried}" + f" ({others})" * bool(others)
            )
            misses.append(others)
        when = "CAIM takes one more interval"
        yield claim, "; ".join(parts), verdict(not misses[0], not misses[1], when)


def _answers(outputs: pd.DataFrame) -> Iterator[Finding]:
    defects = "Q-MDRA's answer need not be consistent"
    correct = "MDRAUCE and MDRAUDD return maximum distribution reducts"
    if outputs.empty:
        yield from ((claim, *UNTESTED) for claim in (defects, correct))
        return
    good = outputs.groupby("method")[["consistent", "minimal"]].sum()
    count = outputs["table"].nunique()
    bad = count - good["consistent"]
    yield (
        defects,
        f"Inconsistent on {bad['Q-MDRA']} of {count} tables; "
        f"on {bad['Q-MDRA (going on)']} if it goes on past a stall",
        "holds" if bad["Q-MDRA"] else "not tested: no table of this run provokes it",
    )
    consistent, minimal = (good.loc[NEW] == count).all()
    parts = [f"{m}: consistent on {c}, minimal on {k}" for m, c, k in good.loc[NEW].itertuples()]
    evidence = f"Of {count} tables, " + "; ".join(parts)
    yield correct, evidence, verdict(consistent and minimal, consistent, "a deletion pass follows")


def contest(
    times: pd.DataFrame, winners: list[str], losers: list[str], share: float = 1.0
) -> pd.DataFrame:
    """For each table: does every winner cost less than `share` of what every loser costs?

    The columns "time" and "work" hold 1 for yes, -1 for no, and 0 where the quartiles overlap.
    "time ratio" and "work ratio" divide the dearest winner's median by the cheapest loser's.
    """
    runs = times[times["method"].isin(winners + losers)].groupby(["table", "method"])
    quartiles = runs[["seconds", "examined"]].quantile([0.25, 0.5, 0.75]).astype(float)
    answers = {}
    for cost, column in (("time", "seconds"), ("work", "examined")):
        wide = quartiles[column].unstack("method")
        low, mid, high = (wide.xs(q, level=1) for q in (0.25, 0.5, 0.75))
        yes = high[winners].max(axis=1) < share * low[losers].min(axis=1)
        no = low[winners].max(axis=1) >= share * high[losers].min(axis=1)
        answers[cost] = yes.astype(int) - no
        answers[f"{cost} ratio"] = mid[winners].max(axis=1) / mid[losers].min(axis=1)
    return pd.DataFrame(answers)


def _judged(answers: pd.DataFrame, needed: int | None) -> tuple[str, str]:
    """Evidence and verdict, if `needed` of the twelve tables (None: all here) must agree."""
    yes, close = ((answers[["time", "work"]] == answer).sum() for answer in (1, 0))
    absent = 0 if needed is None else len(NAMES) - len(answers)
    met, possible = (n >= (needed or len(answers)) for n in (yes, yes + close + absent))
    evidence = "cost ratio {time ratio:.2f} in time, {work ratio:.2f} in work"
    evidence = evidence.format_map(answers.median())
    if len(answers) > 1:
        unclear = f" ({close['time']} too close to call)" * bool(close["time"])
        tally = f"on {yes['time']} of {len(answers)} in time{unclear} and {yes['work']} in work"
        evidence = f"{tally}; median {evidence}"
    if met.all() or not possible.any():
        return evidence, verdict(met.all())
    if met.any():
        undecided = f" (undecided in {met.idxmin()})" if possible.all() else ""
        return evidence, f"holds only when cost is counted in {met.idxmax()}{undecided}"
    reason = "tables are missing" if absent else "it fails in work; the times are too close"
    return evidence, f"not tested: {reason}"


def _either_core(halving: tuple[str, str], plain: tuple[str, str]) -> tuple[str, str]:
    """We do not know how the paper's QGARA-FS found its core, so the plain way gets a say too."""
    (evidence, own), (other_evidence, other) = halving, plain
    if other == own or own == "holds" or not other.startswith("holds"):
        return halving
    if other != "holds":
        start = f"{other} and"
    else:
        start = f"{own}, or" if own.startswith("holds") else "holds only when"
    evidence += f". With a plain core: {other_evidence}"
    return evidence, f"{start} QGARA-FS finds its core the plain way"


def _speeds(times: pd.DataFrame) -> Iterator[Finding]:
    (CE, DD), (Q, FS), most = NEW, OLD, len(NAMES) // 2 + 1
    wine, large = (times[times["table"].isin(names)] for names in (["wine"], LARGE))
    # A round's mean and standard deviation over the tables each race as if they were one table.
    several = times if times["table"].nunique() > 1 else times.iloc[:0]
    rounds = several.groupby(["repeat", "round", "method"])[["seconds", "examined"]]
    mean, spread = (rounds.agg(how).reset_index().assign(table=how) for how in ("mean", "std"))
    for claim, runs, winners, losers, share, needed in [
        ("MDRAUDD is the fastest on 11 of the 12 tables", times, [DD], [CE, *OLD], 1, 11),
        ("MDRAUDD mostly halves the time of Q-MDRA and QGARA-FS", times, [DD], OLD, 0.5, most),
        ("MDRAUCE beats Q-MDRA on 9 tables", times, [CE], [Q], 1, 9),
        ("Q-MDRA beats MDRAUCE and MDRAUDD on Wine", wine, [Q], NEW, 1, None),
        ("Q-MDRA loses to both on large tables (over 1,000 rows)", large, NEW, [Q], 1, None),
        ("QGARA-FS loses to the other three on most tables", times, [Q, *NEW], [FS], 1, most),
        ("MDRAUCE and MDRAUDD are the fastest on average", mean, NEW, OLD, 1, None),
        ("Their times vary least across tables (standard deviation)", spread, NEW, OLD, 1, None),
        ("Dropping rows speeds up MDRAUDD", times, [DD], [f"{DD} (keeping)"], 1, most),
    ]:
        if runs.empty:
            yield claim, *UNTESTED
            continue
        evidence, ruling = _judged(contest(runs, winners, losers, share), needed)
        if FS in losers:
            plain = [PLAIN_CORE if method == FS else method for method in losers]
            other = _judged(contest(runs, winners, plain, share), needed)
            evidence, ruling = _either_core((evidence, ruling), other)
        yield claim, evidence[0].upper() + evidence[1:], ruling
