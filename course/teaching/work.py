"""What a learner's saved notebooks show: the exercises that pass, and the guesses that were made.

An exercise goes by its name, in whichever notebook it is. So files may be renamed or duplicated,
and an exercise may move to another lesson.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path

from course._plumbing import notes
from course._plumbing.blanks import is_blank_definition
from course.teaching import guess_records, places, saved
from course.teaching.guess_records import GuessRecord
from course.teaching.saved import Cell, Saved
from course.teaching.syllabus import Lesson

VERDICT = re.compile(r"^(Right|Not yet|Not attempted yet)[:,] ", re.M)
CLAIM = re.compile(r"^(holds|does not hold): ", re.M)


class State(IntEnum):
    """Of an exercise. Where several notebooks have it, the highest counts."""

    ABSENT = 0
    BLANK = 1
    WRONG = 2
    UNCHECKED = 3  # it is written, but no saved output speaks of the code as it now stands
    RIGHT = 4


@dataclass
class Work:
    """`guesses` maps a lesson and a guess's name to whether it was right, and among how many."""

    exercises: dict[str, State] = field(default_factory=dict)
    guesses: dict[tuple[str, str], tuple[bool, int]] = field(default_factory=dict)
    begun: set[str] = field(default_factory=set)
    run_to_the_end: set[str] = field(default_factory=set)
    damaged: list[Path] = field(default_factory=list)

    def state(self, exercise: str) -> State:
        return self.exercises.get(exercise, State.ABSENT)

    def add(self, notebook: Saved, lesson: str, as_posed: list[ast.FunctionDef]) -> None:
        for name, state in _exercises(notebook, as_posed):
            self.exercises[name] = max(state, self.state(name))
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        if any(cell.has_run for cell in code):
            self.begun.add(lesson)
        # Without their extras, lessons 17 and 18 run through, but come to no conclusion.
        has_concluded = any(CLAIM.search(cell.printed) for cell in code)
        if has_concluded and all(cell.has_run and not cell.has_failed for cell in code):
            self.run_to_the_end.add(lesson)

    def add_guesses(self, records: list[GuessRecord], lesson: str) -> None:
        for record in records:
            if record.picked != guess_records.BLANK:
                # Where copies disagree, the right one was probably made with hindsight.
                key, result = (lesson, record.name), (record.is_right, record.choices)
                self.guesses[key] = min(result, self.guesses.get(key, result))


def read(folder: Path, lessons: list[Lesson]) -> Work:
    """The work in `folder` and below it."""
    paths = [] if places.is_source(folder) else sorted(_notebooks_in(folder))
    if not paths:
        raise places.not_a_copy(folder)
    work, as_posed = Work(), [one for lesson in lessons for one in lesson.as_posed]
    for path in paths:
        if notebook := saved.read(path):
            lesson = _lesson_of(notebook, path)
            work.add(notebook, lesson, as_posed)
            work.add_guesses(guess_records.read_records(notebook, path.parent), lesson)
        else:
            work.damaged.append(path.relative_to(folder))
    return work


def _notebooks_in(folder: Path) -> Iterator[Path]:
    for place, below, names in folder.walk():
        # Hidden folders hold Jupyter's checkpoints, which are out of date.
        below[:] = [one for one in below if one[0] != "." and not places.is_source(place / one)]
        yield from (place / name for name in names if name.endswith(".ipynb") and name[0] != ".")


def _lesson_of(notebook: Saved, path: Path) -> str:
    """By its title, which outlasts a change of the file's name."""
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    title = re.search(r"^# (\d\d[a-z]?) · ", prose, re.M)
    return title[1] if title else places.number_of(path)


def _exercises(notebook: Saved, as_posed: list[ast.FunctionDef]) -> Iterator[tuple[str, State]]:
    """Each thing that the notebook shows about a function."""
    defined = [one for cell in notebook.cells for one in cell.functions]
    yield from ((one.name, State.BLANK) for one in defined)
    yield from ((name, State.BLANK) for cell in notebook.cells for name in cell.checked)

    for note in notebook.get_notes(notes.PASSED):
        for passed in saved.parsed(str(note.get("source"))).body:
            yield from ((one.name, State.RIGHT) for one in defined if ast.compare(passed, one))

    # A pass that is merely printed is from an earlier release, which kept no note of the code.
    verdicts = {
        (name, verdict)
        for cell in notebook.cells
        for name, verdict in zip(_not_noted(cell), VERDICT.findall(cell.printed), strict=False)
    }
    changed = [one for one in defined if not any(ast.compare(one, start) for start in as_posed)]
    written = (
        []
        if notebook.is_unedited
        else [one.name for one in changed if not is_blank_definition(one)]
    )
    for name in written:
        if (name, "Right") in verdicts:
            yield name, State.RIGHT
        else:
            yield name, State.WRONG if (name, "Not yet") in verdicts else State.UNCHECKED


def _not_noted(cell: Cell) -> list[str]:
    """Those whose verdict is printed."""
    noted = [note.get("name") for note in cell.get_notes(notes.PASSED)]
    return [name for name in cell.checked if name not in noted]
