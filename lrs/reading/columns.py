"""The type of each column, judged from its distinct values: numbers, words or categories."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrs.reading.grid import Grid
from lrs.reading.layout import NO_NUMBER
from lrs.reading.values import (
    CODE_NAME,
    INTEGER,
    NUMBER,
    Values,
    for_pandas,
    marks_shown,
    measurements,
    only,
)

CODE = r"0\d+|\+\d{7,}|-?\d{19,}"  # as a number it would lose digits or its look
FEW = 10  # so few distinct numbers are not discretized
BATCH = 50_000  # cells whose distinct values are judged together


def typed_columns(
    grid: Grid, categories: set[str], ignored: set[str], missing: list[str], decimal: str | None
) -> dict[str, Any]:
    """Each column as an array for pandas."""
    blanks = pa.array(["", "?", *missing])
    columns, as_typed = dict(zip(grid.names, grid.columns, strict=True)), categories | ignored
    free = [cells for name, cells in columns.items() if name not in as_typed]
    shown = cache(lambda: marks_shown(free) if grid.separator else set())

    def settle(sign: str) -> str | None:
        """The decimal mark that explains 1.234 or 1,234, if the rest of the file tells."""
        marks = shown() | ({"."} if sign == "." and grid.separator not in (";", "\t") else set())
        return decimal or (min(marks) if len(marks) == 1 else None)

    def convert(names: list[str]) -> dict[str, Any]:
        typed, texts = dict.fromkeys(names), []
        for name in names:
            cells = columns[name]
            if cells.type not in (pa.string(), pa.large_string()):
                if pa.types.is_nested(cells.type) and name not in ignored:
                    raise ValueError(f"column {name!r} holds lists or records: list it in `ignore`")
                stored = for_pandas(cells)
                typed[name] = pd.Categorical(stored) if name in categories else stored
            elif name in as_typed or (plain := measurements(name, cells, blanks)) is None:
                texts.append(name)
            else:
                typed[name] = plain
        if texts:
            values = Values([columns[name] for name in texts], blanks)
            for name, codes in zip(texts, values.codes, strict=True):
                column = Column(name, values, codes, grid)
                if name in categories:
                    typed[name] = column.categories()
                else:
                    found = values.text if name in ignored else column.typed(settle)
                    typed[name] = for_pandas(pc.take(found, pa.array(codes), boundscheck=False))
        return typed

    noted, size = len(grid.notes), max(1, min(BATCH // len(grid.lines), 200))
    batches = [grid.names[at : at + size] for at in range(0, len(columns), size)]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        done = list((pool.map if len(grid.lines) > 10_000 else map)(convert, batches))
    grid.notes[noted:] = sorted(grid.notes[noted:])  # whichever thread came first
    return {name: array for typed in done for name, array in typed.items()}


class Column:
    """One column of a batch. Its masks, such as `given`, run over all the batch's values."""

    def __init__(self, name: str, values: Values, codes: np.ndarray, grid: Grid) -> None:
        self.name, self.values, self.codes, self.grid = name, values, codes, grid
        self.given = values.valid
        if len(values.codes) > 1:
            self.given = self.given & (np.bincount(codes, minlength=len(self.given)) > 0)
        self.known = self.given  # without NA and its like, which among words are words
        if not self.all(INTEGER):
            self.known = self.given & ~values.match(NO_NUMBER)

    def where(self, pattern: str, bare: bool = False) -> np.ndarray:
        return self.known & (self.values.match_bare if bare else self.values.match)(pattern)

    def all(self, pattern: str, bare: bool = False) -> bool:
        found = self.where(pattern, bare)
        return bool(0 < np.count_nonzero(found) == np.count_nonzero(self.known))

    def categories(self) -> pd.Categorical:
        kept = self.known if self.all(NUMBER["."]) else self.given
        labels = (self.values.integers() if self.all(INTEGER) else self.values.text).filter(kept)
        position = np.where(kept, kept.cumsum() - 1, -1)
        return pd.Categorical(for_pandas(labels)).take(position[self.codes], allow_fill=True)

    def typed(self, settle: Callable[[str], str | None]) -> pa.Array:
        """What each of the batch's values means in this column."""
        if self.all(INTEGER):
            return self.values.integers()
        if not self.given.any():
            return pa.nulls(len(self.given), pa.float64())
        if self.where(r".*\d.*").any() and (numbers := self._numbers(settle)) is not None:
            return numbers
        if self.all("(?i:true|false)"):
            return pc.equal(pc.utf8_lower(only(self.values.text, self.known)), "true")
        if np.count_nonzero(self.given) <= max(100, len(self.codes) / 2):  # labels, not free text
            words = self.values.text.filter(pa.array(self.given)).to_pylist()
            keys = (unicodedata.normalize("NFKC", w).casefold().removesuffix(".") for w in words)
            self._refuse_twins(words, keys, "spellings")
        return self.values.text

    def _numbers(self, settle: Callable[[str], str | None]) -> pa.Array | None:
        """The values as numbers or codes, or None if they are words."""
        fits = {mark: self.where(pattern, bare=True) for mark, pattern in NUMBER.items()}
        numeric = fits["."] | fits[","]
        if not numeric.any() or not self._only_numbers(numeric, self.known & ~numeric):
            return None
        if self.where(CODE if self.all(r"[-+]?\d+", bare=True) else r"-?\d{16,}").any():
            return only(self.values.text, self.known)  # as numbers, some would merge
        if (signed := self.where(".*[%$€£¥₹].*")).any():
            unit = re.sub("[^%$€£¥₹]", "", self.values.text[signed.argmax()].as_py())
            alike = self.where(f".*{re.escape(unit)}.*")
            self._agree(alike, self.known & ~alike, "units")
            self.grid.notes.append(f"Read {self.name!r} as numbers, without the sign {unit}.")
        self._agree(fits["."] & ~fits[","], fits[","] & ~fits["."], "decimal marks")
        marks = [mark for mark in fits if fits[mark][self.known].all()]
        mark: str | None = marks[0]
        if len(marks) == 2 and (doubt := self.where(".*[.,].*")).any():
            mark = settle("," if self.where(".*,.*").any() else ".")
            if mark is None:
                raise ValueError(
                    f"column {self.name!r} has {self._cite(doubt)[1]}, which is ambiguous "
                    "between thousands and decimals: set `decimal` to '.' or ','"
                )
        whole = self.all(rf"[-+]?(\d[^\d{mark}eE]?){{1,18}}", bare=True)
        numbers = self.values.numbers(mark, whole)
        self._refuse_codes(numbers)
        return numbers

    def _only_numbers(self, numbers: np.ndarray, words: np.ndarray) -> bool:
        """Whether there are no words. A few among many numbers are an error."""
        if not words.any():
            return True
        counts = np.bincount(self.codes, minlength=len(words))
        # A scale such as 2, 3, 4, 5more is no slip, nor are tickets such as 17599 and PC 17609.
        scale = numbers.sum() <= FEW and counts[words].min() >= max(FEW, counts.sum() / 20)
        lettered = (words & self.where(r"\pL.*\d.*")).sum()
        codes = lettered > max(FEW, numbers.sum() / 10) and self.where(r"\d+")[numbers].all()
        mostly = counts[numbers].sum() >= counts[words].sum()
        if not (scale or codes) and (mostly or (numbers.sum() > FEW and words.sum() <= 3)):
            line, cell = self._cite(words)
            raise ValueError(
                f"column {self.name!r} holds numbers, but also {cell}: correct it, list that "
                f"value in `missing`, add {line} to `skip`, or list the column in `categories`"
            )
        return False

    def _refuse_codes(self, numbers: pa.Array) -> None:
        """Refuse to merge 007 with 7, or 1.10 with 1.1 where the digits after the mark count."""
        codes = self.where(r"0+[1-9].*|\d+E\d+")
        if CODE_NAME.search(self.name):
            codes = self.known
        elif (tens := self.where(r"\d+[.,]\d+0")).any() and self.all(r"\d+([.,](0|[1-9]\d{0,2}))?"):
            texts = self.values.text.filter(self.where(".*[.,].*"))
            counts = np.unique(pc.replace_substring_regex(texts, ".*[.,]", "").cast(pa.int64()))
            if (np.diff(counts, prepend=0)[counts > 20] < 10).all():  # 1.5, 1.50, 2.25 leap
                codes |= tens
        if codes.any():
            sizes = numbers.to_numpy(zero_copy_only=False)
            shared = self.known & np.isin(sizes, sizes[codes])
            words, keys = (part.filter(shared).to_pylist() for part in (self.values.text, numbers))
            self._refuse_twins(words, keys, "codes that are equal as numbers")

    def _refuse_twins(self, words: list[str], keys: Iterable[Hashable], what: str) -> None:
        seen: dict[Hashable, str] = {}
        for word, key in zip(words, keys, strict=True):
            if (first := seen.setdefault(key, word)) != word:
                one, other = (self.values.match(re.escape(text)) for text in (first, word))
                self._agree(one, other, "letter case" if first.lower() == word.lower() else what)

    def _agree(self, these: np.ndarray, those: np.ndarray, what: str) -> None:
        if these.any() and those.any():
            (_, one), (_, other) = sorted(map(self._cite, (these, those)))
            raise ValueError(
                f"column {self.name!r} mixes {what}, with {one} and {other}: write them alike, "
                "or list the column in `categories` to keep them apart"
            )

    def _cite(self, which: np.ndarray) -> tuple[int, str]:
        """The line of the first cell that holds one of these values, and that cell in words."""
        row = int(which[self.codes].argmax())
        text = self.values.text[self.codes[row]].as_py()[:80]
        return self.grid.lines[row], f"{text!r} in {self.grid.place(row)}"
