"""The lab of 19, A river: sum up the past by hand, for a network that has no memory."""

import numpy as np
import pandas as pd

from course import nn
from course.datasets import load_river
from course.datasets.rivers import SIMULATED
from course.exercises.checker import Feedback, Function
from course.exercises.lab import lab
from course.river import WEATHER, days_of, river_windows
from course.supervised import train_networks

MOST_COLUMNS, GOAL = 8, 0.70
RECIPE = nn.Recipe(12, 0.03, batch_size=128, loss="mae", one_cycle=True)
#: The columns that tell rain from snow. Sun and vapour follow the cold closely enough.
RAIN, WARMTH = WEATHER[:1], WEATHER[1:]


def _features(attempt: Function, weather: pd.DataFrame) -> np.ndarray:
    values = np.asarray(attempt(weather.copy()), float)
    return values[:, None] if values.ndim == 1 else values


def _reacting(attempt: Function, weather: pd.DataFrame, columns: list[str], ages: range) -> int:
    """How many of the features notice a change in those columns, so many days before their own."""
    features, moved = _features(attempt, weather), []
    for day in range(1000, 1400, 80):  # a day in each season
        changed, rows = weather.copy(), weather.index[day - np.array(ages)]
        changed.loc[rows, columns] += weather[columns].std()
        moved.append(np.abs(_features(attempt, changed)[day] - features[day]))
    least = 1e-9 if ages.start < 0 else 0.05  # any look ahead is too much
    return int((np.max(moved, axis=0) > least * np.nanstd(features, axis=0)).sum())


def _advice(attempt: Function, weather: pd.DataFrame) -> str:
    if not _reacting(attempt, weather, RAIN, range(15, 90)):
        return "Nothing remembers the precipitation of over two weeks ago, and the soil does."
    if not _reacting(attempt, weather, WARMTH, range(15, 90)):
        return "Nothing remembers how cold it was weeks ago, so it cannot know if snow is lying."
    if min(_reacting(attempt, weather, one, range(1, 5)) for one in (RAIN, WARMTH)) < 2:
        return (
            "A storm or a thaw arrives within days, and a wet season lasts for months. Give both "
            "the precipitation and the temperature a short memory as well as a long one."
        )
    return (
        "It remembers both, but not in the form that helps most. Precipitation and temperature "
        "each need two memories that fade smoothly: one with a half-life of two or three days, "
        "and one of three or four weeks. In pandas that is ewm(halflife=...), not span."
    )


def _judge(attempt: Function, seed: int) -> Feedback:
    river = load_river()
    river = river.loc[: days_of(river, "validation").index[-1]]  # the test stays shut
    weather = river[WEATHER]
    features = _features(attempt, weather)
    if features.ndim != 2 or len(features) != len(weather) or features.shape[1] > MOST_COLUMNS:
        return Feedback(
            "wrong",
            f"return a row for each of the {len(weather):,} days, with at most {MOST_COLUMNS} "
            f"columns. Yours has the shape {features.shape}.",
        )
    if not np.isfinite(features[365:]).all():
        return Feedback("wrong", "after the first year, no value may be missing or infinite.")
    early = weather.iloc[:1500]
    if _reacting(attempt, early, WEATHER, range(-60, 0)):
        return Feedback(
            "wrong",
            "a day's numbers moved when only later weather was changed. Is a window centred, or "
            "a mean taken over all the days? You need not scale the columns: check does that.",
        )
    train, validation, _ = river_windows(river, 1, features)
    layers = [nn.Flatten(), nn.Dense(32, "relu"), nn.Dense(32, "relu"), nn.Dense(1)]
    networks = train_networks(layers, train, validation, RECIPE, range(3 * seed, 3 * seed + 3))
    error = np.abs(networks.predict(validation.inputs) - validation.targets).mean()
    source = " on the simulated river" if river.attrs["name"] == SIMULATED else ""
    score = f"the validation MAE{source} is {error:.3f}, and the goal is {GOAL:.2f}."
    if error < GOAL:
        return Feedback("right", f"{score} Your memory does the work of a recurrent layer.")
    return Feedback("wrong", f"{score} {_advice(attempt, early)}")


@lab(
    _judge,
    hints=[
        "What does the basin store, and for how long? Think of the soil, and of the snow.",
        "weather['precipitation_mm'].ewm(halflife=3).mean() is a leaky bucket in one line: a day's "
        "weight halves every three days. np.column_stack([...]) puts several side by side.",
        "Try a short and a long half-life, for both the precipitation and the temperature.",
    ],
)
def river_memory(weather: pd.DataFrame) -> np.ndarray:
    rain, warmth = weather["precipitation_mm"], weather["tmax_c"] + weather["tmin_c"]
    return np.column_stack(
        [series.ewm(halflife=days).mean() for series in (rain, warmth) for days in (2, 8, 30)]
    )
