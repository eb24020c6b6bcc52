import datetime
import decimal
import os
import subprocess
import sys

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dask.distributed import Client, LocalCluster
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import lrs
from lrs import distributed
from lrs.distributed.cells import Cells
from tests import plain


@pytest.fixture(scope="module")
def frame():
    random, n = np.random.default_rng(0), 1500
    columns = {
        "word": pd.array(random.choice(["x", "y", "", None], n), "str"),
        "number": random.choice([0.0, -0.0, 1.5, np.nan], n),
        "large": 2**60 + random.integers(0, 3, n),
        "kind": pd.Categorical(random.choice(["p", "q", None], n)),
        "route": random.integers(0, 2, n),
    }
    frame = pd.DataFrame(columns, index=random.permutation(n))
    frame["copy"] = frame["route"] * 2 + (frame["word"] == "x")
    return frame.assign(
        d=pd.array(random.choice(["a", "b", "c", None], n, p=[0.5, 0.3, 0.1, 0.1]), "str")
    )


def spread(frame, ends=(0, 400, 400, 401, 1100)):
    """Uneven partitions: two empty, one of a single row."""
    parts = [frame.iloc[a:b] for a, b in zip((0, *ends), (*ends, None), strict=True)]
    return of_parts(parts)


def of_parts(parts):
    with dask.config.set({"dataframe.convert-string": False}):  # or Dask makes all objects text
        return dd.from_delayed(list(map(dask.delayed, parts)), parts[0][:0], verify_meta=False)


def assert_same_regions(found, frame, concept, **options):
    table = lrs.DecisionTable(frame, "d", options.pop("weights", None))
    expected = lrs.regions(table, concept, **options).to_frame()["region"]
    pd.testing.assert_series_equal(found["region"], expected)


@pytest.mark.parametrize(
    "options", [{}, {"alpha": 0.5, "beta": 0.5, "attributes": ["kind", "word"]}]
)
def test_regions_equal_those_in_memory(frame, options):
    found = distributed.regions(spread(frame), "d", "a", **options)
    assert_same_regions(found.compute(), frame, "a", **options)


def test_regions_of_parquet_with_weights_and_categories_that_differ_by_file(frame, tmp_path):
    frame = frame.assign(n=np.arange(len(frame)) % 4).sort_values("kind").reset_index(drop=True)
    for start in (0, 500, 1000):
        part = frame[start : start + 500]
        part = part.assign(
            kind=part["kind"].cat.remove_unused_categories().cat.add_categories(f"{start}")
        )
        part.to_parquet(tmp_path / f"part.{start // 500}.parquet")
    found = distributed.regions(dd.read_parquet(tmp_path), "d", "b", weights="n")
    assert_same_regions(found.compute(), frame, "b", weights="n")


