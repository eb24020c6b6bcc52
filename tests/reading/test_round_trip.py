"""Whatever pandas writes comes back with all its rows and values, or is refused with the cause."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lrs.reading import read_frame

WRITERS = {
    "t.csv": lambda frame, path: frame.to_csv(path, index=False),
    "t.tsv.gz": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "german.csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "utf16.csv": lambda frame, path: frame.to_csv(path, index=False, encoding="utf-16"),
    "spaces.txt": lambda frame, path: frame.to_csv(path, index=False, sep=" ", na_rep="?"),
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "t.ods": lambda frame, path: frame.to_excel(path, index=False),
    "t.parquet": lambda frame, path: frame.rename(columns=str).to_parquet(path),
}
ALPHABETS = [
    [0, 1],
    [0, 1, 2],
    [-7, 2019, 10**12],
    [0.5, 1.234, -2e-9, 1 / 3],
    [True, False],
    ["a", "b"],
    ["a", "b", "c", "d"],
    ["total", "mean", "class"],
    ["New York", 'say "hi"', "x,y;z", "é|ü", "two\nlines"],
]
NAMES = [range(5), list("abcde"), range(2019, 2024), ["x", "total", "my name", "class", "é"]]
CAUSES = "looks like data|may be a title|comes again|ambiguous|like a total|Orange"


@st.composite
def frames(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, gaps = random.choice([1, 2, 3, 8, 40, 130]), random.choice([0, 0, 0.2])
    alphabets = [
        ALPHABETS[at] for at in random.integers(len(ALPHABETS), size=random.integers(2, 6))
    ]
    if random.random() < 0.4:
        alphabets = alphabets[:1] * len(alphabets)
    names = NAMES[random.integers(len(NAMES))]
    frame = pd.DataFrame(
        {name: random.choice(values, rows) for name, values in zip(names, alphabets, strict=False)}
    )
    blank = random.random(frame.shape) < gaps
    blank[blank.all(axis=1)] = False  # a row without any value is an empty line
    return frame.convert_dtypes().mask(blank)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(frame=frames())
def test_a_frame_comes_back_or_is_refused(tmp_path, name, frame):
    path = tmp_path / name
    WRITERS[name](frame, path)
    try:
        found = read_frame(path).frame
    except ValueError as error:
        assert name != "t.parquet"
        assert re.search(CAUSES, str(error))
        words = [column for column in frame if frame[column].dtype == "string"]
        decimal = "," if "german" in name else "."
        found = read_frame(path, header=1, decimal=decimal, categories=words).frame
    assert list(found) == list(map(str, frame))
    for got, column in zip(found, frame, strict=True):
        assert found[got].isna().tolist() == frame[column].isna().tolist()
        expected = frame[column].dropna().tolist()
        if name in ("t.xlsx", "t.ods") and frame[column].dtype.kind == "f":
            expected = pytest.approx(expected, rel=1e-14)  # a workbook holds 15 digits
        assert found[got].dropna().tolist() == expected
