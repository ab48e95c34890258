"""Reads the list of a class: one name a line, or a gradebook that a learning platform exported."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from course._plumbing.spreadsheets import decode_text
from course.errors import CourseError
from course.teaching.submissions import BLACKBOARD, CANVAS, MOODLE, make_unique_names
from course.teaching.tables import read_table

#: Headings in lower case, in the order in which their cells are joined into a name.
NAME_PART_HEADINGS = ["first name", "firstname", "last name", "lastname", "surname"]
FULL_NAME_HEADINGS = ["full name", "student", "student name", "name"]
#: In the order of preference, for telling apart two students with one name.
ID_HEADINGS = [
    "username", "sis login id", "id number", "student id", "sis user id", "orgdefinedid",
    "email address", "email", "id", "identifier",
]  # fmt: skip
NAME_HEADINGS = NAME_PART_HEADINGS + FULL_NAME_HEADINGS
#: The headings by which an export is recognised. The first has the id that a download gives.
PLATFORM_HEADINGS = {
    CANVAS: ["id", "section"],
    MOODLE: ["identifier", "grade", "last modified (grade)"],
    BLACKBOARD: ["username"],
}
#: Canvas adds this user to the gradebook when an instructor has tried the student view.
CANVAS_TEST_STUDENT = "Test Student"


@dataclass(eq=False)
class Student:
    """`cells` is the student's row by lower-case heading. `ids` are in the order of preference."""

    name: str
    platform_id: str = ""
    ids: list[str] = field(default_factory=list)
    cells: dict[str, str] = field(default_factory=dict)


@dataclass
class Roster:
    """`platform` is set if that platform's downloads give the students' `platform_id`.

    `max_points` is Canvas' row "Points Possible", by lower-case heading.
    """

    students: list[Student]
    headings: list[str]
    platform: str = ""
    max_points: dict[str, str] = field(default_factory=dict)

    def get_unique_names(self) -> list[str]:
        """Return the names for the notebooks, with an id after each name that occurs twice."""
        preferred_ids = [student.ids[0] if student.ids else "" for student in self.students]
        return make_unique_names([student.name for student in self.students], preferred_ids)


def read_roster(path: Path) -> Roster:
    """Return the students in `path`. Raises CourseError if it is no list or table of students."""
    try:
        header, *rows = read_table(path, *NAME_HEADINGS, *ID_HEADINGS) or [[]]
        headings = [heading.strip() for heading in header]
        known_count = sum(heading.lower() in NAME_HEADINGS + ID_HEADINGS for heading in headings)
        # One heading is not enough: "Student, Test" is a line in a list of names.
        is_table = known_count > 1 or (known_count == 1 and _starts_with_header(path, header))
        roster = _parse_table(headings, rows) if is_table else _parse_list(path)
        if not roster.students:
            raise CourseError("It lists no student.")
    except CourseError as error:
        raise CourseError(f"{path} cannot be used as a roster. {error}") from error
    return roster


def _starts_with_header(path: Path, header: list[str]) -> bool:
    text, _ = decode_text(path.read_bytes())
    return not _is_text(text) or text.lstrip('\r\n\t "').startswith(header[0].strip())


def _is_text(text: str) -> bool:
    return not re.search(r"[\x00-\x08]", text)


def _parse_list(path: Path) -> Roster:
    text, _ = decode_text(path.read_bytes())
    # A spreadsheet adds empty cells, and quotes a name that has a comma.
    lines = [line.strip(" \t,;") for line in text.splitlines()]
    names = [re.sub(r'^"([^"]*)"$', r"\1", line) for line in lines if line]
    has_columns = len(names) > 1 and all(re.search(r";|[,\t].*[,\t]", name) for name in names)
    if has_columns or not _is_text(text):
        raise CourseError(
            "It needs one name a line, or the English headings 'First name' and 'Last name', "
            "'Full name' or 'Student'."
        )
    return Roster([Student(name, cells={"student": name}) for name in names], ["Student"])


def _parse_table(headings: list[str], rows: list[list[str]]) -> Roster:
    keys = [heading.lower() for heading in headings]
    platforms = [name for name, required in PLATFORM_HEADINGS.items() if set(required) <= set(keys)]
    roster = Roster([], headings, platforms[0] if platforms else "")
    for row in rows:
        values = [", ".join(row)] if len(keys) == 1 else row  # an unquoted "Lovelace, Ada"
        cells = dict.fromkeys(keys, "") | dict(zip(keys, map(str.strip, values), strict=False))
        student = _parse_student(cells, roster.platform)
        is_test_student = (roster.platform, student.name) == (CANVAS, CANVAS_TEST_STUDENT)
        lacks_id = roster.platform and not student.platform_id  # such as a row of totals
        if "Points Possible" in cells.values():
            roster.max_points = cells
        elif student.name and not (is_test_student or lacks_id):
            roster.students.append(student)
    return roster


def _parse_student(cells: dict[str, str], platform: str) -> Student:
    def get_values(headings: list[str]) -> list[str]:
        return [cells[heading] for heading in headings if cells.get(heading)]

    ids = list(map(_clean_id, get_values(ID_HEADINGS)))
    name_parts = get_values(NAME_PART_HEADINGS)
    names = [*get_values(FULL_NAME_HEADINGS), " ".join(name_parts), *ids]
    if len(name_parts) > 1:
        names.insert(0, " ".join(name_parts))
    name = next(filter(None, names), "")
    platform_id = _clean_id(cells[PLATFORM_HEADINGS[platform][0]]) if platform else ""
    if platform == CANVAS:
        name = " ".join(reversed(name.split(", ", 1)))
    if platform == MOODLE:
        platform_id = re.sub(r"\D", "", platform_id)  # from "Participant 123"
    return Student(name, platform_id, ids, cells)


def _clean_id(cell: str) -> str:
    """Return 123 for Brightspace's #123, and for 123.0 from a column of numbers with blanks."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell.lstrip("#'"))
