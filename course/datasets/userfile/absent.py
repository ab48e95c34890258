"""Times without a row. A till writes none for a day on which it sold nothing."""

import numpy as np
import pandas as pd

from course.datasets.timetable import Step, timetable_of
from course.errors import CourseError, option

#: Counts are small, so that zeros are to be expected, if their lowest and median are at most these.
LOWEST, MEDIAN = 2, 5
#: Many rows are absent if this share is, in so many stretches. One long stretch is an outage.
MANY, STRETCHES = 0.1, 5


class AbsentRows(CourseError):
    """The times without a row may be zeros, or missing."""

    @classmethod
    def question(cls, found: str) -> AbsentRows:
        return cls(
            f"{found} If a time without a row means that there was nothing to count, add "
            f"{option('absent', 'zero')}. If its value is unknown, "
            f"add {option('absent', 'missing')}."
        )


def ask_if_zeros(name: str, series: pd.Series, rows: pd.Index) -> None:
    """Stop if a `series` on a grid, which had `rows` at only some times, may lack its zeros."""
    values = series.dropna()
    if not 1 <= values.min() <= LOWEST or values.median() > MEDIAN or (values % 1).any():
        return
    series = series.loc[values.index[0] : values.index[-1]]
    times = series.index[timetable_of(series).is_open(series.index)]
    absent = ~times.isin(rows)
    if absent.mean() >= MANY and np.sum(absent[1:] & ~absent[:-1]) >= STRETCHES:
        raise AbsentRows.question(
            f"In {name}, {absent.sum():,} of {len(times):,} times have no row, such as "
            f"{times[absent][0]}, and {series.name!r} is a small count that is never 0. Are those "
            "times zeros?"
        )


def with_zeros(
    table: pd.DataFrame, step: Step, end: pd.Timestamp | None, notes: list[str]
) -> pd.DataFrame:
    """A row with a target of zero for each absent time, up to the last value or a later `end`."""
    measured = table.index[table.iloc[:, 0].notna()]
    last = max(measured.max(), end or measured.max())
    absent = pd.date_range(measured.min(), last, freq=step).difference(table.index)
    if absent.empty:
        return table
    notes.append(f"times with no row, added as zero: {len(absent):,}")
    return pd.concat([table, pd.DataFrame({table.columns[0]: 0.0}, absent)]).sort_index()
