"""Which times a series has: its step and, for a shop or an office, when it is open."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

type Step = pd.offsets.BaseOffset
DAY, WEEK = 86_400, 7 * 86_400
DAYS = {"day": 1.0, "week": 7.0, "year": 365.2425}
#: A place in the week counts as closed if it is measured this rarely, beside the usual ones.
RARELY = 0.2


@dataclass(frozen=True)
class Timetable:
    """A time every `step`. If `opening` is given, only at those seconds after Monday, 00:00."""

    step: Step
    opening: tuple[int, ...] = ()

    @property
    def months(self) -> int:
        """How many months a step is. Zero for a step of fixed length."""
        if isinstance(self.step, pd.offsets.Tick | pd.offsets.Day | pd.offsets.BusinessDay):
            return 0
        name = self.step.rule_code if not self.step.kwds.get("months") else ""
        each = 0 if name[:1] == "W" and name[:3] != "WOM" else self.step.kwds.get("months", 1)
        return self.step.n * {"Y": 12, "Q": 3}.get(name.lstrip("B")[:1], each)

    @property
    def seconds(self) -> int:
        """The length of a step that is not counted in months."""
        if isinstance(self.step, pd.offsets.BusinessDay | pd.offsets.Week):
            return self.step.n * (WEEK if isinstance(self.step, pd.offsets.Week) else DAY)
        return self.step.nanos // 10**9

    @cached_property
    def cycles(self) -> dict[str, float]:
        """The number of steps in a day, a week and a year. Not every one is a whole number."""
        if self.months:
            return {"year": 12 / self.months}
        week = WEEK / self.seconds * (5 / 7 if isinstance(self.step, pd.offsets.BusinessDay) else 1)
        day = DAY / self.seconds
        if self.opening:
            week, day_lengths = len(self.opening), np.bincount(np.array(self.opening) // DAY)
            has_one_rhythm = len(set(day_lengths) - {0}) == 1
            day = int(day_lengths.max()) if has_one_rhythm else 0
        return {
            "day": float(day),
            "week": round(week, 2),
            "year": round(week * DAYS["year"] / 7, 2),
        }

    def after(self, time: pd.Timestamp, count: int) -> pd.DatetimeIndex:
        """The `count` times that follow `time`."""
        if not self.opening:
            return pd.date_range(time, periods=count + 1, freq=self.step)[1:]
        weeks = count // len(self.opening) + 1
        times = pd.date_range(time, periods=weeks * WEEK // self.seconds + 1, freq=self.step)[1:]
        return times[self.is_open(times)][:count]

    def before(self, time: pd.Timestamp) -> pd.Timestamp:
        """The time that precedes `time`."""
        steps = WEEK // self.seconds if self.opening else 1
        times = pd.date_range(end=time, periods=steps + 1, freq=self.step)[:-1]
        return times[self.is_open(times)][-1]

    def count(self, time: pd.Timestamp, months: int) -> int:
        """How many times follow `time` within so many calendar months.

        From the end of one month they reach to the end of another: from 30 June, to 31 July.
        """
        end = time + pd.DateOffset(months=months)
        is_last_of_its_month = self.seconds <= DAY and self.after(time, 1)[0].month != time.month
        if is_last_of_its_month or time.is_month_end:
            end += pd.offsets.MonthEnd(0)
        if is_last_of_its_month:  # which, for a shop, may be before midnight and before the 30th
            end = end.replace(hour=23, minute=59, second=59)
        return int(self.is_open(pd.date_range(time, end, freq=self.step)[1:]).sum())

    def is_open(self, times: pd.DatetimeIndex) -> np.ndarray:
        """For each of these times on the grid, whether the series has it."""
        if not self.opening:
            return np.ones(len(times), bool)
        return np.isin(into_the_week(times), self.opening)


def into_the_week(times: pd.DatetimeIndex) -> np.ndarray:
    """Seconds since Monday, 00:00, by the local clock."""
    return (times.tz_localize(None).as_unit("s").asi8 + 3 * DAY) % WEEK  # 1970 began on a Thursday


def timetable_of(series: pd.Series) -> Timetable:
    """The timetable that a series on an even grid keeps to, judged by when it has values."""
    plain, measured = Timetable(series.index.freq), series.notna().to_numpy()
    if measured.all() or plain.months or DAY % plain.seconds:
        return plain
    place = into_the_week(series.index)
    week = np.arange(place[0] % plain.seconds, WEEK, plain.seconds)
    closed = np.isin(week // DAY, _seldom(place // DAY, measured, 2 * DAY // plain.seconds))
    closed |= np.isin(week % DAY, _seldom(place % DAY, measured, 5))
    closed |= np.isin(week, _seldom(place, measured, 6))
    if not closed.any() or closed.all():
        return plain
    if isinstance(plain.step, pd.offsets.BusinessDay):
        closed |= week >= 5 * DAY
    return Timetable(plain.step, tuple(week[~closed].tolist()))


def _seldom(groups: np.ndarray, measured: np.ndarray, fewest: int) -> np.ndarray:
    """The groups that had at least `fewest` chances and took hardly any, or have long stopped."""
    chances = pd.Series(measured).groupby(groups)

    def share_of_the_last(count: int) -> pd.Series:
        latest = chances.tail(count)
        return latest.groupby(groups[latest.index]).mean()

    share, long_lately = chances.mean(), share_of_the_last(4 * fewest)
    rare = (share <= RARELY * share.quantile(0.9)) & (share_of_the_last(fewest) <= 0.5)
    stopped = (long_lately == 0) & (long_lately.max() > 0.9)
    return share.index[(chances.size() >= fewest) & (rare | stopped)].to_numpy()


def monthly_step(dates: pd.DatetimeIndex, months: int) -> tuple[Step, pd.DatetimeIndex]:
    """The way of picking a day in each month that gives most of `dates`, and the days it picks."""
    first = pd.DatetimeIndex(dates.to_numpy().astype("datetime64[M]").astype("datetime64[s]"))
    if (dates == first).all():
        return pd.offsets.MonthBegin(months), first
    day, weekday = commonest(dates.day), commonest(dates.day_of_week)
    ways = [
        pd.offsets.MonthEnd,
        lambda n: pd.DateOffset(months=n, day=day),
        pd.offsets.BusinessMonthEnd,
        pd.offsets.BusinessMonthBegin,
        partial(pd.offsets.LastWeekOfMonth, weekday=weekday),
        partial(pd.offsets.WeekOfMonth, week=min((day - 1) // 7, 3), weekday=weekday),
    ]
    picks = []
    for way in ways:
        # From the last day of the month before, each way reaches its day in one move.
        start = first - pd.Timedelta(days=1)
        picked = pd.DatetimeIndex([time + way(1) for time in start]).as_unit("s")
        picks.append((way(months), picked))
        if (picked == dates).all():
            break
    return max(picks, key=lambda pick: (pick[1] == dates).sum())


def commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])
