"""The calendar's events, as columns for a regression: holidays, and days that always stand out."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from course.datasets.timetable import DAY, Timetable
from course.errors import CourseError
from course.own_data.medians import median_at

#: A column for each name, with a value for every time of a task's calendar.
type Columns = dict[str, np.ndarray]
#: How likely it may be that any day of a series stands out each time by chance.
CHANCE = 0.01
FIRST, LAST = 1, 32
ANY_HOLIDAY = "any holiday"
ONE_DAY, ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")


def holiday_calendar(code: str) -> dict:
    """The public holidays of a country such as "DE", or of a region such as "DE-BY"."""
    import holidays

    country, _, region = str(code).strip().upper().partition("-")
    regions = holidays.list_supported_countries().get(country)
    if regions is None:
        raise CourseError(f"No holidays are known for {code!r}. Give a code such as DE or US-CA.")
    named = {one.upper(): one for one in regions}
    if region and region not in named:
        raise CourseError(f"The regions of {country} are: {', '.join(regions) or 'none'}.")
    return holidays.country_holidays(country, named.get(region), language="en_US")


def holiday_columns(code: str, times: pd.DatetimeIndex, timetable: Timetable) -> Columns:
    """For each holiday, how many of its days fall in each step."""
    first, stop = _days_of_each_step(times, timetable)
    calendar, days = holiday_calendar(code), np.arange(first[0], stop[-1])
    names = np.array([calendar.get(day, "") for day in days.tolist()])
    kinds = {name: names == name for name in sorted(set(names.tolist()) - {""})}
    # A holiday that the series has not met yet is taken to be like the others.
    kinds[ANY_HOLIDAY] = names != ""
    starts, stops = np.searchsorted(days, first), np.searchsorted(days, stop)
    so_far = {name: np.append(0, is_one.cumsum()) for name, is_one in kinds.items()}
    return {name: (count[stops] - count[starts]).astype(np.int8) for name, count in so_far.items()}


def _days_of_each_step(times: pd.DatetimeIndex, timetable: Timetable) -> tuple[np.ndarray, ...]:
    """The first day of each, and the day after its last."""
    days = _days(times)
    if not timetable.months:
        return days, days + ONE_DAY * max(1, timetable.seconds // DAY)
    months = days.astype("datetime64[M]")
    # A quarter may be dated by its end.
    months -= ONE_MONTH * (months.astype(int) % timetable.months)
    return months.astype(days.dtype), (months + ONE_MONTH * timetable.months).astype(days.dtype)


def recurring_days(
    values: np.ndarray, times: pd.DatetimeIndex, holidays: Columns
) -> tuple[Columns, Columns]:
    """The days of the month, and the dates of the year, on which `values` stood out each time.

    A day beside one of the `holidays` is a date too. `times` may go on beyond the values.
    """
    days = _days(times)
    calendar, place = np.arange(days[0], days[-1] + ONE_DAY), (days - days[0]).astype(int)
    anomalies = _daily_anomalies(values, place[: len(values)])
    dates, months = pd.DatetimeIndex(calendar), calendar.astype("datetime64[M]")
    open_days = np.bincount(dates.day_of_week[place], minlength=7) > 0
    day = np.array(dates.day)
    for label, step, roll in (FIRST, -1, "forward"), (LAST, 1, "backward"):
        neighbour = np.busday_offset(calendar, step, roll, open_days)  # type: ignore[call-overload]
        day[neighbour.astype(months.dtype) != months] = label

    monthly, yearly = {}, {}
    for label in _standing_out(anomalies, day, fewest=3):
        monthly[_day_name(label)] = (day == label)[place]
        those = day[: len(anomalies)] == label
        anomalies[those] -= np.nanmedian(anomalies[those])
    date = np.array(100 * dates.month + dates.day)
    for label in _standing_out(anomalies, date, fewest=2):
        one = dates[(date == label).argmax()]
        yearly[f"{one.day} {one.month_name()}"] = (date == label)[place]
    names = [name for name in holidays if name != ANY_HOLIDAY]
    holiday = np.zeros(len(calendar), int)
    for number, name in enumerate(names, 1):
        holiday[place[holidays[name] > 0]] = number
    for side, beside in ("before", [*holiday[1:], 0]), ("after", [0, *holiday[:-1]]):
        labels = np.where(holiday > 0, 0, beside)
        for number in filter(None, _standing_out(anomalies, labels, fewest=2) if names else []):
            yearly[f"the day {side} {names[number - 1]}"] = (labels == number)[place]
    return monthly, yearly


def _daily_anomalies(values: np.ndarray, day: np.ndarray) -> np.ndarray:
    """How far each day is from the same weekday nearby. One day in five is beyond ±1."""
    daily = pd.Series(values).groupby(day).mean().reindex(range(day[-1] + 1)).to_numpy()
    anomalies = pd.Series(daily - median_at(daily, [-21, -14, -7, 7, 14, 21]))
    # Judged a little lower down, so that a few weeks' closure is not its own measure.
    usual = 1.3 * anomalies.abs().rolling(121, min_periods=1, center=True).quantile(0.7)
    return np.array(anomalies / np.maximum(usual, 1e-6 * np.nanmax(np.abs(daily))))


def _standing_out(anomalies: np.ndarray, labels: np.ndarray, fewest: int) -> Iterator[int]:
    """The labels whose anomalies are all far to one side. One in ten may be an exception."""
    measured = np.flatnonzero(np.isfinite(anomalies))
    order = measured[np.lexsort([anomalies[measured], labels[measured]])]
    distinct, starts, counts = np.unique(labels[order], return_index=True, return_counts=True)
    lowest = anomalies[order[starts + counts // 10]]
    highest = anomalies[order[starts + counts - 1 - counts // 10]]
    # Noise has heavy tails, so they are taken to be Laplace's: a fifth is left at each unit.
    each_time = (CHANCE / max(2 * len(distinct), 1)) ** (1 / counts)
    needed = np.maximum(-np.log(2 * each_time) / math.log(5), 1)
    yield from distinct[(counts >= fewest) & (np.maximum(lowest, -highest) > needed)].tolist()


def _day_name(day: int) -> str:
    return {FIRST: "the first day", LAST: "the last day"}.get(day, f"day {day}")


def _days(times: pd.DatetimeIndex) -> np.ndarray:
    return times.tz_localize(None).to_numpy().astype("datetime64[D]")
