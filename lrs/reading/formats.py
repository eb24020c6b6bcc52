"""From a file to its cells, by the library that knows the format."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa

from lrs.reading.delimited import read_delimited
from lrs.reading.grid import Grid, Options, clean, gather
from lrs.reading.limits import check, check_shape

FOREIGN = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".zip", ".bz2", ".xz", ".pdf"}


def read_grid(path: Path, options: Options) -> Grid:
    kind = Path(path.name.lower().removesuffix(".gz").removesuffix(".gzip")).suffix
    if kind in FOREIGN:
        raise ValueError(f"cannot read {kind} files: save the table as CSV, xlsx or Parquet")
    if options.sheet is not None and kind not in (".xlsx", ".xlsm"):
        raise ValueError(f"{path.name} is no workbook: leave `sheet` out")
    try:
        if kind in (".xlsx", ".xlsm"):
            from lrs.reading.workbook import read_workbook  # openpyxl is slow to import

            return read_workbook(path, options)
        if kind in (".parquet", ".pq"):
            return _parquet(path)
        text = _text(path, options.encoding)
    except (
        *(BadZipFile, KeyError, SyntaxError),  # a workbook's archive, its parts, their XML
        *(gzip.BadGzipFile, zlib.error, EOFError, pa.ArrowException),
    ) as error:
        raise ValueError(
            f"{path.name} is damaged, or is not what its extension says "
            f"({' '.join(str(error).split())}): save it again, or rename it"
        ) from None
    if kind == ".arff":
        return _arff(text, options)
    return read_delimited(text.encode(), options, has_header=kind != ".data")


def _text(path: Path, encoding: str | None) -> str:
    check(path.stat().st_size, "bytes of text")
    data = path.read_bytes()
    if path.suffix.lower() in (".gz", ".gzip"):
        with gzip.open(io.BytesIO(data)) as file:
            size = 0
            while block := file.read(1 << 20):
                check(size := size + len(block), "bytes of text")
        data = gzip.decompress(data)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or "utf-8-sig").read()
    except LookupError:
        raise ValueError(f"unknown `encoding` {encoding!r}: try cp1252 or utf-16") from None
    except UnicodeError as error:
        line = getattr(error, "object", b"")[: getattr(error, "start", 0)].count(b"\n") + 1
        raise ValueError(
            f"line {line} is not {encoding or 'UTF-8'} text: save the file as UTF-8, or set "
            "`encoding` (Excel on Windows writes cp1252, or utf-16 for Unicode text)"
        ) from None


def _parquet(path: Path) -> Grid:
    import pyarrow.parquet

    with path.open("rb") as source:
        file = pyarrow.parquet.ParquetFile(source)
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read()
    # pandas stores its index last, where it would be taken for the decision.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    order = sorted(enumerate(table.column_names), key=lambda column: column[1] not in index)
    table = table.select([at for at, name in order if not name.startswith("__index_level_")])
    nominal = tuple(clean(f.name) for f in table.schema if pa.types.is_dictionary(f.type))
    lines = np.arange(1, len(table) + 1)
    columns = [column.cast(_plain(column.type)) for column in table.columns]
    return Grid(table.column_names, columns, lines, unit="record", nominal=nominal)


def _plain(kind: pa.DataType) -> pa.DataType:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    text = pa.types.is_decimal(kind) or kind in (pa.string(), pa.string_view())
    return pa.large_string() if text else kind


def _arff(text: str, options: Options) -> Grid:
    import arff

    # liac-arff rounds integers and rejects dates and ranges, so it is asked for their text.
    text = re.sub(r"(?im)^[ \t]*(@\w+)[ \t]+", r"\1 ", text)
    text = re.sub(
        r"""(?im)^(@attribute ('[^'\n]*'|"[^"\n]*"|\S+))[ \t]+(numeric|real|integer|date)\b.*""",
        r"\1 string",
        text,
    )
    text = re.sub(r"(?im)^(@attribute .*\})[ \t]*%[^'\"\n]*$", r"\1", text)  # a comment
    line, width = 0, len(re.findall(r"(?im)^@attribute", text))
    check_shape(text.count("\n") - width, width)

    def lines() -> Iterator[str]:
        nonlocal line
        for line, content in enumerate(text.split("\n"), 1):
            if content.lower().startswith("@attribute") and "{" in content:
                # On a malformed list of values, liac-arff takes exponential time to say so.
                values = re.sub(r"""'(\\.|[^'])*'|"(\\.|[^"])*\"""", "x", content)
                if not re.search(r"\{\s*[^\s,]+(\s*,\s*[^\s,]+)*\s*\}\s*$", values):
                    raise arff.BadNominalFormatting(content[:80])
            yield "" if line in options.skip else content.strip()

    found: dict[str, Any] = {}
    try:
        found = arff.load(lines(), return_type=arff.DENSE_GEN)
        names = [name for name, _ in found["attributes"]]
        columns, numbers = gather(((line, row) for row in found["data"]), len(names))
    except (arff.ArffException, IndexError, ValueError) as error:
        # Its own way to fill in the line fails on a value with a per cent sign.
        cause = (getattr(error, "message", None) or str(error)).replace("%d", str(line))
        way_out = f", or add {line} to `skip`" if found else ""
        raise ValueError(
            f"line {line} is not valid ARFF ({cause[:200]}): correct it{way_out}"
        ) from None
    nominal = tuple(clean(name) for name, kind in found["attributes"] if isinstance(kind, list))
    return Grid(names, columns, numbers, nominal=nominal)
