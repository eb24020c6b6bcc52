"""Columns to distrust: those that name a row or its time, and those that give its class away."""

import re

import numpy as np
import pandas as pd

IDENTIFIER, TEXT, DATE = "an identifier", "free text", "dates or times"
GIVEAWAY = 0.15  # of the mistakes that chance would make; for two even classes, 96% right

# Names, once split into lower-case words.
_ID = (
    r"\b(id|uid|uuid|guid|identifier)\b"
    r"|\b(case|client|customer|item|order|patient|product|record|row|sample|subject|user)id\b"
)
_LABEL = r"(\b(code|e?mail|key|name|no|nr|num|number|phone|ref|serial|sku)|#|^row)$"
_WHEN = r"\b(date|datetime|dob|timestamp|epoch)\b|ed (at|on)$"

# Values.
_MONTH = r"(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY, _YEAR = r"[0-3]?\d(st|nd|rd|th|\.)?", r"(\d\d|\d{4})"
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|[a-z]{3,4}|[-+]\d\d:?(\d\d)?)?"
_DATE = (
    rf"(?i)([a-z]{{3,9}},? )?({_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}"
    r"|(19|20)\d\d[-/][01]\d|[01]?\d/(19|20)\d\d|\d{4}年\d\d?月(\d\d?日)?"
    rf"|({_DAY}[-/ ]?)?{_MONTH},?[-/ ]?{_YEAR}|{_DAY}[- ]{_MONTH}|{_MONTH} {_DAY},? {_YEAR})"
    rf"((,? |t| at ){_CLOCK})?|{_CLOCK}|(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
)


def screen(column: pd.Series) -> str | None:
    """Why a column is set aside, or None. In doubt it stays, since the rules seldom take noise.

    >>> screen(pd.Series([7, 7, 12, 31], name="PatientID")), screen(pd.Series(["5 Jan 2021"]))
    ('an identifier', 'dates or times')
    """
    values, kind = column.dropna(), column.dtype.kind
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    name = " ".join(re.findall(r"[^\W_]+|#", spaced)).casefold()
    numeric = kind in "iuf"
    if values.empty or kind in "bm":
        return None
    # As a number, a date counts the days from 1900 or the seconds from 1970.
    if kind == "M" or (numeric and re.search(_WHEN, name) and values.min() > 10_000):
        return DATE
    if numeric and (values.head(1000) % 1).any():
        return None

    distinct = values.unique()
    count, share = len(distinct), len(distinct) / len(values)
    examples = [str(value).removesuffix(".0") for value in distinct[:200]]
    if np.mean([bool(re.fullmatch(_DATE, text)) for text in examples]) >= 0.8:
        return DATE
    if re.search(_ID, name) and (count > 10 or share > 0.5):
        return IDENTIFIER
    if count < 4 or share <= 0.5:
        return None
    if np.median([text.count(" ") for text in examples]) >= 4:
        return TEXT
    # Numbers that never repeat are measurements, unless they all but count the rows.
    counter = numeric and share == 1 and float(values.max()) - values.min() < 1.25 * count
    named = re.search(_LABEL, name) or not numeric
    return IDENTIFIER if counter or (named and share > 0.9) else None


def giveaways(frame: pd.DataFrame, classes: np.ndarray) -> list[str]:
    """The columns that alone all but tell the class. The rows must be in a random order.

    Sorted by such a column, a row nearly always has the class of the one before it. That needs
    no cuts, and serves numbers, words and gaps alike.

    >>> frame = pd.DataFrame({"age": range(40), "refund": [None, 9.5] * 20})
    >>> giveaways(frame, np.arange(40) % 2)
    ['refund']
    """
    by_chance = len(classes) - np.square(np.bincount(classes)).sum() / len(classes)
    return [
        name
        for name, column in frame.items()
        if np.count_nonzero(np.diff(classes[column.array.argsort(kind="stable")]))
        < GIVEAWAY * by_chance
    ]
