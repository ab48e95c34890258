"""A column of cells as numbers: which mark is the decimal one, and which cells are missing."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from course.datasets.userfile.header import plain
from course.errors import CourseError, option

#: A number with a decimal point, and perhaps commas between its thousands (or, in India, lakhs).
WITH_POINT = r"[+-]?(?=\.?\d)(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?(?:[eE][+-]?\d+)?"
SWAP_MARKS = str.maketrans(".,", ",.")
LOOKALIKES = str.maketrans("−–－．，０１２３４５６７８９", "---.,0123456789")
CURRENCY = r"(?:\b[A-Z]{1,2})?[$€£¥₹₩₽₺₪₫₱฿]|\b(?:CHF|EUR|GBP|USD)\b"
#: 168.31K is 168.31e3. After a space, K is a unit.
POWERS = {"k": "e3", "K": "e3", "M": "e6", "B": "e9", "T": "e12"}
#: Up to so many odd cells, or that share of the column, are read as missing.
FEW_CELLS, FEW_SHARE = 3, 0.01
#: A repeated high value is a code only this many spreads above the rest, unless it looks like one.
FAR_ABOVE, ALL_BITS_SET = 50, (255, 32767, 65535, 2**31 - 1, 2**32 - 1)
NINES = re.compile(r"-?9{2,}(\.9*|\.0)?")
#: Eurostat's status flags, as in "4.9 p": provisional, estimated, a break in the series, and so on.
FLAGS = r"(?<=\d)(?:\s+([bcdefinprsuz]{1,3})|\s*\(([bcdefinprsuz]{1,3})\))$"
#: A name that says so. "With 19% tax" and "percentile" do not.
PERCENT = re.compile(r"(?<!\d)(?<!\d )%|\s%\W*$|percent(?!ile)|per cent\b|pct(?!i?l)")


def column_of(name: str, cells: pd.Series, missing: Sequence[str], given_with: str) -> Numbers:
    if cells.dtype.kind in "iufb":
        return Numbers(name, cells.astype(float), given_with)
    return Column(name, cells, missing, given_with)


class Numbers:
    """A column whose cells came as numbers, with the decimal mark `given_with` if from text."""

    def __init__(self, name: str, given: pd.Series, given_with: str) -> None:
        self.name, self.given, self.has_numbers = name, given, bool(given.count())
        self.given_with = set(given_with) if given_with and (given % 1 > 0).any() else set()

    def evidence(self) -> set[str]:
        """The marks that some cell can only mean as its decimal one."""
        return self.given_with

    def unit(self) -> str:
        """The unit, if it is "%". No other says anything about the values."""
        return "%" if PERCENT.search(plain(self.name)) else ""

    def decimal_mark(self, elsewhere: set[str], separator: str) -> str:
        return next(iter(self.given_with), ".")

    def values(self, decimal: str) -> tuple[pd.Series, list[str]]:
        """The numbers, with NaN for each cell that holds none, and a note of any odd cells."""
        if self.given_with - {decimal}:
            raise CourseError(f"The decimal mark in {self.name!r} is not {decimal!r}.")
        return self.given.copy(), []


class Column(Numbers):
    """A column with text. Holds each different text once, because a long column has few of them."""

    mixed = ""

    def __init__(
        self, name: str, cells: pd.Series, missing: Sequence[str], given_with: str
    ) -> None:
        is_text = np.array([not isinstance(cell, int | float | Decimal) for cell in cells.array])
        super().__init__(name, cells.astype(object).mask(is_text).astype(float), given_with)
        text = cells[is_text].dropna()
        self.text_lines = text.index
        self.codes, distinct = pd.factorize(text.astype(str))
        self.written = pd.Series(distinct, dtype=str).str.strip()
        if len(signs := set(re.findall(CURRENCY, " ".join(self.written)))) > 1:
            self.mixed = (
                f"{name!r} mixes {' and '.join(sorted(signs))}. Convert it to one currency."
            )
        words = [mark for mark in missing if np.isnan(_number(mark))]
        text = self.written.mask(self.written.isin(words), "")
        self.flags = _flags(text, beside_numbers=self.has_numbers)
        self.text = _bare(text.str.replace(FLAGS, "", regex=True) if len(self.flags) else text)
        #: For each mark, the value of each text if that mark is the decimal one.
        self.readings = {
            ".": _with_point(self.text),
            ",": _with_point(self.text.str.translate(SWAP_MARKS)),
        }
        self.has_numbers |= any(reading.count() for reading in self.readings.values())

    def evidence(self) -> set[str]:
        point, comma = (reading.notna() for reading in self.readings.values())
        marks = {
            mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()
        }
        return marks | self.given_with

    def unit(self) -> str:
        if "%" in plain("".join(self.written)):
            signed = self._count(self.written.str.contains(r"\d\s*[%％]|%\s*-?\d"))
            if 2 * signed > self._count(self.written.str.contains(r"\d")) + self.given.count():
                return "%"
        return super().unit()

    def decimal_mark(self, elsewhere: set[str], separator: str) -> str:
        """Settled by this column's cells or, failing that, by the marks used `elsewhere`."""
        point, comma = self.readings.values()
        own, doubtful = self.evidence(), point.notna() & comma.notna() & (point != comma)
        if len(own) == 2:
            mine, other = (comma, point) if "," in self.given_with else (point, comma)
            odd = mine.isna() & other.notna()
            raise CourseError(
                f"{self.name!r} has both decimal points and decimal commas, such as "
                f"{self._example(odd)}. Make them alike."
            )
        if own or not doubtful.any():
            return own.pop() if own else "."
        if len(elsewhere) == 1:
            return next(iter(elsewhere))
        # Between commas, 1.250 is the plainest of numbers, unless 987 stands next to it.
        has_commas, has_wholes = self.text.str.contains(",").any(), (point == comma).any()
        if separator == "," and has_commas == has_wholes:
            return "."
        at = doubtful.idxmax()
        raise CourseError(
            f"In {self.name!r}, {self._example(doubtful)} may mean {point[at]:g} or {comma[at]:g}. "
            f"Name the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}"
        )

    def values(self, decimal: str) -> tuple[pd.Series, list[str]]:
        if self.mixed:
            raise CourseError(self.mixed)
        reading, values = self.readings[decimal], super().values(decimal)[0]
        values[self.text_lines] = reading.to_numpy()[self.codes]
        odd = reading.isna() & self.text.str.contains(r"\d")
        worded = reading.isna() & ~odd & (self.written != "")
        count, other = self._count(odd), self.readings["," if decimal == "." else "."]
        if count > max(FEW_CELLS, FEW_SHARE * len(values)) or other[odd].notna().any():
            raise CourseError(
                f"{self.name!r} has {count:,} cells that are not numbers with the decimal mark "
                f"{decimal!r}, such as {self._example(odd)}. Mend them, or name them as missing, "
                f"as in {option('missing', self.written[odd.idxmax()])}."
            )
        notes = [
            f"{kind} {self.name!r} such as {self._example(which)}, read as missing: {count:,}"
            for kind, which in (("cells of", odd), ("marks in", worded))
            if (count := self._count(which))
        ]
        if (short := self.written.str.contains(r"\d[kKMBT]\b") & reading.notna()).any():
            notes.append(
                f"in {self.name!r}, {self._example(short)} is {reading[short].iloc[0]:,.12g}"
            )
        if len(self.flags):
            flagged = pd.Series(self.written.index.isin(self.flags.index))
            notes.append(
                f"status letters ({', '.join(sorted(set(self.flags)))}) in {self.name!r} such as "
                f"{self._example(flagged)}, read without them: {self._count(flagged):,}"
            )
        return values, notes

    def _count(self, which: pd.Series) -> int:
        return int(which.to_numpy()[self.codes].sum())

    def _example(self, which: pd.Series) -> str:
        at = which.idxmax()
        return f"{self.written[at]!r} (line {self.text_lines[(self.codes == at).argmax()]})"


