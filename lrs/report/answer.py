"""The few sentences that open the report, and that the command prints."""

from lrs.report.findings import Findings
from lrs.report.holdout import FEWEST_ROWS
from lrs.report.markup import Html, block, count, names, percent, printable, short, text
from lrs.report.screening import DATE, IDENTIFIER, TEXT

KEEPS = {
    "maximum_distribution": "the most frequent class of each group",
    "positive_region": "the class of each group that has only one",
    "generalized_decision": "the classes that occur in each group",
    "distribution": "the share of each class in each group",
}


class Answer:
    """Questions and their answers, as HTML in Jupyter and as text anywhere else."""

    def __init__(self, found: Findings) -> None:
        table = found.table
        self.title = f"What decides {names([table.decision])}?"
        self.about = (
            f"{short(found.source.name)}: {count(len(table), 'row')}, "
            f"{count(len(table.attributes), 'column')} used, {count(len(table.classes), 'class')}"
        )
        parts = {"Which columns matter?": [_columns(found)]}
        if len(table.classes) > 1:
            parts["How many cases can be decided?"] = _cases(found)
            parts["Does it hold on unseen rows?"] = [verdict(found), advice(found)]
        parts["Anything to check?"] = _cautions(found)
        self.parts = {key: " ".join(filter(None, said)) for key, said in parts.items() if said}

    def __repr__(self) -> str:
        lines = [self.about, *(f"{key} {said}" for key, said in self.parts.items())]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        parts = "\n".join(f"<h3>{key}</h3>{block(said)}" for key, said in self.parts.items())
        top = f'<h1>{text(self.title)}</h1>\n<p class="about">{text(self.about)}</p>'
        return Html(f'{top}\n<div class="answer">\n{parts}\n</div>')._repr_html_()


def _columns(found: Findings) -> str:
    table, kept = found.table, set(found.reduct.attributes)
    decision, noise = names([table.decision]), percent(found.tolerance)
    if len(table.classes) == 1:
        return f"None: {decision} is always {names(table.classes)}, so there is nothing to explain."
    if not kept and found.tolerance:
        return f"None is needed for {decision} if {noise} of the rows may be wrong."
    if not kept and found.request.preserve == "maximum_distribution":
        return (
            f"No column changes which {decision} is the most likely. To find those that change "
            "how likely it is, use --preserve distribution."
        )
    if not kept:
        return f"None is needed to keep {KEEPS[found.request.preserve]}."
    chosen = [s.attribute for s in found.reduct.steps if s.action == "add" and s.attribute in kept]
    if len(table.attributes) == 1:
        return f"There is only {names(chosen)}, and it is needed to judge {decision}."
    if len(kept) == len(table.attributes):
        return f"It takes them all to judge {decision}. Most telling first: {names(chosen)}."
    return (
        f"{len(kept):,} of the {len(table.attributes):,} columns "
        f"{'tells' if len(kept) == 1 else 'tell'} {decision} as well as all of them together"
        f"{f', if {noise} of the rows may be noise' if found.tolerance else ''}: {names(chosen)}."
    )


def _cases(found: Findings) -> list[str]:
    """The count among the rows with a class: a missing class is no evidence against any."""
    split = yes, unsure, no = found.split(found.alpha, found.beta, labelled_only=True)
    rows, decided = sum(split), yes if found.concept is None else yes + no
    which = " with a class" if found.table.unlabelled else ""
    start = f"{decided:,} of {rows:,}{which} ({percent(decided / rows)})"
    if found.concept is None:
        said = [
            f"{start}: each of these has the same class as at least {percent(found.alpha)} of the "
            f"rows{which} that look like it."
        ]
    else:
        said = [
            f"{start}: for {names([found.concept])}, {yes:,} can be accepted and {no:,} rejected, "
            f"which leaves {unsure:,} open."
        ]
    if (alone := (found.labelled_size[found.labelled] == 1).mean()) >= 0.2:
        said.append(
            f"But {percent(alone)} of the rows{which} look like no other, so nothing contradicts "
            "them."
        )
    return said


