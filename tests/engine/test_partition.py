import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lrs
from lrs._engine import partition, threads
from lrs._engine.partition import Partition
from lrs._engine.runs import Runs
from lrs._engine.scoring import formula_of
from lrs._engine.shards import Shard
from lrs.reduction import heuristics
from lrs.reduction.relabelled import Relabelled

NAMES = ["entropy", "dependency", "consistency", "pairs"]


def counts(frame, attributes):
    """For each granule, the weight of each of its labels."""
    cells = frame.groupby([np.zeros(len(frame)), *attributes, "d"])["n"].sum()
    granules = {}
    for (*granule, _), weight in cells.items():
        granules.setdefault(tuple(granule), []).append(weight)
    return list(granules.values())


def cost(name, weights):
    size = sum(weights)
    return {
        "entropy": sum(n * math.log2(size / n) for n in weights),
        "dependency": size * (len(weights) > 1),
        "consistency": size - max(weights),
        "pairs": (size**2 - sum(n**2 for n in weights)) // 2,
    }[name]


def random_frame(seed, rows, values, classes, heaviest, skew):
    random = np.random.default_rng(seed)
    columns = [random.integers(0, v, rows) * (random.random(rows) >= skew) for v in values]
    frame = pd.DataFrame(dict(enumerate(columns)))
    frame["d"] = random.integers(0, classes, rows) * (frame[0] != 1)  # some granules are pure
    return frame.assign(n=random.integers(1, heaviest + 1, rows))


def check(frame, names, steps, drop_pure=True):
    """Follow the steps, comparing sizes and costs with a group-by. Gives the forms that it met."""
    table = lrs.DecisionTable(frame, "d", "n")
    found = Partition.whole(table.packed.narrowed(), table.labels, table.weights, drop_pure)
    chosen, forms = [], []
    for step in steps:
        left = [a for a in table.attributes if a not in chosen]
        finer = [counts(frame, [*chosen, a]) for a in left]
        for name in names:
            formula = formula_of(name, found.total.bit_length())
            expected = [sum(cost(name, granule) for granule in granules) for granules in finer]
            costs = heuristics.costs(found, left, formula) / formula.unit
            assert costs == pytest.approx(expected, rel=1e-9, abs=1e-12 * found.total)
        found, chosen = found.refine(step), chosen + step
        kept = [granule for granule in counts(frame, chosen) if len(granule) > drop_pure]
        assert found.weight == sum(map(sum, kept))
        assert found.errors == sum(sum(granule) - max(granule) for granule in kept)
        if frame["n"].max() == 1:
            assert len(found) == found.weight
        forms.append({type(part) for part in found.parts})
    return forms


@pytest.mark.parametrize("values", [[2, 3, 4, 1, 2, 4, 4, 3], [3, 7, 9, 2, 700, 20]])
@pytest.mark.parametrize(("classes", "heaviest"), [(2, 1), (5, 20), (3, 5000), (300, 2)])
@pytest.mark.parametrize("drop_pure", [True, False])
def test_heuristics_equal_their_formulas(values, classes, heaviest, drop_pure):
    frame = random_frame(classes, 3000, values, classes, heaviest, 0.3)
    check(frame, NAMES, [[0], [1], [2, 3], [5]], drop_pure)


@pytest.mark.parametrize("attributes", [[], [1], [0, 2], [0, 1, 2, 3]])
@pytest.mark.parametrize("heaviest", [1, 10**9])
def test_errors_equal_a_group_by(attributes, heaviest):
    frame = random_frame(0, 2000, [3, 4, 40, 9], 7, heaviest, 0.3).drop_duplicates([0, 1, 2, 3])
    problem = Relabelled(lrs.DecisionTable(frame, "d", "n"), "maximum_distribution")
    expected = sum(cost("consistency", granule) for granule in counts(frame, attributes))
    assert problem.errors(attributes) == expected


def test_weights_beyond_32_bits():
    check(random_frame(0, 2000, [3, 4, 40, 2], 3, 10**9, 0), NAMES[:3], [[0], [1], [2], [3]])


def test_a_large_granule_among_small_ones_in_many_shards(monkeypatch):
    monkeypatch.setattr(partition, "SHARD", 200)
    monkeypatch.setattr(threads, "GRAIN", 1)
    frame = random_frame(0, 4000, [60, 60, 60, 9, 5, 3], 2, 30, 0.8)
    forms = check(frame, NAMES, [[0], [1], [2], [3], [4]])
    assert forms[0] == {Runs}
    assert forms[-1] == {Shard}


def test_a_word_of_many_constant_and_binary_fields():
    check(random_frame(0, 300, [2] * 40 + [1] * 150 + [8] * 3, 2, 1, 0), ["entropy"], [[0], [191]])


@settings(max_examples=40)
@given(st.data())
def test_any_shape_equals_a_group_by(data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    values = [pick(1, 2, 4, 6, 16, 100, 5000) for _ in range(pick(3, 7))]
    sizes = pick(1, 40, 2500), values, pick(1, 2, 9), pick(1, 3, 4000), pick(0, 0.9)
    frame = random_frame(data.draw(st.integers(0, 99)), *sizes)
    order = data.draw(st.permutations(range(len(values))))
    check(frame, [pick(*NAMES)], [[a] for a in order[:3]], pick(True, False))
