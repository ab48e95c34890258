"""One submitted notebook: whose it is, what its parts earn, and what its author is told.

A part gets 0 only if it is untouched, or if it ran and was wrong by the student's own code.
Otherwise it earns its marks, or is left to the instructor with the cause.
"""

import re
import threading
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from course import progress
from course.errors import CourseError
from course.teaching.causes import FailureTrace
from course.teaching.explanation import extract_explanation
from course.teaching.homework import lines_handed_out, variant
from course.teaching.homework_file import parse_identity, read_notebook
from course.teaching.kernel import Attempt, Execution, Failure, execute
from course.teaching.marking_scheme import MARKS_FOR_A_PART, PRELUDES, SCHEMES, Part, Undecided
from course.teaching.statements import Statement, split_cells


class Verdict(NamedTuple):
    """`mark` is None where a person must decide. The student reads `reason`, but not `remark`."""

    mark: int | None
    reason: str
    remark: str = ""


@dataclass
class HomeworkNotebook:
    student: str
    number: int
    edition: int
    code: list[str]
    prose: list[str]
    handed_out: set[str]
    #: The indices in `code` of the cells that, by their saved outputs, ran without an error.
    succeeded_cells: set[int]
    parts: list[Part] = field(init=False)

    def __post_init__(self) -> None:
        horizon, seed = variant(self.student)
        # Other code gets other cases, so it is no use to hard-code one that a note has shown.
        rng = np.random.default_rng([seed, zlib.crc32(ascii(self.code).encode())])
        self.parts = SCHEMES[self.number](horizon, rng, self.edition)

    @classmethod
    def read(cls, path: Path) -> HomeworkNotebook:
        """Raise CourseError, with the cause, if `path` is no notebook or names no student."""
        notebook = read_notebook(path)
        code_cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        code = [cell.source for cell in code_cells]
        prose = [cell.source for cell in notebook.cells if cell.cell_type != "code"]
        student, number = parse_identity("\n".join(code))
        edition = 2 if any(re.search(r"^edition = 2\b", source, re.M) for source in code) else 1
        try:
            handed_out = lines_handed_out(notebook, student, number)
            succeeded_cells = {index for index, cell in enumerate(code_cells) if _has_run(cell)}
        except AttributeError, TypeError:
            raise CourseError("the notebook's metadata or outputs are damaged.") from None
        return cls(student, number, edition, code, prose, handed_out, succeeded_cells)

    def execute(self, timeout: int, stop: threading.Event) -> Execution:
        return execute(PRELUDES[self.number], split_cells(self.code), self.parts, timeout, stop)

    def explanation(self) -> tuple[str, str]:
        """All the prose that was not handed out, and a note if it is not where it belongs."""
        return extract_explanation(self.prose, self.code, self.handed_out)

    def mark(self, execution: Execution) -> tuple[dict[str, Any], list[str]]:
        """Return the mark sheet's cells by column, and the paragraphs of the student's feedback."""
        statements = execution.statements
        failures = {
            index: self._locate_failure(failure, statements[index])
            for index, failure in execution.failures.items()
            if index < len(statements)
        }
        trace = FailureTrace(statements, failures, [*self.code, *self.prose])
        verdicts, variant_note = {}, self._describe_edited_variant()
        with progress.labelled(None):
            for index, part in enumerate(self.parts):
                probe_failure = execution.failures.get(len(statements) + index)
                attempts = execution.attempts[index]
                verdict = _mark_part(part, attempts, probe_failure, trace)
                # The variant follows from the name, so this number was judged at another horizon.
                has_answer = any(attempt.is_answer for attempt in attempts)
                if variant_note and has_answer and not (part.is_a_function or verdict.mark):
                    verdict = _left_open(f"{part.name} depends on the variant, which is in doubt.")
                verdicts[f"part {index + 1}"] = verdict
        explanation, explanation_note = self.explanation()
        notes = [*trace.describe_root_failures(), *filter(None, [variant_note, explanation_note])]
        labelled = {column.capitalize(): verdict for column, verdict in verdicts.items()}
        reasons = [f"{label}: {verdict.reason}" for label, verdict in labelled.items()]
        remarks = [
            f"{label}: {verdict.remark}" for label, verdict in labelled.items() if verdict.remark
        ]
        marks = [verdict.mark for verdict in verdicts.values() if verdict.mark is not None]
        return {
            **{column: verdict.mark for column, verdict in verdicts.items()},
            "automatic total": sum(marks) if len(marks) == len(verdicts) else None,
            "explanation": explanation,
            "notes": " ".join([*remarks, *notes]),
        }, [*reasons, *notes]

    def _describe_edited_variant(self) -> str:
        """Return a note if the first cell's horizon and seed do not follow from its name."""
        line = re.search(r"^horizon, seed = (\d+), (\d+)", "\n".join(self.code), re.M)
        if not line or (int(line[1]), int(line[2])) == variant(self.student):
            return ""
        return (
            f"The first code cell was edited: its horizon and seed were not handed out to "
            f"{self.student}."
        )

    def _locate_failure(self, failure: Failure, statement: Statement) -> Failure:
        """Return `failure` in terms of its cell, which may have run on the student's computer."""
        error = re.sub(
            r"(?<=\(line )\d+(?=\)$)",
            lambda line: str(int(line[0]) + statement.line_index),
            failure.error,
        )
        is_own = failure.is_own and statement.cell_index not in self.succeeded_cells
        return replace(failure, error=error, is_own=is_own)


