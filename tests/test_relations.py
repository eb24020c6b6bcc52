"""Dominance and neighbourhoods, against all pairs compared one by one."""

import tracemalloc
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrs
from lrs import Dominance, Neighbourhood
from lrs._engine import threads
from lrs.approximation.relations import Space
from lrs.support import progress

KEEP = "positive_region"
GRADES = pd.CategoricalDtype(["poor", "fair", "good"], ordered=True)
KINDS = {
    "number": [
        ([0, 1], "int64"),
        ([0, 1, 2, 3, 4, 7, 10], "int64"),
        ([7], "int64"),
        ([0.1, 0.3, 0.4, 0.5, 1.1, None], "float64"),
        ([1, 2, 5, None], "Int64"),
        ([1, 2.5, 3, None], "object"),
        ([None], "float64"),
    ],
    "order": [
        ([False, True], "bool"),
        ([False, True, None], "object"),
        (["poor", "fair", "good", None], GRADES),
    ],
    "label": [(["x", "y", None], "str"), ([1, 2], "category"), (["x", 1], "object")],
}
SHARES = [Fraction(n, 12) for n in (0, 3, 4, 6, 8, 9, 12)]


@st.composite
def cases(draw):
    """A frame, whose columns are named for their kinds, and a relation."""
    length = draw(st.integers(1, 10))

    def column(values, dtype):
        cells = st.lists(st.sampled_from(values), min_size=length, max_size=length)
        return pd.Series(draw(cells), dtype=dtype)

    kinds = draw(st.lists(st.sampled_from(["number", "number", *KINDS]), max_size=4))
    columns = {f"{k} {i}": column(*draw(st.sampled_from(KINDS[k]))) for i, k in enumerate(kinds)}
    frame = pd.DataFrame(columns | {"d": column(range(draw(st.integers(1, 5))), "int64")})
    if draw(st.booleans()):
        cost = [name for name in columns if "label" not in name and draw(st.booleans())]
        return frame, Dominance(cost, downward=draw(st.booleans()))
    radius = draw(st.sampled_from([0, 0.1, 0.2, 0.3, 0.5, 1, 3]))
    return frame, Neighbourhood(radius, draw(st.sampled_from(["euclidean", "chebyshev"])))


def granules(frame, attributes, relation):
    """Each row's granule as a set, in exact arithmetic."""
    columns = {}
    for name in attributes:
        values = [None if pd.isna(value) else value for value in frame[name].tolist()]
        if frame[name].dtype == GRADES:
            values = [value and GRADES.categories.get_loc(value) for value in values]
        if "number" in name:
            values = [value if value is None else Fraction(str(value)) for value in values]
        columns[name] = values

    def is_related(x, y):
        gaps = [0]
        for name, values in columns.items():
            if None in (values[x], values[y]) or values[x] == values[y]:
                continue
            if isinstance(relation, Dominance) and "label" not in name:
                if (values[y] > values[x]) == ((name in relation.cost) != relation.downward):
                    return False
            elif "number" in name:
                seen = [value for value in values if value is not None]
                gaps.append(abs(values[x] - values[y]) / (max(seen) - min(seen)))
            else:
                return False
        if isinstance(relation, Dominance):
            return True
        squared = sum(gap**2 for gap in gaps) if relation.metric == "euclidean" else max(gaps) ** 2
        return squared <= Fraction(str(relation.radius)) ** 2

    rows = range(len(frame))
    return [{y for y in rows if is_related(x, y)} for x in rows]


def consistent(frame, attributes, relation):
    d = frame["d"].tolist()
    if isinstance(relation, Neighbourhood):
        balls = granules(frame, attributes, relation)
        return {x for x, ball in enumerate(balls) if len({d[y] for y in ball}) == 1}
    cones = granules(frame, attributes, Dominance(relation.cost))
    clashes = {row for x, cone in enumerate(cones) for y in cone if d[y] < d[x] for row in (x, y)}
    return set(range(len(d))) - clashes


