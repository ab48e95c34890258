"""Hands out the three assignments, with a variant for each student."""

import hashlib
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import nbformat

from course._plumbing import files
from course.errors import CourseError
from course.teaching.originals import as_text, from_markdown

ASSIGNMENTS = sorted(Path(__file__).with_name("assignments").glob("*.md"))
#: Notebooks without this line in their first cell are of edition 1, and are marked as such.
EDITION = 2
#: Not whole days, at which the seasonal rule and persistence are one and the same.
HORIZONS = [hours for hours in range(3, 46) if not 22 <= hours <= 26]
#: A copy lists the lines that it came with under this key, so an assignment can be reworded.
HANDED_OUT = "handed_out"
#: For released copies that have no such list: their lines which the assignments no longer have.
RETIRED_LINES = [
    "On the validation split of `task`, work out the skill of the weekly rule, with the **daily** "
    "rule as",
    "damped rules. At 24 hours, the dense network lost to persistence. In about 150 words: does it "
    "at",
    "your horizon, and does that make it a good model?",
]


def variant(student: str) -> tuple[int, int]:
    """The student's horizon and seed. They follow from the name, so marking needs no list."""
    name = unicodedata.normalize("NFC", " ".join(student.casefold().split()))
    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])
    return HORIZONS[number % len(HORIZONS)], number // 1000 % 100_000


def label_of(student: str) -> str:
    """The name as part of a file's. Many scripts write vowels as marks, so those are kept."""
    name = unicodedata.normalize("NFC", student.lower())[:40]
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name)
    return "_".join([*kept.split(), str(variant(student)[1])])


def assignment_for(student: str, number: int) -> nbformat.NotebookNode:
    notebook = from_markdown(ASSIGNMENTS[number - 1].read_text("utf-8"))
    first_code = next(cell for cell in notebook.cells if cell.cell_type == "code")
    horizon, seed = variant(student)
    first_code.source = (
        "# Your own variant. Leave this cell as it is: marking goes by it.\n"
        f"student, assignment = {student!r}, {number}\nhorizon, seed = {horizon}, {seed}\n"
        f"edition = {EDITION}"
    )
    lines = {line.strip() for cell in notebook.cells for line in cell.source.splitlines()}
    notebook.metadata[HANDED_OUT] = sorted(lines - {""})
    return notebook


def lines_handed_out(copy: nbformat.NotebookNode, student: str, number: int) -> set[str]:
    """The lines of a student's copy that are ours, whichever wording it was handed out in."""
    present = assignment_for(student, number).metadata[HANDED_OUT]
    return {*copy.metadata.get(HANDED_OUT, RETIRED_LINES), *present}


def hand_out(folder: Path, students: Sequence[str]) -> list[Path]:
    """Write a folder of notebooks for each student. Returns those written: none is overwritten."""
    students = [name.strip() for name in students if name.strip()]
    if not students:
        raise CourseError("Name at least one student.")
    labels: dict[str, str] = {}
    for student in students:
        label = label_of(student)
        if label in labels:
            raise CourseError(f"{student!r} is listed twice. Add something to tell the two apart.")
        labels[label] = student
    written = []
    for label, student in labels.items():
        (folder / label).mkdir(parents=True, exist_ok=True)
        for number in range(1, len(ASSIGNMENTS) + 1):
            path = folder / label / f"homework_{number}_{label}.ipynb"
            if not path.exists():
                files.write(path, as_text(assignment_for(student, number)))
                written.append(path)
    return written
