"""Marks submitted notebooks in parallel. Each row is saved as soon as it is known."""

import re
import threading
from collections import Counter, defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import joblib

from course import progress
from course.errors import CourseError
from course.teaching.feedback import Feedback
from course.teaching.homework_notebook import HomeworkNotebook
from course.teaching.kernel import Execution, KernelDied
from course.teaching.mark_sheet import PLATFORM_ID, WORKBOOKS, MarkSheet, Row, SheetRow
from course.teaching.submissions import (
    ARCHIVE_MESSAGE,
    ARCHIVE_SUFFIXES,
    MAX_FILE_BYTES,
    SubmittedFile,
    compute_version,
    find_submitted_files,
)

ATTEMPT_SUFFIXES = {".ipynb", *ARCHIVE_SUFFIXES}


class MarkingCounts(NamedTuple):
    """How many files were run, had a row already, were an earlier attempt, or were unreadable."""

    marked: int
    marked_before: int
    superseded: int
    unreadable: int


@dataclass
class Job:
    """A file that needs a row. If `notebook` is None, it is not run, and `row` is complete."""

    file: SubmittedFile
    row: Row
    notebook: HomeworkNotebook | None = None

    def add_note(self, note: str) -> None:
        self.row["notes"] = f"{self.row['notes']} {note}".strip()


def mark_submissions(source: Path, sheet_path: Path, timeout: int = 60) -> MarkingCounts:
    """Add a row to the sheet for the file `source`, or for each new file under that directory."""
    if timeout < 1:
        raise CourseError("Give a --timeout of 1 or more.")
    sheet = MarkSheet(sheet_path)
    if source.is_dir() and not {"file", "version"} <= set(sheet.columns):
        raise CourseError(
            f"Without its columns file and version, {sheet_path} does not say what is marked "
            "already. Put them back, or name a late file in place of the folder."
        )
    for workbook in {sheet_path.with_suffix(suffix) for suffix in WORKBOOKS} - {sheet_path}:
        if workbook.exists():
            progress.notice(
                f"New rows go into {sheet_path.name}. {workbook.name} is left as it is."
            )
    submitted = [
        file for file in find_submitted_files(source) if not _is_output(file.path, sheet_path)
    ]
    if not submitted:
        raise CourseError(f"There is nothing to mark in {source}.")

    jobs = []
    for file in submitted:
        version = compute_version(file.path)
        if not sheet.has(file.path, version, file.origin.student_id):
            jobs.append(_prepare_job(file, _get_recorded_path(file.path, source, sheet_path)))
            jobs[-1].row["version"] = version
    readable_count = sum(job.notebook is not None for job in jobs)
    _infer_assignments(jobs)
    _skip_earlier_attempts(jobs, sheet.rows)
    _run_jobs(jobs, sheet, timeout)
    marked_count = sum(job.notebook is not None for job in jobs)
    return MarkingCounts(
        marked=marked_count,
        marked_before=len(submitted) - len(jobs),
        superseded=readable_count - marked_count,
        unreadable=len(jobs) - readable_count,
    )


def _is_output(path: Path, sheet_path: Path) -> bool:
    """Return whether `path` is the sheet, or a file that belongs to it and lies beside it."""
    if not path.resolve().is_relative_to(directory := sheet_path.parent.resolve()):
        return False
    name = path.resolve().relative_to(directory).parts[0]
    suffixes = "|".join(map(re.escape, {sheet_path.suffix, *WORKBOOKS}))
    pattern = rf"{re.escape(sheet_path.stem)}({suffixes}|-feedback|-gradebook.*|_original_.*)"
    return bool(re.fullmatch(pattern, name))


def _get_recorded_path(path: Path, source: Path, sheet_path: Path) -> str:
    """Return the `file` cell: the path from the sheet, or else from above the named directory."""
    path, source = path.parent.resolve() / path.name, source.resolve()
    directory = source if source.is_dir() else source.parent
    bases = [sheet_path.parent.resolve(), directory.parent, path.parent]
    return path.relative_to(next(filter(path.is_relative_to, bases))).as_posix()