@given(cases(), st.sampled_from(SHARES), st.sampled_from(SHARES), st.integers(0, 3))
def test_regions_follow_the_definition(case, one, other, least):
    frame, relation = case
    beta, alpha = sorted([one, other])
    concept = frame["d"] >= least
    X, granule = set(frame.index[concept]), granules(frame, frame.columns[:-1], relation)
    share = {x: Fraction(len(granule[x] & X), len(granule[x])) for x in X}
    lower = {x for x in X if share[x] >= alpha}
    upper = {y for x in X if x in lower or share[x] > beta for y in granule[x]}
    found = lrs.regions(lrs.DecisionTable(frame), concept, alpha, beta, relation=relation)
    assert (set(frame.index[found.lower]), set(frame.index[found.upper])) == (lower, upper)


@given(cases())
def test_reducts_and_the_core_follow_the_definition(case):
    frame, relation = case
    table, names = lrs.DecisionTable(frame), tuple(frame.columns[:-1])
    subsets = [subset for size in range(len(names) + 1) for subset in combinations(names, size)]
    kept = {subset: consistent(frame, subset, relation) for subset in subsets}
    valid = [subset for subset in subsets if kept[subset] == kept[names]]
    reducts = [subset for subset in valid if not any(set(v) < set(subset) for v in valid)]
    assert lrs.reduct(table, KEEP, relation=relation).attributes in reducts
    assert set(lrs.core(table, KEEP, relation=relation)) == set(names).intersection(*reducts)
    for subset in subsets[::3]:
        check = lrs.is_reduct(table, subset, KEEP, relation=relation)
        assert (check.valid, bool(check)) == (subset in valid, subset in reducts)
        if not check.valid:
            x, y = check.rows
            granule = granules(frame, subset, relation)
            assert x in kept[names] and frame["d"][x] != frame["d"][y]
            assert y in granule[x] or x in granule[y]


@given(cases(), st.randoms(use_true_random=False))
def test_weights_stand_for_repeated_rows_in_any_order(case, random):
    frame, relation = case
    weights = [1] + [random.choice([0, 1, 2, 7]) for _ in frame.index[1:]]
    rows = frame.index.repeat(weights).tolist()
    random.shuffle(rows)
    weighted = lrs.DecisionTable(frame.assign(w=weights), weights="w")
    expanded = lrs.DecisionTable(frame.iloc[rows])
    one, other = (
        lrs.regions(table, table.raw["d"] > 0, relation=relation) for table in (weighted, expanded)
    )
    assert one.region[rows].tolist() == other.region.tolist() and one.sizes == other.sizes
    one, other = (lrs.reduct(table, KEEP, relation=relation) for table in (weighted, expanded))
    assert one == other


@pytest.mark.parametrize("missing", [0, 0.03])
@pytest.mark.parametrize(("columns", "levels"), [(1, 2), (2, 10**6), (3, 11), (12, 3)])
@pytest.mark.parametrize(
    "relation",
    [Dominance(), Dominance(downward=True), Neighbourhood(0.5), Neighbourhood(0.5, "chebyshev")],
)
def test_counts_across_many_blocks_and_threads(relation, columns, levels, missing, monkeypatch):
    monkeypatch.setattr(threads, "GRAIN", 200)
    random = np.random.default_rng(columns)
    points = random.integers(0, levels, (5000, columns)).astype(float)
    points[random.random(points.shape) < missing] = np.nan
    weights, rows = random.choice([0, 1, 5, 2**31], len(points)), np.arange(len(points))
    frame = pd.DataFrame(points).assign(w=weights, d=0)
    gaps = np.nan_to_num(points - points[:150, None])
    if isinstance(relation, Dominance):
        within = (gaps <= 0 if relation.downward else gaps >= 0).all(axis=2)
    else:
        spans = frame[weights > 0].agg(lambda c: c.max() - c.min()).to_numpy()[:columns]
        norm = 2 if relation.metric == "euclidean" else np.inf
        within = np.linalg.norm(gaps / spans, norm, axis=2) <= 0.5 + 1e-12
    space = Space(lrs.DecisionTable(frame, weights="w"), relation, range(columns))
    downward = relation == Dominance(downward=True)
    count = partial(space.count, range(columns), rows[:150], rows, downward=downward)
    expected = within @ weights
    assert np.array_equal(count(np.inf), expected)
    stopped = count(expected / 3)
    assert ((expected / 3 <= stopped) & (stopped <= expected)).all()


