"""Small codes for texts, and for integers that are few but far apart, straight from their bytes.

pandas and Arrow can do the same, but take several times as long.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy import int64, uint64

from lrs._engine.compile import eight_bytes, kernel

_FEW = 1024  # values whose table stays in the nearest cache
_TEXT = pa.large_string()
_ODD = 0x1E3779B97F4A7C15


def text_codes(text: pa.ChunkedArray) -> np.ndarray:
    """Codes from 0 in order of appearance, and -1 for null."""
    array = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    array = array if array.type == _TEXT else array.cast(_TEXT)
    valid, offsets, data = array.buffers()
    offsets = np.frombuffer(offsets, int64, len(array) + 1, 8 * array.offset)
    data = np.frombuffer(data or b"", np.uint8)
    offsets.setflags(write=False)
    data.setflags(write=False)
    for room in (min(_FEW, len(array)), len(array) // 8, len(array)):
        if (codes := _codes(data, offsets, len(array), room)) is not None:
            break
    if array.null_count:
        skip, bitmap = array.offset % 8, np.frombuffer(valid, np.uint8, offset=array.offset // 8)
        bits = np.unpackbits(bitmap, count=skip + len(array), bitorder="little")
        codes |= bits[skip:].view(np.int8) - 1
    return codes


def few_codes(values: np.ndarray) -> np.ndarray | None:
    """Codes for 64-bit integers, or None if they take many values."""
    return _codes(values.view(np.uint8), None, len(values), _FEW)


def _codes(data: np.ndarray, offsets: np.ndarray | None, length: int, room: int) -> Any:
    codes, entries = np.empty(length, np.int32), np.empty((room, 3), int64)
    slots = np.zeros(2 ** (2 * room).bit_length(), np.int32)
    count = _look_up(data, offsets, slots, entries, codes)
    return codes.astype(np.min_scalar_type(-count - 1), copy=False) if count >= 0 else None


@kernel
def _look_up(
    data: np.ndarray,
    offsets: np.ndarray | None,
    slots: np.ndarray,
    entries: np.ndarray,
    codes: np.ndarray,
) -> int:
    """Fill ``codes`` and count the values, or give -1 once they outnumber the entries."""
    count, last = 0, uint64(len(slots) - 1)
    for i in range(len(codes)):
        start = 8 * i if offsets is None else offsets[i]
        length = 8 if offsets is None else offsets[i + 1] - start
        # Up to eight bytes are their own key. Longer texts are hashed, and then compared in full.
        key, at = 0, 8
        if start + 8 <= len(data):
            half = 4 * length if length < 8 else 32  # one shift by 64 is undefined
            key = int64(eight_bytes(data, start)) & ((1 << half << half) - 1)
        else:
            for byte in range(length):
                key |= int64(data[start + byte]) << 8 * byte
        while at < length:
            piece = eight_bytes(data, start + (at if at + 8 < length else length - 8))
            key, at = (key ^ (key >> 29)) * _ODD + int64(piece), at + 8
        slot = uint64((key ^ (key >> 32)) * _ODD) >> uint64(32)
        while True:
            slot = (slot + uint64(1)) & last
            if slots[slot] == 0:
                if count == len(entries):
                    return -1
                entries[count, 0], entries[count, 1], entries[count, 2] = key, length, start
                count += 1
                slots[slot] = count
            code = uint64(slots[slot] - 1)
            if entries[code, 0] == key and entries[code, 1] == length:
                # With equal keys, and all but the last piece equal, that piece is equal too.
                at, other = 0, entries[code, 2]
                while at + 8 < length and (
                    eight_bytes(data, start + at) == eight_bytes(data, other + at)
                ):
                    at += 8
                if at + 8 >= length:
                    break
        codes[i] = code
    return count
