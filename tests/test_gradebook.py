"""A platform's export is read as the roster, and comes back with one final mark a student."""

import csv
import io
from pathlib import Path

import pytest

from course.errors import CourseError
from course.teaching.mark_sheet import HEADER, MarkSheet
from course.teaching.roster import read_roster
from course.teaching.submissions import compute_version

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (55),Homework 10 (56),Final Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,5.00,(read only)
"Lovelace, Ada",70101,0071,ada,Lab A,,1.00,
"Wang, Wei",70102,0072,wei1,Lab A,EX,2.00,
"Wang, Wei",70103,0073,wei2,Lab B,,3.00,
"Student, Test",70199,,5f3a,Lab A,,,
"""
MOODLE_GRADES = """"First name","Last name","ID number",Institution,"Email address",\
"Assignment: Homework 1 (Real)","Course total (Real)"
Ada,Lovelace,0071,,ada@example.org,-,-
Wei,Wang,,,wei1@example.org,4.00,4.00
Wei,Wang,,,wei2@example.org,-,-
"""
MOODLE_WORKSHEET = """\ufeffIdentifier,"Full name",Status,Grade,"Maximum grade",\
"Last modified (grade)","Feedback comments"
"Participant 11","Ada Lovelace",Submitted,,100.00,-,
"Participant 12","Wei Wang",Submitted,,100.00,"Saturday, 9 January 2027, 9:00 AM",=1+1
"""


def encode_table(text, separator, encoding):
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows(csv.reader(io.StringIO(text)))
    return output.getvalue().encode(encoding)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (CANVAS, ["Ada Lovelace", "Wei Wang (wei1)", "Wei Wang (wei2)"]),
        (
            encode_table(CANVAS.replace("Ada", "Zoë"), ";", "cp1252"),
            ["Zoë Lovelace", "Wei Wang (wei1)", "Wei Wang (wei2)"],
        ),
        ("LastName,FirstName,ID,Section\nPoints Possible,,,\nLi,Bo,1,A", ["Bo Li"]),
        (
            MOODLE_GRADES,
            ["Ada Lovelace", "Wei Wang (wei1@example.org)", "Wei Wang (wei2@example.org)"],
        ),
        (MOODLE_WORKSHEET, ["Ada Lovelace", "Wei Wang"]),
        (encode_table("Last Name,First Name,Username\nLi,Bo,bo", "\t", "utf-16"), ["Bo Li"]),
        ("OrgDefinedId,Last Name,First Name,End-of-Line Indicator\n#1,Li,Bo,#", ["Bo Li"]),
        ("Class of 2027\n\nName,Email\nBo Li,bo@example.org\n,\n", ["Bo Li"]),
        ("Name\nLovelace, Ada\n007\n", ["Lovelace, Ada", "007"]),
        ("Bo\tLi\nAda\tKing\n", ["Bo\tLi", "Ada\tKing"]),
        ("ID number\n12345\n", ["12345"]),
        ('Li, Bo\nStudent, Test\n"King, Ada"\n', ["Li, Bo", "Student, Test", "King, Ada"]),
        ("Bo Li,,\r\n\r\nZoë,,\r\n".encode("utf-8-sig"), ["Bo Li", "Zoë"]),
    ],
)
def test_read_roster_returns_the_students_of_an_export_or_a_list(tmp_path, content, expected):
    (path := tmp_path / "roster.xls").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    if not isinstance(content, bytes) or not content.startswith(b"\xff\xfe"):
        path = path.rename(path.with_suffix(".csv"))
    assert read_roster(path).get_unique_names() == expected


@pytest.mark.parametrize(
    "content",
    [b"Vorname,Nachname,Nummer\nBo,Li,1\n", b"Vorname;Nachname\nBo;Li\n", b"%PDF\x00\x01", b""],
)
def test_read_roster_refuses_what_is_no_list_of_students(tmp_path, content):
    (path := tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(CourseError, match=r"roster\.csv cannot be used"):
        read_roster(path)


def test_read_roster_takes_whole_ids_and_skips_a_row_of_totals(tmp_path):
    (path := tmp_path / "roster.csv").write_text("Student,ID,Section\nBo,70101.0,A\nTotal,,\n")
    assert [student.platform_id for student in read_roster(path).students] == ["70101"]


def test_homework_is_handed_out_to_the_students_of_an_export(course, tmp_path):
    (roster := tmp_path / "export.csv").write_text(CANVAS)
    assert "9 notebooks" in course("homework", tmp_path / "handout", "--roster", roster)[1]
    labels = sorted(path.name.rsplit("_", 1)[0] for path in (tmp_path / "handout").iterdir())
    assert labels == ["ada_lovelace", "wei_wang_wei1", "wei_wang_wei2"]


def make_row(student, file, written=3, student_id="", assignment=1, **changes):
    cells = {"part 1": 2, "part 2": 2, "part 3": 0, "automatic total": 4, "written mark": written}
    identity = {"student": student, "platform id": student_id, "assignment": assignment}
    changes = {column.replace("_", " "): value for column, value in changes.items()}
    return identity | {"file": file, "notes": "", "version": f"v{file}"} | cells | changes


@pytest.fixture
def export(course, tmp_path):
    """Return a function that exports rows against a roster, and returns the table and output."""

    def run(roster_text, rows, *options):
        (sheet_path := tmp_path / "marks.csv").write_bytes(HEADER)
        sheet = MarkSheet(sheet_path)
        for row in rows:
            sheet.add(row)
        (tmp_path / "export.csv").write_text(roster_text, "utf-8")
        code, output, error = course(
            "gradebook", sheet_path, "--roster", tmp_path / "export.csv", *options
        )
        if code:
            return None, error
        text = (tmp_path / "marks-gradebook.csv").read_text("utf-8")
        return list(csv.reader(io.StringIO(text))), output

    return run


def test_canvas_gets_its_own_columns_ids_and_maximum_and_keeps_other_grades(export):
    table, output = export(
        CANVAS,
        [
            make_row("Ada Lovelace", "lovelaceada_70101_9999_a.ipynb", 4, "70101"),
            make_row("Ada Lovelace", "lovelaceada_70101_10000_a.ipynb", "2,5", "70101"),
            make_row("Wei Wang", "wangwei_70103_5551_a.ipynb", 1, "70103"),
            make_row("Wei Wang (wei1)", "excused.ipynb"),
            make_row("Wei Wang (wei1)", "by_email.ipynb", assignment=2),
            make_row("Ada Lovelace", "lovelaceada_80000_5552_a.ipynb", 0, "80000"),
        ],
    )
    assert table == [
        [
            "Student",
            "ID",
            "SIS User ID",
            "SIS Login ID",
            "Section",
            "Homework 1 (55)",
            "Homework 2",
        ],
        ["Points Possible", "", "", "", "", "20", "10"],
        ["Lovelace, Ada", "70101", "0071", "ada", "Lab A", "13", ""],
        ["Wang, Wei", "70102", "0072", "wei1", "Lab A", "EX", "7"],
        ["Wang, Wei", "70103", "0073", "wei2", "Lab B", "10", ""],
    ]
    assert "70101_10000_a.ipynb counts" in output and "have the id 80000" in output
    assert "No mark for Wei Wang (wei1): the roster says that they are excused" in output


def test_a_moodle_worksheet_is_matched_by_participant_and_scaled(export):
    rows = [
        make_row("Wei Wang", "Participant_11_assignsubmission_file/a.ipynb", 3, "11"),
        make_row("Wei Wang", "Wei Wang_52_assignsubmission_file/a.ipynb", 1, "52", assignment=2),
    ]
    table, output = export(MOODLE_WORKSHEET, rows)
    assert table == [
        ["Identifier", "Full name", "Last modified (grade)", "Grade"],
        ["Participant 11", "Ada Lovelace", "-", "70"],
        ["Participant 12", "Wei Wang", "Saturday, 9 January 2027, 9:00 AM", ""],
    ]
    assert "No notebook: Wei Wang" in output and "Left out" not in output
    rows.append(make_row("Ada Lovelace", "by_email.ipynb", 0, assignment=3))
    assert "--assignment" in export(MOODLE_WORKSHEET, rows)[1]
    assert export(MOODLE_WORKSHEET, rows, "--assignment", 3)[0][1][-1] == "40"


def test_a_moodle_gradebook_is_matched_by_name_and_never_by_participant_number(export):
    table, output = export(
        MOODLE_GRADES,
        [
            make_row("Lovelace, ADA", "Ada Lovelace_5_assignsubmission_file/a.ipynb", 3, "5"),
            make_row("Wei Wang", "Wei Wang_0071_assignsubmission_file/a.ipynb", 4, "0071"),
            make_row("Wei Wang (wei2@example.org)", "b.ipynb", 1),
        ],
    )
    assert [row[2:] for row in table] == [
        ["ID number", "Email address", "Assignment: Homework 1 (Real)"],
        ["0071", "ada@example.org", "7"],
        ["", "wei1@example.org", "4.00"],
        ["", "wei2@example.org", "5"],
    ]
    assert "2 students in the roster have the name 'Wei Wang'" in output


def test_numeric_ids_are_written_as_they_are_and_a_formula_is_not(export, tmp_path):
    names = ["12345", "007", "123456789012", "=1+1"]
    table, _ = export("\n".join(names), [make_row(name, f"{name}.ipynb") for name in names])
    assert table[1:] == [[name, "7"] for name in [*names[:3], "'=1+1"]]
    assert '"12345",' in (tmp_path / "marks.csv").read_text("utf-8")


BLANK = {"part_1": None, "automatic_total": None}
UNMARKED = BLANK | {"part_2": None, "part_3": None, "written": None}


@pytest.mark.parametrize(
    ("rows", "expected_mark", "expected_remark"),
    [
        ([{"written": None}], "", "written mark of a is blank"),
        ([{"written": "3/4"}], "", "'3/4', not a number from 0 to 4"),
        ([{"written": 30}], "", "not a number from 0 to 4"),
        ([{"written": 0}], "4", "1 of 1"),
        ([BLANK], "", "part 1 of a is blank"),
        ([{"part_1": 1, "automatic_total": None}], "6", "1 of 1"),
        ([{"part_1": None, "automatic_total": 5}], "8", "1 of 1"),
        ([{"part_3": 2}], "", "add up to 6, but its automatic total is 4"),
        ([{}, {"written": None, "version": "v2"}], "", "only one of a, a can count"),
        ([{}, {"file": "b", "written": None}], "", "only one of a, b can count"),
        ([{"written": "-"}, {"file": "b", "written": 1}], "5", "1 of 1"),
        ([{}, {"file": "b", "written": None, "version": "va"}], "7", "a counts"),
        ([{}, {"file": "figures.zip", **UNMARKED}], "7", "a counts"),
        ([{}, {"file": "b", "written": 1}], "", "only one of a, b can count"),
        ([{"student_id": "1"}, {"file": "b", "student_id": "2"}], "", "different platform ids"),
        (
            [
                {"file": "bo_1_5551_a.ipynb", "student_id": "1"},
                {"file": "bo_1_6551_a.zip", "student_id": "1", **UNMARKED},
            ],
            "",
            "bo_1_6551_a.zip has no marks",
        ),
    ],
)
def test_a_final_mark_is_written_only_if_the_sheet_settles_it(
    export, rows, expected_mark, expected_remark
):
    table, output = export("Bo\n", [make_row("Bo", **{"file": "a"} | row) for row in rows])
    assert table[1] == ["Bo", expected_mark] and expected_remark in output


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("written", "expected"), [(1, "5"), (None, "")])
def test_the_version_on_disk_counts_however_the_sheet_is_sorted(
    export, tmp_path, step, written, expected
):
    (path := tmp_path / "a").write_text("The second version.")
    rows = [make_row("Bo", "a"), make_row("Bo", "a", written, version=compute_version(path))]
    rows.append(make_row("Bo", "a", assignment=2))  # another homework under the same file name
    assert export("Bo\n", rows[::step])[0][1] == ["Bo", expected, "7"]


def test_an_earlier_import_file_is_kept(export, tmp_path):
    first, _ = export("Bo\n", [make_row("Bo", "a")])
    export("Bo\n", [make_row("Bo", "a", 1)])
    (earlier,) = tmp_path.glob("*_earlier_*")
    assert list(csv.reader(earlier.read_text().splitlines())) == first


@pytest.mark.parametrize("name", ["comma_utf8", "semicolon_cp1252", "tab_utf16"])
def test_a_sheet_of_an_earlier_release_is_exported(course, tmp_path, name):
    sheet = Path(__file__).with_name("marking_files") / f"{name}.csv"
    (tmp_path / "marks.csv").write_bytes(sheet.read_bytes())
    (tmp_path / "names.txt").write_text("Zoë Müller\n", "utf-8")
    assert course("gradebook", tmp_path / "marks.csv", "--roster", tmp_path / "names.txt")[0] == 0
    assert '"Zoë Müller",2\n' in (tmp_path / "marks-gradebook.csv").read_text("utf-8")
