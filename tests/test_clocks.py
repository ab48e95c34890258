"""The times of a forecast, where clocks change and months end."""

import numpy as np
import pandas as pd
import pytest

from course.datasets.durations import horizon_steps
from course.datasets.timetable import Timetable
from course.datasets.userfile import open_table


def ahead_of(times, steps):
    """The coming steps, each with the hour that the timetable meant it for."""
    rows = pd.Series(np.arange(len(times)), times, name="y")
    record = open_table(rows, "y").read(local_clock=True).record
    coming = record.timetable.after(record.table.index[-1], steps)
    return record.in_its_zone(pd.DataFrame({"hour": coming.hour}, coming))


@pytest.mark.parametrize("freq", ["h", "15min", "D"])
@pytest.mark.parametrize(
    ("zone", "last"),
    [
        ("Europe/Berlin", "2024-03-30"),
        ("Europe/Berlin", "2024-10-26"),
        ("America/New_York", "2024-03-09"),
        ("America/New_York", "2024-11-02"),
        ("Australia/Sydney", "2024-04-06"),
        ("Asia/Tokyo", "2024-04-06"),
    ],
)
def test_a_forecast_keeps_its_local_hours(zone, last, freq):
    last = pd.Timestamp(last, tz=zone)
    past = pd.date_range(last - pd.DateOffset(days=250 if freq != "15min" else 9), last, freq=freq)
    ahead = ahead_of(past, horizon_steps("3d", past.freq))
    expected = pd.date_range(last, last + pd.DateOffset(days=3), freq=freq)[1:]
    assert list(map(str, ahead.index)) == list(map(str, expected))
    assert list(ahead.hour) == list(expected.hour)


def test_a_day_whose_midnight_is_skipped_is_still_forecast():
    ahead = ahead_of(pd.date_range("2024-08-01", "2024-09-07", tz="America/Santiago"), 2)
    assert list(map(str, ahead.index)) == ["2024-09-08 01:00:00-03:00", "2024-09-09 00:00:00-03:00"]


@pytest.mark.parametrize("months", [1, 2, 3, 12])
@pytest.mark.parametrize(
    ("freq", "opening"),
    [("D", ()), ("B", ()), ("6h", ()), ("D", tuple(range(0, 6 * 86_400, 86_400)))],
)
def test_months_from_the_end_of_one_reach_the_end_of_another(freq, opening, months):
    times = pd.date_range("2023-01-01", "2025-12-31 23:00", freq=freq)
    step, times = times.freq, times[times.day_of_week < 6] if opening else times
    month = times.year * 12 + times.month
    for number in month.unique()[:18]:
        expected = ((month > number) & (month <= number + months)).sum()
        assert horizon_steps(f"{months}mo", step, opening, times[month == number][-1]) == expected


@pytest.mark.parametrize(
    ("last", "days"), [("2024-06-15", 30), ("2024-06-29", 30), ("2024-01-30", 30)]
)
def test_a_month_from_any_other_day_ends_on_that_day(last, days):
    assert Timetable(pd.offsets.Day()).count(pd.Timestamp(last), 1) == days
