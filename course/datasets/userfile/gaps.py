"""What lies between the rows that are to be aggregated, and before and after them.

A series with a step of its own says exactly which readings it lacks. Of transactions and uneven
readings we can only ask whether they stop earlier in their last period than is usual.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from course.datasets.timetable import Step, timetable_of
from course.datasets.userfile.absent import ask_if_zeros
from course.datasets.userfile.periods import Period

#: A part of a period is seldom empty by chance if it has so many rows on average, or has one in
#: this share of the periods.
SOME_ROWS, NEARLY_ALWAYS = 3, 0.95
#: A part with under the first share of the rows does not matter. One with the second is too large
#: to take the risk.
LEAST_SHARE, LARGE_SHARE = 0.01, 0.25


@dataclass(frozen=True)
class Gaps:
    """Values are known from `first` to `last`, either of which may lie inside its period."""

    first: pd.Timestamp
    last: pd.Timestamp
    starts_midway: bool
    ends_midway: bool
    #: The times at which a series with a step of its own has no value. None for other rows.
    missing: pd.DatetimeIndex | None = None


def of_a_series(
    values: pd.Series, step: Step, offsets: pd.Series, period: Period, ask_about: str | None
) -> Gaps:
    """`values` and their UTC `offsets` are sorted. `ask_about` names a file that may lack zeros."""
    measured = values.dropna()
    first, last = measured.index[[0, -1]]
    series = measured[~measured.index.duplicated()].reindex(pd.date_range(first, last, freq=step))
    if ask_about:
        ask_if_zeros(ask_about, series, values.index)
    timetable = timetable_of(series)
    missing = series.index[series.isna() & timetable.is_open(series.index)]
    leaps = offsets.diff()
    for time, leap in leaps[leaps > pd.Timedelta(0)].items():  # the hour that spring skips
        missing = missing[(missing < time - leap) | (missing >= time)]
    edges = [timetable.before(first), first, last, timetable.after(last, 1)[0]]
    before, start, end, after = period.numbers(pd.DatetimeIndex(edges))
    return Gaps(first, last, before == start, after == end, missing)


def of_uneven_rows(times: pd.DatetimeIndex, end: pd.Timestamp | None, period: Period) -> Gaps:
    """`times` are sorted. Nothing happened between the last of them and a later `end`."""
    first, last = times[0], max(times[-1], end or times[-1])
    times = times.insert(len(times), last)
    numbers = period.numbers(times)
    # Months differ in length, so a row is late in one only if it is so from both ends.
    since, until = times - period.starts(numbers), period.starts(numbers + 1) - times
    earlier = (since < since[0]) & (until > until[0])
    later = (since > since[-1]) & (until < until[-1])
    after_the_first, before_the_last = numbers > numbers[0], numbers < numbers[-1]
    return Gaps(
        first,
        last,
        starts_midway=_should_have_rows(earlier[after_the_first], numbers[after_the_first]),
        ends_midway=_should_have_rows(later[before_the_last], numbers[before_the_last]),
    )


def _should_have_rows(in_the_part: np.ndarray, periods: np.ndarray) -> bool:
    """Judges an empty part of a period by the rows of other `periods` that are in the same part."""
    if not in_the_part.any():
        return False
    share, counts = in_the_part.mean(), pd.Series(in_the_part).groupby(periods).sum()
    is_usual = counts.mean() >= SOME_ROWS or (counts > 0).mean() >= NEARLY_ALWAYS
    return bool(share > LARGE_SHARE or (share > LEAST_SHARE and is_usual))
