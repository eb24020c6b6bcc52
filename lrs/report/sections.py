"""The sections of the report: a few sentences and one short table each."""

import numpy as np

from lrs.compendium.look import BLUE, COLOURS, GREY, VERMILION
from lrs.report.answer import KEEPS, advice, verdict
from lrs.report.findings import Findings
from lrs.report.holdout import FOLDS
from lrs.report.markup import Html, bar, block, count, listing, names, percent, short, table, text
from lrs.report.source import IGNORED


def reading(found: Findings) -> Html:
    source, data = found.source, found.table
    gaps = int(source.frame[list(data.attributes)].isna().to_numpy().sum())
    aside = [(short(name), why, "no") for name, why in source.aside.items()]
    aside += [(short(name), why, "yes, as you asked") for name, why in source.kept.items()]
    aside += [(short(name), "measurements that never repeat", "yes") for name in source.doubtful]
    screened = any(why != IGNORED for why in source.aside.values())
    return block(
        f"The file has {count(len(data), 'row')}. The outcome is "
        f"{names([data.decision])}, with {count(len(data.classes), 'class')}: "
        f"{names(data.classes)}. To explain it, {count(len(data.attributes), 'column')} could be "
        f"used: {names(data.attributes, 20)}.",
        *source.notes[:10],
        f"The reader made {count(len(source.notes[10:]), 'more note')}." * (len(source.notes) > 10),
        f"{count(gaps, 'cell')} had no value, which counts as a value of its own." * (gaps > 0),
        f"The reduct, the rules and the test leave out {count(data.unlabelled, 'row')} with no "
        "class." * (data.unlabelled > 0),
        "Identifiers, dates and free text tell rows apart without saying anything about them, so "
        "they are set aside. Bring a column back with --keep." * screened,
        listing(["Column", "Taken as", "Used"], aside, "lll") or "No column was set aside.",
    )


def cuts(found: Findings) -> Html:
    chosen, made = set(found.reduct.attributes), found.table.cuts
    if not made:
        return block("None was cut: no column taken as numbers has more than 10 different ones.")
    rows = []
    for name in sorted(made, key=lambda name: name not in chosen):
        points = [f"{point:.15g}" for point in made[name]]
        points = points if len(points) <= 12 else [*points[:10], "…", points[-1]]
        rows.append((short(name), f"{len(made[name]) + 1:,}", ", ".join(points) or "none"))
    caim = found.request.method == "caim"
    how = "where the classes change (CAIM)" if caim else "of equal frequency"
    return block(
        f"In {count(len(made), 'column')}, the numbers were cut into intervals {how}. A value on "
        "a cut belongs to the interval below it.",
        listing(["Column", "Intervals", "Cut at"], rows, "lll"),
    )


def conflicts(found: Findings) -> Html:
    groups, data = found.groups, found.table
    mixed, rows = groups[groups["most"] < groups["rows"]], []
    start = f"The rows with a class fall into {count(len(groups), 'group')}."
    if mixed.empty:
        return block(f"{start} None is in conflict: rows that look the same have the same class.")
    for granule, group in mixed.nlargest(5, "rows").iterrows():
        members = np.flatnonzero((found.granule == granule) & found.labelled)
        lines = ", ".join(map(str, found.source.labels.index[members[:4]]))
        counts = np.bincount(data.labels[members])
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        votes = ", ".join(f"{counts[c]:,} × {names([data.classes[c]])}" for c in order[:3])
        votes += ", …" * (len(order) > 3) + " (a tie)" * int(group["tied"])
        rows.append((f"{len(members):,}", votes, lines + ", …" * (len(members) > 4)))
    return block(
        f"{start} Conflicts: {count(len(mixed), 'group')}, with {mixed['rows'].sum():,} rows. "
        f"Ties: {count(mixed['tied'].sum(), 'group')}. So no rule on these columns, as they are "
        f"cut, can fit more than {percent(groups['most'].sum() / groups['rows'].sum())} of the "
        "rows. The largest conflicts:",
        table(["Rows", "Their classes", "Lines in the file"], rows, "lll"),
    )


def search(found: Findings) -> Html:
    chosen, start = found.reduct.attributes, found.confused
    noise = f", for all but {percent(found.tolerance)} of the rows" * (found.tolerance > 0)
    keeps = f"{KEEPS[found.request.preserve]}{noise}"
    core = f"The core is {names(found.core, 50)}." if found.core else "The core is empty."
    core += " A tolerance can do without part of it." * bool(set(found.core) - set(chosen))
    if not chosen:
        return block(f"The reduct is empty: no column is needed to keep {keeps}.", core)
    rows = [("No column yet", bar((1, VERMILION)), percent(start))]
    for step in (step for step in found.reduct.steps if step.action == "add"):
        name, errors, stays = step.attribute, step.errors or 0, step.attribute in chosen
        note = " (core)" if stays and name in found.core else "" if stays else " (dropped again)"
        drawn = bar((errors / start, VERMILION if stays else GREY))
        rows.append((f"+ {short(name)}{note}", drawn, percent(errors)))
    return block(
        f"This reduct keeps {keeps}: {names(chosen, 500)}.",
        core,
        "The search added the most telling column again and again, and then dropped those that "
        "the others had made needless. A bar shows the rows still judged otherwise than by all "
        "the columns together.",
        listing(["Step", "Rows left", ""], rows, "llr", shown=20),
    )


