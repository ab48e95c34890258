"""Where a backtest stands: the rows that it forecasts from, which are called its *origins*."""

import numpy as np

from course.task import Task
from course.task.cycles import cycle_lengths

FEWEST, MOST = 12, 150
#: Origins much closer than this share of the horizon would forecast the same rows again.
CLOSEST = 0.25
#: The most forecasts that a backtest keeps, which only a very long horizon reaches.
MOST_FORECASTS = 500_000


def origins(task: Task, stop: int, first: int | None = None, most: int = MOST) -> np.ndarray:
    """Measured rows with something to score before `stop`, from `first` or else from the middle."""
    measured = np.flatnonzero(np.isfinite(task.observed[:stop]))
    usable = measured[:-1][np.diff(measured) <= task.horizon]
    if not len(usable):
        return usable
    if first is None:
        # Until two cycles have passed there is no season, unlike in the forecast to be delivered.
        shortest = min(cycle_lengths(task, stop).values(), default=0)
        two_cycles = min(2 * round(shortest) - 1, stop - 5)
        middle = int(measured[len(measured) // 2]) - 1
        first = min(max(middle, two_cycles), int(usable[-1]))
    usable = usable[usable >= first]
    if stop < len(task.times):
        # Steps beyond `stop` go unscored, so origins that have them serve only if others are few.
        whole = usable[usable + task.horizon < stop]
        usable = whole if len(whole) >= FEWEST else usable
    return _thinned(usable, task.horizon, most)


def _thinned(usable: np.ndarray, horizon: int, most: int) -> np.ndarray:
    most = min(most, MOST_FORECASTS // horizon)
    count = max(FEWEST, min(round(len(usable) / (CLOSEST * horizon)), most))
    if len(usable) <= count:
        return usable
    # One from each stretch, by lot: an even stride might always land on the same hour or weekday.
    edges = np.linspace(0, len(usable) - 1, count).astype(int)
    return usable[[*np.random.default_rng(0).integers(edges[:-1], edges[1:]), -1]]
