"""An entry is a table with an `id` and a `prediction` for each example of the test."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from course._plumbing import files
from course._plumbing.spreadsheets import parse_number
from course.datasets.userfile import workbook
from course.errors import CourseError
from course.teaching.contest.task import Handout
from course.teaching.submissions import (
    ARCHIVE_MESSAGE,
    ARCHIVE_SUFFIXES,
    SubmittedFile,
    find_submitted_files,
    make_unique_names,
    normalize_name,
    select_latest,
)
from course.teaching.tables import read_table

HEADER = "id,prediction\n"
#: The targets have a standard deviation of about 1, so a prediction beyond this is an accident.
LARGEST = 100
#: A file with one of these suffixes is meant as an entry, even if it cannot be read.
ENTRY_SUFFIXES = {".csv", ".tsv", ".numbers", *workbook.SUFFIXES, *ARCHIVE_SUFFIXES}
#: These are write-ups, even if they print the predictions.
WRITE_UP_SUFFIXES = {".ipynb", ".py", ".md", ".html"}
#: What a browser adds to the name of a second download.
COPY_NUMBER = re.compile(r"(?<=.) ?\(\d+\)$")


@dataclass
class Entries:
    """What was handed in. The keys are students' names, or files in `refused`.

    `refused` gives the reason for each file or student with no score, and `notes` says which of
    several attempts counts. `student_ids` has the students who came from a learning platform.
    """

    predictions: dict[str, np.ndarray] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    unscored_students: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    student_ids: dict[str, str] = field(default_factory=dict)


def hand_in(data: Handout, predictions: ArrayLike, path: str | Path) -> None:
    """Save a prediction for each of `data.test_inputs`. The file's name is yours on the board."""
    values = np.squeeze(np.asarray(predictions))
    if values.shape != data.ids.shape or values.dtype.kind not in "iuf":
        raise CourseError(
            f"Give {len(data.ids):,} numbers, one for each of test_inputs, and not the shape "
            f"{values.shape}. If you have a row for each seed, take one row, or .mean(axis=0)."
        )
    if not (np.abs(values) <= LARGEST).all():
        raise CourseError("Some predictions are huge, or NaN. Did training diverge?")
    if Path(path).suffix.lower() != ".csv":
        raise CourseError(f"The file needs your name, and then .csv. It cannot be {str(path)!r}.")
    # Six decimals: with three, a spreadsheet could take 1.234 for a thousand and more.
    rows = "".join(f"{one},{value:.6f}\n" for one, value in zip(data.ids, values, strict=True))
    files.write(Path(path), HEADER + rows, is_ours=lambda old: old.startswith(HEADER.encode()))


def read_entries(directory: Path, ids: np.ndarray) -> Entries:
    """Return one entry for each student with files in `directory`, or the reason for none."""
    entries = Entries()
    for name, submitted in _group_by_student(directory).items():
        if student_id := max(file.origin.student_id for file in submitted):
            entries.student_ids[name] = student_id
        attempts = [file for file in submitted if _is_entry(file.path)]
        latest = select_latest(attempts, lambda file: file.origin)
        readable, unreadable = {}, {}
        for path, _ in sorted(latest, key=lambda file: file.origin.attempt is None):
            relative_path = path.relative_to(directory).as_posix()
            try:
                readable[relative_path] = read_entry(path, ids)
            except CourseError as error:
                unreadable[relative_path] = str(error)
        prefix = f"{name} has another file that is readable. " if readable else ""
        entries.refused |= {path: prefix + reason for path, reason in unreadable.items()}
        # To score them all would let a student keep the luckiest.
        if len({predictions.tobytes() for predictions in readable.values()}) > 1:
            entries.refused[name] = f"Only one file can count. Keep one of: {', '.join(readable)}."
        elif readable:
            relative_path, entries.predictions[name] = next(iter(readable.items()))
            if len(latest) < len(attempts):
                entries.notes.append(
                    f"{name}: the latest of {len(attempts)} attempts counts, {relative_path}."
                )
        elif len(latest) < len(attempts):
            entries.refused[name] = "The latest attempt has no score. Remove it to use an earlier."
        elif not attempts:
            entries.refused[name] = "There is a write-up, but no file of predictions."
        if name not in entries.predictions:
            entries.unscored_students.append(name)
    return entries


