"""Granules: the groups of rows that agree on a set of attributes, found in linear time."""

import numpy as np
from numpy import int64, uint32, uint64

from lrs._engine.compile import ZERO, kernel, prefetch
from lrs._engine.threads import each, workers

_BLOCK = 256  # rows hashed at a time
_SCRATCH = 4, _BLOCK + 1
_ODD, _OTHER_ODD = uint64(0x9E3779B97F4A7C15), uint64(0xD6E8FEB86659FD93)
_NO_LABELS = np.empty(0, uint32)


def first_equal(words: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """For each row, the first row whose masked words equal its own. That row names the granule.

    >>> first_equal(np.array([[5, 2, 7, 2]], uint64), np.array([0b101], uint64)).tolist()
    [0, 1, 0, 1]
    """
    length, used = words.shape[1], masks.nonzero()[0]
    if len(used) == 0:
        return np.zeros(length, uint32)
    first = np.empty(length, uint32)
    mask = int(masks[used[0]])
    shift = (mask & -mask).bit_length() - 1
    if len(used) == 1 and mask >> shift < 4 * length + 4096:  # the key itself can be an address
        slots = np.zeros((mask >> shift) + 1, uint32)
        _address(words[used[0]], uint64(mask), uint64(shift), slots, first)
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
        # A small table stays in cache, so try one, and size the next by the repeats that it saw.
        room = most if most < 2**15 else 2**12
        while True:
            slots = np.zeros(4 * room, uint32)
            table = words, masks, 0, share, shares, slots, row_bits, room
            seen = _insert(*table, first, labels, stop, np.zeros(_SCRATCH, int64))
            if seen == 0:
                return
            estimate = min(most, seen**2 // (seen - room + 1))  # twice the birthday problem's
            room = most if room < most < 8 * room else max(4 * room, estimate)

    each(enter, range(shares), 2 * length)
    return bool(stop[0])


def number(first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the granules from 0: each row's granule, and each granule's first row."""
    granule, leaders = np.empty_like(first), np.empty_like(first)
    return granule, leaders[: _number(first, granule, leaders)]


def number_columns(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``number`` for keys that are whole columns of words."""
    return number(first_equal(words, np.bitwise_or.reduce(words, axis=1)))


class Registry:
    """Numbers keys (columns of words) from 0 as they arrive, at a cost that follows the batch."""

    def __init__(self, width: int) -> None:
        self._words, self._slots = np.empty((width, 0), uint64), np.zeros(1, uint32)
        self._masks, self._length = np.full(width, 2**64 - 1, uint64), 0

    @property
    def keys(self) -> np.ndarray:
        """The keys, in the order of their numbers."""
        return self._words[:, : self._length]

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, or -1 if it has none."""
        found = self._probe(keys, keep=False).astype(np.int64)
        found[found >= self._length] = -1
        return found

    def enter(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number. New keys get the next ones."""
        found = self.find(keys) if self._length else np.full(keys.shape[1], -1)
        if len(new := (found < 0).nonzero()[0]):
            numbers, leaders = number_columns(keys.take(new, axis=1))
            found[new] = numbers + np.int64(self._length)
            self._probe(keys.take(new[leaders], axis=1), keep=True)
        return found

    def _probe(self, keys: np.ndarray, keep: bool) -> np.ndarray:
        if (needed := self._length + keys.shape[1]) > self._words.shape[1]:
            known, self._length = self.keys, 0
            self._words = np.empty((len(keys), 2 * needed), uint64)
            self._slots = np.zeros(4 * needed, uint32)
            self._probe(known, keep=True)
        start, length = self._length, keys.shape[1]
        self._words[:, start : start + length] = keys
        first, room = np.empty(length, uint32), len(self._slots) * keep
        row_bits = 2 ** self._words.shape[1].bit_length() - 1
        table = self._words, self._masks, start, 0, 1, self._slots, row_bits, room
        _insert(*table, first, _NO_LABELS, np.zeros(1, np.bool_), np.zeros(_SCRATCH, int64))
        self._length += length * keep
        return first


@kernel
def _address(
    keys: np.ndarray, mask: uint64, shift: uint64, slots: np.ndarray, first: np.ndarray
) -> None:
    for i in range(len(first)):
        key = (keys[i] & mask) >> shift
        if slots[key] == 0:
            slots[key] = i + 1
        first[i] = slots[key] - 1


@kernel
def _insert(
    words: np.ndarray,
    masks: np.ndarray,
    start: int,
    share: int,
    shares: int,
    slots: np.ndarray,
    row_bits: int,
    room: int,
    first: np.ndarray,
    labels: np.ndarray,
    stop: np.ndarray,
    scratch: np.ndarray,
) -> int:
    """Enter one share of the rows from ``start`` on into an open-addressing hash table.

    A slot holds a row's number plus one in its ``row_bits``, and more of the hash above them. Rows
    whose hashes match are still compared word by word, so a collision never merges two granules.
    Past ``room`` granules it gives up and returns how many rows it saw; with no room at all it
    only looks rows up. Two equal rows with different ``labels`` set ``stop`` for all threads.
    """
    (width, height), size, end = words.shape, len(slots), start + len(first)
    seen = entered = ZERO
    hashes, rows, places, tags = scratch[0], scratch[1], scratch[2], scratch[3]
    for at in range(start, end, _BLOCK):
        if stop[0] | (entered > room):
            return seen * (not stop[0])
        length, count = min(_BLOCK, end - at), ZERO
        for w in range(width):
            mask = masks[w]
            for i in range(length * (mask > 0)):
                hashed = uint64(hashes[i]) + (words[w, uint64(at + i)] & mask)
                hashed = (hashed ^ hashed >> 32) * _ODD
                hashes[i] = hashed ^ hashed >> 29
        for i in range(length):
            hashed, hashes[i], j = uint64(hashes[i]) * _OTHER_ODD, 0, uint64(count)
            rows[j], tags[j] = at + i, int64(hashed << 8) & 0xFFFFFFFF & ~row_bits
            places[j] = (hashed >> 32) * uint64(size) >> 32
            count += (int64(hashed >> 24) & 255) * shares >> 8 == share
        seen += count
        if size > 2**17:  # ask for all that the block needs from memory before waiting for any
            for i in range(count):
                prefetch(slots, places[i])
            for w in range(width * (8 * entered < 7 * seen)):
                for i in range(count * (masks[w] > 0)):
                    prefetch(words, w * height + (int64(slots[uint64(places[i])]) & row_bits))
        for i in range(count):
            row, place, tag = rows[i], uint64(places[i]), tags[i]
            leader, slot = row, int64(slots[place])
            while slot:
                if slot & ~row_bits == tag:
                    other, w = (slot & row_bits) - 1, ZERO
                    while w < width and not (words[w, row] ^ words[w, other]) & masks[w]:
                        w += 1
                    if w == width:
                        leader = other
                        break
                place = uint64((int64(place) + 1) * (int64(place) + 1 < size))
                slot = int64(slots[place])
            first[uint64(row - start)] = leader
            if (leader == row) & (room > 0):
                slots[place], entered = tag | row + 1, entered + 1
            elif len(labels) and labels[row] != labels[leader]:
                stop[0] = True
                return 0
    return 0


@kernel
def _number(first: np.ndarray, granule: np.ndarray, leaders: np.ndarray) -> int:
    count = ZERO
    for i in range(len(first)):
        granule[i], leaders[count] = count, i
        granule[i] = granule[first[i]]
        count += first[i] == i
    return count
