import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lrs._engine import dictionary


def assert_same_groups(codes, values):
    assert len(set(zip(codes.tolist(), values, strict=True))) == len(set(values)) == len(set(codes))


@given(st.lists(st.none() | st.text("a\0é", max_size=20), min_size=1), st.integers(0, 5))
def test_texts_share_a_code_exactly_when_equal(texts, cut):
    texts = texts + [text and text[:-1] + "b" for text in texts] + texts
    whole = pa.array(["skipped"] * 3 * cut + texts, pa.large_string())[3 * cut :]
    for chunks in ([whole], [whole[:cut], whole[cut:]]):
        codes = dictionary.text_codes(pa.chunked_array(chunks))
        assert_same_groups(codes, texts)
        assert (codes < 0).tolist() == [text is None for text in texts]


def test_texts_whose_hashes_collide_stay_apart():
    heads = np.arange(50)
    tails = -((heads ^ (heads >> 29)) * dictionary._ODD)  # each cancels its head's hash
    data = np.tile(np.column_stack([heads, tails]).ravel(), 2).view(np.uint8)
    codes = dictionary._codes(data, np.arange(101) * 16, 100, 100)
    assert codes.tolist() == heads.tolist() * 2


@pytest.mark.parametrize("distinct", [127, 128, 129, 1024, 1025, 9000])
def test_any_number_of_values(distinct):
    numbers = np.arange(20_000) % distinct
    texts = [f"label number {n}" for n in numbers]
    assert dictionary.text_codes(pa.chunked_array([texts])).tolist() == numbers.tolist()
    codes = dictionary.few_codes(numbers << 45)
    assert codes is None if distinct > 1024 else codes.tolist() == numbers.tolist()
