"""The CSV of marks, in whatever shape the instructor's spreadsheet has left it."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from course import progress
from course._plumbing import files, spreadsheets
from course.errors import CourseError
from course.teaching.submissions import Origin, normalize_name, parse_origin

COLUMNS = [
    "student", "assignment", "file", "part 1", "part 2", "part 3", "automatic total",
    "written mark", "explanation", "notes", "version",
]  # fmt: skip
PART_COLUMNS = ["part 1", "part 2", "part 3"]
#: The written mark of a row that does not count.
EXCLUDED = "-"
#: Older sheets lack this column. Their rows get the id from `file`.
PLATFORM_ID = "platform id"
ALL_COLUMNS = [COLUMNS[0], PLATFORM_ID, *COLUMNS[1:]]
#: The byte-order mark makes Excel read accented names properly.
HEADER = (",".join(ALL_COLUMNS) + "\r\n").encode("utf-8-sig")
#: A sheet of ours still has most of its headings, and one that any list of marks would not have.
OWN_HEADINGS = ["automatic total", "written mark", "version"]
WORKBOOKS = {".xlsx", ".xls", ".ods", ".numbers"}
type Row = dict[str, Any]


@dataclass
class SheetRow:
    """One row's cells by column, as they may be after the instructor has edited them."""

    cells: Row

    def get(self, column: str) -> str:
        """Return the cell's text, without the apostrophe that protects it in a spreadsheet."""
        value = self.cells.get(column)
        return "" if value is None else str(value).strip().lstrip("'")

    @property
    def is_excluded(self) -> bool:
        """Whether the instructor has decided that this row does not count."""
        return self.get("written mark") == EXCLUDED

    @property
    def has_marks(self) -> bool:
        return any(map(self.get, [*PART_COLUMNS, "automatic total", "written mark"]))

    @cached_property
    def student(self) -> str:
        return self.get("student")

    @cached_property
    def file(self) -> str:
        return self.get("file")

    @cached_property
    def version(self) -> str:
        return self.get("version")

    @cached_property
    def assignment(self) -> int | None:
        number = spreadsheets.parse_number(self.get("assignment"))
        return int(number) if number and number.is_integer() else None

    @cached_property
    def origin(self) -> Origin:
        origin = parse_origin(self.file)
        if PLATFORM_ID not in self.cells:
            return origin
        student_id = self.get(PLATFORM_ID)
        return origin._replace(student_id=student_id) if student_id else Origin()


