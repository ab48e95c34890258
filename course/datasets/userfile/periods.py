"""The hours, days, weeks or months into which rows are gathered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from course.datasets.durations import step_length
from course.datasets.timetable import DAY, DAYS, Step, Timetable
from course.datasets.userfile.steps import fixed_step

MONTH = DAYS["year"] * DAY / 12
#: Periods are counted from 5 January 1970, so that weeks start on a Monday.
FIRST_MONDAY = 4 * DAY
#: A step suits a file if it gives so many periods, and this share of them has a row.
ENOUGH, FILLED = 7, 0.6
LONG, SHORT = ("1d", "1w", "1mo", "1q", "1y"), ("1h", "15min", "1min", "1s")


@dataclass(frozen=True)
class Period:
    """So many `months`, or else so many `seconds`. It includes its start, and is known by that."""

    months: int
    seconds: int

    @classmethod
    def of(cls, step: str) -> Period:
        return cls(*step_length(step))

    @classmethod
    def like(cls, step: Step) -> Period:
        timetable = Timetable(step)
        return cls(timetable.months, 0 if timetable.months else timetable.seconds)

    def is_a_multiple_of(self, step: Step) -> bool:
        """Whether each period holds a whole number of steps, as a month does days but not weeks."""
        part = Period.like(step)
        if part.months:
            return bool(self.months) and self.months % part.months == 0
        return (self.seconds or DAY) % part.seconds == 0

    @property
    def length(self) -> float:
        """In seconds, on average."""
        return self.seconds or self.months * MONTH

    @property
    def step(self) -> Step:
        return pd.offsets.MonthBegin(self.months) if self.months else fixed_step(self.seconds)

    def numbers(self, times: pd.DatetimeIndex) -> np.ndarray:
        """The period that each time is in. Those that follow each other have the next number."""
        if self.months:
            return times.to_numpy().astype("datetime64[M]").astype(np.int64) // self.months
        return (times.as_unit("s").asi8 - FIRST_MONDAY) // self.seconds

    def starts(self, numbers: np.ndarray) -> pd.DatetimeIndex:
        if self.months:
            return pd.DatetimeIndex((numbers * self.months).astype("datetime64[M]")).as_unit("s")
        return pd.DatetimeIndex((numbers * self.seconds + FIRST_MONDAY).astype("datetime64[s]"))


def suitable_step(times: pd.DatetimeIndex) -> str:
    """A day, unless the `times` are too sparse for that, or span too few."""
    for step in (*LONG, *SHORT):
        numbers = Period.of(step).numbers(times)
        count = np.ptp(numbers) + 1
        if count >= ENOUGH and len(np.unique(numbers)) >= FILLED * count:
            return step
    typical_gap = np.median(np.diff(times.as_unit("s").asi8)) if len(times) > 1 else DAY
    return next((step for step in LONG if Period.of(step).length >= typical_gap), "1y")
