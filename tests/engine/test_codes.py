import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrs._engine import codes


def assert_same_groups(column, values):
    found = (column.values - column.low).tolist()
    assert len(set(zip(found, values, strict=True))) == len(set(values)) == len(set(found))
    assert 0 <= min(found) <= max(found) <= column.largest


@given(st.lists(st.none() | st.text("a\0é", max_size=20), min_size=1), st.integers(0, 5))
def test_texts_share_a_code_exactly_when_equal(texts, cut):
    texts = texts + [text and text[:-1] + "b" for text in texts] + texts
    whole = pa.array(["skipped"] * 3 * cut + texts, pa.large_string())[3 * cut :]
    for chunks in ([whole], [whole[:cut], whole[cut:]]):
        assert_same_groups(codes.from_text(pa.chunked_array(chunks)), texts)


@pytest.mark.parametrize("form", ["{:03}", "{:03} and then the same ending"])
def test_texts_whose_hashes_collide_stay_apart(form):
    texts = [form.format(number) for number in np.random.default_rng(0).integers(0, 10**8, 1000)]
    assert_same_groups(codes.from_text(pa.chunked_array([texts * 2])), texts * 2)


@pytest.mark.parametrize("distinct", [127, 129, 1023, 1024, 1025, 9000])
def test_any_number_of_values(distinct):
    numbers = np.arange(20_000) % distinct
    texts = [f"label number {n}" for n in numbers]
    assert_same_groups(codes.from_text(pa.chunked_array([texts])), texts)
    assert_same_groups(codes.from_integers(numbers << 45), texts)


def test_few_integers_far_apart_get_a_narrow_field():
    assert codes.from_integers(np.arange(5000) % 7 << 45).largest == 6
