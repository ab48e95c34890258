"""Writes the final marks as a file that the roster's learning platform can import.

The formats follow Canvas' ``lib/gradebook_importer.rb``, and Moodle's
``mod/assign/feedback/offline/importgradeslib.php`` and ``grade/import/csv/classes/load_data.php``.
"""

import csv
import io
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from course._plumbing import files
from course._plumbing.spreadsheets import as_text, parse_number
from course.errors import CourseError
from course.teaching.final_marks import (
    MAX_FINAL_MARK,
    compute_final_mark,
    drop_replaced_versions,
    select_counted_row,
)
from course.teaching.mark_sheet import MarkSheet, SheetRow
from course.teaching.roster import ID_HEADINGS, NAME_HEADINGS, Roster, Student, read_roster
from course.teaching.submissions import CANVAS, MOODLE, normalize_name

#: The importers refuse a file without these, or read the columns beside them by position.
REQUIRED_HEADINGS = ["section", "integration id", "root account", "last modified (grade)"]
#: Canvas' grade for a student who is excused from an assignment.
EXCUSED = "EX"
type RowsByStudent = dict[Student, list[SheetRow]]


class GradeColumn(NamedTuple):
    """Where an assignment's marks go, and the maximum to which they are scaled."""

    heading: str
    max_points: float


def export_gradebook(sheet_path: Path, roster_path: Path, assignment: int | None = None) -> str:
    """Write the final marks of `assignment`, or of all, beside the sheet. Return a report.

    A student without a settled mark keeps what the roster has, since a blank would delete it.
    """
    if not sheet_path.is_file():
        raise CourseError(f"There is no mark sheet {sheet_path}. `course mark` writes one.")
    roster = read_roster(roster_path)
    rows = [row for row in MarkSheet(sheet_path).rows if not row.is_excluded]
    rows_by_student, unmatched = match_rows(drop_replaced_versions(rows, sheet_path.parent), roster)
    numbers = _select_assignments(rows_by_student, roster, assignment)
    report, columns, marks = [], {}, {}
    for number in numbers:
        column = columns[number] = _choose_column(roster, number)
        marks[number], remarks = _settle_marks(roster, rows_by_student, number, column)
        report += [
            f"Homework {number}: {len(marks[number])} of {len(roster.students)} students have a "
            f"final mark, out of {column.max_points:g}, in the column {column.heading!r}.",
            *(f"  {remark}" for remark in remarks),
        ]
    report += [
        f"Left out: {row.file}, because {reason} Correct its student or platform id."
        for row, reason in unmatched
        if row.assignment in (None, *numbers)
    ]
    report += [
        f"Left out: {row.file}, because its row has no assignment. {row.get('notes')}"
        for student_rows in rows_by_student.values()
        for row in student_rows
        # An attachment beside a marked notebook needs no mention.
        if row.assignment is None
        and (row.has_marks or set(numbers) - {other.assignment for other in student_rows})
    ]
    output_path = sheet_path.with_name(f"{sheet_path.stem}-gradebook.csv")
    content = _format_import_file(roster, columns, marks).encode(errors="replace")
    if output_path.is_file() and output_path.read_bytes() != content:
        files.write(files.spare_name(output_path, "earlier"), output_path.read_bytes())
    files.write(output_path, content, is_ours=lambda _: True)
    return "\n".join([*report, f"The file to import is {output_path}"])


def match_rows(
    rows: list[SheetRow], roster: Roster
) -> tuple[RowsByStudent, list[tuple[SheetRow, str]]]:
    """Return the rows of each student of `roster`, and every other row with the reason."""
    by_id = {student.platform_id: student for student in roster.students}
    by_name = defaultdict(set)
    for student in roster.students:
        with_ids = [f"{student.name} ({value})" for value in student.ids]
        for name in [student.name, *student.ids, *with_ids]:
            by_name[normalize_name(name)].add(student)
    rows_by_student: RowsByStudent = {student: [] for student in roster.students}
    unmatched = []
    for row in rows:
        platform, student_id = row.origin.platform, row.origin.student_id
        if student_id and roster.platform and platform in ("", roster.platform):
            matches = {by_id[student_id]} if student_id in by_id else set()
            sought = f"the id {student_id}"
        else:
            matches = by_name[normalize_name(row.student)]
            sought = f"the name {row.student!r}"
        if len(matches) == 1:
            rows_by_student[next(iter(matches))].append(row)
        elif row.file or row.assignment:  # any other row is the instructor's, such as an average
            reason = f"{len(matches) or 'no'} students in the roster have {sought}."
            unmatched.append((row, reason if row.student else "its row names no student."))
    return rows_by_student, unmatched


