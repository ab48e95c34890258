"""Estimate a river's flow from the weather alone: the splits, the windows, and two baselines."""

import numpy as np
import pandas as pd

from course.datasets.splits import Split, Splits
from course.errors import CourseError, whole_number
from course.task.windows import Scaler, Windows

WEATHER = ["precipitation_mm", "sun_w_m2", "tmax_c", "tmin_c", "vapour_pa"]
#: In water years, which start in October. The first is never scored, so any window has its past.
PERIODS = {
    "train": slice("1981-10-01", "1998-09-30"),
    "validation": slice("1998-10-01", "2006-09-30"),
    "test": slice("2006-10-01", "2014-09-30"),
}
MOST_DAYS = 365
#: The snow that melts in a day, in mm for each °C above freezing.
MELT_RATE = 3
HALF_LIVES_IN_DAYS = (1, 3, 10, 30)


def days_of(river: pd.DataFrame, split: str) -> pd.DataFrame:
    """The rows of "train", "validation" or "test"."""
    return river.loc[PERIODS[split]]


def river_windows(river: pd.DataFrame, days: int, inputs: np.ndarray | None = None) -> Splits:
    """Each day's flow, with the scaled weather of the `days` days up to and including that one.

    `inputs` (rows of `river`, columns) stands in for the weather.

    >>> from course.datasets import load_river
    >>> river_windows(load_river(), days=30).validation.inputs.shape
    (2922, 30, 5)
    """
    if whole_number("days", days) > MOST_DAYS:
        raise CourseError(f"A window has at most {MOST_DAYS} days, not {days}.")
    values = river[WEATHER].to_numpy() if inputs is None else inputs
    rows = [river.index.get_indexer(days_of(river, split).index) for split in PERIODS]
    scaled, flow = Scaler.fit(values[rows[0]])(values), river["flow_mm"].to_numpy()
    return Splits(*(Split(Windows(scaled, one, days), flow[one]) for one in rows))


def median_for_the_date(river: pd.DataFrame, column: str = "flow_mm") -> pd.Series:
    """For every day, the training years' median of that week of the year."""
    week = pd.Series(pd.DatetimeIndex(river.index).dayofyear // 7, river.index)
    return week.map(days_of(river, "train")[column].groupby(week).median())


def compute_river_features(river: pd.DataFrame) -> np.ndarray:
    """Return lesson 19's hand-built features (days, 28), from the weather up to each day.

    They are exponential moving averages, at four half-lives, of the five weather columns, of the
    liquid water that reaches the ground, and of the stored snow.
    """
    temperatures = (river["tmax_c"] + river["tmin_c"]) / 2
    snow, rows = 0.0, []
    for precipitation, temperature in zip(river["precipitation_mm"], temperatures, strict=True):
        snowfall = precipitation if temperature < 0 else 0.0
        melt = min(snow, MELT_RATE * max(temperature, 0))
        snow += snowfall - melt
        rows.append((precipitation - snowfall + melt, snow))
    table = pd.DataFrame(np.hstack([river[WEATHER], rows]))
    return np.hstack([table.ewm(halflife=days).mean() for days in HALF_LIVES_IN_DAYS])
