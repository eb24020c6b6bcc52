from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrs.papers.xu_zhou.definitions import definition_4, example_1, partition, universe

rows = st.lists(st.tuples(st.integers(0, 2), st.booleans()), max_size=15)
shares = st.fractions(0, 1, max_denominator=6)


@pytest.mark.parametrize("definition", [definition_4, partition])
def test_example_1_has_the_printed_regions(definition):
    negative = {f"x{n}" for n in (1, 4, 5, 6, 8, 9, 10, 11, 12)}
    found = definition(universe(example_1()), {"x1", "x2", "x3"}, 0.7, 0.3)
    assert found == (set(), {"x2", "x3", "x7"}, negative)


@given(rows, shares, shares)
def test_the_partition_is_one_and_is_definition_4_where_that_is_sound(drawn, one, other):
    U = {x: (value,) for x, (value, _) in enumerate(drawn)}
    X = {x for x, (_, member) in enumerate(drawn) if member}
    beta, alpha = sorted([one, other])
    found = partition(U, X, alpha, beta)
    assert sorted(x for region in found for x in region) == list(U)
    if beta < alpha:
        assert definition_4(U, X, alpha, beta) == found


def test_a_tie_lies_in_two_regions_as_printed():
    found = definition_4(universe(example_1()), {"x1", "x2", "x3"}, 0.25, 0.25)
    assert found.positive & found.negative == {"x1"}


@pytest.mark.parametrize("alpha", [0.8, Fraction(4, 5)])
def test_a_share_of_exactly_alpha_is_positive(alpha):
    U = dict.fromkeys(range(5), (0,))
    assert definition_4(U, {0, 1, 2, 3}, alpha, 0.2).positive == {0, 1, 2, 3}
