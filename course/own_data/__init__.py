"""A forecast for your own series: a few stages, of which each says what it found.

prepare      the record as a task
stages       known effects (effects, events), accidents (jumps) and bounds: taken out and put back
combination  the default: the median of three quick forecasters
flow         the backtest of the default and its rivals, and choice
outlook      the range, for each step and for the total
result       the study, with its findings and patterns in words
"""

from typing import Any

from course.datasets.userfile import Source, open_table
from course.own_data.events import holiday_calendar
from course.own_data.flow import Models, Request, by_name, read, study_one
from course.own_data.many import Studies, study_each
from course.own_data.result import Study

__all__ = ["Studies", "Study", "study"]


def study(
    source: Source,
    target: str,
    horizon: int | str,
    models: Models | None = None,
    seeds: int = 1,
    holidays: str | None = None,
    **options: Any,
) -> Any:
    """Read a file or a DataFrame, and forecast `target` with the default or whatever beats it.

    horizon: a duration such as "24h", or a number of steps.
    models: more to try beside the default: a list of names, forecasters, scikit-learn regressors
    and functions of windows, or a dict that gives each a name.
    holidays: a country such as "DE", or a region such as "DE-BY".
    options: `time`, `missing`, `dayfirst`, `decimal`, `encoding`, `by`, `step`, `aggregate` and
    `absent`, as for `open_table`.

    Returns a `Study` or, with `by`, the `Studies` of all the series.
    """
    request = Request(horizon, by_name(models), seeds, holidays)
    if holidays is not None:
        holiday_calendar(holidays)  # a mistyped name or code should not wait for a large file
    table = open_table(source, target, **options)
    if table.by:
        return study_each(table, request)
    reading = read(table)
    del table  # the cells of a large file take more room than all that follows
    return study_one(reading, request)
