"""From integers, whole floats and text to codes: small numbers that are equal where those are."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy import int64, uint64

from lrs._engine.compile import kernel

_ODD = uint64(0x9E3779B97F4A7C15)
_TEXT = np.dtype([("ending", uint64), ("length", int64), ("start", int64)], align=True)


class Column(NamedTuple):
    """Row i has the code ``values[i] - low``, which is ``largest`` at most."""

    values: np.ndarray
    low: int
    largest: int


def read_only(values: np.ndarray) -> np.ndarray:
    """numba compiles anew for each kind of array, so all take the kind that pandas hands out."""
    values = np.ascontiguousarray(values).view()
    values.setflags(write=False)
    return values


def from_integers(values: np.ndarray) -> Column:
    """Integers are their own codes, counted from the smallest, unless few lie far apart."""
    # Reading them all as signed keeps them distinct, and leaves fewer loops to compile.
    values = read_only(values.view(f"i{values.itemsize}"))
    low, high = _span(values) if len(values) else (0, 0)
    if high - low > 4096 and values.itemsize == 8 and len(np.unique(values[:2048])) <= 1024:
        return _by_arrow(pa.array(values))  # narrow fields make for fewer words
    return Column(values, low, high - low)


def from_text(chunks: pa.ChunkedArray) -> Column:
    """The codes of texts. Null has one of its own."""
    chunks = chunks.cast(pa.large_string())
    text = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    _, offsets, data = text.buffers()
    if not data or data.size < 8:
        return _by_arrow(text)
    offsets = read_only(np.frombuffer(offsets, int64, len(text) + 1, 8 * text.offset))
    eights = np.ndarray(data.size - 7, uint64, memoryview(data).toreadonly(), strides=(1,))
    codes, room = np.empty(len(text), np.int32), len(text) // 8 + 64
    count = _number_texts(
        eights, offsets, np.zeros(4 * room, np.int32), np.empty(room, _TEXT), codes
    )
    if count == room:
        return _by_arrow(text)
    codes = codes.astype(np.min_scalar_type(-count - 1))
    if text.null_count:
        codes *= np.asarray(text.is_valid())
    return from_integers(codes)


def _by_arrow(values: pa.Array) -> Column:
    return from_integers(values.dictionary_encode("encode").indices.to_numpy())


@kernel
def numbered(values: np.ndarray, low: int, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """The code of each row of a column, and for each code a row that has it, or -1."""
    codes, example = np.empty(len(values), np.int32), np.full(largest + 1, -1, np.int32)
    for row, value in enumerate(values):
        codes[row] = code = value - low
        example[uint64(code)] = row
    return codes, example


@kernel
def _span(values: np.ndarray) -> tuple[int, int]:
    """``values.min(), values.max()``, in one pass."""
    low = high = values[0]
    for row in range(len(values)):
        low, high = min(low, values[row]), max(high, values[row])
    return low, high


@kernel
def as_integers(values: np.ndarray, largest: int, integers: np.ndarray) -> bool:
    """Whether floats are all NaN or whole, up to a size. If so, ``integers`` tells them apart."""
    whole = True
    for row in range(len(values)):
        value = values[row]
        number = np.int32(value if abs(value) < largest else 0.0)
        integers[row] = number + (value >= 0)  # which leaves 0 to NaN
        whole &= (number == value) | (value != value)
    return whole


@kernel
def _number_texts(
    eights: np.ndarray, offsets: np.ndarray, slots: np.ndarray, texts: np.ndarray, codes: np.ndarray
) -> int:
    """Number the texts from 1 and count them, but give up once they fill ``texts``.

    ``eights[i]`` is the eight bytes from byte i on. Where texts repeat, this takes about a third
    of the time of Arrow's ``dictionary_encode``, which would be most of the time of ``regions``.
    """
    count = 0
    for row in range(len(codes)):
        start, stop = offsets[row], offsets[row + 1]
        length, ending = stop - start, uint64(0)
        if length:  # its last eight bytes, without those of its neighbours
            ending = eights[uint64(stop - 8)] if stop >= 8 else eights[0] << uint64(64 - 8 * stop)
            ending >>= uint64(8 * max(8 - length, 0))
        hashed, at = ending * _ODD, start
        while at < stop - 8:
            hashed, at = (hashed ^ hashed >> 29 ^ eights[uint64(at)]) * _ODD, at + 8
        slot = (hashed >> 32) * uint64(len(slots)) >> 32
        while slots[slot]:
            known, at = texts[uint64(slots[slot])], 0
            if known.ending == ending and known.length == length:
                other = known.start
                while at < length - 8 and eights[uint64(start + at)] == eights[uint64(other + at)]:
                    at += 8
                if at >= length - 8:
                    break
            slot = uint64(int64(slot) + 1 if int64(slot) + 1 < len(slots) else 0)
        else:
            slots[slot] = count = count + 1
            if count == len(texts):
                break
            texts[count].ending, texts[count].length, texts[count].start = ending, length, start
        codes[row] = slots[slot]
    return count
