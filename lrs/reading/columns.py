"""The type of a column of text, judged from its distinct values: numbers, truth values or words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from lrs.reading.layout import NO_NUMBER
from lrs.reading.source import Cells, Source, clean
from lrs.support.messages import listed

SIGNS = "%$€£¥₹"
POINT, COMMA = (  # a number with that decimal mark
    r"([-+−]?([$€£¥₹] ?)?|[$€£¥₹] ?[-+−])"  # a sign and a currency, in either order
    rf"(((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"  # 1,234.5 or .5
    r"([eE][-+]?\d+)?|(?i:inf|infinity))"
    rf"( ?[{SIGNS}])?"
    for mark, other in (".,", ",.")
)
# Where letter case can mean something: in one or two letters (A and a; mW and MW), and genotypes.
is_cased = re.compile(r"(?!(no|ok|ja|si|na)$)[\W\d]*+([^\W\d][\W\d]*+){1,2}|((\w)\4)+").fullmatch
FEW = 10

Words = set[str]
Meaning = dict[str, object]  # what each word stands for; those left out are missing


def label_key(label: str) -> str:
    """What the spellings of one label share.

    >>> label_key("Well.") == label_key("ｗｅｌｌ")
    True
    """
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _matching(pattern: str, words: Iterable[str]) -> Words:
    return set(filter(re.compile(pattern).fullmatch, words))


class Column:
    """A column of text: its distinct values, and each row's position among them."""

    def __init__(self, name: str, cells: Cells, source: Source) -> None:
        encoded = cells.dictionary_encode().combine_chunks()
        self.name, self.source, self.codes = name, source, encoded.indices
        self.values = encoded.dictionary.to_pylist()
        if not source.declared:
            self.values = list(map(clean, self.values))

    def typed(self, kind: str | None) -> Cells:
        """The column as "number" or "category", or else by its look."""
        meaning = self._meaning(set(self.values).difference(self.source.missing), kind)
        typed = pa.array(map(meaning.get, self.values), None if meaning else "double")
        return typed.take(self.codes)

    def _meaning(self, words: Words, kind: str | None) -> Meaning:
        known = words - _matching(NO_NUMBER, words)  # among words, NA and its like are words
        if kind == "category":  # whole numbers stay numbers, since that merges none
            wanted = words if self.source.declared else known
            if wanted and _matching(r"0|-?[1-9]\d{0,17}", wanted) == wanted:
                return {word: int(word) for word in wanted}
            return _as_typed(words)
        if known and _matching("(?i)true|false", known) == known:
            return {word: word.lower() == "true" for word in known}
        point, comma = _matching(POINT, known), _matching(COMMA, known)
        numbers = point | comma
        others = known - numbers
        if not kind and (
            not re.search(r"\d", "".join(numbers)) or (others and self._meant(others, numbers))
        ):
            return self._labels(words)
        if others:
            raise ValueError(
                f"column {self.name!r} holds numbers, but also {self._cite(others)}: correct it, "
                f"list that value in `missing`, or add its {self.source.unit} to `skip`"
                + ("" if kind else "; or list the column in `categories`")
            )
        return self._numbers(known, self._mark(point, comma), kind)

    def _meant(self, words: Words, numbers: Words) -> bool:
        """Whether words beside numbers make a column of labels, rather than being slips."""
        if len(numbers) > FEW:  # titles, some like 1984; or codes, as in 17599, PC 17609
            return len(words) > len(numbers) or len(_matching(r"[^\W\d].*\d.*", words)) > FEW
        rows = len(self._cells(words))  # a scale, as in 2, 4, more
        return rows >= max(FEW, len(self.codes) / 20) or rows > len(self._cells(numbers))

    def _mark(self, point: Words, comma: Words) -> str:
        """The decimal mark, given the words that are numbers under each."""
        self._agree(point - comma, comma - point, "decimal marks")
        if point != comma:
            return "." if point - comma else ","
        doubtful = ".*[.,].*" if self.source.separator in (";", "\t") else ".*,.*"
        if not self.source.decimal and (doubt := _matching(doubtful, point)):
            raise ValueError(
                f"column {self.name!r} has {self._cite(doubt)}, which is ambiguous "
                "between thousands and decimals: set `decimal` to '.' or ','"
            )
        return self.source.decimal or "."

    def _numbers(self, words: Words, mark: str, kind: str | None) -> Meaning:
        """Each word's number; or its text, if codes would merge or digits be lost."""
        plain = str.maketrans(f"{mark}−", ".-", f"{'.,'.strip(mark)} '’{SIGNS}")
        whole = not re.search(r"[.eEiI]|\d{19}", "|".join(words).translate(plain))
        numbers: Meaning = {
            word: (int if whole else float)(word.translate(plain)) for word in words
        }
        spellings = Counter(numbers.values())
        twins = sorted(word for word in words if spellings[numbers[word]] > 1)
        # A workbook's numbers have no leading zeros, so there they always mark text.
        codes = _matching(r"0\d.*|\d+E\d+", words if self.source.unit == "row" else twins)
        if not kind and (codes or _matching(r"\+\d{7,}" if whole else r"-?\d{16,}", words)):
            return _as_typed(words)
        if sign := re.search(f"[{SIGNS}]", "".join(words)):
            alike = {word for word in words if sign[0] in word}
            self._agree(alike, words - alike, "units")
            self.source.notes.append(f"Read {self.name!r} as numbers, without the sign {sign[0]}.")
        if twins and not kind:
            self.source.notes.append(f"Merged equal numbers in {self.name!r}: {listed(twins, 6)}.")
        return numbers

    def _labels(self, words: Words) -> Meaning:
        """Each word's most frequent spelling, or in a tie its plainest."""
        if len(set(map(label_key, words))) == len(words):
            return _as_typed(words)
        counts, merged = Counter(self._cells(words)), {}
        usual: dict[str, str] = {}
        for word in sorted(words, key=lambda word: (-counts[word], word != label_key(word), word)):
            if word != (label := usual.setdefault(label_key(word), word)):
                cased = word.lower() == label.lower() and is_cased(word.lower())
                if cased and self.name not in self.source.ignore_case:
                    self._agree({word}, {label}, "letter case", ", or in `ignore_case` to merge")
                merged[word] = label
        self.source.notes.append(
            f"Merged spellings in {self.name!r}: {listed(merged, 8)}, "
            f"read as {listed(merged.values(), 8)}."
        )
        return _as_typed(words) | merged

    def _agree(self, these: Words, those: Words, what: str, more: str = "") -> None:
        if these and those:
            raise ValueError(
                f"column {self.name!r} mixes {what}, with {self._cite(these)} and "
                f"{self._cite(those)}: write them alike, or list the column in `categories` to "
                f"keep them apart{more}"
            )

    def _cells(self, words: Words) -> pd.Series:
        """The cells that hold one of these words, by line."""
        cells = pd.Series(pa.array(self.values).take(self.codes), self.source.lines, "str")
        return cells[cells.isin(words)]

    def _cite(self, words: Words) -> str:
        line, word = next(self._cells(words).items())
        return f"{word[:80]!r} in {self.source.unit} {line}"


def _as_typed(words: Words) -> Meaning:
    return {word: word for word in words}