DAYS = ["2024-01-03 00:00", "2024-01-02 00:00", "2024-01-02 08:30", None]
TIMES = pd.Series(pd.to_datetime(DAYS))
CLOCK_CHANGE = pd.Series(pd.to_datetime(["2024-10-27 00:30Z", "2024-10-27 01:30Z", None]))
VALUES = {
    "dates": TIMES,
    "nanoseconds": TIMES.dt.as_unit("ns").fillna(TIMES[0] + pd.Timedelta(1, "ns")),
    "time zone": CLOCK_CHANGE.dt.tz_convert("Europe/Paris"),
    "durations": TIMES - TIMES[1],
    "periods": TIMES.dt.to_period("h"),
    "intervals": pd.Series(pd.arrays.IntervalArray.from_tuples([(0, 2), (1, 3), None])),
    "mixed objects": pd.Series([2, 2.0, 4, "more", "2", None, np.nan, (1, 2), b"\xff"]),
    "truth and numbers": pd.Series([True, 1, 0, False, 2.5, pd.NA]),
    "date objects": pd.Series([datetime.date(2024, 1, 2), TIMES[1], "2024-01-02", pd.NaT]),
    "decimals": pd.Series([*map(decimal.Decimal, ["1.0", "1.00", "0.1"]), 0.1, None]),
    "huge integers": pd.Series([2**70, 2**70 + 1, -1, None], dtype=object),
    "large integers": pd.Series([-(2**63), 2**63 - 1, 2**63 - 2, 0]),
    "unsigned": pd.Series([2**64 - 1, 2**64 - 2, 0], dtype="uint64"),
    "floats": pd.Series([0.0, -0.0, 1.5, np.inf, np.nan, 2.0**60]),
    "small floats": pd.Series([0.0, -0.0, 0.1, np.nan], dtype="float32"),
    "complex": pd.Series([1j, 1 + 1j, 1, np.nan]),
    "truth": pd.Series([True, False]),
    "text": pd.Series(["", "x", "nan", "é", "x\0", None], dtype="str"),
    "Python text": pd.Series(["", "x", None], dtype="string[python]"),
    "nullable integers": pd.Series([2**60, 2**60 + 1, 0, None], dtype="Int64"),
    "nullable floats": pd.Series([0.0, -0.0, 0.5, None], dtype="Float64"),
    "nullable truth": pd.Series([True, False, None], dtype="boolean"),
    "sparse": pd.Series([0, 1, 2], dtype="Sparse[int]"),
    "Arrow integers": pd.Series([2**60, 2**60 + 1, None], dtype="int64[pyarrow]"),
    "Arrow floats": pd.Series([0.0, -0.0, 0.5, None], dtype="double[pyarrow]"),
    "Arrow times": TIMES.astype("timestamp[us][pyarrow]"),
    "Arrow dates": TIMES.dt.date.astype("date32[pyarrow]"),
    "Arrow bytes": pd.Series([b"", b"\xff", None], dtype="binary[pyarrow]"),
    "Arrow dictionary": pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(["x", "y", None]).dictionary_encode())
    ),
    "categories of text": pd.Series(["p", "q", "r", None], dtype="category"),
    "categories of large integers": pd.Series(pd.Categorical([2**60, 2**60 + 1, None])),
    "categories of dates": TIMES.astype("category"),
    "categories of objects": pd.Series([2, "2", 4.5, None], dtype="category"),
    "bins": pd.cut(pd.Series([0, 1, 2, None]), 3),
}


@pytest.mark.parametrize("kind", VALUES)
@settings(max_examples=3, phases=[Phase.generate])
@given(seed=st.integers(0, 999), ends=st.lists(st.integers(0, 24), min_size=1, max_size=4))
def test_every_type_of_column_gives_the_answers_in_memory_however_it_is_split(kind, seed, ends):
    random, values = np.random.default_rng(seed), VALUES[kind]
    frame = values.take(random.integers(0, len(values), 24)).to_frame("a")
    frame = frame.assign(b=random.integers(0, 2, 24), d=random.permutation(24) % 2)
    ends = sorted(ends)
    parts = [frame.iloc[a:b] for a, b in zip((0, *ends), (*ends, None), strict=True)]
    if values.dtype == "category":
        parts = [part.assign(a=part["a"].cat.remove_unused_categories()) for part in parts]
    with dask.config.set(scheduler="synchronous"):
        found = distributed.regions(of_parts(parts), "d", 1, alpha=0.6, beta=0.4)
        assert found["a"].dtype == parts[0]["a"].dtype
        assert_same_regions(found[["region"]].compute(), frame, 1, alpha=0.6, beta=0.4)
        expected = lrs.reduct(lrs.DecisionTable(frame), "distribution").attributes
        assert distributed.reduct(of_parts(parts), "d", "distribution").attributes == expected