def _prepare_job(file: SubmittedFile, recorded_path: str) -> Job:
    path, origin = file
    row: Row = {"student": origin.display_name, PLATFORM_ID: origin.student_id}
    row |= {"file": recorded_path, "notes": ""}
    try:
        notebook = _read_notebook(path)
    except CourseError as error:
        return Job(file, row | {"notes": f"Not marked: {error}"})
    if not origin.student_name or origin.has_name(notebook.student):
        row["student"] = notebook.student
    else:
        row["notes"] = f"The notebook was handed out to {notebook.student}."
    return Job(file, row | {"assignment": notebook.number}, notebook)


def _read_notebook(path: Path) -> HomeworkNotebook:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise CourseError(
            f"it has {size / 1e6:,.1f} MB, and the limit is {MAX_FILE_BYTES / 1e6:.0f} MB."
        )
    if path.suffix.lower() in ARCHIVE_SUFFIXES:
        raise CourseError(f"this {ARCHIVE_MESSAGE}")
    return HomeworkNotebook.read(path)


def _infer_assignments(jobs: list[Job]) -> None:
    """Give each unreadable notebook or archive an assignment, so that it counts as an attempt.

    That is the number in its name, or else that of most notebooks in its download. A notebook of
    another assignment than those gets a note.
    """
    counts: dict[Path | None, Counter[int]] = defaultdict(Counter)
    for job in jobs:
        if job.notebook and job.file.download_directory:
            counts[job.file.download_directory][job.notebook.number] += 1
    for job in jobs:
        numbers = counts[job.file.download_directory]
        majority = next((n for n, count in numbers.items() if count > numbers.total() / 2), None)
        if job.notebook and majority not in (None, job.notebook.number):
            job.add_note(
                f"This may be the wrong file: most in its download are homework {majority}."
            )
        elif not job.notebook and ATTEMPT_SUFFIXES & set(map(str.lower, job.file.path.suffixes)):
            match = re.search(r"homework_([1-9])_", job.file.path.name)
            job.row["assignment"] = int(match[1]) if match else majority


def _skip_earlier_attempts(jobs: list[Job], sheet_rows: list[SheetRow]) -> None:
    """Leave a notebook unmarked if a later attempt, here or in the sheet, has marks of its own."""
    job_rows = [(job, SheetRow(job.row)) for job in jobs if job.notebook]
    marked_rows = [row for row in sheet_rows if row.has_marks and not row.is_excluded]
    attempts = defaultdict(list)
    for row in [*marked_rows, *(row for _, row in job_rows)]:
        attempts[row.origin.student_id, row.assignment].append(row)
    for job, row in job_rows:
        rows = attempts[row.origin.student_id, row.assignment] if row.origin.attempt else []
        if any(other.origin.replaces(row.origin) for other in rows):
            latest = max(rows, key=lambda other: other.origin.attempt or 0)
            job.notebook = None
            job.add_note(f"Not marked: a later attempt counts, {latest.file}.")


def _run_jobs(jobs: list[Job], sheet: MarkSheet, timeout: int) -> None:
    feedback = Feedback(sheet.path.with_name(f"{sheet.path.stem}-feedback"))
    stop = threading.Event()
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:  # each thread only waits for its kernel
        try:
            executions: dict[Path, Future[Execution]] = {
                job.file.path: pool.submit(job.notebook.execute, timeout, stop)
                for job in jobs
                if job.notebook
            }
            for job in progress.each(jobs, "marking"):
                if job.notebook:
                    cells, paragraphs = job.notebook.mark(executions.pop(job.file.path).result())
                    job.add_note(cells.pop("notes"))
                    job.row |= cells
                    feedback.write(job.row, job.file.path, paragraphs)
                sheet.add(job.row)
        except KernelDied:
            raise CourseError("A kernel would not start. Run the same again to carry on.") from None
        except KeyboardInterrupt:
            progress.notice(
                f"\nThe marks so far are in {sheet.path}. Run the same again to carry on."
            )
            raise
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