def _has_run(cell: Any) -> bool:
    has_error = any(output.get("output_type") == "error" for output in cell.get("outputs", []))
    return bool(cell.get("execution_count")) and not has_error


def _mark_part(
    part: Part, attempts: list[Attempt], probe_failure: Failure | None, trace: FailureTrace
) -> Verdict:
    judged = [(attempt, _judge(part, attempt)) for attempt in attempts]
    current = [verdict for attempt, verdict in judged if not attempt.is_replaced]
    if right := [verdict for verdict in current if verdict.mark]:
        # A function has passed its cases, but a value may be right only since a line was skipped.
        if not part.is_a_function and (cause := trace.find_skipped_assignment(part.name)):
            return _left_open(f"{part.name} looks right, but {cause}, which may change it.")
        if current[0].mark:
            return right[0]
        remark = f"Right, before later code overwrote {part.name} or a name that it uses."
        advice = "But later code overwrites it, or a name that it uses: pick a new name there."
        return right[0]._replace(reason=f"Right. {advice}", remark=remark)
    if probe_failure and probe_failure.is_unfinished:
        return _left_open(f"{part.name} {probe_failure.describe()}.")
    if not attempts:
        return _left_open(f"{part.name} could not be read.")
    if undecided := [verdict for verdict in current if verdict.mark is None]:
        return undecided[0]
    # The later one may be an experiment, or the student's last word.
    if any(verdict.mark != 0 for _, verdict in judged):
        return _left_open(f"an earlier {part.name} looks right, but another replaces it.")
    attempt, verdict = next((pair for pair in judged if pair[0].is_answer), judged[0])
    if cause := trace.find_external_cause(part.name, attempt.missing_name):
        return _left_open(f"{part.name} may be right, but {cause}.")
    if attempt.external_error:
        return _left_open(f"{part.name} {Failure(attempt.external_error).describe()}.")
    if attempt.missing_name and (failed := trace.find_failures({part.name}, len(trace.statements))):
        return Verdict(0, f"{part.name} has no answer, and {trace.describe(failed[0])}.")
    return verdict


def _judge(part: Part, attempt: Attempt) -> Verdict:
    try:
        fault = attempt.problem or part.fault(*attempt.values)
    except Undecided as doubt:
        return _left_open(str(doubt))
    except ValueError, TypeError, KeyError, OverflowError:
        fault = f"{part.name} is not the kind of answer that was asked for."
    if not fault:
        return Verdict(MARKS_FOR_A_PART, "Right.")
    return Verdict(0, fault, part.key() if attempt.is_answer else "")


def _left_open(why: str) -> Verdict:
    return Verdict(None, f"Not marked: {why}", f"Not marked: {why}")
