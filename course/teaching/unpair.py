"""Converts a lessons folder of format 1, where each notebook has a script, to plain notebooks.

Each step writes before it deletes, so a conversion that is cut short can simply be run again.
It deletes only files that format 1 itself made.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import jupytext
from jupytext.combine import combine_inputs_with_outputs
from nbformat import NotebookNode

from course._plumbing import files
from course.teaching.originals import as_text, read_if_sound, unpaired
from course.teaching.saved import fingerprint

#: Only our pairs have this setting, so one that a learner made with Jupytext is left alone.
SIGNATURE = b"-kernelspec,-jupytext.text_representation"
#: The fingerprint of each lesson in release 0.1.0.
FIRST_RELEASE = json.loads(Path(__file__).with_name("lessons-0.1.0.json").read_text())
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


def unpair_folder(folder: Path, skip: Callable[[Path], bool]) -> list[str]:
    """Convert each pair in `folder` and below it, and return an account of that."""
    if not pairs_in(folder):
        return []
    account, count = [], 0
    below = [Path(root) for root, _, _ in os.walk(folder)]
    visible = [one for one in below if not any(p[0] == "." for p in one.relative_to(folder).parts)]
    for place in reversed(visible):  # the top comes last, as the sign that work is left
        if not skip(place):
            for path in pairs_in(place):
                count += 1
                account += _unpair(path)
            with suppress(OSError):
                for note in place.glob(".pairs/*.sha256"):
                    note.unlink()
                (place / ".pairs").rmdir()
    first = f"Each lesson is now one plain notebook. {count} were converted, with all your edits."
    return [first, *account]


def pairs_in(folder: Path) -> list[Path]:
    notebooks = filter(_is_our_notebook, folder.glob("*.ipynb"))
    scripts = filter(_is_our_script, folder.glob("*.py"))
    return sorted({half.with_suffix(".ipynb") for half in [*notebooks, *scripts]})


def _is_our_notebook(path: Path) -> bool:
    notebook = read_if_sound(path) if _is_signed(path) else None
    return bool(notebook and notebook.metadata.get("jupytext", {}).get("formats"))


def _is_our_script(path: Path) -> bool:
    """By its name too: a learner's own module may have begun as a copy of a lesson's script."""
    lesson = re.sub(r"(_(mine|script)_\d+)+$", "", path.stem)
    return lesson in FIRST_RELEASE and _is_signed(path, within=400)


def _is_signed(path: Path, within: int | None = None) -> bool:
    return os.access(path, os.R_OK) and path.is_file() and SIGNATURE in path.read_bytes()[:within]


def _unpair(path: Path) -> list[str]:
    notebook, script, account = read_if_sound(path), path.with_suffix(".py"), []
    before = path.read_bytes() if notebook else None
    from_script = _read_script(script) if _is_signed(script, within=400) else None
    if from_script:
        text = script.read_text("utf-8", "backslashreplace")
        if not path.exists():
            notebook = from_script
            account.append(f"  {path.name} was made again from its script.")
        elif notebook and (_script_of(notebook) == text or _is_unedited(path, from_script, text)):
            pass
        elif notebook and _is_unedited(path, notebook, _script_of(notebook)):
            notebook = combine_inputs_with_outputs(from_script, notebook)
            account.append(f"  {path.name} now has the edits that you made in its script.")
        else:
            spare = files.spare_name(path, "script")
            files.write(spare, as_text(unpaired(from_script, None)))
            account.append(f"  {script.name} differed from its notebook: see {spare.name}.")
    if notebook:
        plain = unpaired(notebook, FIRST_RELEASE.get(path.stem))
        files.write(path, as_text(plain), is_ours=lambda content: content == before)
    if not _is_our_script(script):
        if script.exists():
            account.append(f"  {script.name} is as you left it, and no longer follows {path.name}.")
    elif from_script:
        script.unlink()
    else:
        spare = script.rename(files.spare_name(script, "script").with_suffix(".txt"))
        account.append(f"  {script.name} could not be read as a notebook. It is now {spare.name}.")
    return account


def _read_script(script: Path) -> NotebookNode | None:
    try:
        notebook = jupytext.reads(script.read_text("utf-8", "backslashreplace"), "py:percent")
    except Exception:  # a broken header raises whatever the YAML reader, or Jupytext, runs into
        return None
    notebook.metadata.kernelspec = KERNEL
    return notebook


def _script_of(notebook: NotebookNode) -> str:
    return jupytext.writes(notebook, "py:percent")


def _is_unedited(path: Path, half: NotebookNode, as_script: str) -> bool:
    """Whether that half is as it was when the two last agreed, or failing a note, at the start."""
    note = path.parent / ".pairs" / f"{path.stem}.sha256"
    if note.is_file():
        return hashlib.sha256(as_script.encode()).hexdigest() == note.read_text()
    return fingerprint(half) == FIRST_RELEASE.get(path.stem)