def _group_by_student(directory: Path) -> dict[str, list[SubmittedFile]]:
    """Return each student's files, under a name that is unique on the board.

    Without a platform's id, a student has a directory of their name, or files of their name. Such
    a file, sent by email for example, joins the one student of a download who has that name.
    """
    submitted = find_submitted_files(directory)
    origins = {file.origin.student_id: file.origin for file in submitted if file.origin.student_id}
    names = make_unique_names([origin.display_name for origin in origins.values()], list(origins))
    names_by_id = dict(zip(origins, names, strict=True))
    downloads = {file.download_directory for file in submitted}
    files_by_student = defaultdict(list)
    spellings: dict[str, str] = {}
    for file in submitted:
        if file.origin.student_id:
            name = names_by_id[file.origin.student_id]
        else:
            base = next((parent for parent in file.path.parents if parent in downloads), directory)
            first, *rest = file.path.relative_to(base).parts
            name = COPY_NUMBER.sub("", first if rest else file.path.stem)
            matches = [names_by_id[key] for key, origin in origins.items() if origin.has_name(name)]
            name = spellings.setdefault(normalize_name(name), name)
            name = matches[0] if len(matches) == 1 else name
        files_by_student[name].append(file)
    return files_by_student


def _is_entry(path: Path) -> bool:
    """Return whether `path` is meant as an entry. Any other file is a part of the write-up."""
    if path.suffix.lower() in ARCHIVE_SUFFIXES and path.with_suffix("").is_dir():
        return False  # it has been unpacked
    if path.suffix.lower() in ENTRY_SUFFIXES | WRITE_UP_SUFFIXES:
        return path.suffix.lower() in ENTRY_SUFFIXES
    try:
        return bool(read_table(path, "prediction"))
    except CourseError:  # such as a video that is over the size limit
        return False


def read_entry(path: Path, ids: np.ndarray) -> np.ndarray:
    """The predictions, in the order of `ids`. Whatever is wrong with the file is a CourseError."""
    if path.suffix.lower() in ARCHIVE_SUFFIXES:
        raise CourseError(f"It {ARCHIVE_MESSAGE}")
    if not (table := read_table(path, "prediction")):
        raise CourseError(
            "It is no table with a column headed 'prediction'. It may be empty, or neither a "
            "CSV file nor a workbook."
        )
    header, *rows = table
    names = [name.strip().lower() for name in header]
    if names.count("id") != 1 or names.count("prediction") != 1:
        raise CourseError(
            f"Its header needs 'id' and 'prediction' once each, and is {_short(', '.join(header))}."
        )
    id_at, prediction_at = names.index("id"), names.index("prediction")
    pairs = []
    for row in rows:
        cells = [cell.strip() for cell in row] + [""] * len(names)
        if any(cells[len(names) :]):
            raise CourseError(f"A row has more cells than the header: {_short(', '.join(row))}.")
        if cells[id_at] or cells[prediction_at]:
            pairs.append((cells[id_at].lower(), cells[prediction_at]))
    _require_each_once([one for one, _ in pairs], ids.tolist())
    given = dict(pairs)
    return np.array([_number(given[one], one) for one in ids.tolist()])


def _require_each_once(given: list[str], ids: list[str]) -> None:
    counts, wanted = Counter(given), set(ids)
    if given and wanted.isdisjoint(counts):
        raise CourseError("None of its ids belongs to this contest. Is it from another handout?")
    faults = {
        "Missing": [one for one in ids if one not in counts],
        "Repeated": [one for one in ids if counts[one] > 1],
        "Foreign": [one for one in counts if one not in wanted],
    }
    if any(faults.values()):
        raise CourseError(
            " ".join(
                f"{fault} ids: {len(found):,}, such as {_short(found[0])}."
                for fault, found in faults.items()
                if found
            )
        )


def _number(cell: str, row: str) -> float:
    if (value := parse_number(cell)) is None:
        raise CourseError(f"The prediction for {row} is no number: {_short(cell)}.")
    if not abs(value) <= LARGEST:
        raise CourseError(
            f"The prediction for {row} is {_short(cell)}, and not from -{LARGEST} to {LARGEST}. "
            "Did training diverge, or did a spreadsheet change the decimal mark?"
        )
    return value


def _short(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
