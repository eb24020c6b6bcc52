"""Granules: the groups of rows that agree on a set of attributes, found in linear time."""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint32, uint64

from lrs._engine.compile import kernel
from lrs._engine.threads import each, workers

_BLOCK = 256  # rows hashed at a time
_ODD, _OTHER_ODD = uint64(0x9E3779B97F4A7C15), uint64(0xD6E8FEB86659FD93)
_PROBE = np.dtype([("row", int64), ("place", uint64), ("tag", int64)], align=True)
_NO_LABELS = np.empty(0, uint32)


class _HashTable(NamedTuple):
    """Open addressing. A slot is 0, or holds a row's number plus one in its ``row_bits``.

    Its other bits are a tag: more of the row's hash. Rows whose tags match are still compared word
    by word, so a collision never merges two granules.
    """

    words: np.ndarray
    masks: np.ndarray
    slots: np.ndarray
    row_bits: int
    room: int  # for so many granules
    share: int  # it takes only the rows whose hashes fall in this share,
    shares: int  # out of so many


def first_equal(words: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """For each row, the first row whose masked words equal its own. That row names the granule.

    >>> first_equal(np.array([[5, 2, 7, 2]], uint64), np.array([0b101], uint64)).tolist()
    [0, 1, 0, 1]
    """
    length, word = words.shape[1], masks.argmax()
    first, mask = np.empty(length, uint32), int(masks[word])
    shift = (mask & -mask).bit_length() - (mask > 0)
    if np.count_nonzero(masks) <= 1 and mask >> shift < 4 * length + 4096:
        # The key serves as an address, which is 2.5 times as fast as hashing it.
        # NumPy asks for huge pages and numba does not, which here would cost 40% more time.
        address(words[word], shift, mask >> shift, np.zeros((mask >> shift) + 1, uint32), first)
    else:
        _group(words, masks, first, _NO_LABELS)
    return first


def conflict(words: np.ndarray, masks: np.ndarray, labels: np.ndarray) -> bool:
    """Whether two rows with different labels share a granule. Stops at the first such pair."""
    return _group(words, masks, np.empty(len(labels), uint32), labels)


def _group(words: np.ndarray, masks: np.ndarray, first: np.ndarray, labels: np.ndarray) -> bool:
    # Each thread owns a share of the hash values, so none needs a lock.
    length, stop, shares = len(first), np.zeros(1, np.bool_), workers(2 * len(first))
    most, row_bits = length // shares + length // 64 + _BLOCK, 2 ** length.bit_length() - 1

    def enter(share: int) -> None:
        # A small table stays in cache, which saves a quarter of the time where granules are few. So
        # try one, and size the next by the repeats that it saw.
        room = most if most < 2**15 else 2**12
        while True:
            slots = np.zeros(4 * room, uint32)
            table = _HashTable(words, masks, slots, row_bits, room, share, shares)
            seen = _insert(table, first, labels, stop)
            if seen == 0:
                return
            estimate = min(most, seen**2 // (seen - room + 1))  # twice the birthday problem's
            room = most if room < most < 8 * room else max(4 * room, estimate)

    each(enter, range(shares), 2 * length)
    return bool(stop[0])


def number_columns(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``number`` for keys that are whole columns of words."""
    return number(first_equal(words, np.bitwise_or.reduce(words, axis=1)))


@kernel
def address(keys: np.ndarray, shift: int, top: int, slots: np.ndarray, first: np.ndarray) -> None:
    """``first[:] = slots[keys >> shift & top] - 1``, where an empty slot takes its first row + 1.

    With empty slots this is ``first_equal`` for one word. With full ones it translates the codes.
    """
    for row, word in enumerate(keys):
        key = uint64(int64(word) >> shift & top)
        if slots[key] == 0:
            slots[key] = row + 1
        first[row] = slots[key] - 1


@kernel
def _insert(table: _HashTable, first: np.ndarray, labels: np.ndarray, stop: np.ndarray) -> int:
    """``first_equal`` for the table's share of the rows, which are hashed a block at a time.

    Once the table is out of room it gives up, and returns how many rows it saw; otherwise 0. Two
    equal rows with different ``labels`` set ``stop``, which ends all threads.
    """
    slots, seen, entered = table.slots, 0, 0
    block = np.empty(_BLOCK, _PROBE)
    hashes = np.empty(_BLOCK, uint64)
    for at in range(0, len(first), _BLOCK):
        if stop[0]:
            return 0
        if entered > table.room:
            return seen
        probes = block[: _hash(table, at, hashes[: len(first) - at], block)]
        seen += len(probes)
        if len(slots) > 2**17:
            # Too large for the cache. Reading a block's slots in a row lets memory fetch many at
            # once. The sum means nothing, but without it the compiler would drop the reads.
            total = 0
            for probe in probes:
                total += slots[probe.place]
            hashes[0] = total
        for probe in probes:
            row, place, tag = probe.row, probe.place, probe.tag
            leader = row
            while slots[place]:
                other = (slots[place] & table.row_bits) - 1
                if slots[place] & ~table.row_bits == tag and _equal(table, row, other):
                    leader = other
                    break
                place = uint64(int64(place) + 1 if int64(place) + 1 < len(slots) else 0)
            first[uint64(row)] = leader
            if leader == row:
                slots[place], entered = tag | row + 1, entered + 1
            elif len(labels) and labels[row] != labels[leader]:
                stop[0] = True
                return 0
    return 0


@kernel
def _hash(table: _HashTable, start: int, hashes: np.ndarray, probes: np.ndarray) -> int:
    """Hash a block of rows, and list the place and tag of those in the share. Gives how many."""
    hashes[:] = 0
    for word in range(len(table.masks)):
        mask = table.masks[word]
        if mask:
            for i in range(len(hashes)):  # word by word, so that this loop vectorizes
                hashed = hashes[i] + (table.words[word, uint64(start + i)] & mask)
                hashed = (hashed ^ hashed >> 32) * _ODD
                hashes[i] = hashed ^ hashed >> 29
    count = 0
    for i in range(len(hashes)):
        hashed, probe = hashes[i] * _OTHER_ODD, probes[uint64(count)]
        probe.row, probe.tag = start + i, int64(hashed << 8) & 0xFFFFFFFF & ~table.row_bits
        probe.place = (hashed >> 32) * uint64(len(table.slots)) >> 32
        # The next row overwrites one of another share: a branch here would be a coin toss.
        count += (int64(hashed >> 24) & 255) * table.shares >> 8 == table.share
    return count


@kernel
def _equal(table: _HashTable, row: int, other: int) -> bool:
    """``((words[:, row] ^ words[:, other]) & masks == 0).all()``."""
    for word in range(len(table.masks)):  # noqa: SIM110
        if (table.words[word, row] ^ table.words[word, other]) & table.masks[word]:
            return False
    return True


@kernel
def number(first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the granules from 0: each row's granule, and each granule's first row."""
    granule, leaders, count = np.empty_like(first), np.empty_like(first), 0
    for row, leader in enumerate(first):
        # Each row is written down as a leader, and put right if it is none: that needs no branch.
        granule[row], leaders[count] = count, row
        granule[row] = granule[leader]
        count += leader == row
    return granule, leaders[:count]
