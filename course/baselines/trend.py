"""Rules that know about trend. They learn afresh at every row, from the history up to that row.

Each takes the season out, carries on what is left, and puts the season back.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from course._plumbing.batches import batch_slices
from course.baselines import smoothing
from course.baselines.rule import BaselineRule
from course.baselines.seasons import Pattern, mean_pattern, season
from course.task import Task
from course.task.cycles import cycle_lengths

#: The level and trend are followed over so many of the latest rows, and a season over such cycles.
MOST_ROWS, MOST_CYCLES = 500, 8
#: Histories are handled in batches of about this many numbers.
BATCH = 100_000
#: From histories (time, series) and a number of steps, to forecasts (steps, series).
type Method = Callable[[np.ndarray, int], np.ndarray]


class Adjusted(NamedTuple):
    """Histories without their season, and the `shift` and `factor` that put it back ahead."""

    histories: np.ndarray
    shift: np.ndarray
    factor: np.ndarray

    def forecast(self, method: Method) -> np.ndarray:
        """(series, steps): carried on by `method`, with the season put back."""
        steps, count = self.shift.shape
        parts = [method(self.histories[:, batch], steps) for batch in batch_slices(count, 256)]
        return (np.hstack(parts) * self.factor + self.shift).T


def seasonal_cycles(task: Task) -> dict[str, float]:
    """The series' two shortest cycles, whose seasons are taken out."""
    return dict(list(cycle_lengths(task, len(task.times)).items())[:2])


def periods_of(task: Task) -> list[int]:
    return [round(steps) for steps in seasonal_cycles(task).values()]


def history_length(task: Task) -> int:
    return max(MOST_ROWS, MOST_CYCLES * max(periods_of(task), default=0))


def seasonally_adjusted(task: Task, rows: np.ndarray, pattern: Pattern = mean_pattern) -> Adjusted:
    """The history up to each row, less the seasons that `pattern` finds."""
    length, parts = min(history_length(task), rows.max() + 1), []
    for batch in batch_slices(len(rows), BATCH // length + 1):
        histories = np.ascontiguousarray(task.histories(rows[batch], length).T)
        after_a_long_gap = np.isnan(histories[-MOST_ROWS:]).all(axis=0)
        latest: np.ndarray = task.latest[rows[batch]]
        histories[-1, after_a_long_gap] = latest[after_a_long_gap]
        shift, factor = season(histories, periods_of(task), task.horizon, pattern)
        plain = (histories - shift[:length]) / factor[:length]
        kept = plain[-MOST_ROWS:], shift[length:], factor[length:]
        parts.append([part.copy() for part in kept])  # a slice would keep the whole batch alive
    return Adjusted(*map(np.hstack, zip(*parts, strict=True)))


class TrendRule(BaselineRule):
    """The median of the forecasts by `methods`, each made on the seasonally adjusted series."""

    methods: tuple[Method, ...]

    def forecast(self, task: Task, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
        adjusted = seasonally_adjusted(task, rows)
        each = [adjusted.forecast(method)[:, steps - 1] for method in self.methods]
        return np.median(each, axis=0)


class Drift(TrendRule):
    """The latest value, plus the average change for each step."""

    methods = (smoothing.drift,)


class Smoothing(TrendRule):
    """Exponential smoothing with a damped trend, on top of any slope that has clearly lasted."""

    methods = (smoothing.damped_trend_with_drift,)


class Theta(TrendRule):
    """The Theta method: a smoothed level, plus half the long-run slope."""

    methods = (smoothing.theta,)


class Fading(TrendRule):
    """Exponential smoothing in which most of a surprise fades away again."""

    methods = (smoothing.fading,)


class Growth(TrendRule):
    """Exponential smoothing of the logarithm: growth or decay by a share at each step."""

    methods = (smoothing.growth,)


class Average(TrendRule):
    """At each step, the middle one of drift, smoothing and Theta, so none leads far astray."""

    methods = (smoothing.drift, smoothing.damped_trend_with_drift, smoothing.theta)
