"""From a file to its cells. A format's library is imported only when a file needs it."""

import codecs
import gzip
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import webencodings

from lrs.reading.arff import read_arff
from lrs.reading.delimited import read_delimited
from lrs.reading.source import Source, check, find_name
from lrs.reading.workbook import read_workbook

CONVERT = "save the table as CSV, xlsx or Parquet"


def read_cells(path: Path, source: Source) -> None:
    kind = Path(re.sub(r"\.gz(ip)?$", "", path.name.lower())).suffix
    path.stat()  # a missing file is not a damaged one
    if re.fullmatch(r"\.(numbers|jsonl?|zip|bz2|xz|pdf|rdata|rda|rds|sav|dta|sas7bdat)", kind):
        raise ValueError(f"cannot read {kind} files: {CONVERT}")
    try:
        if re.fullmatch(r"\.(xls[xmb]?|ods)", kind):
            read_workbook(path, source)
        elif kind == ".mat":
            _matlab(path, source)
        elif source.sheet:
            raise ValueError(f"{path.name} is no workbook: leave `sheet` out")
        elif kind in (".parquet", ".pq") or path.is_dir():
            _parquet(path, source)
        else:
            source.unit = "line"
            with (open if kind == path.suffix.lower() else gzip.open)(path, "rb") as file:
                text = _utf8(file, source.encoding or "UTF-8")
            if kind == ".arff" or re.match(rb"(?i)(\s|%.*)*+@relation", text):  # KEEL's is .dat
                read_arff(text, source)
            else:
                read_delimited(text, source, uci=kind == ".data")
    except Exception as error:  # each library has errors of its own for a damaged file
        if type(error) is ValueError or isinstance(error, MemoryError | PermissionError):
            raise
        raise ValueError(
            f"{path.name} is damaged, or is not what its name says ({error!r}): rename it, or "
            "save it again (a workbook not as Strict Open XML, a matrix with MATLAB's option -v7)"
        ) from error


def _utf8(file: io.BufferedReader | gzip.GzipFile, encoding: str) -> bytes:
    """A file's text as UTF-8 with LF. It goes a block at a time, so that it is held only once."""
    text, newlines = io.BytesIO(), io.IncrementalNewlineDecoder(None, True)
    blocks, start = iter(lambda: file.read(1_000_000), b""), file.peek(1000)
    try:
        codec = webencodings.Encoding(encoding, codecs.lookup(encoding))
        for block in webencodings.iter_decode(blocks, codec, "strict")[0]:
            text.write(newlines.decode(block).encode())
            check(text.tell(), "bytes of text")
    except LookupError:
        raise ValueError(f"unknown `encoding` {encoding!r}: give Python's name for it") from None
    except UnicodeDecodeError as error:
        line = (text.getvalue() + error.object[: error.start]).count(b"\n") + 1
    else:
        if b"\0" not in text.getvalue()[:2]:
            return text.getvalue()
        line = 1
    if re.match(rb"(?s)(?!\0?([ -~]\0){2}).{0,1000}\0", start):  # NULs, but not those of UTF-16
        raise ValueError(f"the file is not text: {CONVERT}")
    raise ValueError(
        f"line {line} is not {encoding} text: save the file as UTF-8, or set `encoding` to the one "
        "that it has, such as gbk (Chinese), shift_jis (Japanese), cp1251 (Cyrillic), "
        "cp1250 (Central European), cp1252 (Western European) or utf-16-le"
    )


def _parquet(path: Path, source: Source) -> None:
    from pyarrow.dataset import dataset

    files = dataset(path, partitioning="hive")
    check(files.count_rows() * len(files.schema), "cells")
    # pandas stores its index last, where it would be taken for the decision.
    index = (files.schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in files.schema.names if not re.match(r"__\w*index\w*__$", name)]
    table = files.to_table(sorted(names, key=lambda name: name not in index))
    source.fill(table.column_names, table.columns, np.arange(len(table)) + 1)
    source.declared = dict.fromkeys(source.columns, "text")
    for name, cells in source.columns.items():
        if pa.types.is_nested(cells.type) and name not in source.ignore and not source.types:
            raise ValueError(f"column {name!r} holds lists or records: list it in `ignore`")
        if pa.types.is_decimal(cells.type):  # through text, which gives the nearest float
            source.columns[name] = cells.cast("string").cast("double")
        if pa.types.is_dictionary(cells.type) and source.missing:
            source.columns[name] = cells.cast(cells.type.value_type)
            source.declared[name] = "category"
    source.inputs = re.findall("([^/=]+)=", files.files[0])  # folders such as year=2024


def _matlab(path: Path, source: Source) -> None:
    from scipy.io import loadmat, whosmat
    from scipy.sparse import csc_array

    sizes = {
        name: np.prod(shape) for name, shape, kind in whosmat(path) if kind not in ("char", "cell")
    }
    check(sum(sizes.values()), "cells")
    names = source.sheet.split(",") if source.sheet else [name for name in sizes if sizes[name] > 1]
    if len(names) != 1 and not source.sheet:
        raise ValueError(
            f"the file has the matrices {names}, where a table is one: set `sheet` to its name, "
            "or to several names with commas between them, the decision's last"
        )
    file = loadmat(path, spmatrix=False)
    matrix = np.hstack(
        [csc_array(file[find_name(name, sizes, "matrix")]).toarray() for name in names]
    )
    # MATLAB holds even classes as doubles.
    columns = [pa.array(pd.Series(values, dtype=float).convert_dtypes()) for values in matrix.T]
    source.fill([""] * len(columns), columns, np.arange(len(matrix)) + 1)
