"""From a text file to named columns of cells."""

import csv
import io
import re
import warnings
from itertools import islice
from pathlib import Path

import pandas as pd

from course.datasets.userfile import sheet
from course.datasets.userfile.header import (
    VALUE,
    find_header,
    holds_data,
    mentions,
    names_in,
    plain,
)
from course.datasets.userfile.sheet import TOP, Sheet, limit
from course.errors import CourseError, option

MOST_BYTES = 500_000_000
#: A comma may also be a decimal mark, and a space part of a date, so those are tried last.
SEPARATORS = ["\t", ";", "|", ",", " "]
#: A number whose point or comma cannot be a thousands mark.
FRACTION = re.compile(r"\s*-?\d+([.,])(\d{1,2}|\d{4,})\s*")
#: A line, or a few if a quoted cell runs over them. A lone quote in a title swallows nothing.
RECORD = re.compile(r'(?:(?<![^\n\t;|,])"[^"\n]*(?:\n[^"\n]*){1,4}"(?![^\n\t;|,])|.)*\n?')


def from_text(path: Path, target: str, encoding: str | None, labels: str) -> Sheet:
    """A column that `labels` mentions stays text, since the label 1.10 is not 1.1."""
    text, notes = _decoded(path, encoding)
    lines = [match[0] for match in islice(RECORD.finditer(text, 0, 20_000_000), TOP)]
    separator = _separator(lines, target)
    rows = [_split(line, separator) for line in lines]
    header = find_header(rows, target)
    names = names_in(rows[header][separator == " " and rows[header][0] == "#" :])
    above = "".join(lines[: header + 1])
    body, first = _without_footer(text[len(above) :], separator).encode(), above.count("\n") + 1
    del text  # a large file is held only once while it is parsed
    as_text = [bool(name) and plain(name) in plain(labels) for name in names]
    try:
        cells, decimal = _cells(body, rows[header + 1 :], as_text, separator)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise CourseError(f"Below the header in line {first - 1}: {str(error).strip()}") from error
    cells.index = pd.RangeIndex(first, first + len(cells))
    _require_aligned(cells, len(names), separator)
    return Sheet(names, cells.iloc[:, : len(names)], separator, decimal, notes=notes)


def _decoded(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    from bs4 import UnicodeDammit

    limit(path.stat().st_size, MOST_BYTES, "bytes")
    known = [encoding] if encoding else []
    decoded = UnicodeDammit(path.read_bytes(), known, user_encodings=["utf-8", "cp1252"])
    text, used = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    examples = f"{option('encoding', 'shift_jis')} or {option('encoding', 'cp1251')}"
    ask = f"If it is in another encoding, name that, as in {examples}."
    if "\0" in text or encoding and used != encoding.lower():
        raise CourseError(f"{path.name} is not text in {encoding or 'a known encoding'}. {ask}")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    limit(text.count("\n"), sheet.MOST_ROWS, "rows")
    if not text.strip():
        raise CourseError(f"{path.name} is empty.")
    is_sure = encoding or used.startswith("utf")
    return text, [] if is_sure else [f"The file is not UTF-8, and was read as {used}. {ask}"]


def _cells(
    body: bytes, top: list[list[str]], as_text: list[bool], separator: str
) -> tuple[pd.DataFrame, str]:
    """Plain decimal numbers are parsed at once, which spares a large file millions of strings."""
    cells = (pair for row in top if holds_data(row) for pair in enumerate(row))
    marks = {at: match[1] for at, cell in cells if (match := FRACTION.fullmatch(cell))}
    marks = {at: mark for at, mark in marks.items() if not any(as_text[at : at + 1])}
    decimal = "," if set(marks.values()) == {","} and separator != "," else "."
    # Spare columns, to tell a trailing separator from a row that has too many cells.
    columns = range(max([len(as_text), *map(len, top)]) + 1)
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        return pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if separator == " " else separator,
            names=columns,
            dtype={at: object for at in columns if marks.get(at) != decimal},
            decimal=decimal,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[""],
        ), decimal


def _split(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line.rstrip("\n").replace("\n", " ")
    # csv refuses a longer cell, and a line like that is no table's.
    return next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])


def _separator(lines: list[str], target: str) -> str:
    """The first that cuts the lines of data into cells, and if possible sets the target apart."""
    rows = {one: [row for line in lines if len(row := _split(line, one)) > 1] for one in SEPARATORS}
    votes = {one: sum(any(map(VALUE.match, row)) for row in rows[one]) for one in SEPARATORS}
    likely = [one for one in SEPARATORS if rows[one] and votes[one] >= max(votes.values()) / 2]
    return max(likely, key=lambda one: mentions(rows[one], target), default=",")


def _without_footer(body: str, separator: str) -> str:
    """Prose below the table may have more separators than any row, or a lone quote."""
    end = len(body)
    while (start := body.rfind("\n", 0, end)) > 0:
        if any(map(VALUE.match, _split(body[start + 1 : end], separator))):
            break
        end = start
    return body[:end]


def _require_aligned(cells: pd.DataFrame, width: int, separator: str) -> None:
    """A cell too many or too few moves the values after it into the wrong columns."""
    odd = cells.iloc[:, width:].notna().any(axis=1)
    if separator == " ":
        odd |= cells[width - 1].isna() & cells[0].notna()
    for line in cells.index[odd]:
        row = [str(cell) for cell in cells.loc[line].dropna()]
        if VALUE.match(row[0]) and len(row) > 1 or holds_data(row) and not row[0].startswith("#"):
            raise CourseError(
                f"Line {line} does not fit the header's {width} columns: "
                f"{separator.join(row)[:80]!r}. Give each row one cell for each name, and quote "
                "any cell that holds the separator."
            )
