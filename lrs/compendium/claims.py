"""A paper's claim, with the evidence that a run gives and the verdict that follows."""

from collections.abc import Iterable
from dataclasses import dataclass

VERDICTS = ("holds only when", "holds", "does not hold", "not tested")
UNTESTED = "None", "not tested: this run lacks the tables"  # as evidence and verdict

Finding = tuple[str, str, str]  # a claim, its evidence and its verdict


@dataclass(frozen=True)
class Claim:
    """`verdict` starts with one of `VERDICTS`; `notebook` is a file's name without `.ipynb`.

    >>> Claim("Li et al. (2020)", "Theorem 1", "3 rows", "does not hold", "04_theory").outcome
    'does not hold'
    """

    paper: str
    claim: str
    evidence: str
    verdict: str
    notebook: str

    def __post_init__(self) -> None:
        if not self.verdict.startswith(VERDICTS):
            raise ValueError(f"the verdict {self.verdict!r} starts with none of {VERDICTS}")

    @property
    def outcome(self) -> str:
        """The verdict without its condition or reason, for counting."""
        return next(start for start in VERDICTS if self.verdict.startswith(start))


def verdict(always: object, sometimes: object = False, when: str = "") -> str:
    """The verdict on a claim that holds always, or else at least `when` a condition is met."""
    return "holds" if always else f"holds only when {when}" if sometimes else "does not hold"


def markdown(claims: Iterable[Claim], links: bool = False) -> str:
    """The claims as a table for `IPython.display.Markdown`, with links to notebooks if wished.

    >>> print(markdown([Claim("A paper", "$|X| > 0$", "9 of 9 tables", "holds", "01_sets")]))
    | Claim | Evidence | Verdict |
    |:--|:--|:--|
    | $\\|X\\| > 0$ | 9 of 9 tables | **holds** |
    """
    header = ["Claim", "Evidence", "Verdict"] + ["Notebook"] * links
    lines = [f"| {' | '.join(header)} |", "|:--" * len(header) + "|"]
    for claim in claims:
        ruling = claim.verdict.replace(claim.outcome, f"**{claim.outcome}**", 1)
        link = f"[{claim.notebook.partition('_')[0]}]({claim.notebook}.ipynb)"
        cells = [claim.claim, claim.evidence, ruling] + [link] * links
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return "\n".join(lines)
