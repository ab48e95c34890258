"""Made-up series, each with one accident or event planted in it, and its true future."""

from itertools import product
from typing import NamedTuple

import holidays
import numpy as np
import pandas as pd

#: For each step: the rows, the horizon, and the cycles.
SHAPES = {
    "h": (1200, 24, [24, 168]),
    "D": (400, 14, [7]),
    "W": (170, 8, [52]),
    "MS": (72, 6, [12]),
    "QS": (48, 4, [4]),
}
#: A series is near 100, with noise of 2. An accident moves it by one of these.
SIZES = (12, 25, 60)


class Case(NamedTuple):
    group: str
    table: pd.DataFrame
    future: np.ndarray
    cycles: list[int]
    holidays: str | None = None

    @property
    def history(self):
        return self.table["y"].iloc[: -len(self.future)]


class Maker:
    """One ordinary series `y`, whose first `rows` values are known. Its methods plant things."""

    def __init__(self, rng, step, size=25, age=0, days=None):
        self.rng, self.size, (self.rows, horizon, self.cycles) = rng, size, SHAPES[step]
        if days:
            self.rows = days * (24 if step == "h" else 1)
        count, self.sign = self.rows + horizon, rng.choice([-1, 1])
        end = pd.Timestamp("2024-01-01") + pd.Timedelta(days=rng.integers(365))
        self.times = pd.date_range(end=end, periods=count, freq=step)
        # An age is a number of steps or, below 1, a share of the history.
        self.at = self.rows - (age if age >= 1 else int(age * self.rows))
        time = np.arange(count)
        wandering = rng.choice([0, 6]) * rng.normal(size=count).cumsum() / np.sqrt(count)
        self.y = 100 + rng.uniform(-10, 30) * time / count + wandering + rng.normal(0, 2, count)
        for cycle, harmonic in product(self.cycles, (1, 2)):
            phase = 2 * np.pi * (harmonic * time / cycle + rng.random())
            self.y += rng.uniform(0, 12) / harmonic * np.sin(phase)
        self.columns, self.holidays, self.other_futures = {}, None, []

    def cases(self, kind):
        known = np.where(np.arange(len(self.y)) < self.rows, self.y, np.nan)
        table = pd.DataFrame({"y": known, **self.columns}, self.times)
        futures = [self.y[self.rows :], *self.other_futures]
        return [Case(kind, table, future, self.cycles, self.holidays) for future in futures]

    def change(self, where):
        """By adding or by multiplying, as chance has it."""
        if self.rng.random() < 0.5:
            self.y[where] += self.sign * self.size
        else:
            self.y[where] *= 1 + self.sign * self.size / 100

    def end_before(self, is_event):
        """Cut the series so that the last event falls within the horizon."""
        horizon = len(self.y) - self.rows
        last = np.flatnonzero(is_event[:-horizon])[-1]
        self.rows = last - self.rng.integers(horizon // 2)
        self.y, self.times = self.y[: self.rows + horizon], self.times[: self.rows + horizon]

    def outlier(self):
        self.change(slice(self.at, self.at + self.rng.integers(1, 3)))

    def typo(self):
        self.y[self.at] *= self.rng.choice([0.1, 10, 100])

    def level_shift(self):
        self.change(slice(self.at, None))

    def ramp(self):
        """It goes on for up to twice as long again."""
        age = self.rows - self.at
        since = np.clip(np.arange(len(self.y)) - self.at + 1, 0, self.rng.integers(age, 3 * age))
        self.y += self.size * since

    def jump_at_the_end(self):
        """Nothing shows whether it lasts, so the same history is tried with both futures."""
        self.other_futures = [self.y[self.rows :].copy()]
        self.change(slice(self.at, None))

    def incomplete_last_period(self):
        self.y[self.rows - 1] *= 0.85 - self.size / 100

    def reset(self):
        self.y = 5000 + self.y.cumsum()
        self.y[self.at :] -= self.y[self.at - 1]

    def dead_meter(self):
        self.y = 5000 + self.y.cumsum()
        self.y[self.at : self.rows] = 0

    def launch(self):
        self.y = self.rng.poisson(self.size * self.y / 100).astype(float)
        self.y[: self.at] = 0

    def planned_input(self):
        spells = self.rng.random(len(self.y)) < 0.35
        self.columns["offer"] = np.repeat(spells, self.rng.integers(1, 6))[: len(self.y)] * 1
        self.change(self.columns["offer"] == 1)

    def day_of_the_month(self):
        self.event(self.times.day == self.rng.choice([1, 15, 28]))

    def date_of_the_year(self):
        dates = self.times[-400 * len(self.times) // 1150 :].strftime("%m%d")
        self.event(self.times.strftime("%m%d") == self.rng.choice(dates[dates != "0229"]))

    def holiday(self):
        days, self.holidays = holidays.country_holidays("DE"), "DE"
        self.event(np.array([day in days for day in self.times.date]))

    def event(self, is_event):
        self.change(is_event)
        self.end_before(is_event)


#: For each kind, how long before the end it happens.
AGES = {
    "outlier": (3, 5, 12, 0.7),
    "typo": (2, 5, 12, 0.7),
    "level_shift": (3, 5, 12, 0.4),
    "ramp": (3, 5, 12),
    "jump_at_the_end": (1, 2),
    "incomplete_last_period": (1,),
    "reset": (2, 5, 12, 0.4),
    "dead_meter": (1, 4, 10),
    "launch": (3, 5, 12, 0.4),
    "planned_input": (0,),
}
#: For each event, how many days of history it is tried with.
DAYS = {"day_of_the_month": (200, 500), "date_of_the_year": (1150, 1500), "holiday": (500, 1150)}


def planted(seed, each=120):
    """About `each` cases of every kind: all its steps, sizes and ages in turn."""
    rng, cases = np.random.default_rng(seed), []
    settings = {kind: [*product(SHAPES, SIZES, ages, [None])] for kind, ages in AGES.items()}
    settings |= {kind: [*product("hD", SIZES, [0], days)] for kind, days in DAYS.items()}
    for kind, listed in settings.items():
        for setting in listed * max(1, each // len(listed)):
            maker = Maker(rng, *setting)
            getattr(maker, kind)()
            cases += maker.cases(kind.replace("_", " "))
    return cases


def clean(seed, each=120):
    """Series with nothing to find. Some are long enough for dates to stand out by chance."""
    rng, cases = np.random.default_rng(seed), []
    shapes = [*((step, None) for step in SHAPES), ("D", 800)]
    for kind, (step, days) in product(["seasonal", "counts", "growing", "walk"], shapes):
        for _ in range(each // len(shapes)):
            maker = Maker(rng, step, days=days)
            count = len(maker.y)
            maker.y = {
                "seasonal": maker.y,
                "counts": 1.0 * rng.poisson(maker.y * rng.choice([0.005, 0.03, 0.3])),
                "growing": maker.y * np.geomspace(1, 8, count),
                "walk": 1000 + rng.normal(size=count).cumsum(),
            }[kind]
            cases += maker.cases(kind)
    return cases