class MarkSheet:
    """Rows are only ever added, so whatever the instructor has typed into it stays."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.content: bytes = b""
        self._read()
        for heading, column in zip(self.header, self.columns, strict=True):
            if column and column != heading.strip().lower():
                progress.notice(f"The column {heading!r} is taken to be {column!r}, renamed.")
        if gone := [one for one in COLUMNS if one not in [*self.columns, "written mark"]]:
            progress.notice(
                f"{path.name} lacks {', '.join(gone)}. Until you put the heading back, new rows "
                "have that in their notes."
            )

    def _read(self) -> None:
        files.require_free(self.path, lambda _: True)
        is_new = not self.path.exists()
        content = HEADER if is_new else self.path.read_bytes()
        if content and content == self.content:
            return
        self.content = content
        rows, self.separator = _table_in(self.content)
        if self.path.suffix.lower() in WORKBOOKS and (is_new or not rows):
            csv = self.path.with_suffix(".csv")
            raise CourseError(
                f"The marks are kept in a CSV file, and {self.path.name} is a workbook's name. "
                f"If it holds your marks, save it as CSV in UTF-8. Then give --out {csv}"
            )
        if not rows:
            raise CourseError(
                f"{self.path} exists, and may hold work of yours: it is not a CSV file with the "
                "headings of a sheet of marks. Move it away, or choose another name."
            )
        self.header, self.columns = rows[0], _columns_of(rows[0])
        self.rows = [SheetRow(dict(zip(self.columns, row, strict=False))) for row in rows[1:]]

    def has(self, path: Path, version: str, student_id: str = "") -> bool:
        """Return whether the file `path`, with the checksum `version`, has its row already.

        An identical file that another student handed in does not count.
        """
        return any(
            self._is_row_of(row, path.resolve(), student_id)
            for row in self.rows
            if row.version == version
        )

    def _is_row_of(self, row: SheetRow, path: Path, student_id: str) -> bool:
        # `file` is relative to the sheet, or to a directory above the file.
        for directory in [self.path.parent, *reversed(path.parents)]:
            if (directory / row.file).is_file() and not (student_id and row.origin.student_id):
                return (directory / row.file).samefile(path)
        # It may be in a second download, or its directory may have been renamed.
        if student_id and row.origin.student_id not in ("", student_id):
            return False
        depth = 1 if student_id else max(1, row.file.count("/"))
        tail = "/".join(path.parts[-depth:]).lstrip("'")
        # A spreadsheet may have saved another letter, or a question mark, for any beyond ASCII.
        pattern = re.sub(r"[^\x00-\x7f]+", ".+", re.escape(tail))
        return not row.file or bool(re.fullmatch(f"(.*/)?'*{pattern}", row.file))

    def add(self, row: Row) -> None:
        self._read()  # it may have been saved again meanwhile
        displaced = [
            f"{column}: {value}."
            for column, value in row.items()
            if column not in [*self.columns, "notes", PLATFORM_ID] and value not in ("", None)
        ]
        related = self._describe_related_rows(SheetRow(row))
        notes = " ".join(filter(None, [row["notes"], *related, *displaced]))
        columns = self.columns if "notes" in self.columns else [*self.columns, "notes"]
        cells = [(row | {"notes": notes}).get(column) for column in columns]
        new = spreadsheets.with_row(self.content, cells, self.separator)
        if self.content not in new:  # had we misread its encoding, letters would now be wrong
            files.write(copy := files.spare_name(self.path, "original"), self.content)
            progress.notice(
                f"\n{self.path.name} is now in UTF-8, since its encoding could not hold the new "
                f"row. {copy.name} is the sheet as you saved it."
            )
        files.write(self.path, new, is_ours=self.content.__eq__)
        # Parsing the whole sheet for each row would take time quadratic in the size of the class.
        self.content = new
        self.rows.append(SheetRow(dict(zip(self.columns, cells, strict=False))))

    def _describe_related_rows(self, row: SheetRow) -> list[str]:
        """Return a note on each row of the same student or name, and on an identical file."""
        name = normalize_name(row.student)
        # Where the name was saved with question marks, it may be someone else's.
        saved_name = normalize_name(row.student.encode("cp1252", "replace").decode("cp1252"))
        notes, identical = [], []
        for other in self.rows:
            other_file = other.file or "a row above"
            ids = {row.origin.student_id, other.origin.student_id}
            is_same_id = len(ids) == 1 and "" not in ids
            if row.assignment and other.version == row.version and not is_same_id:
                identical.append(f"The file is identical to {other_file}.")
            if not row.assignment or other.assignment != row.assignment:
                continue
            other_name = normalize_name(other.student)
            if is_same_id and row.origin.replaces(other.origin):
                notes.append(f"This is a later attempt, which counts instead of {other_file}.")
            elif is_same_id and other.origin.replaces(row.origin):
                continue  # marking has noted that the other attempt counts
            elif len(ids - {""}) > 1:
                if other_name == name:
                    notes.append(f"{other_file} has the same name, with another platform id.")
            elif is_same_id or (name and other_name == name):
                notes.append(f"The same student and assignment as {other_file}.")
            elif name and other_name == saved_name:
                notes.append(f"Perhaps the same student and assignment as {other_file}.")
        return [*notes, *identical[:1]]


def _table_in(content: bytes) -> tuple[list[list[str]], str]:
    """The rows and their separator. No rows, if this is not a sheet of ours."""
    for heading in OWN_HEADINGS:
        rows, separator = spreadsheets.rows_in(content, heading)
        if rows and len({one.strip().lower() for one in rows[0]} & set(COLUMNS)) > len(COLUMNS) / 2:
            return rows, separator
    return [], ","


def _columns_of(header: list[str]) -> list[str]:
    """Which of our columns each heading stands for. "" for one of the instructor's own.

    A new heading that stands just where one of ours has gone is that column, renamed.

    >>> _columns_of(["Name", "assignment", "group", "file"])
    ['student', 'assignment', '', 'file']
    """
    names = [heading.strip().lower() for heading in header]
    known = ALL_COLUMNS if PLATFORM_ID in names else COLUMNS
    for _, start, end, first, last in difflib.SequenceMatcher(None, known, names).get_opcodes():
        ours, theirs = known[start:end], names[first:last]
        if len(ours) == len(theirs) and not (set(ours) & set(names) or set(theirs) & set(known)):
            names[first:last] = ours
    # Of two columns with one heading, the second is the instructor's copy.
    return [
        name if name in known and name not in names[:index] else ""
        for index, name in enumerate(names)
    ]
