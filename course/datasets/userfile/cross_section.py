"""Tells a cross-sectional table, whose rows are independent examples, from a time series.

In a time series, most rows follow another row of their series by the same interval. A model year
repeats and a date of birth is irregular, so neither does that.
"""

from collections.abc import Sequence

import pandas as pd

from course.errors import CourseError, option

#: A time series has more than this fraction of its rows one step after another row. Times that
#: are drawn at random reach about 0.41 at most, whatever their density.
MIN_REGULAR_FRACTION = 0.5
#: Times are sparse below this fraction. It is lower, so that a short series with gaps is read.
MAX_SPARSE_FRACTION = 1 / 3
#: In shuffled rows, the time increases from one row to the next about half of the time.
SHUFFLED_INCREASE_RANGE = (0.25, 0.75)
#: With fewer distinct times, one misplaced row would look like a shuffle.
MIN_SHUFFLED_COUNT = 10


def count_regular_steps(times: pd.Series, labels: Sequence[pd.Series] = ()) -> int:
    """Count the rows that follow another with equal `labels` by the most common interval.

    All months count as equally long.
    """
    times = times.sort_values()
    series_times = times.groupby(list(labels), sort=False, dropna=False) if labels else times
    days = series_times.diff().dt.total_seconds() / 86400
    days = days.mask(days >= 28, (days / 30.44).round() * 30.44)
    return int(max(days[days > 0].value_counts(), default=0))


def is_regular(times: pd.Series, labels: Sequence[pd.Series] = ()) -> bool:
    """Whether `times` are those of a series for each value of `labels`, or too few to judge."""
    return len(times) < 3 or count_regular_steps(times, labels) > MIN_REGULAR_FRACTION * len(times)


def are_random_times(times: pd.Index) -> bool:
    """Whether `times`, given in row order, are both shuffled and sparse, as birth dates are."""
    distinct_times = times.unique()
    if len(distinct_times) < MIN_SHUFFLED_COUNT:
        return False
    low, high = SHUFFLED_INCREASE_RANGE
    if not low < (distinct_times[1:] > distinct_times[:-1]).mean() < high:
        return False
    regular_count = count_regular_steps(distinct_times.to_series())
    return regular_count < MAX_SPARSE_FRACTION * len(distinct_times)


def describe_irregularity(column_name: str, times: pd.Series) -> str:
    """Describe why the `times` in the column `column_name` are not regular."""
    distinct_count, row_count = times.nunique(), len(times)
    if distinct_count <= MIN_REGULAR_FRACTION * row_count:
        noun = "time" if distinct_count == 1 else "times"
        found = f"only {distinct_count:,} distinct {noun} in {row_count:,} rows"
    else:
        found = (
            f"irregular times (the most common interval separates only "
            f"{count_regular_steps(times):,} of {row_count:,} rows from the previous time)"
        )
    return f"The column {column_name!r} has {found}."


def format_refusal(evidence: str, details: str | CourseError) -> str:
    """Format the message for a table that `evidence` shows to be cross-sectional.

    `details` says what the reader needs if the table is a time series after all.
    """
    return (
        f"The table does not look like a time series. {evidence}\n"
        "If its rows are independent examples, use course.scoreboard.compare_models: see "
        '"Your own tables, images and text" in the manual (docs/own-examples.md).\n'
        f"If it is a time series, {option('time', 'NAME')} selects the time column, and "
        f"{option('by', 'NAME')} a column that labels several series. {details}"
    )
