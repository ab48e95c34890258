"""How wrong a forecast is."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from course import progress
from course._plumbing.validation import require_same_row_order
from course.errors import CourseError


def absolute_errors(forecast: ArrayLike, actual: ArrayLike) -> np.ndarray:
    """The size of each miss. The two must have the same shape, and are paired by position."""
    # Repeated labels, such as hours of the day, also change order when a series is shifted.
    if isinstance(actual, pd.Series | pd.DataFrame) and actual.index.is_unique:
        require_same_row_order({"forecast": forecast, "actual": actual})
    forecast, actual = np.asarray(forecast, float), np.asarray(actual, float)
    if forecast.shape != actual.shape:
        # NumPy would broadcast (n, 1) against (n,) and compare every pair.
        raise CourseError(
            f"The forecast has shape {forecast.shape}, the actual values {actual.shape}."
        )
    return np.abs(forecast - actual)


def mae(forecast: ArrayLike, actual: ArrayLike) -> float:
    """The mean absolute error, in the units of the data.

    >>> mae(forecast=[10, 10], actual=[9, 13])
    2.0
    """
    return float(absolute_errors(forecast, actual).mean())


def mase(forecast: ArrayLike, actual: ArrayLike, training: ArrayLike, period: int = 1) -> float:
    """The MAE, as a multiple of the typical change over `period` steps of `training`.

    Give a seasonal series its period, such as 24 for hours: the default suits one with no season.
    Undefined, and so NaN with a notice, if the training series never changes.

    >>> mase(forecast=[10, 10], actual=[9, 13], training=[0, 4, 8])
    0.5
    >>> mase(forecast=[10, 10], actual=[9, 13], training=[0, 8, 1, 9], period=2)
    2.0
    """
    training = np.asarray(training, float)
    if training.ndim != 1 or not 1 <= period < len(training):
        raise CourseError(
            f"MASE needs a flat training series that is longer than the period of {period}. "
            f"This one has shape {training.shape}."
        )
    changes = absolute_errors(training[:-period], training[period:])
    changes = changes[np.isfinite(changes)]
    if not changes.any():
        progress.notice("MASE is undefined: the training series shows no change to scale by.")
        return float("nan")
    return mae(forecast, actual) / float(changes.mean())


def skill(error: float, baseline_error: float) -> float:
    """The share of the baseline's error that is gone: 1 is perfect, 0 no better, below 0 worse.

    >>> skill(error=1.5, baseline_error=2)
    0.25
    """
    return 1 - error / baseline_error if baseline_error else float("nan")
