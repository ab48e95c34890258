"""The method of analogues: find the days that were most like this one, and see what came next."""

import numpy as np

from course.baselines.rule import BaselineRule
from course.own_data.medians import middle_two
from course.own_data.rhythm import Rhythm, rhythm_of
from course.task import Task

#: The median of so many analogues, out of at most so many earlier cycles.
NEIGHBOURS, MOST_CYCLES = 7, 400


class Analogues(BaselineRule):
    """Nearest neighbours among the earlier days, or the earlier weeks of a daily series."""

    def forecast(self, task: Task, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
        forecasts, rhythm = np.empty((len(rows), len(steps))), rhythm_of(task)
        for place, (row, now) in enumerate(zip(rows, task.latest_row[rows], strict=True)):
            history = task.observed[max(0, now - MOST_CYCLES * rhythm.cycle) : now + 1]
            ahead = steps + row - now
            if (history <= 0).any():
                forecasts[place] = by_analogy(history, ahead, rhythm)
            else:  # then a level that is twice as high has swings that are twice as large
                forecasts[place] = np.exp(by_analogy(np.log(history), ahead, rhythm))
        return forecasts


def by_analogy(history: np.ndarray, steps: np.ndarray, rhythm: Rhythm) -> np.ndarray:
    """The forecast for so many steps after the last value of `history`, which must be measured."""
    now, cycle = len(history) - 1, rhythm.cycle
    earlier = np.arange(now, cycle, -cycle)
    earlier = earlier[(earlier + steps[-1] <= now) & np.isfinite(history[earlier])]
    if not len(earlier):
        return np.full(len(steps), history[now])
    ago = np.arange(0, cycle, cycle // 97 + 1)
    gaps = history[now - ago, None] - history[earlier - ago[:, None]]
    # The latest hours matter most, and those that were not measured not at all.
    weights = np.exp(-ago / (0.2 * cycle))[:, None] * np.isfinite(gaps)
    gaps = np.nan_to_num(gaps)
    offset = np.average(gaps, 0, weights)
    # A difference of level counts half as much as one of shape.
    distance = np.average(np.abs(gaps - offset / 2), 0, weights)
    distance *= np.where((now - earlier) % rhythm.week, 1.5, 1)  # another day of the week
    nearest = np.argsort(distance, kind="stable")[:NEIGHBOURS]
    # Each sequel starts from the present value, and goes on at the present level.
    at_first = (gaps[0] - offset)[nearest, None] * np.exp(-steps / (0.15 * cycle))
    sequels = history[earlier[nearest, None] + steps] + offset[nearest, None] + at_first
    lower, upper = middle_two(sequels)
    return np.nan_to_num((lower + upper) / 2, nan=history[now])
