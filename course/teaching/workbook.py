"""The learner's own copy of the lessons: a folder of plain notebooks.

Nothing here asks what JupyterLab has open. A tab keeps a version that only it holds when its file
is replaced: see `extension`.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from jupyter_core.paths import jupyter_runtime_dir

from course._plumbing import files
from course.teaching import guess_records, originals, saved
from course.teaching.originals import read_if_sound
from course.teaching.places import is_source, lessons, not_a_copy, number_of
from course.teaching.saved import STAMP
from course.teaching.unpair import unpair_folder


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Wait for this user's other commands. SQLite's lock is portable, and a crash releases it."""
    runtime = Path(jupyter_runtime_dir())
    runtime.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(runtime / "course.lock", timeout=60)) as lock:
        with suppress(sqlite3.OperationalError):  # some network drives have no locks
            lock.execute("BEGIN EXCLUSIVE")
        yield


def set_up(folder: Path) -> list[str]:
    """Add the lessons that `folder` lacks, and return an account of what there is to know."""
    folder.mkdir(parents=True, exist_ok=True)
    if is_source(folder):
        return [f"{folder} holds the originals, which are left as they are."]
    account = unpair_folder(folder, skip=is_source)
    guess_records.update_log(folder)  # before the learner can clear an earlier release's outputs
    missing = [lesson for lesson in lessons() if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        copy_lesson(lesson, folder / lesson.name)
    kept = len(lessons()) - len(missing)
    account.append(f"{folder}: {len(missing)} lessons added, {kept} left as they were.")
    if changed := [number_of(one) for one in lessons() if _is_outdated(folder / one.name, one)]:
        account.append(
            f"This release has a newer version of: {', '.join(changed)}. "
            f'To bring those that you never edited up to date, run: course update "{folder}"'
        )
    return account


def _is_outdated(copy: Path, lesson: Path) -> bool:
    notebook = read_if_sound(copy)
    stamp = notebook.metadata.get(STAMP) if notebook else None
    return bool(stamp) and stamp != originals.for_a_learner(lesson).metadata[STAMP]


def restore(name: str, folder: Path) -> list[str]:
    """Put the original of a lesson, such as "07", in `folder`, and say where everything is."""
    lesson = originals.find(name)
    if not folder.is_dir() or is_source(folder):
        raise not_a_copy(folder)
    account, path = unpair_folder(folder, skip=is_source), folder / lesson.name
    original = originals.as_text(originals.for_a_learner(lesson)).encode()
    mine = path.read_bytes() if path.exists() else b""
    if mine.rstrip() == original.rstrip():
        original = mine + b"\n"  # nothing to keep, but an open tab must see that the file changed
    elif mine:
        # Copied and then replaced, so that a full disk leaves the lesson where it was.
        kept = files.spare_name(path, "mine")
        files.write(kept, mine)
        if is_paired(path) and (script := path.with_suffix(".py")).exists():
            # Left behind, it would overrule the original. Jupytext goes by the pair's file times.
            shutil.copystat(path, kept)
            script.rename(kept.with_suffix(".py"))
        description = "Your copy" if saved.read(kept) else "Your copy, which is damaged,"
        account.append(f"{description} is kept as {kept}")
    files.write(path, original, is_ours=lambda content: content == mine)
    return [
        *account,
        f"The original is back, as {path}",
        "If the lesson's tab in JupyterLab holds a version that no file has, "
        f"the tab keeps it as {path.stem}_unsaved_*.ipynb",
    ]


def copy_lesson(lesson: Path, path: Path, is_ours: files.IsOurs | None = None) -> None:
    files.write(path, originals.as_text(originals.for_a_learner(lesson)), is_ours)


def is_paired(path: Path) -> bool:
    """With a script, by the learner. Their edits may be in that half."""
    notebook = saved.read(path)
    settings = notebook and notebook.metadata.get("jupytext")
    return isinstance(settings, dict) and "formats" in settings
