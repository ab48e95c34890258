"""Spreadsheets, written here as the XML that a real one holds."""

import zipfile

import pandas as pd
import pytest

from course.datasets import read_file
from course.errors import CourseError

DAYS = pd.date_range("2024-01-01", periods=30)
SERIALS = (DAYS - pd.Timestamp("1899-12-30")).days
TYPE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
#: Style 1 shows a number as a time of day.
STYLES = '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="20"/></cellXfs></styleSheet>'


def cell(place, value):
    if isinstance(value, str) and value.startswith("="):
        return f'<c r="{place}"><f>{value[1:]}</f><v></v></c>'
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
    if isinstance(value, pd.Timedelta):
        return f'<c r="{place}" s="1"><v>{value / pd.Timedelta(days=1)}</v></c>'
    return f'<c r="{place}"><v>{value}</v></c>'


def page(rows, far=None):
    cells = {
        n: {f"{'ABCD'[at]}{n}": v for at, v in enumerate(row)} for n, row in enumerate(rows, 1)
    }
    for column, number in far or []:
        cells.setdefault(number, {})[f"{column}{number}"] = "x"
    xml = (
        f'<row r="{n}">{"".join(map(cell, row, row.values(), strict=True))}</row>'
        for n, row in cells.items()
    )
    return f"<worksheet><sheetData>{''.join(xml)}</sheetData></worksheet>"


@pytest.fixture
def read(tmp_path):
    def run(*pages, target="load", hidden=(), setting=""):
        numbers = range(len(pages))
        states = ["hidden" if n in hidden else "visible" for n in numbers]
        sheets = "".join(f'<sheet name="s{n}" state="{states[n]}" r:id="s{n}"/>' for n in numbers)
        link = '<Relationship Id="{}" Type="' + TYPE + '/{}" Target="{}"/>'
        links = "".join(link.format(f"s{n}", "worksheet", f"worksheets/s{n}.xml") for n in numbers)
        main = link.format("a", "officeDocument", "xl/workbook.xml")
        settings = f"<workbookPr {setting}/>"
        parts = {
            "_rels/.rels": f"<Relationships>{main}</Relationships>",
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            "xl/workbook.xml": f"<workbook>{settings}<sheets>{sheets}</sheets></workbook>",
            "xl/styles.xml": STYLES,
            **{f"xl/worksheets/s{n}.xml": pages[n] for n in numbers},
        }
        with zipfile.ZipFile(tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
            for name, xml in parts.items():
                book.writestr(name, xml)
        return read_file(tmp_path / "book.xlsx", target)

    return run


def table(name="load", dates=SERIALS, values=range(30)):
    return [["Meter 7"], [], ["Date", name], *zip(dates, values, strict=True)]


def assert_right(reading):
    assert reading.record.series.to_dict() == dict(zip(DAYS, range(30), strict=True))


def test_dates_as_text_or_as_day_numbers_of_either_calendar(read):
    assert_right(read(page(table(dates=DAYS.strftime("%d.%m.%Y")))))
    assert_right(read(page(table())))
    assert_right(read(page(table(dates=SERIALS - 1462)), setting='date1904="1"'))


def test_a_hidden_sheet_is_ignored(read):
    pages = page(table(values=range(30, 60))), page(table())
    assert_right(read(*pages, hidden=[0]))
    with pytest.raises(CourseError, match="Several sheets"):
        read(*pages)


@pytest.mark.parametrize("name", ["NA", "null", "None"])
def test_a_name_that_looks_like_nothing(read, name):
    assert_right(read(page(table(name)), target=name))


@pytest.mark.parametrize("setting", ["", 'date1904="1"'])
def test_24_00_in_a_time_cell(read, setting):
    hours = [pd.Timedelta(hours=hour) for hour in range(1, 25)]
    rows = [
        [f"2024-01-0{day}", h, 24 * day + h.total_seconds() / 3600] for day in (1, 2) for h in hours
    ]
    series = read(page([["Date", "Time", "load"], *rows]), setting=setting).record.series
    assert series["2024-01-02 00:00"] == 48 and list(series) == list(range(25, 73))


def test_formulas_without_values_are_named(read):
    with pytest.raises(CourseError, match="30 formulas have no stored value"):
        read(page(table(values=["=1+1"] * 30)))
    assert "no stored value" in repr(read(page(table(values=[*range(28), "=1", "=2"]))))


@pytest.mark.parametrize("far", [[("Z", 1_048_576)], [("XFD", 5)], [("XFD", 1_048_576)]])
def test_a_stray_cell_is_left_out(read, far):
    reading = read(page(table(), far))
    assert_right(reading)
    assert "cells far from the table, left out: 1" in reading.record.repairs


def test_a_vast_sheet_is_refused_before_it_is_opened(read):
    diagonal = [(chr(64 + n // 26) + chr(65 + n % 26), 3000 * (n - 25)) for n in range(26, 340)]
    with pytest.raises(CourseError, match="cells, and the limit"):
        read(page(table(), diagonal))


def test_what_is_no_workbook(tmp_path):
    (tmp_path / "book.xlsx").write_text("not a workbook")
    with pytest.raises(CourseError, match="workbook"):
        read_file(tmp_path / "book.xlsx", "load")
