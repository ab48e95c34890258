"""A late row goes into the sheet, however it was saved, and nothing that was typed is lost."""

import csv
import io
from functools import partial
from pathlib import Path

import pytest

from course.teaching.mark_sheet import COLUMNS, MarkSheet

FILES = Path(__file__).with_name("marking_files")
#: The encoding and separator of each. The README there says how they were made.
SAVED = {
    "as_written": ("utf-8-sig", ","),
    "comma_utf8": ("utf-8-sig", ","),
    "semicolon_cp1252": ("cp1252", ";"),
    "tab_utf16": ("utf-16", "\t"),
    "rearranged_cp1252": ("cp1252", ";"),
}
LATE = {
    "student": "José", "assignment": 1, "file": "late.ipynb", "part 1": 2, "part 2": 0,
    "part 3": None, "explanation": "=1+1;=2+2,\n3 °C", "notes": "", "version": "v12345678",
}  # fmt: skip
CELLS = ["José", "1", "late.ipynb", "2", "0", "", "", "", "'=1+1;=2+2,\n3 °C", "", "v12345678"]


def saved(name):
    return (FILES / f"{name}.csv").read_bytes()


def table(content, encoding="utf-8-sig", separator=","):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=separator))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "marks.csv"


def has_row(out, name, version):
    return MarkSheet(out).has(out.with_name(name), version)


def added(out, content, **changes):
    out.write_bytes(content)
    MarkSheet(out).add(LATE | changes)
    return out.read_bytes()


@pytest.mark.parametrize("name", SAVED)
def test_a_late_row_is_added_in_the_sheets_own_dialect_and_order(out, name):
    after = added(out, saved(name))
    cells = CELLS
    if "rearranged" in name:  # either of Name and group may be the student's, so neither is filled
        cells = ["", "", "1", CELLS[-1], *CELLS[2:-2], "student: José."]
    assert table(after, *SAVED[name]) == [*table(saved(name), *SAVED[name]), cells]
    assert saved(name) in after and list(out.parent.iterdir()) == [out]
    has = partial(has_row, out)
    assert has("łukasz.ipynb", "v6b7da8f1") and has("007.ipynb", "vdd4eaafc")
    assert has("late.ipynb", "v12345678")
    assert not has("zoë.ipynb", "v6b7da8f1") and not has("late.ipynb", "v87654321")


@pytest.mark.parametrize(
    "change",
    [
        lambda content: b"sep=;\r\n" + content.replace(b"\n", b"\r\n"),
        lambda content: content.replace(b"'", b"").rstrip(),
        lambda content: content.replace(b";", b"; "),
        lambda content: content.replace(b"student;", b" Student ;") + b";;;;;;;;;;\n",
    ],
)
def test_a_student_is_known_again_whatever_became_of_the_apostrophe(out, change):
    before = change(saved("semicolon_cp1252"))
    after = added(out, before, student="=1+1")
    *_, last = table(after, "cp1252", ";")
    assert after.startswith(before) and (last[0], last[1:9]) == ("'=1+1", CELLS[1:9])
    assert last[9].startswith("The same student") and has_row(out, "007.ipynb", "vdd4eaafc")


def test_text_is_quoted_so_that_no_other_separator_can_cut_a_formula_out_of_it(out):
    assert b',"a;=1+1",' in added(out, saved("as_written"), explanation="a;=1+1")


def test_a_name_that_cp1252_cannot_hold_makes_it_utf_8_and_the_original_is_kept(out, capsys):
    before = saved("semicolon_cp1252")
    *old, last = table(added(out, before, student="Łukasz"), separator=";")
    assert old == table(before, "cp1252", ";") and last[0] == "Łukasz"
    assert last[9] == "Perhaps the same student and assignment as ?ukasz.ipynb."
    assert out.with_stem("marks_original_1").read_bytes() == before
    assert "marks_original_1.csv" in capsys.readouterr().err


def test_a_renamed_column_is_filled_and_the_instructor_is_told(out, capsys):
    before = saved("comma_utf8").replace(b"student,", b"Name,").replace(b",version\n", b",id\n")
    assert table(added(out, before))[-1] == CELLS and has_row(out, "007.ipynb", "vdd4eaafc")
    assert "'Name' is taken to be 'student'" in capsys.readouterr().err


def test_no_mark_goes_into_a_column_that_may_be_the_instructors(out, capsys):
    header = ["bonus", "late", *(one for one in reversed(COLUMNS) if one != "part 1"), "part 2"]
    *_, last = table(added(out, ",".join(header).encode()))
    assert last == ["", "", CELLS[-1], "part 1: 2.", *CELLS[8:3:-1], *CELLS[2::-1], ""]
    assert "lacks part 1" in capsys.readouterr().err


def test_what_is_saved_while_marking_runs_is_kept(out):
    out.write_bytes(saved("as_written"))
    sheet = MarkSheet(out)
    out.write_bytes(saved("semicolon_cp1252"))
    sheet.add(LATE)
    assert table(out.read_bytes(), "cp1252", ";")[-2:] == [
        table(saved("semicolon_cp1252"), "cp1252", ";")[-1],
        CELLS,
    ]


def test_a_sheet_without_versions_takes_a_named_file_but_no_folder(course, out):
    out.write_bytes(saved("release_0_1_0"))
    (late := out.with_name("late.zip")).write_text("PK")
    code, _, said = course("mark", out.parent, "--out", out)
    assert code == 2 and "name a late file" in said and out.read_bytes() == saved("release_0_1_0")
    assert course("mark", late, "--out", out)[0] == 0
    *old, last = table(out.read_bytes())
    assert old == table(saved("release_0_1_0")) and last[2] == "late.zip" and len(last) == 10


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("marks.xlsx", (FILES / "workbook.xlsx").read_bytes(), "save it as CSV"),
        ("marks.csv", (FILES / "workbook.xlsx").read_bytes(), "not a CSV file"),
        ("marks.csv", b"student;assignment;part 1;part 2;part 3;notes\nAda;1;2;2;2;", "Move it"),
        ("marks.csv", b"file,version,notes\na.txt,2,", "Move it"),
        ("marks.csv", b"", "Move it"),
    ],
    ids=["workbook", "renamed workbook", "own marks", "another list", "empty"],
)
def test_a_file_that_is_not_our_sheet_is_refused(course, tmp_path, name, content, advice):
    (out := tmp_path / name).write_bytes(content)
    code, _, said = course("mark", tmp_path, "--out", out)
    assert code == 2 and advice in said and out.read_bytes() == content