@pytest.mark.parametrize("share", [0.2, 0.8])
@pytest.mark.parametrize(("alpha", "beta"), [(0.7, 0.3), (1, 0), (0.5, 0.5), (1, 1), (0, 0)])
def test_stopping_early_changes_no_region(share, alpha, beta):
    random = np.random.default_rng(0)
    values = random.integers(0, 41, (3000, 2))
    score = values.sum(axis=1) + random.normal(0, 12, 3000)
    X = score > np.quantile(score, 1 - share)
    table = lrs.DecisionTable(pd.DataFrame(values).assign(d=X))
    a, b = (column - column[X, None] for column in values.T.astype(np.int16))
    for relation, within in {
        Dominance(): (a >= 0) & (b >= 0),
        Neighbourhood(0.125): a * a + b * b <= 25,
    }.items():
        shares = within[:, X].sum(axis=1) / within.sum(axis=1)
        found = lrs.regions(table, X, alpha, beta, relation=relation)
        assert np.array_equal(found.lower[X], shares >= alpha)
        assert np.array_equal(found.upper, within[(shares >= alpha) | (shares > beta)].any(axis=0))


def test_a_row_of_no_weight_is_placed_but_changes_nothing():
    frame = pd.DataFrame({"a": [0, 1, 10, 99], "d": [1, 0, 0, 1], "w": [1, 0, 1, 0]})
    found = lrs.regions(lrs.DecisionTable(frame, weights="w"), 1, relation=Neighbourhood(0.1))
    assert found.to_frame()["region"].tolist() == ["positive", "boundary", "negative", "negative"]


def test_a_reduct_where_no_single_attribute_helps():
    bits = pd.DataFrame([[n >> bit & 1 for bit in range(5)] for n in range(32)], columns=[*"abcde"])
    table = lrs.DecisionTable(bits.assign(odd=bits.b ^ bits.d ^ bits.e))
    assert lrs.reduct(table, KEEP, relation=Neighbourhood(0.5)).attributes == ("b", "d", "e")


def test_a_sampled_search_ignores_the_order_of_the_rows():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((2500, 5)), columns=[*"abcde"])
    frame["grade"] = (2 * (frame.b - frame.e)).round()
    one, other = (
        lrs.reduct(lrs.DecisionTable(rows), KEEP, relation=Dominance(cost="e"))
        for rows in (frame, frame[::-1])
    )
    assert one == other and one.attributes == ("b", "e")


def test_tolerance_is_the_share_of_rows_that_may_be_lost():
    frame = pd.DataFrame({"a": [*range(9), 8], "b": [0] * 9 + [1], "d": [0] * 4 + [1] * 5 + [2]})
    table, near = lrs.DecisionTable(frame), Neighbourhood(0.1)
    assert lrs.reduct(table, KEEP, tolerance=0.1, relation=near).attributes == ("a", "b")
    assert lrs.reduct(table, KEEP, tolerance=0.2, relation=near).attributes == ("a",)
    assert lrs.is_reduct(table, ["a"], KEEP, 0.2, relation=near)


def test_rows_with_no_decision_count_in_regions_but_not_in_reducts():
    frame = pd.DataFrame({"a": [0, 1, 1], "b": [0, 0, 0], "d": [0, 1, None]})
    table = lrs.DecisionTable(frame)
    assert lrs.regions(table, 1, relation=Dominance()).sizes["boundary"] == 2
    found = lrs.reduct(table, KEEP, relation=Dominance())
    assert (found.attributes, found.unlabelled) == (("a",), 1)


@pytest.mark.parametrize(
    "classes",
    [pd.Series(["poor", "fair", "good"], dtype=GRADES), pd.Categorical([2, 9, 10], [10, 2, 9])],
)
def test_classes_go_by_their_order(classes):
    frame = pd.DataFrame({"down": [3, 2, 1], "up": [1, 2, 3], "d": classes})
    assert lrs.core(lrs.DecisionTable(frame), KEEP, relation=Dominance()) == ("up",)


