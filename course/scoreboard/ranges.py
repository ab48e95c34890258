"""A range for each step of a forecast, learnt from the misses of its backtest."""

from typing import NamedTuple

import numpy as np

from course.scoreboard.origins import CLOSEST

#: A typical miss is taken to be: a constant × step ** growth × level ** power.
GROWTHS, POWERS = np.linspace(0, 1.2, 13), (0, 0.5, 1)
#: Until the backtest shows otherwise, misses grow as a random walk's do: with the step's root.
USUAL_GROWTH, GROWTH_DOUBT = 0.5, 0.2


class Spread(NamedTuple):
    """A share of the misses are within `reach * step ** growth * (level + small) ** power`."""

    reach: float = 0
    growth: float = 0
    power: float = 0
    small: float = 1

    def at(self, steps: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return self.reach * steps**self.growth * (np.abs(levels) + self.small) ** self.power


def half_widths(
    forecasts: np.ndarray, actual: np.ndarray, ahead: np.ndarray, share: float = 0.8
) -> np.ndarray:
    """(horizon,): how far to each side of `ahead` to reach, to hold `share` of the outcomes.

    `forecasts` and `actual` are a backtest's, (origins, horizon), and `ahead` is the new forecast.
    """
    return spread_of(forecasts, actual, share).at(np.arange(1, len(ahead) + 1), ahead)


def spread_of(forecasts: np.ndarray, actual: np.ndarray, share: float = 0.8) -> Spread:
    """The curve that fits a backtest's misses best."""
    scored = np.isfinite(actual)
    misses, steps = np.abs(forecasts - actual)[scored], np.nonzero(scored)[1] + 1
    if not misses.any():
        return Spread()
    small = 0.05 * np.abs(actual[scored]).mean() or 1  # even a forecast of zero can miss
    levels = np.abs(forecasts[scored]) + small

    def implausibility(shape: tuple[float, float]) -> float:
        """Minus the log-likelihood of the misses under that shape, and of the growth itself."""
        scale = steps ** shape[0] * levels ** shape[1]
        misfit = np.log(scale).mean() + np.log((misses / scale).mean())
        return CLOSEST * len(misses) * misfit + ((shape[0] - USUAL_GROWTH) / GROWTH_DOUBT) ** 2 / 2

    powers = POWERS if np.nanmin(actual) >= 0 else POWERS[:1]  # a level needs a true zero
    power = min(((USUAL_GROWTH, power) for power in powers), key=implausibility)[1]
    growth = min(((growth, power) for growth in GROWTHS), key=implausibility)[0]
    reach = np.quantile(misses / (steps**growth * levels**power), share)
    # A few misses tend to understate the next, and those of overlapping forecasts count for less.
    reach *= 1 + np.sqrt(actual.shape[1]) / (CLOSEST * len(misses))
    return Spread(reach, growth, power, small)