def _flags(text: pd.Series, beside_numbers: bool) -> pd.Series:
    """The status letters of those texts that have some."""
    lettered = text[text.str.contains(r"[a-z]\)?$")]
    if lettered.empty:
        return lettered
    spaced, bracketed = (found for _, found in lettered.str.extract(FLAGS).items())
    flags = spaced.fillna(bracketed).dropna()
    # Where no number stands alone, "30 s" and "2 d" are units. No unit is called e or p.
    are_flags = beside_numbers or text.str.contains(r"\d$").any()
    return flags if are_flags or flags.str.fullmatch("b?[ep]+").all() else flags[:0]


def _bare(text: pd.Series) -> pd.Series:
    """Without currency, spaces between thousands, or a unit that all share. (5) and 5- are -5."""
    rough = text[~text.str.fullmatch(r"[-0-9.,]*[0-9]")]
    rough = rough.str.translate(LOOKALIKES)
    rough = rough.str.replace(
        CURRENCY + r"|%|^'|(?<=\d)[\s'’](?=\d{3}(?!\d))", "", regex=True
    ).str.strip()
    if rough.str.contains(r"\dk$").any():  # then m is no metre
        rough = rough.str.replace(r"(?<=\d)m$", "M", regex=True)
    rough = rough.str.replace(r"(?<=\d)[kKMBT](?=\)?$)", lambda m: POWERS[m[0]], regex=True)
    units = rough.str.extract(r"\d(\s*[^\d\s.,)-][^\d.,]*)$")[0].dropna()
    if units.nunique() == 1 and len(units) > 0.9 * text.str.contains(r"\d").sum():
        rough = rough.str.removesuffix(units.iloc[0])
    rough = rough.str.replace(r"^\((.*)\)$|^(.*\d)-$", lambda m: f"-{m[1] or m[2]}", regex=True)
    return rough.str.replace(r"^-\s+", "-", regex=True).combine_first(text)


