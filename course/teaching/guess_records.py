"""The first result of each guess, which has to outlast the kernel and the notebook's outputs.

A record is kept twice: in the output of `reveal`, which travels with the notebook, and in a hidden
log in the notebook's directory, which a restart or a cleared output does not erase.
"""

import ast
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from course._plumbing import notes
from course.teaching import places, saved
from course.teaching.saved import Saved

BLANK = "?"
LOG_NAME = ".course-guesses.jsonl"

#: The name of a guess's variable, and then the text of each choice.
type Question = tuple[str, ...]


class GuessRecord(NamedTuple):
    """`answer` is None if no single choice fitted the run, and `choices` is their number."""

    name: str
    picked: str
    answer: str | None
    choices: int

    @property
    def is_right(self) -> bool:
        return self.picked == self.answer


def read_records(notebook: Saved, directory: Path) -> list[GuessRecord]:
    """Return the records in `notebook`, and those that the log in `directory` has for it."""
    questions = find_questions(notebook).values()
    logged = [record for question, record in _read_log(directory) if question in questions]
    return [*_read_outputs(notebook), *logged]


def update_log(directory: Path) -> dict[Question, GuessRecord]:
    """Log the records of the notebooks in `directory`, and return the one that counts for each.

    Where records disagree, a wrong guess counts before a right one, and either before a blank.
    """
    if not _has_log(directory):
        return {}
    entries = _read_log(directory)
    for notebook in filter(None, map(saved.read, sorted(directory.glob("*.ipynb")))):
        records = _read_outputs(notebook)
        questions = find_questions(notebook) if records else {}
        for record in records:
            if (question := questions.get(record.name)) and (question, record) not in entries:
                entries.append((question, record))
                append_to_log(directory, question, record)
    entries.sort(key=lambda entry: (entry[1].picked == BLANK, entry[1].is_right))
    return dict(reversed(entries))


def append_to_log(directory: Path, question: Question, record: GuessRecord) -> None:
    """Append one line, so that two kernels cannot overwrite each other's records."""
    if _has_log(directory):
        # A lesson must still run in a read-only directory.
        with suppress(OSError), (directory / LOG_NAME).open("a", encoding="utf-8") as log:
            log.write(json.dumps({"question": question, **record._asdict()}) + "\n")


def find_questions(notebook: Saved) -> dict[str, Question]:
    """Return each question that `notebook` assigns to a variable, by that variable's name."""
    questions = {}
    for cell in notebook.cells:
        for statement in cell.code.body if "guess(" in cell.source else []:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("guess"), _, keywords)):
                    texts = [str(getattr(keyword.value, "value", "")) for keyword in keywords]
                    questions[name] = (name, *texts)
    return questions


def _has_log(directory: Path) -> bool:
    """Whether `directory` holds a learner's notebooks. The originals must always run alike."""
    return any(directory.glob("*.ipynb")) and not places.is_source(directory)


def _read_outputs(notebook: Saved) -> list[GuessRecord]:
    return [record for note in notebook.get_notes(notes.GUESS) if (record := _parse_record(note))]


def _read_log(directory: Path) -> list[tuple[Question, GuessRecord]]:
    """Return the log's entries, oldest first, without any line that is damaged."""
    entries = []
    with suppress(OSError):
        for line in (directory / LOG_NAME).read_bytes().splitlines():
            with suppress(ValueError, LookupError, TypeError):
                if record := _parse_record(fields := json.loads(line)):
                    entries.append((tuple(map(str, fields["question"])), record))
    return entries


def _parse_record(fields: Any) -> GuessRecord | None:
    """Return the record in `fields`, or None if it is malformed or has no answer."""
    match fields:
        case {"name": str(name), "picked": str(picked), "answer": str(answer), "choices": int(n)}:
            return GuessRecord(name, picked, answer, n) if n > 1 else None
    return None
