"""From a record as it was read to the task that is forecast."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from course._plumbing.formats import spelt_time
from course.datasets import Record
from course.datasets.durations import horizon_steps
from course.datasets.timetable import timetable_of
from course.errors import CourseError
from course.own_data.events import Columns
from course.task import Task

#: Older rows than these say little about the next ones, unless the horizon or a cycle is long.
MOST_ROWS = 100_000
#: With fewer values since a launch, it is an accident that may yet be over.
FEWEST_SINCE_A_LAUNCH = 4


class Prepared(NamedTuple):
    """The `task`, which ends at the last measured value, and `notes` of what was left out."""

    task: Task
    #: The columns that the file fills in for the whole horizon, over the task's calendar.
    planned: Columns
    notes: list[str]


def prepare(whole: Record, horizon: int | str) -> Prepared:
    notes, record = [], whole
    values = record.series.to_numpy()
    measured = np.flatnonzero(np.isfinite(values))
    if blank := measured[-1] < len(values) - 1:
        last = spelt_time(record.table.index[measured[-1]])
        notes.append(f"The last value is that of {last}. Blank rows after it are the future.")
    if start := _launch(values[measured]):
        first = spelt_time(record.table.index[measured[start]])
        notes.append(f"It was zero until it started on {first}. Only the rows since are used.")
    if blank or measured[start]:
        record = record.part(slice(measured[start], measured[-1] + 1))
    record = _while_open(record, notes)

    timetable, rows = record.timetable, len(record.table)
    steps = horizon_steps(horizon, timetable.step, timetable.opening, record.table.index[-1])
    if steps > max(10 * rows, 100):
        raise CourseError(f"Too little data: {rows:,} rows say nothing of {steps:,} steps ahead.")
    most = max(MOST_ROWS, 20 * steps, 16 * round(timetable.cycles.get("day", 0)))
    if rows > most:
        record = record.part(slice(-most, None))
        notes.append(f"Only the latest {most:,} rows are used, from {record.table.index[0]} on.")
    task = Task(record, min(120, max(1, len(record.table) // 10)), steps, check=False)
    return Prepared(task, _planned(whole, task, notes) if blank else {}, notes)


def _launch(values: np.ndarray) -> int:
    """Where a series starts, if the zeros before that are far more than it has had since."""
    edges = np.flatnonzero(np.diff(values == 0, prepend=False, append=False))
    runs = edges[1::2] - edges[::2]
    if values[0] != 0 or len(values) - runs[0] < FEWEST_SINCE_A_LAUNCH:
        return 0
    return int(runs[0]) if runs[0] >= 6 * (runs[1:].max(initial=0) + 1) else 0


def _planned(whole: Record, task: Task, notes: list[str]) -> Columns:
    table, planned = whole.table.drop(columns=whole.target).reindex(task.calendar), {}
    for name, filled in table.iloc[len(task.times) :].count().items():
        if filled == task.horizon:
            planned[name] = table[name].ffill().to_numpy(float)
        elif filled:
            notes.append(
                f"{name!r} is filled in for only {filled:,} of the {task.horizon:,} steps ahead, "
                "so it is not used as a plan. Fill in the rest, or shorten the horizon."
            )
    return planned


def _while_open(record: Record, notes: list[str]) -> Record:
    """Without the hours and weekdays that the series does not have."""
    timetable = timetable_of(record.series)
    if not timetable.opening:
        return record
    is_open = timetable.is_open(record.table.index)
    note = "The file has no values at some hours or weekdays, so those are not forecast."
    if strays := record.series[~is_open].count():
        note += f" Earlier or stray values at such times, left out: {strays:,}."
    notes.append(note)
    table = record.table[is_open]
    return replace(
        record, table=table.loc[: table[record.target].last_valid_index()], opening_times=timetable
    )
