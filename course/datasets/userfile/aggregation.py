"""One value for each period, from transactions, uneven readings or a finer series.

What a gap means depends on the rows. Between transactions there was nothing to add up. A series
with a step of its own has lost a reading there, and a plain sum would come out too low.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from course.datasets.durations import describe
from course.datasets.timetable import DAY, Step
from course.datasets.userfile import gaps
from course.datasets.userfile.absent import AbsentRows, with_zeros
from course.datasets.userfile.gaps import Gaps
from course.datasets.userfile.periods import Period, suitable_step
from course.datasets.userfile.sheet import MOST_ROWS, limit
from course.datasets.userfile.steps import SPARSEST, Uneven, find_step, on_slots
from course.errors import CourseError, option

USES = {
    "sum": "for amounts that add up, such as sales",
    "mean": "for a level, such as a temperature",
    "last": "for a running total, such as a meter or a balance",
}
#: A sum is scaled up for at most this share of missing readings. With more, it is missing itself.
MOST_MISSING = 0.1


def how_to_aggregate(times: pd.DatetimeIndex) -> str:
    """Advice for a file whose sorted, distinct `times` are not a series yet."""
    step = option("step", suitable_step(times))
    return f"For one value in each period, add {step} (or another duration) and {_choices()}"


def _choices() -> str:
    listed = "; ".join(f"{option('aggregate', how)} {use}" for how, use in USES.items())
    return f"one of these: {listed}."


@dataclass(frozen=True)
class Rows:
    """The `table` of the file `name`, indexed by time and with the target first."""

    name: str
    table: pd.DataFrame
    #: Each row's UTC offset, or zero. They tell apart the two hours of one name in autumn.
    offsets: pd.Series
    #: Whether many times have several rows, and whether those are of several series.
    clash: bool
    are_several: bool
    #: If these are only some of the file's rows, the time of its last reading.
    end: pd.Timestamp | None


@dataclass(frozen=True)
class Aggregation:
    """The rows of each `period` become their sum, their mean or the last of them."""

    period: Period
    how: str

    @classmethod
    def of(cls, step: str | None, how: str | None) -> Aggregation | None:
        """From the options, which go together."""
        if step is None and how is None:
            return None
        if step is None:
            raise CourseError(f"To aggregate, name the period too, as in {option('step', '1d')}.")
        period = Period.of(step)
        if how not in USES:
            raise CourseError(f"Beside {option('step', step)}, give {_choices()}")
        return cls(period, how)

    def apply(self, rows: Rows, absent: str | None, notes: list[str]) -> pd.DataFrame:
        """A row for each period. `absent` is what the user says of times without a row."""
        each = describe(self.period.step).removeprefix("1 ")
        notes.append(f"rows made into the {self.how} of each {each}: {len(rows.table):,}")
        distinct = rows.table.index.unique().sort_values()
        try:
            step, slots = find_step(distinct)
        except Uneven:
            step = None
        self._refuse_a_finer_step(distinct, step, absent)

        are_transactions = rows.clash and not rows.are_several
        if step is None or are_transactions or (self.how, absent) == ("sum", "zero"):
            empty_is_zero = absent == "zero" or (self.how == "sum" and absent is None)
            table = rows.table.iloc[
                np.argsort(rows.table.index - rows.offsets.array, kind="stable")
            ]
            measured = table.index[table.iloc[:, 0].notna()]
            around = gaps.of_uneven_rows(measured, rows.end if empty_is_zero else None, self.period)
            if self.how == "sum":
                notes += _doubts_of_a_sum(table.iloc[:, 0].loc[table.index <= around.last])
        else:
            empty_is_zero = False
            table, offsets = self._each_time_once(rows, distinct, slots, notes)
            if absent == "zero":
                table = with_zeros(table, step, rows.end, notes)
            ask_about = None if absent else rows.name
            around = gaps.of_a_series(table.iloc[:, 0], step, offsets, self.period, ask_about)
            if self.how == "sum" and not self.period.is_a_multiple_of(step):
                notes.append(f"the sums are of unequal numbers of rows, each {describe(step)} long")
        result = self._by_period(table, around, empty_is_zero, absent, notes)
        if self.how == "sum":
            notes += _of_other_columns_and_meters(table)
        return result

    def _refuse_a_finer_step(
        self, times: pd.DatetimeIndex, step: Step | None, absent: str | None
    ) -> None:
        """Monthly rows say nothing of single days, least of all that those are zero."""
        length = self.period.length
        usual_gap = _steady_gap(times)
        if step is not None and length < Period.like(step).length:
            found = f"are {describe(step)} apart"
        elif length < DAY and (times == times.normalize()).all():
            found = "have no time of day"
        elif step is None and absent != "zero" and length < usual_gap / 2:
            found = f"are about {pd.Timedelta(seconds=usual_gap)} apart".replace(" 00:00:00", "")
        else:
            return
        raise CourseError(
            f"The rows {found}, so a step of {describe(self.period.step)} is finer than the file's "
            f"own. Choose a longer one, such as {option('step', suitable_step(times))}."
        )

    def _each_time_once(
        self, rows: Rows, distinct: pd.DatetimeIndex, slots: pd.DatetimeIndex, notes: list[str]
    ) -> tuple[pd.DataFrame, pd.Series]:
        """The rows of a series on its grid, in order, and their offsets."""
        table = on_slots(rows.table, distinct, slots, notes)
        offsets = on_slots(rows.offsets, distinct, slots, [])
        groups = table.groupby([table.index, -offsets.to_numpy()])  # summer time comes first
        merged, target = groups.mean(), table.columns[0]
        if rows.are_several:
            counts = groups[target].count()
            if short := int(counts.between(1, counts.max() - 1).sum()):
                notes.append(f"times at which some of the series have no value: {short:,}")
            if self.how == "sum":
                merged[target] *= counts
        elif repeats := len(table) - len(merged):
            notes.append(f"rows that repeat a time, averaged with it: {repeats:,}")
            if self.how == "sum":
                notes[-1] += f". If they are transactions, add {option('absent', 'zero')}"
        times, offsets = (merged.index.get_level_values(level) for level in (0, 1))
        return merged.set_axis(times), pd.Series(-offsets, times)

    def _by_period(
        self,
        table: pd.DataFrame,
        around: Gaps,
        empty_is_zero: bool,
        absent: str | None,
        notes: list[str],
    ) -> pd.DataFrame:
        period, target = self.period, table.columns[0]
        first, last = self._whole_periods(around, notes)
        numbers = period.numbers(table.index)
        has_a_future = table.index.max() > around.last
        final = numbers.max() if has_a_future else last
        limit(final - first, MOST_ROWS, "steps")
        every = np.arange(first, final + 1)

        groups = table.groupby(numbers)
        result = (groups.last() if self.how == "last" else groups.mean()).reindex(every)
        values = groups[target].sum(min_count=1) if self.how == "sum" else result[target]
        values = values.reindex(np.arange(first, last + 1))
        if around.missing is not None:
            lacking = pd.Series(period.numbers(around.missing)).value_counts()
            lacking = lacking.reindex(values.index, fill_value=0)
            share = lacking / (lacking + groups[target].count().reindex(values.index, fill_value=0))
            if self.how == "sum" and not absent:
                _ask_if_most_are_lost(share, around.missing.difference(table.index), around.missing)
            values = self._despite_missing_readings(values, share, notes)
        elif (is_empty := ~values.index.isin(numbers)).any():
            values = values.mask(is_empty, 0.0 if empty_is_zero else np.nan)
            read_as = "zero" if empty_is_zero else "missing"
            notes.append(f"periods with no row, added as {read_as}: {is_empty.sum():,}")
        if values.count() < 3 or len(values) > SPARSEST * values.count():
            raise CourseError(
                f"Too little data: {values.count():,} of {len(values):,} whole periods of "
                f"{describe(period.step)} have a value. Choose another step."
            )
        result[target] = values
        return result.set_axis(
            pd.DatetimeIndex(period.starts(every), freq=period.step, name="time")
        )

    def _whole_periods(self, around: Gaps, notes: list[str]) -> tuple[int, int]:
        """The numbers of the first and the last period whose value is to be trusted."""
        first, last = numbers = self.period.numbers(pd.DatetimeIndex([around.first, around.last]))
        of_first, of_last = (_shown(start) for start in self.period.starts(numbers))
        if around.starts_midway and self.how != "last":  # a last value is right all the same
            first += 1
            notes.append(
                f"the incomplete first period, {of_first}, left out: "
                f"its values start at {_shown(around.first)}"
            )
        if around.ends_midway:
            last -= 1
            notes.append(
                f"the unfinished last period, {of_last}, left out: "
                f"its values end at {_shown(around.last)}"
            )
        return first, last

    def _despite_missing_readings(
        self, values: pd.Series, share: pd.Series, notes: list[str]
    ) -> pd.Series:
        """`share` is that of each period's readings which is missing."""
        is_lost = share > MOST_MISSING if self.how == "sum" else share == 1
        if partial := int(((share > 0) & ~is_lost).sum()):
            remedy = "scaled up for them" if self.how == "sum" else "made from the others"
            notes.append(f"periods that lack some readings, {remedy}: {partial:,}")
        if is_lost.any():
            notes.append(f"periods that lack too many readings, read as missing: {is_lost.sum():,}")
        return (values / (1 - share) if self.how == "sum" else values).mask(is_lost)