def regions(found: Findings) -> Html:
    data, request, rows = found.table, found.request, []
    for name, placed in found.regions.items():
        drawn = bar(*((size / len(data), COLOURS[key]) for key, size in placed.sizes.items()))
        rows.append((short(name), drawn, *(f"{size:,}" for size in placed.sizes.values())))
    limits = f"Here α is {percent(found.alpha)} and β is {percent(found.beta)}."
    if request.costs is not None:
        costs = "a wrong accept ({:g}), a wrong reject ({:g}) and a deferral ({:g})"
        limits += f" They follow from the costs of {costs.format(*request.costs)}."
        limits += " At these costs, deferring never pays." * (found.alpha == found.beta)
    basis = f"all the columns used ({len(found.basis):,}), not on the reduct alone"
    if found.tolerance:
        basis = f"the reduct ({count(len(found.basis), 'column')}), taking the others for noise"
    keys = [(COLOURS[key], key.title()) for key in ("positive", "boundary", "negative")]
    head = [Html(f'<span style="color:{colour}">■</span>&nbsp;{key}') for colour, key in keys]
    return block(
        f"{limits} The regions are computed on {basis}. regions.csv gives those of each row.",
        "Here, in the chart below and in regions.csv, a row with no class counts against every "
        "class in its group, which moves rows towards negative. Its own region is no prediction "
        "of its class." * (data.unlabelled > 0),
        table(["Class", "All rows", *head], rows, "llrrr", "wide"),
        f"These are {len(rows)} of the {len(data.classes):,} classes, the largest among them; "
        "--concept picks another." * (len(rows) < len(data.classes)),
    )


def rules(found: Findings) -> Html:
    every = found.rules
    best = every if found.concept is None else every[every["then"] == found.concept]
    # By Laplace's correction, so that neither a large coin toss nor a lucky pair comes first.
    strength = (best["support"] + 1) / (best["support"] / best["confidence"] + 2)
    best = best.loc[strength.sort_values(ascending=False, kind="stable").index]
    turn = best.groupby("then", sort=False).cumcount()
    best = best.loc[turn.sort_values(kind="stable").index[:10]]  # the classes take turns
    rows = [
        (_lines(condition), short(then), f"{support:,}", percent(sure), percent(share))
        for condition, then, support, sure, share in best.sort_index().itertuples(index=False)
    ]
    about = "" if found.concept is None else f" for {names([found.concept])}"
    single = (every["support"] == 1).mean()
    weak = f"; {percent(single)} of them rest on a single row" if single else ""
    return block(
        f"The reduct gives {count(len(every), 'rule')}, all in rules.csv{weak}. "
        + (f"The strongest{about}:" if rows else f"There is none{about}: it leads in no group."),
        table(["If", "Then", "Support", "Confidence", "Coverage"], rows, "llrrr", "wide"),
    )


def _lines(condition: str) -> Html:
    return Html(text(short(condition, 2000)).replace(" and ", " <br>and "))


def accuracy(found: Findings) -> Html:
    if (test := found.holdout) is None:
        return block(verdict(found))
    right, answered, sound = test.outcomes[found.tolerance].mean()
    among_answered = sound / answered if answered else 0
    about = "" if found.concept is None else f" on {names([found.concept])} or not"
    scores = [
        ("Always the most frequent class", 1, test.guessed.mean(), GREY),
        ("The rules, answering every row", 1, right, BLUE),
        (f"The rules{about}, deferring where unsure", answered, among_answered, BLUE),
    ]
    rows = [
        (who, bar((share, colour)), percent(share) if covered else "–", percent(covered))
        for who, covered, share, colour in scores
    ]
    copies = f" Copies of a row ({test.copies:,}) stayed in its part." if test.copies else ""
    tested, total = len(test.fold), found.labelled.sum()
    return block(
        f"To save time, this test takes a random sample of {tested:,} of the {total:,} rows. With "
        "all of them to learn from, the rules may do better." * int(tested < total),
        f"The rows were shuffled into {FOLDS} parts, and each was judged by cuts, a reduct and "
        f"rules made from the others alone.{copies}",
        table(["On rows held out", "Accuracy", "", "Coverage"], rows, "llrr"),
        verdict(found) * (len(found.table.classes) > 1),
    )


def tolerances(found: Findings) -> Html:
    test, rows = found.holdout, []
    for tolerance, chosen in found.reducts.items():
        label = f"{tolerance:g}" + " (in use)" * (tolerance == found.tolerance)
        score = percent(test.accuracy(tolerance)) if test else "–"
        rows.append((label, f"{len(chosen):,}", score))
    hint = advice(found)
    return block(
        table(["Tolerance", "Columns in the reduct", "Accuracy on rows held out"], rows, "lrr"),
        hint and f"{hint} As the best of several tries, that figure may flatter a little.",
    )
