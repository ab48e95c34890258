"""A study of each series in a file of many. One that fails costs the others nothing."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from course import progress
from course._plumbing.batches import batch_slices
from course._plumbing.formats import spelt_time
from course._plumbing.workers import dismiss, side_by_side
from course.datasets.userfile import AbsentRows, Table
from course.datasets.userfile.dates import as_text
from course.errors import CourseError, on_the_command_line
from course.own_data.findings import headline
from course.own_data.flow import Request, read, study_one
from course.own_data.result import Study
from course.scoreboard import PERSISTENCE

#: The series go to the cores in about so many chunks.
CHUNKS = 40
REASON = "no forecast, because"
#: The columns of the table that need no word from the lessons.
PLAIN_COLUMNS = ["forecast", "probably", "up to", "verdict"]
type Labels = tuple[str, ...]


@dataclass(repr=False)
class Studies:
    """`studies` and `failures` are by each series' labels in the columns `by`, as text."""

    name: str
    target: str
    by: list[str]
    studies: dict[Labels, Study]
    failures: dict[Labels, str]

    def __getitem__(self, labels: Any) -> Study:
        key = tuple(map(str, labels if isinstance(labels, tuple) else [labels]))
        if key not in self.studies:
            raise CourseError(self.failures.get(key, f"There is no series {labels!r}."))
        return self.studies[key]

    def table(self, test: bool = False) -> pd.DataFrame:
        """A row for each series: its forecast, choice and errors, as text, or why it has none."""
        rows = {labels: _row(one, test) for labels, one in self.studies.items()}
        rows |= {labels: {REASON: why} for labels, why in self.failures.items()}
        return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=self.by)).fillna(
            ""
        )

    def forecast(self) -> pd.DataFrame:
        """Every series' forecast, one below the other."""
        return pd.concat(
            {labels: one.forecast() for labels, one in self.studies.items()}, names=self.by
        )

    def total(self) -> pd.DataFrame:
        """Every series' sum over the horizon, with its range."""
        totals = {labels: one.total() for labels, one in self.studies.items()}
        return pd.DataFrame(totals.values(), pd.MultiIndex.from_tuples(totals, names=self.by))

    @property
    def verdict(self) -> str:
        choices = pd.Series([one.choice for one in self.studies.values()]).value_counts()
        listed = ", ".join(f"{name} for {count:,}" for name, count in choices.items())
        verdict = f"{len(self.studies):,} series were forecast, each by its own choice: {listed}."
        if self.failures:
            verdict += f" {len(self.failures):,} could not be forecast."
        messages = (text for study in self.studies.values() for text in study.unverified_messages)
        return " ".join([verdict, *dict.fromkeys(messages)])

    def text(self, test: bool = False) -> str:
        done = self.table(test).iloc[: len(self.studies)].drop(columns=REASON, errors="ignore")
        failed = [f"No forecast for {self.title(key)}: {why}" for key, why in self.failures.items()]
        return "\n\n".join([done.to_string(), *failed, self.verdict])

    def title(self, labels: Labels) -> str:
        return ", ".join(f"{name} {label}" for name, label in zip(self.by, labels, strict=True))

    def __repr__(self) -> str:
        return self.text()


def _row(study: Study, test: bool) -> dict[str, str]:
    board, choice = study.board, study.choice
    what, forecast, low, high = headline(study.stages, study.outlook)
    unit = high.rpartition(" ")[2]  # as in "3 to 4 million"
    kinds = dict.fromkeys(one.kind for one in study.stages.repair.accidents)
    row = {
        "forecast": f"{forecast} {what}",
        "probably": f"{low.removesuffix(f' {unit}')} to {high}",
        "up to": spelt_time(board.task.calendar[-1]),
        "verdict": "" if choice == PERSISTENCE else board.verdict(choice),
        "found": ", ".join([*kinds, *study.effects]),
        "choice": choice,
        "MAE": board.show(board.mae(choice)),
        PERSISTENCE: board.show(board.mae(PERSISTENCE)),
        "last value": str(board.task.times[-1].tz_localize(None)).removesuffix(" 00:00:00"),
        "repairs": str(len(board.task.record.repairs) or ""),
    }
    if test:
        with suppress(CourseError):  # too short to spare a quarter
            earlier = study.test_choice
            row |= {"test choice": earlier, "test MAE": board.show(board.mae(earlier, "test"))}
    return row


def each_series(table: Table) -> dict[Labels, Table]:
    """The table's series, in the order in which they first appear."""
    sheet, marks = table.sheet, table.column(table.target).evidence()
    decimal = table.decimal or (marks.pop() if len(marks) == 1 else None)  # one file, one mark
    has_a_value = sheet.cells[table.target].notna()
    is_reading = table.times["clock"].notna() | has_a_value
    labels = sheet.cells.loc[is_reading, table.by].apply(as_text)
    if (
        blank := (labels == "").all(axis=1)
        & (table.times["clock"].notna() & has_a_value)[is_reading]
    ).any():
        raise CourseError(
            f"Line {blank.idxmax()} does not say which series it is of. Write the label in every "
            "row: merged cells keep it only in the first."
        )
    parts, end = {}, table.last_reading()
    for key, group in labels.groupby(table.by, sort=False):
        times, part = (
            table.times.loc[group.index],
            replace(sheet, cells=sheet.cells.loc[group.index]),
        )
        if times["clock"].notna().any() or len(group) > 2:  # else a footer, or the header again
            name = f"{table.name}, {' / '.join(key)}"
            parts[key] = replace(
                table, name=name, sheet=part, times=times, decimal=decimal, end=end
            )
    return parts


def study_each(table: Table, request: Request) -> Studies:
    parts = each_series(table)
    tables = list(parts.values())
    chunks = batch_slices(len(tables), len(tables) // CHUNKS + 1)
    typed = on_the_command_line.get()  # which another process would not know
    jobs = [partial(_study_chunk, tables[one], typed, request) for one in chunks]
    done = [one for chunk in side_by_side(jobs, f"{len(tables):,} series") for one in chunk]
    dismiss()  # the plots of a report need the room
    results = dict(zip(parts, done, strict=True))
    studies = {labels: one for labels, one in results.items() if isinstance(one, Study)}
    failures = {labels: one for labels, one in results.items() if isinstance(one, str)}
    if not studies:
        reason = next(iter(failures.values()), "No row has a time.")
        raise CourseError(f"No series can be forecast. The first: {reason}")
    _note_early_ends(list(studies.values()))
    names = table.sheet.names
    return Studies(
        table.name, names[table.target], [names[at] for at in table.by], studies, failures
    )


def _note_early_ends(studies: list[Study]) -> None:
    ends = [one.board.task.times[-1].tz_localize(None) for one in studies]
    latest = max(ends)
    for one, end in zip(studies, ends, strict=True):
        if end < latest:
            one.left_out.append(
                f"This series ends on {spelt_time(end)}, while others go on to "
                f"{spelt_time(latest)}. Its forecast starts from its own end."
            )


def _study_chunk(tables: list[Table], typed: bool, request: Request) -> list[Study | str]:
    results: list[Study | str] = []
    for table in progress.each(tables, "series"):
        try:
            with progress.labelled(None), on_the_command_line.set(typed):
                one = study_one(read(table), request)
                _ = one.outlook, one.patterns  # here, where there are cores to share the work
            results.append(one)
        except AbsentRows:  # one answer serves all the series
            raise
        except Exception as error:  # whatever it is, it is this series' alone
            results.append(str(error).strip() or type(error).__name__)
    return results
