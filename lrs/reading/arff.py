"""Weka's ARFF, and KEEL's dialect of it.

The libraries for ARFF refuse much that Weka reads (tabs, comments after a row, dates, ranges) and
round integers, so one pattern splits the lines instead.
"""

import io
import re
from collections.abc import Iterator

from lrs.reading.source import Row, Source, check, clean, gather

QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*["]""")
WORD = re.compile(
    rf"""(?x) %.*                     # a comment
    | {QUOTED.pattern} | [^\s,{{}}%]+
    | \{{                             # the start of a list
    | (?:^|(?<=,)) (?=\s*(?:,|$))     # nothing, beside a comma
    """
)
ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(text: bytes, source: Source) -> None:
    lines = _lines(text, source)
    names, labels = [], []
    for line, (keyword, *words) in lines:
        match str(keyword).lower(), words:
            case "@data", _:
                break
            case "@attribute", [name, kind, *values] if kind != "relational":
                names.append(name)
                labels.append(dict.fromkeys(values if kind == "{" else ()))
                number = re.match("(?i)numeric|real|integer", kind)
                source.declared[clean(name)] = (
                    "category" if kind == "{" else "number" if number else "text"
                )
            case "@output" | "@outputs", _:
                source.decision = source.decision or words
            case "@relation" | "@input" | "@inputs", _:
                pass
            case _:
                raise _invalid(line, "it declares no plain attribute")
    check(text.count(b"\n") * len(names), "cells")
    source.fill(names, *gather((_row(line, values, labels) for line, values in lines), len(names)))


def _lines(text: bytes, source: Source) -> Iterator[tuple[int, list]]:
    for line, content in enumerate(io.BytesIO(text), 1):
        words = [word for word in WORD.findall(content.decode().strip()) if word[:1] != "%"]
        if any(words) and line not in source.skip:
            yield line, [_value(line, word) for word in words]


def _value(line: int, word: str) -> str | None:
    if word in ("", "?", "<null>"):  # the last is KEEL's
        return None
    if word[0] not in "'\"":
        return word
    if not QUOTED.fullmatch(word):
        raise _invalid(line, "a quote is not closed")
    return re.sub(r"\\(.)", lambda found: ESCAPED.get(found[1], found[1]), word[1:-1])


def _row(line: int, values: list, labels: list[dict[str, None]]) -> Row:
    """A dense or a sparse row, checked against each attribute's labels."""
    if values[0] == "{":  # pairs of a position and a value; the others are 0, or the first label
        given = dict(zip(values[1::2], values[2::2], strict=False))
        row = [given.pop(str(at), next(iter(known), "0")) for at, known in enumerate(labels)]
        values = [*row, *given] if len(values) % 2 else []
    if len(values) < len(labels) or any(values[len(labels) :]):
        raise _invalid(line, f"it does not have {len(labels)} values")
    for value, known in zip(values, labels, strict=False):
        if known and value and value not in known:
            raise _invalid(line, f"{value!r} is not a declared label")
    return line, values


def _invalid(line: int, cause: str) -> ValueError:
    return ValueError(
        f"line {line} is not valid ARFF ({cause}): correct it, or add {line} to `skip`"
    )
