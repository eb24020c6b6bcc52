import sys
from itertools import combinations, islice

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lrs._engine.hitting import Family
from tests import plain

ELEMENTS = [0, 5, 62, 63, 64, 127, 128, 191]
sets = st.sets(st.sampled_from(ELEMENTS), min_size=1, max_size=5)
families = st.lists(sets, max_size=12)


def truths(members, size=192):
    rows = np.zeros((len(members), size), bool)
    for row, member in zip(rows, members, strict=True):
        row[list(member)] = True
    return rows


def family_of(members, size=192):
    family = Family(size)
    family.add(truths(members[:3], size))
    family.add(truths(members[3:], size))
    return family


def results(search):
    return (tuple(sorted(found)) for found in search if found is not None)


def minimal_hitting_sets(members):
    return plain.minimal_sets(ELEMENTS, lambda some: all(set(some) & m for m in members))


@given(families)
def test_a_set_that_contains_an_earlier_one_is_left_out(members):
    kept = [m for i, m in enumerate(members) if not any(e <= m for e in members[:i])]
    family = family_of(members)
    held = [int.from_bytes(words, "little") for words in family.sets]
    assert held == [sum(1 << element for element in member) for member in kept]


@given(families)
def test_minimal_hitting_sets_equal_brute_force(members):
    assert sorted(results(family_of(members).search())) == sorted(minimal_hitting_sets(members))


@given(families, st.sets(st.sampled_from(ELEMENTS), max_size=2).map(sorted), st.integers(0, 4))
def test_a_limited_search_misses_nothing(members, prefix, room):
    limit = len(prefix) + room
    found = [set(s) for s in results(family_of(members).search(limit, prefix))]

    def fits(some):
        hits = all(set(some) & member for member in members)
        return hits and len(some) <= limit and sorted(some)[: len(prefix)] == prefix

    assert all(map(fits, found))
    assert all(set(some) in found for some in plain.minimal_sets(ELEMENTS, fits))


@given(families, st.integers(0, 5))
def test_sets_can_join_during_a_search(members, limit):
    family, found = family_of([]), []
    for some in results(family.search(limit)):
        if missed := [member for member in members if not member & set(some)]:
            family.add(truths(missed[:1]))
        else:
            found.append(some)
    assert len(found) == len(set(found))
    assert {s for s in minimal_hitting_sets(members) if len(s) <= limit} <= set(found)


def test_a_search_that_pauses_goes_on_where_it_was():
    # Of 24 elements, 19 hit every set of 5 except that of the other 5.
    everything, gaps = set(range(24)), [(0, 1, 2, 3, 4), (3, 8, 13, 18, 23), (19, 20, 21, 22, 23)]
    family = family_of([five for five in combinations(range(24), 5) if five not in gaps], 24)
    search = list(family.search(19))
    assert None in search[:-1]
    assert sorted(tuple(sorted(everything - set(some))) for some in results(search)) == gaps


def test_depth_beyond_the_recursion_limit():
    count = sys.getrecursionlimit() + 100
    family = family_of([(2 * i, 2 * i + 1) for i in range(count)], 2 * count)
    assert [len(some) for some in set(islice(results(family.search()), 3))] == [count] * 3
    assert len(next(results(family.search(count)))) == count
    assert list(results(family.search(count - 1))) == []
