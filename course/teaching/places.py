"""Where the lessons are: the originals, and the learner's copy. This is quick to import."""

import os
from importlib.resources import files
from pathlib import Path

from course.errors import CourseError

FOLDER = Path(str(files("course.lessons")))
DEFAULT_FOLDER = Path("my-lessons")
#: `course lab` sets this variable, so that a terminal inside JupyterLab knows the folder.
FOLDER_VARIABLE = "COURSE_LESSONS"


def lessons() -> list[Path]:
    """The original notebooks, with their outputs, in order."""
    return sorted(FOLDER.glob("[0-9][0-9]*.ipynb"))


def number_of(lesson: Path) -> str:
    """Such as "07" or "07b"."""
    return lesson.stem.split("_")[0]


def which_folder(named: Path | None) -> Path:
    """The one that is named, else the one that we are in, or that JupyterLab was started in."""
    if named:
        return named.expanduser()
    if any(Path(lesson.name).exists() for lesson in lessons()) and not is_source(Path()):
        return Path()
    return Path(os.environ.get(FOLDER_VARIABLE) or DEFAULT_FOLDER)


def is_source(folder: Path) -> bool:
    """Whether this is the project's own `notebooks`, which is a package, and stays paired."""
    return (folder / "__init__.py").exists() and any(folder.glob("00_*.py"))


def not_a_copy(folder: Path) -> CourseError:
    return CourseError(
        f"{folder} is not your copy of the lessons. Name the folder that is, "
        "or make one with: course lab"
    )
