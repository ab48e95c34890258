"""From a workbook to named columns of cells."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from course.datasets.userfile.header import VALUE, find_header, holds_data, mentions, names_in
from course.datasets.userfile.sheet import TOP, Sheet, limit, periods_in
from course.errors import CourseError

SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
MOST_BYTES, MOST_UNPACKED_BYTES, MOST_CELLS = 100_000_000, 500_000_000, 20_000_000
#: A cell beyond so many empty rows, or columns, is a stray.
ROWS_APART, COLUMNS_APART, MOST_STRAY_ROWS = 10_000, 100, 10
FORMULA_WITHOUT_VALUE = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def from_workbook(path: Path, target: str) -> Sheet:
    pages, result = pages_in(path)
    tops = {n: page.head(TOP).fillna("").map(str).to_numpy().tolist() for n, page in pages.items()}
    name = _page_with(target, tops, " ".join([f"{path.name} has no rows of data.", *result.notes]))
    header = find_header(tops[name], target)
    result.names = names_in(tops[name][header])
    result.cells = pages[name].set_axis(pages[name].index + 1).iloc[header + 1 :]
    return result


def pages_in(path: Path) -> tuple[dict[str, pd.DataFrame], Sheet]:
    """The cells of each visible sheet, and an empty Sheet that notes what is odd about the file."""
    from python_calamine import SheetVisibleEnum

    limit(path.stat().st_size, MOST_BYTES, "bytes")
    result = Sheet([], pd.DataFrame())
    try:
        source = _inspected(path, result) if zipfile.is_zipfile(path) else path
        with pd.ExcelFile(source, "calamine") as book:
            sheets = book.book.sheets_metadata
            shown = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
            shown = [name for name in shown if name in book.sheet_names]  # and not a chart
            pages = pd.read_excel(
                book, shown, header=None, dtype=object, keep_default_na=False, na_values=[""]
            )
    except CourseError:
        raise
    except Exception as error:  # damage shows as any of a dozen kinds of error
        raise CourseError(f"{path.name} cannot be opened as a workbook: {error}") from error
    if len(sheets) > len(shown):
        result.notes.append(f"hidden sheets, left out: {len(sheets) - len(shown)}")
    return pages, result


def _page_with(target: str, tops: dict[str, list[list[str]]], if_empty: str) -> str:
    filled = [name for name, top in tops.items() if any(map(holds_data, top))]
    matches = [name for name in filled if mentions(tops[name], target)]
    if len(matches) > 1:  # a summary may have a row of that name, with a value beside it
        words = {n: [row for row in tops[n] if not any(map(VALUE.match, row))] for n in matches}
        matches = [name for name in matches if mentions(words[name], target)] or matches
    matches = matches or [name for name in filled if any(map(periods_in, tops[name][:20]))]
    if len(matches) > 1:
        raise CourseError(f"Several sheets may hold {target!r}: {matches}. Save one alone.")
    if not filled:
        raise CourseError(if_empty)
    return (matches or filled)[0]


def _inspected(path: Path, result: Sheet) -> io.BytesIO:
    """The workbook without strays: its reader allots memory to every cell up to the furthest."""
    with zipfile.ZipFile(path) as packed, zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
        limit(sum(part.file_size for part in packed.infolist()), MOST_UNPACKED_BYTES, "bytes")
        for name in packed.namelist():
            xml = packed.read(name)
            if name == "xl/workbook.xml" and re.search(rb'date1904="(1|true)"', xml):
                result.day_zero = "1904-01-01"
            if name.startswith("xl/worksheets/"):
                xml = _without_strays(xml, result.notes)
                if count := len(FORMULA_WITHOUT_VALUE.findall(xml)):
                    advice = "Open the workbook in a spreadsheet, and save it again."
                    result.notes.append(f"{count:,} formulas have no stored value. {advice}")
            out.writestr(name, xml)
    return copy


def _without_strays(xml: bytes, notes: list[str]) -> bytes:
    rows = np.array([0, *map(int, re.findall(rb'row r="(\d+)"', xml))])
    letters = [b"@", *set(re.findall(rb'c r="([A-Z]+)', xml))]
    columns = {int(np.polyval([letter - 64 for letter in one], 26)): one for one in letters}
    rows, far_rows = _near_and_far(rows, ROWS_APART)
    near, far = _near_and_far(np.array(list(columns)), COLUMNS_APART)
    limit(max(rows.max() * near.max(), xml.count(b"</c>")), MOST_CELLS, "cells")
    limit(len(far_rows), MOST_STRAY_ROWS, "rows far below the table")
    places = [*(rb"[A-Z]+%d" % row for row in far_rows), *(columns[at] + rb"\d+" for at in far)]
    if places:
        xml, count = re.subn(rb'<c r="(?:%b)"[^>]*(?<!/)>.*?</c>' % b"|".join(places), b"", xml)
        if count:
            notes.append(f"cells far from the table, left out: {count:,}")
    return xml


def _near_and_far(places: np.ndarray, apart: int) -> list[np.ndarray]:
    gaps = np.diff(places := np.sort(places), append=np.inf)
    return np.split(places, [np.argmax(gaps > apart) + 1])
