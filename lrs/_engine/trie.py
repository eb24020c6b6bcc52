"""Sorted rows of codes as a trie, so that matching a rule visits only what could match it.

Level i of the trie tests column i. Column 0 is all ANY: it is the root. Nodes are numbered level
by level, so a node's children, and its rows, end where those of the next node begin.
"""

import numpy as np

from lrs._engine.compile import kernel
from lrs._engine.granules import first_equal

ANY = 0  # in a rule, the code of an attribute with no condition
VALUE, CHILD, ROW, LABEL = range(4)  # a node: its code, first child, first row, and rows' label
MIXED = -1
_MANY = 32  # values in a column
_TRIPLES = 2**16  # at a time
_INDEXED = 5  # columns, whose every subset costs a pass and four bytes a row
_SWEPT = 1024  # rows whose digests are sooner read than their subtree is searched
Index = tuple[np.ndarray, ...]


def build(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The nodes of the trie of sorted rows, and one more that closes the last.

    >>> build(np.array([[0, 1], [0, 2], [0, 2]]), np.array([7, 8, 8]))[:-1].tolist()
    [[0, 1, 0, -1], [1, 3, 0, 7], [2, 3, 1, 8]]
    """
    length, columns = len(codes), np.ascontiguousarray(codes.T)
    begins = np.ones(columns.shape, bool)  # whether a node of this level begins at this row
    np.logical_or.accumulate(columns[:, 1:] != columns[:, :-1], out=begins[:, 1:])
    cell = np.append(begins, True).nonzero()[0]
    row, nodes = cell % length, np.empty((len(cell), 4), np.int32)
    nodes[:, VALUE], nodes[:, ROW] = columns.take(cell, mode="clip"), row
    # The first child begins at this row one level down, so its number is the count before that.
    nodes[:, CHILD] = begins.cumsum(dtype=np.int32).take(cell + length - 1, mode="clip")
    run = np.append(0, (labels[1:] != labels[:-1]).cumsum())  # constant while the label is
    nodes[:-1, LABEL] = np.where(run[row[:-1]] == run[row[1:] - 1], labels[row[:-1]], MIXED)
    return nodes


@kernel
def _child(nodes: np.ndarray, node: int, value: int) -> int:
    """The child with this value, or -1."""
    low, high = nodes[node, CHILD], nodes[node + 1, CHILD] - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if nodes[middle, VALUE] < value else (low, middle)
    return low if nodes[low, VALUE] == value else -1


def cover(
    codes: np.ndarray, labels: np.ndarray, seeds: np.ndarray, cells: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Shorten into a rule each seed row that no earlier rule matches.

    Equal rows must have equal labels. Row i has the (class, count) pairs
    ``cells[starts[i] : starts[i + 1]]``. Returns the rules, and (rule, class, count) triples that
    sum up the rows that each matches.
    """
    nodes, (length, width) = build(codes, labels), codes.shape
    # A column of many values has too many branches to search, so each subset of the first few
    # such columns gets an index: rings of the rows that agree on it.
    wide = (codes.max(axis=0) > _MANY).nonzero()[0][:_INDEXED]
    bits, rings = np.zeros(width, np.int64), np.zeros((2 ** len(wide), length), np.int32)
    bits[wide], words = 2 ** np.arange(len(wide)), codes.T[wide].astype(np.uint64, order="C")
    for subset in range(1, len(rings)):
        masks = np.where(subset & bits[wide], 2**32 - 1, 0).astype(np.uint64)
        _link(first_equal(words, masks), rings[subset])
    # A row's digest is one word with as many of its first codes as fit.
    sizes = np.frexp(codes.max(axis=0))[1].astype(np.int64)
    sizes[sizes.cumsum() > 63] = 0
    fields = (2**sizes - 1) << (sizes.cumsum() - sizes)
    digests = np.einsum("ij,j", codes, fields & -fields)  # each code times its lowest bit
    codes = codes.astype(np.int32, order="C")
    index = nodes, codes, labels.astype(np.int64), bits, rings, fields, digests
    rules, classes = np.zeros(codes.shape, np.int32), cells[:, 0].max() + 1
    # Allocating inside a kernel takes long to compile.
    shapes = length, width, classes, (length, 2), (width, 3)  # as _cover names them
    scratch = tuple(np.zeros(shape, np.int64) for shape in shapes)
    parts, made = [], 0
    while len(seeds):
        triples = np.empty((min(_TRIPLES, 4 * length) + classes, 3), np.int64)
        done, made, count = _cover(index, seeds, cells, starts, scratch, rules, made, triples)
        parts.append(triples[:count])
        seeds = seeds[done:]
    return rules[:made], np.concatenate(parts)


@kernel
def _link(first: np.ndarray, ring: np.ndarray) -> None:
    for row in range(len(first)):
        ring[row] = ring[first[row]] if first[row] < row else row
        ring[first[row]] = row


@kernel
def _cover(
    index: Index,
    seeds: np.ndarray,
    cells: np.ndarray,
    starts: np.ndarray,
    scratch: tuple[np.ndarray, ...],
    rules: np.ndarray,
    made: int,
    triples: np.ndarray,
) -> tuple[int, int, int]:
    """Stops before ``triples`` could overflow. Counts the seeds, rules and triples so far."""
    nodes, codes, length, filled = index[0], index[1], len(rules), 0
    covered, path, sums, found, stack = scratch
    for done in range(len(seeds)):
        seed = seeds[done]
        if filled + len(sums) > len(triples):
            return done, made, filled
        if covered[seed]:
            continue
        rule, depth, first = rules[made], 0, filled
        while nodes[path[depth], LABEL] == MIXED:
            depth += 1
            rule[depth] = codes[seed, depth]
            path[depth] = _child(nodes, path[depth - 1], rule[depth])
        found[0, 0], found[0, 1] = nodes[path[depth], ROW], nodes[path[depth] + 1, ROW] or length
        # The last condition is needed, as its parent is mixed. Try the others, last first.
        count = np.int64(1)  # a literal would have _widen compiled twice
        for level in range(depth - 1, 0, -1):
            rule[level] = ANY
            grown = _widen(index, rule, path, depth, level, stack, found, count)
            rule[level], count = ANY if grown else codes[seed, level], grown or count
        for i in range(count):
            for row in range(found[i, 0], found[i, 1]):
                covered[row] = 1
            for cell in range(starts[found[i, 0]], starts[found[i, 1]]):
                if sums[cells[cell, 0]] == 0:
                    triples[filled, 1], filled = cells[cell, 0], filled + 1
                sums[cells[cell, 0]] += cells[cell, 1]
        for i in range(first, filled):
            triples[i, 0], triples[i, 2], sums[triples[i, 1]] = made, sums[triples[i, 1]], 0
        made += 1
    return len(seeds), made, filled


@kernel
def _widen(
    index: Index,
    rule: np.ndarray,
    path: np.ndarray,
    depth: int,
    level: int,
    stack: np.ndarray,
    found: np.ndarray,
    count: int,
) -> int:
    """Append to ``found[:count]`` the ranges of rows that a rule gains by dropping ``level``.

    ``path[depth]`` is the rule's last condition, and none above ``level`` has been dropped.
    Returns the new count, or 0 as soon as a row has another label.
    """
    nodes, codes, labels, bits, rings, fields, digests = index
    seed, parent = found[0, 0], path[level - 1]
    low, high, label = nodes[parent, CHILD], nodes[parent + 1, CHILD], labels[seed]
    subset, mask, row, grown = 0, 0, seed, count
    for at in range(depth + 1):
        subset += bits[at] * (rule[at] != ANY)
        mask += fields[at] * (rule[at] != ANY)
    for _ in range(high - low if subset else 0):  # a longer ring would be no short cut
        row = rings[subset, row]
        if row == seed:
            return grown
        gained = codes[row, level] != codes[seed, level]
        for at in range(depth + 1):
            gained &= rule[at] == ANY or rule[at] == codes[row, at]
        if gained:
            if labels[row] != label:
                return 0
            found[grown, 0], found[grown, 1], grown = row, row + 1, grown + 1
    # Otherwise search below the siblings. The stack holds ranges of nodes, with their level.
    stack[0, 0], stack[0, 1], stack[0, 2], top = low, high, level, 1
    while top:
        node, at = stack[top - 1, 0], stack[top - 1, 2]
        stack[top - 1, 0] += 1
        top -= node + 1 == stack[top - 1, 1]
        if node == path[level]:
            continue
        while node >= 0 and at < depth and rule[at + 1] != ANY:
            node, at = _child(nodes, node, rule[at + 1]), at + 1
        if node < 0:
            continue
        start, stop = nodes[node, ROW], nodes[node + 1, ROW] or len(codes)
        if at == depth:
            if nodes[node, LABEL] != label:
                return 0
            found[count, 0], found[count, 1], count = start, stop, count + 1
            continue
        possible = stop - start > _SWEPT
        for row in range(start, start if possible else stop):
            possible |= (digests[np.uint64(row)] ^ digests[seed]) & mask == 0
        if possible:
            stack[top, 0], stack[top, 1] = nodes[node, CHILD], nodes[node + 1, CHILD]
            stack[top, 2], top = at + 1, top + 1
    return count


@kernel
def pool(
    nodes: np.ndarray,
    codes: np.ndarray,
    rows: np.ndarray,
    cells: np.ndarray,
    starts: np.ndarray,
    sums: np.ndarray,
    stack: np.ndarray,
) -> None:
    """Add to the ``sums`` of each of the ``rows`` the cells of the trie's rules that match."""
    width = codes.shape[1]
    for row in rows:
        stack[0, 0], stack[0, 1], top = 0, 0, 1
        while top:
            top -= 1
            node, level = stack[top, 0], stack[top, 1] + 1
            if level == width:
                for cell in range(starts[nodes[node, ROW]], starts[nodes[node, ROW] + 1]):
                    sums[row, cells[cell, 0]] += cells[cell, 1]
                continue
            if nodes[nodes[node, CHILD], VALUE] == ANY:
                stack[top, 0], stack[top, 1], top = nodes[node, CHILD], level, top + 1
            child = _child(nodes, node, codes[row, level])
            if child >= 0:
                stack[top, 0], stack[top, 1], top = child, level, top + 1