@pytest.mark.parametrize("kind", ["dates", "time zone", "floats", "categories of large integers"])
def test_classes_of_any_type(kind):
    values = VALUES[kind]
    frame = pd.DataFrame({"a": np.arange(24) // 5, "d": values.take(np.arange(24) % len(values))})
    found = distributed.regions(spread(frame, (1, 3)), "d", values[1], alpha=0.4, beta=0.2)
    assert_same_regions(found.compute(), frame, values[1], alpha=0.4, beta=0.2)


def test_partitions_whose_types_differ_count_as_when_they_are_computed():
    columns = [[1, 2, 2**60], [1.0, np.nan, 2.0**60]]
    parts = [pd.DataFrame({"a": a, "d": d}) for d, a in enumerate(columns)]
    assert_same_regions(distributed.regions(of_parts(parts), "d", 0).compute(), pd.concat(parts), 0)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_many_fractions_are_no_measurements_beside_a_word_or_as_categories(dtype):
    values = [*np.arange(80) % 50 / 7, "more" if dtype is object else None]
    frame = pd.DataFrame({"a": pd.Series(values, dtype=dtype), "d": np.arange(81) // 50})
    assert_same_regions(distributed.regions(spread(frame, (60,)), "d", 0).compute(), frame, 0)


def test_keys_of_several_words_whose_hashes_all_collide(monkeypatch):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.integers(0, 40, (150, 14))).take(random.integers(0, 150, 400))
    frame = frame.assign(d=random.integers(0, 3, 400))
    monkeypatch.setattr(Cells, "hashes", lambda cells, _: np.zeros(len(cells.labels), np.uint64))
    source = spread(frame, range(40, 400, 40))
    assert_same_regions(distributed.regions(source, "d", 1).compute(), frame, 1)
    found = distributed.reduct(source, "d", sample=2)
    assert lrs.is_reduct(lrs.DecisionTable(frame), found.attributes)


def test_a_frame_that_changes_between_readings_is_refused_until_it_is_persisted():
    frame, readings = pd.DataFrame({"a": ["x", "y"], "d": ["yes", "no"]}), []

    def fickle(part):
        readings.append(None)
        return part[::-1] if len(readings) % 2 else part

    source = dd.from_pandas(frame, npartitions=1).map_partitions(fickle, meta=frame[:0])
    with pytest.raises(ValueError, match=r"persist\(\) it first"):
        distributed.regions(source, "d", "yes").compute()
    found = distributed.regions(source.persist(), "d", "yes").compute()
    assert_same_regions(found.sort_index(), frame, "yes")


def test_the_result_of_a_shuffle_can_be_marked_and_sliced(frame):
    source = dd.from_pandas(frame.sort_index(), npartitions=5)
    assert distributed.regions(source, "d", "a").divisions == source.divisions
    found = distributed.regions(source.shuffle("route", npartitions=2), "d", "a")
    found = found.partitions[1].compute()
    expected = lrs.regions(lrs.DecisionTable(frame), "a").to_frame()["region"]
    assert len(found)
    pd.testing.assert_series_equal(found["region"], expected[found.index])


def test_tables_with_no_attributes_no_rows_or_too_much_weight(frame):
    assert_same_regions(
        distributed.regions(spread(frame[["d"]]), "d", "a").compute(), frame[["d"]], "a"
    )
    assert distributed.reduct(spread(frame[["d"]]), "d").attributes == ()
    with pytest.raises(ValueError, match="no row has a decision in 'd'"):
        distributed.reduct(spread(frame[:0]), "d")
    with pytest.raises(ValueError, match="must sum to less than"):
        distributed.reduct(spread(frame[:2].assign(n=2**52), (1,)), "d", weights="n")


def test_regions_are_lazy_and_bad_input_is_named(frame):
    lazy = distributed.regions(spread(frame), "d", "z")
    with pytest.raises(ValueError, match="the classes are 'a', 'b', 'c'"):
        lazy.compute()
    with pytest.raises(ValueError, match="did you mean 'word'"):
        distributed.regions(spread(frame), "d", "a", attributes=["wrod"])
    with pytest.raises(TypeError, match="Dask DataFrame"):
        distributed.reduct(frame, "d")


def test_measurements_are_refused_even_if_no_partition_shows_them():
    frame = dd.from_pandas(pd.DataFrame({"dose": np.arange(60) / 7, "d": 0}), npartitions=3)
    with pytest.raises(ValueError, match="'dose'"):
        distributed.reduct(frame, "d")
    with pytest.raises(ValueError, match="'dose'"):
        distributed.regions(frame, "d", 0).compute()


@pytest.mark.parametrize("kind", plain.KINDS)
def test_reducts_are_valid_and_minimal_from_a_tiny_sample(frame, kind):
    found = distributed.reduct(spread(frame, (700, 700)), "d", kind, sample=12)
    assert lrs.is_reduct(lrs.DecisionTable(frame), found.attributes, kind)
    assert found.unlabelled == frame["d"].isna().sum()


def test_a_table_that_fits_gives_the_reduct_found_in_memory(frame):
    assert (
        distributed.reduct(spread(frame), "d").attributes
        == lrs.reduct(lrs.DecisionTable(frame)).attributes
    )


def test_one_rare_pair_of_rows_is_enough_to_need_an_attribute():
    frame = pd.DataFrame(np.random.default_rng(1).integers(0, 9, (3000, 6))).add_prefix("a")
    frame = frame.assign(rare=0, d=frame["a2"] > 4)
    frame = pd.concat([frame, frame[:1].assign(rare=1, d=~frame["d"][:1])])
    results = [
        distributed.reduct(spread(f, (e,)), "d", sample=100)
        for f, e in ((frame, 9), (frame[::-1], 2000))
    ]
    assert results[0] == results[1]
    assert results[0].attributes == ("a2", "rare")


def test_given_and_sampled_cuts_and_their_regions_in_parquet(tmp_path):
    wine = lrs.load_dataset("wine")
    coarse, frame = wine.discretize("caim"), dd.from_pandas(wine.to_frame(), npartitions=3)
    assert distributed.sampled_cuts(frame, "class", "caim") == coarse.cuts
    sampled = distributed.sampled_cuts(frame, "class", "equal_frequency", bins=3, sample=60)
    assert {len(cuts) for cuts in sampled.values()} == {2}
    assert sampled != wine.discretize("equal_frequency", bins=3).cuts
    distributed.regions(distributed.discretize(frame, coarse.cuts), "class", 2).to_parquet(tmp_path)
    found = pd.read_parquet(tmp_path).reset_index(drop=True)
    pd.testing.assert_frame_equal(found.drop(columns="region"), coarse.to_frame(text=True))
    assert found["region"].tolist() == lrs.regions(coarse, 2).to_frame()["region"].tolist()


def test_a_cluster_that_loses_a_worker_gives_the_same_answers(frame, tmp_path):
    def die_once(part, marker, calls):
        # Dying at a late read takes finished work down with the worker.
        with marker.open("a") as file:
            file.write("x")
        if marker.stat().st_size >= calls:
            try:
                marker.with_suffix(".died").touch(exist_ok=False)
            except FileExistsError:
                return part
            os._exit(1)
        return part

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    # By default Dask calls a dead worker for minutes before it gives up.
    impatient = {"distributed.comm.timeouts.connect": "3s"}
    with (
        dask.config.set(impatient),
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster),
    ):
        source = spread(frame)
        doomed = source.map_partitions(die_once, tmp_path / "regions", 5, meta=frame[:0])
        assert_same_regions(distributed.regions(doomed, "d", "a").compute(), frame, "a")
        doomed = source.map_partitions(die_once, tmp_path / "reduct", 5, meta=frame[:0])
        found = distributed.reduct(doomed, "d", sample=40)
    assert lrs.is_reduct(lrs.DecisionTable(frame), found.attributes)
    assert len(list(tmp_path.glob("*.died"))) == 2


def test_without_dask_the_error_says_what_to_install():
    code = "import sys; sys.modules['dask'] = None; from lrs import distributed"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert 'pip install "dask[dataframe,distributed]"' in error
