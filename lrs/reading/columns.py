"""The type of each column, judged from its distinct values: numbers, truth values or words."""

import re
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrs.reading.layout import NO_NUMBER
from lrs.reading.source import Source, clean
from lrs.support.messages import listed

INTEGER = r"0|-?[1-9]\d{0,17}"  # as Python would write it
POINT, COMMA = (
    rf"((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+]?\d+)?|(?i:inf|infinity)"
    for mark, other in (".,", ",.")
)
SIGNS = "%$€£¥₹"
SIGNED = r"(?:[-+−]?(?:[$€£¥₹] ?)?|[$€£¥₹] ?[-+−])({})( ?[%$€£¥₹])?"
NUMBERLIKE = r"^[^\pL\d]*[\d.,'’ ]+([eE][-+]?\d+)?[^\pL\d]*$"
FRACTION = r"(?m)^ *-?(?![1-9]\d{0,2}[.,]\d{3} *$)\d+([.,])\d+ *$"  # but not 1.234
# Where letter case can mean something: in one or two letters (A and a; mW and MW), and genotypes.
CASED = r"(?!(no|ok|ja|si|na)$)[\W\d]*+([^\W\d][\W\d]*+){1,2}|((\w)\4)+"
FEW = 10
NULLABLE = {
    pa.int64(): pd.Int64Dtype(),
    pa.uint64(): pd.UInt64Dtype(),
    pa.bool_(): pd.BooleanDtype(),
}


def label_key(label: str) -> str:
    """What the spellings of one label share.

    >>> label_key("Well.") == label_key("ｗｅｌｌ")
    True
    """
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def typed_columns(source: Source) -> dict:
    """Each column as an array for pandas.

    The source gives up its columns one by one, so that the table is not held twice.
    """
    names, noted = list(source.columns), len(source.notes)
    kinds = source.declared | dict.fromkeys(names if source.types else source.ignore, "text")
    kinds |= source.types | dict.fromkeys(source.categories, "category")
    gaps = source.missing + ([] if source.declared else ["", "?"])
    shown = {  # the decimal mark of each column that leaves no doubt of it
        name: found[1]
        for name, cells in source.columns.items()
        if kinds.get(name, "number") == "number" and _is_text(cells)
        if (found := re.search(FRACTION, "\n".join(cells[:100].drop_null().to_pylist())))
    }

    marks = set(shown.values() if source.separator else ())

    def convert(name: str) -> Any:
        cells, kind = source.columns.pop(name), kinds.get(name)
        if pa.types.is_nested(cells.type) and name not in source.ignore and not source.types:
            raise ValueError(f"column {name!r} holds lists or records: list it in `ignore`")
        if pa.types.is_dictionary(cells.type) and source.missing:
            cells, kind = cells.cast(cells.type.value_type), "category"
        if source.types.get(name) == "text":
            cells, kind = cells.cast("string"), "text"
        elif pa.types.is_decimal(cells.type):
            cells = cells.cast("string").cast("double")
        if name in shown and (numbers := _fractions(cells, shown[name], gaps)):
            cells = numbers
        elif _is_text(cells):
            column = Column(name, cells, gaps, source)
            cells = column.typed(kind, marks).take(column.codes)
        return pd.Categorical(_for_pandas(cells)) if kind == "category" else _for_pandas(cells)

    with ThreadPoolExecutor(pa.cpu_count() if len(source.lines) > 10_000 else 1) as pool:
        typed = dict(zip(names, pool.map(convert, names), strict=True))
    source.notes[noted:] = sorted(source.notes[noted:])  # whichever thread came first
    return typed


def _for_pandas(cells: Any) -> Any:
    """An array that can be edited. Integers and truth values stay such where some are missing."""
    if _is_text(cells):
        return pd.array(cells, "str")
    if cells.type == pa.float64() or (cells.type == pa.int64() and not cells.null_count):
        return np.require(cells, requirements="W")
    nullable = NULLABLE.get if cells.null_count else None
    return cells.to_pandas(types_mapper=nullable, date_as_object=False).array.copy()


def _is_text(cells: Any) -> bool:
    return cells.type in (pa.string(), pa.large_string(), pa.string_view())


