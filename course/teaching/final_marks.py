"""Reduces the rows of a mark sheet to one final mark for a student and an assignment."""

import math
from collections import defaultdict
from pathlib import Path

from course._plumbing.spreadsheets import parse_number
from course.errors import CourseError
from course.teaching.mark_sheet import EXCLUDED, PART_COLUMNS, SheetRow
from course.teaching.marking_scheme import MARKS_FOR_A_PART
from course.teaching.submissions import compute_version, select_latest

MAX_AUTOMATIC_MARK, MAX_WRITTEN_MARK = MARKS_FOR_A_PART * len(PART_COLUMNS), 4
MAX_FINAL_MARK = MAX_AUTOMATIC_MARK + MAX_WRITTEN_MARK
HOW_TO_EXCLUDE = f"Type {EXCLUDED} as the written mark of a row that does not count."


def drop_replaced_versions(rows: list[SheetRow], sheet_directory: Path) -> list[SheetRow]:
    """Where one file has several rows for an assignment, keep the version that is on disk now.

    The order of the rows cannot decide, since the instructor may have sorted them.
    """
    rows_by_file = defaultdict(list)
    for row in rows:
        rows_by_file[row.file, row.assignment].append(row)
    kept_rows = []
    for (file, _), versions in rows_by_file.items():
        path = sheet_directory / file
        current = compute_version(path) if len(versions) > 1 and path.is_file() else None
        kept_rows += [row for row in versions if row.version == current] or versions
    return kept_rows


def select_counted_row(rows: list[SheetRow]) -> SheetRow:
    """Return the row that counts, of one student's `rows` for one assignment.

    That is the latest attempt. Raises CourseError if that leaves the choice between different
    notebooks, or if the latest attempt has no marks.
    """
    if len({row.origin.student_id for row in rows} - {""}) > 1:
        raise CourseError(
            f"{_list_files(rows)} have different platform ids. Correct the name in each row that "
            f"is another student's. {HOW_TO_EXCLUDE}"
        )
    latest = select_latest(rows, lambda row: row.origin)
    # Beside a row with marks, a row without any is an attachment, such as an archive.
    candidates = [row for row in latest if row.has_marks]
    if not candidates:
        row = latest[-1]
        advice = f" {HOW_TO_EXCLUDE}" if len(rows) > 1 else ""
        raise CourseError(f"{row.file} has no marks. {row.get('notes')}{advice}")
    graded = [row for row in candidates if row.get("written mark")]
    are_copies = len({row.version or row.file for row in candidates}) == 1
    if not are_copies or len({row.get("written mark") for row in graded}) > 1:
        raise CourseError(f"only one of {_list_files(candidates)} can count. {HOW_TO_EXCLUDE}")
    return (graded or candidates)[-1]


def compute_final_mark(row: SheetRow) -> float:
    """Return the automatic plus the written mark. Raises CourseError if either is not settled."""
    part_marks = [_read_mark(row, column, MARKS_FOR_A_PART) for column in PART_COLUMNS]
    total = _read_mark(row, "automatic total", MAX_AUTOMATIC_MARK)
    if None not in part_marks:
        part_sum = sum(filter(None, part_marks))
        if total is not None and not math.isclose(total, part_sum):
            raise CourseError(
                f"the parts of {row.file} add up to {part_sum:g}, but its automatic total is "
                f"{total:g}. Correct the parts, or clear the total."
            )
        total = part_sum
    if total is None:
        raise CourseError(f"{PART_COLUMNS[part_marks.index(None)]} of {row.file} is blank.")
    written_mark = _read_mark(row, "written mark", MAX_WRITTEN_MARK)
    if written_mark is None:
        raise CourseError(f"the written mark of {row.file} is blank.")
    return total + written_mark


def _read_mark(row: SheetRow, column: str, maximum: int) -> float | None:
    text = row.get(column)
    if not text:
        return None
    mark = parse_number(text)
    if mark is None or not 0 <= mark <= maximum:
        raise CourseError(f"{column} of {row.file} is {text!r}, not a number from 0 to {maximum}.")
    return mark


def _list_files(rows: list[SheetRow]) -> str:
    return ", ".join(row.file for row in rows)