def without_class(found: Findings) -> str:
    """What rows with no class do to the regions, if there are any."""
    if not found.table.unlabelled:
        return ""
    counted = found.split(found.alpha, found.beta)[0]
    left_out = found.split(found.alpha, found.beta, labelled_only=True)[0]
    whose = "their own class" if found.concept is None else names([found.concept])
    effect = f"That cuts the rows accepted for {whose} from {left_out:,} to {counted:,}. "
    return (
        f"The class is missing in {count(found.table.unlabelled, 'row')}, which the regions put "
        f"outside every class. {effect if counted < left_out else ''}If such rows are merely "
        "unknown, remove them from the file before you rely on the regions."
    )


def verdict(found: Findings) -> str:
    """Whether the rules predict, or only memorise the table."""
    if (test := found.holdout) is None:
        return f"There is no telling: a test needs {FEWEST_ROWS} different rows with a class."
    accuracy, guess = test.accuracy(found.tolerance), test.guessed.mean()
    sampled = len(test.fold) < found.labelled.sum()
    sample = f" (in a sample of {len(test.fold):,})" if sampled else ""
    figures = (
        f"right on {percent(accuracy)} of the rows held out{sample}, against {percent(guess)} for "
        "always guessing the most frequent class"
    )
    fit = f"fits {percent(found.fit)} of the rows that it was made from"
    # How much of what guessing gets wrong the rules seem to mend, and how much they do mend.
    seems, does = found.fit - found.class_sizes.max() / found.labelled.sum(), accuracy - guess
    if not test.beats(test.outcomes[found.tolerance]["right"], test.guessed):
        if seems <= 0.1 * (1 - guess):
            return f"The rules add nothing clear: they were {figures}."
        doubt = "Not beyond chance: as far as this test can tell," if does > 0 or sampled else "No:"
        return f"{doubt} the reduct only memorises the table. It {fit}, but was {figures}."
    if found.fit - accuracy > min(0.1, seems / 2):
        return f"In part: the rules were {figures}. The reduct {fit}, so some are memorised."
    return f"Yes: the rules were {figures}."


def advice(found: Findings) -> str:
    """A tolerance that is clearly more accurate than the one in use, or as good and far smaller."""
    tried = [tolerance for tolerance, chosen in found.reducts.items() if chosen]
    if (test := found.holdout) is None or not tried:
        return ""
    best = max(tried, key=lambda t: (test.accuracy(t), -len(found.reducts[t])))
    right, now = test.outcomes[best]["right"], test.outcomes[found.tolerance]["right"]
    smaller = 3 * len(found.reducts[best]) <= 2 * len(found.reduct.attributes)
    if not (test.beats(right, test.guessed) and (smaller or test.beats(right, now))):
        return ""
    return (
        f"Try --tolerance {best:g}, which was right on {percent(right.mean())} and keeps "
        f"{count(len(found.reducts[best]), 'column')}: {names(found.reducts[best], 6)}."
    )


def _cautions(found: Findings) -> list[str]:
    source, table, chosen, said = found.source, found.table, found.reduct.attributes, []
    for reason in (IDENTIFIER, DATE, TEXT):
        if columns := [name for name, why in source.aside.items() if why == reason]:
            said.append(f"Set aside as {reason}: {names(columns, 5)}.")
    if said:
        said.append("Bring a column back with --keep.")
    varied = [n for n in chosen if n not in table.cuts and source.frame[n].nunique() > 100]
    if risky := [name for name in chosen if name in source.kept or name in varied]:
        said.append(f"The reduct rests on {names(risky)}, which may only tell the rows apart.")
    if doubtful := [name for name in chosen if name in source.doubtful]:
        said.append(f"No value repeats in {names(doubtful)}: if that is a code, use --ignore.")
    if len(table.classes) > 10 and found.request.decision is None:
        said.append("The last column was taken as the outcome; --decision picks another.")
    if len(table.classes) > 10 and source.frame[table.decision].dtype.kind in "iuf":
        said.append("Each number in the outcome is a class; for ranges, use --decision-bins 3.")
    if table.unlabelled:
        said.append(without_class(found))
    return said
