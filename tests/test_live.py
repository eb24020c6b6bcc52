import copy
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import lrs

COLUMNS, CUTS = ["number", "word", "reading", "d"], {"reading": (1.0, 2.0)}
rows = st.lists(
    st.tuples(
        st.sampled_from([0, 1, 1, 2, None]),
        st.sampled_from(["x", "x", "y", None]),
        st.sampled_from([0.5, 1.0, 1.5, 9.0, None]),
        st.sampled_from([*"aaabbbcdefghijk", None]),
    ),
    max_size=12,
)


def frame_of(some):
    return pd.DataFrame(some, columns=COLUMNS)


def contents(table):
    frame = table.to_frame()[COLUMNS].astype(object)
    found = Counter()
    weights = [1] * len(frame) if table.weights is None else table.weights.tolist()
    for row, weight in zip(frame.where(frame.notna(), None).values, weights, strict=True):
        found[tuple(row)] += weight
    return found


class Updates(RuleBasedStateMachine):
    @initialize(first=rows)
    def start(self, first):
        self.rows = first
        self.live = lrs.LiveTable(self.rebuilt())

    def rebuilt(self):
        return lrs.DecisionTable(frame_of(self.rows), cuts=CUTS)

    @rule(batch=rows)
    def add(self, batch):
        self.live.add(frame_of(batch)[COLUMNS[::-1]])
        self.rows = self.rows + batch

    @rule(start=st.integers(3, 900))
    def add_more_values_than_a_field_holds(self, start):
        batch = [(number, "x", 0.5, "a") for number in range(start, start + 300)]
        self.live.add(frame_of(batch))
        self.live.remove(frame_of(batch[2:]))
        self.rows = self.rows + batch[:2]

    @rule(random=st.randoms(use_true_random=False))
    def remove(self, random):
        random.shuffle(self.rows)
        cut = random.randint(0, len(self.rows))
        self.live.remove(frame_of(self.rows[cut:]))
        self.rows = self.rows[:cut]

    @precondition(lambda self: self.rows)
    @rule(stranger=st.sampled_from([None, (-5, "x", 0.5, "a"), (0, "x", 0.5, "new")]))
    def remove_what_is_not_there(self, stranger):
        with pytest.raises(ValueError, match="nothing was removed"):
            self.live.remove(frame_of([*self.rows, stranger or self.rows[0]]))

    @rule(count=st.integers(200, 600), pick=st.integers(0, 199))
    def add_hundreds_of_measurements(self, count, pick):
        batch = [(new + 0.5, f"word {new}", 0.5, f"class {new}") for new in range(count)]
        before = pickle.dumps(self.live)
        with pytest.raises(ValueError, match="measurements in 'number'"):
            self.live.add(frame_of(batch))
        with pytest.raises(ValueError, match="nothing was removed"):
            self.live.remove(frame_of([batch[pick]]))
        assert pickle.dumps(self.live) == before

    @rule(batch=rows)
    def change_a_copy(self, batch):
        other = copy.copy(self.live)
        other.add(frame_of(batch))
        other.remove(frame_of(self.rows))

    @invariant()
    def equals_a_rebuild(self):
        table = self.rebuilt()
        assert len(self.live) == len(table)
        assert contents(self.live.snapshot()) == contents(table)
        for concept in table.classes:
            for pair in ((0.7, 0.3), (0.5, 0.5), (1, 0)):
                assert (
                    self.live.region_sizes(concept, *pair)
                    == lrs.regions(table, concept, *pair).sizes
                )


TestUpdates = Updates.TestCase
TestUpdates.settings = settings(max_examples=20, stateful_step_count=10)


@pytest.fixture
def live():
    return lrs.LiveTable(lrs.DecisionTable(pd.DataFrame({"a": [0.5, 1.5], "d": ["y", "n"]})))


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        (pd.DataFrame({"a": [1]}), "lacks 'd'"),
        (pd.DataFrame({"a": [1], "d": ["y"], "b": [1]}), "also has 'b'"),
        (pd.DataFrame([[1, 1, "y"]], columns=list("aad")), "repeat: 'a'"),
        (pd.DataFrame({"a": np.arange(40) / 7, "d": "y"}), "measurements in 'a'"),
    ],
)
def test_a_bad_batch_changes_nothing(live, batch, cause):
    before = live.snapshot().to_frame()
    with pytest.raises(ValueError, match=cause):
        live.add(batch)
    pd.testing.assert_frame_equal(live.snapshot().to_frame(), before)
    live.add(pd.DataFrame({"a": [0.5], "d": ["y"]}))
    assert live.region_sizes("y") == {"positive": 2, "boundary": 0, "negative": 1}


