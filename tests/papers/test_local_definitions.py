from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrs.papers.xu_zhou.definitions import (
    definition_4,
    definition_7,
    definition_8,
    double_local_probability,
    example_1,
    halves,
    partition,
    probability,
    small_universes,
    universe,
)

DEFINITIONS = [definition_4, definition_7, definition_8]
rows = st.lists(st.tuples(st.integers(0, 2), st.booleans()), max_size=15)
shares = st.fractions(0, 1, max_denominator=6)


def case(drawn):
    U = {x: (value,) for x, (value, _) in enumerate(drawn)}
    return U, {x for x, (_, member) in enumerate(drawn) if member}


@pytest.mark.parametrize("definition", [*DEFINITIONS, partition])
def test_example_1_has_the_printed_regions(definition):
    negative = {f"x{n}" for n in (1, 4, 5, 6, 8, 9, 10, 11, 12)}
    found = definition(universe(example_1()), {"x1", "x2", "x3"}, 0.7, 0.3)
    assert found == (set(), {"x2", "x3", "x7"}, negative)


@given(rows)
def test_property_1(drawn):
    U, X = case(drawn)
    for x in U:
        assert probability(U, X, x) == double_local_probability(*map(len, halves(U, X, x)))


@given(rows, shares, shares)
def test_the_partition_is_one_and_is_each_definition_where_that_is_sound(drawn, one, other):
    (U, X), (beta, alpha) = case(drawn), sorted([one, other])
    found = partition(U, X, alpha, beta)
    assert sorted(x for region in found for x in region) == list(U)
    if beta < alpha:
        assert definition_4(U, X, alpha, beta) == found
    if 0 < beta < alpha < 1:
        assert definition_7(U, X, alpha, beta) == definition_8(U, X, alpha, beta) == found


@pytest.mark.parametrize("definition", DEFINITIONS)
def test_a_tie_lies_in_two_regions_as_printed(definition):
    found = definition(universe(example_1()), {"x1", "x2", "x3"}, 0.25, 0.25)
    assert found.positive & found.negative == {"x1"}


@pytest.mark.parametrize("definition", [definition_7, definition_8])
def test_pawlaks_thresholds_divide_by_zero_as_printed(definition):
    with pytest.raises(ZeroDivisionError):
        definition({"x": (0,)}, {"x"}, 1, 0)


def test_a_share_of_exactly_alpha_is_positive():
    U = dict.fromkeys(range(5), (0,))
    for definition, alpha in product(DEFINITIONS, [0.8, Fraction(4, 5)]):
        assert definition(U, {0, 1, 2, 3}, alpha, 0.2).positive == {0, 1, 2, 3}


def test_small_universes_are_all_there_are_and_each_comes_once():
    def shape(U, X):
        granules = {U[x]: tuple(map(len, halves(U, X, x))) for x in U}
        return tuple(sorted(granules.values()))

    kinds = list(product(range(4), [False, True]))
    every = {shape(*case(drawn)) for n in range(1, 5) for drawn in product(kinds, repeat=n)}
    assert sorted(shape(U, X) for U, X in small_universes(4)) == sorted(every)
