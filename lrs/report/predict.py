"""`lrs predict`: a saved model's decisions on the rows of a new file."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from lrs.induction.rule_list import RuleList
from lrs.reading.columns import label_key
from lrs.report.screening import IDENTIFIER, screen
from lrs.report.source import read_file
from lrs.report.text import write_sheet
from lrs.support.files import replacing


def predict(options: dict) -> list[str]:
    """Write each row's decision, and return a summary as lines of text."""
    if (out := Path(options["out"])).exists():
        raise ValueError(f"{out} exists already: remove it, or give `out` another name")
    model = RuleList.load(options["model"])
    types = {
        name: "number" if kind == "number" or levels == ["False", "True"] else "text"
        for name, kind, levels in model.attributes
    }
    options["missing"] = [*pd.Series(model.reading.get("missing")), *(options["missing"] or [])]
    options["decimal"] = options["decimal"] or model.reading.get("decimal")
    frame, _, _, lines, notes = read_file(options, types)
    for name, _, levels in model.attributes:
        # In training, the reader made one label of `Yes` and `yes`, unless they were kept apart.
        known = {label_key(level): level for level in levels}
        if types[name] == "text" and len(known) == len(levels):
            words = frame[name].dropna().unique()
            frame[name] = frame[name].map({w: known.get(label_key(w), w) for w in words})

    # A model that was saved from Python does not know its table's identifiers.
    identifiers = model.reading.get("identifiers") or [
        name for name in frame if name not in types and _identifies(frame[name].head(1000))
    ]
    rules = model.rules()
    columns = {
        "predicted": rules["then"],
        "estimate": model.estimate(model.concept),
        "decision": model.decisions(model.concept),
        "rule": rules.index,
    }
    decided = pd.DataFrame(columns).take(model.match(frame))
    with replacing(out) as draft:
        write_sheet(
            draft, [("line in file", lines), *frame.filter(identifiers).items(), *decided.items()]
        )
    about = "their predicted class" if model.concept is None else repr(model.concept)
    counts = ", ".join(f"{n:,} {name}" for name, n in decided.groupby("decision").size().items())
    return [
        f"{len(frame):,} rows, for {about}: {counts}",
        f"Rows with a value that training never saw: {model.unseen(frame):,}",
        *notes,
        f"The decisions are in {out}",
    ]


def _identifies(text: pd.Series) -> bool:
    with suppress(ValueError):  # as text, measurements would pass for codes
        text = pd.to_numeric(text)
    return screen(text) == IDENTIFIER
