"""lrs.distributed against DuckDB, on the same Parquet files with the same cores and memory."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import dask.dataframe as dd
import duckdb
import numpy as np
import psutil
from dask.distributed import Client, LocalCluster

from benchmarks.shapes import Shape
from lrs import distributed
from lrs.support.timing import timed

PART = Shape(250_000, 12, 5)
WORKERS, LIMIT = 2, 10**9
ROWS = (10**7, 3 * 10**7)
NAMES = [f"a{column}" for column in range(PART.columns)]
PEERS = {"duckdb": False, "duckdb_packed": True}  # whether it is given one number as the key


def distinct_rows(seed):
    """Nearly every row is a granule of its own. The class follows from six columns."""
    frame = PART.frame(seed)
    return frame.assign(**{"class": (frame[NAMES[:6]].sum(axis=1) > 12).astype("int64")})


def few_granules(seed):
    """All parts draw on the same 10,000 rows, and each granule has its own share of class 1."""
    random = np.random.default_rng(seed)
    frame = Shape(10_000, PART.columns, PART.values).frame()
    frame = frame.take(random.integers(0, len(frame), PART.rows))
    share = frame[NAMES[:6]].sum(axis=1) / 24
    return frame.assign(**{"class": (random.random(PART.rows) < share).astype("int64")})


def _keys(names, packed):
    """What to group by: the columns, or one number, which takes knowing their ranges."""
    terms = [f"{name} * {PART.values**place}" for place, name in enumerate(names)]
    return [" + ".join(terms)] if packed else names


def _aliased(keys, prefix):
    """The keys as a list to select, and the names that this gives them."""
    names = [f"{prefix}{place}" for place in range(len(keys))]
    return ", ".join(map("{} AS {}".format, keys, names)), ", ".join(names)


def _region_queries(out, packed):
    """Every row with its region, written to Parquet. DuckDB need not keep the rows' order."""
    keys, key = _aliased(_keys(NAMES, packed), "key")
    sources = {
        "join": f"""(SELECT *, {keys} FROM rows) JOIN (
            SELECT {keys}, count_if(class = 1) AS inside, count(*) AS size FROM rows GROUP BY ALL
            ) USING ({key})""",
        "window": f"""(
            SELECT *, count_if(class = 1) OVER granule AS inside, count(*) OVER granule AS size
            FROM rows WINDOW granule AS (PARTITION BY {", ".join(_keys(NAMES, packed))}))""",
    }
    query = """COPY (
        SELECT {}, class, CASE
            WHEN 10 * inside >= 7 * size THEN if(class = 1, 'positive', 'boundary')
            WHEN 10 * inside > 3 * size THEN 'boundary' ELSE 'negative' END AS region
        FROM {}) TO '{}' (FORMAT parquet, PER_THREAD_OUTPUT, OVERWRITE)"""
    return {form: query.format(", ".join(NAMES), rows, out) for form, rows in sources.items()}


def _reduct_query(attributes, packed):
    """Label the granules, and count the groups in which the reduct confuses two labels."""
    keys, key = _aliased(_keys(attributes, packed), "key")
    others = _keys([name for name in NAMES if name not in attributes], packed)
    labelled = f"""SELECT {keys}, sign(sum(2 * class - 1)) AS label FROM rows
        GROUP BY {", ".join([key, *filter(None, others)])}"""
    confused = f"SELECT 1 FROM ({labelled}) GROUP BY {key} HAVING min(label) < max(label)"
    return f"SELECT count(*) FROM ({confused})"


def _ask(folder, query):
    """DuckDB's time and answer."""
    settings = {
        "threads": WORKERS,
        "memory_limit": f"{WORKERS * LIMIT}B",
        "preserve_insertion_order": False,
        "temp_directory": str(folder.parent / "spill"),
    }
    with duckdb.connect(config=settings) as database:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"CREATE VIEW rows AS FROM '{folder}/*.parquet'")
        return timed(lambda: database.execute(query).fetchone(), clock=time.perf_counter)


@cache
def _apart():
    """A process for DuckDB, so that its memory does not count as the client's."""
    return ProcessPoolExecutor(1, get_context("spawn"))


def _duckdb(folder, query):
    return _apart().submit(_ask, folder, query).result()


def _contents(folder):
    """A fingerprint of the rows and their regions, in any order."""
    query = f"SELECT count(*), sum(hash({', '.join(NAMES)}, class, region::TEXT)) FROM rows"
    return _duckdb(folder, query)[1]


def _watched(job, client):
    """A job's result, time, peak memory in a worker and in this process, and bytes sent."""
    processes = [psutil.Process(pid) for pid in client.run(lambda: psutil.Process().pid).values()]
    peaks, done = [0, 0], threading.Event()

    def watch():
        while not done.wait(0.1):
            peaks[0] = max(peaks[0], *(process.memory_info().rss for process in processes))
            peaks[1] = max(peaks[1], psutil.Process().memory_info().rss)

    def sent():
        return sum(
            client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    before = sent()
    threading.Thread(target=watch, daemon=True).start()
    try:
        seconds, result = timed(job, clock=time.perf_counter)
    finally:
        done.set()
    return result, {
        "seconds": seconds,
        "worker_peak_bytes": peaks[0],
        "client_peak_bytes": peaks[1],
        "shuffled_bytes": sent() - before,
    }


def _regions(source, client, forms):
    """Ours, and DuckDB's best. ``forms`` remembers the best, which alone runs on larger tables."""
    ours, theirs = source.parent / "ours", source.parent / "theirs"

    def job():
        distributed.regions(dd.read_parquet(source), "class", 1).to_parquet(ours, write_index=False)

    measured, expected = _watched(job, client)[1], _contents(ours)
    for column, packed in PEERS.items():
        times = {}
        for form, query in _region_queries(theirs, packed).items():
            if forms.get(column, form) == form:
                times[form] = _duckdb(source, query)[0]
                assert _contents(theirs) == expected
        forms[column] = min(times, key=times.get)
        measured[column] = times[forms[column]]
    return measured


def _reduct(source, client):
    """DuckDB is spared the search, and runs only the one check that confirms our answer."""
    found, measured = _watched(lambda: distributed.reduct(dd.read_parquet(source), "class"), client)
    for column, packed in PEERS.items():
        measured[column], confused = _duckdb(source, _reduct_query(found.attributes, packed))
        assert confused == (0,)
    return measured


def measure():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 40}
    with (
        LocalCluster(
            n_workers=WORKERS, threads_per_worker=1, memory_limit=LIMIT, **options
        ) as cluster,
        Client(cluster) as client,
    ):
        for table in (distinct_rows, few_granules):
            warm, forms = dd.from_map(table, range(2 * WORKERS)), {}  # load the compiled loops
            distributed.regions(warm, "class", 1)["region"].count().compute()
            distributed.reduct(warm, "class")
            for rows in ROWS:
                with TemporaryDirectory() as folder:
                    source = Path(folder, "table")
                    dd.from_map(table, range(rows // PART.rows)).to_parquet(
                        source, write_index=False
                    )
                    facts = {
                        "table": table.__name__.replace("_", " "),
                        "rows": rows,
                        "parquet_bytes": sum(path.stat().st_size for path in source.iterdir()),
                        "frame_bytes": rows * 8 * (PART.columns + 1),
                        "workers": WORKERS,
                        "worker_limit_bytes": LIMIT,
                    }
                    yield facts | {"job": "regions"} | _regions(source, client, forms)
                    yield facts | {"job": "reduct"} | _reduct(source, client)
