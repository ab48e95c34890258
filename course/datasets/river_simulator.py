"""A simulated river in a snowy climate, for use when the real one cannot be downloaded.

Random weather fills a store of snow and a store of soil water, which drain into the river. This is
a small version of the hydrologists' HBV model. It reads no real data.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Basin(NamedTuple):
    """The parameters of the stores."""

    melt_mm_per_degree: float
    soil_capacity_mm: float
    evaporation_mm_per_degree: float
    #: Of the water that leaves the soil, the fraction that takes the fast path to the river.
    fast_fraction: float
    fast_half_life_days: float
    slow_half_life_days: float


TRUE_BASIN = Basin(3, 150, 0.2, 0.8, 1.7, 15)
#: The hydrologists' model has the right equations, but inexact parameters.
MODELLED_BASIN = Basin(1.5, 100, 0.25, 0.7, 1, 30)


def simulate_river(dates: pd.DatetimeIndex, seed: int = 0) -> pd.DataFrame:
    """Return the columns of `load_river` for the consecutive days in `dates`."""
    rng = np.random.default_rng(seed)
    weather = simulate_weather(dates, rng)
    precipitation = weather["precipitation_mm"]
    temperature = (weather["tmax_c"] + weather["tmin_c"]) / 2
    # The basin's weather differs from the recorded weather, so no model can be exact.
    true_precipitation = precipitation * rng.lognormal(0, 0.2, len(dates))
    true_temperature = temperature + rng.normal(0, 0.5, len(dates))
    flow, _ = simulate_basin(true_precipitation, true_temperature, TRUE_BASIN)
    model_flow, model_snow = simulate_basin(precipitation, temperature, MODELLED_BASIN)
    return weather.assign(flow_mm=flow, model_flow_mm=model_flow, model_snow_mm=model_snow).round(3)


def simulate_weather(dates: pd.DatetimeIndex, rng: np.random.Generator) -> pd.DataFrame:
    """Return daily weather: an annual cycle, plus random anomalies that last a few days."""

    def make_annual_cycle(peak_day: int) -> np.ndarray:
        return np.cos(2 * np.pi * (dates.day_of_year.to_numpy() - peak_day) / 365.25)

    def draw_anomaly(half_life_days: float) -> np.ndarray:
        anomaly = pd.Series(rng.normal(size=len(dates))).ewm(halflife=half_life_days).mean()
        return (anomaly / anomaly.std()).to_numpy()

    summer, cloud = make_annual_cycle(peak_day=203), draw_anomaly(0.6)
    precipitation = (cloud > 0.2) * rng.gamma(0.8, 7.3, len(dates))
    temperature = 4 + 14 * summer + (4.5 - 1.5 * summer) * draw_anomaly(1.5)
    daily_range = (12 - 2.5 * cloud + rng.normal(size=len(dates))).clip(min=1)
    tmin = temperature - daily_range / 2
    columns = {
        "precipitation_mm": precipitation,
        "sun_w_m2": (310 + 140 * make_annual_cycle(peak_day=160)) * (1 - 0.4 * np.tanh(cloud)),
        "tmax_c": tmin + daily_range,
        "tmin_c": tmin,
        "vapour_pa": 611 * np.exp(17.27 * tmin / (tmin + 237.3)),  # saturated at tmin, by Tetens
    }
    return pd.DataFrame(columns, dates).round(2)


def simulate_basin(
    precipitation: pd.Series, temperature: pd.Series, basin: Basin
) -> tuple[pd.Series, pd.Series]:
    """Return each day's flow and stored snow in mm, from its precipitation in mm and mean °C."""
    snow, soil, rows = 0.0, basin.soil_capacity_mm / 2, []
    for water, degrees in zip(precipitation, temperature, strict=True):
        if degrees < 0:
            snow, water = snow + water, 0.0
        else:
            melt = min(snow, basin.melt_mm_per_degree * degrees)
            snow, water = snow - melt, water + melt
        wetness = min(soil / basin.soil_capacity_mm, 1)
        runoff = water * wetness**2  # dry soil absorbs the water, and wet soil passes it on
        evaporation = basin.evaporation_mm_per_degree * max(degrees, 0) * wetness
        soil += water - runoff - evaporation
        rows.append((runoff, snow))
    daily = pd.DataFrame(rows, precipitation.index, ["runoff", "snow"])
    # A store that loses a fixed fraction each day is an exponentially weighted mean of its inflow.
    fast = daily["runoff"].ewm(halflife=basin.fast_half_life_days, adjust=False).mean()
    slow = daily["runoff"].ewm(halflife=basin.slow_half_life_days, adjust=False).mean()
    return basin.fast_fraction * fast + (1 - basin.fast_fraction) * slow, daily["snow"]
