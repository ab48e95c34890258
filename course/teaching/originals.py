"""The lessons as this release has them, and the plain notebook that a learner gets of each."""

import re
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from course.errors import CourseError
from course.teaching.places import FOLDER as FOLDER
from course.teaching.places import lessons, number_of
from course.teaching.saved import STAMP, fingerprint


def find(name: str) -> Path:
    """The lesson with that number, such as "7" or "07b", or with that file name."""
    for lesson in lessons():
        if number_of(lesson).lstrip("0") == number_of(Path(name.lower())).lstrip("0"):
            return lesson
    raise CourseError(f"No lesson {name!r}. Choose from {', '.join(map(number_of, lessons()))}.")


def unpaired(notebook: NotebookNode, began_as: str | None) -> NotebookNode:
    notebook.metadata.pop("jupytext", None)
    if began_as:
        notebook.metadata[STAMP] = {"began_as": began_as}
    return notebook


def for_a_learner(lesson: Path) -> NotebookNode:
    """One plain file, with no prediction given away."""
    notebook = nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return unpaired(notebook, fingerprint(notebook))


def from_markdown(text: str) -> NotebookNode:
    """A notebook to hand out, with a code cell for each fenced block."""
    notebook = jupytext.reads(text, "md")
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}
    }
    return notebook


def as_text(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def read_if_sound(path: Path) -> NotebookNode | None:
    """The notebook at `path`, or None if it is absent or damaged. Jupyter will say which."""
    try:
        return nbformat.reader.reads(path.read_text("utf-8"))
    except OSError, ValueError, AttributeError, nbformat.ValidationError:
        return None


def exercise_in(cell: NotebookNode) -> str | None:
    """The name of the exercise that a cell poses, if it poses one."""
    match = re.search(r"^check\((\w+)\)$", cell.source, re.M)
    return match[1] if match and cell.cell_type == "code" else None


def without_noise(text: str) -> str:
    """Printed text without progress bars, words of waiting, or reminders of what is blank."""
    noise = [
        r"[^\n]*\d%\s\|[^\n]*\n?",
        r"^[^\n]* \.\.\.$\n?",
        r"^Not attempted yet.*\n.*\n?",
        r"^No guess yet.*\n?",
    ]
    return re.sub("|".join(noise), "", text, flags=re.M).strip("\r\n")


def printed_by(cell: NotebookNode) -> str:
    """A cell's text, be it printed or the value of its last line."""
    plain = [one for one in cell.outputs if "text/html" not in one.get("data", {})]
    texts = [one.get("text") or one.get("data", {}).get("text/plain", "") for one in plain]
    return "\n".join(filter(None, map(without_noise, texts)))