def test_an_incomplete_file_gives_the_tolerance_approximations(tmp_path):
    (tmp_path / "t.csv").write_text("size,doors,ok\nbig,2,y\n*,2,n\nbig,4,y\nsmall,*,n\n")
    table = lrs.read_table(tmp_path / "t.csv", missing=["*"])
    table = table if isinstance(table, lrs.DecisionTable) else lrs.DecisionTable(table)
    found = lrs.regions(table, "y", 1, 0, relation=Neighbourhood(0))
    assert found.to_frame()["region"].tolist() == ["boundary", "boundary", "positive", "negative"]


@pytest.mark.parametrize("relation", [Dominance(), Neighbourhood(0)])
def test_large_integers_stay_apart(relation):
    table = lrs.DecisionTable(pd.DataFrame({"a": [2**62, 2**62 + 1], "d": [1, 0]}))
    downward = Dominance(downward=True) if isinstance(relation, Dominance) else relation
    assert lrs.regions(table, 1, 1, 0, relation=downward).lower.tolist() == [True, False]


def test_chosen_attributes_cut_columns_and_no_rows():
    frame = pd.DataFrame({"a": [1.0, 2.0, 9.0], "b": [0, 5, 0], "d": [1, 0, 1]})
    table = lrs.DecisionTable(frame, cuts={"a": [5]})
    found = lrs.regions(table, 1, 1, 0, ["a"], Dominance(downward=True))
    assert found.attributes == ("a",) and found.boundary.all()
    for relation in (Dominance(), Neighbourhood(0.1)):
        assert not len(lrs.regions(table.take([]), [], relation=relation).region)


def test_bad_input_is_named():
    frame = pd.DataFrame({"price": [1, np.inf], "town": ["A", "B"], "d": ["no", "yes"]})
    table = lrs.DecisionTable(frame)
    cones = lrs.regions(table, "yes", relation=Dominance())
    for message, call in {
        "did you mean 'price'": lambda: lrs.regions(table, "no", relation=Dominance(["prize"])),
        "'town' cannot be a cost": lambda: lrs.regions(table, "no", relation=Dominance(["town"])),
        "0 or more, not -1": lambda: Neighbourhood(-1),
        "0 or more, not nan": lambda: Neighbourhood(np.nan),
        "no metric 'taxi'": lambda: Neighbourhood(1, "taxi"),
        "'price' holds an infinite": lambda: lrs.regions(table, "no", relation=Neighbourhood(1)),
        "order on the classes": lambda: lrs.core(table, KEEP, relation=Dominance()),
        "must be 'positive_region'": lambda: lrs.reduct(table, relation=Dominance()),
        "only 'positive_region'": lambda: lrs.reduct(table, cones),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match=r"lrs.Dominance\(...\)"):
        lrs.regions(table, "no", relation=Dominance)


@pytest.mark.parametrize("relation", [Dominance(), Neighbourhood(0.3)])
def test_memory_is_linear(relation):
    frame = pd.DataFrame(np.random.default_rng(0).random((20_000, 4)))
    table = lrs.DecisionTable(frame.assign(d=frame.index % 2))
    lrs.regions(table.take(range(3000)), 1, relation=relation)  # compiles
    tracemalloc.start()
    lrs.regions(table, 1, relation=relation)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * len(table)  # a bit for each pair would take 2,500 bytes a row


@pytest.mark.parametrize("relation", [Dominance(), Neighbourhood(0.3)])
def test_a_long_count_shows_progress(relation, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(progress, "_watched", lambda: True)
    table = lrs.DecisionTable(pd.DataFrame({"a": [0, 1], "d": [1, 1]}))
    lrs.regions(table, 1, relation=relation)
    assert ("cones" if relation == Dominance() else "neighbourhoods") in capsys.readouterr().err
    lrs.core(table, KEEP, relation=relation)
    assert "core" in capsys.readouterr().err
