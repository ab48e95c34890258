"""Made-up hourly weather that resembles a real record, in any amount.

Each quantity is what is usual for the hour and the date, plus an anomaly. The next hour's anomalies
are a weighted sum of earlier ones (a vector autoregression), plus a surprise from the real record.
"""

from typing import Any

import numpy as np
import pandas as pd

from course.errors import CourseError, whole_number

#: How many hours back each anomaly looks: the last few, and this time yesterday.
LAGS = np.array([1, 2, 3, 6, 12, 23, 24, 25])
YEAR = 365 * 24
#: A year starts with no anomaly at all, so a month is run first and thrown away.
WARM_UP = 30 * 24


class SimulatedArray(np.ndarray):
    """An array that records the time of the last real row that its simulator saw.

    Indexing and reshaping keep that time. Arithmetic, which may mix in real data, does not.
    """

    last_source_time: pd.Timestamp | None

    def __array_finalize__(self, source: Any) -> None:
        self.last_source_time = getattr(source, "last_source_time", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


class Simulator:
    """Fitted to an hourly `table`, which must hold training rows only. A gap is NaN."""

    def __init__(self, table: pd.DataFrame) -> None:
        times = pd.DatetimeIndex(table.index)
        if len(times) < YEAR or (np.diff(times) != pd.Timedelta(hours=1)).any():
            raise CourseError("The simulator needs a year or more, with one row for each hour.")
        values = table.to_numpy(float)
        #: The time of the last row of `table`, without its time zone.
        self.last_source_time = times[-1].tz_localize(None)

        waves = _waves(times)
        shape = _least_squares(waves, values)
        #: (YEAR, columns): what is usual at each hour, from the first of January.
        self.usual = _waves(pd.date_range("2001", periods=YEAR, freq="h")) @ shape

        anomalies, hours = values - waves @ shape, np.arange(LAGS.max(), len(values))
        earlier = anomalies[hours[:, None] - LAGS].reshape(len(hours), -1)
        #: (lags × columns, columns): from the earlier anomalies to the next ones.
        self.weights = _least_squares(earlier, anomalies[hours])

        misses = anomalies[hours] - earlier @ self.weights
        #: (hours, columns). A row is drawn whole, so that the quantities still move together.
        self.surprises = misses[np.isfinite(misses).all(axis=1)]
        self.surprises -= self.surprises.mean(axis=0)

    def years(self, count: int, seed: int = 0) -> np.ndarray:
        """(count, YEAR, columns), in the table's units. No year follows on from another."""
        count, rng = whole_number("The number of years", count), np.random.default_rng(seed)
        columns = self.usual.shape[1]
        weather = SimulatedArray((count, YEAR, columns), np.float32)
        weather.last_source_time = self.last_source_time
        past = np.zeros((count, LAGS.max(), columns))  # anomalies, the newest first
        for hour in range(-WARM_UP, YEAR):
            surprise = self.surprises[rng.integers(len(self.surprises), size=count)]
            anomaly = past[:, LAGS - 1].reshape(count, -1) @ self.weights + surprise
            past = np.concatenate([anomaly[:, None], past[:, :-1]], axis=1)
            if hour >= 0:
                weather[:, hour] = self.usual[hour] + anomaly
        return weather


def get_last_source_time(value: object) -> pd.Timestamp | None:
    """The time of the last real row behind a `Simulator`, a `SimulatedArray` or a view of one.

    Returns None for any other `value`. A scoreboard uses the time to rule out a leak.
    """
    if isinstance(value, Simulator | SimulatedArray):
        return value.last_source_time
    return get_last_source_time(value.base) if isinstance(value, np.ndarray) else None


def _waves(times: pd.DatetimeIndex) -> np.ndarray:
    """(times, waves): Fourier terms for the year, for the day, and for how the day varies."""
    hour = times.hour.to_numpy()
    day = 2 * np.pi * hour / 24
    year = 2 * np.pi * ((times.day_of_year.to_numpy() - 1) * 24 + hour) / YEAR
    angles = np.column_stack([year, 2 * year, day, 2 * day, 3 * day, day + year, day - year])
    return np.column_stack([np.ones(len(times)), np.sin(angles), np.cos(angles)])


def _least_squares(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The weights with the least squared error, on the rows that have no gap."""
    whole = np.isfinite(inputs).all(axis=1) & np.isfinite(targets).all(axis=1)
    if whole.sum() < 10 * inputs.shape[1]:
        raise CourseError("The table has too many gaps to fit a simulator to it.")
    inputs, targets = inputs[whole], targets[whole]
    return np.linalg.lstsq(inputs.T @ inputs, inputs.T @ targets, rcond=None)[0]