def _with_point(text: pd.Series) -> pd.Series:
    return text.where(text.str.fullmatch(WITH_POINT)).str.replace(",", "").astype(float)


def without_marks(
    name: str, values: pd.Series, missing: Sequence[str]
) -> tuple[pd.Series, list[str]]:
    """`values` without the numbers that stand for "no reading", and a note of each.

    -999 and its like need no asking. Any other repeated value far outside the rest may be either.
    """
    notes, marks = [], [number for number in map(_number, missing) if not np.isnan(number)]
    given = values.to_numpy()
    marks += [one for one in (np.inf, -np.inf) if one in given and one not in marks]
    distinct, counts = np.unique(
        given[np.isfinite(given) & ~np.isin(given, marks)], return_counts=True
    )
    while "none" not in missing and len(distinct) > 1:
        at = next((end for end in (0, -1) if _stands_apart(distinct, counts, end)), None)
        if at is None:
            break
        mark = distinct[at]
        if not (mark <= -999 and _is_nines(mark)):
            rest = np.delete(distinct, at)
            raise CourseError(
                f"{name!r} holds {mark:g} in {counts[at]:,} rows, far outside its other values "
                f"({rest[0]:g} to {rest[-1]:g}). If that marks a missing reading, add "
                f"{option('missing', mark)}. If it is real, add {option('missing', 'none')}."
            )
        marks.append(mark)
        distinct, counts = distinct[1:], counts[1:]
    for mark in marks:
        if count := int((values == mark).sum()):
            notes.append(f"cells of {mark:g} in {name!r}, read as missing: {count:,}")
    return values.mask(values.isin(marks)) if marks else values, notes


def _number(mark: str) -> float:
    return float(pd.to_numeric(mark.replace(",", "."), errors="coerce"))


def _is_nines(value: float) -> bool:
    return bool(NINES.fullmatch(f"{value:.10g}"))


def _stands_apart(distinct: np.ndarray, counts: np.ndarray, end: int) -> bool:
    """Whether the lowest (0) or highest (-1) of the sorted values looks like a code."""
    value, rest = distinct[end], np.delete(distinct, end)
    nines = _is_nines(value)
    if value == 0 or not (nines or counts[end] > 1 and len(rest) > 2):
        return False
    gap = abs(value - rest[end])
    # The spread must not be stretched by a second code, at either end.
    real = [one for one in (*rest[:3], *rest[-3:]) if not _is_nines(one)] or [rest[0]]
    spread = max(real) - min(real)
    spreads = 0.5 if nines else 1 if value < 0 or value in ALL_BITS_SET else FAR_ABOVE
    lone_negative = value <= -9 and rest[0] >= 0 and gap > 10 * spread / len(rest)
    return bool(gap > spreads * spread or lone_negative)
