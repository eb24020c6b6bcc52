"""Awkward tables must give a sensible page. No kernel is needed to see that."""

import re
from html import unescape

import numpy as np
import pytest

from lrs.report import figures, sections
from lrs.report.answer import Answer

ROWS = np.arange(60)
SECTIONS = "reading cuts conflicts search regions rules accuracy tolerances".split()  # noqa: SIM905
ODD = ["<script>alert(1)</script>", "$a_1$ | *b* _c_ $", "病気 مرض", "&amp; \x1b[31m", "=1+1"]


def markup(found):
    parts = [Answer(found), *(getattr(sections, name)(found) for name in SECTIONS)]
    return "\n".join(part._repr_html_() for part in parts)


def words(found):
    return unescape(re.sub("<[^>]*>", "", markup(found)))


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ({"a": ROWS % 3, "d": "x"}, {}, ["is always “x”", "The reduct is empty", "always"]),
        ({"a": list("ppq"), "d": list("xxy")}, {}, ["3 of 3 (100%)", "There is no telling"]),
        ({"a": ["p"], "d": ["x"]}, {}, ["1 row, 1 column used, 1 class"]),
        ({"a": ROWS % 2, "d": ROWS < 50}, {}, ["No column changes", "add nothing clear"]),
        ({"a": ROWS % 2, "d": ROWS < 50}, {"concept": False}, ["There is none for “False”"]),
        ({"a": ROWS % 2, "d": ROWS % 2}, {"tolerance": 1}, ["None is needed", "1 (in use)"]),
        ({"a": "p", "d": ROWS % 2}, {"preserve": "distribution"}, ["Ties: 1 group", "(a tie)"]),
        ({"a": ROWS % 2, "d": [*"xy" * 29, "z", "w"]}, {"concept": "w"}, ["0 can be accepted"]),
        ({"a": ROWS % 2, "d": [*"xy" * 25, *[None] * 10]}, {}, ["missing in 10 rows", "50 of 50"]),
        ({"a": [None] * 60, "b": ROWS / 7, "d": ROWS < 30}, {"bins": 2}, ["60 cells", "frequency"]),
        ({"a": ROWS % 2, "d": ROWS % 2}, {"costs": [3, 1, 2]}, ["β is 75%", "never pays"]),
        ({"a": ROWS % 6, "b": ROWS % 5, "d": ROWS % 30}, {}, ["20 of the 30 classes"]),
        ({"n" * 900 + "end": ROWS % 2, "d": ROWS % 2}, {}, ["n…n", "nend"]),
        ({**{f"a{n}": (ROWS + n) % 20 for n in range(40)}, "d": ROWS % 2}, {}, ["28 more"]),
    ],
)
def test_awkward_tables(findings, table, options, expected):
    said = words(findings(table, **options))
    assert [phrase for phrase in expected if phrase not in said] == []
    assert not re.search(r"\bnan\b|\binf\b|np\.|None\b(?![: ])", said)


def test_names_and_values_stay_text(findings):
    table = {name: [ODD[(n >> at) % 2] for n in ROWS] for at, name in enumerate(ODD[:4])}
    found = findings({**table, ODD[4]: [ODD[n % 16 % 5] for n in ROWS]}, concept=ODD[0], header=1)
    assert "<script" not in markup(found)
    assert "\x1b" not in markup(found) + repr(Answer(found))
    assert all(f"“{name}”".replace("\x1b", r"\x1b") in words(found) for name in ODD)
    for figure in (figures.sweep, figures.tolerance):  # a missing glyph would warn, and so fail
        assert figure(found).data.startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("concept", "answer", "loss"),
    [
        (None, "30 of 30 with a class (100%)", "their own class from 30 to 0"),
        ("x", "15 can be accepted and 15 rejected, which leaves 0", "“x” from 15 to 0"),
    ],
)
def test_rows_with_no_class_do_not_hide_what_the_others_decide(findings, concept, answer, loss):
    said = words(findings({"a": ROWS % 2, "d": [*"xy" * 15, *[None] * 30]}, concept=concept))
    assert answer in said and loss in said and "no prediction" in said


def test_a_twin_with_no_class_leaves_a_row_unconfirmed(findings):
    table = {"a": ROWS % 5, "b": ROWS % 6, "d": [*"xy" * 15, *[None] * 30]}
    assert "100% of the rows with a class look like no other" in words(findings(table))


def test_keep_is_not_offered_for_a_column_that_was_ignored(findings):
    assert "--keep" not in words(findings({"a": ROWS % 2, "b": 1, "d": ROWS % 2}, ignore="b"))


def test_the_page_says_which_columns_the_regions_rest_on(findings):
    table = {"a": ROWS % 2, "b": ROWS % 7, "d": (ROWS % 2) ^ (ROWS < 3)}
    assert "computed on all the columns used (2)" in words(findings(table))
    assert "computed on the reduct (1 column)" in words(findings(table, tolerance=0.1))
