"""Brings a learner's copy up to date, wherever no work of theirs is at stake."""

from pathlib import Path

from course.teaching import originals, places, saved, workbook
from course.teaching.places import lessons, number_of
from course.teaching.saved import STAMP, fingerprint
from course.teaching.unpair import FIRST_RELEASE, unpair_folder


def update(folder: Path) -> list[str]:
    """Replace each outdated lesson that was never edited, add the missing, and give an account."""
    if places.is_source(folder) or not any(any(folder.glob(f"{one.stem}*")) for one in lessons()):
        raise places.not_a_copy(folder)
    account = unpair_folder(folder, skip=places.is_source)
    found: dict[str, list[str]] = {}
    for lesson in lessons():
        found.setdefault(_update(lesson, folder / lesson.name), []).append(number_of(lesson))

    for outcome in ("updated", "added"):
        if outcome in found:
            account.append(f"{outcome.capitalize()}: {', '.join(found[outcome])}.")
    for outcome in ("edited", "damaged"):
        if numbers := found.get(outcome):
            account += [
                f"Not updated, since they are {outcome}: {', '.join(numbers)}.",
                "  To get the new one, and keep yours beside it, run: "
                f'course restore {numbers[0]} "{folder}"',
            ]
    current = len(found.get("current", []))
    if current == len(lessons()):
        return [*account, f"All {current} lessons in {folder} are up to date."]
    return [*account, f"Already up to date: {current} of {len(lessons())}."] if current else account


def _update(lesson: Path, copy: Path) -> str:
    """Does what may be done for one lesson, and says which case it was."""
    if not copy.exists(follow_symlinks=False):
        workbook.copy_lesson(lesson, copy)
        return "added"
    # Read first, so that a save from now on is noticed, and is not written over.
    before = copy.read_bytes() if copy.is_file() else None
    if not (notebook := saved.read(copy)):
        return "damaged"
    newest = originals.for_a_learner(lesson).metadata[STAMP]
    stamp, text = notebook.metadata.get(STAMP), fingerprint(notebook)
    if newest in (stamp, {"began_as": text}):
        return "current"
    is_as_it_began = notebook.is_unedited or text == FIRST_RELEASE.get(lesson.stem)
    if not is_as_it_began or workbook.is_paired(copy):
        return "edited"
    workbook.copy_lesson(lesson, copy, is_ours=lambda content: content == before)
    return "updated"
