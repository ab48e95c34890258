"""The quick forecasters, and which three of them make a series' default."""

from functools import partial

import numpy as np

from course.baselines import smoothing, trend
from course.own_data.analogues import Analogues
from course.own_data.bounds import is_whole
from course.own_data.regression import Regression
from course.own_data.rhythm import rhythm_of
from course.own_data.seasons import cautious_pattern
from course.task import Task


def fading_with_drift(histories: np.ndarray, steps: int) -> np.ndarray:
    """Surprises fade, on top of any slope that has clearly lasted."""
    slope = smoothing.lasting_slope(histories, doubt=6)
    return smoothing.along(slope, histories, steps, smoothing.LEVEL_OR_FADING)


AVERAGE = "average"
#: These carry on a series whose season has been taken out.
TRENDS: dict[str, trend.Method] = {
    "drift": smoothing.drift,
    "smoothing": smoothing.damped_trend_with_drift,
    "theta": smoothing.theta,
    "fading": fading_with_drift,
    "growth": smoothing.growth,
}
#: These learn from many earlier days or weeks.
LEARNERS = {"analogues": Analogues, "regression": Regression}
ONLY_IN_A_STUDY = {
    "analogues": "What came next after the earlier days or weeks that were most like the latest.",
    "regression": "A trained weighted sum of what is usual for the time, and how unusual now is.",
}
QUICK = [*TRENDS, *LEARNERS]
FOR_FEW_ROWS = "drift", "smoothing", "fading"
FOR_FEW_CYCLES = "drift", "smoothing", "theta"
FOR_MANY_CYCLES = "fading", "analogues", "regression"
#: So many rows can show a slope. So many days or weeks, and horizons, are enough for the learners.
MANY = 14


def default_members(task: Task) -> tuple[str, ...]:
    """Fixed by the kind and size of the series. No score has a say."""
    rows, cycle = len(task.times), rhythm_of(task).cycle
    early = task.observed[: rows // 3 + 1]  # which ends before any backtest begins
    # The learners aim at a median, and that of a rare count is zero.
    is_rare = np.nanmean(np.abs(early)) < 3 and is_whole(early)
    if cycle > 1 and not is_rare and rows >= MANY * max(cycle, task.horizon):
        return FOR_MANY_CYCLES
    return FOR_FEW_CYCLES if rows >= MANY else FOR_FEW_ROWS


class Members:
    """The forecasts of one task by the quick forecasters. Each is made once, and then kept."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self._adjusted: dict[bytes, trend.Adjusted] = {}
        self._forecasts: dict[tuple[str, bytes], np.ndarray] = {}

    def forecast(self, name: str, rows: np.ndarray) -> np.ndarray:
        task, key = self.task, (name, rows.tobytes())
        if key not in self._forecasts:
            if name in LEARNERS:
                self._forecasts[key] = LEARNERS[name]().fit(task).predict_steps(task, rows)
            else:
                self._forecasts[key] = self._without_season(rows).forecast(TRENDS[name])
        return self._forecasts[key]

    def _without_season(self, rows: np.ndarray) -> trend.Adjusted:
        if (key := rows.tobytes()) not in self._adjusted:
            pattern = partial(cautious_pattern, cycles=trend.seasonal_cycles(self.task))
            self._adjusted[key] = trend.seasonally_adjusted(self.task, rows, pattern)
        return self._adjusted[key]
