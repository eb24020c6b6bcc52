import io

import numpy as np
import pandas as pd
import pytest

from lrs import datasets

HEADER = "region,year,sold,price,good\n"
NORTH = "N,2020,12,1.5,yes\nN,2021,30,2.25,no\nN,2022,7,4,no\n"
SOUTH = "S,2020,41,3.5,no\nS,2021,18,6.75,yes\n"


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        (NORTH + SOUTH + ",,108,18,\n", [7]),
        (NORTH + SOUTH + ",,108,,\n", [7]),
        (NORTH + SOUTH + "\nAll,,108,3.6,\n", [8]),  # a sum beside a mean
        (NORTH + SOUTH + "NNNSS,10104,108,18,yesnononoyes\n", [7]),  # as pandas adds up
        (",,108,18,\n" + NORTH + SOUTH, [2]),
        (NORTH + ",,49,7.75,\n" + SOUTH, [5]),
        (NORTH + ",,49,7.75,\n" + SOUTH + ",,59,10.25,\n,,108,18,\n", [5, 8, 9]),
        (NORTH + "Subtotal,,49,7.75,\n" + SOUTH + "Subtotal,,59,10.25,\n", [5, 8]),
        (NORTH + "N Total,,49,7.75,-\n" + SOUTH + "S Total,,59,10.25,-\n", [5, 8]),
        ("N,,49,7.75,\n" + NORTH + "S,,59,10.25,\n" + SOUTH, [2, 6]),
    ],
)
def test_totals_are_named_and_skipping_them_gives_the_clean_table(read, rows, lines):
    with pytest.raises(ValueError, match=f"total .* line {', '.join(map(str, lines))}: .*`skip`"):
        read(HEADER + rows)
    clean = read(HEADER + NORTH + SOUTH).frame
    pd.testing.assert_frame_equal(read(HEADER + rows, skip=lines).frame, clean)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("n,d\n3,x\n4,y\n7,\n", "4"),
        ("a,b,d\n34,61,0\n51,82,1\n47,70,1\n132,213,2\n", "5"),  # no cell is empty
        ("x,d\n10.33,a\n20.33,b\n30.33,a\n61.00,\n", "5"),  # rounded after adding
        ("x,y,d\n-35,12,a\n81,-7,b\n-19,40,a\n27,45,\n", "5"),
        ("n,d\n12,a\n31,b\n43,\n9,a\n9,\n52,\n", "4, 6, 7"),  # a group of one row
    ],
)
def test_totals_of_small_tables(read, text, lines):
    with pytest.raises(ValueError, match=f"total .* line {lines}:"):
        read(text)


def test_totals_of_a_long_table_and_of_a_sheet(read):
    rows = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (9000, 2))).assign(d="k")
    halves = [rows[:4500], rows[4500:]]
    parts = [part for half in halves for part in (half, half[[0, 1]].sum().to_frame().T)]
    with pytest.raises(ValueError, match="line 4502, 9003:"):
        read(pd.concat(parts).to_csv(index=False, header=["a", "b", "d"]))
    pd.read_csv(io.StringIO(HEADER + NORTH + ",,49,7.75,\n")).to_excel(file := io.BytesIO())
    with pytest.raises(ValueError, match="total .* row 5:"):
        read(file.getvalue(), "t.xlsx")


@pytest.mark.parametrize(
    "rows",
    [
        "1,2,a\n3,4,b\n4,6,a\n",
        "1,1,0\n1,2,1\n2,3,1\n",
        "1.37,5.5,0\n2.74,11,1\n4.11,16.5,1\n",  # multiples of the first row
        "100,250,a\n200,500,b\n300,750,a\n600,1500,b\n",
        "1,1,a\n1,2,b\n2,4,a\n4,8,b\n8,16,a\n16,32,b\n",
        "12,7.5,a\n12,7.5,\n30,2,b\n",  # a repeated row without its class
        "1,3,a\n2,5,b\n3,4,\n",
    ],
)
def test_rows_that_add_up_by_chance_stay(read, rows):
    assert len(read("x,y,d\n" + rows).frame) == rows.count("\n")


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_random_tables_of_small_integers_stay(read, gaps):
    random = np.random.default_rng(0)
    for _ in range(150):
        shape = random.choice([3, 5, 10, 40]), random.choice([2, 3, 6])
        frame = pd.DataFrame(random.integers(0, random.choice([2, 5, 10]), shape), dtype="Int64")
        frame = frame.mask(random.random(shape) < gaps).add_prefix("c").dropna(how="all")
        assert len(read(frame.to_csv(index=False)).frame) == len(frame)


@pytest.mark.parametrize("name", [n for n, d in datasets.REGISTRY.items() if d.bundled])
def test_the_bundled_tables_raise_no_alarm(read, name):
    frame = datasets.read_frame(name)
    for part in (frame, frame[:10], frame.sample(30, random_state=0)):
        found = read(part.to_csv(index=False)).frame
        pd.testing.assert_frame_equal(found, part.reset_index(drop=True))


@pytest.mark.parametrize("length", [12, 13, 16, 22])
@pytest.mark.parametrize("step", [1, -1])
def test_a_series_that_doubles_holds_no_total(read, length, step):
    fibonacci = [1, 2]
    while len(fibonacci) < length:
        fibonacci.append(sum(fibonacci[-2:]))
    for series in (fibonacci, [2**i for i in range(length)]):
        rows = "".join(f"{n},{n * 0.37:.2f},{'ab'[n % 3 > 1]}\n" for n in series[::step])
        assert len(read("n,seconds,winner\n" + rows).frame) == length
