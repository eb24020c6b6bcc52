import numpy as np
import pandas as pd
import pytest

from lrs import datasets
from lrs.report.screening import DATE, IDENTIFIER, TEXT, giveaways, screen

RNG = np.random.default_rng(0)
ROWS = np.arange(200)
DAYS = pd.date_range("2020-01-01 08:30", periods=4, freq="37D").repeat(50)
SPELLINGS = """%Y-%m-%d|%d/%m/%Y|%m/%d/%y|%d.%m.%Y|%Y/%m/%d|%d-%b-%y|%d %B %Y|%B %d, %Y|%b %Y|%Y-%m
%Y-%m-%dT%H:%M:%SZ|%Y-%m-%d %H:%M:%S+01:00|%m/%d/%Y %I:%M %p|%a, %d %b %Y|%H:%M|%Y%m%d|%d%b%Y"""


@pytest.mark.parametrize("spelling", SPELLINGS.replace("\n", "|").split("|"))
def test_dates_are_known_however_spelt_and_however_few(spelling):
    assert screen(pd.Series(DAYS.strftime(spelling), name="x")) == DATE


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("x", ROWS + 1, IDENTIFIER),
        ("x", RNG.permutation(ROWS) + 5000, IDENTIFIER),
        ("x", [*ROWS.astype(float), None], IDENTIFIER),
        ("x", [f"P{n}" for n in ROWS], IDENTIFIER),
        ("x", ["p1", "p2", "p3", "p4", "p5", "p6"], IDENTIFIER),
        ("customerID", RNG.integers(1, 30, 200) * 7, IDENTIFIER),
        ("Ticket no.", ROWS * 7, IDENTIFIER),
        ("name", ["Ann", "Bob", "Cy", "Di"], IDENTIFIER),
        ("x", [f"she rang {n} times last week" for n in ROWS], TEXT),
        ("x", [None] * 190 + [f"see the note on page {n}" for n in range(6)], TEXT),
        ("x", DAYS, DATE),
        ("x", DAYS.strftime("%Y%m%d").astype(int), DATE),
        ("created_at", RNG.integers(0, 50, 200) * 3600 + 1_600_000_000, DATE),
        ("date", RNG.integers(44_900, 45_300, 200), DATE),
        ("salary", RNG.integers(38_000, 50_000, 200), None),
        ("area", np.cumsum(RNG.integers(1, 9, 200)), None),
        ("price", RNG.integers(10**6, 10**7, 200), None),
        ("price", RNG.integers(19 * 10**6, 21 * 10**6, 200), None),
        ("job", [f"deputy head of unit {n % 4741}" for n in range(10_000)], None),
        ("pay", RNG.integers(80, 100, 200) * 500, None),
        ("income", RNG.choice(90_000, 200, replace=False), None),
        ("age", np.sort(RNG.integers(18, 60, 200)), None),
        ("number of visits", RNG.integers(0, 40, 200), None),
        ("days since due date", RNG.integers(0, 40, 200), None),
        ("paid", RNG.integers(0, 40, 200), None),
        ("store_id", ROWS % 4, None),
        ("year", 2000 + RNG.integers(0, 25, 200), None),
        ("x", np.sort(RNG.random(200)), None),
        ("x", ["10-19", "20-29", "30-39"] * 9, None),
        ("x", ["Jan", "May", "Dec"] * 9, None),
        ("x", ["neither agree nor disagree at all", "I agree with all of it"] * 9, None),
        ("x", [f"town {n % 30}" for n in ROWS], None),
        ("x", [None] * 5, None),
        ("x", [*ROWS, np.inf, np.inf], None),
    ],
)
def test_columns(name, values, reason):
    assert screen(pd.Series(values, name=name)) == reason


@pytest.mark.parametrize("name", ["heart", "pima", "wine", "wpbc", "vehicle", "segment", "glass"])
def test_no_real_measurement_is_set_aside(name):
    assert not any(screen(column) for _, column in datasets.read_frame(name).items())


def test_a_column_that_gives_the_class_away_is_found_whatever_its_kind():
    random = np.random.default_rng(0)
    rare, noise = random.random(2000) < 0.05, random.random(2000)
    frame = pd.DataFrame(
        {
            "filled after": np.where(rare, noise, np.nan),
            "a band": np.where(rare, 0.5, noise),
            "a word": np.where(rare ^ (noise < 0.002), "gone", "here"),
            "only telling": noise + 0.5 * rare,
            "many words": random.integers(0, 900, 2000).astype(str),
            "constant": 1,
        }
    )
    assert giveaways(frame, rare.astype(int)) == ["filled after", "a band", "a word"]
