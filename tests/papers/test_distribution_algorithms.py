import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lrs
from lrs.papers.li.algorithms import mdrauce, mdraudd, q_mdra, qgara_fs
from lrs.papers.li.definitions import from_digits, plain, stand_in
from tests.papers.chapter import definitions
from tests.plain import frames

by_hand, in_python = definitions("04"), definitions("05")
every_algorithm = pytest.mark.parametrize("algorithm", [q_mdra, mdrauce, mdraudd, qgara_fs])


def greedy(C, score, start=(), stall=False):
    """The attributes and scores of a search on plain sets. Ties go to the earlier column."""
    B, scores = list(start), []
    while score(B) < score(C) - 1e-9:
        tried = {a: score([*B, a]) for a in C if a not in B}
        best = next(a for a in tried if tried[a] >= max(tried.values()) - 1e-9)
        if stall and tried[best] == score(B):
            break
        B.append(best)
        scores.append(float(tried[best]))
    return tuple(B), pytest.approx(scores)


def trace(found, sign=1):
    return found.attributes, [sign * step.value for step in found.steps if step.action == "add"]


@given(frames(), st.sampled_from(["stall", "target"]), st.booleans())
def test_q_mdra_follows_its_definition(frame, stop, drop_pure):
    table = lrs.DecisionTable(frame)
    U, d = plain(table)
    expected = greedy(table.attributes, lambda B: by_hand.consistency(U, d, B), (), stop == "stall")
    assert trace(q_mdra(table, stop, drop_pure=drop_pure)) == expected


@given(frames(), st.booleans())
def test_the_other_three_follow_their_definitions_and_are_consistent(frame, drop_pure):
    table = lrs.DecisionTable(frame)
    (U, d), C = plain(table), table.attributes
    T = by_hand.tgran(U, d)
    core = [a for a in C if not by_hand.consistent(U, d, set(C) - {a})]
    ce, dd, fs = (search(table, drop_pure=drop_pure) for search in (mdrauce, mdraudd, qgara_fs))
    assert trace(ce, -1) == greedy(C, lambda B: -by_hand.entropy(U, T, B))
    assert trace(dd) == greedy(C, lambda B: by_hand.dependency(U, T, B))
    assert trace(fs) == greedy(C, lambda B: len(by_hand.separated(U, T, B)), core)
    assert qgara_fs(table, drop_pure=drop_pure, plain_core=True).steps == fs.steps
    assert [step.attribute for step in fs.steps if step.action == "core"] == core
    assert all(by_hand.consistent(U, d, found.attributes) for found in (ce, dd, fs))


@given(frames(), st.sampled_from(["refined", "afresh"]))
def test_the_plain_python_of_chapter_5_chooses_the_same(frame, way):
    table = lrs.DecisionTable(frame)
    rows, C = in_python.as_rows(table), table.attributes
    assert tuple(in_python.q_mdra(rows, C, way)) == q_mdra(table).attributes
    assert tuple(in_python.mdrau(rows, C, way, in_python.bits)) == mdrauce(table).attributes
    assert tuple(in_python.mdrau(rows, C, way, in_python.impure)) == mdraudd(table).attributes
    assert tuple(in_python.qgara_fs(rows, C, way)) == qgara_fs(table).attributes


@given(frames(), st.randoms(use_true_random=False))
def test_weights_stand_for_repeated_rows_in_any_order(frame, random):
    weights = [1] + [random.randrange(4) for _ in range(len(frame) - 1)]
    weighted = lrs.DecisionTable(frame.assign(n=weights), "d", weights="n")
    rows = np.repeat(np.arange(len(frame)), weights).tolist()
    expanded = lrs.DecisionTable(frame.iloc[random.sample(rows, len(rows))])
    for algorithm in (q_mdra, mdrauce, mdraudd, qgara_fs):
        attributes, values = trace(algorithm(expanded))
        assert trace(algorithm(weighted)) == (attributes, pytest.approx(values))


def test_the_stand_in_gives_the_published_outputs():
    table = stand_in()
    assert q_mdra(table).attributes == q_mdra(table, "target").attributes == ("a1",)
    assert not lrs.is_reduct(table, ["a1"]).valid
    assert mdrauce(table).attributes == ("a1", "a3", "a2")
    assert mdraudd(table).attributes == ("a3", "a2", "a1")


def test_work_is_rows_times_attributes():
    table, granules_of_C = stand_in(), 6 * 3
    assert mdraudd(table).to_frame()["rows"].tolist() == [6, 4, 2]
    assert mdraudd(table).examined == granules_of_C + 6 * 3 + 4 * 2 + 2 * 1
    assert mdraudd(table, drop_pure=False).examined == granules_of_C + 6 * (3 + 2 + 1)
    assert q_mdra(table).examined == granules_of_C + 6 * 3
    # The core: halves of 2 and 1 attributes, then 1 and 1; then the granules of the core itself.
    assert qgara_fs(table).examined == granules_of_C + 6 * (2 + 1 + 1 + 1) + 6 * 3
    assert qgara_fs(table, plain_core=True).examined == granules_of_C + 6 * (2 + 2 + 2) + 6 * 3


def test_a_stalled_round_is_work_but_no_step():
    found = q_mdra(from_digits("a b d", "000 011 101 110"))
    assert repr(found) == "<Selection: no attributes; 16 cells examined>"
    assert found.to_frame().empty


@every_algorithm
def test_unlabelled_rows_are_left_out_and_counted(algorithm):
    frame = stand_in().to_frame()
    blank = pd.DataFrame({"a1": [1, 0], "a2": 1, "a3": 0, "d": np.nan})
    found = algorithm(lrs.DecisionTable(pd.concat([blank, frame])))
    assert found.steps == algorithm(stand_in()).steps
    assert repr(found).endswith("rows left out for having no decision: 2>")


@every_algorithm
@pytest.mark.parametrize("columns, rows", [("a d", "01 11"), ("a d", "01"), ("d", "0 1")])
def test_one_class_one_row_or_no_attribute_needs_nothing(algorithm, columns, rows):
    assert algorithm(from_digits(columns, rows)).attributes == ()


@every_algorithm
def test_hundreds_of_columns(algorithm):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (80, 300)))
    assert algorithm(lrs.DecisionTable(frame.assign(d=frame[277]))).attributes == (277,)


@every_algorithm
def test_bad_tables_are_refused(algorithm):
    with pytest.raises(TypeError, match="DecisionTable"):
        algorithm(stand_in().to_frame())
    with pytest.raises(ValueError, match="measurements in 'x'"):
        algorithm(lrs.DecisionTable(pd.DataFrame({"x": np.arange(40) / 7, "d": 1})))
    with pytest.raises(ValueError, match="no row has a decision"):
        algorithm(lrs.DecisionTable(pd.DataFrame({"a": [1, 2], "d": np.nan})))


def test_an_unknown_stop_is_refused():
    with pytest.raises(ValueError, match="'stall', 'target'"):
        q_mdra(stand_in(), "never")
