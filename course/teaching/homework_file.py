"""Reads a submitted file as a notebook, or says in one sentence why it cannot be marked."""

import ast
import re
from pathlib import Path

import nbformat

from course._plumbing.spreadsheets import decode_text
from course.errors import CourseError
from course.teaching.homework import ASSIGNMENTS

CONFLICT_MARKER = re.compile(r"^<{7} ", re.M)
CONFLICT_MESSAGE = "the notebook has an unresolved merge conflict."
REPAIR = "Copy it from their handout, and mark again."


def read_notebook(path: Path) -> nbformat.NotebookNode:
    """Return the notebook at `path` in format version 4. Raise CourseError if there is none."""
    text = _read_text(path).strip()
    if not text:
        raise CourseError("the file is empty.")
    try:
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        for cell in notebook.cells:
            cell.source = re.sub(r"\r\n?", "\n", "".join(cell.source))
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    except Exception:  # nbformat fails in many ways on JSON of another shape
        raise CourseError(_describe_damage(text)) from None
    # nbdime keeps the file valid, and puts its markers into the cells.
    if any(map(CONFLICT_MARKER.search, code)):
        raise CourseError(CONFLICT_MESSAGE)
    return notebook


def parse_identity(code: str) -> tuple[str, int]:
    """Return the student and the assignment's number in `code`, or raise CourseError."""
    line = re.search(r"^student *, *assignment *= *(.*)", code, re.M)
    if not line:
        raise CourseError(f"the code cell with the student's name is deleted or damaged. {REPAIR}")
    try:
        student, number = ast.literal_eval(line[1])
        is_valid = isinstance(student, str) and student.strip().encode() and type(number) is int
    except SyntaxError, ValueError, TypeError:
        is_valid = False
    if not is_valid:
        raise CourseError(f"the code cell with the student's name is damaged. {REPAIR}")
    if not 1 <= number <= len(ASSIGNMENTS):
        raise CourseError(f"the notebook names assignment {number}, which does not exist.")
    return student, number


def _read_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())[0]
    except OSError as error:
        raise CourseError(f"the file cannot be read ({error.strerror}).") from None


def _describe_damage(text: str) -> str:
    if CONFLICT_MARKER.search(text):
        return CONFLICT_MESSAGE
    if re.search(r'\A\W*(?:cells|metadata|nbformat)"', text) or text == "{":
        return "the notebook is truncated or damaged."
    return "the file is not a notebook. An export to HTML, PDF or .py cannot be marked."