def _ask_if_most_are_lost(share: pd.Series, absent: pd.Index, missing: pd.Index) -> None:
    """Transactions that seldom share a time look like a series that is full of gaps."""
    if (share > MOST_MISSING).mean() > 0.5 and len(absent) > len(missing) / 2:
        raise AbsentRows.question(
            f"{len(absent):,} times have no row, such as {_shown(absent[0])}, so most sums would "
            "be too low. Are those times zeros?"
        )


def _steady_gap(times: pd.DatetimeIndex) -> float:
    """The usual seconds between readings that come about evenly. Zero for those that do not."""
    lower, median, upper = np.percentile(np.diff(times.as_unit("s").asi8), [10, 50, 75])
    return float(median) if lower >= upper / 2 else 0.0


def _doubts_of_a_sum(values: pd.Series) -> list[str]:
    """Uneven rows are added up as they are, so say where that may be too little."""
    notes, times = [], values.index.unique().sort_values()
    if blank := int(values.isna().sum()):
        notes.append(f"rows without a value, which add nothing to their sum: {blank:,}")
    if len(times) > 2 and (usual := _steady_gap(times)):
        pauses = np.diff(times.as_unit("s").asi8) > 3 * usual
        if pauses.any():
            notes.append(
                f"long pauses between rows, such as after {_shown(times[pauses.argmax()])}, "
                f"which add nothing to their sum: {pauses.sum():,}"
            )
    return notes


def _of_other_columns_and_meters(table: pd.DataFrame) -> list[str]:
    notes, values = [], table.iloc[:, 0].dropna()
    if table.shape[1] > 1:
        notes.append("the other columns were averaged, since a price or a level does not add up")
    if values.is_monotonic_increasing and values.nunique() > 20:
        notes.append(
            f"{values.name!r} never falls. If it is a running total, such as a meter, its sum "
            f"means nothing: use {option('aggregate', 'last')}"
        )
    return notes


def _shown(time: pd.Timestamp) -> str:
    return str(time).removesuffix(" 00:00:00")