def _select_assignments(
    rows_by_student: RowsByStudent, roster: Roster, assignment: int | None
) -> list[int]:
    found = {row.assignment for rows in rows_by_student.values() for row in rows}
    numbers = sorted(number for number in found if number and assignment in (None, number))
    if not numbers:
        homework = f"homework {assignment}" if assignment else "any homework"
        raise CourseError(
            f"No student of the roster has a row for {homework} in the mark sheet. "
            "A Moodle grading worksheet must be from the same assignment as the download."
        )
    if roster.platform == MOODLE and len(numbers) > 1:
        raise CourseError(
            f"A Moodle grading worksheet holds one assignment, but its students have rows for "
            f"homework {' and '.join(map(str, numbers))}. Choose one with --assignment."
        )
    return numbers


def _choose_column(roster: Roster, number: int) -> GradeColumn:
    """Return the roster's own column for homework `number`, or else a new one."""
    if roster.platform == MOODLE:
        pattern, max_points = "grade", roster.students[0].cells.get("maximum grade", "")
    else:
        # Canvas writes "Homework 1 (5521)", and Moodle "Assignment: Homework 1 (Real)".
        pattern, max_points = rf".*\bhomework ?0?{number}\b.*\((\d+|real)\)", ""
    headings = [heading for heading in roster.headings if re.fullmatch(pattern, heading, re.I)]
    heading = headings[0] if len(headings) == 1 else f"Homework {number}"
    max_points = roster.max_points.get(heading.lower(), max_points)
    return GradeColumn(heading, parse_number(max_points) or MAX_FINAL_MARK)


def _settle_marks(
    roster: Roster, rows_by_student: RowsByStudent, number: int, column: GradeColumn
) -> tuple[dict[Student, float], list[str]]:
    """Return the final marks for homework `number`, and remarks on choices and missing marks."""
    marks, remarks, absent = {}, [], []
    for student, name in zip(roster.students, roster.get_unique_names(), strict=True):
        rows = [row for row in rows_by_student[student] if row.assignment == number]
        if not rows:
            absent.append(name)
            continue
        try:
            if student.cells.get(column.heading.lower()) == EXCUSED:
                raise CourseError("the roster says that they are excused.")
            counted = select_counted_row(rows)
            marks[student] = compute_final_mark(counted)
            if len(rows) > 1:
                remarks.append(f"Of {len(rows)} rows for {name}, {counted.file} counts.")
        except CourseError as error:
            remarks.append(f"No mark for {name}: {error}")
    if absent:
        remarks.append(f"No notebook: {'; '.join(absent)}")
    return marks, remarks


def _format_import_file(
    roster: Roster, columns: dict[int, GradeColumn], marks: dict[int, dict[Student, float]]
) -> str:
    kept_headings = [*NAME_HEADINGS, *ID_HEADINGS, *REQUIRED_HEADINGS]
    headings = [heading for heading in roster.headings if heading.lower() in kept_headings]
    table: list[list[str | float]] = [[*headings, *(column.heading for column in columns.values())]]
    if roster.platform == CANVAS:
        padding = [""] * (len(headings) - 1)
        maxima = [_round_mark(column.max_points) for column in columns.values()]
        table.append(["Points Possible", *padding, *maxima])
    for student in roster.students:
        row: list[str | float] = [_get_identity_cell(student, heading) for heading in headings]
        for number, (heading, max_points) in columns.items():
            if student in marks[number]:
                row.append(_round_mark(marks[number][student] * max_points / MAX_FINAL_MARK))
            else:
                row.append(student.cells.get(heading.lower(), ""))
        table.append(row)
    # No byte-order mark: before a quoted heading, Canvas' CSV parser would refuse it.
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_STRINGS)
    writer.writerows([None if cell == "" else cell for cell in row] for row in table)
    return text.getvalue()


def _round_mark(mark: float) -> float:
    """Round to the platforms' two decimals. A whole mark is written as 7, and not 7.0."""
    return int(mark) if float(mark).is_integer() else round(mark, 2)


def _get_identity_cell(student: Student, heading: str) -> str:
    """Return the cell as exported, which the platform matches. A formula as a name is escaped."""
    cell = student.cells[heading.lower()]
    return as_text(cell) if heading.lower() in NAME_HEADINGS and not cell[:1].isalnum() else cell