def _without(cells: Any, gaps: list) -> Any:
    found = pc.is_in(cells, pa.array(gaps, cells.type))
    return pc.if_else(found, None, cells) if pc.any(found).as_py() else cells


def _fractions(cells: Any, mark: str, gaps: list) -> Any:
    """A short cut for plain decimal fractions, which spares finding the distinct ones."""
    cells = _without(pc.ascii_trim_whitespace(cells), [*gaps, "NA"])
    if mark == ",":  # a point becomes what is no number
        cells = pc.replace_substring(pc.replace_substring(cells, ".", ";"), ",", ".")
    try:
        numbers = cells.cast("double")
    except pa.ArrowInvalid:
        return None
    # Second spellings, as 07.5 and 1.10 may be, and numbers that lose digits go the long way.
    sizes = abs(numbers.drop_null().to_numpy())
    odd = (sizes >= 1e15) | (sizes >= 1) & pc.starts_with(cells.drop_null(), "0")
    twins = len(cells[:1000].unique()) > len(numbers[:1000].unique())
    return None if twins or odd.any() else numbers


def _matching(pattern: str, words: Any) -> set:
    return set(filter(re.compile(pattern).fullmatch, words))


class Column:
    """A column of text: its distinct values, `text`, and each row's position among them."""

    def __init__(self, name: str, cells: Any, gaps: list, source: Source) -> None:
        encoded = cells.dictionary_encode().combine_chunks()
        text = encoded.dictionary.cast("large_string")
        if not source.declared:
            text = pc.ascii_trim(text, " \t\n\0")
            if pc.string_is_ascii(text).false_count:
                text = pa.array(map(clean, text.to_pylist()), text.type)
        self.name, self.source = name, source
        self.codes, self.text = encoded.indices, _without(text, gaps)

    def typed(self, kind: str | None, marks: set) -> Any:
        """What each distinct value means: as "number", "text", "category", or by its look."""
        if kind == "text":
            return self.text
        # Short cuts for columns in which nearly all values differ: integers, and free text.
        integers = [INTEGER]
        if not kind and self.source.unit == "line" and len(self.text):
            integers.append(rf"\d{{{min(len(str(self.text[0])), 18)}}}")  # all as long as 00140
        if any(pc.all(pc.match_substring_regex(self.text, f"^({p})$")).as_py() for p in integers):
            return self.text.cast("int64")
        free = len(self.text) > max(100, len(self.codes) / 2)
        free &= self.name not in self.source.ignore_case
        if free and not kind and not pc.match_substring_regex(self.text, NUMBERLIKE).true_count:
            return self.text

        cells = self.text.to_pylist()
        words = set(cells) - {None}
        known = words - _matching(NO_NUMBER, words)  # among words, NA and its like are words
        meaning: Any
        if kind == "category":  # whole numbers stay numbers, since that merges none
            numeric = (
                known and not self.source.declared and _matching(f"[-+]?({POINT})", known) == known
            )
            words = known if numeric else words
            convert = int if _matching(INTEGER, words) == words else str
            meaning = {word: convert(word) for word in words}
        elif not known and (kind or not words):
            return pa.nulls(len(cells), "double")
        elif known and _matching("(?i)true|false", known) == known:
            meaning = {word: word.lower() == "true" for word in known}
        elif not (meaning := self._numbers(known, bool(kind), marks)):
            if free or len(set(map(label_key, words))) == len(words):
                return self.text
            meaning = self._labels(words)
        return pa.array(map(meaning.get, cells))

    def _numbers(self, words: set, declared: bool, marks: set) -> Any:
        """Each word's number; its text if some codes would merge or lose digits; or None."""
        point, comma = (
            _matching(SIGNED.format(POINT), words),
            _matching(SIGNED.format(COMMA), words),
        )
        if not declared and not _matching(r".*\d.*", point | comma):
            return None
        if others := words - point - comma:
            return self._refuse_slips(point | comma, others, declared)
        self._agree(point - comma, comma - point, "decimal marks")
        mark = "," if comma - point else "."
        if point == comma and (doubt := _matching(".*[.,].*", words)):
            mark = self._settle(doubt, marks)
        plain = str.maketrans(f"{mark}−", ".-", f"{'.,'.strip(mark)} '’{SIGNS}")
        digits = {word: word.translate(plain) for word in words}
        whole = all(re.fullmatch(r"[-+]?\d{1,18}", number) for number in digits.values())
        numbers = {word: (int if whole else float)(digits[word]) for word in words}
        spellings = Counter(numbers.values())
        twins = sorted(word for word in words if spellings[numbers[word]] > 1)
        # A workbook's numbers have no leading zeros, so there they always mark text.
        codes = _matching(r"0\d.*|\d+E\d+", words if self.source.unit == "row" else twins)
        if not declared and (codes or _matching(r"\+\d{7,}" if whole else r"-?\d{16,}", words)):
            return {word: word for word in words}
        if sign := re.search(f"[{SIGNS}]", "".join(words)):
            alike = {word for word in words if sign[0] in word}
            self._agree(alike, words - alike, "units")
            self.source.notes.append(f"Read {self.name!r} as numbers, without the sign {sign[0]}.")
        if twins and not declared:
            self.source.notes.append(f"Merged equal numbers in {self.name!r}: {listed(twins, 6)}.")
        return numbers

    def _settle(self, doubt: set, marks: set) -> str:
        """The decimal mark that explains 1.234 or 1,234, given those that other columns show."""
        if "," not in "".join(doubt) and self.source.separator not in (";", "\t"):
            marks = marks | {"."}
        if len(marks) != 1 and not self.source.decimal:
            raise ValueError(
                f"column {self.name!r} has {self._cite(doubt)[1]}, which is ambiguous "
                "between thousands and decimals: set `decimal` to '.' or ','"
            )
        return self.source.decimal or min(marks)

    def _refuse_slips(self, numbers: set, words: set, declared: bool) -> None:
        """Refuse a few words in a column of numbers."""
        counts = Counter(self._cells())
        rows = [counts[word] for word in words]
        scale = len(numbers) <= FEW and min(rows) >= max(FEW, len(self.codes) / 20)  # 2, 4, more
        codes = len(_matching(r"[^\W\d].*\d.*", words)) > FEW  # 17599, PC 17609
        mostly = 2 * sum(rows) <= len(self.codes) - counts[None]
        if declared or (
            (mostly or (len(numbers) > FEW and len(words) <= 3)) and not (scale or codes)
        ):
            line, cell = self._cite(words)
            raise ValueError(
                f"column {self.name!r} holds numbers, but also {cell}: correct it, list that value "
                f"in `missing`, or add {line} to `skip`"
                + "; or list the column in `categories`"
                * (not declared)
            )

    def _labels(self, words: Any) -> dict:
        """Each word's most frequent spelling, or in a tie its plainest."""
        usual: dict = {}
        counts = Counter(self._cells())
        words = sorted(words, key=lambda word: (-counts[word], word != label_key(word), word))
        labels = {word: usual.setdefault(label_key(word), word) for word in words}
        merged = {word: label for word, label in labels.items() if word != label}
        for word, label in merged.items():
            cased = word.lower() == label.lower() and re.fullmatch(CASED, word.lower())
            if cased and self.name not in self.source.ignore_case:
                self._agree({word}, {label}, "letter case", ", or in `ignore_case` to merge them")
        self.source.notes.append(
            f"Merged spellings in {self.name!r}: {listed(merged, 8)}, "
            f"read as {listed(merged.values(), 8)}."
        )
        return labels

    def _cells(self) -> list:
        return self.text.take(self.codes).to_pylist()

    def _agree(self, these: set, those: set, what: str, more: str = "") -> None:
        if these and those:
            (_, one), (_, other) = sorted(map(self._cite, (these, those)))
            raise ValueError(
                f"column {self.name!r} mixes {what}, with {one} and {other}: write them alike, "
                f"or list the column in `categories` to keep them apart{more}"
            )

    def _cite(self, words: set) -> tuple:
        """The line of the first cell that holds one of these words, and that cell in words."""
        cells = zip(self.source.lines, self._cells(), strict=True)
        line, word = next(cell for cell in cells if cell[1] in words)
        return line, f"{word[:80]!r} in {self.source.unit} {line}"
