"""Reads a small table that a student or an instructor saved as CSV or as a workbook."""

from pathlib import Path

from course._plumbing.spreadsheets import rows_in
from course.datasets.userfile import workbook
from course.errors import CourseError

MAX_TABLE_BYTES = 10_000_000


def read_table(path: Path, *headings: str) -> list[list[str]]:
    """Return the rows of `path`, from the first that has one of the lower-case `headings`.

    The result is empty if no row has one. Raises CourseError if the file cannot be read.
    """
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise CourseError(f"The file is over the limit of {MAX_TABLE_BYTES / 1e6:.0f} MB.")
        # Text comes first, since Blackboard gives its tab-separated export the suffix .xls.
        rows, _ = rows_in(path.read_bytes(), *headings)
        if rows or path.suffix.lower() not in workbook.SUFFIXES:
            return rows
        pages, _ = workbook.pages_in(path)
    except OSError as error:
        raise CourseError(f"It cannot be opened: {error.strerror}.") from error
    texts = [page.to_csv(index=False, header=False) for page in pages.values()]
    tables = [rows for text in texts if (rows := rows_in(text.encode(), *headings)[0])]
    if len(tables) > 1:
        raise CourseError("Several of its sheets hold such a table. Save one alone.")
    return tables[0] if tables else []
