from fractions import Fraction

import numpy as np
import pytest

from lrs.report.screening import DATE, IDENTIFIER
from lrs.report.source import Source

ROWS = np.arange(40)
VISITS = {"id": ROWS, "seen": ["2024-01-05"] * 40, "a": ROWS % 3, "b": ROWS % 5, "d": ROWS % 2}


def test_columns_are_set_aside_and_come_back_on_request(options):
    plain = Source(options(VISITS, ignore="b"))
    assert plain.aside == {"id": IDENTIFIER, "seen": DATE, "b": "ignored"}
    assert list(plain.frame) == ["a", "d"]
    assert Source(options(VISITS, keep="seen", categories=["id"])).aside == {}


@pytest.mark.parametrize(
    ("classes", "given", "meant"),
    [
        ([0, 1], "1", 1),
        ([0, 1], 0, 0),
        ([1, 10], "10.0", 10),
        ([0.5, 2.0], "2", 2.0),
        ([0.5, 2.0], "0.50", 0.5),
        (["1", "x"], 1, "1"),
        (["01", "1"], "01", "01"),
        (["yes", "no"], "Yes", "yes"),
        ([True, False], "false", False),
    ],
)
def test_the_concept_is_found_from_its_spelling(options, classes, given, meant):
    found = Source(options({"a": [0, 0, 1, 1] * 10, "d": classes * 20}, concept=given)).concept
    assert (found, type(found)) == (meant, type(meant))


def test_a_concept_that_papermill_has_made_ambiguous_is_refused(options):
    with pytest.raises(ValueError, match="the classes are '01', '1'"):
        Source(options({"a": ROWS % 3, "d": ["01", "1"] * 20}, concept=1))


def test_a_measured_decision_is_refused_and_both_ways_out_work(options):
    prices = {"a": ROWS % 3, "price": ROWS + 0.5}
    with pytest.raises(ValueError, match="too many for classes.*`decision_bins`.*`categories`"):
        Source(options(prices))
    assert Source(options(prices, categories="price")).frame["price"].nunique() == 40
    ranges = Source(options(prices, decision_bins=4)).frame["price"].value_counts(sort=False)
    names = ["up to 10", "over 10 up to 20", "over 20 up to 30", "over 30"]
    assert ranges.to_dict() == dict.fromkeys(names, 10)


@pytest.mark.parametrize(
    ("given", "alpha", "beta"),
    [
        ({}, "7/10", "3/10"),
        ({"alpha": "2/3", "beta": 0}, "2/3", "0"),
        ({"alpha": "85%", "beta": "0.1"}, "17/20", "1/10"),
        ({"costs": ["10", "4", "1"]}, "9/10", "1/4"),
        ({"costs": (10, 4.0, 1)}, "9/10", "1/4"),
        ({"costs": "5 2 1/2"}, "9/10", "1/4"),
    ],
)
def test_thresholds_however_they_are_written(options, given, alpha, beta):
    source = Source(options(VISITS, **given))
    assert (source.alpha, source.beta) == (Fraction(alpha), Fraction(beta))
