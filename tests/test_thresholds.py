from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrs._engine.verdicts import ACCEPT, DEFER, REJECT
from lrs.thresholds import exact, from_costs, thresholds, verdicts


@pytest.mark.parametrize(
    ("value", "meant"),
    [(0.8, "4/5"), (2 / 3, "2/3"), (1 - 0.8, "1/5"), (0.1 + 0.2, "3/10"), (np.float32(0.8), "4/5")]
    + [(1 + 1e-15, "1"), (-1e-15, "0"), (0.1234567, "1234567/10000000")],
)
def test_a_float_stands_for_the_simplest_fraction(value, meant):
    assert exact(value, "alpha") == Fraction(meant)


@given(st.fractions(0, 1, max_denominator=10**6))
def test_small_fractions_survive_floats(fraction):
    assert exact(float(fraction), "alpha") == fraction


@pytest.mark.parametrize("pair", [(0.3, 0.7), (1.1, 0), (1, -0.1), (np.nan, 0), (np.inf, 0)])
def test_thresholds_out_of_order_are_refused(pair):
    with pytest.raises(ValueError, match="alpha"):
        thresholds(*pair)


@given(st.floats(0, 1), st.floats(0, 1), st.integers(1, 2**53), st.integers(-1, 1))
def test_verdicts_are_exact_next_to_a_threshold(one, other, size, offset):
    alpha, beta = thresholds(max(one, other), min(one, other))
    for threshold in (alpha, beta):
        inside = min(max(int(threshold * size) + offset, 0), size)
        share = Fraction(inside, size)
        expected = ACCEPT if share >= alpha and inside else DEFER if share > beta else REJECT
        assert verdicts(np.array([inside]), np.array([size]), alpha, beta)[0] == expected


@given(st.integers(1, 20), st.integers(1, 20), st.integers(0, 20), st.integers(1, 30))
def test_costs_give_the_cheapest_verdict(wrong_accept, wrong_reject, defer, inside):
    costs = {ACCEPT: wrong_accept * (30 - inside), REJECT: wrong_reject * inside, DEFER: defer * 30}
    pair = from_costs(wrong_accept, wrong_reject, defer)
    assert costs[verdicts(np.array([inside]), np.array([30]), *pair)[0]] == min(costs.values())
