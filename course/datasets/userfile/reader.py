"""From cells to a record, with an account of every repair."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from course._plumbing.formats import spelt_out
from course.datasets.durations import describe
from course.datasets.record import Record
from course.datasets.timetable import DAY
from course.datasets.userfile import cross_section, several, time_columns, weeks, workbook
from course.datasets.userfile.absent import AbsentRows, ask_if_zeros, with_zeros
from course.datasets.userfile.aggregation import Aggregation, Rows, how_to_aggregate
from course.datasets.userfile.dates import as_text
from course.datasets.userfile.header import find_column, plain
from course.datasets.userfile.numbers import Numbers, column_of, without_marks
from course.datasets.userfile.rows import dated_rows, one_clock
from course.datasets.userfile.sheet import Sheet, from_frame
from course.datasets.userfile.steps import Uneven, find_step, on_slots, refuse_a_stray
from course.datasets.userfile.text import from_text
from course.errors import CourseError, option

type Source = str | Path | pd.DataFrame | pd.Series


@dataclass(frozen=True)
class Reading:
    """A record, and `facts` about the file from before any repair."""

    record: Record
    facts: dict[str, Any]

    def __repr__(self) -> str:
        facts, record = self.facts, self.record
        lowest, highest, mean = (spelt_out(facts[key]) for key in ("lowest", "highest", "mean"))
        lines = [
            f"{record.name}: {facts['timestamps']:,} times, {facts['first']} to {facts['last']}",
            f"time: {' + '.join(facts['time_columns']) or 'unnamed'}, in steps of {facts['step']}",
            f"target: {record.target}, from {lowest} to {highest}, "
            f"mean {mean}, rows without it: {facts['missing']:,}",
            f"other inputs: {', '.join(facts['inputs']) or 'none'}",
            f"repairs:{'' if record.repairs else ' none'}",
        ]
        return "\n".join([*lines, *(f"  {repair}" for repair in record.repairs)])


def read_file(source: Source, target: str, *more: Any, **options: Any) -> Reading:
    """Read a CSV, TSV, text or xlsx file, or a DataFrame. The options are those of `open_table`."""
    return open_table(source, target, *more, **options).read()


def read_rows(source: Source, target: str, **options: Any) -> pd.DataFrame:
    """The target and any `by` columns by time, row for row, for your own work with pandas."""
    if given := [name for name in ("step", "aggregate", "absent") if options.get(name)]:
        raise CourseError(f"read_rows leaves the rows as they are. For {given[0]}, use read_file.")
    table = open_table(source, target, **options, is_even=False)
    times, notes = dated_rows(table.sheet, table.times, table.when, table.target)
    rows = {table.sheet.names[at]: table.sheet.cells[at] for at in table.by}
    rows[target] = table.numbers(times.index, notes)[0].iloc[:, 0]
    return pd.DataFrame(rows, times.index).set_axis(one_clock(times, True)[0].rename("time"))


def open_table(
    source: Source,
    target: str,
    time: str | Sequence[str] | None = None,
    missing: Sequence[str | float] | str | float = (),
    dayfirst: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    by: str | Sequence[str] | None = None,
    step: str | None = None,
    aggregate: str | None = None,
    absent: str | None = None,
    *,
    is_even: bool = True,
) -> Table:
    """Find the columns and read the times. The options settle what the file leaves open.

    time: the column or columns that hold the time.
    missing: values that mean "no reading". "none" says that every number is real.
    dayfirst: whether 01/02/2024 is the first of February.
    decimal: the decimal mark, "." or ",".
    encoding: that of a text file which is not UTF-8, UTF-16 or Western European.
    by: the column or columns that tell several series apart.
    step: a duration such as "1d" or "1mo". The rows of each such period become one value.
    aggregate: how they do: "sum", "mean" or "last".
    absent: whether a time without a row is "zero" or "missing".
    is_even: whether the rows are meant to be evenly spaced, as they need not be with `step`.
    """
    if decimal not in (None, ".", ","):
        raise CourseError(f'The decimal mark is "." or ",", not {decimal!r}.')
    if absent not in (None, "zero", "missing"):
        raise CourseError(f'A time without a row is "zero" or "missing", not {absent!r}.')
    aggregation = Aggregation.of(step, aggregate)
    marks = [missing] if isinstance(missing, str | int | float) else missing
    name, sheet = _open_sheet(source, target, encoding, labels=str(by or ""))
    with _with_notes(sheet):
        sheet, time = several.downwards(sheet, target, time, by)
        column = find_column(sheet.names, target)
        groups = time_columns.named_columns(sheet, by or [])
        when = time_columns.named_columns(sheet, time or [])
        when = when or time_columns.find_columns(sheet, column, dayfirst, is_even and not step)
        if len({column, *when, *groups}) <= len(when) + len(groups):
            raise CourseError(
                "One column cannot be two of the target, the time and the series' label."
            )
        times = time_columns.times_of(sheet, when, dayfirst)
    if time_columns.counts_weeks(sheet, when):
        sheet.notes += weeks.notes(times["clock"])
    marks = [str(mark).strip() for mark in marks]
    table = Table(name, sheet, column, when, groups, times, marks, decimal, aggregation, absent)
    table.is_declared_series = bool(time or by or absent)
    if is_even and not aggregation:
        table.irregularity = table.find_irregularity()
    return table


def _open_sheet(
    source: Source, target: str, encoding: str | None, labels: str
) -> tuple[str, Sheet]:
    if isinstance(source, pd.DataFrame | pd.Series):
        name, sheet = "your table", from_frame(pd.DataFrame(source))
    elif not (path := Path(source).expanduser()).is_file():
        raise CourseError(f"There is no file {path}.")
    elif path.suffix.lower() in workbook.SUFFIXES:
        name, sheet = path.name, workbook.from_workbook(path, target)
    else:
        name, sheet = path.name, from_text(path, target, encoding, labels)
    if sheet.cells.empty:
        raise CourseError("The table is empty: there are no rows below its header.")
    return name, sheet


@contextmanager
def _with_notes(sheet: Sheet) -> Iterator[None]:
    """What is odd about the file may well be the cause of a refusal."""
    try:
        yield
    except CourseError as error:
        raise type(error)(" ".join([str(error), *sheet.notes])) from None


@dataclass
class Table:
    """A sheet whose `times` are read. `target`, `when` and `by` are positions of columns."""

    name: str
    sheet: Sheet
    target: int
    when: list[int]
    by: list[int]
    times: pd.DataFrame
    missing: list[str]
    decimal: str | None
    aggregation: Aggregation | None
    absent: str | None
    #: For one series of many, the row of `times` that holds the whole file's last reading.
    end: pd.DataFrame | None = None
    #: Whether the options say that the table is a time series.
    is_declared_series: bool = False
    #: The evidence, if any, that the whole file is cross-sectional.
    irregularity: str | None = None

    def find_irregularity(self) -> str | None:
        """Return the evidence that the rows are neither one time series nor several, or None."""
        times, cells = self.times["clock"].dropna(), self.sheet.cells
        if cross_section.is_regular(times, [cells[index] for index in self.by]):
            return None
        others = cells.loc[times.index].drop(columns=[self.target, *self.when])
        labels = several.label_columns(others, pd.Index(times)) if not times.is_unique else []
        if labels and cross_section.is_regular(times, [cells[index] for index in labels]):
            return None
        column_name = " + ".join(self.sheet.name_of(index) for index in self.when)
        return cross_section.describe_irregularity(column_name, times)

    @contextmanager
    def _explain_irregularity(self) -> Iterator[None]:
        """Start any CourseError with `irregularity`, since that is then its likely cause."""
        try:
            yield
        except CourseError as error:
            if not self.irregularity or isinstance(error, AbsentRows):
                raise
            raise CourseError(cross_section.format_refusal(self.irregularity, error)) from None

    def read(self, local_clock: bool = False) -> Reading:
        """With `local_clock`, each time keeps its hour where the UTC offset changes."""
        if self.aggregation and self.aggregation.period.length >= DAY:
            local_clock = True  # a day runs from midnight to midnight
        with _with_notes(self.sheet), self._explain_irregularity():
            times, notes = dated_rows(self.sheet, self.times, self.when, self.target)
            table, unit = self.numbers(times.index, notes)
            table.index, offset = one_clock(times, local_clock)
            distinct, end = table.index.unique().sort_values(), None
            if self.end is not None:
                with_the_end = pd.concat([times, self.end], ignore_index=True)
                end = one_clock(with_the_end, local_clock)[0][-1]
            if self.aggregation:
                rows = self._to_aggregate(table, times, local_clock, end, notes)
                table = self.aggregation.apply(rows, self.absent, notes)
                distinct, record = table.index, Record(self.name, table, table.columns[0])
                unit = "" if self.aggregation.how == "sum" else unit  # shares add up to no share
            else:
                record = self._on_grid(table, distinct, times.index, end, notes)
            series = table.iloc[:, 0]
            lowest, highest = series.min(), series.max()
            if lowest == highest and record.series.nunique() == 1:
                raise CourseError(
                    f"{record.target!r} is constant at {highest:g}: nothing to forecast."
                )
        grid, zone = record.table, None
        if offset:
            grid = grid.tz_localize(offset).asfreq(record.timetable.step)
        if offset and local_clock:
            zone = getattr(self.sheet.cells[self.when[0]].dtype, "tz", None)
        record = replace(
            record,
            table=grid,
            unit=unit,
            repairs=(*self.sheet.notes, *notes, *record.repairs),
            zone=zone,
        )
        first, last = distinct[[0, -1]].tz_localize(offset)
        facts = {
            "timestamps": len(distinct),
            "first": first.isoformat(),
            "last": last.isoformat(),
            "mean": float(series.mean()),
            "lowest": float(lowest),
            "highest": float(highest),
            "missing": int(series.isna().sum()),
            "step": describe(record.timetable.step),
            "time_columns": [self.sheet.names[at] for at in self.when],
            "target": record.target,
            "inputs": list(table.columns[1:]),
            "repairs": list(record.repairs),
        }
        return Reading(record, facts)

    def column(self, at: int, lines: Any = slice(None)) -> Numbers:
        name, cells = self.sheet.name_of(at), self.sheet.cells[at].loc[lines]
        return column_of(name, cells, self.missing, self.sheet.decimal)

    def numbers(self, lines: pd.Index, notes: list[str]) -> tuple[pd.DataFrame, str]:
        """The target, then every other column that is clearly numeric and varies; and its unit."""
        others = [at for at in self.sheet.cells if at not in (self.target, *self.when, *self.by)]
        target, *inputs = columns = [self.column(at, lines) for at in (self.target, *others)]
        marks, unused = set().union(*(column.evidence() for column in columns)), []

        def numbers_in(column: Numbers) -> tuple[pd.Series, list[str]]:
            decimal = self.decimal or column.decimal_mark(marks, self.sheet.separator)
            values, odd = column.values(decimal)
            values, coded = without_marks(column.name, values, self.missing)
            return values, odd + coded

        values, repairs = numbers_in(target)
        if not values.count():
            raise CourseError(f"{target.name!r} holds no numbers.")
        for at in others:
            is_currency = plain(self.sheet.names[at]) in ("currency", "ccy", "währung", "devise")
            if (
                is_currency
                and as_text(self.sheet.cells[at].dropna().drop_duplicates()).nunique() > 1
            ):
                raise CourseError(
                    f"{self.sheet.names[at]!r} names several currencies. Convert them, or use "
                    f"{several.by_option(self.sheet, [*self.by, at])}."
                )
        table = {target.name: values}
        notes += repairs
        for at, column in zip(others, inputs, strict=True):
            try:
                values, repairs = numbers_in(column) if column.has_numbers else (column.given, [])
            except CourseError as error:
                notes.append(f"a column left out: {error}")
                continue
            if values.max() > values.min():
                label = f"{column.name} ({at + 1})" if column.name in table else column.name
                table[label] = values
                notes += repairs
            elif self.sheet.names[at]:
                unused.append(column.name)
        if unused:
            notes.append(f"columns that are text, empty or constant, left out: {', '.join(unused)}")
        return pd.DataFrame(table), target.unit()

    def last_reading(self) -> pd.DataFrame | None:
        """Its row of `times`, if a series that ends earlier has had zeros since."""
        if self.absent != "zero" and not (self.aggregation and self.aggregation.how == "sum"):
            return None
        cells = self.sheet.cells[self.target]
        is_number = (
            cells.notna() if cells.dtype.kind in "iufb" else as_text(cells).str.contains(r"\d")
        )
        clock = self.times["clock"][is_number].dropna()
        distinct = pd.DatetimeIndex(clock.unique()).sort_values()
        if len(distinct) > 2:
            with suppress(CourseError):  # one mistyped year must not add zeros to every series
                refuse_a_stray(distinct, np.diff(distinct.asi8))
                return self.times.loc[[clock.idxmax()]]
        return None

    def _labels(self, lines: pd.Index, times: pd.Index) -> list[int]:
        others = self.sheet.cells.loc[lines].drop(columns=[self.target, *self.when, *self.by])
        return several.label_columns(others, times)

    def _on_grid(
        self,
        table: pd.DataFrame,
        distinct: pd.DatetimeIndex,
        lines: pd.Index,
        end: pd.Timestamp | None,
        notes: list[str],
    ) -> Record:
        try:
            if len(distinct) < len(table) and several.clash(table.iloc[:, 0]):
                labels = self._labels(lines, table.index)
                # Measurements also tell rows apart, but into "series" of under two rows each.
                if 2 * len(self.sheet.cells.loc[lines, labels].drop_duplicates()) > len(lines):
                    labels = []
                raise several.refusal(self.sheet, table.index, self.by, labels)
            step, slots = find_step(distinct)
        except Uneven as error:
            raise CourseError(f"{error} {how_to_aggregate(distinct)}") from None
        table = on_slots(table, distinct, slots, notes)
        # Random dates, such as those of births, also fit a daily grid that is mostly empty.
        if not self.is_declared_series and cross_section.are_random_times(table.index):
            time_option = option("time", ",".join(map(self.sheet.name_of, self.when)))
            raise CourseError(
                f"The rows are not in time order, and most steps have no row. To sort them and "
                f"read those steps as missing, add {time_option}."
            )
        if self.absent == "zero":
            table = with_zeros(table, step, end, notes)
        record = Record.on_grid(self.name, table, table.columns[0], step)
        if not self.absent and len(distinct) < len(record.table):
            ask_if_zeros(self.name, record.series, table.index)
        return record

    def _to_aggregate(
        self,
        table: pd.DataFrame,
        times: pd.DataFrame,
        local_clock: bool,
        end: pd.Timestamp | None,
        notes: list[str],
    ) -> Rows:
        """Several rows at one time are transactions, unless a column tells them apart as series."""
        offsets = pd.Series(pd.Timedelta(0), table.index)
        if local_clock and times["offset"].notna().all():
            offsets = times["offset"].set_axis(table.index)
        instants = table.index - offsets.array
        clash = instants.has_duplicates and several.clash(table.iloc[:, 0].set_axis(instants))
        # Rows that all say "1" are things to count, and not one row that was written again.
        clash = clash or (instants.has_duplicates and table.iloc[:, 0].nunique() == 1)
        labels = self._labels(times.index, instants) if clash else []
        if labels and self.aggregation and self.aggregation.how == "last":
            raise several.refusal(self.sheet, table.index, self.by, labels)
        if labels:
            each = several.by_option(self.sheet, self.by + labels)
            notes.append(f"several series were taken together. For each alone, use {each}")
        return Rows(self.name, table, offsets, clash, bool(labels), end)
