"""One median regression for every step ahead, on what recent days and weeks were like."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd

from course.baselines.naive import steps_back
from course.forecaster import Stepwise
from course.own_data.medians import lagged, median_at, median_regression
from course.own_data.rhythm import rhythm_of
from course.task import Task

#: It learns from so many pairs of an origin and a step, drawn by lot.
EXAMPLES = 4000
#: A *profile* is the median of the same place in so many of the latest days, or weeks.
DAYS, WEEKS = (1, 3, 7, 14), (1, 4)
#: Whatever is unusual now may die away in about these shares of the horizon.
LIFETIMES = (0.07, 0.7)
PENALTY = 5


class Regression(Stepwise):
    """Forecasts the change since the latest value, so with nothing learnt it is persistence."""

    def fit(self, task: Task, seed: int = 0) -> Self:
        stop, rng = task.splits["train"].stop, np.random.default_rng(0)
        first = min(2 * rhythm_of(task).week, stop // 3)
        rows = rng.integers(first, stop, EXAMPLES)
        steps = rng.integers(1, task.horizon + 1, EXAMPLES)
        change = task.observed.take(rows + steps, mode="clip") - task.observed[rows]
        scored = (rows + steps < stop) & np.isfinite(change)
        rows, steps, change = rows[scored], steps[scored], change[scored]
        self.weights = None
        if len(rows):
            # Examples overlap. The penalty is worth so many that do not.
            penalty = PENALTY * len(rows) * task.horizon / (stop - first)
            table = inputs(task, rows, steps)
            self.weights = median_regression(table, change, steps**-0.5, penalty, rounds=8)
        return self

    def predict_steps(self, task: Task, rows: np.ndarray) -> np.ndarray:
        now = np.repeat(task.latest_row[rows], task.horizon)
        steps = (rows[:, None] + np.arange(1, task.horizon + 1)).ravel() - now
        change = 0 if self.weights is None else inputs(task, now, steps) @ self.weights
        return (task.observed[now] + change).reshape(len(rows), -1)


def inputs(task: Task, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """(examples, inputs): guesses at the change from each row to so many steps later."""
    return np.nan_to_num(np.array(list(_guesses(task, rows, steps))).T, copy=False)


def _guesses(task: Task, rows: np.ndarray, steps: np.ndarray) -> Iterator[np.ndarray]:
    day, week, cycle = rhythm_of(task)
    series = pd.Series(task.observed[: rows.max() + 1])
    values = series.groupby(series.index % week).ffill().fillna(series.ffill()).to_numpy()
    gone = 1 - np.exp(-steps / task.horizon / np.array(LIFETIMES)[:, None])

    for period, counts in (day, DAYS), (week, WEEKS):
        for count in counts:
            profile = median_at(values, range(0, count * period, period))
            usual_now = lagged(profile, period)
            anomaly = values - usual_now
            yield from anomaly[rows] * gone
            if period > 1:
                rise = profile.take(rows - steps_back(period, steps), mode="clip") - usual_now[rows]
                yield rise
        # By the longest profile: how the anomaly is moving, and whether the swings are larger.
        lately = trailing_mean(anomaly, max(1, cycle // 7))
        yield (anomaly - lately)[rows] * gone[-1]
        if period > 1:
            size = np.abs(usual_now) + 0.2 * trailing_mean(np.abs(values), 4 * cycle)
            yield lately[rows] / np.where(size > 0, size, np.nan)[rows] * rise * (1 - gone[-1])

    if day == 1 and (year := round(task.timetable.cycles["year"])) > 30 + task.horizon:
        month = np.append(trailing_mean(values, 29), np.full(steps.max(), np.nan))
        usual = median_at(month, range(year - 14, 8 * year, year))
        yield usual[rows + steps] - usual[rows]
        yield (values[rows] - usual[rows]) * gone[-1]


def trailing_mean(values: np.ndarray, width: int) -> np.ndarray:
    return pd.Series(values).rolling(width, min_periods=1).mean().to_numpy()
