from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrs.compendium import records
from lrs.compendium.records import Record
from lrs.compendium.settings import Settings

BASE = {"count": 10**12, "share": 0.1, "label": "1", "seconds": 1.0}


def record(root=None, settings=None, **cells):
    settings = settings or Settings()
    made = Record(root, "e")
    made.about |= {"keys": ["repeat"], "exact": ["count", "share", "label"]}
    frame = pd.DataFrame({"table": "a", "repeat": range(settings.repeats), **BASE, **cells})
    made.add("a", settings, frame)
    return made


words = st.sampled_from(["", "NA", "None", "007", "1", "True", 'a,"b"', "x\ny", " é "])
rows = st.lists(
    st.tuples(st.integers(-(2**62), 2**62), st.floats(), words, st.booleans()), min_size=1
)


@settings(max_examples=25)
@given(rows, rows)
def test_values_and_types_survive_the_file(tmp_path_factory, first, second):
    root, columns = tmp_path_factory.mktemp("record"), ["count", "share", "label", "flag"]
    frames = {
        table: pd.DataFrame([(table, *row) for row in cells], columns=["table", *columns])
        for table, cells in (("a", first), ("b", second))
    }
    for table, frame in frames.items():
        Record(root, "e").add(table, Settings(), frame)
    expected = pd.concat([frames["b"], frames["a"]], ignore_index=True)
    pd.testing.assert_frame_equal(Record(root, "e").frame("ba"), expected, rtol=1e-14, atol=0)


@pytest.mark.parametrize("cells", [{}, {"seconds": 2.0}, {"share": 0.1 + 1e-15}])
def test_times_and_last_digits_are_no_difference(cells):
    assert record(**cells).difference(record(), "a") is None


@pytest.mark.parametrize(
    "cells", [{"count": 10**12 + 1}, {"share": 0.1001}, {"share": float("nan")}, {"label": "1.0"}]
)
def test_a_difference_names_its_row_and_column(cells):
    assert record(**cells).difference(record(), "a").startswith(f"a, repeat=0: {[*cells][0]} is")


def test_only_the_repeats_that_both_have_are_compared():
    five = record(settings=Settings(repeats=5), count=[1, 2, 3, 4, 5])
    two = record(settings=Settings(repeats=2), count=[1, 2])
    assert two.comparable(five) == ["a"]
    assert two.difference(five, "a") is five.difference(two, "a") is None
    assert "repeat=1" in record(settings=Settings(repeats=2), count=[1, 3]).difference(five, "a")


def test_a_lost_row_is_a_difference():
    whole, short = record(settings=Settings(repeats=2)), record(settings=Settings(repeats=2))
    short.cells = short.cells[:1]
    assert short.difference(whole, "a") == "a, repeat=1: this row is only in the record"
    assert whole.difference(short, "a") == "a, repeat=1: this row is only in the rerun"


@pytest.mark.parametrize("other", [{"seed": 1}, {"max_rows": 9}, {"options": {"bins": 3}}])
def test_other_settings_are_not_compared(other):
    assert record(settings=Settings(**other)).comparable(record()) == []


@pytest.mark.parametrize("writes", range(4))
def test_no_interruption_leaves_rows_under_a_wrong_stamp(tmp_path, monkeypatch, writes):
    record(tmp_path, Settings(seed=1), count=1)
    replace, allowed = Path.replace, iter(range(writes))

    def interrupted(draft, path):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        record(tmp_path, Settings(seed=2), count=2)

    left = Record(tmp_path, "e")
    assert left.settings("a") is None or left.frame("a")["count"][0] == left.settings("a").seed
    assert {path.name for path in (tmp_path / records.RESULTS).iterdir()} == {
        "e.csv",
        "e.stamp.json",
    }
