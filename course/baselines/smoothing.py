"""Exponential smoothing, and its relatives, for series whose season has been taken out.

Each function takes `histories` (time, series), oldest first, and returns (steps, series). A value
that is missing is NaN, and so is the start of a history that is shorter than the others.
"""

from itertools import product

import numpy as np

# Each row of a grid is one setting of (alpha, beta, phi), as `smooth` explains them.
LEVEL = np.array([(alpha, 0, 0) for alpha in (0.02, 0.05, 0.15, *np.arange(1, 11) / 10)])
DAMPED = np.array(
    [
        (alpha, alpha * share, phi)
        for alpha, share, phi in product(
            (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1), (0, 0.05, 0.15, 0.4), (0.85, 0.95)
        )
    ]
)
#: A negative beta takes a surprise back, step by step, until only the share `lasting` is left.
FADING = np.array(
    [
        (alpha, -alpha * (1 - lasting) * (1 - phi) / phi, phi)
        for alpha, lasting, phi in product(
            (0.15, 0.4, 0.7, 1), (0.03, 0.2, 0.5), (0.5, 0.8, 0.93, 0.98)
        )
    ]
)
LEVEL_OR_FADING = np.vstack([LEVEL, FADING])


def smooth(histories: np.ndarray, steps: int, grid: np.ndarray) -> np.ndarray:
    """Follow each series with a level and a trend, and carry them on for `steps`.

    Each surprise moves the level by a share alpha, and the trend by a share beta. The trend is
    *damped*: at each step only a share phi of it is left. All the settings of `grid` run side by
    side, and each series takes the one that was least surprised.

    >>> history = np.array([[10.0], [14.0]])
    >>> smooth(history, steps=3, grid=np.array([(1, 0.5, 0.5)])).ravel()
    array([15.  , 15.5 , 15.75])
    """
    alpha, beta, phi = np.transpose(grid)
    measured, each = np.isfinite(histories), np.arange(histories.shape[1])
    first = histories[measured.argmax(axis=0), each]
    level = np.repeat(first[:, None], len(grid), axis=1)  # (series, settings), like the next two
    trend, squares = np.zeros_like(level), np.zeros_like(level)

    for value, is_measured in zip(histories[..., None], measured[..., None], strict=True):
        trend *= phi
        expected = level + trend
        surprise = np.where(is_measured, value - expected, 0)
        level = expected + alpha * surprise
        trend += beta * surprise
        squares += surprise**2

    best = squares.argmin(axis=1)
    return level[each, best] + trend[each, best] * np.cumsum(phi[best] ** _ahead(steps), axis=0)


def damped_trend_with_drift(histories: np.ndarray, steps: int) -> np.ndarray:
    """The recent trend goes on, ever more weakly, on top of any slope that has clearly lasted."""
    return along(lasting_slope(histories), histories, steps, DAMPED)


def growth(histories: np.ndarray, steps: int) -> np.ndarray:
    """The damped trend in percent, like compound interest. Only a positive series can have one."""
    positive = ~(histories <= 0).any(axis=0)
    logs = np.log(np.where(positive, histories, 1))
    ahead = damped_trend_with_drift(logs, steps)
    forecast = np.exp(np.minimum(ahead, 200))  # beyond that it would overflow
    if positive.all():
        return forecast
    return np.where(positive, forecast, damped_trend_with_drift(histories, steps))


def fading(histories: np.ndarray, steps: int) -> np.ndarray:
    """The series returns from where it is now to a level that moves only slowly."""
    return smooth(histories, steps, LEVEL_OR_FADING)


def drift(histories: np.ndarray, steps: int) -> np.ndarray:
    """The line from the first value through the last goes on.

    >>> drift(np.array([[1.0], [9.0], [7.0]]), steps=2).ravel()
    array([10., 13.])
    """
    measured, each = np.isfinite(histories), np.arange(histories.shape[1])
    first, last = measured.argmax(axis=0), len(histories) - 1 - measured[::-1].argmax(axis=0)
    slope = (histories[last, each] - histories[first, each]) / np.maximum(last - first, 1)
    return histories[last, each] + slope * (len(histories) - 1 - last + _ahead(steps))


def theta(histories: np.ndarray, steps: int) -> np.ndarray:
    """A smoothed level, which rises at half the slope of the best straight line."""
    return along(slope_of(histories) / 2, histories, steps, LEVEL)


def along(slope: np.ndarray, histories: np.ndarray, steps: int, grid: np.ndarray) -> np.ndarray:
    """Take a straight line out, smooth what is left, and put the line back."""
    line = slope * np.arange(len(histories) + steps)[:, None]
    return smooth(histories - line[:-steps], steps, grid) + line[-steps:]


def lasting_slope(histories: np.ndarray, doubt: float = 2) -> np.ndarray:
    """(series,): the average change, shrunk to nothing if a random walk could have done as much.

    It is gone once its square is below `doubt` times the variance that luck would give it.
    """
    changes = np.diff(histories, axis=0)
    slope = mean_of(changes)
    luck = mean_of((changes - slope) ** 2) / np.maximum(np.isfinite(changes).sum(axis=0), 1)
    return np.maximum(slope**2 - doubt * luck, 0) / np.where(slope, slope, 1)


def slope_of(histories: np.ndarray) -> np.ndarray:
    """(series,): the slope of each least-squares line."""
    time = np.where(np.isfinite(histories), np.arange(len(histories))[:, None], np.nan)
    time = time - mean_of(time)
    return mean_of(time * histories) / np.maximum(mean_of(time**2), 0.25)


def mean_of(values: np.ndarray) -> np.ndarray:
    """The mean along the first axis of the values that are there, or zero if none is."""
    there = np.isfinite(values)
    return np.where(there, values, 0).sum(axis=0) / np.maximum(there.sum(axis=0), 1)


def _ahead(steps: int) -> np.ndarray:
    return np.arange(1, steps + 1)[:, None]