def test_a_refused_batch_lends_no_row_its_values():
    live = lrs.LiveTable(lrs.DecisionTable(pd.DataFrame({"a": [0, 1], "b": ["x", "y"], "d": "n"})))
    refused = pd.DataFrame({"a": np.arange(300) + 0.5, "b": "x", "d": "n"})
    with pytest.raises(ValueError, match="measurements"):
        live.add(refused)
    for row in range(300):
        with pytest.raises(ValueError, match=f"row {row} of the batch"):
            live.remove(refused[row : row + 1])
    assert len(live) == 2


def test_only_the_values_that_are_there_make_measurements(live):
    def batch(values):
        return pd.DataFrame({"a": values, "d": "y"})

    live.add(batch(range(30)))
    with pytest.raises(ValueError, match="measurements"):
        live.add(batch([30]))
    live.remove(batch([0]))
    live.add(batch([30]))
    assert len(live) == 32


def test_rows_of_no_weight_are_neither_added_nor_missed():
    frame = pd.DataFrame({"a": [0, 1], "d": ["y", "n"], "w": [2, 0]})
    live = lrs.LiveTable(lrs.DecisionTable(frame, "d", "w"))
    live.remove(frame.assign(w=[1, 0]))
    assert live.snapshot().to_frame().to_numpy().tolist() == [[0, "y", 1]]


def test_a_snapshot_keeps_the_order_of_categories():
    size = pd.Categorical(["small", "large"], ["small", "large"], ordered=True)
    live = lrs.LiveTable(lrs.DecisionTable(pd.DataFrame({"size": size, "d": 0})))
    assert live.snapshot().to_frame()["size"].dtype == size.dtype
    live.add(pd.DataFrame({"size": ["huge"], "d": 0}))
    assert set(live.snapshot().to_frame()["size"]) == {"small", "large", "huge"}


def test_a_class_that_left_is_no_concept(live):
    live.remove(pd.DataFrame({"a": [0.5], "d": ["y"]}))
    with pytest.raises(ValueError, match="the classes are 'n'"):
        live.region_sizes("y")


def test_a_snapshot_carries_on_with_its_cuts_and_weights():
    wine = lrs.load_dataset("wine")
    coarse = wine.discretize("equal_frequency", bins=2)
    live = pickle.loads(pickle.dumps(lrs.LiveTable(lrs.LiveTable(coarse).snapshot())))
    live.add(wine.to_frame().assign(count=3))
    live.remove(coarse.to_frame())  # as intervals
    assert live.snapshot().cuts == coarse.cuts
    assert live.region_sizes(2) == {k: 3 * n for k, n in lrs.regions(coarse, 2).sizes.items()}
    assert lrs.reduct(live.snapshot()).attributes == lrs.reduct(coarse).attributes


def test_large_integers_and_categories_survive_a_snapshot():
    frame = pd.DataFrame({"id": pd.array([2**60, 2**60 + 1, None] * 20), "d": 0})
    frame["dose"] = pd.Categorical(np.arange(60) / 7)
    snapshot = lrs.LiveTable(lrs.DecisionTable(frame, "d")).snapshot()
    assert snapshot.to_frame()["id"].nunique() == 2
    assert lrs.regions(snapshot, 0).sizes["positive"] == 60


@pytest.mark.parametrize("new", [1.0, 1.5])
def test_a_float_beside_large_integers_merges_none_of_them(new):
    first = pd.DataFrame({"a": [2**60 + 1, 2**60 + 2, 1], "b": 0, "d": [0, 1, 0]})
    live = lrs.LiveTable(lrs.DecisionTable(first))
    live.add(pd.DataFrame({"a": [new], "b": 1, "d": 1}))
    assert live.snapshot().to_frame()["a"].tolist() == [2**60 + 1, 2**60 + 2, 1, new]


def test_a_sliding_window_does_not_grow():
    def batch(step):
        return pd.DataFrame({"a": np.arange(1000) + 1000 * step, "d": step % 2})

    live, sizes = lrs.LiveTable(lrs.DecisionTable(batch(0))), []
    for step in range(1, 60):
        live.add(batch(step))
        live.remove(batch(step - 1))
        sizes.append(len(pickle.dumps(live)))
    assert max(sizes[40:]) < 1.2 * max(sizes[:20])
    assert live.region_sizes(1) == {"positive": 1000, "boundary": 0, "negative": 0}
